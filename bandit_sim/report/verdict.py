"""A study's conclusions, in words."""

from collections import Counter

from bandit_sim.inference import comparisons
from bandit_sim.inference.comparisons import Comparison, error_each
from bandit_sim.inference.series import Series, Study
from bandit_sim.measures.criteria import Span
from bandit_sim.measures.log_noise import arms_look_alike
from bandit_sim.report import across, tuning
from bandit_sim.report.formatting import count_range, format_number
from bandit_sim.report.rulings import Ruling, barring, rule, sureness
from bandit_sim.report.waiting import is_waiting, outlook

_MOST_LINES = 8


def verdict(study: Study) -> list[str]:
    """The conclusions: a few sentences for each scenario, and what they assume."""
    rulings = [rule(study, group) for group in study.groups]
    lines = [
        _with_setting(group[0], ruling.text)
        for group, ruling in zip(study.groups, rulings, strict=True)
    ]
    waiting = [_with_setting(one, outlook(one)) for one in study.series if is_waiting(one)]
    return [
        *(waiting if len(waiting) <= 2 * _MOST_LINES else []),
        *(lines if len(lines) <= _MOST_LINES else [_overview(study, rulings)]),
        *across.conclusions(study),
        *filter(None, dict.fromkeys(one.worth.words for one in study.manifest.scenarios)),
        *_lists(study),
        *_truths(study),
        *_guesses(study, rulings),
        *_settling(study),
        *tuning.conclusions(study),
    ]


def _with_setting(series: Series, text: str) -> str:
    setting = series.setting
    return f"With {setting}: {text}" if setting else text


def _overview(study: Study, rulings: list[Ruling]) -> str:
    if all(len(group) == 1 for group in study.groups):
        return f"One agent in {len(rulings)} settings. Add another to compare it with."
    wins = Counter(one.name for ruling in rulings if not ruling.rarity for one in ruling.winners)
    leads = Counter(one.name for ruling in rulings if ruling.rarity for one in ruling.winners)
    rarity = min((ruling.rarity for ruling in rulings if ruling.rarity), default=0)
    parts = [f"{label} wins {count}" for label, count in wins.most_common()]
    parts += [
        f"{label} is best in {count}, {barring(rarity)}" for label, count in leads.most_common()
    ]
    if undecided := sum(not ruling.winners for ruling in rulings):
        parts.append(f"{undecided} undecided")
    return f"Of {len(rulings)} settings: {'; '.join(parts)} ({sureness(study)}, in all)."


def _lists(study: Study) -> list[str]:
    """Say what a step is, where it plays several arms."""
    lines = []
    for is_cascade, how in (
        (False, "which all pay"),
        (True, "which are met in order up to the first success"),
    ):
        alike = [one for one in study.manifest.scenarios if one.is_cascade == is_cascade]
        if sizes := [one.slots for one in alike if one.slots > 1]:
            lines.append(
                f"A step plays a list of {count_range(sizes)} arms, {how}. Regret is against the "
                "best list."
            )
    return lines


def _truths(study: Study) -> list[str]:
    """Say what is taken to be true of each table."""
    firsts: dict[str, Series] = {}
    for first, *_ in study.groups:
        firsts.setdefault(first.scenario.truth, first)
    if len(firsts) == 1:
        return [*filter(None, firsts)]
    return [_with_setting(first, text) for text, first in firsts.items() if text][:_MOST_LINES]


def _guesses(study: Study, rulings: list[Ruling]) -> list[str]:
    """Name the bound on rare runs, where a claim may rest on one that is only a guess."""
    by_basis: dict[str, list[float]] = {}
    lines = []
    for (first, *_), ruling in zip(study.groups, rulings, strict=True):
        if study.is_exact or sureness(study) not in ruling.text:
            continue
        if first.objective.span is Span.REWARDS and first.scenario.reward_span is None:
            lines = [
                "Rewards have no bound, so two runs are taken to differ by no more than the "
                "largest gap at every step, or than any two did."
            ]
        elif first.objective.span in (Span.GAP, Span.GAPS) and first.gap_bound.basis:
            by_basis.setdefault(first.gap_bound.basis, []).append(first.gap_bound.gap)
    for basis, gaps in by_basis.items():
        ends = " to ".join(dict.fromkeys(map(format_number, (min(gaps), max(gaps)))))
        lines.append(
            f"To allow for rare runs, arms are taken to differ by at most {ends}: {basis}."
        )
    return lines


def _settling(study: Study) -> list[str]:
    if not study.manifest.config.get("until") or study.shortfall:
        return []
    runs = count_range(series.runs for series in study.series)
    return [f"`until: settled` made {runs} runs an agent."]


def cautions(study: Study) -> list[str]:
    """What a reader must know before trusting the numbers."""
    notes = [study.shortfall] if study.shortfall else []
    for group in study.groups:
        setting = group[0].setting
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
            return f"its own noise could explain the lead of {leader.name} over {series.name}"
    return None
