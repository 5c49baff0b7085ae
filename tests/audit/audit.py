"""Holding a study's traces and tables to the reference."""

from itertools import product

import numpy as np
import pandas as pd

from bandit_sim import run, trace
from bandit_sim.engine.arena import copy_parts
from bandit_sim.engine.hooks import hooks_of
from bandit_sim.engine.loop import Streams
from tests.audit import own_measures
from tests.audit.reference import tables
from tests.audit.reference.evidence import Evidence
from tests.audit.reference.lists import ListTask
from tests.audit.reference.task import Task, by_arm, follow
from tests.audit.reference.world import World
from tests.helpers import job_of

# These depend on the luck of a log, or number its tests; other tests hold them to account.
UNAUDITED = {"agent", "run", "horizon", "label", "test", "reward_rate_low", "reward_rate_high"}
UNAUDITED |= own_measures.COLUMNS  # which `_check_own_measures` checks


def audit(config, products_draws):
    """Raises AssertionError if any run or table is not as the manual says."""
    own_measures.register()
    results, world, evidence = (
        run(config, compiled=False, workers=1),
        World(config["environment"]),
        Evidence(),
    )
    runs, rows = [], []
    for number in range(config["runs"]):
        tasks, own = _follow_run(config, world, results, number, products_draws)
        runs.append(tasks)
        rows.append(own)
        for task, _ in tasks:
            evidence.log_wealth.update(task.evidence.log_wealth)
            for error in task.rounding_errors():
                evidence.deviation("rounded rewards", error)
    evidence.check()
    _agree(results.summary, [tables.summary(pd.DataFrame(map(tables.run_row, rows)))])
    _agree(results.curves, tables.curves(runs, config["horizon"]))
    arms = results.arms.dropna()
    if world.cvar and not world.tests:  # see `_merits`
        arms = None if "tasks" in config else arms.drop(columns="worth")
    if arms is not None:
        expected = tables.arms([task for run in runs for task in run])
        if "superior_most" in expected:
            reported = arms.superior_rate.to_numpy()
            expected["superior_rate"] = reported.clip(
                expected.superior_least, expected.superior_most
            )
        _agree(arms, expected)
    if "tasks" in config:
        _agree(results.tasks, _by_task(runs, rows, results.tasks))


def _follow_run(config, world, results, number, products_draws):
    """Each task with its merits, and each task's row."""
    steps = trace(config, run=number, compiled=False)
    _check_what_was_compared(config, steps)
    row, choices, weights = results.runs.iloc[number], [], None
    stops = results.stops[results.stops.run == number]
    by_task = [own for _, own in steps.groupby(steps.get("task", 0 * steps.step))]
    _check_own_measures(by_task, row)
    for own in by_task:
        arms = by_arm(own, "true_mean").shape[1]
        kind, reported = ListTask if world.slots > 1 else Task, _reported(row, stops[:arms])
        tasks = follow(kind, config, world, own, reported, weights, products_draws)
        merits = _merits(config, world, own, number)
        choices.append(
            [(task, merits, one) for task in tasks for one in tables.task_rows(task, merits)]
        )
        if getattr(tasks[0].beliefs, "mixture", {}).get("shared") == "tasks":
            weights = tasks[0].beliefs.weights[0]
        if world.kind != "replay":
            lost = tasks[0].lost(tables.gaps_of(merits, tasks[0].there))
            assert np.allclose(own.regret, lost), "the traced regrets are not the gaps"
    if world.kind != "replay":
        assert np.allclose(steps.cumulative_regret, steps.regret.cumsum())
    faults = []
    for picked in product(*choices):
        rows = [one for *_, one in picked]
        if not (fault := _differences(results.runs[number : number + 1], [tables.run_row(rows)])):
            if len(stops):
                expected = tables.stops(picked[0][0])
                _agree(stops[: len(expected)][list(expected)], expected)
            return [one[:2] for one in picked], rows
        faults.append(fault)
    raise AssertionError(f"run {number}: {faults}")


def _check_own_measures(by_task, row):
    if len(by_task) > 1 and "sample_size" in row:
        return  # the table does not tell where each task's test ended
    found = [own_measures.of_task(own, row.get("sample_size", np.inf)) for own in by_task]
    assert np.allclose(row[[*own_measures.NAMES]].astype(float), np.mean(found, axis=0))


def _check_what_was_compared(config, steps):
    """Wherever a trace shows draws or scores, the arm that was pulled has the best of them."""
    sign = -1 if config["environment"].get("best") == "lowest" else 1
    kind = config["agents"][0]["type"]
    if kind == "epsilon_greedy" and config["feedback"].get("batch", 1) >= 20:
        return  # a batch that is played at once shows the scores of its random pulls too
    for name, merit in (("draw", sign), ("score", 1)):
        if f"{name}_0" in steps and not (name == "draw" and "plugin" in kind):
            merits = merit * steps.filter(regex=rf"^{name}_\d+$").to_numpy()
            is_shown = ~np.isnan(merits).all(axis=1)
            pulled = merits[np.arange(len(steps)), steps.arm][is_shown]
            assert (pulled >= np.nanmax(merits[is_shown], axis=1) - 1e-9).all(), name


def _reported(row, stops):
    if not len(stops):
        return None
    found = {name: row[name] for name in ("stop_step", "futile", "equivalent")}
    return found | {"dropped_at": stops.dropped_at.to_numpy(), "arm": stops.chosen.argmax()}


def _merits(config, world, steps, number):
    """A trace cannot tell the CVaR of drawn arms, so those gaps are taken as given."""
    means = by_arm(steps, "true_mean")
    if (merits := world.merits(means)) is not None:
        return merits
    bandit = job_of(config).scenario.bandit
    bandit = bandit.sizes[bandit.draw_sizes(0, np.array([number]))[0]] if bandit.sizes else bandit
    arms, streams, merits = copy_parts(bandit.environment), Streams.create(1), []
    with np.errstate(all="ignore"):
        streams.seed(0, number, 0)
        arms.start(streams.environment)
        for step in range(len(means)):
            whole = arms.environment if "identity_0" in steps else arms
            merits.append([-whole.gap(arm) for arm in range(means.shape[1])])
            for change in hooks_of(arms):
                change.between_steps(step + 1, None)
    return np.array(merits)


def _by_task(runs, rows, reported):
    regrets = pd.DataFrame([[one["regret"] for one in own] for own in rows])
    columns = {"task": regrets.columns, "regret_mean": regrets.mean(), "regret_se": regrets.sem()}
    if "true_weight_mean" in reported:  # which component was true is not traced
        weights = np.array([[task.beliefs.weights[0] for task, _ in run] for run in runs])
        for true in product(range(weights.shape[2]), repeat=len(runs)):
            own = pd.DataFrame(weights[np.arange(len(runs)), :, true])
            columns |= {"true_weight_mean": own.mean(), "true_weight_se": own.sem()}
            if np.allclose(own.mean(), reported.true_weight_mean):
                break
    return columns


def _differences(table, expected):
    """By column. One that the reference lacks must be blank, so a new one cannot slip by."""
    expected, found = pd.DataFrame(expected), {}
    for name in set(table) - UNAUDITED:
        own, right = table[name].to_numpy(float), np.array(expected.get(name, np.nan), float)
        if not np.allclose(own, right, rtol=1e-7, atol=1e-7, equal_nan=True):
            found[name] = own, right
    return found


def _agree(table, expected):
    assert not _differences(table, expected), _differences(table, expected)
