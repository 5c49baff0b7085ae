"""What one look decides. Each kind of rule is a part, so that only those in use are compiled."""

import math
from functools import reduce
from typing import NamedTuple, Protocol

from bandit_sim.arrays import Flags, Floats
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.differences import (
    Differences,
    SampledDifferences,
    differences_of,
)
from bandit_sim.posteriors.protocol import Beliefs, BestArmChances
from bandit_sim.posteriors.wrappers.masked import open_arms
from bandit_sim.stopping.settings import Margin, Stop

GO_ON, BEST, SUPERIOR, FUTILE, EQUIVALENT = range(5)  # decisions
_NEVER = math.inf  # the threshold of a rule that is not in use


class Rule(Protocol):
    def look(self, merits: Floats, rng: Stream) -> int:
        """The decision. To stop, it also fills in `merits`, whose highest is the arm to keep."""


@compiled
class Ranking(NamedTuple):
    """The rules that go by the chances of being best."""

    best_arm: BestArmChances
    is_open: Flags
    control: int
    drop_below: float
    prob_best: float
    expected_loss: float

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        chances, losses = self.best_arm.probabilities, self.best_arm.losses
        self.best_arm.compute(rng)
        while self._drop():
            self.best_arm.compute(rng)
        is_sure = is_cheap = False
        left = 0
        for arm in range(len(merits)):
            is_sure |= chances[arm] >= self.prob_best
            is_cheap |= losses[arm] <= self.expected_loss
            left += self.is_open[arm]
        for arm in range(len(merits)):
            merits[arm] = chances[arm] if is_sure else -losses[arm]
        if self.drop_below and left == 1:
            return FUTILE if self.control >= 0 else BEST
        return BEST if is_sure or is_cheap else GO_ON

    def _drop(self) -> bool:
        dropped = False
        for arm in range(len(self.is_open) if self.drop_below else 0):
            is_hopeless = self.best_arm.probabilities[arm] < self.drop_below
            if self.is_open[arm] and is_hopeless and arm != self.control:
                self.is_open[arm], dropped = False, True
        return dropped


class Bar(NamedTuple):
    margin: float  # on the posterior's scale
    prob: float


@compiled
class AgainstControl(NamedTuple):
    margins: Differences | SampledDifferences
    control: int
    superior: Bar
    futility: Bar

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        is_open, found, left = self.margins.is_open, False, 0
        for arm in range(len(merits)):
            merits[arm] = 0.0
            if is_open[arm] and arm != self.control and self.superior.prob < _NEVER:
                merits[arm] = self.margins.lead(arm, self.control, self.superior.margin, rng)
                found |= merits[arm] >= self.superior.prob
        if found:
            return SUPERIOR
        for arm in range(len(merits)):
            if is_open[arm] and arm != self.control and self.futility.prob < _NEVER:
                lead = self.margins.lead(arm, self.control, self.futility.margin, rng)
                is_open[arm] = 1 - lead < self.futility.prob
            merits[arm], left = arm == self.control, left + is_open[arm]
        return FUTILE if left == 1 else GO_ON


@compiled
class Equivalence(NamedTuple):
    margins: Differences | SampledDifferences
    margin: float
    prob: float

    @out_of_line
    def look(self, merits: Floats, rng: Stream) -> int:
        for arm in range(len(merits)):
            merits[arm] = self.margins.beliefs.mean(arm)
        return EQUIVALENT if self.margins.is_within(self.margin, self.prob, rng) else GO_ON


@compiled
class InTurn(NamedTuple):
    first: Rule
    second: Rule

    def look(self, merits: Floats, rng: Stream) -> int:
        decision = self.first.look(merits, rng)
        return self.second.look(merits, rng) if decision == GO_ON else decision


def make_rule(
    stop: Stop, beliefs: Beliefs, best_arm: BestArmChances, span: float, control: int
) -> Rule:
    """`span` is the reward that 1 on the posterior's scale stands for."""

    def scaled(rule: Margin | None) -> Bar:
        return Bar(rule.margin / span, rule.prob) if rule else Bar(0.0, _NEVER)

    rules: list[Rule] = []
    if stop.drop_below or stop.prob_best or stop.expected_loss:
        loss = stop.expected_loss / span if stop.expected_loss else -_NEVER
        chances = stop.drop_below or 0.0, stop.prob_best or _NEVER
        rules.append(Ranking(best_arm, open_arms(beliefs), control, *chances, loss))
    if control >= 0:
        pairs = scaled(stop.superior), scaled(stop.futility)
        rules.append(AgainstControl(differences_of(beliefs), control, *pairs))
    if stop.equivalence:
        rules.append(Equivalence(differences_of(beliefs), *scaled(stop.equivalence)))
    return reduce(InTurn, rules)
