"""What combines with what is declared, and one function decides it."""

import json
import re
from typing import NamedTuple

import numpy as np
import pytest

from bandit_sim import InputError, compiled, load_agent, make_agent, register_agent, run, trace
from bandit_sim.agents import AGENTS
from bandit_sim.simulation.assembly import assemble
from bandit_sim.simulation.plan import JobPath
from tests.audit import cover
from tests.audit.features import config_of
from tests.helpers import ROOT, SIGMAS, by_agent, config, job_of, refusal, sigmas, write

PRICED = {"type": "bernoulli", "means": [0.6, 0.4, 0.5], "prices": [1, 2, 3]}
RULE = {"prob_best": 0.9, "every": 10}


@pytest.mark.parametrize(
    ("study", "path"),
    [
        (config(), JobPath.STREAKS),
        (config({"type": "thompson", "initial_pulls": 2}), JobPath.STREAKS),
        (config({"type": "thompson", "window": 9}), JobPath.STEPS),
        (config("greedy", feedback={"batch": 20}), JobPath.BATCHES),
        (config("greedy", feedback={"batch": 19}), JobPath.STEPS),
        (config(feedback={"batch": 20, "delay": 1}), JobPath.BATCHES),
        (config(feedback={"batch": 20, "delay": {"mean": 1}}), JobPath.STEPS),
        (config(feedback={"batch": 20}, environment=[0.5] * 21), JobPath.STEPS),
        (config("exp3", feedback={"batch": 20}), JobPath.STEPS),
        (config(stop=RULE, feedback={"batch": 20}), JobPath.BATCHES),
        (config(stop=RULE, environment=PRICED), JobPath.AFTER_STOP),
        (config(environment=PRICED | {"best": "lowest"}), JobPath.STREAKS),
        (config({"type": "thompson", "posterior": "normal"}), JobPath.STEPS),
        (config(method="exact", horizon=5, environment=PRICED), JobPath.EXACT),
    ],
)
def test_the_path_that_a_job_takes(study, path):
    assert job_of(study).plan.path is path


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (config("ids", environment=PRICED), "`ids` cannot go with `prices`"),
        (
            config({"type": "thompson", "window": 5, "discount": 0.9}),
            "`window` cannot go with `dis",
        ),
        (config(stop=RULE, tasks=2), "`stop` cannot go with `tasks`"),
        (config("kl_ucb", environment={"type": "gaussian", "arms": 2}), "`gaussian`.*a `clip`"),
        (
            config(
                {"type": "uniform", "subsample": 2}, stop={"control": 0, "superior": {"prob": 0.9}}
            ),
            "a `control` cannot go with `subsample`",
        ),
    ],
)
def test_a_refusal_names_the_two_settings(study, words):
    assert re.search(words, refusal(study))


@pytest.mark.parametrize("agent", ["thompson", "moss", "exp3", "allocation"])
@pytest.mark.slow
def test_a_masked_subsample_has_the_distribution_of_a_renumbered_one(agent):
    """Prices of 1 change nothing, but that the arms are no longer taken to be alike."""
    plain = config({"type": agent, "subsample": 2}, environment=[0.9, 0.1, 0.5, 0.3], runs=4000)
    priced = plain | {"environment": plain["environment"] | {"prices": [1] * 4}}
    plain, priced = (study | {"feedback": {"batch": 5}} for study in (plain, priced))
    assert [job_of(study).problem.lineup.is_masked for study in (plain, priced)] == [False, True]
    (renumbered,), (masked,) = by_agent(run(plain)), by_agent(run(priced))
    assert np.allclose(renumbered, masked) or sigmas(renumbered - masked, 0) < SIGMAS


@pytest.fixture
def win_stay():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    exec(re.search(r"## A new agent.*?```python\n(.*?)```", page, re.S)[1], {"__name__": "example"})
    assert "win_stay" in AGENTS


def test_the_example_agent_works_with_batches_and_a_rule(win_stay):
    for keys in ({"feedback": {"batch": 20}}, {"stop": RULE}, {"stop": {"drop_below": 0.2}}):
        study = config("win_stay", environment=[0.9, 0.1, 0.1], horizon=100, runs=5, **keys)
        assert run(study, compiled=False).summary.best_arm_rate[0] > 0.6
    study = config("win_stay", feedback={"batch": 20})
    assert run(study).runs.equals(run(study, compiled=False).runs)


def test_the_example_agent_is_refused_by_exact_and_works_by_hand(win_stay):
    message = refusal(config("win_stay", method="exact", horizon=5))
    assert "`method: exact` cannot go with `win_stay`" in message
    agent = make_agent("win_stay", 3, seed=0)
    assert agent.probabilities(draws=300).standard_error > 0
    agent.update(2, 1)
    assert load_agent(agent.to_json()).probabilities(draws=50)[2] == 1
    with pytest.raises(InputError, match="cannot go with `win_stay`"):
        make_agent("win_stay", data={"s": [1, 2], "n": 5}, successes="s", trials="n", seed=0)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_plugin_may_hear_of_pulls_whose_rewards_are_pending(is_compiled):
    class Evener(NamedTuple):
        pulls: np.ndarray

        @classmethod
        def create(cls, arms):
            return cls(np.zeros(arms))

        def select(self, rng):
            return self.pulls.argmin()

        def pulled(self, arm):
            self.pulls[arm] += 1

        def update(self, arm, reward):
            pass

    register_agent("evener")(compiled(Evener) if is_compiled else Evener)
    steps = trace(config("evener", horizon=9, feedback={"delay": 5}))
    assert steps.arm.tolist() == [0, 1, 2] * 3
    message = refusal(config("evener", stop={"drop_below": 0.1}))
    assert "`drop_below` cannot go with `evener`" in message


def test_a_plugins_attribute_is_not_taken_for_the_event():
    class Listed:
        def __init__(self):
            self.pulled = []

        def select(self, rng):
            return len(self.pulled) % 3

        def update(self, arm, reward):
            self.pulled.append(arm)

    register_agent("mine")(Listed)
    assert trace(config("mine", horizon=6)).arm.tolist() == [0, 1, 2] * 2


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("stop", {"__init__": lambda self, stop=1: None}),
        ("subsample", {"__init__": lambda self, subsample=1: None}),
        ("score", {"score": lambda self, arm: 0}),
        ("pulled", {"pulled": lambda self: 0}),
        ("recommend", {"recommend": lambda self, rng: 0}),
    ],
)
def test_a_reserved_name_in_a_plugin_is_refused(name, method):
    usual = {"select": lambda self, rng: 0, "update": lambda self, arm, reward: None}
    with pytest.raises(TypeError, match=f"`{name}` has a reserved name.*rename it"):
        register_agent("mine")(type("Mine", (), usual | method))


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (config(), "streaks at once, with lazy draws"),
        (config("greedy"), "step by step; `greedy` rules out streaks at once"),
        (
            config("exp3", feedback={"batch": 500}),
            "step by step; `exp3` rules out a batch at once; "
            "`exp3` and `batch` rule out streaks at once",
        ),
        (config(feedback={"batch": 500, "delay": 9}, stop=RULE), "a batch at once"),
        (config(feedback={"batch": 50}), "a batch at once, with lazy draws"),
        (config(method="exact", horizon=5), "exact"),
        (
            config({"type": "thompson", "window": 9}),
            "step by step; `window` rules out streaks at once and lazy draws",
        ),
        (
            config("kl_ucb", environment={"type": "bernoulli", "arms": 3, "turnover": 0.1}),
            "step by step; `turnover` rules out streaks at once and lazy indices",
        ),
        (
            config("ucb1"),
            "step by step; a horizon under 5,000 rules out streaks at once and lazy indices",
        ),
        (
            config(feedback={"delay": 9}, stop=RULE),
            "all after a stop at once, with lazy draws; "
            "`delay` and `stop` rule out streaks at once",
        ),
        (
            config(feedback={"batch": 5}),
            "step by step, with lazy draws; a small `batch` rules out a batch at once; "
            "`batch` rules out streaks at once",
        ),
    ],
)
def test_check_names_the_path_and_what_rules_out_a_faster_one(study, words, cli):
    printed = cli("check", write("a.yaml", json.dumps(study))).out
    assert re.findall(r"^path +\w+: (.*)", printed, re.M) == [words]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")
def test_every_plan_explains_itself_and_takes_no_shortcut_where_arms_close():
    for names in cover.stored():
        job = job_of(config_of(names))
        plan, lineup = job.plan, job.problem.lineup
        assert all(plan.ruled_out.values()), names
        assert (JobPath.STREAKS.value in plan.ruled_out) == (
            plan.path in (JobPath.STEPS, JobPath.AFTER_STOP)
        )
        is_plain = not (lineup.is_masked or lineup.has_newcomers or job.scenario.feedback.corrects)
        assert is_plain or not plan.shortcut, names


def test_a_wrapper_forwards_only_what_it_says():
    """`add` would pass by the delay."""
    job = job_of(config(feedback={"delay": 3}))
    delayed = assemble(job, job.scenario.bandit.environment).player.agent
    assert delayed.select == delayed.agent.select
    assert hasattr(delayed.agent, "add")
    assert not hasattr(delayed, "add")
