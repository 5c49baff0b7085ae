"""Who leads: in one scenario, or on average over all. docs/mathematics.md has the error rates."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bandit_sim.findings.finding import Finding, Kind, Sureness
from bandit_sim.findings.inference import rows
from bandit_sim.findings.inference.comparisons import Comparison, MeanComparison, error_each, ranked
from bandit_sim.findings.inference.estimates import Estimate
from bandit_sim.findings.inference.rows import ByScenario
from bandit_sim.findings.inference.series import Series, Study, has_equal_arms
from bandit_sim.simulation.measures.log_noise import arms_look_alike

_MOST_SHARING = 4  # agents that may be named as together ahead of the rest
_MOST_APART = 2  # scenarios that get a finding each, where they cannot be averaged


class Contest:
    """Some agents, each with a series for each of the same scenarios, and how the best compares
    with each of the others."""

    def __init__(self, study: Study, rivals: Sequence[ByScenario]) -> None:
        self.study = study
        if len(rivals[0]) == 1:
            self.rows, self.error = (
                [[one] for one in ranked([row[0] for row in rivals])],
                error_each(study.manifest),
            )
        else:
            self.rows = sorted(rivals, key=lambda row: (_mean_loss(row), row[0].label))
            self.error = (1 - study.manifest.confidence) / max(len(rivals) - 1, 1)
        self.leader = self.rows[0]
        pairs = [(row, self.compare(self.leader, row)) for row in self.rows[1:]]
        self.tied = [row for row, pair in pairs if pair.is_identical]
        self.behind = [(row, pair) for row, pair in pairs if not pair.is_identical]
        self.close = [(row, pair) for row, pair in self.behind if not pair.is_shown]

    def compare(self, own: ByScenario, rival: ByScenario, error: float | None = None) -> Comparison:
        """Compare two agents. The difference is above 0 if `own` is the better."""
        parts = [Comparison(*pair, error or self.error) for pair in zip(rival, own, strict=True)]
        return parts[0] if len(parts) == 1 else MeanComparison.of(parts)

    def versus(self, kind: Kind, own: ByScenario, rival: ByScenario) -> Finding:
        pair, first = self.compare(own, rival), own[0]
        sureness, rarity = _sureness([pair])
        is_relative = first.objective.name == "regret" and len(own) == 1
        gain = self.compare(rival, own).relative_gain if is_relative else math.nan
        percent = 100 * first.scenario.worth.sign * gain
        return Finding.about(
            kind,
            own,
            first.objective.column_name,
            estimate=Estimate.around(0.0 - first.sign * pair.difference, pair.margin),
            sureness=sureness,
            rarity=rarity,
            rival=rival[0].label,
            percent=None if math.isnan(percent) else percent,
        )

    @property
    def answer(self) -> Finding:
        together = [one for row in (self.leader, *self.tied) for one in row]
        if not self.behind:
            return Finding.about(Kind.IDENTICAL, together, self.leader[0].objective.column_name)
        if self.close:
            return self.versus(Kind.CLOSE, self.leader, self.close[0][0])
        sureness, rarity = _sureness([pair for _, pair in self.behind])
        lead = self.versus(Kind.LEAD, self.leader, self.behind[0][0])
        agents = tuple(dict.fromkeys(one.label for one in together))
        return replace(lead, agents=agents, sureness=sureness, rarity=rarity)

    def ahead_of_the_rest(self) -> list[Finding]:
        """Leads that bar rare runs need not chain, so their error is shared among all the pairs."""
        for count in range(2, min(len(self.rows) - 1, _MOST_SHARING) + 1) if self.close else ():
            ahead, rest = self.rows[:count], self.rows[count:]
            for error in (self.error, 2 * self.error / len(self.rows)):
                pairs = [self.compare(own, rival, error) for own in ahead for rival in rest]
                sureness, rarity = _sureness(pairs)
                is_barring = sureness is Sureness.BARRING_RARE_RUNS
                if sureness is not Sureness.NO_CLAIM and not (is_barring and error == self.error):
                    own = [one for row in ahead for one in row]
                    rival = rest[0][0].label if len(rest) == 1 else ""
                    about = Finding.about(Kind.AHEAD_OF_THE_REST, own, rival=rival)
                    return [replace(about, sureness=sureness, rarity=rarity)]
        return []

    def beating(self, label: str) -> list[Finding]:
        """Find who beats this agent. Any pair might be named, so all share the error."""
        loser = next(row for row in self.rows if row[0].label == label)
        error = 2 * self.error / len(self.rows)
        pairs = [(row, self.compare(row, loser, error)) for row in self.rows if row is not loser]
        if not (better := [(row, pair) for row, pair in pairs if pair.is_shown]):
            return []
        sureness, rarity = _sureness([pair for _, pair in better])
        found = self.versus(Kind.EXCEPTION, better[0][0], loser)
        agents = tuple(row[0].label for row, _ in better)
        return [replace(found, agents=agents, sureness=sureness, rarity=rarity, percent=None)]

    def over_the_baseline(self, rival: str) -> list[Finding]:
        """Give the leader's gain, unless the baseline is the rival that has been named."""
        name = self.study.manifest.baseline
        for row in sorted(self.rows, key=lambda row: self.study.series.index(row[0])):
            if name in (row[0].label, row[0].entry.agent):
                gain = self.versus(Kind.BASELINE, self.leader, row)
                return (
                    [gain] if gain.sureness is not Sureness.NO_CLAIM and gain.rival != rival else []
                )
        return []

    def remedy(self) -> list[Finding]:
        """Say what would settle it. A lead that may be noise says nothing of how many runs."""
        if self.close:
            pairs = [pair for _, pair in self.close]
            if any(
                one.needs_more_data and (one.data_variance or one.tests is not None)
                for one in pairs
            ):
                return [Finding.about(Kind.MORE_DATA, self.leader)]
            can_go_on = not (self.study.is_exact or self.study.manifest.config.get("until"))
            return [Finding.about(Kind.UNTIL_SETTLED, self.leader)] * (
                can_go_on and len(self.leader) == 1
            )
        unsettled = [pair for _, pair in self.behind if not pair.is_settled]
        needed = max(
            (max(one.runs_to_settle, 1.1 * one.runs) for one in unsettled), default=math.inf
        )
        if not needed < 1e12:
            return []
        unit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
        return [Finding.about(Kind.MORE_RUNS, self.leader, count=math.ceil(needed / unit) * unit)]


def _mean_loss(row: ByScenario) -> float:
    return math.fsum(one.loss.mean() for one in row)


def _sureness(pairs: Sequence[Comparison]) -> tuple[Sureness, int]:
    """Give how sure it is that all these leads hold, and the rarity of any runs that are barred."""
    if not all(pair.is_shown for pair in pairs):
        return Sureness.NO_CLAIM, 0
    if rarities := [pair.rarity for pair in pairs if not pair.is_settled]:
        return Sureness.BARRING_RARE_RUNS, min(rarities)
    return Sureness.EXACT if pairs[0].series.scenario.is_exact else Sureness.SETTLED, 0


def looks_alike(series: Series) -> bool:
    """Say whether the table or the log cannot tell its own arms apart."""
    return series.scenario.arms_look_alike or arms_look_alike(series.block)


def by_scenario(study: Study) -> list[Contest]:
    """Give the contests that there are. With equal arms, every agent has the same regret."""
    return [
        Contest(study, [[one] for one in group])
        for group in study.rivals
        if len(group) > 1
        and not looks_alike(group[0])
        and not (group[0].objective.is_usual and has_equal_arms(group))
    ]


def on_average(study: Study) -> Contest | None:
    """Give the contest over all the scenarios, if they have the same agents and can be averaged."""
    labels = {frozenset(one.label for one in group) for group in study.rivals}
    if len(labels) > 1 or len(study.rivals) < len(study.groups) or not can_average(study):
        return None
    return Contest(study, [rows.row_of(study, label) for label in labels.pop()])


def can_average(study: Study) -> bool:
    kinds = {
        (one.scenario.objective, one.scenario.worth.sign, one.scenario.worth.is_reward)
        for one in study.series
    }
    return len(kinds) == 1 and not study.shortfall and not any(map(looks_alike, study.series))


def in_each(average: Contest, contests: Sequence[Contest]) -> list[Finding]:
    """Say whether the leader on average leads everywhere, or else where it is beaten by most."""
    label, answers = average.leader[0].label, [contest.answer for contest in contests]
    if all(one.kind is Kind.LEAD and label in one.agents for one in answers):
        sureness, rarity = _sureness([pair for one in contests for _, pair in one.behind])
        leaders = [contest.leader[0] for contest in contests]
        return [Finding.about(Kind.EVERYWHERE, leaders, sureness=sureness, rarity=rarity)]
    beaten = [one for contest in contests for one in contest.beating(label)]
    largest = sorted(beaten, key=lambda one: -abs(one.estimate.value))[:1]
    return [replace(one, count=len(beaten)) for one in largest]


def apart(contests: Sequence[Contest]) -> list[Finding]:
    """Give a finding for each scenario, or for many of them the count of each agent's leads."""
    answers = [contest.answer for contest in contests]
    if len(answers) <= _MOST_APART:
        return answers
    led = [one for one in contests if one.behind and not one.close]
    counts = Counter(label for contest in led for label in contest.answer.agents)
    order = sorted(counts, key=lambda label: (-counts[label], label))
    sureness, rarity = (
        _sureness([pair for one in led for _, pair in one.behind])
        if led
        else (Sureness.NO_CLAIM, 0)
    )
    scenarios = tuple(one.scenarios[0] for one in answers)
    values = tuple(float(counts[label]) for label in order)
    return [
        Finding(
            Kind.TALLY, tuple(order), scenarios, sureness=sureness, rarity=rarity, values=values
        )
    ]


def change(study: Study, label: str) -> list[Finding]:
    """Where one key of the feedback, or a number of the environment, is swept, say what it costs
    to go from its least value to its greatest."""
    row = rows.row_of(study, label)
    keys = {key for one in row for key in one.scenario.swept}
    if len(keys) != 1 or len(row) < 2 or not (can_average(study) and row[0].has("regret")):
        return []
    (key,) = keys
    section, values = key.lower().partition(".")[0], [one.scenario.swept[key] for one in row]
    if all(type(value) in (int, float) for value in values) and section in (
        "feedback",
        "environment",
    ):
        row = [row[at] for at in np.argsort(values)]
    elif section != "feedback" or len(row) > 2:
        return []
    pair = Comparison(row[-1], row[0], 1 - study.manifest.confidence)
    estimate, measure = Estimate(*pair.interval), row[0].objective.column_name
    return [Finding.about(Kind.CHANGE, (row[0], row[-1]), measure, estimate=estimate)]
