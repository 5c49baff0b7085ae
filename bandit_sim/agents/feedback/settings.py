"""The `feedback` of a config, and the wrappers that it calls for."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from bandit_sim.agents.feedback.backlog import Backlog, Queue
from bandit_sim.agents.feedback.conversions import Conversions, Recent
from bandit_sim.agents.feedback.delays import (
    LISTED,
    Delay,
    DelayDistribution,
    delays_of,
    distributions_of,
    most_pending,
    weighting_of,
)
from bandit_sim.agents.feedback.fixed import Batch, Delayed, DelayedCounts
from bandit_sim.agents.feedback.held import Held, Hold
from bandit_sim.agents.feedback.hidden import Hidden
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.base import features as known
from bandit_sim.base.abilities import Feature, in_use
from bandit_sim.base.arrays import Ints, Words
from bandit_sim.base.limits import NEVER
from bandit_sim.base.settings import Choice, Count, Settings, Whole, mistake
from bandit_sim.engine.protocols import Watches
from bandit_sim.engine.slots import Slots

_LARGE_BATCH = 20  # pulls; a smaller one, or one of fewer than the arms, is no quicker at once
_LEAST_CONCENTRATION = 1e-6  # adding a failure and taking it back would lose a smaller prior


class Feedback(Settings):
    """When agents learn of their rewards."""

    delay: Delay = 0
    """How many further steps are made before a reward is known: a number, or a random delay such
    as {mean: 200}."""
    pending: Choice[Literal["hidden", "failure", "weighted"]] = "hidden"
    """What a pull counts as until its reward arrives: nothing; a failure, which a success later
    corrects; or the share of a trial that is the probability that a success would be known by
    now."""
    deadline: Whole | None = None
    """A reward with a longer delay than this is never seen."""
    batch: Count = 1
    """Rewards arrive only after every this many steps."""
    draw: Choice[Literal["step", "batch"]] = "step"
    """Whether the agent chooses afresh at each step, or once for the whole batch."""

    def check(self) -> None:
        if self._shortest > self._deadline:
            raise mistake("is shorter than every delay, so no reward is seen; raise it", "deadline")

    def check_arms(self, arms: int) -> None:
        if getattr(self.delay, "per_arm", None) and len(self._distributions) != arms:
            problem = f"has {len(self._distributions)} delays for {arms} arms; give one each"
            raise mistake(problem, "delay", "per_arm")

    def check_problem(self, problem: Problem) -> None:
        if self.corrects and problem.model.least_concentration < _LEAST_CONCENTRATION:
            raise mistake("with `pending`, a prior needs concentrations of 1e-6 or more", "prior")

    @cached_property
    def _distributions(self) -> list[DelayDistribution]:
        return distributions_of(self.delay)

    @property
    def _deadline(self) -> int:
        return NEVER if self.deadline is None else self.deadline

    @property
    def _shortest(self) -> int:
        return min(distribution.values[0] for distribution in self._distributions)

    @property
    def corrects(self) -> bool:
        """Whether a pull counts as a failure until a success corrects it."""
        return self.pending != "hidden"

    @property
    def draws_delays(self) -> bool:
        """Whether pulls may differ in when, and in how often, the agent hears of them."""
        return self.corrects or self._delays_differ

    @property
    def count_jumps(self) -> int:
        """How many listed delays each pull is weighed at."""
        return sum(len(one.values) for one in {*self._distributions}) * (self.pending == "weighted")

    @property
    def _delays_differ(self) -> bool:
        distribution, *others = set(self._distributions)
        return bool(others) or distribution.kind != LISTED or len(distribution.values) > 1

    @property
    def is_late(self) -> bool:
        return self.draws_delays or self._shortest > 0

    @property
    def delays_whole_batches(self) -> bool:
        return self._shortest % self.batch == 0

    @property
    def first_delivery(self) -> int:
        """The first step after which a reward may be known."""
        return (self._shortest // self.batch + 1) * self.batch

    def features(self, arms: int) -> list[Feature]:
        flags = {
            known.DELAY: self.is_late,
            known.RANDOM_DELAY: self._delays_differ,
            known.PENDING: self.corrects,
            known.BATCH: self.batch > 1,
            known.SMALL_BATCH: 1 < self.batch < max(_LARGE_BATCH, arms),
            known.HELD_BATCH: self.batch > 1 and self.draw == "batch",
        }
        return in_use(flags)

    def has_queue(self, problem: Problem) -> bool:
        """Say whether pulls wait in a queue. A ring will do for one a step, all equally late."""
        return self.draws_delays or (problem.step.slots > 1 and (self.is_late or self.batch > 1))

    def capacity(self, problem: Problem) -> int:
        """Count the most pulls that may be waiting at once."""
        horizon = problem.horizon
        if not self.has_queue(problem):
            return 1 << min(self._shortest + self.batch, horizon).bit_length()
        most = most_pending(self._distributions, horizon, self._deadline) + self.batch
        if self.pending == "weighted":  # every pull is kept until its last jump, or the deadline
            ends = (
                distribution.values[-1] if distribution.kind == LISTED else self.deadline or 0
                for distribution in self._distributions
            )
            most += min(max(ends), self._deadline)
        return (min(most, horizon) + 1) * problem.step.slots

    def delay_rewards(
        self,
        agent: Any,
        problem: Problem,
        slots: Slots,
        streams: Words,
        numbers: Ints,
        always: bool,
    ) -> tuple[Any, Watches]:
        """Wrap an agent so that its rewards come late. With `always`, even prompt ones wait.

        `streams` are those of the arms' delays, and `numbers` has each arm's place among them.
        """
        backlog, size = Backlog.create(problem.arms, slots), self.capacity(problem)
        watches = backlog.watches() if self.is_late else {}
        if self.has_queue(problem):
            delays = delays_of(self._distributions, streams, numbers)
            parts = agent, backlog, Queue.create(size), delays, self._deadline, self.batch
            return self._conversions(parts, problem) if self.corrects else Hidden(*parts), watches
        if self.is_late or self.batch > 1 or always:
            ring, batch = (
                (np.zeros(size, np.int64), np.zeros(size)),
                Batch.create(steps_left=self.batch),
            )
            agent = Delayed(agent, backlog, *ring, batch, self._shortest, self.batch)
        return agent, watches

    def delay_counts(self, agent: Any, problem: Problem, slots: Slots) -> tuple[Any, Watches]:
        """Wrap an agent whose batches are played at once, so that its rewards come late."""
        backlog, waits = Backlog.create(problem.arms, slots), (self._shortest, self.batch)
        delayed = DelayedCounts.create(agent, backlog, problem.payouts, *waits, problem.horizon)
        return delayed, backlog.watches() if self.is_late else {}

    def _conversions(self, parts: Any, problem: Problem) -> Conversions:
        distributions = [*dict.fromkeys(self._distributions)]
        if self.pending == "failure":  # as if every failure were reported at once
            distributions = [DelayDistribution(LISTED)] * len(distributions)
        weighting = weighting_of(distributions, problem.horizon, self._deadline)
        remainders = np.zeros((problem.arms, weighting.weights.shape[1]))
        steps = min(int(weighting.ages.max(initial=0)) + self.batch, problem.horizon)
        recent = Recent.create(steps * problem.step.slots, len(weighting.ages), problem.arms)
        return Conversions._make(
            [*parts, weighting, recent, remainders, *np.zeros((2, problem.arms))]
        )

    def hold_choices(self, agent: Any, kit: Kit) -> Any:
        if self.draw == "batch" and self.batch > 1:
            hold = Hold.create(steps_left=self.batch)
            return Held(agent, kit.open_arms, kit.slots, hold, self.batch)
        return agent
