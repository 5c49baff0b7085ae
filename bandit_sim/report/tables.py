"""The tidy tables. docs/results.md defines every column."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from bandit_sim.findings.inference.comparisons import against_baseline
from bandit_sim.findings.inference.series import Series, Study
from bandit_sim.findings.inference.standings import standings
from bandit_sim.simulation.measures.blocks import SHARES_BY_ARM
from bandit_sim.studies.storage.manifest import setting_text

SummaryRow = dict[str, Any]


def summary(study: Study) -> pd.DataFrame:
    least = ["runs", "horizon", "regret_mean", "regret_se", "regret_sd", "reward_mean"]
    least += ["reward_se", "best_arm_rate"]
    rows = [(series, summarise(series, study.manifest.confidence)) for series in study.series]
    return _table(study, rows, least)


def summarise(series: Series, confidence: float) -> SummaryRow:
    row: SummaryRow = {
        "runs": series.simulated_runs,
        "horizon": series.scenario.horizon,
    }
    topics = {one.needs[:1] for one in series.measures.all if series.has(one.name)}
    for measure in (one for one in series.measures.all if one.needs[:1] in topics):
        sample = series.sample(measure, confidence) if series.has(measure.name) else None
        for column in measure.columns:
            row[column.name] = column.estimate(sample) if sample else math.nan
            if column.error_name:
                row[column.error_name] = column.error(sample) if sample else math.nan
    return row


def runs(study: Study) -> pd.DataFrame:
    def row(series: Series) -> SummaryRow:
        names = ["run", *(one.name for one in series.measures.all if one.is_in_runs)]
        names = list(filter(series.has, names))
        return {name: _as_numbers(series.block[f"run.{name}"]) for name in names}

    rows = [(series, row(series)) for series in study.series if series.simulated_runs]
    return _table(study, rows, ("run", "regret", "reward"))


def _as_numbers(values: np.ndarray) -> np.ndarray:
    return values.astype(int) if values.dtype == bool else values


def curves(study: Study) -> pd.DataFrame:
    def row(series: Series) -> SummaryRow:
        columns: SummaryRow = {"step": series.block["first.steps"]}
        for name in ("regret", "step_regret", "reward"):
            if f"curve.{name}" in series.block:
                columns[f"{name}_mean"], columns[f"{name}_se"] = series.curve(name)
        if "sum.best" in series.block:
            columns["best_arm_rate"] = series.best_arm_rate()
        return columns

    least = "step", "regret_mean", "regret_se", "best_arm_rate"
    return _table(study, [(series, row(series)) for series in study.series], least)


def arms(study: Study) -> pd.DataFrame:
    def row(series: Series) -> SummaryRow:
        scenario = series.scenario
        worth = {"worth": series.worths} if scenario.worth.words else {}
        shares = {
            name: series.by_arm(own)
            for name, own in SHARES_BY_ARM.items()
            if f"sum.{own}" in series.block
        }
        return (
            worth
            | shares
            | {
                "arm": np.arange(scenario.arms),
                "label": np.array(arm_labels(series), object),
                "true_mean": series.by_arm("means"),
                "pulls_mean": series.by_arm("pulls"),
            }
        )

    least = "arm", "label", "true_mean", "pulls_mean", "final_share"
    return _table(study, [(series, row(series)) for series in study.series], least)


def arm_labels(series: Series) -> list[str]:
    scenario = series.scenario
    if scenario.redrawn:
        return [f"rank {rank + 1}" for rank in range(scenario.arms)]
    return [series.arm_name(arm) for arm in range(scenario.arms)]


def stops(study: Study) -> pd.DataFrame:
    def row(series: Series) -> SummaryRow:
        arms, runs = series.scenario.arms, series.block["run.run"]
        pulls, rewards, dropped_at, is_kept = series.block["run.arms_at_stop"].reshape(-1, 4).T
        return {
            "run": np.repeat(runs, arms),
            "arm": np.tile(np.arange(arms), len(runs)),
            "label": np.tile(np.array([*map(series.arm_name, range(arms))], object), len(runs)),
            "pulls": pulls.astype(int),
            "successes": rewards,
            "dropped_at": np.where(dropped_at, dropped_at, np.nan),
            "chosen": is_kept.astype(int),
        }

    rows = [(series, row(series)) for series in study.series if series.has("arms_at_stop")]
    return _table(study, rows, ("run", "arm", "label", "pulls", "successes"))


def tasks(study: Study) -> pd.DataFrame:
    def row(series: Series) -> SummaryRow:
        columns: SummaryRow = {"task": np.arange(series.scenario.tasks)}
        for name in ("regret", "true_weight"):
            if f"run.task_{name}" in series.block:
                columns[f"{name}_mean"], columns[f"{name}_se"] = series.by_task(name)
        return columns

    rows = [(series, row(series)) for series in study.series if series.scenario.tasks > 1]
    return _table(study, rows, ("task", "regret_mean", "regret_se"))


def comparisons(study: Study) -> pd.DataFrame:
    rows = []
    for group in study.groups:
        for pair in against_baseline(study, group):
            difference, low, high = pair.interval
            row = {
                "baseline": pair.baseline.entry.agent,
                "difference": difference,
                "low": low,
                "high": high,
                "measure": pair.series.objective.name,
                "runs": min(pair.runs, pair.series.simulated_runs),
                "baseline_label": pair.baseline.label,
                "gain": pair.gain,
                "gain_percent": 100 * pair.relative_gain,
            }
            rows.append((pair.series, row))
    least = "baseline", "difference", "low", "high", "measure", "runs", "baseline_label"
    return _table(study, rows, (*least, "gain", "gain_percent"))


def across(study: Study) -> pd.DataFrame:
    rows = []
    for one in study.remember(standings):
        first, name = one.series[0], one.series[0].objective.name
        means = first.objective.column_name, f"{name}_low", f"{name}_high"
        ratios = "worst_ratio", "worst_ratio_low", "worst_ratio_high"
        numbers = dict(zip((*means, *ratios), (*one.mean, *one.worst_ratio), strict=True))
        worst = {
            "worst_in": setting_text(one.series[one.worst_scenario].scenario.swept),
            "worst_value": one.worst_value,
            "worst_value_in": setting_text(one.at_its_worst.scenario.swept),
        }
        rows.append({"agent": first.entry.agent, **first.entry.swept, **numbers, **worst})
    table = pd.DataFrame(rows or {"agent": [], "regret_mean": [], "worst_ratio": []})
    front = ["agent", *(key for key in study.keys if key in table)]
    return table[[*front, *(name for name in table if name not in front)]]


def _table(
    study: Study, rows: list[tuple[Series, SummaryRow]], least: Iterable[str]
) -> pd.DataFrame:
    """Stack each series' numbers, or columns of numbers, beside its agent and swept keys."""
    names = list(dict.fromkeys([*least, *(name for _, row in rows for name in row)]))
    sizes = [np.size(next(iter(row.values()))) for _, row in rows]
    identities = [{"agent": series.entry.agent, **series.swept} for series, _ in rows]
    front = ["agent", *(key for key in study.keys if key not in names)]
    table = pd.DataFrame(identities, columns=front).iloc[np.repeat(np.arange(len(rows)), sizes)]
    columns = {
        name: np.concatenate(
            [
                np.broadcast_to(row.get(name, math.nan), size)
                for (_, row), size in zip(rows, sizes, strict=True)
            ]
            or [np.zeros(0)]
        )
        for name in names
    }
    return table.reset_index(drop=True).assign(**columns)
