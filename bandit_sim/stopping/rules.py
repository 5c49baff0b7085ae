"""What one look decides. Each kind of rule is a part, so that only those in use are compiled."""

import math
from functools import reduce
from typing import NamedTuple, Protocol

from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.differences import Differences, SampledDifferences
from bandit_sim.posteriors.best_arm.methods import BestArmChances, differences_of
from bandit_sim.posteriors.models import Model
from bandit_sim.posteriors.protocol import Beliefs
from bandit_sim.stopping.chernoff import ChernoffRule, Counts
from bandit_sim.stopping.decisions import BEST, EQUIVALENT, FUTILE, GO_ON, SUPERIOR
from bandit_sim.stopping.settings import Margin, Stop

_NEVER = math.inf  # the threshold of a rule that is not in use
_ROUNDING = 1e-7  # of a threshold's distance from certainty, or of a loss


class Rule(Protocol):
    def look(self, merits: Floats, rng: Stream) -> int:
        """Give the decision. To stop, also fill in `merits`, whose highest is the arm to keep."""


@compiled
class Ranking(NamedTuple):
    """The rules that go by the chances of being best."""

    best_arm: BestArmChances
    mask: Mask
    control: int
    drop_below: float
    prob_best: float
    expected_loss: float

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        chances, losses = self.best_arm.probabilities, self.best_arm.losses
        self.best_arm.compute(rng)
        while self.drop_below and self._drop():
            self.best_arm.compute(rng)
        is_sure = is_cheap = False
        for arm in range(len(merits)):
            is_sure |= chances[arm] >= self.prob_best
            is_cheap |= losses[arm] <= self.expected_loss
        for arm in range(len(merits)):
            merits[arm] = chances[arm] if is_sure else -losses[arm]
        if self.drop_below and self.mask.how_many() == 1:
            return FUTILE if self.control >= 0 else BEST
        return BEST if is_sure or is_cheap else GO_ON

    def _drop(self) -> bool:
        dropped = False
        for arm in range(len(self.mask.flags)):
            is_hopeless = self.best_arm.probabilities[arm] < self.drop_below
            if self.mask.is_open(arm) and is_hopeless and arm != self.control:
                self.mask.close(arm)
                dropped = True
        return dropped


class Bar(NamedTuple):
    margin: float  # on the posterior's scale
    prob: float


@compiled
class AgainstControl(NamedTuple):
    differences: Differences | SampledDifferences
    control: int
    superior: Bar
    futility: Bar

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        mask, found = self.differences.open_arms, False
        for arm in range(len(merits)):
            merits[arm] = 0.0
            if mask.is_open(arm) and arm != self.control and self.superior.prob < _NEVER:
                merits[arm] = self.differences.lead(arm, self.control, self.superior.margin, rng)
                found |= merits[arm] >= self.superior.prob
        if found:
            return SUPERIOR
        for arm in range(len(merits)):
            if mask.is_open(arm) and arm != self.control and self.futility.prob < _NEVER:
                lead = self.differences.lead(arm, self.control, self.futility.margin, rng)
                if 1 - lead >= self.futility.prob:
                    mask.close(arm)
            merits[arm] = arm == self.control
        return FUTILE if mask.how_many() == 1 else GO_ON


@compiled
class Equivalence(NamedTuple):
    differences: Differences | SampledDifferences
    margin: float
    prob: float

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        for arm in range(len(merits)):
            merits[arm] = self.differences.beliefs.mean(arm)
        return EQUIVALENT if self.differences.is_within(self.margin, self.prob, rng) else GO_ON


@compiled
class InTurn(NamedTuple):
    first: Rule
    second: Rule

    def look(self, merits: Floats, rng: Stream) -> int:
        decision = self.first.look(merits, rng)
        return self.second.look(merits, rng) if decision == GO_ON else decision


def _reachable(threshold: float) -> float:
    """Lower a threshold by a hair. Small counts give chances of exactly 0.8 or 0.95, and the
    processor's rounding must not decide whether those reach it."""
    return threshold - _ROUNDING * (1 - threshold)


def make_rule(
    stop: Stop,
    beliefs: Beliefs,
    model: Model,
    best_arm: BestArmChances,
    mask: Mask,
    control: int,
    counts: Counts | None = None,
) -> Rule:
    """Thresholds in units of reward are put on the posterior's scale. Chernoff's rule needs the
    `counts`."""
    span, differences = model.span, differences_of(beliefs, model, mask)

    def scaled(rule: Margin | None) -> Bar:
        return Bar(rule.margin / span, _reachable(rule.prob)) if rule else Bar(0.0, _NEVER)

    rules: list[Rule] = []
    if stop.drop_below or stop.prob_best or stop.expected_loss:
        loss = stop.expected_loss / span * (1 + _ROUNDING) if stop.expected_loss else -_NEVER
        hopeless = (stop.drop_below or 0.0) * (1 - _ROUNDING)
        sure = _reachable(stop.prob_best) if stop.prob_best else _NEVER
        rules.append(Ranking(best_arm, mask, control, hopeless, sure, loss))
    if stop.chernoff and counts:
        is_proved = stop.chernoff.threshold == "proved"
        rules.append(ChernoffRule(counts, mask, stop.chernoff.error, is_proved))
    if control >= 0:
        pairs = scaled(stop.superior), scaled(stop.futility)
        rules.append(AgainstControl(differences, control, *pairs))
    if stop.equivalence:
        rules.append(Equivalence(differences, *scaled(stop.equivalence)))
    return reduce(InTurn, rules)
