"""What one look decides. Each kind of rule is a part, so that only those in use are compiled."""

import math
from functools import reduce
from typing import NamedTuple, Protocol

from bandit_sim.agents.stopping.chernoff import ChernoffRule, PullTotals
from bandit_sim.agents.stopping.screening import (
    safe_distance_of_mean,
    safe_distance_of_probability,
    screened,
)
from bandit_sim.agents.stopping.settings import (
    BEST,
    EQUIVALENT,
    FUTILE,
    GO_ON,
    SUPERIOR,
    Margin,
    Stop,
)
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.differences import Differences, SampledDifferences
from bandit_sim.posteriors.best_arm.methods import BestArmProbabilities, differences_of
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Beliefs

_NEVER = math.inf  # the threshold of a rule that is not in use
_ROUNDING = 1e-7  # of a threshold's distance from certainty, or of a loss


class Rule(Protocol):
    def look(self, merits: Floats, rng: Stream) -> int:
        """Give the decision. To stop, also fill in `merits`, whose highest is the arm to keep."""


@compiled
class Ranking(NamedTuple):
    """The rules that go by the probabilities of being best."""

    best_arm: BestArmProbabilities
    beliefs: Beliefs
    mask: Mask
    control: int
    drop_below: float
    prob_best: float
    expected_loss: float

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        probabilities, losses = self.best_arm.probabilities, self.best_arm.losses
        self.best_arm.compute(rng)
        while self.drop_below and self._drop():
            self.best_arm.compute(rng)
        is_sure = is_cheap = False
        for arm in range(len(merits)):
            is_sure |= probabilities[arm] >= self.prob_best
            is_cheap |= losses[arm] <= self.expected_loss
        for arm in range(len(merits)):
            merits[arm] = probabilities[arm] if is_sure else -losses[arm]
        if self.drop_below and self.mask.how_many() == 1:
            return FUTILE if self.control >= 0 else BEST
        return BEST if is_sure or is_cheap else GO_ON

    @out_of_line
    def safe_distance(self) -> float:
        """By Efron and Stein's inequality, a loss varies no more than the sum of all the arms."""
        highest, lowest, cheapest, variance = 0.0, 1.0, math.inf, 0.0
        for arm in range(len(self.mask.flags)):
            if self.mask.is_open(arm):
                probability = self.best_arm.probabilities[arm]
                highest = max(highest, probability)
                lowest = lowest if arm == self.control else min(lowest, probability)
                cheapest = min(cheapest, self.best_arm.losses[arm])
                variance += self.beliefs.variance(arm)
        sd = math.sqrt(variance)
        return min(
            safe_distance_of_probability(1 - highest, 1 - self.prob_best),
            safe_distance_of_probability(lowest, self.drop_below) if self.drop_below else math.inf,
            safe_distance_of_mean(cheapest, sd, self.expected_loss, 1e-7 + 1e-5 * sd),
        )

    def _drop(self) -> bool:
        dropped = False
        for arm in range(len(self.mask.flags)):
            is_hopeless = self.best_arm.probabilities[arm] < self.drop_below
            if self.mask.is_open(arm) and is_hopeless and arm != self.control:
                self.mask.close(arm)
                dropped = True
        return dropped


class Threshold(NamedTuple):
    margin: float  # on the posterior's scale
    prob: float


class _Closest(State):
    """The probabilities that came nearest to deciding, at the latest look."""

    highest: float
    lowest: float


@compiled
class AgainstControl(NamedTuple):
    differences: Differences | SampledDifferences
    mask: Mask
    control: int
    superior: Threshold
    futility: Threshold
    closest: _Closest

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        mask, closest = self.mask, self.closest
        closest.highest, closest.lowest = 0.0, 1.0
        for arm in range(len(merits)):
            merits[arm] = 0.0
            if mask.is_open(arm) and arm != self.control and self.superior.prob < _NEVER:
                merits[arm] = self.differences.lead(arm, self.control, self.superior.margin, rng)
                closest.highest = max(closest.highest, merits[arm])
        if closest.highest >= self.superior.prob:
            return SUPERIOR
        is_known = self.superior.prob < _NEVER and self.superior.margin == self.futility.margin
        for arm in range(len(merits)):
            if mask.is_open(arm) and arm != self.control and self.futility.prob < _NEVER:
                lead = merits[arm]
                if not is_known:
                    lead = self.differences.lead(arm, self.control, self.futility.margin, rng)
                if 1 - lead >= self.futility.prob:
                    mask.close(arm)
                else:
                    closest.lowest = min(closest.lowest, lead)
            merits[arm] = arm == self.control
        return FUTILE if mask.how_many() == 1 else GO_ON

    def safe_distance(self) -> float:
        return min(
            safe_distance_of_probability(1 - self.closest.highest, 1 - self.superior.prob),
            safe_distance_of_probability(self.closest.lowest, 1 - self.futility.prob),
        )


@compiled
class Equivalence(NamedTuple):
    differences: Differences | SampledDifferences
    beliefs: Beliefs
    margin: float
    prob: float
    closest: _Closest

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        for arm in range(len(merits)):
            merits[arm] = self.beliefs.mean(arm)
        self.closest.highest = self.differences.at_most_within(self.margin, self.prob, rng)
        return EQUIVALENT if self.closest.highest >= self.prob else GO_ON

    def safe_distance(self) -> float:
        return safe_distance_of_probability(1 - self.closest.highest, 1 - self.prob)


@compiled
class InTurn(NamedTuple):
    first: Rule
    second: Rule

    def look(self, merits: Floats, rng: Stream) -> int:
        decision = self.first.look(merits, rng)
        return self.second.look(merits, rng) if decision == GO_ON else decision


def _reachable(threshold: float) -> float:
    """Lower a threshold by a hair. Small counts give probabilities of exactly 0.8 or 0.95, and the
    processor's rounding must not decide whether those reach it."""
    return threshold - _ROUNDING * (1 - threshold)


def make_rule(
    stop: Stop,
    beliefs: Beliefs,
    model: Model,
    best_arm: BestArmProbabilities,
    mask: Mask,
    control: int,
    counts: PullTotals | None = None,
    screens: bool = False,
) -> Rule:
    """Thresholds in units of reward are put on the posterior's scale. Chernoff's rule needs the
    `counts`. With `screens`, looks that cannot decide anything are ruled out cheaply."""
    span, differences = model.span, differences_of(beliefs, model, mask)

    def scaled(rule: Margin | None) -> Threshold:
        return (
            Threshold(rule.margin / span, _reachable(rule.prob)) if rule else Threshold(0.0, _NEVER)
        )

    def screen(rule: Rule) -> Rule:
        return screened(rule, beliefs, model, mask) if screens else rule

    rules: list[Rule] = []
    if stop.drop_below or stop.prob_best or stop.expected_loss:
        loss = stop.expected_loss / span * (1 + _ROUNDING) if stop.expected_loss else -_NEVER
        hopeless = (stop.drop_below or 0.0) * (1 - _ROUNDING)
        sure = _reachable(stop.prob_best) if stop.prob_best else _NEVER
        rules.append(screen(Ranking(best_arm, beliefs, mask, control, hopeless, sure, loss)))
    if stop.chernoff and counts:
        is_proved = stop.chernoff.threshold == "proved"
        rules.append(ChernoffRule(counts, mask, stop.chernoff.error, is_proved))
    if control >= 0:
        pairs = scaled(stop.superior), scaled(stop.futility)
        rules.append(screen(AgainstControl(differences, mask, control, *pairs, _Closest.create())))
    if stop.equivalence:
        bar = scaled(stop.equivalence)
        rules.append(screen(Equivalence(differences, beliefs, *bar, _Closest.create())))
    return reduce(InTurn, rules)
