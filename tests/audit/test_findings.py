"""Small studies, made at random from the audit's features. Each finding must follow from the CSV
files, and none may depend on the order of the agents or of the scenarios.

For a larger sample, with its verdicts printed: `python -m tests.audit.test_findings FIRST LAST`.
"""

import os
import random
import sys
import tempfile
import warnings

import pytest

from bandit_sim import InputError, run, tune
from bandit_sim.findings import findings
from tests.audit.features import FEATURES, completed, config_of
from tests.audit.reference.findings import Tables, check
from tests.helpers import plan_of

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")

SLOW_IN_PYTHON = "top_two_thompson", "ids", "knowledge_gradient", "gittins", "optimal", "bayes_ucb"
SLOW_IN_PYTHON += "track_and_stop", "allocation", "plugin", "scoring_plugin"
WORLDS = {"apart": [0.1, 0.55, 0.9], "turned": [0.9, 0.5, 0.2], "equal": [0.5] * 3}
MEASURES = "reward_mean", "right_choice_rate", "best_arm_rate", "simple_regret_mean"
RULED_MEASURES = "sample_size_mean", "false_winner_rate", "power"


def base_study(rng):
    wanted = rng.sample(sorted(FEATURES), 2) + rng.choice([[], ["prob_best"]])
    if rng.random() < 0.25:  # each of these words its findings in a way of its own
        wanted[0] = rng.choice(["replay", "tasks"])
    names = completed([*dict.fromkeys(wanted)])
    if not names or set(names) & set(SLOW_IN_PYTHON):
        return None
    study = config_of(names) | {"horizon": 24, "runs": rng.choice([12, 40, 110])}
    others = [
        {"name": "even", "type": "uniform"},
        {"name": "keen", "type": "epsilon_greedy", "epsilon": rng.choice([0, 0.3])},
        {"name": "mark", "type": "greedy", "reference": True},
    ]
    if study.get("stop"):
        study["runs"] = min(
            study["runs"], 40 if study["stop"].keys() <= {"prob_best", "every"} else 8
        )
        study["stop"] |= {"every": 12} if "every" in study["stop"] else {}
        others.append({"name": "rash", "type": "uniform", "stop": {"prob_best": 0.55, "every": 12}})
    study["agents"] = [study["agents"][0] | {"name": "own"}, *rng.sample(others, rng.randint(0, 3))]
    sweeps = [{}, {"horizon": [12, 24]}, {"feedback.delay": [0, 4, 12]}]
    if study["environment"].get("means") == WORLDS["apart"]:
        sweeps += [{"environment.means": dict(rng.sample([*WORLDS.items()], n))} for n in (1, 2, 3)]
    study |= {"sweep": rng.choice(sweeps), "baseline": "own", "confidence": rng.choice([0.8, 0.95])}
    if not study.get("stop") and rng.random() < 0.5:  # with enough runs for losers to get fewer
        study |= {"until": "settled", "runs": 450, "horizon": 12, "sweep": {}, "baseline": "even"}
        twins = [
            {"name": f"twin{one}", "type": "epsilon_greedy", "epsilon": one / 99} for one in (4, 5)
        ]
        study["agents"][1:] = [others[0], *twins]
    return study | {"figures": {"plots": []}}


def is_allowed(study):
    try:
        return bool(plan_of(study))
    except InputError:
        return False


def studies(seed):
    """One allowed study, under several measures that share its runs, and perhaps a search."""
    rng = random.Random(seed)
    while True:
        if (study := base_study(rng)) and is_allowed(study):
            break
    measures = rng.sample(MEASURES + RULED_MEASURES * 2 * bool(study.get("stop")), 2)
    variants = [study, *(study | {"measure": one} for one in dict.fromkeys(measures))]
    sweep = {key: own for key, own in study["sweep"].items() if key != "horizon"}
    variants.append(study | {"method": "exact", "horizon": 6, "sweep": sweep, "until": None})
    yield from filter(is_allowed, variants)
    if any(one["name"] == "keen" for one in study["agents"]) and not study.get("until"):
        search = {"search": {"agents.keen.epsilon": {"low": 0.05, "high": 1}}, "budget": 200}
        yield study | {"tune": search | rng.choice([{}, {}, {"target": 3}]), "runs": 40}


def turned_round(study):
    sweep = {
        key: dict(reversed(own.items())) if isinstance(own, dict) else own[::-1]
        for key, own in study["sweep"].items()
    }
    return study | {"agents": study["agents"][::-1], "sweep": sweep}


def audit(seed):
    for study in studies(seed):
        command = tune if "tune" in study else run
        results = command(study, out="out", overwrite=True, compiled=False, workers=1)
        check(findings(results._study), results.verdict, Tables("out", study))
        if command is run:
            again = run(turned_round(study), out="out", overwrite=True, compiled=False, workers=1)
            assert again.verdict == results.verdict
        yield results.verdict


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed != 1)) for seed in range(8)]
)
def test_findings_follow_from_the_tables(seed):
    assert list(audit(seed))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for number in range(*map(int, sys.argv[1:])):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for verdict in audit(number):
                print(f"{number}: {verdict}\n", flush=True)
