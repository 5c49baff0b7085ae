"""The layer beneath the config."""

from concurrent.futures import wait

import pytest

from bandit_sim import RunError, run
from bandit_sim.agents.thompson import ThompsonSettings
from bandit_sim.engine.compiler import machine_code
from bandit_sim.environments.bernoulli import BernoulliSettings
from bandit_sim.simulation import playing
from bandit_sim.simulation.job import Job, Scenario
from bandit_sim.studies.execution import costs
from bandit_sim.studies.execution.evaluator import Evaluator, Request, Threads, ladder, threads
from tests.helpers import ROOT, by_agent, config, job_of


def test_jobs_made_by_hand_give_the_runs_of_a_config_for_any_range():
    scenario = Scenario(BernoulliSettings(type="bernoulli", means=[0.6, 0.4, 0.5]).build(), 50)
    agents = [{"type": "thompson", "prior": [alpha, 1]} for alpha in (1, 2)]
    jobs = [Job.create(scenario, ThompsonSettings(**agent)) for agent in agents]
    with threads(2) as workers:
        blocks = Evaluator(workers).evaluate(Request(job, range(130, 470)) for job in jobs)
    for block, expected in zip(blocks, by_agent(run(config(*agents, runs=500))), strict=True):
        assert block["run.run"].tolist() == [*range(130, 470)]
        assert block["run.regret"].tolist() == expected[130:470].tolist()


@pytest.mark.parametrize(("runs", "is_compiled"), [(3, False), (3000, True)])
def test_a_study_is_compiled_only_if_its_size_repays_that(runs, is_compiled, monkeypatch):
    compiled = run(config(runs=runs)).runs
    calls = []
    monkeypatch.setattr(costs, "MOST_PLAIN_SECONDS", 1.0)
    monkeypatch.setattr(playing, "machine_code", lambda *a: calls.append(a) or machine_code(*a))
    assert run(config(runs=runs)).runs.regret.equals(compiled.regret)
    assert bool(calls) == is_compiled


def test_check_makes_no_guess_of_a_plugins_time(cli):
    path = ROOT / "configs" / "plugin"
    assert "cannot tell" in cli("check", f"{path}.yaml", "--plugin", f"{path}.py").out
    assert "cannot tell" not in cli("check", ROOT / "configs" / "quickstart.yaml").out


def test_blocks_that_finish_together_with_a_failure_are_stored():
    class Finished(Threads):
        """Each block is done as it is handed over, and the first has failed."""

        def submit(self, job, runs, compiled, control):
            future = super().submit(job if runs.start else None, runs, compiled, control)
            wait([future])
            return future

    job, evaluator = job_of(config(horizon=2)), Evaluator(Finished(1), compiled=False)
    with pytest.raises(RunError):
        evaluator.compute([Request(job, range(600))])
    blocks = ladder(job, range(600))
    assert [evaluator.store.read(job.key, runs) is not None for runs in blocks] == [
        False,
        True,
        True,
    ]
