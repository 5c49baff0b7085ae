"""The table that `posterior` returns, as the command prints it."""

import json
import math
from typing import Any

import pandas as pd

from bandit_sim.base.errors import shorten
from bandit_sim.base.text import LABEL_WIDTH, distinct
from bandit_sim.commands.choice import ArmChoice, caution
from bandit_sim.report.formatting import Display, format_number, percent

_MOST_ROWS = 15
_STANDS_OUT, _STRONG = 0.55, 0.95  # probabilities
_CLEAR_FACTOR = 3  # a Bayes factor below this is hardly worth a mention (Kass and Raftery, 1995)


def beliefs_json(table: pd.DataFrame) -> str:
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]"


def describe_beliefs(table: pd.DataFrame, mass: float) -> str:
    by_prior = dict(list(_with_short_labels(table).groupby("prior", sort=False)))
    parts = [table.attrs["read"], table.attrs["assumption"]]
    checks = table.attrs["checks"]
    for name, own in by_prior.items():
        choice = table.attrs["choices"][name]
        lines = [_one_prior(name, own, choice, mass), caution(choice, own.label.tolist())]
        lines += [_checked(own, checks[name])] if name in checks else []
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
        parts[-1] += _favoured({name: one["log_evidence"] for name, one in checks.items()})
    return "\n\n".join(filter(None, parts))


def _checked(table: pd.DataFrame, check: dict[str, Any]) -> str:
    """Say what the prior is worth, and whether the counts contradict it."""
    sentences, strengths = [], table.prior_strength
    if strengths.notna().all():
        ends = dict.fromkeys(map(format_number, (strengths.min(), strengths.max())))
        sentences.append(f"This prior is worth {' to '.join(ends)} trials.")
    if conflicts := check["conflicts"]:
        worst = table.iloc[conflicts].sort_values("prior_p_value").iloc[0]
        more = f" and {len(conflicts) - 1:,} more" * (len(conflicts) > 1)
        p = worst.prior_p_value
        sentences.append(
            f"The data contradict it, for {worst.label} "
            f"(p {f'= {format_number(p, 2)}' if p >= 1e-4 else '< 0.0001'}){more}; "
            "weaken it, or mix it with `uniform`."
        )
    return " ".join(sentences)


def _favoured(log_evidence: dict[str, float]) -> str:
    (second, lower), (first, higher) = sorted(log_evidence.items(), key=lambda pair: pair[1])[-2:]
    if math.isnan(higher - lower):
        return ""
    first, second = distinct([first, second], 60)
    factor = math.exp(min(higher - lower, 100))
    if factor < _CLEAR_FACTOR:
        return f"\nThe data fit the priors {first} and {second} about equally well."
    times = format_number(factor, 2) if factor < 1e6 else "over a million"
    return (
        f"\nThe data favour the prior {first}: they are {times} times as likely under it as under "
        f"{second}{', the next best' * (len(log_evidence) > 2)}."
    )


def _with_short_labels(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(label=distinct(table.label.tolist(), LABEL_WIDTH))


def _one_prior(name: str, table: pd.DataFrame, choice: ArmChoice, mass: float) -> str:
    shown, sampled = table, table.prob_best_se.any()
    lines = [f"Prior: {shorten(name, 90)}"]
    if len(table) > _MOST_ROWS:
        shown = table.sort_values(["chosen", "prob_best"], ascending=False).head(_MOST_ROWS)
        lines[0] += f". The {_MOST_ROWS} likeliest of {len(table):,} arms; --json gives all."
    lines.append(_beliefs(shown, mass))
    if sampled:
        ends = "worth" if "worth" in table else "interval"
        errors = {"prob_best": "best", "expected_loss": "loss", ends: "low, high"}
        lines.append(_errors(shown, errors))
    strong = _STRONG
    if "lift" in table and len(table) > 1:
        strong = max(strong, (1 + mass) / 2)  # or a lift's interval would hold 0
        lines += ["", *_lifts(table, shown, choice, mass, strong), ""]
    return "\n".join([*lines, _advice(table, choice, strong)])


def _advice(table: pd.DataFrame, choice: ArmChoice, strong: float) -> str:
    chosen, probability = table[table.chosen], choice["prob_best"]
    if not choice["is_advised"]:
        return "No arm stands out."
    opening = "No arm stands out. If you must stop now"
    if choice["unjudged"]:
        others = f"Among the {len(table) - len(choice['unjudged']):,} arms with enough data"
        opening = f"{others}, none stands out. If you must stop now"
        if probability >= _STANDS_OUT:
            opening = f"The evidence on which arm is best is not strong. {others}"
    elif _stands_out(table):
        strength = _strength(probability, choice, strong)
        opening = f"The evidence on which arm is best is {strength}. To stop now"
    return (
        f"{opening}, choose {_names(chosen)}: {'it' if len(chosen) == 1 else 'one'} is best with "
        f"probability {probability:.3f}, and expects to lose "
        f"{format_number(round(choice['expected_loss'], 9))} a step."
    )


def _beliefs(shown: pd.DataFrame, mass: float) -> str:
    """The interval is of what an arm is worth, which is its mean unless there is that column."""
    columns = ["mean", "mode", "low", "high"]
    header = ["arm", "posterior", "mean", "mode", f"{percent(mass)} low", "high", "best", "loss"]
    if "worth" in shown:
        columns[2:], header[4:4] = ["worth", "worth_low", "worth_high"], ["worth"]
    places = 3 if shown.prob_best_se.any() else 5
    rows = [
        [
            row.label,
            shorten(row.posterior),
            *(format_number(getattr(row, column), 4) for column in columns),
            f"{row.prob_best:.{places}f}",
            format_number(round(row.expected_loss, 9)),
        ]
        for row in shown.itertuples()
    ]
    return Display(header, rows, words=2).text()


def _errors(shown: pd.DataFrame, names: dict[str, str]) -> str:
    *others, last = (
        f"{format_number(shown[f'{column}_se'].max(), 1)} ({name})"
        for column, name in names.items()
        if shown[f"{column}_se"].notna().all()
    )
    return f"By Monte Carlo, with standard errors up to {', '.join(others)} and {last}."


def _lifts(
    table: pd.DataFrame, shown: pd.DataFrame, choice: ArmChoice, mass: float, strong: float
) -> list[str]:
    (control,), rivals = (
        table.label[table.prob_beats_control.isna()],
        shown.dropna(subset="prob_beats_control"),
    )
    low = f"{percent(mass)} low"
    rows = [
        [
            row.label,
            *map(format_number, (row.lift, row.lift_low, row.lift_high)),
            *map(_change, (row.relative_lift, row.relative_lift_low, row.relative_lift_high)),
            f"{row.prob_beats_control:.3f}",
        ]
        for row in rivals.itertuples()
    ]
    header = [f"against {control}", "lift", low, "high", "relative", low, "high", "beats it"]
    lines = [Display(header, rows).text()]
    if rivals.prob_beats_control_se.any():
        errors = {
            "lift": "lift",
            "relative_lift": "relative, as a share",
            "prob_beats_control": "beats it",
        }
        lines.append(_errors(rivals, errors))
    if rivals.relative_lift.isna().all():
        lines.append(f"No relative lift is given, since {control} may be worth 0 or less.")
    judged = table[~table.arm.isin(choice["unjudged"])]
    if len(judged) < 2 or judged.prob_beats_control.notna().all():
        return [*lines, f"There are too few data to compare any arm with {control}."]
    rival = judged.loc[judged.prob_beats_control.idxmax()]
    prob = rival.prob_beats_control
    lines.append(
        f"The evidence that {rival.label} beats {control} is {_strength(prob, choice, strong)}: "
        f"it does with probability {prob:.3f}."
    )
    return lines


def _change(share: float) -> str:
    return "" if math.isnan(share) else f"{'+' * (share > 0)}{format_number(100 * share)}%"


def _strength(probability: float, choice: ArmChoice, strong: float) -> str:
    return "strong" if probability >= strong and choice["is_firm"] else "not strong"


def _stands_out(table: pd.DataFrame) -> bool:
    """Whether some arm is clearly likelier to be best than not."""
    return table.prob_best.max() >= _STANDS_OUT


def _names(chosen: pd.DataFrame) -> str:
    names = " or ".join(chosen.label[:3])
    return names + (f" or any of {len(chosen) - 3:,} more" if len(chosen) > 3 else "")
