"""A study's conclusions, in words."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bandit_sim.inference import comparisons
from bandit_sim.inference.comparisons import Comparison, against_baseline, error_each
from bandit_sim.inference.series import Series, Study, has_equal_arms
from bandit_sim.measures.log_noise import arms_look_alike
from bandit_sim.report import across, tuning
from bandit_sim.report.formatting import count_range, format_number, percent
from bandit_sim.storage.labels import setting_text

_MOST_LINES = 8
_MOST_SHARING = 4  # agents that may be named as together ahead of the rest


class Ruling(NamedTuple):
    winners: list[Series]  # several if they are identical in every run; none if it is too close
    text: str


def rule(study: Study, group: list[Series]) -> Ruling:
    ranked = comparisons.ranked(group)
    leader = ranked[0]
    mean = format_number(leader.sign * leader.loss.mean(), 10 if study.is_exact else 3)
    score = f"mean {leader.objective.words} {mean}"
    if ruling := _equal_arms(group) or _less_power(ranked, score):
        return ruling
    if len(group) == 1 and leader.has("wrong"):
        power, false = (percent(leader.endings[f"{kind} winner"]) for kind in ("true", "false"))
        return Ruling(
            [], f"{leader.label} has power {power}, with false winners in {false} of runs."
        )
    if len(group) == 1:
        return Ruling([], f"{leader.label} has {score}. Add an agent to compare it with.")
    if arms_look_alike(leader.block):
        return Ruling([], "No verdict: the log cannot tell its own arms apart.")
    pairs = [Comparison(one, leader, error_each(study.manifest)) for one in ranked[1:]]
    winners = [leader, *(pair.series for pair in pairs if pair.is_identical)]
    pairs = [pair for pair in pairs if not pair.is_identical]
    if not pairs:
        how = "to ten digits" if study.is_exact else "in every run"
        return Ruling([], f"No difference: every agent has the same result {how} ({score}).")
    if unsettled := [pair for pair in pairs if not pair.is_settled]:
        hardest = max(unsettled, key=lambda pair: (pair.needs_more_data, pair.runs_to_settle))
        winners, sentences = [], [_lead(hardest, score), _ahead_of_the_rest(study, ranked)]
    else:
        sentences = [_win(study, winners, pairs[0], score), _worst_runs(leader, pairs[0].series)]
    sentences += [_gain(study, group, leader), _tests(leader)]
    return Ruling(winners, " ".join(filter(None, sentences)))


def _win(study: Study, winners: list[Series], closest: Comparison, score: str) -> str:
    tie = "tie" if study.is_exact else "tie in every run"
    verb = "wins" if len(winners) == 1 else f"{tie}, and win"
    side = "less" if closest.series.sign > 0 else "more"
    return (
        f"{_names(winners)} {verb} ({_sureness(study)}), with {score}:"
        f" {format_number(closest.difference)} {side} than the next, {closest.series.label}."
    )


def _sureness(study: Study) -> str:
    return "exactly" if study.is_exact else f"{percent(study.manifest.confidence)} confidence"


def _worst_runs(leader: Series, rival: Series) -> str:
    if leader.objective.name != "regret" or math.isnan(leader.worst_twentieth):
        return ""
    worst = [format_number(one.worst_twentieth) for one in (leader, rival)]
    return f"In the worst 5% of runs their regrets average {worst[0]} and {worst[1]}."


def _lead(pair: Comparison, score: str) -> str:
    lead = f"{pair.baseline.label} leads {pair.series.label} by {format_number(pair.difference)}"
    if pair.needs_more_data:
        data = "a larger log" if pair.tests is None else "more tests"
        return f"Too close to call: {lead}, with {score}, and only {data} would settle it."
    needed, outlook = max(pair.runs_to_settle, 1.1 * pair.runs), "they may be equal"
    if needed < 1e12:
        outlook = f"about {float(f'{needed:.2g}'):,.0f} runs would settle it if the lead is real"
    if pair.difference > pair.margin:
        return f"{lead}, with {score}, but rare runs are not yet ruled out: {outlook}."
    return (
        f"Too close to call, {outlook}: {lead}, with {score}, but chance and rare runs are not yet "
        "ruled out."
    )


def _ahead_of_the_rest(study: Study, ranked: list[Series]) -> str:
    for count in range(2, min(len(ranked) - 1, _MOST_SHARING) + 1):
        ahead, rest = ranked[:count], ranked[count:]
        pairs = (
            Comparison(one, other, error_each(study.manifest)) for one in rest for other in ahead
        )
        if all(pair.is_settled for pair in pairs):
            others = rest[0].label if len(rest) == 1 else "the rest"
            return (
                f"{_names(ahead)} {'both' if count == 2 else 'all'} beat {others} "
                f"({percent(study.manifest.confidence)} confidence)."
            )
    return ""


def _gain(study: Study, group: list[Series], leader: Series) -> str:
    pair = next((one for one in against_baseline(study, group) if one.series is leader), None)
    if pair is None or not pair.gain > 0:
        return ""
    unit = "step" if leader.scenario.objective.per_step else "run"
    share = 100 * pair.relative_gain
    relative = "" if math.isnan(share) else f", or {format_number(share, 2)}%,"
    worth, amount = leader.scenario.worth, format_number(pair.gain)
    gains = f"gains {amount} in {'reward' if worth.is_reward else 'CVaR'}"
    if worth.sign < 0:
        gains = f"saves {amount}" if worth.is_reward else f"saves {amount} in CVaR"
    is_sure = Comparison(pair.baseline, leader, pair.error).is_settled
    subject = leader.label if is_sure else f"In these runs, {leader.label}"
    return f"{subject} {gains} a {unit}{relative} against the baseline, {pair.baseline.label}."


def _tests(series: Series) -> str:
    count = series.scenario.tests
    if not count:
        return ""
    return f"This allows for the sampling of the table's {count:,} test{'s' if count > 1 else ''}."


def _names(group: Sequence[Series]) -> str:
    *others, last = (series.label for series in group)
    return f"{', '.join(others)} and {last}" if others else last


def verdict(study: Study) -> list[str]:
    """The conclusions: a few sentences for each scenario, and what they assume."""
    rulings = [rule(study, group) for group in study.groups]
    if len(rulings) > _MOST_LINES:
        return [_overview(study, rulings), *_closing(study)]
    lines = []
    for group, ruling in zip(study.groups, rulings, strict=True):
        setting = setting_text(group[0].scenario.swept)
        lines.append((f"With {setting}: " if setting else "") + ruling.text)
    return lines + _closing(study)


def _closing(study: Study) -> list[str]:
    lines = [*across.conclusions(study), *_assumptions(study)]
    if study.manifest.config.get("until") and not study.shortfall:
        runs = count_range(series.runs for series in study.series)
        lines.append(f"Runs were added until the verdict was clear, or the limit: {runs} an agent.")
    return lines + tuning.conclusions(study)


def _overview(study: Study, rulings: list[Ruling]) -> str:
    if all(len(group) == 1 for group in study.groups):
        return f"One agent in {len(rulings)} settings. Add another to compare it with."
    wins = Counter(winner.label for ruling in rulings for winner in ruling.winners)
    parts = [f"{label} wins {count}" for label, count in wins.most_common()]
    if undecided := sum(not ruling.winners for ruling in rulings):
        parts.append(f"{undecided} undecided")
    return f"Of {len(rulings)} settings: {'; '.join(parts)} ({_sureness(study)}, in all)."


def _assumptions(study: Study) -> list[str]:
    """What an arm is worth, and the bound on rare runs, where either is not the obvious one."""
    by_basis: dict[str, list[float]] = {}
    for first, *rivals in study.groups:
        if rivals and first.gap_bound.basis and not study.is_exact:
            by_basis.setdefault(first.gap_bound.basis, []).append(first.gap_bound.gap)
    lines = [*filter(None, dict.fromkeys(one.worth.words for one in study.manifest.scenarios))]
    for basis, gaps in by_basis.items():
        ends = " to ".join(dict.fromkeys(map(format_number, (min(gaps), max(gaps)))))
        lines.append(
            f"To allow for rare runs, arms are taken to differ by at most {ends}: {basis}."
        )
    return lines


def _equal_arms(group: list[Series]) -> Ruling | None:
    """Under a stopping rule with equal arms, the question is how often it claims a winner."""
    ruled = [series for series in group if series.has("wrong")]
    if not (ruled and has_equal_arms(ruled)) or any(one.endings["true winner"] for one in ruled):
        return None
    shares = ", ".join(f"{one.label} in {percent(one.endings['false winner'])}" for one in ruled)
    return Ruling([], f"Equal arms, so any winner is false: one is declared by {shares} of runs.")


def _less_power(ranked: list[Series], score: str) -> Ruling | None:
    """A design is not the best for having the least regret, if another finds the winner more."""
    power = {one: one.endings["true winner"] for one in ranked if one.has("wrong")}
    leader = ranked[0]
    if leader not in power or power[leader] >= max(power.values()):
        return None
    rival = max(power, key=power.__getitem__)
    return Ruling(
        [],
        f"In these runs, no design leads on both counts. {leader.label} has {score} against "
        f"{format_number(rival.loss.mean())} for {rival.label}, but its power is lower: "
        f"{percent(power[leader])} against {percent(power[rival])}.",
    )


def cautions(study: Study) -> list[str]:
    """What a reader must know before trusting the numbers."""
    notes = [study.shortfall] if study.shortfall else []
    for group in study.groups:
        setting = setting_text(group[0].scenario.swept)
        where = f" (with {setting})" if setting else ""
        if group[0].scenario.caution:
            notes.append(f"The replay wastes its log{where}: {group[0].scenario.caution}.")
        elif reason := _log_too_small(study, group):
            notes.append(f"The log is too small to rank agents{where}: {reason}.")
    return notes[:_MOST_LINES]


def _log_too_small(study: Study, group: list[Series]) -> str | None:
    if "first.log" not in group[0].block:
        return None
    if arms_look_alike(group[0].block):
        return "its arms differ no more than chance would make them"
    leader = comparisons.ranked(group)[0]
    for series in group:
        if Comparison(series, leader, error_each(study.manifest)).needs_more_data:
            return f"its own noise could explain the lead of {leader.label} over {series.label}"
    return None
