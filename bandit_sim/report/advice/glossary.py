"""The small print of the report's first screen: what was simulated, and what its words mean."""

from bandit_sim.inference.series import Study
from bandit_sim.report.advice import words
from bandit_sim.report.advice.parts import Advice
from bandit_sim.report.formatting import count_range, listed

_KINDS = {  # the agents that a newcomer is likeliest to meet
    "thompson": "favours what looks best so far, and keeps trying what still might be",
    "uniform": "splits evenly",
    "greedy": "always takes the option that looks best so far",
    "epsilon_greedy": "mostly takes the option that looks best, and sometimes one at random",
    "allocation": "sets the options' shares for each batch",
}
_TERMS = {
    "prior": "A prior is what is assumed of each option before any results: its mean is the guess, "
    "and its strength is how much data that guess counts for.",
    "false winner": "A false winner is an option that is declared the best, and is not better.",
    "stopping threshold": "The stopping threshold is how sure a test must be before it stops.",
    "settings": "A setting is one of the cases that were simulated.",
    "arms": "An arm is an option.",
    "90% ranges": "A 90% range is one that a method is 90% sure of.",
    "spread of the draws": "A spread of the draws below 1 makes it explore less.",
}


def size(study: Study) -> str:
    def span(name: str) -> str:
        return count_range(getattr(scenario, name) for scenario in study.manifest.scenarios)

    tasks = "" if span("tasks") == "1" else f"{span('tasks')} rounds of "
    test = f"{tasks}{span('horizon')} {study.naming.units.step}"
    made = "Every possible run is counted" if study.is_exact else f"There are {span('runs')} runs"
    return f"A run is one simulated test, which shares {test} among {span('arms')} options. {made}."


def small_print(study: Study, advice: Advice) -> str:
    text = " ".join(
        [*advice.lines(), *(bar.name for bar in (advice.chart.bars if advice.chart else ()))]
    )
    by_kind: dict[str, dict[str, None]] = {}
    for series in study.groups[0] if study.groups else ():
        name = words.name(study, series, with_settings=False)
        if name in text and (kind := words.type_of(study, series.entry.agent)) in _KINDS:
            by_kind.setdefault(kind, {})[name] = None
    lines = ["The methods of choosing among the options are named in quotes."] * bool(advice.action)
    lines += [
        f"{'Each of ' * (len(names) > 1)}{listed(names)} {_KINDS[kind]}."
        for kind, names in by_kind.items()
    ]
    lines += [meaning for term, meaning in _TERMS.items() if term in text]
    return words.joined([*lines, _assumption(study)])


def _assumption(study: Study) -> str:
    environment = study.manifest.config.get("environment", {})
    if environment.get("type") == "table" and environment.get("truth", "observed") == "observed":
        return (
            "The table's rates are taken as true. Some of their spread is luck, so real gains are "
            "likely to be smaller."
        )
    return "All of this holds only as far as real options behave like the simulated ones."
