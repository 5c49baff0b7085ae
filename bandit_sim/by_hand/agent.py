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
from bandit_sim.agents.parts.chances import Chances
from bandit_sim.agents.parts.rounds import with_initial_pulls
from bandit_sim.agents.wrappers.subsample import Subsampled
from bandit_sim.analysis.arguments import Data, table_of
from bandit_sim.analysis.evidence import Evidence
from bandit_sim.by_hand import saved
from bandit_sim.by_hand.arms import Arm, Arms
from bandit_sim.by_hand.setup import Setup
from bandit_sim.by_hand.stream import PythonStream
from bandit_sim.engine.arena import copy_parts
from bandit_sim.errors import InputError, shorten
from bandit_sim.inputs.document import given, to_data
from bandit_sim.inputs.settings import Seed, Settings, by_type, checked, mistake
from bandit_sim.posteriors.best_arm.methods import best_arm_of, has_exact_quadrature
from bandit_sim.posteriors.priors.forms import without_files
from bandit_sim.simulation.assembly import build_agent

FORMAT = 1


class Probabilities(dict[Arm, float]):
    """By arm. `standard_error` is the largest of any, and 0 where they are exact."""

    standard_error = 0.0


class Agent:
    """Made by `make_agent` and `load_agent`."""

    def __init__(self, settings: AgentSettings, setup: Setup, seed: int) -> None:
        self._settings, self._setup = settings, setup
        self._problem, self._arms = setup.problem(settings), Arms(setup.arms)
        self._rng, self._steps = PythonStream.of(seed), 0
        played = settings.played(self._problem)
        self._posterior = self._settings.make_beliefs(played)
        part = build_agent(self._settings, played, self._posterior, self._rng)
        self._within: Any = with_initial_pulls(part, settings.first_pulls(played), played.arms)
        self._part, self._played = self._within, np.arange(played.arms)
        if played.arms < len(setup.arms):
            self._part = Subsampled.create(self._within, played.arms, len(setup.arms))
            self._part.pick(self._rng)
            self._played = self._part.picked

    @property
    def arms(self) -> list[Arm]:
        return list(self._arms.names)

    def select(self) -> Arm:
        self._check_horizon()
        with np.errstate(all="ignore"):
            return self._arms.names[self._part.select(self._rng)]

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
        own = self._posterior.watches()["posterior"]
        state = model.unpulled(own, len(self.arms))
        state[self._played] = own
        return dict(zip(self.arms, map(model.distribution, model.mirror(state)), strict=True))

    def probabilities(self, draws: int = 4000) -> Probabilities:
        """Each arm's chance at the next `select`, to log as its propensity. Where no formula
        gives it, it is the share of `draws` trial choices. Asking changes no later choice."""
        self._check_horizon()
        rng, beliefs = PythonStream.of([*map(int, self._rng.save())]), self._posterior
        chances = Chances.create(best_arm_of(beliefs), has_exact_quadrature(beliefs), rng)
        with np.errstate(all="ignore"):
            if copy_parts(self._within).probabilities(chances):
                weights = np.bincount(self._played, chances.by_arm, len(self.arms))
                shares, error = weights / weights.sum(), 0.0
            else:
                choices = self._trial_choices(draws, rng)
                shares = np.bincount(choices, minlength=len(self.arms)) / draws
                smoothed = (shares * draws + 1) / (draws + 2)
                error = math.sqrt((smoothed * (1 - smoothed)).max() / draws)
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
            "state": saved.save(self._part),
        }
        return json.dumps(content, allow_nan=False)

    def __repr__(self) -> str:
        return f"<{self._settings.type} agent: {len(self.arms)} arms, {self._steps:,} rewards>"

    def _trial_choices(self, draws: int, rng: PythonStream) -> list[int]:
        if draws < 1:
            raise InputError("draws must be at least 1")
        if self._settings.path_matters():  # then choosing may itself leave a trace
            return [copy_parts(self._part).select(rng) for _ in range(draws)]
        part = copy_parts(self._part)
        return [part.select(rng) for _ in range(draws)]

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
        if reason := self._settings.path_matters():
            raise mistake(f"`{self._settings.type}` cannot start from counts, since it {reason}")
        self._steps = round(evidence.sums.sum())
        self._check_horizon()
        for (place, outcome), times in np.ndenumerate(evidence.sums[rows]):
            for own in np.flatnonzero(self._played == place) if times else ():
                self._within.add(own, self._paid(place, evidence.family.values[outcome]), times)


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
    if evidence.family.name not in ("beta", "dirichlet"):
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
        agent._steps = int(content["steps"])
        agent._rng.restore(content["stream"])
        saved.restore(agent._part, content["state"])
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise InputError("this is not the text that an agent's `to_json` gave") from None
    return agent
