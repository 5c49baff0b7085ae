"""What stopping rules do: how often they are right and wrong, and how long they take."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bandit_sim.findings.costs import cost
from bandit_sim.findings.finding import Finding, Kind, Sureness
from bandit_sim.findings.inference.estimates import Estimate, difference
from bandit_sim.findings.inference.series import Series, Study, has_equal_arms
from bandit_sim.findings.leads import Contest

PLANNED_SHARE = 0.8  # of the runs, that a planned wait should cover
_ERRORS = "false_winner_rate"
_LEAST_EXCESS, _LEAST_RATIO = 0.02, 1.5  # of one error rate over another, for them to differ
_MOST_WAITS = 3  # scenarios


def unranked(study: Study) -> list[Finding]:
    """Find the scenario in which two designs' rates of false winners differ most, if clearly. A
    design can buy speed or power with errors, so only a measure of errors can then rank them."""
    found = []
    for group in study.rivals:
        ruled = sorted((one for one in group if one.has("false_winner")), key=_by_errors)
        if len(ruled) < 2 or ruled[0].objective.name in (_ERRORS, "wrong_rate"):
            continue
        high, low = (one.endings["false winner"] for one in (ruled[-1], ruled[0]))
        error = (1 - study.manifest.confidence) / len(study.rivals) / math.comb(len(ruled), 2)
        excess = difference(ruled[-1], ruled[0], _ERRORS, error)
        if excess.low > 0 and high >= max(low + _LEAST_EXCESS, _LEAST_RATIO * low):
            sureness = Sureness.EXACT if study.is_exact else Sureness.APPROXIMATE
            about = Finding.about(Kind.UNRANKED, ruled[-1:], _ERRORS, sureness=sureness)
            found.append(replace(about, estimate=excess, rival=ruled[0].label, values=(high, low)))
    return sorted(found, key=lambda one: -one.estimate.value)[:1]


def _by_errors(series: Series) -> tuple[float, str]:
    return series.endings["false winner"], series.label


def trade_off(study: Study, contests: Sequence[Contest]) -> list[Finding]:
    """Unless a measure was chosen, a design is not the best for having the least regret. Find
    where the leader gives up most power, to a rival that it truly beats in regret."""
    found = []
    for contest in contests:
        error = (1 - study.manifest.confidence) / len(contests) / len(contest.rows)
        for row, pair in contest.behind if contest.leader[0].objective.is_usual else ():
            if pair.is_shown and (lost := cost(contest.leader[0], row[0], "power", error)):
                found.append((lost, contest.versus(Kind.TRADE_OFF, contest.leader, row)))
    if not found:
        return []
    lost, lead = min(found, key=lambda pair: (pair[0].estimate.value, pair[0].rival))
    return [lead, lost]


def rates(study: Study) -> list[Finding]:
    """Give power where a winner can be true, and the rate of false winners where none can."""
    ruled = [
        one
        for group in study.rivals
        for one in sorted(group, key=lambda one: one.label)
        if one.has("wrong")
    ]
    if not ruled:
        return []
    found = []
    for kind, measure, ending in (
        (Kind.POWER, "power", "true winner"),
        (Kind.FALSE_WINNERS, _ERRORS, "false winner"),
        (Kind.AT_THE_MARGIN, _ERRORS, "false winner"),
    ):
        if own := [one for one in ruled if _kind_of(one) is kind]:
            values = tuple(one.endings[ending] for one in own)
            found.append(Finding.about(kind, own, measure, values=values))
    has_null = any(one.kind is not Kind.POWER for one in found)
    return found if has_null else [*found, Finding(Kind.NO_NULL)]


def _kind_of(series: Series) -> Kind:
    """With `superior`, a winner is true if it beats the control by the margin, which may be below
    0, as in a test of non-inferiority."""
    control, margin = series.entry.control, series.entry.margin
    if series.endings["true winner"]:
        return Kind.POWER
    if margin and series.scenario.truth_is == "fixed" and not series.scenario.redrawn:
        effect = np.delete(series.merits, control).max() - series.merits[control]
        if math.isclose(effect, margin):
            return Kind.AT_THE_MARGIN
        return Kind.POWER if effect > margin else Kind.FALSE_WINNERS
    return Kind.FALSE_WINNERS if margin >= 0 and has_equal_arms([series]) else Kind.POWER


def waits(study: Study) -> list[Finding]:
    """Say how much longer a live test will take, under the agent that was quickest."""
    groups = [own for group in study.rivals if (own := [one for one in group if one.is_waiting])]
    found = []
    for group in groups if len(groups) <= _MOST_WAITS else ():
        series = min(group, key=_by_wait)
        wait = Estimate(series.wait(PLANNED_SHARE) or math.nan)
        decided = (float(series.stopped_by()[1][-1]),)
        found.append(
            Finding.about(Kind.WAIT, [series], estimate=wait, values=decided, count=len(group))
        )
        if len(groups) == 1 and series.wins is not None and series.wins.any():
            false = Estimate(series.endings["false winner"])
            wins = tuple(series.wins.tolist())
            found.append(
                Finding.about(Kind.WINNERS, [series], _ERRORS, estimate=false, values=wins)
            )
    return found


def _by_wait(series: Series) -> tuple[float, float, str]:
    return series.wait(PLANNED_SHARE) or math.inf, series.endings["never stopped"], series.label
