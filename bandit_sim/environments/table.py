"""Arms from a table of real counts."""

from collections import Counter
from dataclasses import replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from bandit_sim.base import features as known
from bandit_sim.base import limits
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.digest import digest
from bandit_sim.base.settings import ArmCount, Choice, Text, mistake, under
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import Bandit, Drawn, GapBound, TableFacts
from bandit_sim.environments.bernoulli import Bernoulli, bernoulli_bandit
from bandit_sim.environments.categorical import OF_RATINGS, Categorical, check_values
from bandit_sim.environments.drawn import FixedProbabilities, TrueProbabilities
from bandit_sim.environments.table_truth import (
    Noise,
    ObservedRates,
    PosteriorTruth,
    Resampled,
    Truth,
    under_learnt_prior,
    under_stated_prior,
)
from bandit_sim.environments.valued import ValuedSettings
from bandit_sim.posteriors.effective_counts import adjusted
from bandit_sim.posteriors.priors.forms import Prior, identity_of
from bandit_sim.posteriors.rewards import BINARY, Earlier, Rewards
from bandit_sim.posteriors.worth import Worth
from bandit_sim.tables.counts import Counts, read_counts, refusal_of_amounts
from bandit_sim.tables.sources import ComparedSource


class _Drawn(State):
    group: int


@compiled
class GroupProbabilities(NamedTuple):
    """Draws one real test for each run, with replacement. Its rows are rates, or else counts."""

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


class TableSettings(ComparedSource, ValuedSettings):
    """One arm a row, paying at the rates that its counts suggest."""

    truth: Choice[Literal["observed", "posterior"]] = "posterior"
    """`posterior` draws each run's true means from their posterior, given the table. `observed`
    takes the table's rates as true, noise and all."""
    prior: Prior = None
    """Of the true means. By default the arms share one that is learnt from the table."""
    warm_start: bool = False
    """Agents and rules begin with the table's counts. Steps and sizes count what comes after."""
    label: Text | None = None
    """The column of the arms' names."""
    price: Text | None = None
    """The column of the arms' `prices`."""
    group: Text | None = None
    """A column that names real tests. Each run plays one of them, drawn at random."""
    arms: ArmCount | None = None
    """With `group`: use only the tests that have exactly this many rows. By default, all that
    have two or more."""

    can_group_events: ClassVar[bool] = True

    def check(self) -> None:
        super().check()
        if self.arms and not self.group:
            raise mistake("`arms` goes with `group`; to choose rows, use `where`", "arms")
        if self.warm_start and self.group:
            raise mistake(
                "goes on from one test; choose it with `where`, not `group`", "warm_start"
            )
        if self.label and self.group:
            raise mistake("with `group`, arms are named by their rank; remove `label`", "label")
        if self.price and self.group:
            raise mistake("with `group`, all tests share their prices; give `prices`", "price")
        if self.prior is not None and self.truth == "observed":
            raise mistake("`prior` goes with `truth: posterior`; remove it, or `truth`", "prior")

    def plain(self) -> Bandit:
        read = self._counts()
        sizes = f"in tests of other than {self.arms} arms" if self.arms else "in tests of one arm"
        read = read.leave_out(~self._in_use(read), sizes)
        counts, groups = read.counts, read.groups
        outcomes = Rewards.among(read.values, self.counts or ()) if read.values else BINARY
        rewards, values = self._rewards(read, outcomes), np.array(outcomes.family.values, float)
        if read.cells and not rewards.family.has_outcomes:
            raise refusal_of_amounts(self.adjustment)
        noise = self._noise(read, values)
        by_size = [counts[None]] if groups is None else _tests_by_size(counts, groups)
        facts = TableFacts(read.read, "observed", noise.share, noise.arms_look_alike)
        if self.truth == "observed":
            bandit = self._bandit(ObservedRates(), by_size, outcomes, rewards, None)
        else:
            with under("prior"):
                posterior = self._posterior(read, outcomes, rewards, noise, by_size[-1].shape[1])
                drawn = Drawn(posterior.prior, None if self.group else counts)
                bandit = self._bandit(posterior.truth, by_size, outcomes, rewards, drawn)
            facts = facts._replace(truth=posterior.kind, prior_strength=posterior.strength)
        bandit = replace(
            bandit.using({known.WARM_START: self.warm_start}),
            table=facts,
            earlier=Earlier(counts, values) if self.warm_start else None,
            key=digest(_as_read(read), values, groups, read.prices, rewards.family.name),
        )
        worth = Worth(prices=() if read.prices is None else tuple(read.prices.tolist()))
        return bandit if self.group else replace(bandit, labels=tuple(read.labels), worth=worth)

    def key_settings(self, bandit: Bandit) -> dict[str, Any]:
        """How the table is read counts only by the data that it led to."""
        of_reading = {*ComparedSource.model_fields, "label", "price"}
        settings = super().key_settings(bandit) | {
            "prior": identity_of(self.prior, bandit.rewards.family)
        }
        return {key: settings[key] for key in sorted(settings.keys() - of_reading)}

    def _counts(self) -> Counts:
        with under("file"):
            read = read_counts(self, self.label, self.price, self.adjustment)
            problem = "leaves the row with no trials, so no rate; remove it, or use `where`"
            if self.truth == "observed" and self.count_columns:
                has_trials = read.counts.sum(axis=1) > 0
                read.table.require(self.count_columns[-1], has_trials[read.arms], problem)
        read = adjusted(read, self)
        if read.values:
            check_values(read.values, "counts" if self.counts else "reward")
        if read.groups is None and (arms := len(read.counts)) > limits.ARMS:
            raise mistake(f"{arms:,} rows, but the limit is {limits.ARMS:,} arms", "file")
        return read

    def _in_use(self, read: Counts) -> Flags:
        """Pick out the rows of the tests whose size is wanted."""
        if read.groups is None:
            return np.ones(len(read.counts), bool)
        sizes = np.bincount(read.groups)
        found = Counter(sizes.tolist())
        if self.arms and self.arms not in found:
            common = ", ".join(f"{size} ({tests:,})" for size, tests in found.most_common(5))
            raise mistake(f"set `arms` to a size that tests have; the commonest: {common}", "arms")
        return np.isin(sizes[read.groups], [self.arms] if self.arms else [*found.keys() - {1}] or 1)

    def _rewards(self, read: Counts, outcomes: Rewards) -> Rewards:
        """A log's rewards are taken as `posterior` takes them: as rates, ratings or amounts."""
        if not (self.is_log and read.values):
            return outcomes
        if (self.cvar or self.prior is not None) and len(read.values) <= limits.RATINGS:
            return outcomes  # as both need a Dirichlet
        if self.prior is not None:
            raise mistake("these rewards are amounts, which take none; remove this", "prior")
        return Rewards.of_sample(np.array(read.values), read.counts.sum(axis=0))

    def _noise(self, read: Counts, values: Floats) -> Noise:
        """Measure the noise in what ranks the arms: their means, revenues or CVaRs."""
        prices = np.array(self.prices or ()) if read.prices is None else read.prices
        if len(values) == 2 and len(prices):
            places = pd.Series(read.tests).groupby(read.tests).cumcount().to_numpy()
            return Noise.of_revenue(read.counts, read.tests, prices[places % len(prices)])
        if self.cvar:  # which varies as the mean shortfall below a fixed quantile does
            merits = -values if self.best == "lowest" else values
            totals = read.counts.sum(axis=0) + 1e-9
            edge = np.quantile(merits, self.cvar, weights=totals, method="inverted_cdf")
            values = np.minimum(merits, edge if edge > merits.min() else np.unique(merits)[1])
        return Noise.of(read.counts, read.tests, values)

    def _posterior(
        self, read: Counts, outcomes: Rewards, rewards: Rewards, noise: Noise, arms: int
    ) -> PosteriorTruth:
        if self.prior is not None:
            return under_stated_prior(self.prior, outcomes.family, arms)
        if rewards.family.has_outcomes:
            return under_learnt_prior(read.counts, read.groups, outcomes.family)
        return PosteriorTruth(Resampled(noise.stein_strength), None, "resampled")

    def _bandit(
        self,
        truth: Truth,
        by_size: list[Floats],
        outcomes: Rewards,
        rewards: Rewards,
        drawn: Drawn | None,
    ) -> Bandit:
        """With tests of several sizes, the bandit of the largest stands for them all."""
        values = np.array(outcomes.family.values, float)
        gap = GapBound(gap=max(truth.largest_gap(one, values) for one in by_size))

        def paying(rows: TrueProbabilities, tests: int | None) -> Bandit:
            bandit = _paying(truth.probabilities(rows), outcomes).using({known.DENOISED: drawn})
            if not rewards.on_grid:  # amounts are no ratings, though they are drawn alike
                bandit = replace(bandit, abilities=frozenset())
            own = (drawn or Drawn())._replace(tests=tests) if drawn or tests else None
            return replace(
                bandit, rewards=rewards, bounds=bandit.bounds._replace(gap=gap), drawn=own
            )

        if not self.group:
            return paying(FixedProbabilities(constant(truth.rows(by_size[0][0]))), None)
        bandits, tests = [], 0
        for counts in by_size:
            rows = constant(truth.rows(counts))
            source = GroupProbabilities(np.zeros(rows.shape[1:]), rows, tests, _Drawn.create())
            bandits.append(paying(source, len(rows)))
            tests += len(rows)
        whole = (drawn or Drawn())._replace(tests=tests)
        return replace(bandits[-1], drawn=whole, sizes=tuple(bandits) if len(bandits) > 1 else ())


def _as_read(read: Counts) -> Any:
    """Effective counts enter a key by what they are worked out from."""
    return [*read.cells[:4], *map(bool, read.cells.by)] if read.cells else read.counts


def _paying(probabilities: TrueProbabilities, rewards: Rewards) -> Bandit:
    if rewards is BINARY:
        return bernoulli_bandit(Bernoulli.create(probabilities))
    return Bandit(
        Categorical.create(probabilities, rewards.family.values), rewards, abilities=OF_RATINGS
    )


def _tests_by_size(counts: Floats, groups: Ints) -> list[Floats]:
    """Give counts by test, arm and outcome, for each number of arms that tests have."""
    rows = np.argsort(groups, kind="stable")
    counts, sizes = counts[rows], np.bincount(groups)[groups[rows]]
    return [counts[sizes == arms].reshape(-1, arms, counts.shape[1]) for arms in np.unique(sizes)]
