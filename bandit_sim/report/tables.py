"""The tidy tables. docs/results.md defines every column."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from bandit_sim.arrays import Floats
from bandit_sim.report.comparisons import against_baseline, worst_twentieth
from bandit_sim.report.log_noise import log_variance
from bandit_sim.report.study import Series, Study

Row = dict[str, Any]

_BY_RUN = (
    "run",
    "regret",
    "reward",
    "best_arm_rate",
    "stuck",
    "simple_regret",
    "bias",
    "coverage",
    "stop_step",
    "wrong",
    "events_used",
    "reward_rate",
)


def summary(study: Study) -> pd.DataFrame:
    least = ("runs", "horizon", "regret_mean", "regret_se", "regret_sd", "reward_mean")
    rows = [(series, summarise(series, study.manifest.confidence)) for series in study.series]
    return _table(study, rows, (*least, "reward_se", "best_arm_rate"))


def summarise(series: Series, confidence: float) -> Row:
    block, regret = series.block, series.block["run.regret"]
    row: Row = {"runs": series.runs, "horizon": series.scenario.horizon}
    row |= _mean("reward", block["run.reward"])
    if series.scenario.is_replay:
        rates = block["run.reward_rate"]
        error = math.sqrt(standard_error(rates) ** 2 + log_variance(series))
        margin = error * special.ndtri((1 + confidence) / 2)
        row["events_used"], row["reward_rate"] = block["run.events_used"].mean(), rates.mean()
        row["reward_rate_low"], row["reward_rate_high"] = rates.mean() + np.array([-margin, margin])
    else:
        row |= _mean("regret", regret)
        row["regret_sd"] = row["regret_se"] * math.sqrt(series.runs)
        row["best_arm_rate"] = block["run.best_arm_rate"].mean()
        names = "regret_q05", "regret_q25", "regret_median", "regret_q75", "regret_q95"
        row |= zip(names, np.quantile(regret, [0.05, 0.25, 0.5, 0.75, 0.95]), strict=True)
        row["regret_worst5"] = worst_twentieth(regret)
        row["stuck_rate"] = block["run.stuck"].mean()
        for name in ("simple_regret", "bias", "coverage"):
            row |= _mean(name, block.get(f"run.{name}", np.zeros(0)))
    if "run.stop_step" in block:
        steps = block["run.stop_step"]
        row |= _mean("stop_step", steps[np.isfinite(steps)])
        ordered = np.sort(steps)  # runs that never stop sort last, and leave a quantile blank
        for name, level in (("stop_step_median", 0.5), ("stop_step_q95", 0.95)):
            row[name] = ordered[math.ceil(level * series.runs) - 1]
        row["stop_rate"], row["never_stopped_rate"] = series.stop_rate, np.isnan(steps).mean()
        row["wrong_rate"] = block["run.wrong"].mean() if "run.wrong" in block else math.nan
    return row


def runs(study: Study) -> pd.DataFrame:
    def row(series: Series) -> Row:
        found = {name: series.block.get(f"run.{name}") for name in _BY_RUN}
        return {name: values * 1 for name, values in found.items() if values is not None}

    return _table(study, [(series, row(series)) for series in study.series], _BY_RUN[:3])


def curves(study: Study) -> pd.DataFrame:
    def row(series: Series) -> Row:
        columns: Row = {"step": series.block["first.steps"]}
        for name in ("regret", "step_regret", "reward"):
            if f"curve.{name}" in series.block:
                columns[f"{name}_mean"], columns[f"{name}_se"] = series.curve(name)
        if "sum.best" in series.block:
            columns["best_arm_rate"] = series.best_arm_rate()
        return columns

    least = "step", "regret_mean", "regret_se", "best_arm_rate"
    return _table(study, [(series, row(series)) for series in study.series], least)


def arms(study: Study) -> pd.DataFrame:
    def row(series: Series) -> Row:
        scenario, block = series.scenario, series.block
        return {
            "arm": np.arange(scenario.arms),
            "label": np.array(arm_labels(series), object),
            "true_mean": block["sum.means"] / series.runs,
            "pulls_mean": block["sum.pulls"] / series.runs,
            "final_share": block["sum.last"] / series.runs,
        }

    least = "arm", "label", "true_mean", "pulls_mean", "final_share"
    return _table(study, [(series, row(series)) for series in study.series], least)


def arm_labels(series: Series) -> list[str]:
    scenario = series.scenario
    if scenario.redrawn:
        return [f"rank {rank + 1}" for rank in range(scenario.arms)]
    return scenario.arm_labels or [f"arm {arm}" for arm in range(scenario.arms)]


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
                "measure": pair.series.measure,
                "runs": pair.runs,
                "baseline_label": pair.baseline.label,
            }
            rows.append((pair.series, row))
    least = "baseline", "difference", "low", "high", "measure", "runs", "baseline_label"
    return _table(study, rows, least)


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def _mean(name: str, values: Floats) -> Row:
    mean = values.mean() if len(values) else math.nan
    return {f"{name}_mean": mean, f"{name}_se": standard_error(values)}


def _table(study: Study, rows: list[tuple[Series, Row]], least: Iterable[str]) -> pd.DataFrame:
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
