"""Seeded sets of features that, between them, hold every pair that the product allows.

After adding a feature, or allowing a pair:  python -m tests.audit.cover
"""

import random
import warnings
from itertools import combinations
from pathlib import Path

from tests.audit.features import FEATURES, completed, fit_together, is_allowed

FILE = Path(__file__).with_suffix(".txt")
_MOST_FEATURES = 11  # with more, rules end most runs before the rest can show


def stored():
    return [line.split(", ") for line in FILE.read_text().splitlines()]


def pairs_in(sets):
    return {pair for names in sets for pair in combinations(sorted(names), 2)}


def allowed_pairs_outside(sets):
    """Each with the plainest set that holds it."""
    others = sorted(pairs_in([FEATURES]) - pairs_in(sets))
    return {pair: names for pair in others if (names := completed(pair))}


def _can_be_followed(names):
    """The reference tries every way to round a batch's rewards, which may be too many, or fall in
    two strata. And it cannot know the CVaR of arms that are drawn for a later task."""
    is_large = {"large batch", "large held batch"} & set(names)
    is_rounded = {"beta", "clip", "beta posterior", "dirichlet posterior"} & set(names)
    is_untraced = {"cvar", "tasks"} <= set(names) and any(  # see `_merits` in audit.py
        name.startswith(("drawn", "denoised", "two levels")) for name in names
    )
    forgets = {"discount", "window"} & set(names)
    is_mixed_up = "stratified" in names and (forgets or "delay" in names)
    return not is_untraced and not (is_rounded and ((is_large and forgets) or is_mixed_up))


def _grown(names, wanted, rng, most=_MOST_FEATURES):
    """Add, one at a time, the feature that makes most of the pairs that are still wanted."""
    while len(names) < most:
        gains = {
            name: sum(tuple(sorted((name, other))) in wanted for other in names)
            for name in rng.sample(list(FEATURES), len(FEATURES))
            if name not in names
            and fit_together([*names, name])
            and all(set(choices) & set(names) for choices in FEATURES[name].needs)
        }
        useful = sorted(filter(gains.get, gains), key=gains.get, reverse=True)
        sound = (
            name
            for name in useful
            if _can_be_followed([*names, name]) and is_allowed([*names, name])
        )
        if (best := next(sound, None)) is None:
            break
        names = [*names, best]
    return names


def make():
    """Keep the sets that are still allowed, and add what they lack: to them first, since each
    set takes time."""
    rng, sets = random.Random(0), [*filter(is_allowed, stored())]
    wanted = allowed_pairs_outside(sets)
    for place, names in enumerate(sets):
        sets[place] = _grown(names, wanted, rng, _MOST_FEATURES + 3)
        for pair in pairs_in([sets[place]]):
            wanted.pop(pair, None)
    while wanted:
        hosts = {"agent", "environment"}
        open_hosts = [pair for pair in wanted if {FEATURES[one].group for one in pair} == hosts]
        sets.append(_grown(wanted[rng.choice(open_hosts or list(wanted))], wanted, rng))
        for pair in pairs_in(sets[-1:]):
            wanted.pop(pair, None)
    return sets


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FILE.write_text("".join([", ".join(names) + "\n" for names in make()]))
