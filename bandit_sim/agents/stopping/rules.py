"""What one look decides. Each kind of rule is a part, so that only those in use are compiled."""

import math
from functools import partial, reduce
from typing import NamedTuple, Protocol

import numpy as np

from bandit_sim.agents.problem import Problem
from bandit_sim.agents.stopping.chernoff import ChernoffRule, PullTotals
from bandit_sim.agents.stopping.looks import Looks, Threshold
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
    UNDECIDED,
    Stop,
)
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, out_of_line
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.state import State
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.differences import Differences, SampledDifferences
from bandit_sim.posteriors.best_arm.methods import BestArmProbabilities, differences_of
from bandit_sim.posteriors.protocol import Beliefs

_ROUNDING = 1e-7  # of a threshold's distance from certainty, or of a loss


class Rule(Protocol):
    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        """Give the decision. To stop, also fill in `merits`, whose highest is the arm to keep."""


@compiled
class Ranking(NamedTuple):
    """The rules that go by the probabilities of being best."""

    best_arm: BestArmProbabilities
    beliefs: Beliefs
    mask: Mask
    control: int
    drop_below: Threshold
    prob_best: Threshold
    expected_loss: Threshold

    @out_of_line
    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        hopeless, sure, cheap = self._thresholds(step)
        if not hopeless and sure == math.inf and cheap == -math.inf:
            return GO_ON
        probabilities, losses = self.best_arm.probabilities, self.best_arm.losses
        self.best_arm.compute(rng)
        while hopeless and self._drop(hopeless):
            self.best_arm.compute(rng)
        is_sure = is_cheap = False
        for arm in range(len(merits)):
            is_sure |= probabilities[arm] >= sure
            is_cheap |= losses[arm] <= cheap
        for arm in range(len(merits)):
            merits[arm] = probabilities[arm] if is_sure else -losses[arm]
        if hopeless and self.mask.how_many() == 1:
            return FUTILE if self.control >= 0 else BEST
        return BEST if is_sure or is_cheap else GO_ON

    @out_of_line
    def safe_distance(self, step: int) -> float:
        """By Efron and Stein's inequality, a loss varies no more than the sum of all the arms."""
        hopeless, sure, cheap = self._thresholds(step)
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
            safe_distance_of_probability(1 - highest, 1 - sure),
            safe_distance_of_probability(lowest, hopeless) if hopeless else math.inf,
            safe_distance_of_mean(cheapest, sd, cheap, 1e-7 + 1e-5 * sd),
        )

    def _thresholds(self, step: int) -> tuple[float, float, float]:
        return self.drop_below.at(step), self.prob_best.at(step), self.expected_loss.at(step)

    def _drop(self, hopeless: float) -> bool:
        dropped = False
        for arm in range(len(self.mask.flags)):
            is_hopeless = self.best_arm.probabilities[arm] < hopeless
            if self.mask.is_open(arm) and is_hopeless and arm != self.control:
                self.mask.close(arm)
                dropped = True
        return dropped


class ByMargin(NamedTuple):
    margin: float  # on the posterior's scale
    prob: Threshold


class _Closest(State):
    """The probabilities that came nearest to deciding, at the latest look."""

    highest: float
    lowest: float


@compiled
class AgainstControl(NamedTuple):
    """If it finds arms superior, only those have a merit above 0."""

    differences: Differences | SampledDifferences
    mask: Mask
    control: int
    superior: ByMargin
    futility: ByMargin
    closest: _Closest

    @out_of_line
    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        mask, closest = self.mask, self.closest
        superior, futile = self.superior.prob.at(step), self.futility.prob.at(step)
        closest.highest, closest.lowest = 0.0, 1.0
        for arm in range(len(merits)):
            merits[arm] = 0.0
            if mask.is_open(arm) and arm != self.control and superior < math.inf:
                merits[arm] = self.differences.lead(arm, self.control, self.superior.margin, rng)
                closest.highest = max(closest.highest, merits[arm])
        if closest.highest >= superior:
            for arm in range(len(merits)):
                merits[arm] *= merits[arm] >= superior
            return SUPERIOR
        is_known = superior < math.inf and self.superior.margin == self.futility.margin
        for arm in range(len(merits)):
            if mask.is_open(arm) and arm != self.control and futile < math.inf:
                lead = merits[arm]
                if not is_known:
                    lead = self.differences.lead(arm, self.control, self.futility.margin, rng)
                if 1 - lead >= futile:
                    mask.close(arm)
                else:
                    closest.lowest = min(closest.lowest, lead)
            merits[arm] = arm == self.control
        return FUTILE if mask.how_many() == 1 else GO_ON

    def safe_distance(self, step: int) -> float:
        return min(
            safe_distance_of_probability(1 - self.closest.highest, 1 - self.superior.prob.at(step)),
            safe_distance_of_probability(self.closest.lowest, 1 - self.futility.prob.at(step)),
        )


@compiled
class Equivalence(NamedTuple):
    differences: Differences | SampledDifferences
    beliefs: Beliefs
    margin: float
    prob: Threshold
    closest: _Closest

    @out_of_line
    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        prob = self.prob.at(step)
        if prob == math.inf:
            return GO_ON
        for arm in range(len(merits)):
            merits[arm] = self.beliefs.mean(arm)
        self.closest.highest = self.differences.at_most_within(self.margin, prob, rng)
        return EQUIVALENT if self.closest.highest >= prob else GO_ON

    def safe_distance(self, step: int) -> float:
        return safe_distance_of_probability(1 - self.closest.highest, 1 - self.prob.at(step))


@compiled
class Otherwise(NamedTuple):
    """Ends a test that is undecided at its last look."""

    beliefs: Beliefs
    control: int  # or -1, to keep the leader
    last_look: int

    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        if step != self.last_look:
            return GO_ON
        for arm in range(len(merits)):
            merits[arm] = (
                self.beliefs.mean(arm) if self.control < 0 else 1.0 * (arm == self.control)
            )
        return UNDECIDED


@compiled
class InTurn(NamedTuple):
    first: Rule
    second: Rule

    def look(self, step: int, merits: Floats, rng: Stream) -> int:
        decision = self.first.look(step, merits, rng)
        return self.second.look(step, merits, rng) if decision == GO_ON else decision


def _threshold(stop: Stop, rule: str, horizon: int, span: float) -> Threshold:
    """Each is eased by a hair. Small counts give probabilities of exactly 0.8 or 0.95, and the
    processor's rounding must not decide whether those reach it."""
    steps, final = stop.steps(rule, horizon) if rule in stop.rules else ([], [])
    values = np.array(stop.thresholds(rule) if steps else [0.0])
    looks = Looks.create(list(steps) if len(values) > 1 else steps, final)
    if rule == "expected_loss":
        return Threshold(looks, constant(values / span * (1 + _ROUNDING)), -math.inf)
    if rule in ("drop_below", "chernoff"):
        return Threshold(looks, constant(values * (1 - _ROUNDING)), 0.0)
    return Threshold(looks, constant(values - _ROUNDING * (1 - values)), math.inf)


def make_rule(
    stop: Stop,
    problem: Problem,
    beliefs: Beliefs,
    best_arm: BestArmProbabilities,
    mask: Mask,
    control: int,
    counts: PullTotals | None = None,
    screens: bool = False,
) -> Rule:
    """Thresholds in units of reward are put on the posterior's scale. Chernoff's rule needs the
    `counts`. With `screens`, looks that cannot decide anything are ruled out cheaply."""
    model, differences = problem.model, differences_of(beliefs, problem.model, mask)
    threshold = partial(_threshold, stop, horizon=problem.horizon, span=model.span)

    def by_margin(rule: str) -> ByMargin:
        return ByMargin(getattr(getattr(stop, rule), "margin", 0.0) / model.span, threshold(rule))

    def screen(rule: Rule) -> Rule:
        is_screened = screens and stop.is_same_at_every_look
        return screened(rule, beliefs, model, mask) if is_screened else rule

    rules: list[Rule] = []
    if stop.drop_below or stop.prob_best or stop.expected_loss:
        thresholds = map(threshold, ("drop_below", "prob_best", "expected_loss"))
        rules.append(screen(Ranking(best_arm, beliefs, mask, control, *thresholds)))
    if stop.chernoff and counts:
        is_proved = stop.chernoff.threshold == "proved"
        rules.append(ChernoffRule(counts, mask, threshold("chernoff"), is_proved))
    if stop.superior or stop.futility:
        pair = by_margin("superior"), by_margin("futility")
        rules.append(screen(AgainstControl(differences, mask, control, *pair, _Closest.create())))
    if stop.equivalence:
        bar = by_margin("equivalence")
        rules.append(screen(Equivalence(differences, beliefs, *bar, _Closest.create())))
    return reduce(InTurn, rules)
