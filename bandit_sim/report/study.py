"""Stored blocks, pooled into one series for each agent and setting."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.blocks import Block, Pool
from bandit_sim.errors import shorten
from bandit_sim.manifest import Entry, Manifest, Scenario, Swept, Value
from bandit_sim.store import Store


@dataclass(frozen=True, eq=False)
class Series:
    entry: Entry
    scenario: Scenario
    block: Block

    @property
    def runs(self) -> int:
        return len(self.block["run.run"])

    @property
    def swept(self) -> Swept:
        return self.scenario.swept | self.entry.swept

    @cached_property
    def label(self) -> str:
        own = describe(self.entry.swept, self.entry.agent)
        return f"{self.entry.agent} ({own})" if own else self.entry.agent

    @property
    def measure(self) -> str:
        """What agents are judged by."""
        return "reward_rate" if self.scenario.is_replay else "regret"

    @property
    def sign(self) -> int:
        return -1 if self.scenario.is_replay else 1

    @cached_property
    def loss(self) -> Floats:
        """By run: the measure, signed so that less is better."""
        return self.block[f"run.{self.measure}"] * self.sign

    @property
    def stop_rate(self) -> float:
        return np.isfinite(self.block["run.stop_step"]).mean()

    def curve(self, name: str) -> tuple[Floats, Floats]:
        """The mean over runs at each checkpoint, and its standard error."""
        mean, squares = self.block[f"curve.{name}"]
        pairs = self.runs * (self.runs - 1)
        return mean, np.sqrt(squares / pairs) if pairs else np.full_like(mean, np.nan)

    def best_arm_rate(self) -> Floats:
        """At each checkpoint: the share of the pulls since the last one that went to a best arm."""
        steps = np.diff(self.block["first.steps"], prepend=0)
        return np.diff(self.block["sum.best"], prepend=0) / (steps * self.runs)


class Study:
    def __init__(self, manifest: Manifest, store: Store) -> None:
        self.manifest = manifest
        self.series: list[Series] = []
        self.planned_runs = sum(entry.boundaries[-1] for entry in manifest.entries)
        for entry in manifest.entries:
            pool = Pool()
            for runs in entry.blocks:
                if block := store.read(entry.key, runs):
                    pool.add(block)
            if pool.runs:
                self.series.append(Series(entry, manifest.scenarios[entry.scenario], pool.block()))
        self.finished_runs = sum(series.runs for series in self.series)
        groups: dict[int, list[Series]] = {}
        for series in self.series:
            groups.setdefault(series.entry.scenario, []).append(series)
        self.groups = list(groups.values())  # rivals in one scenario
        self.keys = [key for axis in manifest.sweep for key in axis]

    @property
    def shortfall(self) -> str | None:
        if self.finished_runs == self.planned_runs:
            return None
        return (
            f"This study is unfinished: {self.finished_runs:,} of {self.planned_runs:,} runs are "
            "stored and sound. The command that began it will finish it."
        )


def short_key(key: str, agent: str = "") -> str:
    """A swept key without the part that its context makes plain."""
    if key.lower().startswith("agents."):
        own = f"agents.{agent}."
        return key[len(own) :] if key.startswith(own) else key.split(".", 2)[-1]
    return key if "prior" in key else key.removeprefix("environment.")


def describe(swept: Swept, agent: str = "") -> str:
    return ", ".join(f"{short_key(key, agent)}={spell(value)}" for key, value in swept.items())


def spell(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float) else shorten(value, 60)
