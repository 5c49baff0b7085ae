"""Which findings a study gets, and in what order. The first is its answer."""

from bandit_sim.findings import designs, leads
from bandit_sim.findings.costs import costs
from bandit_sim.findings.finding import Finding, Kind, Sureness
from bandit_sim.findings.inference import rows
from bandit_sim.findings.inference.estimates import of_column
from bandit_sim.findings.inference.series import Study
from bandit_sim.findings.leads import Contest
from bandit_sim.findings.searches import of_search
from bandit_sim.simulation.measures.criteria import Span

_MOST = 4  # findings, beside a guessed bound
_ESSENTIAL = Kind.CHOSEN, Kind.OUT_OF_REACH, Kind.TARGET_MET, Kind.TARGET_MISSED


def findings(study: Study) -> list[Finding]:
    if not study.rivals:
        return []
    truth = _truth(study)
    found = sorted(_results(study), key=lambda one: one.kind is Kind.NO_NULL)
    found = found[: max(_MOST - len(truth), sum(one.kind in _ESSENTIAL for one in found))]
    return [*found, *_guessed_bound(study, found), *truth]


def _results(study: Study) -> list[Finding]:
    if any(one.is_waiting for one in study.series) and not study.manifest.tuning:
        return designs.waits(study)
    firsts = [group[0] for group in study.rivals]
    alike = [one for one in firsts if leads.looks_alike(one)]
    no_verdict = [Finding(Kind.ARMS_LOOK_ALIKE, (), tuple(one.entry.scenario for one in alike))]
    contests, search = leads.by_scenario(study), study.manifest.tuning
    if alike and not contests and (len(study.series) > len(study.groups)):
        return no_verdict
    if search and alike and search.original:
        return no_verdict
    if search and not study.shortfall and not _is_beaten(study, contests):
        return of_search(study, search)
    rates = designs.rates(study)
    power = [one for one in rates if one.kind is Kind.POWER]
    errors = [one for one in rates if one.kind is not Kind.POWER]
    if unranked := designs.unranked(study):
        return [*unranked, *power]
    if trade_off := designs.trade_off(study, contests):
        return [*trade_off, *errors]
    if not contests:
        return rates or _without_rivals(study)
    average = leads.on_average(study) if len(contests) > 1 else None
    if len(contests) > 1 and not average:
        return [*leads.apart(contests), *no_verdict * bool(alike), *errors]
    contest = average or contests[0]
    answer = contest.answer
    if average and answer.kind is Kind.CLOSE:
        led = [one for one in leads.apart(contests) if one.sureness is not Sureness.NO_CLAIM]
        return [answer, *led, *errors, *leads.change(study, answer.agents[0])]
    return [
        answer,
        *(leads.in_each(contest, contests) if average else contest.ahead_of_the_rest()),
        *_costs(contest, answer),
        *no_verdict * bool(alike),
        *errors,
        *leads.change(study, answer.agents[0]),
        *contest.over_the_baseline(answer.rival),
        *(_reference(study, contest) if answer.kind is Kind.LEAD else ()),
        *contest.remedy(),
    ]


def _costs(contest: Contest, answer: Finding) -> list[Finding]:
    """Give what the leader gives up, beside the rival that the answer names. Where the two are
    close, that may be what decides between them."""
    rivals = [row for row, _ in contest.behind if row[0].label == answer.rival]
    return costs(contest.study, contest.leader, rivals[0], answer.measure) if rivals else []


def _is_beaten(study: Study, contests: list[Contest]) -> bool:
    """Say whether the tuned agent loses in every scenario, at what was searched for, to one that
    was not the search's start."""
    search = study.manifest.tuning
    return bool(search and contests and search.target is None and not search.targets) and all(
        search
        and contest.leader[0].objective.column_name == search.measure
        and contest.leader[0].entry.agent != search.original
        and any(row[0].label == search.agent and pair.is_shown for row, pair in contest.behind)
        for contest in contests
    )


def _without_rivals(study: Study) -> list[Finding]:
    """With one agent in several scenarios, the table is the answer."""
    first, *others = sorted(study.rivals[0], key=lambda one: one.label)
    measure = first.objective.column_name
    if others:
        own = [one for group in study.rivals for one in sorted(group, key=lambda one: one.label)]
        return [Finding.about(Kind.IDENTICAL, own, measure)]
    if len(study.groups) > 1:
        return leads.change(study, first.label)
    estimate = of_column(first, measure, study.manifest.confidence)
    value = Finding.about(Kind.VALUE, [first], measure, estimate=estimate)
    return [value, *_reference(study, Contest(study, [[first]]))]


def _reference(study: Study, contest: Contest) -> list[Finding]:
    scenarios = [one.entry.scenario for one in contest.leader]
    marks = [
        [one for one in rows.row_of(study, label) if one.entry.scenario in scenarios]
        for label in sorted({one.label for one in study.series if one.entry.is_reference})
    ]
    marks = [row for row in marks if len(row) == len(scenarios)]
    best = sorted(marks, key=lambda row: sum(one.loss.mean() for one in row))[:1]
    return [contest.versus(Kind.REFERENCE, contest.leader, row) for row in best]


def _guessed_bound(study: Study, found: list[Finding]) -> list[Finding]:
    """Name the bound on rare runs, where a claim rests on one that is only a guess."""
    sound = Sureness.SETTLED, Sureness.BARRING_RARE_RUNS
    claimed = {at for one in found if one.sureness in sound for at in one.scenarios}
    for first, *_ in study.rivals:
        span, bound = first.objective.span, first.gap_bound
        if first.entry.scenario not in claimed:
            continue
        if span is Span.REWARDS and first.scenario.reward_span is None:
            return [Finding(Kind.GUESSED_BOUND)]
        if span is Span.BOUNDS and not first.objective.measure.bounds:
            return [Finding(Kind.GUESSED_BOUND)]
        if span in (Span.GAP, Span.GAPS) and bound.basis:
            return [Finding(Kind.GUESSED_BOUND)]
    return []


def _truth(study: Study) -> list[Finding]:
    """If scenarios differ in what they take to be true of a table, the page has each."""
    truths = {scenario.truth for scenario in study.manifest.scenarios}
    return [Finding(Kind.TRUTH)] * (len(truths) == 1 and bool(truths.pop()))


def cautions(study: Study) -> list[Finding]:
    """Give what a reader must know before trusting a replay's numbers."""
    found = []
    for group in study.rivals:
        if group[0].scenario.caution:
            found.append(Finding.about(Kind.WASTED_LOG, group[:1]))
        elif "first.log" in group[0].block and leads.looks_alike(group[0]):
            found.append(Finding.about(Kind.SMALL_LOG, group[:1]))
        elif "first.log" in group[0].block:
            contest = Contest(study, [[one] for one in group])
            doubts = [row[0].label for row, pair in contest.behind if pair.needs_more_data]
            found += [
                Finding.about(Kind.SMALL_LOG, contest.leader, rival=one) for one in doubts[:1]
            ]
    return found
