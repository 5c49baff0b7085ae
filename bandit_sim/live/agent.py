"""A live agent, which the user's own program drives. Its parts are those that a simulation
compiles."""

import json
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, wraps
from numbers import Integral, Real
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from bandit_sim.agents.base import AgentSettings, BayesianSettings
from bandit_sim.agents.parts.probabilities import EXACT, SAMPLED
from bandit_sim.base.abilities import Ability, can, refuse_clashes
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.base.document import to_data
from bandit_sim.base.errors import DataWarning, InputError, shorten
from bandit_sim.base.features import FROM_COUNTS, IN_BULK, SELECT_MANY
from bandit_sim.base.settings import Count, Settings, Whole, checked, mistake
from bandit_sim.commands.evidence import Evidence, too_few
from bandit_sim.engine.arena import copy_parts
from bandit_sim.engine.slots import StepShape
from bandit_sim.engine.state import Saved
from bandit_sim.live import statistics
from bandit_sim.live.arms import Arm, ArmDict, Arms
from bandit_sim.live.changes import carry_over
from bandit_sim.live.migrations import migrate
from bandit_sim.live.setup import Setup, with_prior
from bandit_sim.live.stream import PythonStream
from bandit_sim.posteriors.best_arm.sampling import DRAWS
from bandit_sim.posteriors.learning import spread_evenly
from bandit_sim.posteriors.priors.forms import without_files
from bandit_sim.simulation.builder import build_agent

P = ParamSpec("P")
T = TypeVar("T")

FORMAT = 3
_REPEATS = 10  # of probabilities that are themselves sampled, to measure their error
_TURNS = threading.RLock()  # one for all agents, since they may share caches
if hasattr(os, "register_at_fork"):  # so that no fork finds an agent half changed
    os.register_at_fork(
        before=_TURNS.acquire, after_in_parent=_TURNS.release, after_in_child=_TURNS.release
    )


class Probabilities(ArmDict[float]):
    """Each arm's probability. `standard_error` is the largest of any, and 0 where they are
    exact."""

    standard_error = 0.0


class _Counts(Settings):
    successes: Whole = 0
    failures: Whole = 0


class _Many(Settings):
    count: Count


def _listed(arms: Iterable[Arm]) -> Iterable[Arm]:
    """Take one name as a list of one, and not as a list of its letters."""
    return [arms] if isinstance(arms, str | Integral) else arms


def _in_turn(
    method: Callable[Concatenate["LiveAgent", P], T],
) -> Callable[Concatenate["LiveAgent", P], T]:
    """Let one thread in at a time, and give a forked process its own entropy."""

    @wraps(method)
    def call(agent: "LiveAgent", /, *arguments: P.args, **named: P.kwargs) -> T:
        with _TURNS, np.errstate(all="ignore"):
            if agent._process != os.getpid():
                agent._refresh_entropy()
            return method(agent, *arguments, **named)

    return call


class LiveAgent:
    """Made by `make_agent` and `load_agent`. Threads may share one."""

    def __init__(self, settings: AgentSettings, setup: Setup, seed: int | None) -> None:
        self._settings, self._setup = settings, setup
        self._problem, self._arms = setup.problem(settings), Arms(setup.arms)
        self._rng, self._steps = PythonStream.of(seed), 0
        self._is_seeded, self._process = seed is not None, os.getpid()
        self._results = np.zeros(len(setup.arms))  # by place: how many rewards it has had
        self._built = build_agent(settings, self._problem, self._rng)
        if self._built.subsample:
            self._built.subsample.at_start(self._rng)

    @property
    @_in_turn
    def arms(self) -> list[Arm]:
        return self._arms.names

    @property
    def _part(self) -> Any:
        return self._built.agent

    @_in_turn
    def select(self, arms: Iterable[Arm] | None = None) -> Arm:
        """Choose an arm, from these if only some are available. The agent takes it that this arm
        is then pulled."""
        self._check_horizon()
        self._offer(arms)
        place = self._part.select(self._rng)
        self._part.pulled(place)
        return self._setup.arms[place]

    @_in_turn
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

    @_in_turn
    def recommend(self) -> Arm:
        """Name the arm that it takes for the best: by its own rule if it has one, and otherwise
        the first of highest posterior mean. Under a prior that goes by a name, such as `uniform`,
        an arm with next to no data is passed over. Asking changes no later choice."""
        is_judged = self._is_judged() if self._settings.follows_bayes_rule() else None
        if self._built.recommends:
            twin = self._twin() if self._setup.arms_vary else self
            twin._offer(None)
            place = copy_parts(twin._part).recommend(self._spare_stream())
            if is_judged is None or is_judged[place]:
                return self._setup.arms[place]
        model, in_play, is_judged = self._problem.model, self._flags(None), self._is_judged()
        merits = model.worth.sign * np.nan_to_num(model.worths(self._beliefs()))
        ranks = {arm: (in_play[at], is_judged[at], merits[at]) for arm, at in self._arms.items()}
        return max(ranks, key=ranks.__getitem__)

    @_in_turn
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
        with checked():
            if reward is not None:
                raise mistake("give a reward, or `successes` and `failures`, but not both")
            counts = _Counts.model_validate(to_data({"successes": successes, "failures": failures}))
            features = self._settings.features(self._problem)
            refuse_clashes([IN_BULK, *features, self._setup.rewards.feature()])
        if self._are_removed([arm]).all():
            return
        place, model = self._arms.place(arm), self._problem.model
        self._check_horizon(trials := counts.successes + counts.failures)
        for outcome, times in spread_evenly(
            counts.successes, counts.failures, model.discount, model.window
        ):
            self._part.add(place, self._paid(place, outcome), times)
        self._count_results([place], [trials])

    @_in_turn
    def update_many(self, arms: Iterable[Arm], rewards: Iterable[Any]) -> None:
        """Learn what each of some pulls paid, in order. If any is refused, none is learnt. Those
        of arms that were removed are left out, with a warning."""
        arms, rewards = [*_listed(arms)], [*rewards]
        if len(arms) != len(rewards):
            raise InputError(f"there are {len(arms):,} arms, but {len(rewards):,} rewards")
        rows = np.flatnonzero(~self._are_removed(arms))
        places = [self._arms.place(arms[row]) for row in rows]
        paid = [*map(self._paid, places, (rewards[row] for row in rows))]
        self._check_horizon(len(paid))
        for place, reward in zip(places, paid, strict=True):
            self._part.update(place, reward)
        self._count_results(places, [1] * len(places))

    @_in_turn
    def add_arm(self, arm: Arm, prior: Any = None, *, price: float | None = None) -> None:
        """Meet a new arm, with this prior or else the agent's. If arms have prices, give its."""
        if arm in self._arms:
            raise InputError(f"there is already an arm {shorten(repr(arm))}; choose another name")
        with checked():
            place, setup = self._setup.with_arm(to_data(arm), to_data(price))
            self._rebuild(*with_prior(self._settings, setup, prior, place), place)
        self._arms.places[setup.arms[place]] = place
        self._offer(None)

    @_in_turn
    def remove_arm(self, arm: Arm) -> None:
        """Never choose this arm again, and forget it and its rewards."""
        place = self._arms.place(arm)
        if len(self.arms) == 1:
            raise InputError(f"{shorten(repr(arm))} is the last arm; add another before it goes")
        self._let_arms_vary()
        del self._arms.places[self._setup.arms[place]]
        self._offer(None)
        self._part.renew(place)
        lost = 0 if self._problem.model.window else int(self._results[place])
        self._results[place], self._steps = 0, self._steps - lost
        self._rebuild(self._settings, self._setup.without_arm(place), place, lost)

    @property
    @_in_turn
    def posteriors(self) -> dict[Arm, Any]:
        """By arm: a `Beta`, a `Dirichlet` by rising reward, a `Mixture`, or one of SciPy's."""
        model, rows = self._problem.model, self._beliefs()
        return ArmDict({arm: model.distribution(rows[at]) for arm, at in self._arms.items()})

    @_in_turn
    def probabilities(
        self, draws: int = 4000, *, arms: Iterable[Arm] | None = None
    ) -> Probabilities:
        """Each arm's probability at the next `select` from these `arms`, to log as its propensity.
        Where no formula gives it, it is the share of `draws` trial choices. Asking changes no
        later choice."""
        self._check_horizon()
        flags = self._flags(arms)
        twin = self if (flags == self._built.mask.flags).all() else self._twin()
        twin._offer(
            None if arms is None else [self._setup.arms[at] for at in np.flatnonzero(flags)]
        )
        shares, error = twin._probabilities(draws, self._spare_stream())
        found = Probabilities({arm: float(shares[at]) for arm, at in self._arms.items()})
        found.standard_error = error
        return found

    @_in_turn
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
            "results": self._results.tolist(),
            "stream": self._rng.save() if self._is_seeded else None,
            "state": statistics.save(self._built),
        }
        if self._setup.arms_vary:
            content |= {"order": self.arms, "offered": self._built.mask.flags.tolist()}
        return json.dumps(content, allow_nan=False)

    @_in_turn
    def __copy__(self, _: Any = None) -> "LiveAgent":
        """Give an agent that shares nothing with this one."""
        twin = object.__new__(LiveAgent)
        vars(twin).update(vars(self), _results=self._results.copy())
        twin._built, twin._rng, twin._arms = copy_parts((self._built, self._rng, self._arms))
        vars(twin).pop("_pull_counters", None)
        twin._refresh_entropy()
        return twin

    __deepcopy__ = __copy__

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the saved format, so it opens in later versions."""
        from bandit_sim.live.making import load_agent

        return load_agent, (self.to_json(),)

    def _refresh_entropy(self) -> None:
        self._process = os.getpid()
        if not self._is_seeded:
            self._rng.generator = PythonStream.of(None).generator

    def _are_removed(self, arms: list[Any]) -> Flags:
        """Find the arms that were, and warn of them."""
        strangers = np.array([arm not in self._arms for arm in arms], bool)
        if strangers.any():
            removed = Arms(self._setup.removed)
            for row in np.flatnonzero(strangers):
                if arms[row] not in removed:
                    self._arms.place(arms[row])  # which refuses it
            names = ", ".join(dict.fromkeys(repr(arms[row]) for row in np.flatnonzero(strangers)))
            words = f"left out the results of arms that were removed: {shorten(names, 200)}"
            warnings.warn(words, DataWarning, stacklevel=4)
        return strangers

    def _count_results(self, places: list[int], counts: Iterable[float]) -> None:
        """A result counts as a pull, even if this copy of the agent did not choose it."""
        np.add.at(self._results, places, counts := [*counts])
        self._steps += round(sum(counts))
        played = self._built.watches.get("renumbered", slice(None))
        for part in self._pull_counters:
            part.count_results(self._results[played])

    @cached_property
    def _pull_counters(self) -> list[Any]:
        return statistics.parts_with(self._built, "count_results")

    def _is_judged(self) -> Flags:
        """By place: whether the arm's posterior mean rests on more than a prior with no content."""
        model, state = self._problem.model, self._beliefs()
        use = self._built.watches.get("posterior_use")
        if use is not None and self._steps and (state == model.prior).all():
            raise InputError("this plug-in has not updated its posterior; give it `recommend()`")
        is_named = isinstance(self._settings.as_data()["prior"], str)
        if not (is_named and model.can(Ability.OUTCOMES)):
            return model.has_mean(state)
        counts = (state - model.prior).round(9)
        return ~too_few(counts.sum(axis=1), counts)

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
        built = build_agent(
            self._settings, replace(self._problem, step=StepShape(count)), self._rng
        )
        built.mask.open_only(self._built.mask.flags)
        carry_over(self._built, built, self._steps)
        lists = built.kit.lists
        assert lists
        lists.progress.steps = self._steps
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

    def _rebuild(
        self, settings: AgentSettings, setup: Setup, blank: int | None = None, lost: int = 0
    ) -> None:
        """Move all that was learnt into parts that are built for these arms."""
        problem = setup.problem(settings)
        built = build_agent(settings, problem, self._rng)
        room = 0, problem.arms - len(self._results)
        built.mask.open_only(np.pad(self._built.mask.flags, room))
        carry_over(self._built, built, self._steps, blank, lost)
        self._settings, self._setup, self._problem, self._built = settings, setup, problem, built
        self._results = np.pad(self._results, room)
        vars(self).pop("_pull_counters", None)

    def _twin(self) -> "LiveAgent":
        """Make a copy whose arms can be opened and closed, without a trace in this agent."""
        twin = object.__new__(LiveAgent)
        vars(twin).update(vars(self))
        with checked():
            twin._rebuild(self._settings, self._setup.model_copy(update={"arms_vary": True}))
        return twin

    def _probabilities(self, draws: int, rng: PythonStream) -> tuple[Floats, float]:
        """Give the probabilities by arm, and their largest standard error."""
        part, probabilities = copy_parts(self._part), self._built.probabilities(rng)
        trust = part.probabilities(probabilities)
        if trust == EXACT:
            return probabilities.by_arm / probabilities.by_arm.sum(), 0.0
        if trust == SAMPLED:
            repeats = [probabilities.by_arm.copy()]
            while len(repeats) < _REPEATS:
                part.probabilities(probabilities)
                repeats.append(probabilities.by_arm.copy())
            error = np.std(repeats, axis=0, ddof=1).max() / math.sqrt(_REPEATS)
            return np.mean(repeats, axis=0), max(float(error), 1 / (_REPEATS * DRAWS))
        if draws < 1:
            raise InputError("draws must be at least 1")
        is_pure = can(
            self._settings.features(self._problem), Ability.COUNTS
        )  # a plug-in may not be
        choices = [(part if is_pure else copy_parts(part)).select(rng) for _ in range(draws)]
        shares = np.bincount(choices, minlength=len(self._setup.arms)) / draws
        smoothed = (shares * draws + 1) / (draws + 2)
        return shares, math.sqrt((smoothed * (1 - smoothed)).max() / draws)

    def _restore(self, content: Mapping[str, Any]) -> None:
        self._steps = content["steps"]
        try:
            if type(self._steps) is not int or not 0 <= self._steps <= self._problem.horizon:
                raise ValueError("`steps` is not a number of steps that it could have had")
            if self._is_seeded:
                self._rng.restore(content["stream"])
            if self._setup.arms_vary:
                self._arms.reorder(content["order"])
                offered = self._arms.checked_flags(content["offered"], self._problem.arms)
                self._built.mask.open_only(offered)
            content = migrate(content, self._settings, self._built)
            statistics.restore(self._built, content["state"], self._steps)
            results = Saved("results", high=self._steps + 1)
            self._results = statistics.checked(content["results"], results, self._results)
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

    def _start_from(self, evidence: Evidence, places: list[int]) -> None:
        """`places` has that of each of the table's arms."""
        refuse_clashes([FROM_COUNTS, *self._settings.features(self._problem)], ["data"])
        self._count_results(places, evidence.sums.sum(axis=1))
        self._check_horizon()
        for (row, outcome), times in np.ndenumerate(evidence.sums):
            if times:
                paid = self._paid(places[row], evidence.family.values[outcome])
                self._part.add(places[row], paid, times)
