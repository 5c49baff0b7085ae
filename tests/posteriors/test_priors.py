import numpy as np
import pytest
from scipy import stats

from bandit_sim import Beta, Dirichlet
from tests.helpers import config, job_of, plan_of, refusal, write

RATINGS = {"type": "categorical", "values": [3, 1, 2], "arms": 2}
GAUSSIAN = {"type": "gaussian", "means": [0, 1], "sd": 2}


def names(prior, environment=(0.1, 0.2)):
    environment = environment if isinstance(environment, dict) else list(environment)
    plan = plan_of(config({"type": "thompson", "prior": prior}, environment=environment))
    model = plan.jobs[0].job.problem.model
    return ", ".join(model.describe(row) for row in model.prior)


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        ("uniform", "Beta(1, 1)"),
        ("Jeffreys", "Beta(0.5, 0.5)"),
        ("laplace", "Beta(2, 2)"),
        ([1, 100], "Beta(1, 100)"),
        ({"beta": 100, "alpha": 1}, "Beta(1, 100)"),
        ({"mean": "1%", "strength": 200}, "Beta(2, 198)"),
        ({"per_arm": ["uniform", [1, 50]]}, "Beta(1, 1), Beta(1, 50)"),
        (Beta(3, 4), "Beta(3, 4)"),
    ],
)
def test_forms_of_a_beta(prior, expected):
    assert names(prior) == expected


def test_a_dirichlet_follows_the_order_of_the_values():
    assert names({"concentration": [4, 2, 1]}, RATINGS) == "Dirichlet(2, 1, 4)"
    assert names(Dirichlet([4, 2, 1]), RATINGS) == "Dirichlet(2, 1, 4)"
    assert names({"concentration": 0.5}, RATINGS) == "Dirichlet(0.5, 0.5, 0.5)"


def test_a_normal():
    assert names({"mean": 3, "sd": 0.5}, GAUSSIAN) == "Normal(3, 0.5)"


@pytest.mark.parametrize(
    ("low", "high", "mass"), [(0.01, 0.05, 0.9), (0.001, 0.999, 0.5), (0.5, 0.5001, 0.99)]
)
def test_an_interval_holds_its_mass(low, high, mass):
    agent = {"type": "thompson", "prior": {"interval": [low, high], "mass": mass}}
    beta, alpha = plan_of(config(agent)).jobs[0].job.problem.model.prior[0]
    assert stats.beta.interval(mass, alpha, beta) == pytest.approx((low, high), rel=1e-6)


def test_a_fitted_prior_serves_agents_and_environments_alike():
    write("past.csv", "clicks,views\n1,100\n9,100\n20,100\n4,100\n")
    prior = {"fit": {"file": "past.csv", "successes": "clicks", "trials": "views"}}
    environment = {"type": "bernoulli", "arms": 2, "prior": prior}
    job = plan_of(config({"type": "thompson", "prior": prior}, environment=environment)).jobs[0].job
    beta, alpha = job.problem.model.prior[0]
    assert alpha / (alpha + beta) == pytest.approx(0.085, abs=0.005)
    assert job.scenario.bandit.environment.probabilities.concentration[0].tolist() == [beta, alpha]


@pytest.mark.parametrize(
    ("prior", "environment", "words"),
    [
        ("jefreys", [0.1], "did you mean `jeffreys`"),
        ([0, 1], [0.1], "must be at least"),
        ({"alpha": 1, "beta": 2, "mean": 0.5}, [0.1], "mean: unknown key"),
        ({"mean": 0.5, "sd": 0.1}, [0.1], "make a Normal prior"),
        ({"interval": [0.5, 0.1]}, [0.1], "first end must be below"),
        ({"per_arm": ["uniform"]}, [0.1, 0.2], "1 priors for 2 arms"),
        ([1, 2], RATINGS, "this is a Beta prior"),
        ({"concentration": [1, 2]}, RATINGS, "needs 3"),
        ([1, 2], GAUSSIAN, "is a Normal"),
    ],
)
def test_refusals(prior, environment, words):
    assert words in refusal(config({"type": "thompson", "prior": prior}, environment=environment))


def test_a_dirichlets_variance_is_that_of_its_mean_reward():
    world = {"type": "categorical", "values": [0, 0.25, 1], "arms": 2}
    job = job_of(config({"type": "thompson", "prior": [2, 3, 7]}, environment=world))
    values = np.array(world["values"])
    expected = values @ stats.dirichlet([2, 3, 7]).cov() @ values
    assert job.problem.model.start(2).variance(0) == pytest.approx(expected)
