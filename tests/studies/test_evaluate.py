"""The layer beneath the config."""

from bandit_sim import run
from bandit_sim.agents.thompson import ThompsonSettings
from bandit_sim.environments.bernoulli import BernoulliSettings
from bandit_sim.simulation.job import Job, Scenario
from bandit_sim.studies.execution.evaluator import Evaluator, Request, threads
from tests.helpers import by_agent, config


def test_jobs_made_by_hand_give_the_runs_of_a_config_for_any_range():
    scenario = Scenario(BernoulliSettings(type="bernoulli", means=[0.6, 0.4, 0.5]).build(), 50)
    agents = [{"type": "thompson", "prior": [alpha, 1]} for alpha in (1, 2)]
    jobs = [Job.create(scenario, ThompsonSettings(**agent)) for agent in agents]
    with threads(2) as workers:
        blocks = Evaluator(workers).evaluate(Request(job, range(130, 470)) for job in jobs)
    for block, expected in zip(blocks, by_agent(run(config(*agents, runs=500))), strict=True):
        assert block["run.run"].tolist() == [*range(130, 470)]
        assert block["run.regret"].tolist() == expected[130:470].tolist()
