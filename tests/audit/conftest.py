import numba
import pytest

from bandit_sim.base.digest import digest
from bandit_sim.engine import special
from bandit_sim.environments import table_truth
from bandit_sim.posteriors.best_arm import differences, sampling
from bandit_sim.posteriors.families import beta, dirichlet, student
from tests.audit.audit import audit
from tests.audit.features import config_of

DRAWS = 200  # for a sampled probability; the usual number would be slow uncompiled
COMPILED_DISTRIBUTION = numba.njit(special.logit_distribution, error_model="numpy")


def remembered(work, key):
    known = {}

    def recall(*given):
        if key(*given) not in known:
            known[key(*given)] = work(*given)
        return known[key(*given)]

    return recall


LEARN_PRIOR = remembered(table_truth.learn_prior, lambda *arrays: digest(*arrays))


@pytest.fixture
def audited(monkeypatch):
    """Audits the config that has some features. The runs are plain Python, but for the innermost
    sums, which have tests of their own."""
    for module in (differences, sampling):
        monkeypatch.setattr(module, "DRAWS", DRAWS)
    for module in (beta, dirichlet, student):
        monkeypatch.setattr(module, "logit_distribution", COMPILED_DISTRIBUTION)
    monkeypatch.setattr(table_truth, "learn_prior", LEARN_PRIOR)
    return lambda names, runs=3: audit(config_of(names) | {"runs": runs}, DRAWS)
