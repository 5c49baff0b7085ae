"""What one agent gains over another, and what it costs."""

import math
from collections.abc import Sequence

import numpy as np

from bandit_sim.inference import rows
from bandit_sim.inference.comparisons import Comparison, paired
from bandit_sim.inference.rows import Row
from bandit_sim.inference.series import Study, has_equal_arms
from bandit_sim.report.advice import words
from bandit_sim.report.advice.parts import Bar, Chart
from bandit_sim.report.advice.words import sentence
from bandit_sim.report.formatting import format_number, percent

MOST_BARS = 6
_IN_REWARD = "regret_mean", "reward_mean"
_BAD_RUNS = "regret_worst5"
_HARMS = {
    "right_choice_rate": "It is worse at finding the best option",
    "coverage_mean": "Its estimates are less reliable",
}


def gain(study: Study, new: Row, old: Row, column: str) -> str:
    """Say by how much the new agent is the better in a column."""
    if column in _IN_REWARD and all(one.scenario.worth.is_reward for one in new):
        return sentence(f"{words.over(study, new)}it {_more(study, new, old, column)}")
    does, beside = words.does(new, column), words.beside(study, old, column)
    return sentence(f"{words.over(study, new)}it {does}; {beside}")


def _more(study: Study, new: Row, old: Row, column: str) -> str:
    """Say how much more reward one agent has than another, or how much less, from the verb on."""
    units, signs = study.naming.units, np.array([one.scenario.worth.sign for one in new])
    rise = rows.estimates(new, column) - rows.estimates(old, column)
    gained = float(np.mean(-rise if column == "regret_mean" else signs * rise))
    is_more = (gained > 0) == (signs.max() > 0)
    side = "more" if is_more else "fewer" if units.reward else "less"
    amount = f"{format_number(abs(gained))} {side}"
    totals = [one.block["run.reward"] for one in old]
    share = ""
    if min(map(np.min, totals)) >= 0 and (whole := np.mean([*map(np.mean, totals)])):
        share = f" ({format_number(100 * abs(gained) / whole, 2)}% {side})"
    sizes = {one.scenario.horizon * one.scenario.tasks for one in new}
    size = f" of {sizes.pop():,} {units.step}" if len(sizes) == 1 else ""
    return (
        f"{'earns' if signs.max() > 0 else 'has'} {amount} {units.reward or 'reward'} than "
        f"{words.name(study, old[0])} in an average run{size}{share}"
    )


def sureness(study: Study, pairs: Sequence[Comparison] = ()) -> str:
    """Say how sure a lead is. Without the comparisons that show it, it rests on a bootstrap."""
    if study.is_exact:
        return "That is exact."
    level = f"The lead is real, with {percent(study.manifest.confidence)} confidence"
    if not pairs:
        return f"{level}, if these runs include the rare bad ones."
    if rarity := min((pair.rarity for pair in pairs if not pair.is_settled), default=0):
        return f"{level}, unless runs rarer than 1 in {rarity:,} undo it."
    return f"{level}."


def costs(study: Study, new: Row, old: Row, column: str) -> list[str]:
    """Say what the new agent gives up or risks. `column` is what it was chosen for."""
    found, over = [design(study, new[0].label)], words.over(study, new)
    if not rows.has_column(new, "regret_mean"):
        found.append("A log cannot show what a bad run would lose.")
    elif any(one.has_regret for one in (*new, *old)):
        found += [_reward_given_up(study, new, old, column), _bad_runs(study, new, old, column)]
    for name in rows.harms(study, new, old) if old else ():
        harm = f"{words.does(new, name)}; {words.beside(study, old, name)}"
        found.append(f"{_HARMS[name]}: {over}it {harm}.")
    return [*filter(None, found)]


def design(study: Study, label: str, subject: str = "it") -> str:
    """Say how often an agent's rule errs, and how long it takes."""
    row = [one for one in rows.row_of(study, label) if one.has("false_winner")]
    if not row:
        return ""
    equal = [one for one in row if has_equal_arms([one])]
    errors = f"{subject} {words.does(equal or row, 'false_winner_rate', as_range=True)}"
    if equal:
        errors = f"where the options are all equal, {errors}"
    elif not row[0].scenario.is_warm:
        errors += ", and may do so far more often if the options are equal"
    size = words.does(row, "sample_size_mean", as_range=True)
    return f"{sentence(errors)} A test {size}{', by setting' * (len(row) > 1)}."


def _reward_given_up(study: Study, new: Row, old: Row, column: str) -> str:
    if not old or column in _IN_REWARD or not new[0].scenario.worth.is_reward:
        return ""
    if words.average(new, "regret_mean") <= words.average(old, "regret_mean"):
        return ""
    return f"In these runs, {words.over(study, new)}it {_more(study, new, old, 'regret_mean')}."


def _bad_runs(study: Study, new: Row, old: Row, column: str) -> str:
    if math.isnan(own := words.average(new, _BAD_RUNS)) or column == _BAD_RUNS:
        return ""
    loss = f"it {words.does(new, _BAD_RUNS, as_range=not old)}, {words.AGAINST_THE_BEST}"
    if not old:
        return sentence(f"by setting, {loss}" if len(new) > 1 else words.where(new[0]) + loss)
    is_worse = own > 1.1 * words.average(old, _BAD_RUNS)
    kind = "Its bad runs are worse" if is_worse else "Some runs go badly"
    return (
        f"{kind}: {words.over(study, new)}"
        f"{loss}; {words.beside(study, old, _BAD_RUNS)}.{_how_often_behind(study, new, old)}"
    )


def _how_often_behind(study: Study, new: Row, old: Row) -> str:
    if study.is_exact:
        return ""
    shares = []
    for own, other in zip(new, old, strict=True):
        runs = min(own.runs, other.runs)
        ours, theirs = (one.block["run.regret"][:runs] for one in (own, other))
        shares.append(np.mean(paired(ours, theirs) > 0))
    share = percent(float(np.mean(shares)))
    there = " there" * (len(study.groups) > 1)
    return f" It does worse than {words.name(study, old[0])} in {share} of runs{there}."


def chart(study: Study, shown: Sequence[Row], column: str, chosen: int = 1) -> Chart:
    """Give a bar for each of the first rows, of which so many are chosen. A loss has its bad runs
    beside it."""
    is_loss = column == "regret_mean"
    bars = [
        Bar(
            words.name(study, row[0]),
            words.average(row, column),
            place < chosen,
            words.average(row, _BAD_RUNS) if is_loss else math.nan,
        )
        for place, row in enumerate(shown[:MOST_BARS])
    ]
    axis, context = words.axis(study.naming, column), words.over(study, shown[0]).removesuffix(", ")
    parts = [
        axis,
        context,
        "shorter is better" * is_loss,
        f"{len(bars)} of {len(shown):,} shown" * (len(shown) > len(bars)),
    ]
    is_share = words.phrase(column).unit == "share"
    return Chart(
        "; ".join(filter(None, parts)),
        bars,
        is_share,
        "on average",
        "bad runs: the unluckiest 5%",
    )
