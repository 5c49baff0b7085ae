"""A key means the same however it is spelt, and values that differ stay apart."""

import pytest

import bandit_sim
from bandit_sim import run, tune
from bandit_sim.base.errors import is_users_file
from tests.helpers import config, job_of, plan_of, refusal, write

PRIORS = ["uniform", "jeffreys"]
MIXTURE = {"mixture": [[3, 100], "uniform"], "weights": [0.8, 0.2]}


@pytest.mark.parametrize("key", ["agents.0.prior", "Agents.*.PRIOR", "agents.ts.prior"])
@pytest.mark.parametrize("is_in_step", [False, True])
def test_an_override_ends_a_sweep_that_spells_its_key_otherwise(key, is_in_step):
    sweep = {"agents.thompson.prior": PRIORS}
    sweep = {"in_step": sweep | {"seed": [1, 1]}} if is_in_step else sweep
    study = config({"type": "thompson", "name": "ts"}, sweep=sweep)
    (planned,) = plan_of(study, **{key: [1, 99]}).jobs
    assert planned.job.agent.prior == [1, 99]


@pytest.mark.parametrize("key", ["agents.greedy.prior", "agents.*.prior.mean"])
def test_an_override_that_a_sweep_would_undo_is_refused(key):
    study = config("thompson", "greedy", sweep={"agents.*.prior": PRIORS})
    assert "the sweep of `agents.*.prior` would undo this" in refusal(study, **{key: 0.5})


@pytest.mark.parametrize(
    "sweep",
    [
        {"agents.0.prior": [MIXTURE | {"shared": shared} for shared in ("none", "arms")]},
        {"agents.0.reshape": [0.1234561, 0.1234562]},
        {"agents.0.prior": {"x" * 70 + "a": "uniform", "x" * 70 + "b": "jeffreys"}},
    ],
    ids=["mixtures", "numbers", "names"],
)
def test_long_values_are_told_apart(sweep):
    results = run(config(sweep=sweep, runs=2, horizon=9), compiled=False)
    assert len({line.partition("  ")[0] for line in str(results).splitlines()[1:3]}) == 2
    assert len(results.comparisons) == 1


def test_a_label_for_a_swept_file_is_no_file():
    files = [write(f"{name}.csv", f"s,n\n1,4\n{name},4\n").name for name in (2, 3)]
    world = {"type": "table", "successes": "s", "trials": "n"}
    keys = {
        "sweep": {"environment.file": files},
        "figures": {"labels": {"environment.file": "Set"}},
    }
    assert "Set=2.csv" in str(run(config(environment=world, runs=2, **keys), compiled=False))


def test_a_scenario_may_be_called_null():
    text = "{horizon: 9, runs: 1, environment: bernoulli, agents: uniform, sweep: "
    file = write("a.yaml", text + "{environment.means: {null: [0.5, 0.5], real: [0.5, 0.6]}}}")
    assert [one.swept["environment.means"] for one in plan_of(file).scenarios] == ["null", "real"]


def test_probabilities_and_concentrations_may_be_repeated():
    def key(shares, prior):
        die = {"type": "categorical", "values": [*range(6)], "probabilities": [shares] * 2}
        return job_of(config({"type": "thompson", "prior": prior}, environment=die)).key

    assert key(["6 x 1/6"], [3, "5 x 2"]) == key([1 / 6] * 6, [3, 2, 2, 2, 2, 2])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"horizon": 10**10, "feedback": {"delay": 10**9}}, "feedback: this needs"),
        ({"runs": 10**8}, "runs: this needs"),
    ],
)
def test_a_refusal_for_memory_names_its_cause(keys, words):
    assert words in refusal(config(**keys))


def test_a_search_can_run_as_plain_python():
    search = {"search": {"agents.0.epsilon": {"low": 0.02, "high": 0.9}}, "budget": 200}
    study = config("epsilon_greedy", tune=search, horizon=10, runs=5)
    assert tune(study, compiled=False).best == tune(study).best


def test_a_file_whose_name_begins_as_the_packages_is_the_users():
    assert is_users_file(f"{bandit_sim.__path__[0]}_study.py")
    assert not is_users_file(bandit_sim.__file__)
