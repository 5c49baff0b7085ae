"""What a look may decide.

The chances come from draws, so one that lies near its threshold may go either way. A look
therefore has a set of possible endings, and the product's must be among them.
"""

from typing import NamedTuple

import numpy as np

from tests.audit.reference.identification import chernoff_winner

DRAWS = 20_000
SIGMAS = 5


class Ending(NamedTuple):
    is_open: tuple
    decision: str | None = None  # None to go on
    arm: int | None = None


def looks_at(stop, step, horizon):
    if isinstance(stop.get("looks"), dict):
        return step in np.floor(np.linspace(0, horizon, stop["looks"]["count"] + 1) + 0.5)
    if "looks" in stop:
        return step in stop["looks"]
    return step % stop.get("every", 1) == 0 and step >= stop.get("minimum", 0)


def endings(stop, beliefs, counts, is_open, rng, products_draws):
    """`products_draws` is how many draws the product makes, where it has no quadrature."""
    draws = beliefs.draws(DRAWS, rng, as_a_rule_reads=True)
    draws += 1e-13 * rng.random(draws.shape)
    count = min(DRAWS, products_draws) if beliefs.is_sampled else DRAWS
    found, scripts = set(), [[]]
    while scripts:
        look = _Look(stop, beliefs, draws, count, scripts.pop(), scripts)
        decision, arms = look.decide(np.array(is_open), counts)
        found |= {Ending(tuple(look.is_open), decision, arm) for arm in arms}
    return found


class _Look:
    """Follows a script at each doubtful comparison, and leaves the other way for later."""

    def __init__(self, stop, beliefs, draws, count, script, later):
        self.stop, self.beliefs, self.draws, self.count = stop, beliefs, draws, count
        self.script, self.later, self.doubts = script, later, 0

    def _error(self, values):
        return SIGMAS * (values.std(axis=0) / np.sqrt(self.count) + 1 / self.count * values.std())

    def reaches(self, values, threshold):
        """Whether the mean of these values does."""
        error = self._error(values) + (SIGMAS / self.count if values.dtype == bool else 0)
        if abs(values.mean() - threshold) > error:
            return values.mean() >= threshold
        if self.doubts == len(self.script):
            self.later.append([*self.script, False])
            self.script = [*self.script, True]
        self.doubts += 1
        return self.script[self.doubts - 1]

    def leaders(self, values):
        """The open arms whose column may have the highest mean."""
        means, error = np.where(self.is_open, values.mean(axis=0), -np.inf), self._error(values)
        return np.flatnonzero(means + error >= (means - error).max()).tolist()

    def is_best(self):
        winners = np.where(self.is_open, self.draws, -np.inf).argmax(axis=1)
        return winners[:, None] == np.arange(len(self.is_open))

    def decide(self, is_open, counts):
        stop, draws, self.is_open = self.stop, self.draws, is_open
        control = stop.get("control")

        def rivals():
            return [arm for arm in np.flatnonzero(is_open) if arm != control]

        while "drop_below" in stop:
            best = self.is_best()
            dropped = [
                arm for arm in rivals() if not self.reaches(best[:, arm], stop["drop_below"])
            ]
            is_open[dropped] = False
            if is_open.sum() == 1:
                return "best" if control is None else "futile", np.flatnonzero(is_open).tolist()
            if not dropped:
                break
        arms = np.flatnonzero(is_open)
        if "prob_best" in stop:
            best = self.is_best()
            if any(self.reaches(best[:, arm], stop["prob_best"]) for arm in arms):
                return "best", self.leaders(best)
        if "expected_loss" in stop:
            gains = draws - draws[:, is_open].max(axis=1, keepdims=True)
            if any(self.reaches(gains[:, arm], -stop["expected_loss"]) for arm in arms):
                return "best", self.leaders(gains)
        if (rule := stop.get("chernoff")) and (
            (winner := chernoff_winner(rule, *counts, is_open)) is not None
        ):
            return "best", [winner]
        if rule := stop.get("superior"):
            beats = draws - draws[:, [control]] > rule["margin"]
            if any(self.reaches(beats[:, arm], rule["prob"]) for arm in rivals()):
                return "superior", self.leaders(beats)
        if rule := stop.get("futility"):
            fails = draws - draws[:, [control]] <= rule["margin"]
            is_open[[arm for arm in rivals() if self.reaches(fails[:, arm], rule["prob"])]] = False
            if not rivals():
                return "futile", [control]
        if rule := stop.get("equivalence"):
            spans = np.ptp(draws[:, is_open], axis=1)
            if self.reaches(spans < rule["margin"], rule["prob"]):
                merits = np.where(is_open, self.beliefs.merit(), -np.inf)
                return "equivalent", np.flatnonzero(merits >= merits.max() - 1e-9).tolist()
        return None, [None]
