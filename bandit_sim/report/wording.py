"""Findings in words. Nothing is worked out here, and nothing is decided."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from bandit_sim.base.text import LABEL_WIDTH, distinct
from bandit_sim.findings import Finding, Kind, Sureness, cautions, findings
from bandit_sim.findings.designs import PLANNED_SHARE
from bandit_sim.findings.inference.estimates import Estimate
from bandit_sim.findings.inference.series import Series, Study, has_equal_arms
from bandit_sim.report.formatting import format_number, listed, percent
from bandit_sim.simulation.measures import criteria
from bandit_sim.simulation.measures.criteria import is_share

_MOST_NAMED, _MOST_CAUTIONS = 3, 8
_NOISE = "Confidence allows for the simulation's noise, not for its assumptions."


def verdict(study: Study) -> list[str]:
    """Give the answer as one line, and any other findings as a second."""
    found = study.remember(findings)
    sentences = [
        _Sentence(study, one, before).text
        for one, before in zip(found, [None, *found], strict=False)
    ]
    if any(one.sureness in (Sureness.SETTLED, Sureness.BARRING_RARE_RUNS) for one in found):
        sentences.append(_NOISE)
    return [*filter(None, [" ".join(sentences[:1]), " ".join(sentences[1:])])]


def caution_lines(study: Study) -> list[str]:
    lines = [_Sentence(study, one).text for one in cautions(study)]
    return [*filter(None, [study.shortfall]), *lines][:_MOST_CAUTIONS]


def noun(series: Series, measure: str) -> str:
    words = criteria.noun(measure)
    in_worth = criteria.counted_in(measure) == "regret" and not series.scenario.worth.is_reward
    return words.replace("regret", "CVaR regret") if in_worth else words


def unit(series: Series, measure: str) -> str:
    """Give the user's word for what a measure is counted in, if there is one."""
    units, kind = series.naming.units, criteria.counted_in(measure)
    if kind == "steps":
        return units.step
    is_reward = kind == "reward" or (kind == "regret" and series.scenario.worth.is_reward)
    return (units.reward or "") if is_reward else ""


class _Sentence:
    def __init__(self, study: Study, finding: Finding, before: Finding | None = None) -> None:
        self.study, self.finding, self.before = study, finding, before
        self.here = [one for one in study.series if one.entry.scenario in finding.scenarios]
        self.first = next(iter(self.here), study.series[0])
        names = {one.label: one.name for one in study.series}
        self.names = [names[label] for label in finding.agents]
        self.agent, self.rival = next(iter(self.names), ""), names.get(finding.rival, "")
        self.noun = noun(self.first, finding.measure) if finding.measure else ""

    @property
    def text(self) -> str:
        word: Callable[[], str] = getattr(self, self.finding.kind.name.lower())
        return word()

    # Parts of sentences

    def _where(self, text: str, opening: str = "") -> str:
        """Begin a sentence with its scenario. Agents' names keep their own case."""
        count, total = len(self.finding.scenarios), len(self.study.manifest.scenarios)
        place = f"averaged over the {count:,} scenarios, " if count > 1 else ""
        if count == 1 and total > 1:
            place = f"with {self.first.scenario_name}, "
        if self.before and {*self.before.scenarios} == {*self.finding.scenarios}:
            place = "there, " if place and count == 1 else ""
        start = f"{opening} {place}".lstrip()
        if not start and not text.startswith(tuple(filter(None, [self.agent, self.rival]))):
            return text[:1].upper() + text[1:]
        return start[:1].upper() + start[1:] + text

    def _all(self) -> str:
        if len(self.names) > _MOST_NAMED + 1:
            return listed([*self.names[:_MOST_NAMED], f"{len(self.names) - _MOST_NAMED:,} others"])
        return listed(self.names)

    def _number(self, value: float) -> str:
        return percent(value) if is_share(self.finding.measure) else format_number(value)

    def _amount(self, estimate: Estimate, is_difference: bool, by: str = "") -> tuple[str, str]:
        """Give a figure with its unit, and then its interval in brackets."""
        scale, word = 1, f" {unit(self.first, self.finding.measure)}".rstrip()
        if is_share(self.finding.measure):
            scale, word = 100, " points" if is_difference else "%"
        value, low, high = (format_number(scale * one + 0.0) for one in estimate)
        luck = "" if self.first.has("regret") else ", allowing for the log's luck"
        if tests := self.first.scenario.tests:
            luck = f", allowing for the choice of {tests:,} tests" * is_difference
        has_ends = math.isfinite(estimate.low) and not self.study.is_exact
        return value + word, f" ({by}{low} to {high}{luck})" * has_ends

    def _size(self, by: str = "") -> tuple[str, str]:
        """Give a difference with no sign, for a sentence that says which way it goes."""
        value, low, high = estimate = self.finding.estimate
        return self._amount(Estimate(-value, -high, -low) if value < 0 else estimate, True, by)

    def _than(self, owner: str = "its") -> str:
        """Say how the first agent's measure differs from the rival's."""
        value, (amount, ends) = self.finding.estimate.value, self._size("by ")
        if not value:
            return f"{owner} {self.noun} equals {self.rival}'s"
        side = "lower" if value < 0 else "higher"
        return f"{owner} {self.noun} is {amount} {side} than {self.rival}'s{ends}"

    def _relative(self) -> str:
        if not (change := self.finding.percent):
            return ""
        reward = self.study.naming.units.reward
        side = "more" if change > 0 else "fewer" if reward else "less"
        return f", or {format_number(abs(change), 2)}% {side} {reward or 'reward'}"

    def _sure(self) -> str:
        level, rarity = f"{percent(self.study.manifest.confidence)} confidence", self.finding.rarity
        return {
            Sureness.EXACT: " (exactly)",
            Sureness.SETTLED: f" ({level})",
            Sureness.BARRING_RARE_RUNS: f", barring runs rarer than 1 in {rarity:,} ({level})",
            Sureness.APPROXIMATE: ", if these runs include the rare bad ones",
        }.get(self.finding.sureness, "")

    def _against(self) -> str:
        own, other = map(self._number, self.finding.values)
        word = f" {unit(self.first, self.finding.measure)}".rstrip()
        return f"{own}{word}, against {other} for {self.rival}"

    def _each(self) -> str:
        """Give each agent's rate, or the range of them all."""
        values = self.finding.values
        if len(self.finding.scenarios) == 1 and 1 < len(values) <= _MOST_NAMED:
            return listed(
                f"{percent(one)} for {name}" for one, name in zip(values, self.names, strict=True)
            )
        return " to ".join(dict.fromkeys(map(percent, (min(values), max(values)))))

    def _among(self, text: str, which: str) -> str:
        if (count := len(self.finding.scenarios)) == 1:
            return self._where(text)
        return f"In the {count:,} scenarios {which}, {text}"

    def _values_chosen(self) -> str:
        naming, search = self.study.naming, self.study.manifest.tuning
        assert search
        return listed(
            f"the {naming.key(key.name)} to {naming.value(key.name, key.best)}"
            for key in search.keys
        )

    # A method for each kind

    def lead(self) -> str:
        is_sure = self.finding.sureness is not Sureness.BARRING_RARE_RUNS
        if len(self.names) == 1:
            verb, owner = "wins" if is_sure else "is best", "its"
        else:
            verb, owner = "tie, and win" if is_sure else "tie, and are best", "their"
        return self._where(
            f"{self._all()} {verb}{self._sure()}: {self._than(owner)}{self._relative()}."
        )

    def close(self) -> str:
        _, low, high = self.finding.estimate
        opening = (
            "too few runs to be sure" if low * high > 0 or math.isnan(low) else "too close to call"
        )
        return self._where(f"{opening}: " + self._than(f"{self.agent}'s") + ".")

    def identical(self) -> str:
        text = f"no difference: every agent has the same {self.noun}."
        return self._where(text) if len(self.finding.scenarios) == 1 else f"N{text[1:]}"

    def arms_look_alike(self) -> str:
        source = "table" if self.first.has("regret") else "log"
        count, where = len(self.finding.scenarios), ""
        if count < len(self.study.groups):
            where = (
                f" with {self.first.scenario_name}" if count == 1 else f" in {count:,} scenarios"
            )
        return (
            f"No verdict{where}: the {source} cannot tell its own arms apart, so there may be "
            "nothing to gain."
        )

    def ahead_of_the_rest(self) -> str:
        every = "both" if len(self.names) == 2 else "all"
        return f"{self._all()} {every} beat {self.rival or 'the rest'}{self._sure()}."

    def baseline(self) -> str:
        amount, ends = self._size()
        gain = f"{self.agent} gains {amount} over the baseline, {self.rival}{ends}"
        return self._where(f"{gain}{self._relative()}.")

    def reference(self) -> str:
        owner = f"{self.agent}'s"
        return self._where(f"{self._than(owner)}, but {self.rival} only marks a level.")

    def value(self) -> str:
        amount, ends = self._amount(self.finding.estimate, False)
        return self._where(f"{self.agent}'s {self.noun} is {amount}{ends}.")

    def everywhere(self) -> str:
        some = "" if len(self.finding.scenarios) == len(self.study.groups) else " whose arms differ"
        rarely = self._sure() if self.finding.rarity else ""
        return f"It is best in each scenario{some}{rarely}."

    def exception(self) -> str:
        more = self.finding.count - 1
        also = f" {self.rival} is beaten in {more:,} more scenario{'s' * (more > 1)}." * bool(more)
        rarely = self._sure() if self.finding.rarity else ""
        verb, owner = ("is", "its") if len(self.names) == 1 else ("are", f"{self.agent}'s")
        text = f"{self._all()} {verb} better{rarely}: {self._than(owner)}.{also}"
        return self._where(text, "but")

    def tally(self) -> str:
        count = len(self.finding.scenarios)
        if not self.names:
            return f"Too close to call, in each of {count:,} scenarios."
        leads = [
            f"{name} in {one:,.0f}"
            for name, one in zip(self.names, self.finding.values, strict=True)
        ]
        best = listed(leads[:_MOST_NAMED])
        return f"Of {count:,} scenarios, the best agent is {best}{self._sure()}."

    def change(self) -> str:
        ends = [
            next(one for one in self.here if one.entry.scenario == at)
            for at in self.finding.scenarios
        ]
        value, low, high = self.finding.estimate
        amount, interval = self._size()
        span = f"From {ends[0].scenario_name} to {ends[1].scenario_name}"
        if not low * high > 0:
            return f"{span}, these runs show no clear change in {self.agent}'s {self.noun}."
        verb = "falls" if value < 0 else "rises"
        change = f"{self.agent}'s {self.noun} {verb} by {amount}{interval}"
        return f"{span}, {change}."

    def cost(self) -> str:
        is_first = not self.before or self.before.kind not in (Kind.COST, Kind.EXCEPTION)
        text = f"{self.agent}'s {self.noun} is {self._against()}."
        return self._where(text, "but" if is_first else "and")

    def trade_off(self) -> str:
        owner = f"{self.agent}'s"
        return self._where(f"no design leads on both counts: {self._than(owner)}.")

    def unranked(self) -> str:
        where = self._where(f"{self.agent}'s {self.noun} is {self._against()}.")
        return (
            f"These designs cannot be ranked, since their error rates differ. {where} Calibrate "
            "their stopping rules to one error rate (`bandit-sim tune`), and compare them again."
        )

    def power(self) -> str:
        return self._among(f"power is {self._each()}.", "where a winner can be true")

    def false_winners(self) -> str:
        text = f"any winner is false, and the false-winner rate is {self._each()}."
        return self._among(text, "with no better arm")

    def at_the_margin(self) -> str:
        text = f"the effect equals the margin, so any winner is false: the rate is {self._each()}."
        return self._among(text, "at the margin")

    def no_null(self) -> str:
        return "To see the error rate, add a scenario in which no winner can be true."

    def wait(self) -> str:
        steps, wait = self.study.naming.units.step, self.finding.estimate.value
        under = f"under {self.agent}{', the quickest' * (self.finding.count > 1)}"
        if math.isnan(wait):
            return self._where(
                f"do not count on a decision within {self.first.scenario.horizon:,} more {steps}: "
                f"{under}, only {percent(self.finding.values[0])} of runs reach one."
            )
        return self._where(
            f"plan for {wait:,.0f} more {steps}: {under}, {percent(PLANNED_SHARE)} of runs reach a "
            "decision by then."
        )

    def winners(self) -> str:
        shares = [
            f"{name} in {percent(won)}"
            for name, won in winning_arms(self.first, self.finding.values, _MOST_NAMED).items()
        ]
        false = percent(self.finding.estimate.value)
        return f"The winner is {listed(shares)} of all runs. In {false} it is a false one."

    def chosen(self) -> str:
        search = self.study.manifest.tuning
        assert search
        if not search.original:
            return f"For {self.agent}, set {self._values_chosen()}."
        original = self.study.naming.agent(search.original, {})
        return f"For {original}, set {self._values_chosen()}. That agent is called {self.agent}."

    def keep(self) -> str:
        return (
            f"Keep {self.rival} as it is: the search found nothing clearly better. Its best, "
            f"{self.agent}, sets {self._values_chosen()}."
        )

    def out_of_reach(self) -> str:
        return (
            f"The target is out of reach in these ranges. The nearest, for {self.agent}, sets "
            f"{self._values_chosen()}."
        )

    def tuning_gain(self) -> str:
        search = self.study.manifest.tuning
        runs = "on the held-out test" if search and search.is_held_out else "on fresh runs"
        gain = self._than() + self._relative() * (self.finding.sureness is not Sureness.NO_CLAIM)
        sure = "" if self.study.is_exact else self._sure()
        return self._where(
            f"{gain}{sure and f'. It is better{sure}'}.", "" if self.study.is_exact else f"{runs},"
        )

    def worst_ratio(self) -> str:
        own, other = map(format_number, self.finding.values)
        _, low, high = map(format_number, self.finding.estimate)
        search = self.study.manifest.tuning
        test = " of the held-out test" if search and search.is_held_out else ""
        own += f" ({low} to {high})" * (not self.study.is_exact)
        return (
            f"In its worst scenario{test}, its {self.noun} is within a factor of {own} of the best "
            f"that was found there, against {other} for {self.rival}."
        )

    def worst_value(self) -> str:
        amount, ends = self._amount(self.finding.estimate, False)
        text = f"At its worst, with {self.first.scenario_name}, its {self.noun} is {amount}{ends}."
        for value in self.finding.values:
            text += f" The worst of {self.rival} is {self._number(value)}."
        return text

    def target_met(self, verb: str = "meets") -> str:
        amount, ends = self._amount(self.finding.estimate, False)
        world = ""
        if len(self.study.groups) == 1 and self.finding.measure.startswith("false_winner"):
            world = f" where the true means are {true_means(self.first)}"
        (target,) = self.finding.values
        goal = f"{100 * target:g}%" if is_share(self.finding.measure) else f"{target:g}"
        return self._where(
            f"its {self.noun} is {amount}{ends}{world}, which {verb} the target of {goal}."
        )

    def target_missed(self) -> str:
        is_above = self.finding.estimate.value > self.finding.values[0]
        return self.target_met("is above" if is_above else "is below")

    def edge(self) -> str:
        search = self.study.manifest.tuning
        assert search
        ends = [
            f"the {key.edge} end of the {self.study.naming.key(key.name)}"
            for key in search.keys
            if key.edge
        ]
        return f"The search ran into {listed(ends)}; widen that, and tune again."

    def more_runs(self) -> str:
        return f"`runs: {self.finding.count}` will probably rule out rarer runs too."

    def until_settled(self) -> str:
        return "To go on until any real lead shows, set `until: settled` with more `runs`."

    def more_data(self) -> str:
        return (
            f"Only {'more tests' if self.first.scenario.tests else 'a larger log'} would settle it."
        )

    def truth(self) -> str:
        return self.first.scenario.truth

    def guessed_bound(self) -> str:
        return "The allowance for rare runs rests on a guessed bound."

    def wasted_log(self) -> str:
        return f"The replay wastes its log{self._with()}: {self.first.scenario.caution}."

    def small_log(self) -> str:
        reason = "its arms differ no more than chance would make them"
        if self.rival:
            reason = f"its own noise could explain the lead of {self.agent} over {self.rival}"
        return f"The log is too small to rank agents{self._with()}: {reason}."

    def _with(self) -> str:
        return f" (with {self.first.scenario_name})" if self.first.scenario_name else ""


def winning_arms(series: Series, wins: Sequence[float], most: int) -> dict[str, float]:
    """Name the arms that win most often, each with its share of the runs."""
    names = distinct([*map(series.arm_name, range(len(wins)))], LABEL_WIDTH)
    order = sorted((arm for arm, won in enumerate(wins) if won), key=lambda arm: -wins[arm])
    found = {
        names[arm] if names.count(names[arm]) == 1 else f"{names[arm]} (arm {arm})": wins[arm]
        for arm in order[:most]
    }
    return found | ({"another arm": sum(wins[arm] for arm in order[most:])} if order[most:] else {})


_MOST_LISTED = 5


def true_means(series: Series) -> str:
    """Describe the true means, so as to follow the words "the true means are"."""
    scenario, means = series.scenario, series.by_arm("means")
    if has_equal_arms([series]):
        return "all equal"
    if scenario.truth_is == "changing":
        return "changing"
    if scenario.truth_is == "drawn" or scenario.redrawn:
        return "drawn for each run"
    if len(means) > _MOST_LISTED:
        return f"from {np.min(means):.3g} to {np.max(means):.3g}"
    return ", ".join(f"{mean:.4g}" for mean in means)
