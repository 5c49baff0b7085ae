"""Thompson sampling and its rivals on multi-armed bandits.

The names in `__all__` are the whole public interface. They are imported on first use, which
keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bandit_sim.engine import source  # noqa: F401  (it must see the files before they are imported)
from bandit_sim.errors import DataWarning, InputError, RunError
from bandit_sim.version import __version__

if TYPE_CHECKING:
    from bandit_sim.analysis.beliefs import posterior
    from bandit_sim.analysis.fit import fit
    from bandit_sim.by_hand.environment import make_environment
    from bandit_sim.by_hand.making import load_agent, make_agent
    from bandit_sim.engine.compiler import compiled
    from bandit_sim.plugins.register import register_agent, register_environment
    from bandit_sim.posteriors.distributions import Beta, Dirichlet
    from bandit_sim.posteriors.mixtures import Mixture
    from bandit_sim.report.results import Results, load
    from bandit_sim.study import run
    from bandit_sim.tracing import trace
    from bandit_sim.tuning.tune import tune

__all__ = [
    "Beta",
    "DataWarning",
    "Dirichlet",
    "InputError",
    "Mixture",
    "Results",
    "RunError",
    "__version__",
    "compiled",
    "fit",
    "load",
    "load_agent",
    "make_agent",
    "make_environment",
    "posterior",
    "register_agent",
    "register_environment",
    "run",
    "trace",
    "tune",
]

_HOMES = {
    "Beta": "posteriors.distributions",
    "Dirichlet": "posteriors.distributions",
    "Mixture": "posteriors.mixtures",
    "Results": "report.results",
    "compiled": "engine.compiler",
    "fit": "analysis.fit",
    "load": "report.results",
    "load_agent": "by_hand.making",
    "make_agent": "by_hand.making",
    "make_environment": "by_hand.environment",
    "posterior": "analysis.beliefs",
    "register_agent": "plugins.register",
    "register_environment": "plugins.register",
    "run": "study",
    "trace": "tracing",
    "tune": "tuning.tune",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
