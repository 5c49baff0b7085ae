"""A job's block, from the distribution of its runs.

It has one "run", whose measures are their expectations. A column of the summary that is not such a
mean is stored as `exact.NAME`.

Each way in which a run can end becomes one row of a record, with a probability. The measures then
read it as they would a simulated run.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.stopping.looks import Looks
from bandit_sim.agents.stopping.settings import BEST
from bandit_sim.agents.stopping.wrappers import Outcome
from bandit_sim.base.arrays import Floats, Ints
from bandit_sim.engine.compiler import native
from bandit_sim.engine.ledger import Totals
from bandit_sim.engine.loop import Control
from bandit_sim.simulation.exact.policy import Layer, Policy, choose, push
from bandit_sim.simulation.exact.truth import DrawnRates, Fixed, Sums, truth_of
from bandit_sim.simulation.job import Job
from bandit_sim.simulation.measures import table
from bandit_sim.simulation.measures.blocks import Block
from bandit_sim.simulation.measures.record import Record
from bandit_sim.simulation.measures.statistics import ExactDistribution
from bandit_sim.simulation.measures.table import measure_named


class Ending(NamedTuple):
    """The runs that end their test at one step, on one arm."""

    step: int
    arm: int
    by_rule: bool
    pulls: Ints  # by slab, up to that step
    sums: Sums

    def pulls_at(self, step: int) -> Ints:
        return self.pulls + (step - self.step) * (np.arange(self.pulls.shape[1]) == self.arm)


def distributions_of_measures(
    endings: Iterable[Ending], job: Job, truth: Fixed | DrawnRates
) -> dict[str, ExactDistribution]:
    """A row's rewards, and its gaps if the arms are drawn, are only means. So the distribution of a
    measure of those has the right mean, but too little spread."""
    pieces: dict[str, list[ExactDistribution]] = {}
    for ending in endings:
        record, masses = _record(ending, job, truth)
        for measure in table.MEASURES:
            if measure.can_be_exact and record.has(*measure.needs):
                distribution = ExactDistribution.of(np.array(measure.by_run(record), float), masses)
                pieces.setdefault(measure.name, []).append(distribution)
    return {
        name: ExactDistribution.of(*np.concatenate(distributions, axis=1))
        for name, distributions in pieces.items()
    }


def _record(ending: Ending, job: Job, truth: Fixed | DrawnRates) -> tuple[Record, Floats]:
    masses, gaps = truth.cases(ending.sums)
    slabs, cases = np.nonzero(masses)
    gaps, paid = gaps[slabs, cases], ending.sums.paid[slabs] / ending.sums.mass[slabs, None]
    pulls = ending.pulls_at(job.problem.horizon)[slabs]
    totals = Totals.array_of(len(slabs))
    for name, by_arm in (("regret", gaps), ("reward", paid), ("best_pulls", gaps == 0)):
        totals[name] = (pulls * by_arm).sum(axis=1)
    standing = np.broadcast_to(np.arange(job.problem.arms) == ending.arm, pulls.shape)
    finals = {"curves": totals[:, None], "pulls": pulls, "gaps": gaps, "standing": standing}
    if job.stop:
        outcome = Outcome.array_of(len(slabs))
        if ending.by_rule:
            outcome["step"], outcome["decision"], outcome["arm"] = ending.step, BEST, ending.arm
        finals |= {"stop": outcome[:, None], "stop_gaps": gaps, "stop_pulls": ending.pulls[slabs]}
        finals["stop_rewards"] = ending.pulls[slabs] * paid
    return job.record(np.arange(len(slabs)), finals), masses[slabs, cases]


def evaluate(job: Job, control: Control) -> Block:
    """Give the block, which is empty if the work was called off."""
    scenario, arms, worth = job.scenario, job.problem.arms, job.problem.model.worth
    truth, policy, prices = truth_of(job), Policy.create(job), worth.price_by_arm(arms)
    layer, now = Layer(np.zeros((1, arms), np.int64)), np.ones(1)
    endings: list[Ending] = []
    curves, pulls, reward_variance = [], [np.zeros(arms)], np.nan

    looks = Looks.create(*job.stop.all_steps(scenario.horizon) if job.stop else ())
    last_look = job.stop.last_look(scenario.horizon) if job.stop else scenario.horizon

    def end(step: int, look: int) -> None:
        chosen = np.zeros((arms, len(now)))
        native(choose, policy, look, layer.slabs, now, chosen)
        for arm, masses in enumerate(chosen):
            endings.append(
                Ending(step, arm, look > 0, layer.pulls, truth.sums(layer, masses, True))
            )

    for step in range(1, scenario.horizon + 1):
        if control.cancelled:
            return {}
        following, targets = layer.following()
        earlier, now = now, np.zeros(following.states)
        native(push, policy, truth.rates, layer.slabs, targets, earlier, now)
        layer, is_last = following, step == scenario.horizon
        control.steps_done = int(step ** (2 * arms) / scenario.horizon ** (2 * arms - 1))
        if step >= scenario.horizon - 1:
            ended = (one.sums.mass @ one.pulls_at(step) for one in endings)
            pulls.append(layer.by_slab(now) @ layer.pulls + sum(ended))
        if step in scenario.checkpoints:
            curves.append(_totals(layer.pulls, truth.sums(layer, now, False)))
        if is_last and not job.stop:
            rewards = layer.rewards(prices)
            reward_variance = float(now @ (rewards - now @ rewards) ** 2)
        for look in (step, step + 1) if is_last else (step,):
            if looks.next_from(look) == look:
                end(step, look)
            if look == last_look:
                end(step, 0)
    regret, reward, best = np.transpose(curves) + _after_endings(endings, scenario.checkpoints)
    step_regret = np.diff(regret, prepend=0) / np.diff(scenario.checkpoints, prepend=0)
    by_step = {"regret": regret, "reward": reward, "step_regret": step_regret}
    return _measures(endings, job, truth) | {
        "run.run": np.zeros(1, np.int64),
        "first.steps": scenario.checkpoints,
        "sum.best": best,
        "sum.means": truth.means,
        "sum.merits": worth.sign * prices * truth.means,
        "sum.pulls": pulls[-1],
        "sum.last": pulls[-1] - pulls[-2],
        "exact.reward_sd": np.array(np.sqrt(reward_variance)),
        **{f"curve.{name}": np.array([mean, 0 * mean]) for name, mean in by_step.items()},
    }


def _totals(pulls: Ints, sums: Sums) -> Floats:
    """Sum the regret, the reward and the pulls of a best arm."""
    return np.array([(pulls * one).sum() for one in (sums.gaps, sums.paid, sums.is_best)])


def _after_endings(endings: list[Ending], checkpoints: Ints) -> Floats:
    """Give what runs that have stopped add to the curves. Each adds the same at every step."""
    added = np.zeros((3, len(checkpoints)))
    for one in endings:
        start = _totals(one.pulls, one.sums)
        slope = _totals(one.pulls_at(one.step + 1), one.sums) - start
        since = checkpoints - one.step
        added += (since > 0) * (start[:, None] + slope[:, None] * since)
    return added


def _measures(endings: list[Ending], job: Job, truth: Fixed | DrawnRates) -> Block:
    block, horizon = Block(), job.problem.horizon
    for name, distribution in distributions_of_measures(endings, job, truth).items():
        block[f"run.{name}"] = np.array([distribution.mean])
        if name == "regret" and isinstance(truth, DrawnRates):
            square = sum(_squared_regret(one, horizon) for one in endings)
            block["exact.regret_sd"] = np.sqrt(np.maximum(square - distribution.mean**2, 0.0))
            continue
        for column in measure_named(name).columns:
            if column.of_distribution:
                block[f"exact.{column.name}"] = np.array(column.of_distribution(distribution))
    if job.stop:
        block["sum.stops"] = np.zeros(horizon + 1)
        for one in endings:
            block["sum.stops"][one.step] += one.by_rule * one.sums.mass.sum()
    return block


def _squared_regret(ending: Ending, horizon: int) -> float:
    pulls = ending.pulls_at(horizon)
    return np.einsum("si,sj,sij->", pulls, pulls, ending.sums.gap_products)
