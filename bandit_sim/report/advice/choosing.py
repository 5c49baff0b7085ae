"""Advice on which of a study's agents to use."""

from collections import Counter

from bandit_sim.inference import comparisons, rows
from bandit_sim.inference.comparisons import Comparison, error_each
from bandit_sim.inference.rows import Row
from bandit_sim.inference.series import Series, Study, has_equal_arms
from bandit_sim.measures.log_noise import arms_look_alike
from bandit_sim.report.advice import outcomes, words
from bandit_sim.report.advice.parts import Advice, Bar, Chart
from bandit_sim.report.advice.words import sentence
from bandit_sim.report.formatting import listed
from bandit_sim.report.rulings import more_powerful

Group = list[Series]

_MOST_NAMED = 3


def advise(study: Study) -> Advice:
    """It is about the scenarios that have the first one's agents and measure."""
    alike = [group for group in study.groups if _contest(group) == _contest(study.groups[0])]
    if all(len(group) == 1 for group in alike):
        return _alone(study, [group[0] for group in alike])
    groups = [comparisons.ranked(group) for group in alike if not _may_be_equal(group[0])]
    if not groups:
        return Advice(
            "Gather more data first. What there is cannot tell the options apart.",
            "No gain can be shown, since the options may all be equally good.",
            ["Any lead in these runs may be the luck of the data."],
        )
    contested = [group for group in groups if not _is_no_contest(group)]
    if not contested:
        return _on_equal_arms(study, groups)
    if trade_offs := [own for own in contested if own[0].objective.is_usual and more_powerful(own)]:
        return _trade_off(study, max(trade_offs, key=_power_forgone))
    return _choice(study, contested)


def _contest(group: Group) -> tuple[str, list[str]]:
    return group[0].objective.name, [series.label for series in group]


def _may_be_equal(series: Series) -> bool:
    return series.scenario.arms_look_alike or arms_look_alike(series.block)


def _is_no_contest(group: Group) -> bool:
    return group[0].objective.is_usual and has_equal_arms(group)


def unbeaten(study: Study, ranked: Group) -> list[str]:
    """List the labels of the leader, and of all that it has not been shown to beat."""
    pairs = (Comparison(one, ranked[0], error_each(study.manifest)) for one in ranked[1:])
    return [
        ranked[0].label,
        *(one.series.label for one in pairs if not one.holds_barring_rare_runs),
    ]


def _choice(study: Study, groups: list[Group]) -> Advice:
    left = [unbeaten(study, group) for group in groups]
    places: Counter[str] = Counter()
    for group in groups:
        places.update({series.label: place for place, series in enumerate(group)})
    order = sorted(places, key=places.__getitem__)
    always = [label for label in order if all(label in labels for labels in left)]
    chosen = always or order[:1]
    if always:
        action = _use(study, _rows(groups, always))
    else:  # what follows is of the agent that ranks best, where it is unbeaten if anywhere
        action = _depends(study, groups, left, order[0])
        groups = [one for one, own in zip(groups, left, strict=True) if order[0] in own] or groups
    others = [label for label in (*baseline_in(study), *order) if label != chosen[0]]
    shown = _rows(groups, list(dict.fromkeys([*chosen[:_MOST_NAMED], *others])))
    new, old = _rows(groups, [chosen[0], others[0]])
    column = new[0].objective.column_name
    return Advice(
        words.joined([action, _more_errors(study, chosen[0], others[0])]),
        _gain(study, new, old),
        outcomes.costs(study, new, old, column),
        outcomes.chart(study, shown, column, min(len(chosen), _MOST_NAMED)),
    )


def baseline_in(study: Study) -> list[str]:
    """List the baseline's label, if the first scenario has it."""
    pairs = comparisons.against_baseline(study, study.groups[0])
    return [pair.baseline.label for pair in pairs[:1]]


def _rows(groups: list[Group], labels: list[str]) -> list[Row]:
    by_label = [{series.label: series for series in group} for group in groups]
    return [[own[label] for own in by_label] for label in labels]


def _use(study: Study, left: list[Row]) -> str:
    first, *others = (words.name(study, row[0]) for row in left)
    if not others:
        return f"Use {first}."
    if len(others) > _MOST_NAMED:
        others = [f"{len(others):,} others"]
    why = "may be as good or better, since these runs cannot tell"
    if study.is_exact:
        why = "does as well" if len(left) == 2 else "do as well"
    return f"If you must choose, use {first}. But {listed(others)} {why}."


def _depends(study: Study, groups: list[Group], left: list[list[str]], usual: str) -> str:
    name = words.name(study, rows.row_of(study, usual)[0])
    beaten = [group[0] for group, own in zip(groups, left, strict=True) if usual not in own]
    better = [
        sentence(f"{words.where(one)}{words.name(study, one)} does better") for one in beaten[:2]
    ]
    if len(beaten) > len(better):
        better.append(f"It is beaten in {len(beaten) - len(better):,} more settings.")
    return words.joined([f"It depends on the setting. On the whole {name} ranks best.", *better])


def _more_errors(study: Study, chosen: str, other: str) -> str:
    """Warn of the scenario in which the chosen design most clearly declares more false winners."""
    both = [own for own in study.groups if {chosen, other} <= {one.label for one in own}]
    new, old = _rows(both, [chosen, other])
    if not all(rows.has_column(row, "false_winner_rate") for row in (new, old)):
        return ""
    excess = rows.estimates(new, "false_winner_rate_low")
    excess -= rows.estimates(old, "false_winner_rate_high")
    if not excess.max() > 0:
        return ""
    own, rival = [new[excess.argmax()]], [old[excess.argmax()]]
    errors = (
        f"{words.does(own, 'false_winner_rate')}; {words.beside(study, rival, 'false_winner_rate')}"
    )
    return f"But beware: {words.where(own[0])}it {errors}."


def _gain(study: Study, new: Row, old: Row) -> str:
    pairs = [
        Comparison(other, own, error_each(study.manifest))
        for own, other in zip(new, old, strict=True)
    ]
    shown = [pair for pair in pairs if pair.holds_barring_rare_runs]
    if not shown:
        return f"No gain over {words.name(study, old[0])} has been shown."
    new, old = [pair.baseline for pair in shown], [pair.series for pair in shown]
    gain = outcomes.gain(study, new, old, new[0].objective.column_name)
    elsewhere = "Elsewhere no gain has been shown." if len(shown) < len(pairs) else ""
    return words.joined([gain, outcomes.sureness(study, shown), elsewhere])


def _power_forgone(ranked: Group) -> float:
    powers = [one.endings["true winner"] for one in ranked if one.has("wrong")]
    return max(powers) - powers[0]


def _trade_off(study: Study, ranked: Group) -> Advice:
    """One design has the least regret, and another the most power."""
    earner, (finder, _) = ranked[0], more_powerful(ranked) or (ranked[0], "")
    names = [words.name(study, one) for one in (earner, finder)]
    most, less = (words.number("power", one.endings["true winner"]) for one in (finder, earner))
    power = f"{words.phrase('power').sentence.format(most)}; for {names[0]} that is {less}"
    shown = [[one] for one in dict.fromkeys([finder, *ranked]) if rows.has_column([one], "power")]
    loss = f"{words.does([finder], 'regret_mean')}; {words.beside(study, [earner], 'regret_mean')}"
    return Advice(
        f"Choose by what matters more. In these runs, {words.where(finder)}{names[1]} finds a "
        f"true winner more often, and {names[0]} loses less on the way.",
        sentence(f"{words.where(finder)}{names[1]} {power}"),
        [
            sentence(f"{words.where(finder)}{names[1]} {loss}"),
            outcomes.design(study, finder.label, names[1]),
            outcomes.design(study, earner.label, names[0]),
        ],
        outcomes.chart(study, shown, "power", 0) if shown else None,  # format 1 has no such column
    )


def _on_equal_arms(study: Study, groups: list[Group]) -> Advice:
    action = "Simulate options that differ before you choose. These are all equally good."
    ruled = [series.label for series in groups[0] if series.has("false_winner")]
    if not ruled:
        return Advice(action, "Nothing can be gained here.", ["Nothing can be lost here."])
    shown = sorted(_rows(groups, ruled), key=lambda row: words.average(row, "false_winner_rate"))
    return Advice(
        action,
        "Nothing can be gained here, and any winner is false.",
        [
            f"The most cautious in these runs is {words.name(study, shown[0][0])}. "
            + outcomes.design(study, shown[0][0].label)
        ],
        outcomes.chart(study, shown, "false_winner_rate"),
    )


def _alone(study: Study, row: Row) -> Advice:
    name, column = words.name(study, row[0]), row[0].objective.column_name
    if row[0].objective.is_usual and rows.has_column(row, "power"):
        column = "power" if any(one.has_regret for one in row) else "false_winner_rate"
    shown = [one for one in row if not has_equal_arms([one])] if column == "power" else row
    chart = _by_scenario(study, shown, column) if row[1:] else outcomes.chart(study, [row], column)
    return Advice(
        f"Compare {name} with another method before you decide. It is the only one here.",
        f"A gain needs a rival. By itself it {words.does(shown, column, as_range=True)}"
        + (", by setting." if len(shown) > 1 else "."),
        outcomes.costs(study, row, [], column),
        chart,
    )


def _by_scenario(study: Study, row: Row, column: str) -> Chart:
    bars = [
        Bar(words.where(one).removesuffix(", "), words.average([one], column))
        for one in row[: outcomes.MOST_BARS]
    ]
    note = f"; {len(bars)} of {len(study.groups):,} settings" * (len(bars) < len(study.groups))
    return Chart(
        words.axis(study.naming, column) + note, bars, words.phrase(column).unit == "share"
    )
