"""A run's numbers depend on the seed and the run's number, and on nothing else."""

from bandit_sim import run
from bandit_sim.studies.execution.evaluator import ladder
from tests.helpers import by_agent, config, job_of, tables

RANDOM = {"type": "bernoulli", "arms": 4}


def test_other_agents_and_names_change_nothing():
    (alone,) = by_agent(run(config("thompson")))
    _, among = by_agent(run(config("greedy", {"type": "thompson", "name": "other"})))
    assert (alone == among).all()


def test_the_first_runs_of_a_longer_study_are_the_shorter_one():
    (short,), (long,) = (by_agent(run(config(environment=RANDOM, runs=n))) for n in (1000, 2000))
    assert (short == long[:1000]).all()


def test_many_blocks_give_the_same_tables_on_any_number_of_workers():
    experiment = config(horizon=300, runs=9000)
    assert len(list(ladder(job_of(experiment), range(9000)))) > 4
    assert tables(run(experiment, workers=1)) == tables(run(experiment, workers=4))


def test_the_nth_pull_of_an_arm_pays_the_same_for_every_agent():
    agents = {"type": "explore_then_commit", "pulls": 10}, {"type": "uniform", "initial_pulls": 10}
    experiment = config(*agents, environment=RANDOM, horizon=40, runs=10)
    one, other = by_agent(run(experiment, compiled=False), "reward")
    assert (one == other).all()
    assert len(set(one)) > 3
