"""A search for several targets at once."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx  # noqa: PT013
from scipy import stats

from bandit_sim import InputError, tune
from tests.helpers import config

EPSILON = "agents.epsilon_greedy.epsilon"


def aiming(*targets, horizons=(50, 1000), **keys):
    """Arms pay 1 and 0, so regret is about epsilon / 2 a step, and the reward is the rest."""
    search = {
        EPSILON: {"low": 0.05, "high": 0.9},
        "horizon": dict(zip(("low", "high"), horizons, strict=True)),
    }
    listed = [{"measure": measure, "value": value} for measure, value in targets]
    settings = {"search": search, "targets": listed, "budget": 6000} | keys
    return config("epsilon_greedy", environment=[1, 0], runs=400, tune=settings)


def test_two_targets_are_met_together():
    results = tune(aiming(("regret_mean", 60), ("reward_mean", 240)))
    assert results.best == approx({EPSILON: 0.4, "horizon": 300}, rel=0.03)
    words = " ".join(results.verdict.split())
    found = re.findall(r"\((\S+) to (\S+)\), which (\w+)\D+(\d+)", words)
    assert len(found) == 2
    for low, high, finding, target in found:
        assert (finding == "meets") == (float(low) <= int(target) <= float(high))
    assert "out of reach" not in words
    labels = results.plot("landscape", Figure().subplots()).get_legend_handles_labels()[1]
    assert {"mean regret of 60", "mean reward of 240"} <= set(labels)


def test_a_target_out_of_reach_is_said_to_be():
    study = aiming(("regret_mean", 60), ("reward_mean", 240), horizons=(50, 200))
    words = " ".join(tune(study).verdict.split())
    assert "is below the target of 240" in words
    assert "out of reach in these ranges" in words
    assert "the high end of the number of steps; widen that" in words


@pytest.mark.slow
def test_a_two_arm_trial_gets_the_textbooks_threshold_and_size():
    targets = [
        {"scenario": "null", "measure": "false_winner_rate", "value": 0.05},
        {"scenario": 1, "measure": "power", "value": 0.8},
    ]
    search = {
        "stop.superior.prob": {"low": 0.8, "high": 0.999},
        "horizon": {"low": 200, "high": 2000},
    }
    study = config(
        "uniform",
        environment=[0.3, 0.4],
        stop={"control": 0, "superior": {"prob": 0.9}, "looks": {"count": 1}},
        sweep={"environment.means": {"null": [0.3, 0.3], "better": [0.3, 0.4]}},
        tune={"search": search, "targets": targets},
        runs=4000,
    )
    results = tune(study)
    z = stats.norm.ppf([0.95, 0.8]) @ np.sqrt([2 * 0.35 * 0.65, 0.3 * 0.7 + 0.4 * 0.6])
    assert results.best["stop.superior.prob"] == approx(0.95, abs=0.006)
    assert results.best["horizon"] == approx(2 * (z / 0.1) ** 2, rel=0.05)
    assert "With means=null, its false-winner rate is" in " ".join(results.verdict.split())


BOTH = ("regret_mean", 60), ("reward_mean", 240)


@pytest.mark.parametrize(
    ("targets", "keys", "words"),
    [
        ([*BOTH, ("regret_median", 9)], {}, "more targets than searched keys"),
        (BOTH[:1], {}, "fewer targets than searched keys"),
        (BOTH[:1] * 2, {}, "an earlier target has this measure"),
        ([BOTH[0], ("power", 0.8)], {}, "`power` needs"),
        ([BOTH[0], ("stuck_rate", 5)], {}, "lies between 0 and 1"),
        (BOTH, {"target": 3}, "has its own measure and value"),
    ],
)
def test_bad_targets(targets, keys, words):
    with pytest.raises(InputError, match=words):
        tune(aiming(*targets, **keys))


def test_an_unknown_scenario():
    study = aiming(*BOTH) | {"sweep": {"environment.means": {"wide": [1, 0], "narrow": [1, 0.5]}}}
    study["tune"]["targets"][1]["scenario"] = "wid"
    with pytest.raises(InputError, match=r"`wid` is not one scenario; give one of 0 \(means=wide"):
        tune(study)
