"""Each arm against a control: the difference, the ratio, and the chance of beating it."""

import math
from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.posteriors.best_arm.summary import default_draws
from bandit_sim.posteriors.lift.integrated import IntegratedLift
from bandit_sim.posteriors.lift.sampled import SampledLift, draw_worths, pick_components, quantiles
from bandit_sim.posteriors.models import Model


class Lifts(NamedTuple):
    """Each field has a value for each arm. A standard error is the largest of those of its
    estimate and its interval's ends, and 0 for quadrature."""

    lift: Floats
    lift_low: Floats
    lift_high: Floats
    relative_lift: Floats  # the median of the lift over the control's worth
    relative_lift_low: Floats
    relative_lift_high: Floats
    prob_beats_control: Floats
    lift_se: Floats
    relative_lift_se: Floats
    prob_beats_control_se: Floats


def lifts(model: Model, control: int, mass: float, draws: int | None, seed: int) -> Lifts:
    """Compare the arms whose beliefs are the rows of `model.prior` with one of them."""
    levels, worths = np.array([1 - mass, 1, 1 + mass]) / 2, model.worths(model.prior)
    compare: SampledLift | IntegratedLift
    if len(model.grid) > 2 or model.worth.cvar:
        compare = SampledLift(model, control, levels, draws or default_draws(model), seed)
    else:
        compare = IntegratedLift(model, control, levels)
    own = [0.0] * 5 + [math.nan] + [0.0] * 3
    rows = [own if arm == control else compare.row(arm) for arm in range(len(worths))]
    return Lifts(worths - worths[control], *np.transpose(rows))


def worth_intervals(model: Model, mass: float, draws: int | None, seed: int) -> dict[str, Floats]:
    """Give the ends of a central interval of each arm's CVaR or its rate times its price."""
    levels, arms = np.array([1 - mass, 1 + mass]) / 2, len(model.prior)
    if model.worth.cvar:
        rng, count = np.random.default_rng(seed), draws or default_draws(model)
        found = [
            quantiles(draw_worths(model, arm, pick_components(model, arm, count, rng), rng), levels)
            for arm in range(arms)
        ]
        ends, errors = np.array([one[0] for one in found]).T, np.array([one[1] for one in found])
    else:
        beliefs, errors = model.marginals(model.prior), np.zeros(arms)
        ends = np.array([beliefs.quantile(level) for level in levels]) * model.worth.prices
    return {"worth_low": ends[0], "worth_high": ends[1], "worth_se": errors}
