"""What each kind of finding must mean, by a folder's CSV files alone."""

import re

import numpy as np
import pandas as pd
from pytest import approx  # noqa: PT013
from scipy import stats

HIGHEST = {"reward_mean", "best_arm_rate", "right_choice_rate", "stop_rate", "power"}
HIGHEST |= {"coverage_mean", "reward_rate"}
CLAIMS = "EXACT", "SETTLED", "BARRING_RARE_RUNS", "APPROXIMATE"
PAIRED = "LEAD", "CLOSE", "BASELINE", "REFERENCE", "EXCEPTION", "TRADE_OFF", "TUNING_GAIN"


class Tables:
    def __init__(self, folder, config):
        self.summary, self.runs = (
            pd.read_csv(f"{folder}/{one}.csv") for one in ("summary", "runs")
        )
        self.config, self.key = config, next(iter(config.get("sweep", {})), None)
        self.worlds = [*self.summary[self.key].unique()] if self.key else [None]
        marks = [one["name"] for one in config["agents"] if one.get("reference")]
        self.rivals = [name for name in self.summary.agent.unique() if name not in marks]

    def rows(self, table, agent, scenario):
        is_here = table[self.key] == self.worlds[scenario] if self.key else True
        return table[(table.agent == agent) & is_here]

    def value(self, agent, scenarios, measure):
        return np.mean([self.rows(self.summary, agent, at)[measure].item() for at in scenarios])

    def sign(self, measure):
        """Times a measure, it gives a loss."""
        is_turned = "reward" in measure and self.config["environment"].get("best") == "lowest"
        return -1 if (measure in HIGHEST) != is_turned else 1

    def losses(self, scenarios, measure):
        return {
            one: self.sign(measure) * self.value(one, scenarios, measure) for one in self.rivals
        }

    def paired(self, pairs, measure):
        """Each run's mean difference over pairs of (agent, scenario), if runs.csv has it."""
        column = measure.removesuffix("_mean")
        if column not in ("regret", "reward") or self.config.get("method") == "exact":
            return None
        own, other = (
            [self.rows(self.runs, *one).set_index("run")[column] for one in side]
            for side in zip(*pairs, strict=True)
        )
        return (sum(own) - sum(other)).dropna() / len(own)


def check(found, verdict, tables):
    assert len(verdict.split()) < 120, verdict
    assert not re.search(r"\bnan\b|\binf\b|\(\s*\)|  ", verdict), verdict
    for one in found:
        if one.kind.name in PAIRED:
            _difference(one, verdict, tables)
        globals().get(f"_{one.kind.name.lower()}", lambda *_: None)(one, verdict, tables)
    if found and found[0].kind.name in ("LEAD", "CLOSE") and len(tables.worlds) == 1:
        _no_plain_cost_is_left_out(found, tables)


def _no_plain_cost_is_left_out(found, tables):
    """An agent that leads by another measure may have far more regret than its rival."""
    (agent, *_), rival = found[0].agents, found[0].rival
    if "regret_mean" in tables.summary and found[0].measure not in ("regret_mean", "reward_mean"):
        excess = tables.paired([((agent, 0), (rival, 0))], "regret_mean")
        least = 0.2 * tables.value(rival, [0], "regret_mean")
        if excess is not None and excess.mean() > max(5 * stats.sem(excess), least, 1e-9):
            assert "COST" in [one.kind.name for one in found]


def near(value):
    return approx(value, rel=1e-6, abs=1e-9)


def _interval(one, differences, tables):
    """It is Student's, at a level between the config's and that shared among all agents."""
    assert one.estimate.value == near(differences.mean())
    if "group" in tables.config["environment"]:
        return
    error, scale = 1 - tables.config.get("confidence", 0.95), stats.sem(differences)
    least, most = stats.t.isf([error / 2, error / 2 / len(tables.summary)], len(differences) - 1)
    for margin in (one.estimate.high - differences.mean(), differences.mean() - one.estimate.low):
        assert least * scale - 1e-9 <= margin <= most * scale + 1e-9


def _difference(one, verdict, tables):
    agent, scenarios, measure = one.agents[0], one.scenarios, one.measure
    assert len(scenarios) in (1, len(tables.worlds))
    assert agent in tables.rivals
    assert (one.rival in tables.rivals) != (one.kind.name == "REFERENCE")
    differences = tables.paired([((agent, at), (one.rival, at)) for at in scenarios], measure)
    own, other = (tables.value(name, scenarios, measure) for name in (agent, one.rival))
    if differences is not None:
        _interval(one, differences, tables)
    if tables.summary.runs.nunique() == 1:
        assert one.estimate.value == near(own - other)
        if one.percent is not None:
            side = -1 if tables.config["environment"].get("best") == "lowest" else 1
            whole = abs(tables.value(one.rival, scenarios, "reward_mean"))
            assert one.percent == near(100 * side * (other - own) / whole)
    if one.sureness.name in CLAIMS:
        assert tables.sign(measure) * one.estimate.value < 0
    if one.estimate.value and one.kind.name != "BASELINE":
        side = "lower" if one.estimate.value < 0 else "higher"
        said = re.findall(
            rf"is ([\d.,e-]+)( points)?(?: steps)? {side} than {one.rival}'s", verdict
        )
        amounts = [float(text.replace(",", "")) / (100 if points else 1) for text, points in said]
        assert approx(abs(one.estimate.value), rel=0.006) in amounts, verdict


def _lead(one, verdict, tables):
    assert re.search(rf"\b{one.agents[-1]} (wins|is best|tie)", verdict) or len(one.agents) > 4
    assert one.sureness.name in CLAIMS[:3]
    _close(one, verdict, tables)


def _close(one, verdict, tables):
    if tables.summary.runs.nunique() == 1:
        losses = tables.losses(one.scenarios, one.measure)
        assert losses[one.agents[0]] == near(min(losses.values()))
        others = [loss for name, loss in losses.items() if name not in one.agents]
        assert one.kind.name == "CLOSE" or losses[one.rival] == near(min(others))


def _identical(one, verdict, tables):
    for at in one.scenarios:
        assert np.ptp([*tables.losses([at], one.measure).values()]) < 1e-9


def _measure(tables):
    is_replay = tables.config["environment"]["type"] == "replay"
    return tables.config.get("measure", "reward_rate" if is_replay else "regret_mean")


def _ahead_of_the_rest(one, verdict, tables):
    losses = tables.losses(one.scenarios, _measure(tables))
    if tables.summary.runs.nunique() == 1:
        assert set(sorted(losses, key=losses.get)[: len(one.agents)]) == set(one.agents)


def _everywhere(one, verdict, tables):
    for at in one.scenarios if tables.summary.runs.nunique() == 1 else ():
        losses = tables.losses([at], _measure(tables))
        assert min(losses[name] for name in one.agents) == near(min(losses.values()))


def _tally(one, verdict, tables):
    by_scenario = [tables.losses([at], _measure(tables)) for at in one.scenarios]
    for name, count in zip(one.agents, one.values, strict=True):
        assert count <= sum(own[name] == near(min(own.values())) for own in by_scenario)


def _change(one, verdict, tables):
    (agent,), (first, last) = one.agents, one.scenarios
    assert (tables.worlds[first], tables.worlds[last]) == (min(tables.worlds), max(tables.worlds))
    if (differences := tables.paired([((agent, last), (agent, first))], one.measure)) is not None:
        _interval(one, differences, tables)
    said = (
        "falls by" if one.estimate.high < 0 else "rises by" if one.estimate.low > 0 else "no clear"
    )
    assert said in verdict


def _cost(one, verdict, tables):
    own, other = (
        tables.value(name, one.scenarios, one.measure) for name in (*one.agents, one.rival)
    )
    assert len(one.scenarios) == 1
    assert one.values == near((own, other))
    assert tables.sign(one.measure) * (own - other) > 0.02 * abs(other)
    assert one.estimate.low * one.estimate.high > 0
    assert re.search(rf"{one.agents[0]}'s [^.]* is \S+, against \S+ for {one.rival}\.", verdict)


def _unranked(one, verdict, tables):
    _cost(one, verdict, tables)
    assert "wins" not in verdict


def _power(one, verdict, tables):
    rates = [
        tables.value(name, [at], one.measure) for at in one.scenarios for name in tables.rivals
    ]
    assert all(near(value) in rates for value in one.values)
    assert f"{100 * max(one.values):.1f}%".replace(".0%", "%") in verdict


def _false_winners(one, verdict, tables):
    _power(one, verdict, tables)
    assert not any(tables.value(name, one.scenarios, "power") for name in one.agents)


def _value(one, verdict, tables):
    assert one.estimate.value == near(tables.value(one.agents[0], one.scenarios, one.measure))


def _target_met(one, verdict, tables):
    _value(one, verdict, tables)
    is_inside = one.estimate.low <= one.values[0] <= one.estimate.high
    assert is_inside == (one.kind.name == "TARGET_MET") == ("which meets" in verdict)
    assert (one.estimate.low > one.values[0]) == ("which is above" in verdict)


def _wait(one, verdict, tables):
    stops = np.sort(tables.rows(tables.runs, one.agents[0], one.scenarios[0]).stop_step)
    assert one.estimate.value == approx(stops[int(np.ceil(0.8 * len(stops))) - 1], nan_ok=True)


_at_the_margin, _target_missed = _false_winners, _target_met
