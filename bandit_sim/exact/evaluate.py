"""A job's block, from the law of its runs.

It has one "run", whose measures are their expectations. A column of the summary that is not such a
mean is stored as `exact.NAME`.
"""

from typing import NamedTuple

import numpy as np

from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.compiler import native
from bandit_sim.engine.loop import Control
from bandit_sim.exact.layers import Layer
from bandit_sim.exact.policy import Chooser, Policy, choose, push
from bandit_sim.exact.truth import Drawn, Fixed, Sums, true_outcomes
from bandit_sim.simulation.job import Job
from bandit_sim.storage.blocks import Block

_QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}


class Ending(NamedTuple):
    """The runs that end their test at one step, on one arm."""

    step: int
    arm: int
    by_rule: bool
    pulls: Ints  # by slab, up to that step
    sums: Sums

    def pulls_at(self, step: int) -> Ints:
        return self.pulls + (step - self.step) * (np.arange(self.pulls.shape[1]) == self.arm)


def evaluate(job: Job, control: Control) -> Block:
    """Empty if it was called off."""
    scenario, arms, outcomes = job.scenario, job.problem.arms, true_outcomes(job)
    truth = Drawn(outcomes, scenario.horizon) if scenario.bandit.redrawn else Fixed(outcomes)
    policy, chooser = Policy.create(job), Chooser.create(job)
    layer, now = Layer(np.zeros((1, arms), np.int64)), np.ones(1)
    endings: list[Ending] = []
    curves, pulls, reward_variance = [], [np.zeros(arms)], np.nan

    def end(step: int, by_rule: bool) -> None:
        chosen = np.zeros((arms, len(now)))
        native(choose, chooser, by_rule, layer.slabs, now, chosen)
        for arm, masses in enumerate(chosen):
            endings.append(Ending(step, arm, by_rule, layer.pulls, truth.sums(layer, masses, True)))

    for step in range(1, scenario.horizon + 1):
        if control.cancelled:
            return {}
        following, targets = layer.following()
        earlier, now = now, np.zeros(following.states)
        native(push, policy, truth.rates, layer.slabs, targets, earlier, now)
        layer = following
        control.steps_done = int(step ** (2 * arms) / scenario.horizon ** (2 * arms - 1))
        if step >= scenario.horizon - 1:
            ended = (one.sums.mass @ one.pulls_at(step) for one in endings)
            pulls.append(layer.by_slab(now) @ layer.pulls + sum(ended))
        if step in scenario.checkpoints:
            curves.append(_totals(layer.pulls, truth.sums(layer, now, False)))
        if step == scenario.horizon and not job.stop:
            successes = layer.successes()
            reward_variance = float(now @ (successes - now @ successes) ** 2)
        if job.stop and (
            job.stop.looks_at(step) or (job.stop.final_look and step == scenario.horizon)
        ):
            end(step, True)
    end(scenario.horizon, False)
    regret, reward, best = np.transpose(curves) + _after_endings(endings, scenario.checkpoints)
    means = truth.means
    if scenario.bandit.worth.lowest:
        reward, means = scenario.checkpoints - reward, 1 - means
    widths = np.diff(scenario.checkpoints, prepend=0)
    by_step = {
        "regret": regret,
        "reward": reward,
        "step_regret": np.diff(regret, prepend=0) / widths,
    }
    by_run = {
        "regret": regret[-1],
        "reward": reward[-1],
        "best_arm_rate": best[-1] / scenario.horizon,
    }
    by_run |= _of_endings(endings, job, isinstance(truth, Drawn) or bool(np.ptp(means)))
    columns = _spread(endings, scenario.horizon, regret[-1], truth) | {
        "reward_sd": np.sqrt(reward_variance)
    }
    return {
        "run.run": np.zeros(1, np.int64),
        "first.steps": scenario.checkpoints,
        "sum.best": best,
        "sum.means": means,
        "sum.merits": scenario.bandit.worth.sign * means,
        "sum.pulls": pulls[-1],
        "sum.last": pulls[-1] - pulls[-2],
        **{f"run.{name}": np.array([value], float) for name, value in by_run.items()},
        **{f"curve.{name}": np.array([mean, 0 * mean]) for name, mean in by_step.items()},
        **{f"exact.{name}": np.array(value) for name, value in columns.items()},
        **(_of_stops(endings, scenario.horizon) if job.stop else {}),
    }


def _totals(pulls: Ints, sums: Sums) -> Floats:
    """Regret, reward and pulls of a best arm."""
    return np.array([(pulls * one).sum() for one in (sums.gaps, sums.means, sums.is_best)])


def _after_endings(endings: list[Ending], checkpoints: Ints) -> Floats:
    """What runs that have stopped add to the curves. Each adds the same at every step."""
    added = np.zeros((3, len(checkpoints)))
    for one in endings:
        start = _totals(one.pulls, one.sums)
        slope = _totals(one.pulls_at(one.step + 1), one.sums) - start
        since = checkpoints - one.step
        added += (since > 0) * (start[:, None] + slope[:, None] * since)
    return added


def _of_endings(endings: list[Ending], job: Job, arms_differ: bool) -> dict[str, float]:
    masses = np.array([one.sums.mass.sum() for one in endings])
    right = np.array([one.sums.is_best[:, one.arm].sum() for one in endings])
    found = {
        "simple_regret": sum(one.sums.gaps[:, one.arm].sum() for one in endings),
        "right_choice": right.sum(),
    }
    if not job.stop:
        return found
    by_rule, steps = np.array([(one.by_rule, one.step) for one in endings]).T
    stopped, true = masses @ by_rule, arms_differ * (right @ by_rule)
    paid = sum(_totals(one.pulls, one.sums)[1] for one in endings)
    return found | {
        "stop_step": masses @ (by_rule * steps) / stopped if stopped else np.nan,
        "wrong": max(stopped - right @ by_rule, 0.0),
        "true_winner": true,
        "false_winner": max(stopped - true, 0.0),
        "winner": stopped,
        "equivalent": 0.0,
        "futile": 0.0,
        "sample_size": masses @ steps,
        "sample_reward": masses @ steps - paid if job.scenario.bandit.worth.lowest else paid,
    }


def _spread(
    endings: list[Ending], horizon: int, mean: float, truth: Fixed | Drawn
) -> dict[str, float]:
    """Of the final regret. With fixed means, the pulls decide it, and so its whole law is known."""
    pulls = np.concatenate([one.pulls_at(horizon) for one in endings])
    if isinstance(truth, Drawn):
        products = np.concatenate([one.sums.gap_products for one in endings])
        square = np.einsum("si,sj,sij->", pulls, pulls, products)
        return {"regret_sd": np.sqrt(max(square - mean * mean, 0.0))}
    order = np.argsort(regrets := pulls @ truth.gaps)
    regrets, masses = regrets[order], np.concatenate([one.sums.mass for one in endings])[order]
    below = masses.cumsum()
    found = {f"regret_{name}": regrets[below.searchsorted(at)] for name, at in _QUANTILES.items()}
    worst = np.diff(np.maximum(below, 0.95), prepend=0.95) @ regrets / 0.05
    return found | {"regret_sd": np.sqrt(masses @ (regrets - mean) ** 2), "regret_worst5": worst}


def _of_stops(endings: list[Ending], horizon: int) -> Block:
    stops = np.zeros(horizon + 1)
    for one in endings:
        stops[one.step] += one.by_rule * one.sums.mass.sum()
    steps, by, never = np.arange(horizon + 1), stops.cumsum(), max(1 - stops.sum(), 0.0)
    size = stops @ steps + never * horizon
    columns = {
        "stop_rate": by[-1],
        "never_stopped_rate": never,
        "stop_step_median": by.searchsorted(0.5) if by[-1] >= 0.5 else np.nan,
        "stop_step_q95": by.searchsorted(0.95) if by[-1] >= 0.95 else np.nan,
        "sample_size_sd": np.sqrt(stops @ (steps - size) ** 2 + never * (horizon - size) ** 2),
    }
    return {"sum.stops": stops} | {f"exact.{name}": np.array(one) for name, one in columns.items()}
