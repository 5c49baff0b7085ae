"""The page's small print: what was simulated, what its words mean, and what it assumes."""

from bandit_sim.inference.series import Study
from bandit_sim.report.formatting import count_range, format_number

_MOST = 8  # lines of one kind


def definitions(study: Study) -> str:
    scenarios = study.manifest.scenarios

    def span(name: str) -> str:
        return count_range(getattr(scenario, name) for scenario in scenarios)

    tasks = "" if span("tasks") == "1" else f"{span('tasks')} tasks of "
    steps = f"{span('horizon')} {study.naming.units.step}"
    arms = f"{span('arms')} arms"
    if tests := scenarios[0].tests:
        arms = f"the arms of one of {tests:,} tests"
    runs = count_range(series.runs for series in study.series) if study.series else "no"
    made = "Every possible run is counted" if study.is_exact else f"Each agent has {runs} runs"
    lines = [f"In a run, an agent shares {tasks}{steps} among {arms}. {made}."]
    if any(series.has("regret") for series in study.series):
        lines.append("Regret is how far a run falls short of always playing the best arm.")
    if any(series.has("wrong") for series in study.series):
        lines.append(
            "A false winner is declared though it is no better; power is the share of runs that "
            "declare a true one."
        )
    return " ".join(lines)


def assumptions(study: Study) -> list[str]:
    scenarios = study.manifest.scenarios
    lines = [*filter(None, dict.fromkeys(one.worth.words for one in scenarios))]
    for is_cascade, how in ((False, "all pay"), (True, "are met in order up to the first success")):
        if sizes := [
            one.slots for one in scenarios if one.slots > 1 and one.is_cascade == is_cascade
        ]:
            lines.append(
                f"A step plays a list of {count_range(sizes)} arms, which {how}. Regret is "
                "against the best list."
            )
    truths = {first.scenario.truth: first.setting for first, *_ in reversed(study.groups)}
    if len(truths) > 1:  # the verdict has the only one
        lines += [
            f"With {setting}: {truth}" for truth, setting in reversed(truths.items()) if truth
        ][:_MOST]
    guesses = {first.gap_bound for first, *_ in study.groups if first.gap_bound.basis}
    return lines + [
        f"To allow for rare runs, arms are taken to differ by at most "
        f"{format_number(one.gap)}: {one.basis}."
        for one in sorted(guesses, key=lambda one: -one.gap)[:1]
    ]
