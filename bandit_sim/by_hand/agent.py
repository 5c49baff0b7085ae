"""An agent to drive by hand. Its parts are those that a simulation compiles."""

import json
import math
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings, BayesianSettings
from bandit_sim.agents.parts.chances import EXACT, SAMPLED
from bandit_sim.analysis.arguments import Data, table_of
from bandit_sim.analysis.evidence import Evidence
from bandit_sim.arrays import Floats
from bandit_sim.by_hand import statistics
from bandit_sim.by_hand.arms import Arm, Arms
from bandit_sim.by_hand.migrations import from_format_1
from bandit_sim.by_hand.setup import Setup
from bandit_sim.by_hand.stream import PythonStream
from bandit_sim.combinations.abilities import OfAgent, can
from bandit_sim.combinations.decide import refuse_clashes
from bandit_sim.combinations.features import FROM_COUNTS
from bandit_sim.engine.arena import copy_parts
from bandit_sim.errors import InputError, shorten
from bandit_sim.inputs.document import given, to_data
from bandit_sim.inputs.settings import Seed, Settings, by_type, checked, mistake
from bandit_sim.posteriors.best_arm.sampling import DRAWS
from bandit_sim.posteriors.priors.forms import without_files
from bandit_sim.simulation.builder import build_agent

FORMAT = 2
_REPEATS = 10  # of chances that are themselves sampled, to measure their error


class Probabilities(dict[Arm, float]):
    """Each arm's chance. `standard_error` is the largest of any, and 0 where they are exact."""

    standard_error = 0.0


class Agent:
    """Made by `make_agent` and `load_agent`."""

    def __init__(self, settings: AgentSettings, setup: Setup, seed: int) -> None:
        self._settings, self._setup = settings, setup
        self._problem, self._arms = setup.problem(settings), Arms(setup.arms)
        self._rng, self._steps = PythonStream.of(seed), 0
        self._built = build_agent(settings, self._problem, self._rng)
        self._part = self._built.agent
        if self._built.subsample:
            self._built.subsample.pick(self._rng)

    @property
    def arms(self) -> list[Arm]:
        return list(self._arms.names)

    def select(self) -> Arm:
        """Choose an arm. The agent takes it that this arm is then pulled."""
        self._check_horizon()
        with np.errstate(all="ignore"):
            arm = self._part.select(self._rng)
            self._part.pulled(arm)
        return self._arms.names[arm]

    def update(self, arm: Arm, reward: float) -> None:
        """Learn what a pull paid. With prices, a success may be given as 1 or as the price."""
        place = self._arms.place(arm)
        paid = self._paid(place, reward)
        self._check_horizon()
        with np.errstate(all="ignore"):
            self._part.update(place, paid)
        self._steps += 1

    @property
    def posteriors(self) -> dict[Arm, Any]:
        """By arm: a `Beta`, a `Dirichlet` by rising reward, a `Mixture`, or one of SciPy's."""
        if not self._settings.keeps_posterior:
            raise InputError(f"`{self._settings.type}` keeps no posterior")
        model = self._problem.model
        state, renumbered = self._built.watches["posterior"], self._built.watches.get("renumbered")
        if renumbered is not None:
            state = model.widened(state, renumbered, len(self.arms))
        return dict(zip(self.arms, map(model.distribution, model.mirror(state)), strict=True))

    def probabilities(self, draws: int = 4000) -> Probabilities:
        """Each arm's chance at the next `select`, to log as its propensity. Where no formula
        gives it, it is the share of `draws` trial choices. Asking changes no later choice."""
        self._check_horizon()
        with np.errstate(all="ignore"):
            shares, error = self._chances(draws, PythonStream.of([*map(int, self._rng.save())]))
        found = Probabilities(zip(self._arms.names, shares.tolist(), strict=True))
        found.standard_error = error
        return found

    def to_json(self) -> str:
        """All that `load_agent` needs to go on with the same choices, in any later version."""
        settings = self._settings.as_data()
        if isinstance(self._settings, BayesianSettings):
            settings["prior"] = without_files(self._settings.prior, self._problem.model.family)
        content = {
            "format": FORMAT,
            "agent": settings,
            "setup": self._setup.as_data(),
            "steps": self._steps,
            "stream": self._rng.save(),
            "state": statistics.save(self._built),
        }
        return json.dumps(content, allow_nan=False)

    def __repr__(self) -> str:
        return f"<{self._settings.type} agent: {len(self.arms)} arms, {self._steps:,} rewards>"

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
        shares = np.bincount(choices, minlength=len(self.arms)) / draws
        smoothed = (shares * draws + 1) / (draws + 2)
        return shares, math.sqrt((smoothed * (1 - smoothed)).max() / draws)

    def _restore(self, content: Mapping[str, Any]) -> None:
        self._steps, state = content["steps"], content["state"]
        try:
            if type(self._steps) is not int or not 0 <= self._steps <= self._problem.horizon:
                raise ValueError("`steps` is not a number of steps that it could have had")
            self._rng.restore(content["stream"])
            if content["format"] == 1:
                state = from_format_1(state, self._settings, self._built)
            statistics.restore(self._built, state, self._steps)
        except ValueError as error:
            raise InputError(
                f"this saved agent is damaged: {error}; load an earlier copy"
            ) from None

    def _check_horizon(self) -> None:
        if self._steps >= self._problem.horizon:
            raise InputError(f"this agent was made for {self._steps:,} steps, and has had them all")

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


class _Seed(Settings):
    seed: Seed


def make_agent(
    settings: Mapping[str, Any] | str,
    arms: int | Sequence[Arm] | None = None,
    *,
    seed: int = 0,
    values: Sequence[float] | None = None,
    bounds: tuple[float, float] | None = None,
    sd: float | None = None,
    horizon: int | None = None,
    batch: int = 1,
    best: str = "highest",
    prices: Sequence[float] | None = None,
    cvar: float | None = None,
    data: Data | None = None,
    **columns: Any,
) -> Agent:
    """An agent with the settings that a config would give it.

    Args:
        arms: Their names, or their number.
        values, bounds, sd: One of these, unless rewards are 0 or 1: the possible rewards, their
            lowest and highest, or the standard deviation of Normal noise.
        horizon: How many rewards it will see, for an agent that plans by that.
        batch: The size of a wave, for an `allocation` that is split exactly.
        best, prices, cvar: What an arm is worth, as in an environment.
        data: A table of counts to start from, which also gives the arms. Name its columns with
            the arguments of `posterior`, such as `successes`, `trials` and `label`.
    """
    told = given(arms=arms, values=values, bounds=bounds, sd=sd, horizon=horizon)
    told |= given(batch=batch, best=best, prices=prices, cvar=cvar)
    with checked():
        evidence = None
        if data is not None:
            file, frame = table_of(data)
            evidence = Evidence.read(to_data({"file": file, "values": values, **columns}), frame)
            told, rows = _with_table(told, evidence, _read(settings))
        elif columns:
            raise mistake("names a column, but there is no `data`", next(iter(columns)))
        setup, seed = Setup.model_validate(to_data(told)), _Seed(seed=to_data(seed)).seed
        agent = Agent(_read(settings), setup, seed)
        if evidence:
            agent._start_from(evidence, rows)
    return agent


def _with_table(
    told: dict[str, Any], evidence: Evidence, settings: AgentSettings
) -> tuple[dict[str, Any], list[int]]:
    """Give the set-up with what the table adds, and the table's row of each arm."""
    if not evidence.family.has_outcomes:
        raise mistake("these rewards are not counts; list their `values`, or use `update`", "data")
    arms = told.get("arms", evidence.labels)
    if (arms if isinstance(arms, int) else len(arms)) != len(evidence.labels):
        raise mistake(f"the table has {len(evidence.labels):,} arms; remove this", "arms")
    rows = list(range(len(evidence.labels)))
    if not isinstance(arms, int) and sorted(map(str, arms)) == sorted(evidence.labels):
        row_of = {label: row for row, label in enumerate(evidence.labels)}
        if "prices" in told or "per_arm" in json.dumps(settings.as_data().get("prior")):
            rows = [row_of[str(arm)] for arm in arms]  # those lists are in the order of `arms`
        else:
            arms = sorted(arms, key=lambda arm: row_of[str(arm)])
    prices = [evidence.worth.prices[row] for row in rows] if evidence.worth.prices else None
    return given(prices=prices) | told | {"arms": arms, "values": evidence.family.values}, rows


def _read(settings: Mapping[str, Any] | str) -> AgentSettings:
    data = {"type": settings} if isinstance(settings, str) else to_data(settings)
    return by_type(data, AGENTS, Path.cwd())


def load_agent(text: str | bytes) -> Agent:
    """The agent that `to_json` saved. A plug-in must be registered first."""
    try:
        content = json.loads(text)
        if content["format"] > FORMAT:
            raise InputError("a later version saved this agent; upgrade bandit-sim")
        with checked():
            agent = Agent(_read(content["agent"]), Setup.model_validate(content["setup"]), 0)
        agent._restore(content)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise InputError("this is not the text that an agent's `to_json` gave") from None
    return agent
