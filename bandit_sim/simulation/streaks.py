"""Playing a reign of the lazy sampler at once, on Bernoulli arms.

During a reign the agent draws nothing, and the posterior needs only the counts. The rewards come
from the same random numbers as they would one by one, so every run is the same to the last pull.
"""

from typing import NamedTuple

from bandit_sim.agents.lazy import LazyThompson
from bandit_sim.arrays import Floats
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent, Environment, Streaks
from bandit_sim.engine.streams import Stream
from bandit_sim.environments.bernoulli import Bernoulli


@compiled
class NoStreaks(NamedTuple):
    steps: int = 0

    def length(self) -> int:
        return 0

    def play(self, arm: int, steps: int, rng: Stream) -> float:
        return 0.0


@compiled
class Reigns(NamedTuple):
    agent: LazyThompson
    means: Floats

    def length(self) -> int:
        return self.agent.reign_left()

    def play(self, arm: int, steps: int, rng: Stream) -> float:
        successes, posterior = rng.successes(self.means[arm], steps), self.agent.posterior
        posterior.add(arm, 1.0, posterior.weight * successes)
        posterior.add(arm, 0.0, posterior.weight * (steps - successes))
        self.agent.skip(steps)
        return 1.0 * successes


def find_streaks(agent: Agent, environment: Environment) -> Streaks:
    """`agent` is whatever hears of the rewards, so a wrapper that delays them rules reigns out."""
    if isinstance(agent, LazyThompson) and isinstance(environment, Bernoulli):
        return Reigns(agent, environment.means)
    return NoStreaks()
