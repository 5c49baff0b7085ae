import gc
import os
import warnings

import pytest
from hypothesis import HealthCheck, settings

from bandit_sim import DataWarning
from bandit_sim.agents import AGENTS
from bandit_sim.cli import execute
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.studies.execution import costs
from bandit_sim.studies.plugins.measures import USERS_MEASURES

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the workers, which have a core each
costs.MOST_PLAIN_SECONDS = 0  # a test that wants plain Python asks for it
gc.set_threshold(100_000)  # compiling makes many objects that last, and collecting them is futile

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folder_and_registries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = [(registry, dict(registry)) for registry in (AGENTS, ENVIRONMENTS, USERS_MEASURES)]
    yield
    for registry, entries in saved:
        registry.clear()
        registry.update(entries)


@pytest.fixture
def no_data_warnings():
    """Lets one test of a file that makes errors of them go on."""
    warnings.simplefilter("ignore", DataWarning)


@pytest.fixture
def cli(capsys):
    """Runs a command, checks its exit status, and gives what it printed."""

    def run(*arguments, status=0):
        found = execute([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run
