"""Moving what an agent has learnt into parts that are built for other arms.

The new parts then hold what they would, had they had these arms and their rewards from the start.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from bandit_sim.agents.problem import Problem
from bandit_sim.base.arrays import Floats
from bandit_sim.live import statistics
from bandit_sim.posteriors.mixture_model import components_of, shares_a_component
from bandit_sim.simulation.builder import Built

# Sums over an arm's rewards: each with the statistic that counts those, and the rewards' power.
_SUMS = {
    "reward_totals": ("pulls", 1),
    "squared_rewards": ("pulls", 2),
    "arm_log_weights": ("arm_weighted_pulls", 1),
}


def carry_over(old: Built, new: Built, steps: int, blank: int | None = None, lost: int = 0) -> None:
    """Fill in a fresh agent that has the old one's places, and perhaps one more. The place `blank`
    is that of an arm that has just come, or that has gone and taken `lost` rewards with it."""
    before: dict[str, Any] = {"rewards_seen": steps + lost} | statistics.save(old)
    before = _without(before, lost)
    if before.get("exploring_round_pulled") == old.problem.arms:  # so a new round is due, for all
        before["exploring_round_pulled"] = new.problem.arms
    before |= _repriced(before, old.problem, new.problem, "posterior" not in new.watches)
    model, after = new.problem.model, statistics.save(new)
    of_posterior = model.statistics(model.mirror(_posterior(old, new, blank)))
    for name, fresh in after.items():
        if name in of_posterior:
            after[name] = of_posterior[name].clip(-statistics.LARGEST).tolist()
        elif name in before:
            is_list = isinstance(fresh, list)
            after[name] = before[name] + fresh[len(before[name]) :] if is_list else before[name]
    statistics.restore(new, after, steps)
    for part in statistics.parts_with(new, "take_over"):
        part.take_over(*statistics.parts_with(old, "take_over"), blank)


def _posterior(old: Built, new: Built, blank: int | None) -> Floats:
    model, learnt = new.problem.model, old.posterior.watches()["posterior"]
    kept, before = [place for place in range(len(learnt)) if place != blank], old.problem.model
    has_other_components = learnt.shape[1] != model.prior.shape[1]
    if has_other_components or (blank is not None and shares_a_component(model)):
        seen = components_of(replace(before, prior=before.mirror(learnt))) - components_of(before)
        counts = np.zeros((new.problem.arms, len(model.grid)))
        counts[kept] = seen[kept, 0].clip(0)
        return model.mirror(model.after(counts).prior)
    state = model.unpulled(learnt, new.problem.arms)
    state[kept] = learnt[kept]
    return state


def _without(saved: dict[str, Any], lost: int) -> dict[str, Any]:
    """Take an arm's rewards off the agent's clocks. A window's is its place in a ring."""
    clocks = {"pulls_made"} | (set() if "window_arms" in saved else {"rewards_seen"})
    return saved | {name: max(saved[name] - lost, 0) for name in clocks & saved.keys()}


def _repriced(saved: dict[str, Any], old: Problem, new: Problem, rescales: bool) -> dict[str, Any]:
    """Rewards are mirrored and rescaled by the highest price, which may have changed."""
    if not old.model.worth.prices or old.rewards.high == new.rewards.high:
        return {}

    def seen(problem: Problem, rescales: bool) -> Floats:
        """Give a failure and a sale as the agent sees them, by arm."""
        top, paid = problem.rewards.high, np.outer([0, 1], old.prices)
        return problem.model.worth.oriented(paid, lambda paid: top - paid) / (
            top if rescales else 1
        )

    found, (failure, sale), now = {}, seen(old, rescales), seen(new, rescales)
    for name, (counter, power) in _SUMS.items():
        if name in saved:
            pulls = np.array(saved[counter])
            sales = (saved[name] - pulls * failure**power) / (sale**power - failure**power)
            sales = np.where(np.isclose(sales, sales.round(), 1e-9, 1e-9), sales.round(), sales)
            found[name] = ((pulls - sales) * now[0] ** power + sales * now[1] ** power).tolist()
    if "atom_shortfalls" in saved:
        then, now = (
            one.rewards.high - seen(one, False)[:, saved["atom_arms"]] for one in (old, new)
        )
        shortfalls = np.where(saved["atom_shortfalls"] == then[1], now[1], now[0])
        found["atom_shortfalls"] = shortfalls.clip(0).tolist()
    return found
