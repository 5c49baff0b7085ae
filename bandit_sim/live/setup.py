"""What a live agent is told about its problem."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from bandit_sim.agents.base import AgentSettings, BayesianSettings
from bandit_sim.agents.problem import Problem
from bandit_sim.base import limits
from bandit_sim.base.abilities import refuse_clashes
from bandit_sim.base.document import to_data
from bandit_sim.base.features import LIVE_CHANGES
from bandit_sim.base.settings import Count, Pair, Positive, Real, mistake
from bandit_sim.environments.valued import WorthSettings
from bandit_sim.live.arms import Arm, Arms
from bandit_sim.posteriors.priors.forms import PerArm, as_mixture, without_files
from bandit_sim.posteriors.rewards import BINARY, Rewards

_MOST_REMOVED = 10_000


def arm_names(arms: Any) -> list[Arm | None]:
    if type(arms) is int and 0 < arms <= limits.ARMS:
        return list(range(arms))
    if not (isinstance(arms, list) and arms and all(isinstance(one, Arm | None) for one in arms)):
        raise mistake(f"expected a list of names, or a number from 1 to {limits.ARMS:,}")
    if len(set(arms) - {None}) < len(arms) - arms.count(None):
        raise mistake("two arms have one name; rename one")
    return arms


class Setup(WorthSettings):
    arms: Annotated[list[Arm | None], PlainValidator(arm_names)]  # None where one was removed
    values: Annotated[list[Real], Field(max_length=limits.OUTCOMES)] | None = None
    bounds: Pair[Real] | None = None
    sd: Positive | None = None
    horizon: Count | None = None
    batch: Count = 1
    arms_vary: bool = False  # whether some have been added, removed or left out of a choice
    removed: list[Any] = Field([])  # the latest names that were, since their rewards may yet come
    usual_prior: Any = None  # the agent's, once some new arm has been given another

    @property
    def rewards(self) -> Rewards:
        if self.values is None and self.bounds is None and self.sd is None:
            return BINARY
        return Rewards.stated(self.values, self.bounds, self.sd)

    def problem(self, agent: AgentSettings) -> Problem:
        arms = len(self.arms)
        worth = self.worth(self.rewards, arms)
        if agent.stop:
            raise mistake(
                "a rule is for simulations; in a live test, use `posterior` to decide", "stop"
            )
        problem = agent.problem(arms, limits.HORIZON, self.rewards, worth, batch=self.batch)
        problem = replace(problem, lineup=problem.lineup._replace(vacant=self.arms.count(None)))
        features = [*agent.features(problem), self.rewards.feature()]
        if self.arms_vary:
            problem = problem.with_newcomers(closes_arms=True)
            features.append(LIVE_CHANGES)
        refuse_clashes(features, type(agent).model_fields)
        if agent.plans_for_horizon(problem):
            if self.horizon is None:
                raise mistake(f"`{agent.type}` plans for a number of steps; give it", "horizon")
            problem = replace(problem, horizon=self.horizon)
        agent.check_problem(problem.as_played)
        return problem

    def with_arm(self, arm: Any, price: Any) -> tuple[int, "Setup"]:
        """Give a new arm the place of one that was removed, or else a further one."""
        if not isinstance(arm, Arm) or isinstance(arm, bool):
            raise mistake("an arm's name is text, or a whole number")
        if (price is None) != (self.prices is None):
            raise mistake("give it if the other arms have prices, and only then", "price")
        place = [*self.arms, None].index(None)
        removed = [name for name in self.removed if name not in Arms([arm])]
        changes = {"arms": _put(self.arms, place, arm), "arms_vary": True, "removed": removed}
        prices = {"prices": _put(self.prices, place, price)} if self.prices else {}
        return place, Setup.model_validate(self.as_data() | changes | prices)._with_vacant_prices()

    def without_arm(self, place: int) -> "Setup":
        removed = [*self.removed, self.arms[place]][-_MOST_REMOVED:]
        changes = {"arms": _put(self.arms, place, None), "removed": removed}
        return self.model_copy(update=changes)._with_vacant_prices()

    def _with_vacant_prices(self) -> "Setup":
        """The highest price sets the scale of rewards, so a vacant place must not hold it."""
        if not self.prices:
            return self
        pairs = [*zip(self.arms, self.prices, strict=True)]
        top = max(price for arm, price in pairs if arm is not None)
        return self.model_copy(update={"prices": [min(price, top) for _, price in pairs]})


def with_prior(
    agent: AgentSettings, setup: Setup, prior: Any, place: int
) -> tuple[AgentSettings, Setup]:
    """Give the settings and the set-up under which the new arm in this place has this prior."""
    if not isinstance(agent, BayesianSettings):
        if prior is not None:
            raise mistake(f"`{agent.type}` keeps no posterior; remove this", "prior")
        return agent, setup
    if isinstance(agent.prior, PerArm):
        by_arm = agent.as_data()["prior"]["per_arm"]
        prior = setup.usual_prior if prior is None else prior
        if prior is None:
            raise mistake("each arm has its own; give the new one's", "prior")
    elif prior is None:
        return agent, setup
    elif as_mixture(agent.prior):
        raise mistake("under a mixture every arm has that prior; remove this", "prior")
    else:
        usual = without_files(agent.prior, setup.problem(agent).model.family)
        by_arm, setup = [usual] * len(setup.arms), setup.model_copy(update={"usual_prior": usual})
    priors = {"per_arm": _put(by_arm, place, to_data(prior))}
    return type(agent).model_validate(agent.as_data() | {"prior": priors}), setup


def _put(items: Sequence[Any], place: int, item: Any) -> list[Any]:
    return [*items[:place], item, *items[place + 1 :]]
