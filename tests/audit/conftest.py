import pytest

from bandit_sim.posteriors.best_arm import differences, sampling
from tests.audit.audit import audit
from tests.audit.features import config_of

DRAWS = 200  # for a sampled probability; the usual number would be slow uncompiled


@pytest.fixture
def audited(monkeypatch):
    """Audits the config that has some features."""
    for module in (differences, sampling):
        monkeypatch.setattr(module, "DRAWS", DRAWS)
    return lambda names, runs=3: audit(config_of(names) | {"runs": runs}, DRAWS)
