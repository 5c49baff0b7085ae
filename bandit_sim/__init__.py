"""Thompson sampling and its rivals on multi-armed bandits.

The names in `__init__.pyi` are the whole public interface. They are imported on first use, which
keeps the command line quick to start.
"""

import lazy_loader

from bandit_sim.engine import source  # noqa: F401  (it must see the files before they are imported)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
