"""An event log as an environment, by rejection sampling (Li, Chu, Langford and Wang, 2011).

At each step every arm is dealt one of its unread events, at random, and the agent sees that of the
arm it pulls. An event logged with propensity p is kept with probability (the arm's least
propensity) / p. No event is read twice in a run, so for independent events the rewards have exactly
the distribution that the live system would give. The dealing takes no notice of the agent, and a
run ends when some arm has no event left. So in one run, all agents play the same number of steps.
"""

import math
import warnings
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.base.digest import digest
from bandit_sim.base.errors import DataWarning, shorten
from bandit_sim.base.settings import Choice, Positive, Text, mistake, under
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.protocols import EXHAUSTED, Watches
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.base import (
    Bandit,
    EnvironmentSettings,
    GapBound,
    RegretBounds,
    TableFacts,
    Waste,
)
from bandit_sim.environments.valued import WorthSettings
from bandit_sim.posteriors.rewards import Rewards
from bandit_sim.tables.logs import Events, read_log
from bandit_sim.tables.periods import Adjustment, read_propensities
from bandit_sim.tables.sources import TableSource

_WASTEFUL = 0.15  # share of events kept
_EVENT = np.dtype([("reward", np.float64), ("keep", np.float32)])


@compiled
class Replay(NamedTuple):
    means: Floats  # in the log, weighted by inverse propensity
    paid: Floats  # those times any prices
    merits: Floats  # and signed so that more is better
    variances: Floats  # of one reward
    uncertainty: Floats  # the sampling variance of each mean
    events: NDArray[Any]  # arm by arm
    order: NDArray[np.int32]  # from an arm's `first` on, it lists the events still to come
    first: Ints  # by arm
    unread: Ints
    unread_weight: Floats
    unread_reward: Floats
    surprise: Floats  # by arm: rewards less what the unread events led one to expect
    dealing: Stream

    def watches(self) -> Watches:
        return {
            "merits": self.merits,
            "log_means": self.paid,
            "log_variances": self.variances,
            "log_uncertainty": self.uncertainty,
            "log_surprise": self.surprise,
        }

    def start(self, rng: Stream) -> None:
        for place in range(len(self.dealing.state)):
            self.dealing.state[place] = rng.word()

    def gap(self, arm: int) -> float:
        """A log does not tell."""
        return math.nan

    def pull(self, arm: int, rng: Stream) -> float:
        reward = surprise = 0.0
        for each in range(len(self.means)):
            dealt, expected = self._deal(each)
            if dealt == EXHAUSTED:
                return EXHAUSTED
            if each == arm:
                reward, surprise = dealt, dealt - expected
        self.surprise[arm] += surprise
        return reward

    def _deal(self, arm: int) -> tuple[float, float]:
        """Give the reward of the arm's next event that is kept, and the mean of its unread ones."""
        while self.unread[arm] > 0:
            place = self.first[arm] + self.dealing.integers(self.unread[arm])
            event = self.events[self.order[place]]
            self.unread[arm] -= 1
            self.order[place] = self.order[self.first[arm] + self.unread[arm]]
            reward, keep = event["reward"], float(event["keep"])
            weight, expected = self.unread_weight[arm], self.unread_reward[arm]
            self.unread_weight[arm] -= keep
            self.unread_reward[arm] -= keep * reward
            if self.dealing.random() < keep:
                return reward, expected / max(weight, keep)
        return EXHAUSTED, 0.0


class ReplaySettings(TableSource, WorthSettings, EnvironmentSettings):
    """Replays a log with one row an event. A run ends at the horizon, or when the log runs out."""

    propensity: Text | None = None
    """The column of the probability that the logged arm had of being shown. Without it: uniform."""
    split: Choice[Literal["fixed"]] | dict[Text, Positive] | None = None
    """Or shares that never changed: by name, as in {a: 90, b: 10}, or `fixed` for the log's own."""
    price: Text | None = None
    """The column of the arms' `prices`."""

    def check(self) -> None:
        super().check()
        if not self.is_log:
            raise mistake("name the log's columns: `arm` and `reward`, or else add `wide: true`")
        if self.propensity and (self.split or self.wide or self.unit):
            raise mistake("cannot go with `split`, `wide` or `unit`; remove one", "propensity")

    def build(self) -> Bandit:
        with under("file"):
            log = read_log(self, self.price, by=Adjustment(propensity=self.propensity)).one_by_one()
        keep, waste = self._thinning(log)
        arm, labels, reward, prices, read = log.arms, log.labels, log.rewards, log.prices, log.read
        del log
        rewards = Rewards.of_sample(reward)
        worth = self.worth(rewards, len(labels), prices)
        scales = np.array(worth.prices or 1.0)
        if worth.prices:
            reward = reward * scales[arm]
        events, shown = np.empty(len(arm), _EVENT), np.bincount(arm)
        events["reward"], events["keep"] = reward, keep
        weight, total = (np.bincount(arm, each).astype(float) for each in (keep, keep * reward))
        means, variances, uncertainty = _statistics(arm, reward, keep, weight, total / weight)
        replay = Replay(
            means=means / scales,
            paid=means,
            merits=worth.sign * means,
            variances=variances,
            uncertainty=uncertainty,
            events=constant(events[np.argsort(arm, kind="stable")]),
            order=np.arange(len(arm), dtype=np.int32),
            first=constant(shown.cumsum() - shown),
            unread=shown,
            unread_weight=weight,
            unread_reward=total,
            surprise=np.zeros(len(labels)),
            dealing=Stream.seeded(),
        )
        return Bandit(
            environment=replay,
            rewards=rewards,
            labels=tuple(labels),
            bounds=RegretBounds(GapBound(gap=np.ptp(means), basis="the spread of the log's means")),
            worth=worth,
            table=TableFacts(read, waste=waste),
            key=digest(self.type, self.best, arm, events, scales),
            type=self.type,
        )

    def _thinning(self, log: Events) -> tuple[NDArray[np.float32], Waste | None]:
        """Each event's probability of being kept, and the cause if that wastes most of them."""
        shown = np.bincount(log.arms)
        if self.propensity:
            with under("file"):
                probability = read_propensities(log.table, self.propensity)
            _check_propensities(log.arms, probability, log.labels)
        else:
            shares = self._shares(shown, log.labels)
            self._check_split(shown, shares, log.labels)
            probability = shares[log.arms]
        least = np.ones(len(shown))
        np.minimum.at(least, log.arms, probability)
        keep = (least[log.arms] / probability).astype(np.float32)
        steps = np.bincount(log.arms, keep).min()
        if steps * len(shown) > _WASTEFUL * len(keep):
            return keep, None
        return keep, Waste(
            probability.min(), log.table.lines[probability.argmin()], steps, len(keep)
        )

    def _shares(self, shown: Ints, labels: list[str]) -> Floats:
        if not isinstance(self.split, dict):
            return shown / shown.sum() if self.split else np.full(len(shown), 1 / len(shown))
        if set(self.split) != set(labels):
            raise mistake(f"give a share for each of {shorten(', '.join(labels), 200)}", "split")
        shares = np.array([self.split[label] for label in labels])
        return shares / shares.sum()

    def _check_split(self, shown: Ints, shares: Floats, labels: list[str]) -> None:
        """Refuse counts of arms that these shares would give less than once in a million."""
        expected = shares * shown.sum()
        if chdtrc(len(shown) - 1, ((shown - expected) ** 2 / expected).sum()) < 1e-6:
            most, least = (shown / expected).argmax(), (shown / expected).argmin()
            raise mistake(
                f"logging was not {'as `split` says' if self.split else 'uniform'}: "
                f"`{labels[most]}` has {shown[most]:,} events and `{labels[least]}` "
                f"{shown[least]:,}; name the `propensity` column or, if the shares never "
                "changed, set `split: fixed`; a bandit's log suits `type: table`",
                "split" if self.split else "arm",
            )


def _statistics(
    arm: Ints, reward: Floats, keep: NDArray[Any], weight: Floats, means: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each arm's mean, the variance of a reward, and that of the mean. An arm with hardly a
    success in the log would seem free of noise, so variances lean towards the pooled one."""
    squares = keep * (reward - means[arm]) ** 2
    pooled = max(squares.sum() / weight.sum(), 1e-200)
    events = weight**2 / np.bincount(arm, keep.astype(float) ** 2)
    trust = events / (events + max(np.ptp(reward) ** 2 / pooled / 2, 1))
    variances = trust * np.bincount(arm, squares) / weight + (1 - trust) * pooled
    own = np.bincount(arm, keep * squares) / weight**2
    return means, variances, trust * own + (1 - trust) * pooled / events


def _check_propensities(arm: Ints, probability: Floats, labels: list[str]) -> None:
    """If they are right, each arm's inverse propensities add up to about the number of events."""
    total, variance = (
        np.bincount(arm, 1 / probability),
        np.bincount(arm, (1 - probability) / probability**2),
    )
    worst = int(np.argmax(excess := (total - len(arm)) / np.sqrt(variance + 1)))
    if excess[worst] > 6:
        warnings.warn(
            f"`{labels[worst]}` is in the log {total[worst] / len(arm):.2g} times as often as its "
            "propensities say; check that column, since the replay relies on it",
            DataWarning,
            stacklevel=1,
        )
