"""What an agent that is held by hand is told about its problem."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from bandit_sim import limits
from bandit_sim.agents.base import AgentSettings, Problem
from bandit_sim.by_hand.arms import Arm
from bandit_sim.combinations.decide import refuse_clashes
from bandit_sim.environments.valued import WorthSettings
from bandit_sim.inputs.settings import Count, Pair, Positive, Real, mistake
from bandit_sim.posteriors.rewards import BINARY, Rewards


def _names(arms: Any) -> list[Arm]:
    if type(arms) is int and 0 < arms <= limits.ARMS:
        return list(range(arms))
    if not (isinstance(arms, list) and arms and all(isinstance(one, Arm) for one in arms)):
        raise ValueError(f"expected a list of names, or a number from 1 to {limits.ARMS:,}")
    if len(set(arms)) < len(arms):
        raise ValueError("two arms have one name; rename one")
    return arms


class Setup(WorthSettings):
    arms: Annotated[list[Arm], PlainValidator(_names)]
    values: Annotated[list[Real], Field(max_length=limits.OUTCOMES)] | None = None
    bounds: Pair[Real] | None = None
    sd: Positive | None = None
    horizon: Count | None = None
    batch: Count = 1

    @property
    def rewards(self) -> Rewards:
        if self.values is None and self.bounds is None and self.sd is None:
            return BINARY
        return Rewards.stated(self.values, self.bounds, self.sd)

    def problem(self, agent: AgentSettings) -> Problem:
        arms = len(self.arms)
        worth = self.worth(self.rewards, arms)
        if agent != agent.without_rule():
            raise mistake("a rule is for simulations; by hand, use `posterior` to decide", "stop")
        problem = agent.problem(arms, limits.HORIZON, self.rewards, worth)
        problem = replace(problem, batch=self.batch, is_fast=False)
        features = [*agent.features(problem), self.rewards.feature()]
        refuse_clashes(features, type(agent).model_fields)
        if agent.plans_for_horizon(problem):
            if self.horizon is None:
                raise mistake(f"`{agent.type}` plans for a number of steps; give it", "horizon")
            problem = replace(problem, horizon=self.horizon)
        agent.check_problem(problem.as_played)
        return problem
