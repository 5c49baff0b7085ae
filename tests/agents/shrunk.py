"""A planted fault for the lazy sampler's tests: envelopes that are 5% too small."""

from typing import Any, NamedTuple

from bandit_sim.engine.compiler import compiled, forwarding


@compiled
@forwarding("aim", "propose", "follow", "refresh", "streak", "allows", "low_score")
class Shrunk(NamedTuple):
    tails: Any

    def mass(self, arm, side):
        return 0.95 * self.tails.mass(arm, side)
