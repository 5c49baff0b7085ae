"""Advice after a search."""

import numpy as np

from bandit_sim.inference import comparisons, rows
from bandit_sim.inference.comparisons import Comparison, error_each
from bandit_sim.inference.rows import Row
from bandit_sim.inference.series import Series, Study
from bandit_sim.report import targets
from bandit_sim.report.advice import choosing, outcomes, words
from bandit_sim.report.advice.parts import Advice, Bar, Chart
from bandit_sim.report.advice.words import sentence
from bandit_sim.report.formatting import format_number, listed
from bandit_sim.storage.manifest import TuningEntry


def advise(study: Study, search: TuningEntry) -> Advice:
    tuned = rows.row_of(study, search.agent)
    if not rows.has_column(tuned, search.measure):
        return choosing.advise(study)
    if search.targets or search.target is not None:
        return _on_target(study, search, tuned)
    if search.original is None:
        action = f"{_set(study, search)} That is the best that the search found."
        gain = sentence(f"{words.over(study, tuned)}it {words.does(tuned, search.measure)}")
        costs = outcomes.costs(study, tuned, [], search.measure)
        return Advice(action, gain, costs, outcomes.chart(study, [tuned], search.measure))
    if any(one.scenario.arms_look_alike for one in tuned) or _is_beaten(study, search):
        return choosing.advise(study)
    return _beside_the_original(study, search, tuned, rows.best_original(study, search))


def _is_beaten(study: Study, search: TuningEntry) -> bool:
    """Say whether another agent is better in every scenario, at what was searched for."""
    return all(
        group[0].objective.column_name == search.measure
        and search.agent not in choosing.unbeaten(study, comparisons.ranked(group))
        for group in study.groups
    )


def _beside_the_original(study: Study, search: TuningEntry, tuned: Row, old: Row) -> Advice:
    labels = dict.fromkeys([tuned[0].label, old[0].label, *choosing.baseline_in(study)])
    shown = [rows.row_of(study, label) for label in labels]
    original = words.name(study, old[0])
    if not (gain := _gain(study, search, tuned, old)):
        return Advice(
            f"Keep {original} as it is. The search found nothing that is clearly better.",
            f"No gain from changing {original} has been shown.",
            outcomes.costs(study, old, [], search.measure),
            outcomes.chart(study, [shown[1], shown[0], *shown[2:]], search.measure),
        )
    opening = f"Change the method {words.name(study, old[0], with_settings=False)}: set"
    action = f"{_set(study, search, opening)} {_prior_as_data(study, search, tuned[0])}"
    action += f"The changed method is called {words.name(study, tuned[0])}."
    if search.measure in ("regret_mean", "reward_mean") and rows.harms(study, tuned, old):
        action += " It suits you if the total matters more than learning which option is best."
    if any(key.edge for key in search.keys):
        action += " A wider search may do better still."
    costs = outcomes.costs(study, tuned, old, search.measure)
    return Advice(action, gain, costs, outcomes.chart(study, shown, search.measure))


def _gain(study: Study, search: TuningEntry, tuned: Row, old: Row) -> str:
    """Say what tuning gains, if the fresh runs show that it does."""
    if not rows.has_column(old, search.measure):
        return ""
    if search.across == "worst" and len(tuned) > 1:
        return _gain_at_worst(study, search, tuned, old)
    gain = outcomes.gain(study, tuned, old, search.measure)
    if len(tuned) == 1 and tuned[0].objective.column_name == search.measure:
        pair = Comparison(old[0], tuned[0], error_each(study.manifest))
        is_shown = (
            pair.holds_barring_rare_runs and search.sign_in(tuned[0].scenario) == pair.series.sign
        )
        return f"{gain} {outcomes.sureness(study, [pair])}" if is_shown else ""
    after, before = (rows.resampled(row, search.measure) for row in (tuned, old))
    lead = (rows.signs(search, tuned) * (before - after)).mean(axis=0)
    return f"{gain} {outcomes.sureness(study)}" if lead[0] > rows.margin(study, lead) else ""


def _gain_at_worst(study: Study, search: TuningEntry, tuned: Row, old: Row) -> str:
    if not all(search.own_best(one.scenario) for one in tuned):
        return ""
    after, before = (rows.worst_ratios(study, search, row) for row in (tuned, old))
    with np.errstate(invalid="ignore"):
        if not before[0] - after[0] > rows.margin(study, before - after):
            return ""
    own, other = format_number(after[0]), format_number(before[0])
    return (
        f"Even in the setting that suits it least, it is within a factor of {own} of the best that "
        f"was found for that setting; for {words.name(study, old[0])} that is {other}. "
        + outcomes.sureness(study)
    )


def _set(study: Study, search: TuningEntry, opening: str = "Set") -> str:
    naming = study.naming
    values = (
        f"the {naming.key(key.name)} to {naming.value(key.name, key.best)}" for key in search.keys
    )
    return f"{opening} {listed(values)}."


def _prior_as_data(study: Study, search: TuningEntry, tuned: Series) -> str:
    """Give a searched Beta prior as the results that it stands for."""
    priors, units = tuned.entry.priors, study.naming.units
    if not any(".prior." in key.name.lower() for key in search.keys) or len(priors) != 1:
        return ""
    prior = priors[0]
    if prior.weights or prior.approximate or (prior.low, prior.span) != (0, 1):
        return ""
    successes, failures = float(np.sum(prior.a)), float(np.sum(prior.b))
    noun = "successes" if "price" in tuned.scenario.worth.words else units.reward or "successes"
    return (
        f"That starts each option as if it had already had {format_number(successes)} {noun} in "
        f"{format_number(successes + failures)} {units.step}. "
    )


def _on_target(study: Study, search: TuningEntry, tuned: Row) -> Advice:
    aims = [([series], one.measure, one.value) for series, one in targets.aimed_at(study, search)]
    if search.target is not None:
        highest = [tuned[rows.estimates(tuned, search.measure).argmax()]]
        aims = [(highest if search.across == "worst" else tuned, search.measure, search.target)]
    gains, bars = [], []
    for row, column, value in aims:
        aim = f"the aim was {words.number(column, value)}"
        if len(row) == 1 and not targets.is_met(study, row[0], column, value):
            aim = f"that misses the aim of {words.number(column, value)}"
        gains.append(sentence(f"{words.over(study, row)}it {words.does(row, column)}; {aim}"))
        name = words.axis(study.naming, column)
        if sum(other == column for _, other, _ in aims) > 1:
            name = words.over(study, row) + name
        bars.append(Bar(name, words.average(row, column), True, value))
    action = _set(study, search)
    if not all(one.is_in_reach for one in search.targets) or any(key.edge for key in search.keys):
        action += " These come nearest to the aims within the ranges that were searched."
    is_share = all(words.phrase(column).unit == "share" for _, column, _ in aims)
    chart = Chart("", bars, is_share, "in fresh runs", "the aim")
    return Advice(
        action, words.joined(gains), outcomes.costs(study, tuned, [], search.measure), chart
    )
