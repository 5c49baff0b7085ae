"""Random delays, and what a pull counts as meanwhile. The audit follows single runs; here whole
studies are held to plain simulations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bandit_sim import run, trace
from bandit_sim.agents.feedback.backlog import Queue
from bandit_sim.agents.feedback.delays import RandomDelay, distributions_of, most_pending
from tests.helpers import SIGMAS, config, job_of, refusal, tables

MEANS, WAITS = np.array([0.2, 0.35]), np.array([3, 60])
BY_ARM = {"per_arm": [{"mean": int(wait)} for wait in WAITS]}


def plain_regrets(pending, deadline, horizon=250, runs=3000):
    """Thompson sampling, with every count worked out afresh from the whole history."""
    rng, rows = np.random.default_rng(0), np.arange(runs)
    pulled = np.zeros((2, runs, horizon), np.float32)
    won, arrives = np.zeros((runs, horizon), bool), np.zeros((runs, horizon))
    for step in range(horizon):
        ages = np.minimum(step - 1 - np.arange(step), deadline)
        known, draws = arrives[:, :step] < step, []
        for arm, wait in enumerate(WAITS):
            own = pulled[arm, :, :step]
            successes = own * (known & won[:, :step])
            weights = {
                "hidden": known,
                "failure": 1,
                "weighted": 1 - (wait / (wait + 1)) ** (ages + 1),
            }
            trials = (own * weights[pending]).sum(axis=1)
            failures = (trials - successes.sum(axis=1)).clip(0)
            draws.append(rng.beta(1 + successes.sum(axis=1), 1 + failures))
        arms = np.argmax(draws, axis=0)
        delays = rng.geometric(1 / (WAITS[arms] + 1)) - 1
        pulled[arms, rows, step], won[:, step] = 1, rng.random(runs) < MEANS[arms]
        arrives[:, step] = np.where(delays <= deadline, step + delays, np.inf)
    return pulled[0].sum(axis=1) * np.ptp(MEANS)


@pytest.mark.parametrize("deadline", [None, pytest.param(25, marks=pytest.mark.slow)])
@pytest.mark.parametrize("pending", ["hidden", "failure", "weighted"])
@pytest.mark.slow
def test_each_pending_agrees_with_a_plain_simulation(pending, deadline):
    feedback = {"delay": BY_ARM, "pending": pending, "deadline": deadline}
    ours = run(config(environment=[*MEANS], feedback=feedback, horizon=250, runs=20_000)).summary
    plain = plain_regrets(pending, deadline or np.inf)
    error = np.hypot(ours.regret_se[0], plain.std() / np.sqrt(len(plain)))
    assert abs(ours.regret_mean[0] - plain.mean()) < SIGMAS * error


@pytest.mark.parametrize("agent", ["thompson", "kl_ucb", "exp3"])
@pytest.mark.parametrize("batch", [1, 4])
@pytest.mark.parametrize("delay", [{"values": [5]}, {"values": [5, 5]}, {"per_arm": ["3 x 5"]}])
def test_a_random_delay_of_one_value_gives_the_runs_of_that_fixed_delay(delay, batch, agent):
    fixed, drawn = (
        run(config(agent, runs=3, feedback={"delay": one, "batch": batch}), compiled=False)
        for one in (5, delay)
    )
    assert tables(fixed) == tables(drawn)


def test_an_arms_nth_pull_has_one_delay_under_every_agent():
    agents = ["thompson", "uniform", {"name": "some", "type": "ucb1", "subsample": 2}]
    source = config(*agents, feedback={"delay": {"per_arm": [{"mean": 9}, 2, {"pareto": 1}]}})
    first, *others = (
        trace(source, agent=one, compiled=False) for one in ("uniform", "thompson", "some")
    )
    for other in others:
        for arm, steps in other.groupby("arm"):
            pairs = zip(steps.delay, first.delay[first.arm == arm], strict=False)
            assert all(one == two for one, two in pairs)
    assert first.delay.nunique() > 5


@pytest.mark.parametrize(
    ("delay", "beyond"),
    [
        ({"mean": 4}, lambda age: 0.8 ** (age + 1)),
        ({"pareto": 0.7}, lambda age: (age + 2) ** -0.7),
        ({"values": [9, 0], "probabilities": [0.3, 0.7]}, lambda age: 0.3 * (age < 9)),
    ],
)
@pytest.mark.slow
def test_the_rewards_that_are_pending_and_expired_follow_the_distribution(delay, beyond):
    runs = run(config(feedback={"delay": delay, "deadline": 20}, horizon=100, runs=4000)).runs
    pending = sum(beyond(age) - beyond(20) for age in range(20))
    for found, expected in ((runs.pending, pending), (runs.expired, 100 * beyond(20))):
        assert abs(found.mean() - expected) <= SIGMAS * found.sem()


@pytest.mark.parametrize("exponent", [0.01, 0.3, 0.7, 1, 3, 10])
@pytest.mark.parametrize("horizon", [10, 10**4, 10**12])
def test_a_paretos_terms_have_the_stated_error(exponent, horizon):
    (distribution,), ages = (
        distributions_of(RandomDelay(pareto=exponent)),
        np.geomspace(1, horizon, 200).round() - 1,
    )
    weights, rates = distribution.terms(horizon)
    assert (
        np.abs(np.exp(-np.outer(ages + 1, rates)) @ weights - (ages + 2) ** -exponent).max() < 1e-7
    )


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=40))
def test_the_queue_gives_pulls_in_order(events):
    queue, waiting = Queue.create(40), []
    for step, (due, takes) in enumerate(events):
        queue.in_hand().due, queue.in_hand().step = due, step
        queue.put_back()
        waiting = sorted([*waiting, (due, step)])
        while takes and queue.take(4):
            assert (queue.in_hand().due, queue.in_hand().step) == waiting.pop(0)
        assert not (takes and waiting and waiting[0][0] <= 4)


@pytest.mark.parametrize("pending", ["hidden", "failure", "weighted"])
def test_memory_goes_with_what_is_pending(pending):
    job = job_of(config(horizon=10**10, feedback={"delay": {"mean": 200}, "pending": pending}))
    assert 200 < job.scenario.feedback.capacity(job.problem) < 500


def test_there_is_room_for_the_slowest_arm():
    distributions = distributions_of(
        RandomDelay(per_arm=[1, {"mean": 5000}, {"values": [0, 3000]}])
    )
    assert most_pending(distributions, 10**6, 10**9) > 5000 + 10 * 50
    assert 100 < most_pending(distributions, 10**6, 100) < 300


def test_the_report_shows_what_was_pending():
    results = run(config(feedback={"delay": 7}, runs=2), compiled=False)
    assert results.summary.pending_mean.tolist() == [7]
    assert "still pending" in str(results)


@pytest.mark.parametrize(
    ("feedback", "words"),
    [
        ({"delay": -1}, "feedback.delay: must be at least 0, not `-1`"),
        ({"delay": {"mean": -5}}, "feedback.delay.mean: must be at least 0"),
        ({"delay": {"values": [1, -2]}}, "feedback.delay.values[1]: must be at least 0"),
        ({"delay": {"per_arm": [1, {"mean": -1}, 2]}}, "per_arm[1].mean: must be at least 0"),
        ({"delay": {"per_arm": [1, 2]}}, "has 2 delays for 3 arms"),
        ({"delay": [1, 2, 3]}, "write a list as {values: [...]}"),
        ({"delay": {"mean": 1, "pareto": 1}}, "not both"),
        ({"delay": {"values": [1, 2], "probabilities": [0.5, 0.6]}}, "sums to 1.1"),
        ({"delay": 9, "deadline": 8}, "is shorter than every delay"),
    ],
)
def test_mistakes(feedback, words):
    assert words in refusal(config(feedback=feedback))


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        ("exp3", "an agent that can take back a failure"),
        ({"type": "thompson", "window": 9}, "an agent that can take back a failure"),
        ({"type": "thompson", "posterior": "normal"}, "a Beta or Dirichlet posterior"),
        ({"type": "thompson", "prior": [1e-9, 1]}, "concentrations of 1e-6 or more"),
    ],
)
def test_agents_that_cannot_take_a_failure_back_are_refused(agent, words):
    assert words in refusal(config(agent, feedback={"delay": 3, "pending": "failure"}))
