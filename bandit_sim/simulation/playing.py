"""Playing tasks of some runs, compiled where the job's parts allow."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from bandit_sim.base.arrays import Ints, Words
from bandit_sim.base.errors import RunError
from bandit_sim.engine.arena import Arena, copy_parts, pack
from bandit_sim.engine.compiler import can_compile, machine_code, missing_from_cache
from bandit_sim.engine.ledger import Status
from bandit_sim.engine.loop import Control, Recorder, Records, play_runs
from bandit_sim.engine.protocols import Watches
from bandit_sim.simulation.assembly import Assembly, assemble
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures.record import Record
from bandit_sim.simulation.plan import JobPath

# The watches that have a history
_FOLLOWED: tuple[str, ...] = ("means", "posterior", "status", "draws", "identities")
_FOLLOWED += ("backlog", "delays", "list", "list_rewards", "scores")
_STEPS_FOLLOWED = 5


class Stage:
    """A job's parts, put together, with the recorders that read them."""

    def __init__(self, assembly: Assembly, arena: Arena, keeps_every_step: bool) -> None:
        (self.player, self.hooks, self.watches), self.arena = assembly, arena
        self.followed = {name: one for name, one in self.watches.items() if name in _FOLLOWED}
        steps = self.player.ledger.checkpoints
        kept: Ints = np.arange(len(steps))
        if not keeps_every_step:
            wanted = np.geomspace(max(steps[-1] / 100, 1), steps[-1], _STEPS_FOLLOWED)
            kept = np.unique(np.abs(steps[:, None] - wanted).argmin(axis=0))
        self.history_at: Ints = np.full(len(steps), -1)
        self.history_at[kept] = np.arange(len(kept))
        self.history = Recorder.create(self.followed, len(kept))
        self.finals = Recorder.create(self.watches, 0)

    def records(self, starts: Watches, runs: int) -> Records:
        """Allocate the records of some runs. `starts` has each run's first values of some
        watches."""
        begun = {name: self.watches[name] for name in starts}
        at_start = Recorder.create(begun, runs)
        for name, copies in at_start.read(begun).items():
            copies[...] = starts[name]
        history = self.history.emptied(len(self.history.copies))
        return Records(at_start, self.finals.emptied(runs), history, self.history_at)


class Play:
    """Plays one task after another, and keeps what each left until `record` is asked for. Its
    parts are put together once, since a task may be far quicker than that."""

    def __init__(self, job: Job, compiled: bool, control: Control, steps: Ints | None) -> None:
        """`steps` are those at which to keep the curves and the whole history, for a trace."""
        self.job, self.control, self.steps = job, control, steps
        self.assembly = assemble(job, job.scenario.bandit.environment, steps)
        player = self.assembly.player
        # Compiled parts are built once, so a constructor that draws must be run in plain Python.
        self.is_compiled = compiled and can_compile(player) and player.streams.own.is_unused()
        self.played: list[tuple[Ints, Words]] = []  # each task's rows, and their final watches
        self.history: Recorder | None = None  # of the first of those rows
        self.loops: dict[tuple[str, ...], Callable[..., None]] = {}  # by the names of `starts`

    @cached_property
    def stage(self) -> Stage:
        (player, hooks, watches), arena = self.assembly, Arena.empty()
        if self.is_compiled:
            (player, hooks, arrays), arena = pack((player, hooks, tuple(watches.values())))
            watches = dict(zip(watches, arrays, strict=True))
        return Stage(Assembly(player, hooks, watches), arena, self.steps is not None)

    def task(self, task: int, runs: Ints, starts: Watches) -> None:
        status = Status.array_of(len(runs))
        status["task"] = task
        starts = {"status": status[:, None]} | starts
        records = self._compiled(runs, starts) if self.is_compiled else self._plain(runs, starts)
        self.history = self.history if self.played else records.history
        self.played.append((runs + (task << 32), records.finals.copies))

    def latest(self, watch: str) -> Any:
        """Give a watch by run, as the latest task left it."""
        return self.stage.finals.read_one(self.stage.watches, watch, self.played[-1][1])

    def record(self) -> Record:
        """Give a row for each task and run since the last call, numbered run + task * 2**32."""
        stage, problem = self.stage, self.job.problem
        rows, copies = zip(*self.played, strict=True)
        assert self.history
        all_copies = np.concatenate(copies) if len(copies) > 1 else copies[0]
        finals = stage.finals._replace(copies=all_copies).read(stage.watches)
        history, self.played = self.history.read(stage.followed), []
        if "renumbered" in finals and "posterior" in finals:
            picked, model = finals["renumbered"], problem.model
            finals["posterior"] = model.widened(finals["posterior"], picked, problem.arms)
            history["posterior"] = model.widened(history["posterior"], picked[:1], problem.arms)
        record, steps = (
            self.job.record(np.concatenate(rows), finals),
            stage.player.ledger.checkpoints,
        )
        kept = steps[stage.history_at >= 0]
        return replace(record, checkpoints=steps, history=history, history_steps=kept)

    def arguments(self, stage: Stage, runs: Ints, starts: Watches) -> tuple[Any, ...]:
        """Give the arguments of `play_runs`."""
        records = stage.records(starts, len(runs))
        parts = stage.player, stage.hooks, stage.arena
        return *parts, records, self.control, self.job.scenario.seed, runs

    def _compiled(self, runs: Ints, starts: Watches) -> Records:
        arguments, earlier = self.arguments(self.stage, runs, starts), self.control.runs_done
        try:
            if tuple(starts) not in self.loops:
                self.loops[tuple(starts)] = machine_code(play_runs, *arguments)
            self.loops[tuple(starts)](*arguments)
        except NumbaError as error:
            self._plain(runs, starts, slice(1))  # if that fails too, its message is the clearer one
            name = self.job.agent.name
            raise RunError(f"`{name}` cannot be compiled: {_numba_summary(error)}") from error
        except Exception:  # machine code knows no line numbers
            failed = self.control.runs_done - earlier
            self._plain(runs, starts, slice(failed, failed + 1))
            raise
        return arguments[3]

    def _plain(self, runs: Ints, starts: Watches, rows: slice = slice(None)) -> Records:
        """Any Python object may be a part here, so each run gets fresh ones in place of a reset."""
        by_run: list[Records] = []
        for row in range(len(runs))[rows]:
            environment, task = (
                copy_parts(self.job.scenario.bandit.environment),
                starts["status"]["task"][row, 0],
            )
            assembly = assemble(self.job, environment, self.steps, int(runs[row]), int(task))
            stage = Stage(assembly, Arena.empty(), self.steps is not None)
            own = {name: values[row : row + 1] for name, values in starts.items()}
            arguments = self.arguments(stage, runs[row : row + 1], own)
            by_run.append(arguments[3])
            with np.errstate(all="ignore"):
                play_runs(*arguments)
            if self.control.cancelled:
                break
        copies = np.concatenate([records.finals.copies for records in by_run])
        return by_run[0]._replace(finals=by_run[0].finals._replace(copies=copies))


def uncompiled(job: Job) -> dict[str, tuple[Any, ...]]:
    """If the job's loop could be in the cache and is not, give its name there, with arguments that
    play no runs."""
    environment = job.scenario.bandit.environment
    if job.plan.path is JobPath.EXACT or not (job.agent.is_compiled and can_compile(environment)):
        return {}
    play, starts = Play(job, True, Control.create(), None), {"status": Status.array_of(0)[:, None]}
    arguments = play.arguments(play.stage, np.zeros(0, np.int64), starts)
    name = missing_from_cache(play_runs, *arguments)
    return {name: arguments} if name else {}


def _numba_summary(error: NumbaError) -> str:
    """The reason, and the first line of the user's that Numba names."""
    lines = [line.strip() for line in str(error).splitlines()]
    reason = next((line for line in lines if line and not line.startswith(("Failed in", "- "))), "")
    places = [line for line in lines if line.startswith("File ") and "bandit_sim" not in line]
    return f"{reason} {places[0].rstrip(':') if places else ''}; mend that, or remove @compiled"
