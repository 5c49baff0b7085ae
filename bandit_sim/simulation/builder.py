"""Building an agent in all its wrappers, for simulation, exact evaluation, traces and live agents
alike. docs/architecture.md says why the wrappers lie in this order."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from bandit_sim.agents.base import AgentSettings
from bandit_sim.agents.feedback.settings import Feedback
from bandit_sim.agents.parts.probabilities import ChoiceProbabilities
from bandit_sim.agents.parts.tally import Tally
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Agent, LateAgent
from bandit_sim.agents.stopping.chernoff import PullTotals
from bandit_sim.agents.stopping.rules import InTurn, Otherwise, make_rule
from bandit_sim.agents.stopping.settings import Stop
from bandit_sim.agents.stopping.stratified import Stratified, StratifiedPosterior
from bandit_sim.agents.stopping.wrappers import FinalLook, Observed, Stopping
from bandit_sim.agents.wrappers.initial_pulls import InitialPulls
from bandit_sim.agents.wrappers.rewards import mirrored, on_the_posteriors_scale
from bandit_sim.agents.wrappers.subsample import Renumbered, Subsample
from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Words
from bandit_sim.engine.open_arms import Mask
from bandit_sim.engine.protocols import Environment, Watches, watches_of
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.methods import (
    BestArmProbabilities,
    best_arm_of,
    best_arm_without_losses,
)
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.simulation.plan import JobPath, JobPlan

_NO_STREAMS = np.zeros((0, 4), np.uint64)


class Built(NamedTuple):
    agent: LateAgent  # which takes rewards as they are paid
    posterior: Posterior  # the agent's
    rule_posterior: Posterior  # the true one, which is the same unless the agent may bend its own
    problem: Problem  # as the agent within the wrappers meets it
    kit: Kit
    mask: Mask  # of all the arms
    subsample: Subsample | None
    watches: Watches
    recommends: bool  # whether the agent has `recommend`
    tally: Tally  # of the rewards that have arrived, if a rule reads that
    stratified: StratifiedPosterior | None  # if a rule reads that

    def probabilities(
        self, rng: Stream, best_arm: BestArmProbabilities | None = None
    ) -> ChoiceProbabilities:
        """Make the argument of the agent's `probabilities`. `best_arm` may be a quicker method."""
        model, open_arms = self.problem.model, self.kit.open_arms
        is_known = model.can(Ability.INDEPENDENT, Ability.DISTRIBUTION)
        best_arm = best_arm or best_arm_without_losses(self.posterior, model, open_arms)
        return ChoiceProbabilities.create(len(self.mask.flags), best_arm, is_known, open_arms, rng)


def build_agent(
    settings: AgentSettings,
    whole: Problem,
    rng: Stream,
    feedback: Feedback | None = None,
    stop: Stop | None = None,
    delay_streams: Words = _NO_STREAMS,
    plan: JobPlan | None = None,
    is_traced: bool = False,
    own_stream: Stream | None = None,
) -> Built:
    """`rng` rounds rewards, and serves a plug-in that has no `own_stream`. With `stop`, the agent
    is made ready for `under_rule`. With no `plan`, it takes no shortcut, and so its state is just
    what it has learnt."""
    problem, mask = whole.as_played, Mask.create(whole.arms)
    kit = Kit.create(problem, mask, bool(plan and plan.shortcut), is_traced, own_stream or rng)
    subsample = Subsample.create(whole.lineup.in_play, mask) if whole.is_subsampled else None
    is_renumbered, posterior = problem.arms < whole.arms, kit.posterior
    agent: Any = settings.build(problem, kit)
    recommends, tally = hasattr(agent, "recommend"), Tally.create(problem)
    watches = watches_of(agent) | {"is_open": mask.flags}
    if kit.shown:
        watches = kit.shown._asdict() | watches
    if settings.keeps_posterior or stop:
        watches |= posterior.watches()
    if not settings.keeps_posterior:
        watches.pop("posterior_use", None)
    stratified = StratifiedPosterior.create(problem) if stop and stop.stratified else None
    rule_posterior = stratified.beliefs if stratified else posterior
    if settings.keeps_posterior:
        if stratified:
            agent = Observed(agent, stratified)
        elif stop and not settings.follows_bayes_rule():
            rule_posterior = replace(problem.model, reshape=1.0).start(problem.arms)
            watches["rule_posterior"] = rule_posterior.watches()["posterior"]
            agent = Observed(agent, rule_posterior)
        agent = on_the_posteriors_scale(agent, problem, rng)
    else:
        agent = mirrored(agent, problem)
        _tell_earlier_rewards(agent, problem)
        if stop:
            observer = Observed(cast(Agent, posterior), stratified) if stratified else posterior
            agent = Observed(agent, on_the_posteriors_scale(observer, problem, rng))
    if stop and stop.chernoff:
        agent = Observed(agent, counting := mirrored(tally, problem))
        _tell_earlier_rewards(counting, problem)
    if feedback and plan and plan.path is JobPath.BATCHES:
        agent, of_delays = feedback.delay_counts(agent, problem, kit.slots)
        watches |= of_delays
    elif feedback:
        numbers = subsample.picked if subsample and is_renumbered else np.arange(whole.arms)
        always = bool(stop and stop.final_look)
        agent, of_delays = feedback.delay_rewards(
            agent, problem, kit.slots, delay_streams, numbers, always
        )
        agent, watches = feedback.hold_choices(agent, kit), watches | of_delays
    if pulls := settings.first_pulls(problem):
        agent = InitialPulls.create(agent, pulls, problem, kit)
    if subsample and is_renumbered:
        agent, watches["renumbered"] = Renumbered(agent, subsample), subsample.picked
    parts = posterior, rule_posterior, problem, kit, mask, subsample
    return Built(agent, *parts, watches, recommends, tally, stratified)


def _tell_earlier_rewards(agent: Any, problem: Problem) -> None:
    """Give a warm start to an agent that keeps no posterior. Others have it in their prior."""
    if problem.earlier:
        counts, values = problem.earlier
        for arm, outcome in np.argwhere(counts):
            agent.add(arm, problem.prices[arm] * values[outcome], counts[arm, outcome])


def under_rule(
    built: Built, stop: Stop, control: int, environment: Environment, rng: Stream
) -> Built:
    """`environment` is only read, to record the truth at the stop."""
    posterior, problem = built.rule_posterior, built.problem
    best_arm = best_arm_of(posterior, problem.model, built.kit.open_arms)
    counts = PullTotals(built.tally.pulls, built.tally.total)
    rule = make_rule(stop, problem, posterior, best_arm, built.mask, control, counts, screens=True)
    last_look = stop.last_look(horizon := problem.horizon)
    if stop.otherwise != "continue":
        rule = InTurn(rule, Otherwise(posterior, control if stop.keeps_control else -1, last_look))
    if built.stratified:
        rule = Stratified(rule, built.stratified)
    stopping = Stopping.create(built.agent, stop, horizon, rule, environment, built.mask, rng)
    agent: Any = FinalLook(stopping, built.agent, horizon) if last_look > horizon else stopping
    return built._replace(agent=agent, watches=built.watches | stopping.watches())
