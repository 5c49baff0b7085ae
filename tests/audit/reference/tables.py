"""The rows that some followed runs should have in each table."""

import numpy as np
import pandas as pd
from scipy import stats

from tests.audit.reference.identification import best_sets

TOTALS = "regret", "reward"


def gaps_of(merits, there):
    """To the best arm that is there. One that is not has an infinite gap."""
    merits = np.where(there, merits, -np.inf)
    gaps = merits.max(axis=1, keepdims=True) - merits
    return np.where(gaps > 1e-12, gaps, 0.0)


def _among_highest(scores, values):
    """Averaged over the arms that tie."""
    return values[scores >= scores.max() - 1e-12].mean()


def task_rows(task, merits):
    """The measures of one task; several where a decision was too close to name."""
    steps, world, gaps = len(task.arms), task.world, gaps_of(merits, task.there)
    row = {"reward": task.paid.sum()} | task.post.backlog()
    if world.kind == "replay":
        rows = [row | {"events_used": steps, "reward_rate": task.paid.sum() / steps}]
    else:
        rows = [row | _of_gaps(task, gaps) | one for one in _of_recommendations(task, gaps)]
    if not task.stop:
        return rows
    return [row | _of_stop(task, ending, gaps) for row in rows for ending in task.endings]


def _of_gaps(task, gaps):
    lost, since = task.lost(gaps), task.horizon * 9 // 10
    late = np.where(task.there[-1], task.own_pulls(since=since), -1)
    row = {
        "regret": lost.sum(),
        "best_arm_rate": (lost == 0).mean(),
        "stuck": _among_highest(late, gaps[-1] > 0),
    }
    if task.world.slots > 1:
        row["stuck"] = (lost[since:] > 0).mean() > 0.5
    if task.world.has_newcomers:
        row |= _of_newcomers(task, gaps)
    if task.has_posterior:
        known, means = task.beliefs.has_mean() & task.there[-1], task.means[-1]
        row["bias"] = (task.beliefs.mean() - means)[known].mean() if known.any() else np.nan
        row["coverage"] = (np.abs(task.beliefs.cdf(means) - 0.5) <= 0.45)[task.there[-1]].mean()
    return row


def _of_recommendations(task, gaps):
    """A tie is averaged, unless the agent breaks it or it is for a place in a list."""
    standing, is_candidate, last = task.own_pulls(), np.array(task.ending.is_open), gaps[-1]
    if task.has_posterior:
        known, standing = task.beliefs.has_mean() & task.there[-1], task.beliefs.merit()
        is_candidate = is_candidate & known if (is_candidate & known).any() else is_candidate
    standing = np.where(is_candidate, standing, -np.inf)
    if task.stop_step:
        found = [gaps[task.stop_step - 1, ending.arm] for ending in task.endings]
    elif task.world.slots > 1:
        lists = best_sets({*range(len(last))}, standing, task.world.slots)
        found = [task.gap_of(one, -1, gaps) for one in lists]
    elif own := task.agent.recommended(task.beliefs, np.array(task.ending.is_open)):
        found = last[[*own]]
    else:
        averages = (_among_highest(standing, one) for one in (last, last == 0))
        return [dict(zip(("simple_regret", "right_choice"), averages, strict=True))]
    return [{"simple_regret": gap, "right_choice": gap == 0} for gap in set(found)]


def _of_newcomers(task, gaps):
    """One that is best when it comes is found by 15 pulls within 20 steps, if it is still best."""
    waits, identities = [], task.identities
    for came, arm in np.argwhere((np.diff(identities, axis=0) != 0) & (gaps[1:] == 0)):
        rows = np.flatnonzero(
            (task.arms == arm) & (identities[:, arm] == identities[came + 1, arm])
        )
        found = [row for early, row in zip(rows, rows[14:], strict=False) if row - early < 20]
        waits.append(next((row - came for row in found if gaps[row, arm] == 0), np.nan))
    waits = pd.Series(waits, dtype=float)
    found = {"newcomer_wait": waits.mean(), "never_found": waits.isna().mean()}
    return found | {"good_newcomers": len(waits)}


def _of_stop(task, ending, gaps):
    size = task.sample_size
    has_winner, gaps = ending.decision in ("best", "superior"), gaps[size - 1]
    row = {
        "stop_step": np.nan if ending.decision in (None, "undecided") else size,
        "winner": has_winner,
        "equivalent": ending.decision == "equivalent",
        "futile": ending.decision == "futile",
        "sample_size": size,
        "sample_reward": task.paid[:size].sum(),
    }
    if task.world.kind == "replay":
        return row
    is_true = ending.decision == "best" and gaps[ending.arm] == 0 and gaps.any()
    if ending.decision == "superior":
        lead = gaps[task.stop["control"]] - gaps[ending.arm]
        is_true = lead > task.stop["superior"]["margin"] + 1e-12
    bias = task.beliefs.mean() - task.means[size - 1]
    return row | {
        "wrong": has_winner and gaps[ending.arm] > 0,
        "true_winner": is_true,
        "false_winner": has_winner and not is_true,
        "winner_bias": bias[ending.arm] if has_winner else np.nan,
    }


def run_row(rows):
    """From its tasks' rows: regret and reward are summed, and all else is averaged over the tasks
    that have it."""
    tasks = pd.DataFrame(rows, dtype=float)
    return {name: own.sum() if name in TOTALS else own.mean() for name, own in tasks.items()}


def summary(runs):
    """From a frame with a row for each run."""
    row = {"runs": len(runs)}
    for name in runs:
        row |= {f"{name}_mean": runs[name].mean(), f"{name}_se": runs[name].sem()}
        row |= {f"{name}_sd": runs[name].std(), f"{name}_rate": runs[name].mean()}
    row |= {name: runs[name].mean() for name in ("best_arm_rate", "events_used") if name in runs}
    if "regret" in runs:
        levels = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}
        row |= {f"regret_{name}": runs.regret.quantile(level) for name, level in levels.items()}
        row["wrong_choice_rate"] = 1 - runs.right_choice.mean()
        row["regret_worst5"] = runs.regret.nlargest(-(-len(runs) // 20)).mean()
    else:
        row["reward_rate"] = runs.reward_rate.mean()
    return row | (_of_stops(runs) if "stop_step" in runs else {})


def _of_stops(runs):
    stopped, margin = runs.stop_step.notna(), stats.norm.ppf(0.975) * runs.sample_size.sem()
    row = {"stop_rate": stopped.mean(), "never_stopped_rate": 1 - stopped.mean()}
    row["sample_size_low"] = runs.sample_size.mean() - margin
    row["sample_size_high"] = runs.sample_size.mean() + margin
    for name, level in (("median", 0.5), ("q95", 0.95)):
        step = np.quantile(runs.stop_step.fillna(np.inf), level, method="inverted_cdf")
        row[f"stop_step_{name}"] = step if np.isfinite(step) else np.nan
    rates = {"power": "true_winner", "false_winner_rate": "false_winner"}
    rates |= {"equivalence_rate": "equivalent", "futility_rate": "futile"}
    for column, name in rates.items():
        if name in runs:
            ends = stats.binomtest(int(runs[name].sum()), len(runs)).proportion_ci()
            row |= {column: runs[name].mean(), f"{column}_low": ends[0], f"{column}_high": ends[1]}
    return row


def curves(runs, horizon):
    """From each run's list of (task, merits), where every step is a checkpoint."""

    def by_run(of_task):
        padded = [[np.pad(one, (0, horizon - len(one))) for one in of_task(run)] for run in runs]
        return np.sum(padded, axis=1)

    def lost(run):
        return [task.lost(gaps_of(merits, task.there)) for task, merits in run]

    values = {"reward": by_run(lambda run: [task.steps.reward for task, _ in run]).cumsum(axis=1)}
    columns = {"step": np.arange(1, horizon + 1)}
    if runs[0][0][0].world.kind != "replay":
        values |= {"step_regret": by_run(lost), "regret": by_run(lost).cumsum(axis=1)}
        is_best = by_run(lambda run: [one == 0 for one in lost(run)])
        columns["best_arm_rate"] = is_best.mean(axis=0) / len(runs[0])
    for name, own in values.items():
        columns[f"{name}_mean"] = own.mean(axis=0)
        columns[f"{name}_se"] = own.std(axis=0, ddof=1) / np.sqrt(len(own))
    return pd.DataFrame(columns)


def arms(tasks):
    """From every (task, merits). Arms that are drawn afresh are listed by rank."""
    rows = []
    for task, merits in tasks:
        count, world = merits.shape[1], task.world
        own = pd.DataFrame(
            {
                "true_mean": task.means[-1],
                "worth": world.sign * merits[-1],
                "pulls_mean": task.own_pulls(),
                "final_share": np.arange(count) == task.steps.arm.iloc[-1],
            }
        )
        if task.stop:  # which arms were superior may be in doubt
            superior = [np.isin(range(count), ending.superior) for ending in task.endings]
            own["dropped_rate"] = task.in_play & ~np.array(task.ending.is_open)
            own["superior_least"], own["superior_most"] = np.all(superior, 0), np.any(superior, 0)
        last = gaps_of(merits, task.there)[-1]
        order = np.argsort(last, kind="stable") if world.is_redrawn else range(count)
        rows.append(own.iloc[order].assign(arm=range(count)))
    return pd.concat(rows).groupby("arm", as_index=False).mean()


def stops(task):
    size, count = task.sample_size, len(task.in_play)
    return pd.DataFrame(
        {
            "pulls": np.bincount(task.arms[:size], None, count),
            "successes": np.bincount(task.arms[:size], task.paid[:size], count),
            "chosen": (np.arange(count) == task.ending.arm) & (task.ending.decision != "undecided"),
        }
    )
