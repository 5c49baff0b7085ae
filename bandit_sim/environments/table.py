"""Arms from a table of real counts."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bandit_sim import limits
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, listed_gaps
from bandit_sim.environments.bernoulli import Bernoulli, bernoulli_bandit
from bandit_sim.environments.categorical import Categorical, check_values
from bandit_sim.environments.drawn import FixedProbabilities, TrueProbabilities
from bandit_sim.environments.valued import ValuedSettings
from bandit_sim.inputs.counts import CountSource
from bandit_sim.inputs.settings import ArmCount, Text, mistake, under
from bandit_sim.posteriors.rewards import Rewards
from bandit_sim.posteriors.worth import Worth
from bandit_sim.storage.manifest import GapBound


class _Drawn(State):
    group: int


@compiled
class GroupProbabilities(NamedTuple):
    """Draws one real test for each run, with replacement."""

    table: Floats
    groups: Floats  # [group, arm, outcome]
    first: int  # the number of the first of these tests
    drawn: _Drawn

    def watches(self) -> Watches:
        return {"test": self.drawn.as_array()}

    def draw(self, rng: Stream) -> None:
        group = rng.integers(len(self.groups))
        self.drawn.group = self.first + group
        for arm in range(len(self.table)):
            for outcome in range(self.table.shape[1]):
                self.table[arm, outcome] = self.groups[group, arm, outcome]


class TableSettings(CountSource, ValuedSettings):
    """One arm a row, paying at the row's observed rates."""

    label: Text | None = None
    """The column of the arms' names."""
    price: Text | None = None
    """The column of the arms' `prices`."""
    group: Text | None = None
    """A column that names real tests. Each run plays one of them, drawn at random."""
    arms: ArmCount | None = None
    """With `group`: use only the tests that have exactly this many rows. By default, all that
    have two or more."""

    def check(self) -> None:
        super().check()
        if self.arms and not self.group:
            raise mistake("`arms` goes with `group`; to choose rows, use `where`", "arms")
        if self.label and self.group:
            raise mistake("with `group`, arms are named by their rank; remove `label`", "label")
        if self.price and self.group:
            raise mistake("with `group`, all tests share their prices; give `prices`", "price")

    def plain(self) -> Bandit:
        with under("file"):
            read = self.read_counts(self.label, self.price)
            trials = read.counts.sum(axis=1, keepdims=True)
            problem = "leaves the row with no trials, so no rate; remove it, or use `where`"
            for column in self.count_columns[-1:]:
                read.table.require(column, trials[:, 0] > 0, problem)
        if read.values:
            check_values(read.values, "counts" if self.counts else "reward")
        if read.groups is not None:
            return self._of_tests(read.counts / trials, read.groups, read.values)
        if len(trials) > limits.ARMS:
            raise mistake(f"{len(trials):,} rows, but the limit is {limits.ARMS:,} arms", "file")
        fixed = FixedProbabilities(constant(read.counts / trials))
        worth = Worth(prices=() if read.prices is None else tuple(read.prices.tolist()))
        bandit = self._bandit(fixed, fixed.table, read.values)
        return replace(bandit, labels=tuple(read.labels), worth=worth)

    def _bandit(
        self, probabilities: TrueProbabilities, rates: Floats, values: tuple[float, ...] | None
    ) -> Bandit:
        if values:
            rewards = Rewards.among(values, self.counts or ())
            bandit = Bandit(Categorical.create(probabilities, values), rewards)
        else:
            bandit = bernoulli_bandit(Bernoulli.create(probabilities))
        return replace(bandit, gap_bound=listed_gaps(rates @ bandit.rewards.family.values))

    def _of_tests(self, rates: Floats, group: Ints, values: tuple[float, ...] | None) -> Bandit:
        """With tests of several sizes, the bandit of the largest stands for them all."""
        sizes, rows = np.bincount(group), np.argsort(group, kind="stable")
        found = Counter(sizes.tolist())
        if self.arms and self.arms not in found:
            common = ", ".join(f"{size} ({tests:,})" for size, tests in found.most_common(5))
            raise mistake(f"set `arms` to a size that tests have; the commonest: {common}", "arms")
        bandits, tests, gap = [], 0, 0.0
        for arms in [self.arms] if self.arms else sorted(set(found) - {1}) or [1]:
            groups = constant(
                rates[rows[sizes[group[rows]] == arms]].reshape(found[arms], arms, -1)
            )
            drawn = GroupProbabilities(np.zeros(groups.shape[1:]), groups, tests, _Drawn.create())
            bandit = self._bandit(drawn, groups, values)
            bandits.append(replace(bandit, redrawn=True, lai_robbins=None, tests=len(groups)))
            tests += len(groups)
            gap = max(gap, listed_gaps(groups @ bandit.rewards.family.values).gap)
        mixed = tuple(bandits) if len(bandits) > 1 else ()
        return replace(bandits[-1], tests=tests, gap_bound=GapBound(gap=gap), sizes=mixed)
