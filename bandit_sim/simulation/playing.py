"""Playing one task of some runs, compiled where the job's parts allow."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from bandit_sim.arrays import Ints
from bandit_sim.combinations.decide import Path
from bandit_sim.engine.arena import Arena, copy_parts, pack
from bandit_sim.engine.compiler import can_compile, missing_from_cache, native
from bandit_sim.engine.ledger import Status
from bandit_sim.engine.loop import Control, Records, play_runs
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.recorder import Recorder
from bandit_sim.errors import RunError
from bandit_sim.measures.record import Record
from bandit_sim.simulation.assembly import Assembly, assemble
from bandit_sim.simulation.job import Job

# The watches that have a history
_FOLLOWED: tuple[str, ...] = ("means", "posterior", "status", "draws", "identities")
_FOLLOWED += ("backlog", "delays", "list", "list_rewards", "scores")
_STEPS_FOLLOWED = 5


class Play(NamedTuple):
    job: Job
    runs: Ints
    starts: Watches  # by run: how some watches are to begin
    control: Control
    steps: Ints | None  # at which to keep the curves and the whole history, for a trace

    def record(self, compiled: bool) -> Record:
        assembly = assemble(self.job, self.job.scenario.bandit.environment, self.steps)
        if compiled and can_compile(assembly.player):
            return self._compiled(assembly)
        return self._plain(range(len(self.runs)))

    def call(self, assembly: Assembly) -> tuple[Assembly, tuple[Any, ...]]:
        """The parts in an arena, and the arguments of `play_runs`."""
        (player, arrays), arena = pack((assembly.player, tuple(assembly.watches.values())))
        packed = Assembly(player, dict(zip(assembly.watches, arrays, strict=True)))
        records = self._records(packed, slice(None))
        return packed, (player, arena, records, self.control, self.job.scenario.seed, self.runs)

    def _compiled(self, assembly: Assembly) -> Record:
        packed, arguments = self.call(assembly)
        control, earlier = self.control, self.control.runs_done
        try:
            native(play_runs, *arguments)
        except NumbaError as error:
            self._plain(range(1))  # if that fails too, its message is the clearer one
            name = self.job.agent.name
            raise RunError(f"`{name}` cannot be compiled: {_numba_summary(error)}") from error
        except Exception:  # machine code knows no line numbers
            self._plain(range(len(self.runs))[control.runs_done - earlier :][:1])
            raise
        return self._read(packed, arguments[2])

    def _plain(self, rows: range) -> Record:
        """Any Python object may be a part here, so each run gets fresh ones in place of a reset."""
        by_run, scenario = [], self.job.scenario
        for row in rows:
            assembly = assemble(self.job, copy_parts(scenario.bandit.environment), self.steps)
            by_run.append(self._records(assembly, slice(row, row + 1)))
            run = self.runs[row : row + 1]
            with np.errstate(all="ignore"):
                play_runs(
                    assembly.player, Arena.empty(), by_run[-1], self.control, scenario.seed, run
                )
            if self.control.cancelled:
                break
        copies = np.concatenate([records.finals.copies for records in by_run])
        finals = by_run[0].finals._replace(copies=copies)
        return self._read(assembly, by_run[0]._replace(finals=finals))

    def _records(self, assembly: Assembly, rows: slice) -> Records:
        watches = assembly.watches
        steps = assembly.player.ledger.checkpoints
        runs = len(self.runs[rows])
        kept: Ints = np.arange(len(steps))
        if self.steps is None:
            wanted = np.geomspace(max(steps[-1] / 100, 1), steps[-1], _STEPS_FOLLOWED)
            kept = np.unique(np.abs(steps[:, None] - wanted).argmin(axis=0))
        history_at: Ints = np.full(len(steps), -1)
        history_at[kept] = np.arange(len(kept))
        begun = {name: watches[name] for name in self.starts}
        starts = Recorder.create(begun, runs)
        for name, copies in starts.read(begun).items():
            copies[...] = self.starts[name][rows]
        history = Recorder.create(_followed(watches), len(kept))
        return Records(starts, Recorder.create(watches, runs), history, history_at)

    def _read(self, assembly: Assembly, records: Records) -> Record:
        problem, steps = self.job.problem, assembly.player.ledger.checkpoints
        finals = records.finals.read(assembly.watches)
        history = records.history.read(_followed(assembly.watches))
        if "renumbered" in finals and "posterior" in finals:
            picked, model = finals["renumbered"], problem.model
            finals["posterior"] = model.widened(finals["posterior"], picked, problem.arms)
            history["posterior"] = model.widened(history["posterior"], picked[:1], problem.arms)
        record, kept = self.job.record(self.runs, finals), steps[records.history_at >= 0]
        return replace(record, checkpoints=steps, history=history, history_steps=kept)


def uncompiled(job: Job) -> dict[str, tuple[Any, ...]]:
    """If the job's loop could be in the cache and is not: its name there, with arguments that
    play no runs."""
    environment = job.scenario.bandit.environment
    if job.path is Path.EXACT or not (job.agent.is_compiled and can_compile(environment)):
        return {}
    starts = {"status": Status.array_of(0)[:, None]}
    nothing = Play(job, np.zeros(0, np.int64), starts, Control.create(), None)
    _, arguments = nothing.call(assemble(job, environment))
    name = missing_from_cache(play_runs, *arguments)
    return {name: arguments} if name else {}


def _followed(watches: Watches) -> Watches:
    return {name: array for name, array in watches.items() if name in _FOLLOWED}


def _numba_summary(error: NumbaError) -> str:
    """The reason, and the first line of the user's that Numba names."""
    lines = [line.strip() for line in str(error).splitlines()]
    reason = next((line for line in lines if line and not line.startswith(("Failed in", "- "))), "")
    places = [line for line in lines if line.startswith("File ") and "bandit_sim" not in line]
    return f"{reason} {places[0].rstrip(':') if places else ''}; mend that, or remove @compiled"
