import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import integrate, special, stats

from bandit_sim import Beta, Mixture, fit, load_agent, make_agent, posterior, run, trace
from bandit_sim.posteriors.priors.two_levels import Levels
from bandit_sim.posteriors.protocol import upper_point
from tests.helpers import SIGMAS, by_agent, config, job_of, real_data, refusal, sigmas

PARTS, WEIGHTS = np.array([[8.0, 2], [1, 3]]), [0.3, 0.7]
SHARED = ["none", "arms", "tasks"]


def mixture(shared):
    return {"mixture": PARTS.tolist(), "weights": WEIGHTS, "shared": shared}


@pytest.mark.parametrize("shared", SHARED[:2])
def test_weights_and_means_agree_with_integration(shared):
    counts, agent = (
        [(3, 1), (1, 4)],
        make_agent({"type": "thompson", "prior": mixture(shared)}, 2, seed=0),
    )
    for arm, (successes, failures) in enumerate(counts):
        for reward in [1] * successes + [0] * failures:
            agent.update(arm, reward)

    def moment(part, successes, failures):
        return integrate.quad(
            lambda p: stats.beta.pdf(p, *part) * p**successes * (1 - p) ** failures, 0, 1
        )[0]

    own, other = (np.array([moment(part, *one) for part in PARTS]) for one in counts)
    weights = WEIGHTS * own * (other if shared == "arms" else 1)
    weights /= weights.sum()
    mean = weights @ ([moment(part, 4, 1) for part in PARTS] / own)
    belief = load_agent(agent.to_json()).posteriors[0]
    assert (*belief.weights, belief.mean) == approx((*weights, mean))
    table = posterior({"s": [3, 1], "n": [4, 5]}, successes="s", trials="n", prior=mixture(shared))
    assert table["mean"][0] == approx(mean)
    probabilities = agent.probabilities()
    assert table.prob_best[0] == approx(
        probabilities[0], abs=SIGMAS * probabilities.standard_error + 1e-7
    )


def test_weights_stay_finite_at_huge_counts():
    table = {"s": [8e8, 1], "n": [1e9, 1e9]}
    agent = make_agent(
        {"type": "greedy", "prior": mixture("none")}, data=table, successes="s", trials="n", seed=0
    )
    densities = WEIGHTS * stats.beta.pdf(0.8, *PARTS.T)
    assert agent.posteriors["arm 0"].weights == approx(densities / densities.sum(), rel=1e-4)
    assert agent.posteriors["arm 1"].weights == approx((0, 1))
    assert posterior(table, successes="s", trials="n", prior=mixture("arms"))["mean"][0] == approx(
        0.8
    )


@pytest.mark.slow
def test_one_component_has_the_distribution_of_that_component():
    agents = ({"type": "thompson", "prior": one} for one in ([2, 5], {"mixture": [[2, 5]]}))
    assert sigmas(*by_agent(run(config(*agents, runs=20_000)))) < SIGMAS


def numpy_regrets(truth, believed, runs=20_000, arms=3, horizon=20, tasks=3):
    rng, rows, regret = np.random.default_rng(0), np.arange(runs), np.zeros(runs)

    def pick(logs, by_arm):
        logs = np.broadcast_to(logs, (runs, arms if by_arm else 1, 2))
        return (logs + rng.gumbel(size=logs.shape)).argmax(-1) + np.zeros(arms, int)

    true, past = pick(np.log(WEIGHTS), False), np.log(WEIGHTS)
    for _ in range(tasks):
        true = true if truth == "tasks" else pick(np.log(WEIGHTS), truth == "none")
        means, counts = rng.beta(*np.moveaxis(PARTS[true], -1, 0)), np.zeros((runs, arms, 2))
        for step in range(horizon + 1):
            logs = special.betaln(*np.moveaxis(counts[:, :, None] + PARTS, -1, 0)) - special.betaln(
                *PARTS.T
            )
            logs = past + (logs if believed == "none" else logs.sum(1, keepdims=True))
            if step < horizon:
                draws = rng.beta(
                    *np.moveaxis(PARTS[pick(logs, believed == "none")] + counts, -1, 0)
                )
                mean = means[rows, arm := draws.argmax(1)]
                counts[rows, arm, (rng.random(runs) > mean).astype(int)] += 1
                regret += means.max(1) - mean
        past = logs if believed == "tasks" else past
    return regret


@pytest.mark.parametrize("shared", SHARED)
@pytest.mark.slow
def test_regret_agrees_with_numpy_and_intervals_cover(shared):
    world = {"type": "bernoulli", "arms": 3, "prior": mixture(shared)}
    wrong = {"type": "thompson", "prior": mixture("arms" if shared == "none" else "none")}
    oracle = {"type": "thompson", "prior": "environment"}
    results = run(config(oracle, wrong, environment=world, horizon=20, tasks=3, runs=20_000))
    (right, planted), expected = by_agent(results), numpy_regrets(shared, shared)
    assert sigmas(right, expected) < SIGMAS < sigmas(planted, expected)
    assert sigmas(by_agent(results, "coverage")[0], 0.9) < SIGMAS
    assert results.tasks.regret_mean[:3].sum() == approx(right.mean())


def test_weights_go_on_from_task_to_task_in_tests_of_mixed_sizes():
    rows = [(test, 9, 10) for test in "aabbb"]
    pd.DataFrame(rows, columns=[*"tsn"]).assign(s=[9, 8, 9, 8, 7]).to_csv("t.csv")
    table = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n", "group": "t"}
    study = config(
        {"type": "thompson", "prior": mixture("tasks")},
        environment=table,
        tasks=6,
        horizon=4,
        runs=3,
    )
    results, steps = run(study, out="out", compiled=False), trace(study, run=2, compiled=False)
    assert steps.regret.sum() == approx(results.runs.regret[2])
    assert steps.true_mean_2.isna().any()
    assert steps.weight_of_0_0[steps.task == 5].min() > 0.99
    assert {"tasks", "weights"} <= set(results.figures)


def test_a_dirichlet_mixture_where_the_lowest_is_best():
    prior = {"mixture": [[5, 1, 1], [1, 1, 5]], "shared": "arms"}
    world = {
        "type": "categorical",
        "values": [1, 2, 4],
        "arms": 3,
        "prior": prior,
        "best": "lowest",
    }
    agent = {"type": "greedy", "prior": "environment"}
    results = run(config(agent, environment=world, runs=150, horizon=10), compiled=False)
    assert sigmas(results.runs.bias, 0) < SIGMAS


@pytest.mark.parametrize(
    "agent",
    [{"type": "gittins"}, {"type": "knowledge_gradient"}, {"type": "thompson", "window": 5}],
)
def test_an_agent_that_cannot_serve_one_is_refused(agent):
    assert "cannot go with a `mixture`" in refusal(config(agent | {"prior": mixture("none")}))


def test_two_levels_are_recovered():
    rng = np.random.default_rng(0)
    means = np.repeat(rng.beta(3, 20, 400), 4)
    clicks = rng.binomial(500, rng.beta(200 * means, 200 * (1 - means)))
    table = {"test": np.arange(1600) // 4, "s": clicks, "n": 500}
    prior = fit(table, successes="s", trials="n", group="test")
    assert isinstance(prior, Mixture)
    assert prior.mean == approx(3 / 23, rel=0.1)
    assert prior.components[0].alpha + prior.components[0].beta == approx(200, rel=0.2)
    assert run(config({"type": "greedy", "prior": prior}, runs=1), compiled=False).finished


@pytest.mark.slow
def test_two_levels_of_upworthy(cli):
    options = "--successes=clicks", "--trials=impressions", "--group=test_id", "--tests=earlier"
    printed = cli("fit", real_data("upworthy_exploratory_counts.csv"), *options).out
    assert all(words in printed for words in ("Beta(2.87", "strength of 1,1", "one level by 6,07"))


@pytest.mark.parametrize(("strength", "least"), [(5, 12), (2000, 50)])
def test_the_grid_of_two_levels_is_as_fine_as_a_tests_arms(strength, least):
    means = Beta(3, 20)
    grid = special.logit(
        [one.mean for one in Levels(means, strength, 0, None, 2).mixture.components]
    )
    assert len(grid) >= least
    assert np.diff(grid).max() <= (strength * means.mean * (1 - means.mean)) ** -0.5


def test_a_quantile_is_found_across_a_gap_between_components():
    prior = {"mixture": [[1e4, 1e6], [1e6, 1e4]], "weights": [0.6, 0.4]}
    beliefs = job_of(config({"type": "thompson", "prior": prior})).problem.model.start(3)
    found = beliefs.mean_at(upper_point(beliefs, 0, 0.1))
    assert found == approx(stats.beta.ppf(0.75, 1e6, 1e4), abs=1e-8)
