"""An agent to drive by hand. Its parts are those that a simulation compiles."""

import json
import math
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from bandit_sim.agents.base import AgentSettings, BayesianSettings
from bandit_sim.agents.parts.chances import EXACT, SAMPLED
from bandit_sim.analysis.evidence import Evidence
from bandit_sim.arrays import Floats, Ints
from bandit_sim.by_hand import statistics
from bandit_sim.by_hand.arms import Arm, Arms, ByArm
from bandit_sim.by_hand.migrations import from_format_1
from bandit_sim.by_hand.setup import Setup, with_prior
from bandit_sim.by_hand.stream import PythonStream
from bandit_sim.combinations.abilities import OfAgent, can
from bandit_sim.combinations.decide import refuse_clashes
from bandit_sim.combinations.features import FROM_COUNTS, IN_BULK, SELECT_MANY
from bandit_sim.engine.arena import copy_parts
from bandit_sim.errors import InputError, shorten
from bandit_sim.inputs.document import to_data
from bandit_sim.inputs.settings import Count, Settings, Whole, checked, mistake
from bandit_sim.posteriors.best_arm.sampling import DRAWS
from bandit_sim.posteriors.priors.forms import without_files
from bandit_sim.simulation.builder import build_agent

FORMAT = 2
_REPEATS = 10  # of chances that are themselves sampled, to measure their error


class Probabilities(ByArm[float]):
    """Each arm's chance. `standard_error` is the largest of any, and 0 where they are exact."""

    standard_error = 0.0


class _Counts(Settings):
    successes: Whole = 0
    failures: Whole = 0


class _Many(Settings):
    count: Count


def _listed(arms: Iterable[Arm]) -> Iterable[Arm]:
    """Take one name as a list of one, and not as a list of its letters."""
    return [arms] if isinstance(arms, str | Integral) else arms


class Agent:
    """Made by `make_agent` and `load_agent`."""

    def __init__(self, settings: AgentSettings, setup: Setup, seed: int | None) -> None:
        self._settings, self._setup = settings, setup
        self._problem, self._arms = setup.problem(settings), Arms(setup.arms)
        self._rng, self._steps = PythonStream.of(seed), 0
        self._is_seeded = seed is not None
        self._built = build_agent(settings, self._problem, self._rng)
        if self._built.subsample:
            self._built.subsample.pick(self._rng)

    @property
    def arms(self) -> list[Arm]:
        return self._arms.names

    @property
    def _part(self) -> Any:
        return self._built.agent

    def select(self, arms: Iterable[Arm] | None = None) -> Arm:
        """Choose an arm, from these if only some are available. The agent takes it that this arm
        is then pulled."""
        self._check_horizon()
        self._offer(arms)
        with np.errstate(all="ignore"):
            place = self._part.select(self._rng)
            self._part.pulled(place)
        return self._setup.arms[place]

    def select_many(self, count: int, arms: Iterable[Arm] | None = None) -> list[Arm]:
        """Choose this many different arms, best first, from these if only some are available. The
        agent takes it that all are then pulled. Give it the rewards of those that were seen."""
        with checked():
            count = _Many.model_validate(to_data({"count": count})).count
            arms = None if arms is None else [*_listed(arms)]
            if count > (available := self._flags(arms).sum()):
                raise mistake(f"only {available:,} arms are available; ask for no more", "count")
            if count == 1:
                return [self.select(arms)]
            refuse_clashes([SELECT_MANY, *self._settings.features(self._problem)])
        self._check_horizon()
        self._offer(arms)
        places = self._list(count)
        for place in places:
            self._part.pulled(place)
        return [self._setup.arms[place] for place in places]

    def recommend(self) -> Arm:
        """Name the arm that it takes for the best: by its own rule if it has one, and otherwise
        the first of highest posterior mean. Asking changes no later choice."""
        if self._built.recommends:
            twin = self._twin() if self._setup.arms_vary else self
            twin._offer(None)
            with np.errstate(all="ignore"):
                return self._setup.arms[copy_parts(twin._part).recommend(self._spare_stream())]
        model = self._problem.model
        merits = model.worth.sign * np.nan_to_num(model.worths(self._beliefs()))
        in_play = self._flags(None)
        return max(self.arms, key=lambda arm: (in_play[at := self._arms.place(arm)], merits[at]))

    def update(
        self,
        arm: Arm,
        reward: float | None = None,
        *,
        successes: int | None = None,
        failures: int | None = None,
    ) -> None:
        """Learn what a pull paid, or else how many pulls were `successes` and `failures`. With
        prices, a success may be given as 1 or as the price."""
        if successes is None and failures is None:
            self.update_many([arm], [reward])
            return
        place = self._arms.place(arm)
        with checked():
            if reward is not None:
                raise mistake("give a reward, or `successes` and `failures`, but not both")
            counts = _Counts.model_validate(to_data({"successes": successes, "failures": failures}))
            features = self._settings.features(self._problem)
            refuse_clashes([IN_BULK, *features, self._setup.rewards.feature()])
        self._check_horizon(counts.successes + counts.failures)
        with np.errstate(all="ignore"):
            for outcome, times in enumerate((counts.failures, counts.successes)):
                if times:
                    self._part.add(place, self._paid(place, outcome), float(times))
        self._steps += counts.successes + counts.failures

    def update_many(self, arms: Iterable[Arm], rewards: Iterable[Any]) -> None:
        """Learn what each of some pulls paid, in order. If any is refused, none is learnt."""
        places, rewards = [*map(self._arms.place, _listed(arms))], [*rewards]
        if len(places) != len(rewards):
            raise InputError(f"there are {len(places):,} arms, but {len(rewards):,} rewards")
        paid = [*map(self._paid, places, rewards)]
        self._check_horizon(len(paid))
        with np.errstate(all="ignore"):
            for place, reward in zip(places, paid, strict=True):
                self._part.update(place, reward)
                self._steps += 1

    def add_arm(self, arm: Arm, prior: Any = None, *, price: float | None = None) -> None:
        """Meet a new arm, with this prior or else the agent's. If arms have prices, give its."""
        if arm in self._arms:
            raise InputError(f"there is already an arm {shorten(repr(arm))}; choose another name")
        with checked():
            place, setup = self._setup.with_arm(to_data(arm), to_data(price))
            self._rebuild(*with_prior(self._settings, setup, prior, place), place)
        self._arms.places[setup.arms[place]] = place
        self._offer(None)
        self._part.renew(place)

    def remove_arm(self, arm: Arm) -> None:
        """Never choose this arm again, and forget it."""
        place = self._arms.place(arm)
        if len(self.arms) == 1:
            raise InputError(f"{shorten(repr(arm))} is the last arm; add another before it goes")
        self._let_arms_vary()
        del self._arms.places[self._setup.arms[place]]
        self._setup = self._setup.without_arm(place)
        self._offer(None)
        self._part.renew(place)

    @property
    def posteriors(self) -> dict[Arm, Any]:
        """By arm: a `Beta`, a `Dirichlet` by rising reward, a `Mixture`, or one of SciPy's."""
        model, rows = self._problem.model, self._beliefs()
        return ByArm({arm: model.distribution(rows[at]) for arm, at in self._arms.places.items()})

    def probabilities(
        self, draws: int = 4000, *, arms: Iterable[Arm] | None = None
    ) -> Probabilities:
        """Each arm's chance at the next `select` from these `arms`, to log as its propensity.
        Where no formula gives it, it is the share of `draws` trial choices. Asking changes no
        later choice."""
        self._check_horizon()
        flags = self._flags(arms)
        twin = self if (flags == self._built.mask.flags).all() else self._twin()
        twin._offer(
            None if arms is None else [self._setup.arms[at] for at in np.flatnonzero(flags)]
        )
        with np.errstate(all="ignore"):
            shares, error = twin._chances(draws, self._spare_stream())
        found = Probabilities({arm: float(shares[at]) for arm, at in self._arms.places.items()})
        found.standard_error = error
        return found

    def to_json(self) -> str:
        """All that `load_agent` needs to go on, in any later version. If the agent has a seed, it
        goes on with the same choices."""
        settings = self._settings.as_data()
        if isinstance(self._settings, BayesianSettings):
            settings["prior"] = without_files(self._settings.prior, self._problem.model.family)
        content = {
            "format": FORMAT,
            "agent": settings,
            "setup": self._setup.as_data(),
            "steps": self._steps,
            "stream": self._rng.save() if self._is_seeded else None,
            "state": statistics.save(self._built),
        }
        if self._setup.arms_vary:
            content |= {"order": self.arms, "offered": self._built.mask.flags.tolist()}
        return json.dumps(content, allow_nan=False)

    def __repr__(self) -> str:
        return f"<{self._settings.type} agent: {len(self.arms)} arms, {self._steps:,} rewards>"

    def _beliefs(self) -> Floats:
        """Give the posterior's state by place, in the user's terms."""
        if not self._settings.keeps_posterior:
            raise InputError(f"`{self._settings.type}` keeps no posterior")
        model = self._problem.model
        state, renumbered = self._built.watches["posterior"], self._built.watches.get("renumbered")
        if renumbered is not None:
            state = model.widened(state, renumbered, len(self.arms))
        return model.believed(state)

    def _spare_stream(self) -> PythonStream:
        return PythonStream.of([*map(int, self._rng.save())])

    def _list(self, count: int) -> Ints:
        """Ask a copy that is built for lists, as a simulation's agent would be."""
        built = build_agent(self._settings, replace(self._problem, list_size=count), self._rng)
        built.mask.open_only(self._built.mask.flags)
        statistics.carry_over(self._built, built, self._steps, None)
        lists = built.problem.lists
        assert lists
        lists.progress.steps = self._steps
        with np.errstate(all="ignore"):
            built.agent.select(self._rng)
        return lists.arms

    def _flags(self, arms: Iterable[Any] | None) -> Ints:
        """Give a 1 for the place of each of these arms, or by default of all that are in play."""
        if arms is None and not self._setup.arms_vary:
            return self._built.mask.flags
        flags = np.zeros(len(self._setup.arms), np.int64)
        flags[[*map(self._arms.place, self.arms if arms is None else _listed(arms))]] = 1
        if not flags.any():
            raise InputError("`arms` is empty, so there is no arm to choose; list at least one")
        return flags

    def _offer(self, arms: Iterable[Any] | None) -> None:
        """Leave only these arms open."""
        flags = self._flags(arms)
        if (flags != self._built.mask.flags).any():
            self._let_arms_vary()
            self._built.mask.open_only(flags)
            if hasattr(posterior := self._built.posterior, "begin_joint_draw"):
                posterior.begin_joint_draw()

    def _let_arms_vary(self) -> None:
        if not self._setup.arms_vary:
            with checked():
                self._rebuild(self._settings, self._setup.model_copy(update={"arms_vary": True}))

    def _rebuild(self, settings: AgentSettings, setup: Setup, newcomer: int | None = None) -> None:
        """Move all that was learnt into parts that are built for these arms."""
        problem = setup.problem(settings)
        built = build_agent(settings, problem, self._rng)
        built.mask.open_only(np.resize(self._built.mask.flags, problem.arms))
        statistics.carry_over(self._built, built, self._steps, newcomer)
        self._settings, self._setup, self._problem, self._built = settings, setup, problem, built

    def _twin(self) -> "Agent":
        """Make a copy whose arms can be opened and closed, without a trace in this agent."""
        twin = copy(self)
        with checked():
            twin._rebuild(self._settings, self._setup.model_copy(update={"arms_vary": True}))
        return twin

    def _chances(self, draws: int, rng: PythonStream) -> tuple[Floats, float]:
        """Give the chances by arm, and their largest standard error."""
        part, chances = copy_parts(self._part), self._built.chances(rng)
        trust = part.probabilities(chances)
        if trust == EXACT:
            return chances.by_arm / chances.by_arm.sum(), 0.0
        if trust == SAMPLED:
            repeats = [chances.by_arm.copy()]
            while len(repeats) < _REPEATS:
                part.probabilities(chances)
                repeats.append(chances.by_arm.copy())
            error = np.std(repeats, axis=0, ddof=1).max() / math.sqrt(_REPEATS)
            return np.mean(repeats, axis=0), max(float(error), 1 / (_REPEATS * DRAWS))
        if draws < 1:
            raise InputError("draws must be at least 1")
        is_pure = can(
            self._settings.features(self._problem), OfAgent.COUNTS
        )  # a plug-in may not be
        choices = [(part if is_pure else copy_parts(part)).select(rng) for _ in range(draws)]
        shares = np.bincount(choices, minlength=len(self._setup.arms)) / draws
        smoothed = (shares * draws + 1) / (draws + 2)
        return shares, math.sqrt((smoothed * (1 - smoothed)).max() / draws)

    def _restore(self, content: Mapping[str, Any]) -> None:
        self._steps, state = content["steps"], content["state"]
        try:
            if type(self._steps) is not int or not 0 <= self._steps <= self._problem.horizon:
                raise ValueError("`steps` is not a number of steps that it could have had")
            if self._is_seeded:
                self._rng.restore(content["stream"])
            if self._setup.arms_vary:
                self._arms.reorder(content["order"])
                offered = self._arms.checked_flags(content["offered"], self._problem.arms)
                self._built.mask.open_only(offered)
            if content["format"] == 1:
                state = from_format_1(state, self._settings, self._built)
            statistics.restore(self._built, state, self._steps)
        except ValueError as error:
            raise InputError(
                f"this saved agent is damaged: {error}; load an earlier copy"
            ) from None

    def _check_horizon(self, more: int = 1) -> None:
        horizon = self._problem.horizon
        if self._steps + more > horizon:
            had = "them all" if self._steps >= horizon else f"{self._steps:,}"
            raise InputError(f"this agent was made for {horizon:,} steps, and has had {had}")

    def _paid(self, place: int, reward: Any) -> float:
        rewards, prices = self._problem.rewards, self._problem.model.worth.prices
        values = (0.0, 1.0, prices[place]) if prices else rewards.family.values
        number = float(reward) if isinstance(reward, Real | np.bool_) else math.nan
        is_possible = number in values if rewards.on_grid else rewards.low <= number <= rewards.high
        if is_possible and math.isfinite(number):
            return prices[place] if prices and number else number
        allowed = f"a number from {rewards.low:g} to {rewards.high:g}"
        if rewards.on_grid:
            allowed = f"one of {shorten(', '.join(f'{value:g}' for value in values), 80)}"
        raise InputError(
            f"the reward {shorten(repr(reward))} is not {allowed}; for other rewards, give "
            "make_agent `values`, `bounds` or `sd`"
        )

    def _start_from(self, evidence: Evidence, rows: list[int]) -> None:
        """`rows` has the table's row of each arm."""
        refuse_clashes([FROM_COUNTS, *self._settings.features(self._problem)], ["data"])
        self._steps = round(evidence.sums.sum())
        self._check_horizon()
        for (place, outcome), times in np.ndenumerate(evidence.sums[rows]):
            if times:
                self._part.add(place, self._paid(place, evidence.family.values[outcome]), times)
