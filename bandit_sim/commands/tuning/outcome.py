"""What a search leaves for the report: its best values, their surroundings, and its candidates."""

from itertools import combinations, product
from typing import Literal

import numpy as np
from scipy.stats import qmc

from bandit_sim.base.arrays import Floats
from bandit_sim.commands.tuning.landscape import Candidate, Landscape
from bandit_sim.commands.tuning.space import Space, beta_numbers
from bandit_sim.simulation.job import Job
from bandit_sim.studies.config.paths import get
from bandit_sim.studies.naming import Naming
from bandit_sim.studies.storage.manifest import NEAR_BEST, SearchedKey, Slice

_EDGE = 0.02  # of a range
_TICKS = 33
_MOST_MARKS = 8

_NEAR_TARGET = 0.1  # of the target: the width of the region that seems as good


def searched_keys(landscape: Landscape, best: Floats) -> list[SearchedKey]:
    space, target = landscape.space, landscape.space.settings.target
    places = np.vstack([best, landscape.pool, qmc.Sobol(len(best), rng=0).random(4096)])
    losses = landscape.loss_at(places)
    room = NEAR_BEST * abs(losses[0]) + losses[0] if target is None else _NEAR_TARGET * abs(target)
    near = places[losses <= max(room, losses[0])]
    keys = []
    for one, share, shares in zip(space.dimensions, best, near.T, strict=True):
        edge: Literal["low", "high"] | None = None
        if not _EDGE < share < 1 - _EDGE:
            edge = "low" if share < 0.5 else "high"
        keys.append(
            SearchedKey(
                name=one.name,
                low=one.span.low,
                high=one.span.high,
                scale=one.scale,
                best=one.value(share),
                near_best=(one.value(shares.min()), one.value(shares.max())),
                edge=edge,
                label=space.figures.labels.get(one.name, "") if space.figures else "",
            )
        )
    return keys


def slices(landscape: Landscape, best: Floats) -> list[Slice]:
    shares, dimensions, found = np.linspace(0, 1, _TICKS), landscape.space.dimensions, []
    for keys in combinations(range(len(best)), min(len(best), 2)):
        places = np.tile(best, (_TICKS ** len(keys), 1))
        places[:, keys] = list(product(shares, repeat=len(keys)))
        ticks = [dimensions[key].span.at(shares, dimensions[key].scale).tolist() for key in keys]
        measures = landscape.measures(places)
        values = _rounded(landscape.combined(measures))
        by_target = [*map(_rounded, measures)] if landscape.space.settings.targets else []
        found.append(Slice(keys=list(keys), ticks=ticks, values=values, by_target=by_target))
    return found


def _rounded(numbers: Floats) -> list[float]:
    return [float(f"{number:.5g}") for number in numbers]


def _measured(space: Space, candidate: Candidate) -> dict[str, float]:
    if not space.settings.targets:
        return {
            space.measure: float(candidate.estimates.mean()),
            "se": float(candidate.errors.mean()),
        }
    found: dict[str, float] = {}
    for aim, estimate, error in zip(space.aims, candidate.estimates, candidate.errors, strict=True):
        name = f"{aim.measure} in scenario {aim.scenario}"
        found |= {name: float(estimate), f"se of {name}": float(error)}
    return found


def candidate_rows(landscape: Landscape, tried: list[Candidate]) -> list[dict[str, int | float]]:
    """List the candidates, best first once smoothed. Over scenarios, `se` is the mean standard
    error."""
    space = landscape.space
    places = np.array([space.point(one.values) for one in tried])
    smoothed = landscape.combined(landscape.measures(places))
    return [
        tried[at].values
        | {
            "runs": len(tried[at].runs),
            **_measured(space, tried[at]),
            "smoothed": float(smoothed[at]),
        }
        for at in np.argsort(landscape.loss(smoothed), kind="stable")
    ]


def marks(space: Space) -> dict[str, list[float]]:
    """The true prior of each scenario, and the config's unswept agents of the tuned one's type."""
    plan, found = space.own_plan, {}
    naming = Naming(space.figures.labels if space.figures else {})
    kind = space.first_plan.jobs[0].job.agent.type
    for planned in plan.jobs:
        if planned.job.agent.type == kind and planned.scenario == 0 and not planned.swept:
            found[planned.name] = [
                _setting(space, at, planned.job) for at in range(len(space.dimensions))
            ]
    for scenario in plan.scenarios:
        model = scenario.scenario.bandit.true_model
        numbers = beta_numbers(model) if model else {}
        names = [one.place[-1] if one.place[2:-1] == ("prior",) else "" for one in space.dimensions]
        if numbers.keys() & names:
            values = "; ".join(naming.value(*pair) for pair in scenario.swept.items())
            label = f"true prior: {values}" if values else "true prior"
            found[label] = [numbers.get(str(name), np.nan) for name in names]
    return dict(list(found.items())[:_MOST_MARKS])


def _setting(space: Space, dimension: int, job: Job) -> float:
    place = space.dimensions[dimension].place
    if place[2:-1] == ("prior",) and place[-1] in (numbers := beta_numbers(job.problem.model)):
        return numbers[str(place[-1])]
    value = get(space.own_plan.resolved | {"agents": [job.agent.as_data()]}, place)
    return value if isinstance(value, int | float) else np.nan
