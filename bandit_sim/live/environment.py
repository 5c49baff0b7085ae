"""A live environment, which the user's own program pulls."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from bandit_sim.base.arrays import Floats
from bandit_sim.base.document import to_data
from bandit_sim.base.errors import RunError
from bandit_sim.base.settings import Seed, Settings, Whole, by_type, checked, mistake
from bandit_sim.engine.arena import copy_parts
from bandit_sim.engine.hooks import hooks_of
from bandit_sim.engine.loop import Streams
from bandit_sim.engine.protocols import EXHAUSTED
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.environments.base import Bandit
from bandit_sim.live.arms import Arm, Arms


class _Options(Settings):
    seed: Seed
    run: Whole


class LiveEnvironment:
    """Made by `make_environment`. An arm goes by its number, or by its name if it has one."""

    def __init__(self, bandit: Bandit, seed: int, run: int) -> None:
        if bandit.sizes:
            bandit = bandit.sizes[bandit.draw_sizes(seed, np.array([run]))[0]]
        self._numbers = Arms(range(bandit.arms))
        self._names = Arms(bandit.labels) if bandit.labels else self._numbers
        self._part: Any = copy_parts(bandit.environment)
        self._streams, self._last_arm, self._steps = Streams.create(bandit.arms), 0, 0
        with np.errstate(all="ignore"):
            self._streams.seed(seed, run, 0)
            self._part.start(self._streams.environment)

    @property
    def arms(self) -> list[Arm]:
        return list(self._names.names)

    @property
    def means(self) -> Floats:
        """The true means. Where they change, those of the latest pull."""
        return self._part.means.copy()

    def gap(self, arm: Arm) -> float:
        """How much less the arm is worth than the best one."""
        return float(self._part.gap(self._place(arm)))

    def pull(self, arm: Arm) -> float:
        place = self._place(arm)
        with np.errstate(all="ignore"):
            for change in hooks_of(self._part) if self._steps else ():
                change.between_steps(self._steps, self._streams.of_arm(self._last_arm))
            reward, self._last_arm = self._part.pull(place, self._streams.of_arm(place)), place
        self._steps += 1
        if reward == EXHAUSTED:
            raise RunError("the log has run out")
        return float(reward)

    def _place(self, arm: Arm) -> int:
        return (self._numbers if isinstance(arm, Integral) else self._names).place(arm)


def make_environment(
    settings: Mapping[str, Any], *, seed: int = 0, run: int = 0
) -> LiveEnvironment:
    """The environment of a config, with the means and rewards that this run of it would have.

    >>> coins = make_environment({"type": "bernoulli", "means": [0, 1]})
    >>> coins.pull(1), coins.gap(0)
    (1.0, 1.0)
    """
    with checked():
        options = _Options.model_validate(to_data({"seed": seed, "run": run}))
        data = {"type": settings} if isinstance(settings, str) else to_data(settings)
        bandit = by_type(data, ENVIRONMENTS, Path.cwd()).build()
        if bandit.has_newcomers:
            raise mistake(
                "arms come and go only in a study; in a live test, use an agent's `add_arm`"
            )
        if bandit.step.slots > 1:
            raise mistake("in a live test, `pull` each arm of a list in turn; remove this", "slots")
    return LiveEnvironment(bandit, options.seed, options.run)
