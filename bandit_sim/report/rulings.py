"""Who is best in one scenario, in words.

There are three findings, from the strongest: an agent wins; it beats the others, barring rare runs;
or it is too close to call. docs/mathematics.md has the error rates of the first two.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bandit_sim.inference import comparisons
from bandit_sim.inference.comparisons import Comparison, against_baseline, error_each
from bandit_sim.inference.series import Series, Study, has_equal_arms
from bandit_sim.measures.log_noise import arms_look_alike
from bandit_sim.report import scores
from bandit_sim.report.formatting import format_number, listed, percent
from bandit_sim.report.worlds import true_means

_MOST_SHARING = 4  # agents that may be named as together ahead of the rest


class Ruling(NamedTuple):
    text: str
    winners: Sequence[Series] = ()  # several if they are identical in every run
    rarity: int = 0  # if they are ahead only barring runs rarer than one in so many


def rule(study: Study, group: list[Series]) -> Ruling:
    ranked = comparisons.ranked(group)
    leader = ranked[0]
    if text := _without_a_contest(ranked):
        return Ruling(text)
    pairs = [Comparison(one, leader, error_each(study.manifest)) for one in ranked[1:]]
    winners = [leader, *(pair.series for pair in pairs if pair.is_identical)]
    pairs = [pair for pair in pairs if not pair.is_identical]
    if not pairs:
        how = "to ten digits" if study.is_exact else "in every run"
        return Ruling(
            f"No difference: every agent has the same result {how} ({scores.score(leader)})."
        )
    unsettled, rarity = [pair for pair in pairs if not pair.is_settled], 0
    if close := [pair for pair in unsettled if not pair.holds_barring_rare_runs]:
        winners = []
        sentences = [_too_close(close[0]), _ahead_of_the_rest(study, ranked), _remedy(study, close)]
    elif unsettled:
        rarity = min(pair.rarity for pair in unsettled)
        sentences = [_lead(study, winners, pairs, rarity), _runs_needed(unsettled)]
    else:
        sentences = [_win(study, winners, pairs[0]), _worst_runs(leader, pairs[0].series)]
    sentences += [
        _gain(study, group, leader) if not close or len(group) > 2 else "",
        _power(ranked),
    ]
    if leader.objective.name == "false_winner_rate":
        sentences.append(f"The true means are {true_means(leader)}.")
    return Ruling(" ".join(filter(None, sentences)), winners, rarity)


def _without_a_contest(ranked: list[Series]) -> str:
    """Give the finding where it is not about which agent has the best mean."""
    leader = ranked[0]
    if leader.objective.is_usual and (text := _equal_arms(ranked) or _two_counts(ranked)):
        return text
    if len(ranked) == 1 and leader.has("wrong") and leader.objective.is_usual:
        power, false = (percent(leader.endings[f"{kind} winner"]) for kind in ("true", "false"))
        return (
            f"{leader.name} has power {power}, with false winners in {false} of runs, where the "
            f"true means are {true_means(leader)}. Among equal arms, false winners may be far more."
        )
    if len(ranked) == 1:
        is_error = leader.objective.name == "false_winner_rate"
        world = f" where the true means are {true_means(leader)}" if is_error else ""
        return f"{leader.name} has {scores.score(leader)}{world}. Add an agent to compare it with."
    if arms_look_alike(leader.block):
        return "No verdict: the log cannot tell its own arms apart."
    if leader.scenario.arms_look_alike:
        return (
            "No verdict: the table cannot tell its own arms apart, so there may be nothing to gain."
        )
    return ""


def sureness(study: Study) -> str:
    return "exactly" if study.is_exact else f"{percent(study.manifest.confidence)} confidence"


def _win(study: Study, winners: list[Series], closest: Comparison) -> str:
    tie = "tie" if study.is_exact else "tie in every run"
    verb = "wins" if len(winners) == 1 else f"{tie}, and win"
    return f"{_names(winners)} {verb} ({sureness(study)}), {_margin(closest)}."


def _margin(closest: Comparison) -> str:
    leader, side = closest.baseline, "less" if closest.series.sign > 0 else "more"
    lead = scores.difference(leader, closest.difference)
    return f"with {scores.score(leader)}: {lead} {side} than the next, {closest.series.name}"


def _worst_runs(leader: Series, rival: Series) -> str:
    if leader.objective.name != "regret" or math.isnan(leader.worst_twentieth):
        return ""
    worst = [format_number(one.worst_twentieth) for one in (leader, rival)]
    return f"In the worst 5% of runs their regrets average {worst[0]} and {worst[1]}."


def _lead(study: Study, winners: list[Series], pairs: list[Comparison], rarity: int) -> str:
    verb = "is best" if len(winners) == 1 else "tie in every run, and are best"
    return (
        f"{_names(winners)} {verb}, {barring(rarity)} ({sureness(study)}), {_margin(pairs[0])}. "
        f"{_tally(pairs[0])}"
    )


def barring(rarity: int) -> str:
    return f"barring runs rarer than 1 in {rarity:,}"


def _tally(pair: Comparison) -> str:
    ahead, behind = (pair.differences > 0).sum(), (pair.differences < 0).sum()
    return f"It is ahead in {ahead:,} of {pair.runs:,} paired runs, and behind in {behind:,}."


def _runs_needed(unsettled: list[Comparison]) -> str:
    needed = max(max(pair.runs_to_settle, 1.1 * pair.runs) for pair in unsettled)
    if not needed < 1e12:
        return ""
    unit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return (
        f"If further runs are like these, `runs: {math.ceil(needed / unit) * unit}` will probably "
        "rule out the rarer ones too."
    )


def _too_close(pair: Comparison) -> str:
    leader, rival = pair.baseline, pair.series
    text = (
        f"{leader.name} has {scores.score(leader)}, against {scores.mean(rival)} for {rival.name}"
    )
    if pair.difference > pair.margin and not pair.needs_more_data:
        return f"{text}, but these runs are too few to be sure of that lead. {_tally(pair)}"
    return f"Too close to call: {text}. {_tally(pair)}"


def _remedy(study: Study, close: list[Comparison]) -> str:
    """A lead that may be noise says nothing of how many runs it would take."""
    if any(pair.needs_more_data for pair in close) and (
        close[0].data_variance or close[0].tests is not None
    ):
        return f"Only {'a larger log' if close[0].tests is None else 'more tests'} would settle it."
    if study.manifest.config.get("until"):
        return ""
    return "To go on until any real lead shows, set `until: settled` with more `runs`."


def _ahead_of_the_rest(study: Study, ranked: list[Series]) -> str:
    error = error_each(study.manifest)
    for count in range(2, min(len(ranked) - 1, _MOST_SHARING) + 1):
        ahead, rest = ranked[:count], ranked[count:]
        others = rest[0].name if len(rest) == 1 else "the rest"
        claim = f"{_names(ahead)} {'both' if count == 2 else 'all'} beat {others}"
        if all(Comparison(one, other, error).is_settled for one in rest for other in ahead):
            return f"{claim} ({sureness(study)})."
        # Leads that bar rare runs need not chain, so the error is shared among all the pairs.
        pairs = [Comparison(one, other, 2 * error / len(ranked)) for one in rest for other in ahead]
        if all(pair.holds_barring_rare_runs for pair in pairs):
            return f"{claim}, {barring(min(pair.rarity for pair in pairs))} ({sureness(study)})."
    return ""


def _gain(study: Study, group: list[Series], leader: Series) -> str:
    pairs = against_baseline(study, group)
    pair = next((one for one in pairs if one.series is leader), None)
    if pair is None or not pair.gain > 0:
        return ""
    lead = Comparison(pair.baseline, leader, pair.error)
    if not lead.holds_barring_rare_runs or (len(group) == 2 and not leader.objective.is_usual):
        return ""
    subject = leader.name if lead.is_settled else f"In these runs, {leader.name}"
    text = f"{subject} {_gains(pair)} against the baseline, {pair.baseline.name}"
    if pair.tests is not None or pair.data_variance:
        low, high = (scores.difference(leader, pair.gain + side * pair.margin) for side in (-1, 1))
        luck = (
            "the log's luck"
            if pair.tests is None
            else f"the choice of {leader.scenario.tests:,} tests"
        )
        level = percent(study.manifest.confidence)
        text += f"; allowing for {luck}, from {low} to {high} (an approximate {level} interval)"
    return f"{text}.{_from_tuning(study, pairs, pair)}"


def _gains(pair: Comparison) -> str:
    leader, amount = pair.series, scores.difference(pair.series, pair.gain)
    if not leader.objective.is_usual:
        return f"gains {amount} in {scores.noun(leader)}"
    unit, worth = "step" if leader.scenario.objective.per_step else "run", leader.scenario.worth
    share = 100 * pair.relative_gain
    relative = "" if math.isnan(share) else f", or {format_number(share, 2)}%,"
    units = leader.naming.units
    gains = f"gains {units.of_reward(amount) if worth.is_reward else f'{amount} in CVaR'}"
    if worth.sign < 0:
        gains = f"saves {amount} {(units.reward or '') if worth.is_reward else 'in CVaR'}".rstrip()
    return f"{gains} a {unit}{relative}"


def _from_tuning(study: Study, pairs: list[Comparison], tuned: Comparison) -> str:
    """Say how much of a tuned agent's gain over the baseline it had before it was tuned."""
    search, leader = study.manifest.tuning, tuned.series
    if not search or leader.label != search.agent or tuned.baseline.entry.agent == search.original:
        return ""
    originals = [pair for pair in pairs if pair.series.entry.agent == search.original]
    before = max(originals, key=lambda pair: pair.gain, default=None)
    if before is None or not before.gain > 0:
        return ""
    own, added = (scores.difference(leader, one) for one in (before.gain, tuned.gain - before.gain))
    return f" Of that, {before.series.name} gains {own} with no tuning, and tuning adds {added}."


def _names(group: Sequence[Series]) -> str:
    return listed(series.name for series in group)


def _equal_arms(ranked: list[Series]) -> str:
    """Under a stopping rule with equal arms, the question is how often it claims a winner."""
    ruled = [series for series in ranked if series.has("wrong")]
    if not (ruled and has_equal_arms(ruled)) or any(one.endings["true winner"] for one in ruled):
        return ""
    shares = ", ".join(f"{one.name} in {percent(one.endings['false winner'])}" for one in ruled)
    return f"Equal arms, so any winner is false: one is declared by {shares} of runs."


def more_powerful(ranked: list[Series]) -> tuple[Series, str] | None:
    """Find a design that finds the winner more often than the leader, and give both powers."""
    power = {one: one.endings["true winner"] for one in ranked if one.has("wrong")}
    if ranked[0] not in power or power[ranked[0]] >= max(power.values()):
        return None
    rival = max(power, key=power.__getitem__)
    return rival, f"{percent(power[ranked[0]])} against {percent(power[rival])}"


def _two_counts(ranked: list[Series]) -> str:
    """Unless a measure was chosen, a design is not the best for having the least regret."""
    if not (found := more_powerful(ranked)):
        return ""
    leader, (rival, powers) = ranked[0], found
    return (
        f"In these runs, no design leads on both counts. {leader.name} has {scores.score(leader)} "
        f"against {scores.mean(rival)} for {rival.name}, but its power is lower: {powers}."
    )


def _power(ranked: list[Series]) -> str:
    if not (found := more_powerful(ranked)):
        return ""
    return f"In these runs, {ranked[0].name} has less power than {found[0].name}: {found[1]}."
