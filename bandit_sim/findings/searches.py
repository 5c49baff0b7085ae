"""What a search found. Every figure comes from the study's own, fresh runs."""

from dataclasses import replace

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.findings import leads
from bandit_sim.findings.costs import costs
from bandit_sim.findings.finding import Finding, Kind, Sureness
from bandit_sim.findings.inference import rows
from bandit_sim.findings.inference.estimates import Estimate, of_column
from bandit_sim.findings.inference.rows import ByScenario
from bandit_sim.findings.inference.series import Study
from bandit_sim.studies.storage.manifest import TuningEntry

_EXACT_ENOUGH = 0.01  # of a target: how near an exact value must come


def of_search(study: Study, search: TuningEntry) -> list[Finding]:
    tuned = rows.row_of(study, search.agent)
    chosen = Finding.about(Kind.CHOSEN, tuned, search.measure)
    edge = [Finding(Kind.EDGE)] * any(key.edge for key in search.keys)
    if search.targets or search.target is not None:
        judged = _targets(study, search, tuned)
        is_missed = any(one.kind is Kind.TARGET_MISSED for one in judged)
        if not all(one.is_in_reach for one in search.targets) or (is_missed and edge):
            return [replace(chosen, kind=Kind.OUT_OF_REACH), *judged, *edge]
        return [chosen, *judged]
    if not rows.has_column(tuned, search.measure):
        return [chosen, *edge]
    original = rows.best_original(study, search)
    if not rows.has_column(original, search.measure):
        if search.across == "worst_value" and len(tuned) > 1:
            return [chosen, _at_worst(study, search, tuned), *edge]
        value = _estimate(study, rows.resampled(tuned, search.measure).mean(axis=0))
        own = [replace(chosen, kind=Kind.VALUE, estimate=value)]
        return [chosen, *own * (len(tuned) == 1 or leads.can_average(study)), *edge]
    gain = _gain(study, search, tuned, original)
    if gain.sureness is Sureness.NO_CLAIM:
        return [replace(chosen, kind=Kind.KEEP, rival=original[0].label), gain, *edge]
    return [chosen, gain, *costs(study, tuned, original, search.measure), *edge]


def _estimate(study: Study, resampled: Floats) -> Estimate:
    return Estimate.around(resampled[0], rows.margin(study, resampled))


def _at_worst(study: Study, search: TuningEntry, row: ByScenario) -> Finding:
    worst = rows.at_its_worst(search, row)
    estimate = _estimate(study, rows.worst_values(search, row))
    return Finding.about(Kind.WORST_VALUE, [worst], search.measure, estimate=estimate)


def _gain(study: Study, search: TuningEntry, tuned: ByScenario, original: ByScenario) -> Finding:
    """Find what the search gained. If agents are judged by the searched measure, the claim rests on
    the betting bound."""
    about = Finding.about(Kind.TUNING_GAIN, tuned, search.measure, rival=original[0].label)
    signs, sign = rows.signs(search, tuned), float(search.sign)
    is_worst = search.across == "worst" and all(search.own_best(one.scenario) for one in tuned)
    if is_worst and len(tuned) > 1:
        after, before = (rows.worst_ratios(study, search, row) for row in (tuned, original))
        with np.errstate(invalid="ignore"):
            change, sign = _estimate(study, after - before), 1.0
        about = replace(
            about,
            kind=Kind.WORST_RATIO,
            estimate=_estimate(study, after),
            values=(after[0], before[0]),
        )
    elif search.across == "worst_value" and len(tuned) > 1:
        after, before = (rows.worst_values(search, row) for row in (tuned, original))
        change, about = _estimate(study, after - before), _at_worst(study, search, tuned)
        about = replace(about, rival=original[0].label, values=(before[0],))
    elif leads.can_average(study) and all(
        (one.objective.column_name, one.sign) == (search.measure, own)
        for one, (own,) in zip(tuned, signs, strict=True)
    ):
        return leads.Contest(study, [tuned, original]).versus(Kind.TUNING_GAIN, tuned, original)
    else:
        if search.has_both_directions and rows.has_column(tuned, "regret_mean"):
            about, sign = replace(about, measure="regret_mean"), 1.0  # as rewards would cancel
        after, before = (rows.resampled(row, about.measure) for row in (tuned, original))
        change = _estimate(study, (after - before).mean(axis=0))
        about = replace(about, estimate=change)
    if not max(sign * change.low, sign * change.high) < 0:
        return about
    return replace(about, sureness=Sureness.EXACT if study.is_exact else Sureness.APPROXIMATE)


def _targets(study: Study, search: TuningEntry, tuned: ByScenario) -> list[Finding]:
    aims = [
        ([series], target.measure, target.value)
        for target in search.targets
        for series in tuned
        if series.scenario.swept == target.swept
    ]
    if search.target is not None and rows.has_column(tuned, search.measure):
        highest = [tuned[rows.estimates(tuned, search.measure).argmax()]]
        aims = [(tuned if search.across == "mean" else highest, search.measure, search.target)]
    found = []
    for row, measure, target in aims:
        if len(row) == 1:
            estimate = of_column(row[0], measure, study.manifest.confidence)
        else:
            estimate = _estimate(study, rows.resampled(row, measure).mean(axis=0))
        slack = _EXACT_ENOUGH * abs(target) * study.is_exact
        is_met = estimate.low - slack <= target <= estimate.high + slack
        kind = Kind.TARGET_MET if is_met else Kind.TARGET_MISSED
        found.append(Finding.about(kind, row, measure, estimate=estimate, values=(target,)))
    return found
