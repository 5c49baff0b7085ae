"""What a look may decide.

The chances come from draws, so one that lies near its threshold may go either way. A look
therefore has a set of possible endings, and the product's must be among them.
"""

from typing import NamedTuple

import numpy as np

from tests.audit.reference.identification import chernoff_winner

DRAWS = 20_000
SIGMAS = 5
RULES = [
    "drop_below",
    "prob_best",
    "expected_loss",
    "chernoff",
    "superior",
    "futility",
    "equivalence",
]


class Ending(NamedTuple):
    is_open: tuple
    decision: str | None = None  # None to go on
    arm: int | None = None
    superior: tuple = ()


def looks_of(stop, rule, horizon):
    """A final look comes after the horizon."""
    own = stop[rule].get("looks") if isinstance(stop[rule], dict) else None
    looks = own or stop.get("looks")
    if isinstance(looks, dict):
        looks = np.floor(np.linspace(0, horizon, looks["count"] + 1) + 0.5)[1:].tolist()
    if looks is None:
        steps = range(max(stop.get("minimum", 0), 1), horizon + 1)
        looks = [step for step in steps if step % stop.get("every", 1) == 0]
    has_final = stop.get("final_look") and (own is None or horizon in looks)
    return looks + [horizon + 1] * bool(has_final)


def last_look(stop, horizon):
    return int(max(max(looks_of(stop, rule, horizon)) for rule in RULES if rule in stop))


def at_look(stop, step, horizon):
    """The rules that look at this step, each with the threshold that it then has. None if none."""
    now = {}
    for rule in [rule for rule in RULES if rule in stop]:
        if step in (looks := looks_of(stop, rule, horizon)):
            given = stop[rule]
            if rule in RULES[:3] and isinstance(given, dict):
                given = given.get("prob") or given["loss"]
            values = np.atleast_1d(given.get("prob", 0) if isinstance(given, dict) else given)
            value = values[min(looks.index(step), len(values) - 1)]
            now[rule] = given | {"prob": value} if isinstance(given, dict) else value
    others = {key: value for key, value in stop.items() if key not in RULES}
    return now and now | others | {"is_last": step == last_look(stop, horizon)}


def endings(stop, beliefs, counts, is_open, rng, products_draws):
    """`products_draws` is how many draws the product makes, where it has no quadrature."""
    draws = beliefs.draws(DRAWS, rng)
    draws += 1e-13 * rng.random(draws.shape)
    count = min(DRAWS, products_draws) if beliefs.is_sampled else DRAWS
    found, scripts = set(), [[]]
    while scripts:
        look = _Look(stop, beliefs, draws, count, scripts.pop(), scripts)
        decision, arms = look.decide(np.array(is_open), counts)
        found |= {Ending(tuple(look.is_open), decision, arm, look.superior) for arm in arms}
    return found


class _Look:
    """Follows a script at each doubtful comparison, and leaves the other way for later."""

    def __init__(self, stop, beliefs, draws, count, script, later):
        self.stop, self.beliefs, self.draws, self.count = stop, beliefs, draws, count
        self.script, self.later, self.doubts, self.superior = script, later, 0, ()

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
            self.superior = tuple(
                arm for arm in rivals() if self.reaches(beats[:, arm], rule["prob"])
            )
            if self.superior:
                return "superior", self.leaders(beats)
        if rule := stop.get("futility"):
            fails = draws - draws[:, [control]] <= rule["margin"]
            is_open[[arm for arm in rivals() if self.reaches(fails[:, arm], rule["prob"])]] = False
            if not rivals():
                return "futile", [control]
        if rule := stop.get("equivalence"):
            spans = np.ptp(draws[:, is_open], axis=1)
            if self.reaches(spans < rule["margin"], rule["prob"]):
                return "equivalent", self.of_highest_merit()
        otherwise = stop.get("otherwise", "leader" if control is None else "control")
        if stop["is_last"] and otherwise != "continue":
            return "undecided", [control] if otherwise == "control" else self.of_highest_merit()
        return None, [None]

    def of_highest_merit(self):
        merits = np.where(self.is_open, self.beliefs.merit(), -np.inf)
        return np.flatnonzero(merits >= merits.max() - 1e-9).tolist()
