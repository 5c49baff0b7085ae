"""Playing a block of a job's runs, compiled where its parts allow."""

from copy import deepcopy

import numpy as np
from numba.core.errors import NumbaError

from bandit_sim.blocks import Block
from bandit_sim.engine.arena import Arena, pack
from bandit_sim.engine.compiler import can_compile, native
from bandit_sim.engine.loop import play
from bandit_sim.engine.recorder import Recorder
from bandit_sim.errors import RunError, users_line
from bandit_sim.simulation.job import Job, Parts
from bandit_sim.simulation.measures import Record, measure


class Control:
    """How another thread follows a block, and calls it off."""

    def __init__(self) -> None:
        self.cancelled = np.zeros(1, np.int64)
        self.steps = np.zeros(1, np.int64)


def simulate(job: Job, runs: range, compiled: bool = True, control: Control | None = None) -> Block:
    """The measurements of these runs; empty if they were called off."""
    control = control or Control()
    try:
        parts = job.assemble(job.world.environment)
        if compiled and can_compile(parts.environment, parts.agent):
            record = _compiled(job, parts, runs, control)
        else:
            record = _plain(job, runs, control)
        return {} if control.cancelled[0] else measure(job, runs, record)
    except RunError:
        raise
    except Exception as error:
        what = f"{type(error).__name__}: {error}"
        raise RunError(f"{users_line(error)}`{job.agent.name}` broke: {what}") from error


def _compiled(job: Job, parts: Parts, runs: range, control: Control) -> Record:
    parts, arena = pack(parts)
    recorder = Recorder.create(len(runs), job.steps, parts.pulls, parts.watched, control.steps)
    try:
        native(play, *parts[:4], arena, recorder, control.cancelled, job.seed, runs.start)
    except NumbaError as error:
        _plain(job, runs[:1], control)  # if that fails too, its message is the clearer one
        raise RunError(f"`{job.agent.name}` cannot be compiled: {_numba_summary(error)}") from error
    except Exception:
        failed = runs.start + int(control.steps[0]) // job.problem.horizon
        _plain(job, range(failed, failed + 1), control)  # machine code knows no line numbers
        raise
    return Record.of(recorder)


def _plain(job: Job, runs: range, control: Control) -> Record:
    """Any Python object may be a part here, so each run gets fresh ones in place of a reset."""
    records, nothing = [], Arena(np.zeros(0, np.uint64), np.zeros(0, np.uint64))
    for run in runs:
        parts = job.assemble(deepcopy(job.world.environment))
        recorder = Recorder.create(1, job.steps, parts.pulls, parts.watched, np.zeros(1, np.int64))
        with np.errstate(all="ignore"):
            play(*parts[:4], nothing, recorder, control.cancelled, job.seed, run)
        if parts.environment.means is not parts.watched[0]:
            raise ValueError("the environment replaced `means`; fill it in place: means[:] = ...")
        records.append(Record.of(recorder))
        control.steps[0] += job.problem.horizon
        if control.cancelled[0]:
            break
    return Record.join(records)


def _numba_summary(error: NumbaError) -> str:
    """The reason, and the first line of the user's that Numba names."""
    lines = [line.strip() for line in str(error).splitlines()]
    reason = next((line for line in lines if line and not line.startswith(("Failed in", "- "))), "")
    places = [line for line in lines if line.startswith("File ") and "bandit_sim" not in line]
    return f"{reason} {places[0].rstrip(':') if places else ''}; mend that, or remove @compiled"
