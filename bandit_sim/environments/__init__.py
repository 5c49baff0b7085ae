"""Environments own the true means, pay rewards and tell the gap. Each has one line here."""

from bandit_sim.environments import (
    abrupt,
    bernoulli,
    beta,
    categorical,
    drift,
    gaussian,
    replay,
    table,
)
from bandit_sim.environments.base import EnvironmentSettings

ENVIRONMENTS: dict[str, type[EnvironmentSettings]] = {
    "bernoulli": bernoulli.BernoulliSettings,
    "categorical": categorical.CategoricalSettings,
    "table": table.TableSettings,
    "gaussian": gaussian.GaussianSettings,
    "beta": beta.BetaSettings,
    "abrupt": abrupt.AbruptSettings,
    "drift": drift.DriftSettings,
    "replay": replay.ReplaySettings,
}
