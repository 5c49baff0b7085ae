"""Stored blocks, pooled into one series for each agent and scenario."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.environments.base import GapBound
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.simulation.measures.criteria import BUILT_IN, Criterion, Measures, Span
from bandit_sim.simulation.measures.log_noise import log_variance
from bandit_sim.simulation.measures.statistics import Sample, standard_error
from bandit_sim.simulation.measures.table import Measure
from bandit_sim.studies.naming import Naming, stored_figures
from bandit_sim.studies.storage.manifest import (
    JobEntry,
    Manifest,
    ScenarioEntry,
    Swept,
    agent_label,
)
from bandit_sim.studies.storage.migrations import migrate_block
from bandit_sim.studies.storage.store import Store, read_runs

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Series:
    entry: JobEntry
    scenario: ScenarioEntry
    block: Block
    naming: Naming = field(default_factory=Naming)
    measures: Measures = BUILT_IN

    @property
    def runs(self) -> int:
        return len(self.block["run.run"])

    @property
    def simulated_runs(self) -> int:
        return 0 if self.scenario.is_exact else self.runs

    @property
    def swept(self) -> Swept:
        return self.scenario.swept | self.entry.swept

    @cached_property
    def label(self) -> str:
        return agent_label(self.entry.agent, self.entry.swept)

    @cached_property
    def name(self) -> str:
        """What readers see, in place of the label."""
        return self.naming.agent(self.entry.agent, self.entry.swept)

    @property
    def scenario_name(self) -> str:
        """The scenario's swept keys and their values, as readers see them."""
        return self.naming.setting(self.scenario.swept)

    @property
    def objective(self) -> Criterion:
        """What agents are judged by."""
        return self.measures.criteria[self.scenario.objective.measure]

    @property
    def sign(self) -> int:
        return self.scenario.objective.sign

    @cached_property
    def loss(self) -> Floats:
        """By run: the objective, signed so that less is better."""
        return self.objective.by_run(self.block) * self.sign

    @cached_property
    def gap_bound(self) -> GapBound:
        """A guess stands in where none is known, as for a plug-in with unbounded rewards."""
        if self.scenario.gap_bound:
            return self.scenario.gap_bound
        spread = np.ptp(self.block["sum.means"]) / self.runs
        return GapBound(gap=spread, basis="the spread of the means that were seen")

    @property
    def most_apart(self) -> float:
        """The most by which two agents' losses can differ in a run."""
        steps, gap = self.scenario.horizon * self.scenario.tasks, self.gap_bound.gap
        low, high = self.objective.measure.bounds or (self.loss.min(), self.loss.max())
        return {
            Span.BOUNDS: high - low,  # with no bounds, what was seen is a guess
            Span.SHARE: 1.0,
            Span.GAP: gap,
            Span.GAPS: gap * steps,
            Span.STEPS: steps,
            Span.REWARDS: (self.scenario.reward_span or gap) * steps,  # the gap is a guess
        }[self.objective.span]

    @property
    def has_regret(self) -> bool:
        """Whether some run may have pulled a worse arm. A log does not tell."""
        return not self.has("regret") or bool(self.block["run.regret"].any())

    @property
    def is_waiting(self) -> bool:
        """Whether it forecasts the rest of a live test."""
        return self.scenario.is_warm and self.has("stop_step")

    @cached_property
    def independent_units(self) -> Ints:
        """Number what is independent, by run: its real test, or else the run itself."""
        units = self.block["run.test"] if self.has("test") else np.arange(self.runs)
        return np.unique(units, return_inverse=True)[1]

    def has(self, measure: str) -> bool:
        return f"run.{measure}" in self.block

    def sample(self, measure: Measure, confidence: float) -> Sample:
        noise = log_variance(self.block) if measure is self.objective.measure else 0.0
        return measure.sample(self.block)._replace(confidence=confidence, data_variance=noise)

    @property
    def merits(self) -> Floats:
        """By arm: its true worth, signed so that more is better."""
        return self.by_arm("merits" if "sum.merits" in self.block else "means")

    def by_arm(self, name: str) -> Floats:
        """A mean over the runs that have the arm; NaN if none has."""
        runs = self.block.get("sum.present", self.runs)
        return np.where(runs, self.block[f"sum.{name}"], np.nan) / np.maximum(runs, 1e-300)

    def arm_name(self, arm: int) -> str:
        return self.scenario.arm_labels[arm] if self.scenario.arm_labels else f"arm {arm}"

    @property
    def worths(self) -> Floats:
        return self.scenario.worth.sign * self.merits

    def mean(self, measure: str) -> float:
        return self.block[f"run.{measure}"].mean()

    def stopped_by(self) -> tuple[Floats, Floats]:
        """Some steps from 0, with the share of runs that have stopped by each."""
        if "sum.stops" in self.block:  # which exact evaluation gives in place of each run's stop
            return np.arange(self.scenario.horizon + 1.0), self.block["sum.stops"].cumsum()
        stops = self.block["run.stop_step"]
        steps, counts = np.unique(stops[np.isfinite(stops)], return_counts=True)
        return np.append(0, steps), np.append(0, counts.cumsum()) / self.runs

    @cached_property
    def endings(self) -> dict[str, float]:
        """The share of runs that end in each way, under a stopping rule."""
        never = 1 - self.stopped_by()[1][-1]
        false, equivalent, futile = map(self.mean, ("false_winner", "equivalent", "futile"))
        others = {"false winner": false, "equivalent": equivalent, "futile": futile}
        others["never stopped"] = never
        return {"true winner": round(1 - sum(others.values()), 12) + 0.0} | others

    def wait(self, share: float) -> float | None:
        """The step by which this share of the runs have stopped, if they do."""
        steps, shares = self.stopped_by()
        return float(steps[np.argmax(shares >= share)]) if shares[-1] >= share else None

    @cached_property
    def wins(self) -> Floats | None:
        """By arm: the share of runs that declare it the winner. Exact evaluation does not tell."""
        if not (self.has("arms_at_stop") and self.has("winner")):
            return None
        return (self.block["run.arms_at_stop"][..., -1] * self.block["run.winner"][:, None]).mean(
            axis=0
        )

    def curve(self, name: str) -> tuple[Floats, Floats]:
        """The mean over runs at each checkpoint, and its standard error."""
        mean, squares = self.block[f"curve.{name}"]
        if self.scenario.is_exact:
            return mean, squares
        pairs = self.runs * (self.runs - 1)
        return mean, np.sqrt(squares / pairs) if pairs else np.full_like(mean, np.nan)

    def by_task(self, name: str) -> tuple[Floats, Floats]:
        """The mean over runs for each task, and its standard error."""
        values = self.block[f"run.task_{name}"]
        return values.mean(axis=0), np.array([*map(standard_error, values.T)])

    def by_test(self) -> tuple[Ints, Floats] | None:
        """Give the test that each run and task played, and its part of the run's loss, if the
        table is grouped."""
        if "run.task_test" in self.block:
            measure = self.objective.measure
            share = self.sign / (1 if measure.is_total else self.scenario.tasks)
            return self.block["run.task_test"], share * self.block[f"run.task_{measure.name}"]
        return (self.block["run.test"][:, None], self.loss[:, None]) if self.has("test") else None

    def best_arm_rate(self) -> Floats:
        """Give the share of the pulls between checkpoints that went to a best arm."""
        steps = np.diff(self.block["first.steps"], prepend=0)
        return np.diff(self.block["sum.best"], prepend=0) / (steps * self.runs)


class Study:
    def __init__(self, manifest: Manifest, store: Store) -> None:
        self.manifest = manifest
        self.figures = stored_figures(manifest)
        self.naming = Naming.of(manifest, self.figures)
        self.series: list[Series] = []
        self.planned_runs = sum(entry.runs for entry in manifest.entries)
        for entry in manifest.entries:
            if block := read_runs(store, entry.key, entry.blocks):
                scenario = manifest.scenarios[entry.scenario]
                self.series.append(
                    Series(entry, scenario, migrate_block(block), self.naming, manifest.measures)
                )
        self.finished_runs = sum(series.runs for series in self.series)
        groups: dict[int, list[Series]] = {}
        for series in self.series:
            groups.setdefault(series.entry.scenario, []).append(series)
        self.groups = list(groups.values())  # by scenario
        # The same without references, in an order that does not depend on the config's.
        rivals = ([one for one in group if not one.entry.is_reference] for group in self.groups)
        self.rivals = sorted(filter(None, rivals), key=lambda group: group[0].scenario_name)
        self._done: dict[object, Any] = {}
        self.keys = [key for axis in manifest.sweep for key in axis]

    @property
    def is_exact(self) -> bool:
        return self.manifest.scenarios[0].is_exact

    @property
    def has_lists(self) -> bool:
        return any(one.slots > 1 for one in self.manifest.scenarios)

    def remember(self, work: Callable[["Study"], T]) -> T:
        """The result of some costly work on this study, which is done only once."""
        if work not in self._done:
            self._done[work] = work(self)
        return self._done[work]

    @property
    def shortfall(self) -> str | None:
        if self.finished_runs == self.planned_runs:
            return None
        return (
            f"This study is unfinished: {self.finished_runs:,} of {self.planned_runs:,} runs are "
            "stored and sound. The command that began it will finish it."
        )


def has_equal_arms(group: list[Series]) -> bool:
    """Whether no run of a scenario's agents had a worse arm to pull."""
    return not any(series.has_regret for series in group) and np.ptp(group[0].merits) == 0
