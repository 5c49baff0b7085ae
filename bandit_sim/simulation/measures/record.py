"""What the loop recorded of some runs, which is all that a measure may read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.engine.protocols import Watches
from bandit_sim.posteriors.families.marginals import Marginals
from bandit_sim.posteriors.models import Model


@dataclass(frozen=True)
class Record:
    runs: Ints
    checkpoints: Ints
    model: Model
    redrawn: bool  # whether each run has its own means
    control: int  # of the stopping rule, or -1
    margin: float  # by which a superior arm must beat it
    finals: Watches  # each watch at the end of each run
    is_cascade: bool = False
    users_measures: Mapping[str, Callable[["Record"], Floats]] = field(default_factory=dict)
    history: Watches = field(default_factory=dict)  # some of them during the first run
    history_steps: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def __getitem__(self, watch: str) -> NDArray[Any]:
        return self.finals[watch]

    def has(self, *watches: str) -> bool:
        return all(watch in self.finals for watch in watches)

    @property
    def horizon(self) -> int:
        return int(self.checkpoints[-1])

    def total(self, name: str) -> NDArray[Any]:
        """Give one of the ledger's totals, at the end of each run."""
        return self["curves"][name][:, -1]

    @cached_property
    def is_there(self) -> Flags:
        """By run and arm: whether it is there at the end."""
        return self["identities"] > 0 if self.has("identities") else self["pulls"] >= 0

    @property
    def pulls(self) -> Ints:
        """By run and arm: its pulls, without those of earlier arms that had its number."""
        return self["pulls"] - self["earlier_pulls"] if self.has("earlier_pulls") else self["pulls"]

    @property
    def rewards(self) -> Floats:
        """By run and arm: what those pulls paid."""
        return self["rewards"] - self.finals.get("earlier_rewards", 0.0)

    def leading_arms(self, most: int) -> list[int]:
        """List the first run's best arm and its most pulled ones, in their own order."""
        best = self["gaps"][0].argmin() if self.has("gaps") else self.merits[0].argmax()
        pulled = (-self["pulls"][0]).argsort(kind="stable")[:most].tolist()
        return sorted(list(dict.fromkeys([int(best), *pulled]))[:most])

    @cached_property
    def beliefs(self) -> Marginals:
        """By run and arm: the final belief about the mean reward."""
        return self.model.marginals(self.model.believed(self["posterior"]))

    @property
    def has_mean(self) -> Flags:
        """By run and arm: whether the final posterior has a mean."""
        return self.model.has_mean(self["posterior"])

    @property
    def has_learnt(self) -> Flags:
        """By run: whether the posterior holds what the agent learnt. A plug-in may keep its own
        counts, and use the posterior only for its prior."""
        if self.has("posterior_use"):
            return self["posterior_use"]["updates"][:, 0] > 0
        return np.full(len(self.runs), self.has("posterior"))

    def if_learnt(self, values: Floats) -> Floats:
        """Blank what was read from the posterior, in the runs that never updated it."""
        return np.where(self.has_learnt, values.T, np.nan).T

    @cached_property
    def standing(self) -> Floats:
        """By run and arm: a score that is highest for the arm that the agent would recommend."""
        if self.has("standing"):
            return self["standing"]
        scores: NDArray[Any] = self.pulls
        if self.has("posterior"):
            worths = self.model.worths(self.model.mirror(self["posterior"]))
            merits = np.where(self.has_mean, self.model.worth.sign * worths, -1e300)
            scores = np.where(self.has_learnt[:, None], merits, scores)
        return np.where(self["is_open"], scores, -np.inf)

    @property
    def merits(self) -> Floats:
        """By run and arm: the true worth, signed so that more is better."""
        return self["merits" if self.has("merits") else "means"]
