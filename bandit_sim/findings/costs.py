"""What an agent gives up for its lead. A cost must pass the runs' noise, and be large enough to
matter."""

from bandit_sim.findings.finding import Finding, Kind, Sureness
from bandit_sim.findings.inference import rows
from bandit_sim.findings.inference.estimates import WORST_RUNS, difference, of_column
from bandit_sim.findings.inference.rows import ByScenario
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.simulation.measures.criteria import is_share
from bandit_sim.simulation.measures.table import CREDIBLE_MASS

# Each column, the gravest first, with the sign of a change for the worse.
_COSTS = {
    "power": -1,
    "regret_mean": 1,
    WORST_RUNS: 1,
    "right_choice_rate": -1,
    "coverage_mean": -1,
}
_LEAST_SHARE, _LEAST_RISE = 0.03, 0.1  # that matters: in a share, and relative to any other figure
_FEWEST_RUNS = 100  # with fewer, the worst runs are too few for Student's interval
_MOST_COSTS = 2


def costs(study: Study, own: ByScenario, rival: ByScenario, chosen_for: str) -> list[Finding]:
    """Give the gravest costs, each in the scenario where it is largest."""
    names = [name for name in _COSTS if name != chosen_for]
    if chosen_for in ("regret_mean", "reward_mean"):
        names = [name for name in names if name != "regret_mean"]
    if chosen_for == "wrong_choice_rate":
        names.remove("right_choice_rate")
    error, found = (1 - study.manifest.confidence) / (len(_COSTS) * len(own)), []
    for name in names:
        each = (cost(*pair, name, error) for pair in zip(own, rival, strict=True))
        found += sorted(filter(None, each), key=lambda one: -abs(one.estimate.value))[:1]
    return found[:_MOST_COSTS]


def cost(own: Series, rival: Series, name: str, error: float) -> Finding | None:
    is_exact = own.scenario.is_exact
    if not rows.has_column([own, rival], name):
        return None
    if name == WORST_RUNS and not is_exact and min(own.runs, rival.runs) < _FEWEST_RUNS:
        return None
    sign, values = _COSTS[name], [of_column(one, name, 1 - error).value for one in (own, rival)]
    if name == "coverage_mean":  # more than is promised is no gain
        size = min(values[1], CREDIBLE_MASS) - values[0]
    else:
        size = sign * (values[0] - values[1])
    if not size > (_LEAST_SHARE if is_share(name) else _LEAST_RISE * abs(values[1])):
        return None
    estimate = difference(own, rival, name, error)
    if not min(sign * estimate.low, sign * estimate.high) > 0:
        return None
    return Finding.about(
        Kind.COST,
        [own],
        name,
        estimate=estimate,
        sureness=Sureness.EXACT if is_exact else Sureness.APPROXIMATE,
        rival=rival.label,
        values=tuple(values),
    )
