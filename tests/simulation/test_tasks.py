"""Tasks are measured many at a time, and that changes no run."""

import numpy as np
import pytest

from bandit_sim.simulation import simulate
from bandit_sim.simulation.simulate import compute_block
from bandit_sim.studies.execution import costs
from bandit_sim.studies.execution.evaluator import ladder
from tests.audit.features import completed, config_of
from tests.helpers import config, job_of


@pytest.mark.parametrize(
    "names",
    [["drawn from one component", "true prior", "subsample"], ["grouped", "shared by tasks"]],
    ids=["one size", "several sizes"],
)
def test_the_numbers_do_not_depend_on_how_many_tasks_are_measured_together(names, monkeypatch):
    job, blocks = job_of(config_of(completed(names)) | {"tasks": 11, "horizon": 8}), []
    for together in (1, 4, 11):
        monkeypatch.setattr(simulate, "_ARMS_AT_ONCE", together * 3 * 50)
        blocks.append(compute_block(job, range(3), compiled=False))
    for block in blocks[1:]:
        assert block.keys() == blocks[0].keys()
        for name, values in block.items():
            rounding = 1e-12 if name.startswith("sum.") else 0
            np.testing.assert_allclose(values, blocks[0][name], rtol=rounding, err_msg=name)
    alone = compute_block(job, range(1, 2), compiled=False)
    assert alone["run.regret"][0] == blocks[0]["run.regret"][1]
    assert np.array_equal(alone["run.task_regret"][0], blocks[0]["run.task_regret"][1])


def test_a_block_of_many_short_tasks_has_many_runs():
    """Each block pays for every task once, so small blocks would be slow."""
    job = job_of(config(environment={"type": "bernoulli", "arms": 3}, tasks=1000, horizon=20))
    assert len(next(ladder(job, range(1000)))) >= 100


def test_the_guess_of_memory_has_room_for_a_block():
    job = job_of(config())
    block = compute_block(job, range(200))
    assert costs.worker_bytes(job) > sum(array.nbytes for array in block.values())
