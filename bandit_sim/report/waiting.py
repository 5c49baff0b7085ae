"""How much longer a live test will take, for a study that goes on from its counts."""

import numpy as np

from bandit_sim.inference.series import Series
from bandit_sim.names import LABEL_WIDTH, distinct
from bandit_sim.report.formatting import percent

PLANNED_SHARE = 0.8  # of the runs, that a planned wait should cover
_MOST_NAMED = 6  # arms


def is_waiting(series: Series) -> bool:
    return series.scenario.is_warm and series.has("stop_step")


def outlook(series: Series) -> str:
    share, median = series.stopped_by()[1][-1], series.wait(0.5)
    text = (
        f"Under {series.name}, {percent(share)} of runs reach a decision within "
        f"{series.scenario.horizon:,} more {series.naming.units.step}"
    )
    if median is None:
        text += ", so the median wait is longer than that."
    else:
        text += f", and the median wait is {median:,.0f}."
    *others, last = [f"{name} in {percent(won)}" for name, won in winners(series).items()] or [""]
    if not last:
        return text
    return f"{text} The winner is {', '.join(others)}{' and ' if others else ''}{last} of all runs."


def winners(series: Series) -> dict[str, float]:
    """Give the share of runs that each arm wins, by name, from the most."""
    if series.wins is None:
        return {}
    order = np.argsort(-series.wins, kind="stable")[: np.count_nonzero(series.wins)]
    names = distinct([*map(series.arm_name, range(len(series.wins)))], LABEL_WIDTH)
    found = {
        names[arm] if names.count(names[arm]) == 1 else f"{names[arm]} (arm {arm})": float(
            series.wins[arm]
        )
        for arm in order[:_MOST_NAMED]
    }
    rest = series.wins[order[_MOST_NAMED:]].sum()
    return found | ({"another arm": float(rest)} if rest else {})
