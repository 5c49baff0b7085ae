"""The table that `posterior` returns, as the command prints it."""

import json

import pandas as pd

from bandit_sim.errors import shorten
from bandit_sim.names import LABEL_WIDTH, distinct
from bandit_sim.report.formatting import Display, format_number, percent

_MOST_ROWS = 15
_STANDS_OUT = 0.55


def beliefs_json(table: pd.DataFrame) -> str:
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]"


def describe_beliefs(table: pd.DataFrame, mass: float) -> str:
    by_prior = dict(list(_with_short_labels(table).groupby("prior", sort=False)))
    parts = [table.attrs["read"], table.attrs["assumption"]]
    for name, own in by_prior.items():
        lines = _one_prior(name, own, mass), table.attrs["cautions"].get(name)
        parts.append("\n".join(filter(None, lines)))
    if len(by_prior) > 1:
        choices = {name: own[own.chosen] for name, own in by_prior.items()}
        if not any(map(_stands_out, by_prior.values())):
            parts.append("No arm stands out under any prior.")
        elif len({tuple(chosen.arm) for chosen in choices.values()}) == 1:
            parts.append("The decision is the same under every prior.")
        else:
            each = (f"{_names(chosen)} under {shorten(name)}" for name, chosen in choices.items())
            parts.append(f"The decision depends on the prior: {'; '.join(each)}.")
    return "\n\n".join(filter(None, parts))


def _with_short_labels(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(label=distinct(table.label.tolist(), LABEL_WIDTH))


def _one_prior(name: str, table: pd.DataFrame, mass: float) -> str:
    shown, sampled = table, table.prob_best_se.any()
    lines = [f"Prior: {shorten(name, 90)}"]
    if len(table) > _MOST_ROWS:
        shown = table.sort_values(["chosen", "prob_best"], ascending=False).head(_MOST_ROWS)
        lines[0] += f". The {_MOST_ROWS} likeliest of {len(table):,} arms; --json gives all."
    header = ["arm", "posterior", "mean", "mode", f"{percent(mass)} low", "high", "best", "loss"]
    worths = ["worth"] if "worth" in table else []
    header[6:6] = worths
    rows = [
        [
            row.label,
            shorten(row.posterior),
            *(format_number(number, 4) for number in (row.mean, row.mode, row.low, row.high)),
            *(format_number(row.worth, 4) for _ in worths),
            f"{row.prob_best:.{3 if sampled else 5}f}",
            format_number(round(row.expected_loss, 9)),
        ]
        for row in shown.itertuples()
    ]
    lines.append(Display(header, rows, words=2).text())
    if sampled:
        best, loss, ends = (
            format_number(shown[f"{column}_se"].max(), 1)
            for column in ("prob_best", "expected_loss", "interval")
        )
        lines.append(
            f"By Monte Carlo, with standard errors up to {best} (best), {loss} (loss) "
            f"and {ends} (low, high)."
        )
    chosen = table[table.chosen]
    subject = "it" if len(chosen) == 1 else "one"
    advice = "To stop now" if _stands_out(table) else "No arm stands out. If you must stop now"
    lines.append(
        f"{advice}, choose {_names(chosen)}: {subject} is best with probability "
        f"{chosen.prob_best.max():.3f}, and expects to lose "
        f"{format_number(round(chosen.expected_loss.min(), 9))} a step."
    )
    return "\n".join(lines)


def _stands_out(table: pd.DataFrame) -> bool:
    """Whether some arm is clearly likelier to be best than not."""
    return table.prob_best.max() >= _STANDS_OUT


def _names(chosen: pd.DataFrame) -> str:
    names = " or ".join(chosen.label[:3])
    return names + (f" or any of {len(chosen) - 3:,} more" if len(chosen) > 3 else "")
