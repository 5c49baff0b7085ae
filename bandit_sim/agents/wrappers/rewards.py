"""Turning a reward as it is paid into one that the agent expects: rounded, or mirrored."""

from typing import Any, NamedTuple

from bandit_sim.agents.problem import Problem
from bandit_sim.agents.protocol import CHOOSING, SKIPPING, Agent
from bandit_sim.base.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.engine.streams import Stream


@compiled
@forwarding(*CHOOSING, "renew", *SKIPPING, "add_to_streak")
class Rounded(NamedTuple):
    """Rounds a reward at random to a neighbour on the grid, keeping its mean, and passes on
    that point's place in [0, 1]. A reward on the grid stays as it is, as a streak's do."""

    agent: Agent
    grid: Floats
    unit_grid: Floats
    rng: Stream

    def update(self, arm: int, reward: float) -> None:
        below, share = self._place(reward)
        self.agent.update(arm, self.unit_grid[below + (self.rng.random() < share)])

    def add(self, arm: int, reward: float, times: float) -> None:
        below, share = self._place(reward)
        raised = times if share >= 1 else self.rng.successes(share, int(times) if share else 0)
        if raised != times:
            self.agent.add(arm, self.unit_grid[below], times - raised)
        if raised:
            self.agent.add(arm, self.unit_grid[below + 1], 1.0 * raised)

    def _place(self, reward: float) -> tuple[int, float]:
        """Give the point below, and the share of the way to the next."""
        below = 0
        for inner in range(1, len(self.grid) - 1):
            below += reward >= self.grid[inner]
        return below, (reward - self.grid[below]) / (self.grid[below + 1] - self.grid[below])


@compiled
@forwarding(*CHOOSING, "renew", *SKIPPING)
class Mirrored(NamedTuple):
    """Passes on pivot - reward, which lies from low to high, so that the least is the best."""

    agent: Agent
    pivot: float
    low: float
    high: float

    def update(self, arm: int, reward: float) -> None:
        self.agent.update(arm, self._mirror(reward))

    def add(self, arm: int, reward: float, times: float) -> None:
        self.agent.add(arm, self._mirror(reward), times)

    def add_to_streak(self, reward: float, times: int) -> None:
        self.agent.add_to_streak(self._mirror(reward), times)

    def _mirror(self, reward: float) -> float:
        return min(max(self.pivot - reward, self.low), self.high)


def mirrored(agent: Any, problem: Problem) -> Any:
    """Wrap an agent that keeps no posterior. Its rewards stay within the same bounds."""
    low, high = float(problem.rewards.low), float(problem.rewards.high)
    pivot = low + high if problem.rewards.bounded else 0.0
    return problem.model.worth.oriented(agent, lambda agent: Mirrored(agent, pivot, low, high))


def on_the_posteriors_scale(learner: Any, problem: Problem, rng: Stream) -> Any:
    """Wrap a posterior, or an agent whose rewards go to one."""
    model, rewards, (low, high) = problem.model, problem.rewards, problem.posterior_bounds
    pivot = high if model.family.has_outcomes else 0.0
    learner = model.worth.oriented(learner, lambda learner: Mirrored(learner, pivot, low, high))
    is_on_grid = rewards.on_grid and set(rewards.family.values) == set(model.unit_grid)
    if is_on_grid or not model.family.has_outcomes:
        return learner
    return Rounded(learner, constant(model.grid), model.unit_grid, rng)
