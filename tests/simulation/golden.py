"""Golden runs: a small job for each way of making numbers, and what it stores.

After raising NUMBERS_VERSION, or to add a case:  python -m tests.simulation.golden
"""

import json
from pathlib import Path

import numpy as np

from bandit_sim import register_measure
from bandit_sim.agents import AGENTS
from bandit_sim.simulation.simulate import compute_block
from bandit_sim.studies.plugins.measures import USERS_MEASURES
from bandit_sim.version import NUMBERS_VERSION
from tests.audit import features
from tests.helpers import ROOT, config, job_of

FILE = Path(__file__).with_suffix(".json")
DATA = ROOT / "configs" / "data"
RATINGS = {"type": "categorical", "values": [1, 2, 5], "arms": 3}
TABLE = {"type": "table", "file": DATA / "ads.csv", "successes": "clicks", "trials": "views"}
LOG = {"type": "replay", "file": DATA / "events.csv", "arm": "page", "reward": "signed_up"}
SETTINGS = {
    "sampler": "direct",
    "optimistic": True,
    "reshape": 0.5,
    "discount": 0.9,
    "window": 10,
    "initial_pulls": 2,
    "prior": [0.01, 0.02],
}
CASES = {
    **{name: config(name, horizon=20) for name in AGENTS},
    **{key: config({"type": "thompson", key: value}) for key, value in SETTINGS.items()},
    "streaks": config(environment=[0.9, 0.2], horizon=2000),
    "drawing ahead": config(
        {"type": "thompson", "prior": "jeffreys"}, environment=[0.7, 0.4, 0.3, 0.2], horizon=300
    ),
    "drawn": config(environment={"type": "bernoulli", "arms": 4, "prior": [1, 3]}),
    "categorical": config(environment=RATINGS, horizon=400),
    "gaussian": config(environment={"type": "gaussian", "arms": 3, "clip": [-1, 2]}),
    "beta": config(environment={"type": "beta", "arms": 3}),
    "abrupt": config(environment={"type": "abrupt", "means": [[1, 0], [0.2, 0.6]], "changes": 20}),
    "drift": config(environment={"type": "drift", "arms": 3}),
    "table": config(environment=TABLE),
    "observed table": config(environment=TABLE | {"truth": "observed"}),
    "reshape under a rule": config(
        {"type": "thompson", "reshape": 0.25}, stop={"prob_best": 0.9, "every": 10}
    ),
    "replay": config(environment=LOG),
    "mixture": config(
        {"type": "thompson", "prior": "environment", "subsample": 3},
        environment={
            "type": "bernoulli",
            "arms": 4,
            "prior": {"mixture": [[1, 3], [3, 1]], "shared": "tasks"},
        },
        tasks=2,
    ),
    "student": config(
        {"type": "thompson", "posterior": "student"},
        environment={"type": "gaussian", "means": [0, 1], "sd": [1, 2]},
    ),
    "design": config(
        {"type": "allocation", "floor": 0.1, "split": "exact"},
        feedback={"batch": 25},
        stop={"drop_below": 0.1, "equivalence": {"margin": 0.3, "prob": 0.7}, "every": 25},
    ),
    "masked subsample": config(
        {"type": "ucb1", "subsample": 2},
        environment={"type": "bernoulli", "means": [0.6, 0.4, 0.5], "prices": [1, 2, 3]},
    ),
    "dropped index": config("kl_ucb", stop={"drop_below": 0.2, "every": 10}),
    "dropped plan": config("optimal", horizon=12, stop={"drop_below": 0.25, "every": 4}),
    "student window": config({"type": "thompson", "posterior": "student", "window": 20}),
    "student discount": config({"type": "thompson", "posterior": "student", "discount": 0.97}),
    "cvar mixture": config(
        {"type": "thompson", "prior": {"mixture": [[3, 1, 1], [1, 1, 3]]}},
        environment=RATINGS | {"cvar": 0.5},
    ),
    "batches": config(feedback={"batch": 300}, horizon=700),
    "late batches under a rule": config(
        environment={"type": "bernoulli", "means": [0.6, 0.4, 0.5], "prices": [1, 1.4, 1.2]},
        feedback={"batch": 300, "delay": 50},
        stop={"drop_below": 0.1, "every": 100},
        horizon=1000,
    ),
    "ratings in batches": config(environment=RATINGS, feedback={"batch": 1800}, horizon=4000),
    "top two on ratings": config("top_two_thompson", environment=RATINGS, horizon=100),
    "a stratified rule in a season": config(
        environment={"type": "bernoulli", "arms": 3, "season": {"odds": [1, 3], "length": 30}},
        feedback={"batch": 20},
        stop={"prob_best": [0.99, 0.8], "looks": [40, 80], "stratified": True},
        horizon=100,
    ),
    "normal streaks": config(environment={"type": "gaussian", "means": [0, 2]}, horizon=500),
    "normal looks": config(
        environment={"type": "gaussian", "means": [0, 0.5]}, stop={"prob_best": 0.9}
    ),
    "sampled looks": config(
        {"type": "thompson", "prior": {"mixture": [[1, 3], [3, 1]], "shared": "arms"}},
        stop={"prob_best": 0.9, "equivalence": {"margin": 0.3, "prob": 0.7}, "looks": [30]},
    ),
    "a mixture for newcomers": config(
        {"type": "thompson", "prior": {"mixture": [[1, 3], [3, 1]]}},
        environment={"type": "bernoulli", "arms": 3, "turnover": 0.1},
    ),
    "changing prices": config(environment={"type": "drift", "arms": 3, "prices": [1, 2, 3]}),
    "small batches": config(feedback={"batch": 20}),
    "continuous": config("nonparametric_thompson", environment={"type": "beta", "arms": 3}),
    "late": config(feedback={"delay": 2, "batch": 5}),
    "held": config(feedback={"batch": 5, "draw": "batch"}),
    "prob_best": config(stop={"prob_best": 0.7, "every": 10}),
    "expected_loss": config("ucb1", stop={"expected_loss": 0.05, "every": 10}),
}
EXACT = {
    "exact": {},
    "exact, lowest": {"environment": {"type": "bernoulli", "means": [0.2, 0.5], "best": "lowest"}},
    "exact, drawn": {"environment": {"type": "bernoulli", "arms": 2, "prior": [1, 3]}},
    "exact, prob_best": {"stop": {"prob_best": 0.8, "every": 2}},
    "exact, expected_loss": {"stop": {"expected_loss": 0.06, "looks": [3], "final_look": True}},
    "exact, initial_pulls": {"agents": [{"type": "thompson", "initial_pulls": 2}]},
    "exact, prior": {"agents": [{"type": "greedy", "prior": {"per_arm": [[1, 3], [2, 1]]}}]},
    "exact, reshape": {"agents": [{"type": "thompson", "reshape": 0.5}]},
    "exact, prices": {"environment": {"type": "bernoulli", "means": [0.2, 0.5], "prices": [3, 1]}},
    "exact, no posterior": {"agents": ["ucb1"]},
}
for name, keys in EXACT.items():
    CASES[name] = config(environment=[0.2, 0.5], horizon=8, runs=1, method="exact") | keys
CASES["a user's measure"] = config()
CASES["seed"] = config(seed=7)
CASES["checkpoints"] = config(horizon=300, checkpoints=[131])
SHOWN_WITH = {  # these change nothing in the plainest config
    "beta posterior": ["categorical"],
    "final_look": ["delay"],
    "keep_rewards": ["replay"],
    "keeps the leader": ["superior"],
    "keeps the control": ["thresholds by look"],
    "plays on": ["thresholds by look"],
    "minimum": ["drop_below"],
    "mode": ["categorical"],
}
CASES |= {f"audited: {name}": [name, *SHOWN_WITH.get(name, [])] for name in features.FEATURES}
# These are compiled too. Between them they have every part.
COMPILED = """
    a mixture for newcomers; abrupt; audited: amounts; audited: chernoff; audited: failure;
    audited: final_look; audited: geometric delay; audited: keep_rewards;
    audited: large held batch; audited: lowest; audited: mixture; audited: mle; audited: oracle;
    audited: slots; a stratified rule in a season; audited: superior; audited: two levels;
    bayes_ucb; drawing ahead; categorical; ratings in batches; top two on ratings;
    changing prices; continuous; cvar mixture; design; epsilon_greedy; exact, drawn;
    exact, initial_pulls; exact, lowest; exact, no posterior; exact, prices; exact, prior;
    exact, prob_best; exact, reshape; exp3; explore_then_commit; gittins; held; ids; imed;
    kl_ucb; knowledge_gradient; late batches under a rule; masked subsample; mixture; moss;
    nonparametric_thompson; normal looks; optimal; reshape under a rule; sampled looks;
    small batches; softmax; student window; top_two_thompson; track_and_stop; ucb_tuned; uniform
"""
COMPILED = [case.strip() for case in COMPILED.split(";")]


def source_of(case):
    """A list stands for the plainest config that has those features of the audit."""
    source = CASES[case]
    if case == "a user's measure":
        register_measure("imbalance")(lambda runs: np.ptp(runs.rewards, axis=1))
    return features.config_of(features.completed(source)) if isinstance(source, list) else source


def measured(source, compiled=False, runs=3):
    """The job's key, and a weighted sum of each stored array, which allows for rounding."""
    job = job_of(source)
    USERS_MEASURES.pop("imbalance", None)
    block = compute_block(job, range(runs), compiled)
    arrays = {name: np.nan_to_num(block[name].astype(float)).ravel() for name in sorted(block)}
    sums = [values @ np.sqrt(np.arange(len(values)) + 1) for values in arrays.values()]
    return [job.key, *(float(f"{total:.10g}") for total in sums)]


def same_numbers(found, golden):
    return len(found) == len(golden) and np.allclose(found[1:], golden[1:], rtol=1e-7)


def agree(found, golden):
    return found[0] == golden[0] and same_numbers(found, golden)


def stored():
    return json.loads(FILE.read_text())


def rewrite():
    old, found = stored(), {case: measured(source_of(case)) for case in CASES}
    moved = [case for case in found if case in old and not agree(found[case], old[case])]
    if moved and old["version"] == NUMBERS_VERSION:
        raise SystemExit(f"the numbers of {', '.join(moved)} have changed; raise NUMBERS_VERSION")
    print("Other numbers:", [case for case in moved if not same_numbers(found[case], old[case])])
    entries = {"version": NUMBERS_VERSION, **found}
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    rewrite()
