"""What is searched: from a point in the unit cube to values, a config, and jobs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Floats, alpha_beta
from bandit_sim.base.digest import digest
from bandit_sim.base.document import Mistake, Place, keyword
from bandit_sim.base.errors import InputError, shorten
from bandit_sim.base.settings import collect, find_label, mistake, under
from bandit_sim.commands.tuning.settings import Tune
from bandit_sim.posteriors.models import Model
from bandit_sim.simulation.assembly import has_measure
from bandit_sim.simulation.job import Job
from bandit_sim.studies.config.figures import FigureSettings
from bandit_sim.studies.config.paths import get, put, rebalanced, resolve
from bandit_sim.studies.config.plan import StudyPlan, make_plan
from bandit_sim.studies.config.source import Config
from bandit_sim.studies.config.sweep import Key, Range, Scale, read_axes
from bandit_sim.studies.config.validate import Environments
from bandit_sim.studies.storage.manifest import setting_text

Values = dict[str, int | float]  # by searched key

_SEARCH_SEED = 2**62  # is added to the config's, so that the final runs are fresh
_NOT_SEARCHED = "runs", "seed", "confidence", "checkpoints"


class Dimension(NamedTuple):
    name: str
    place: Place  # in a config whose only agent is the tuned one
    span: Range
    scale: Scale
    is_whole: bool = False

    def value(self, share: float) -> int | float:
        """Rounded to where a step no longer matters, so that it is short to write."""
        exact = float(self.span.at(share, self.scale))
        if self.is_whole:
            return round(exact)
        step = np.ptp(self.span.at(np.array([share - 1e-3, share + 1e-3]), self.scale))
        places = -math.floor(math.log10(max(step, 1e-300)))
        if share in (0, 1):
            return self.span.high if share else self.span.low
        return min(max(round(exact, places), self.span.low), self.span.high)

    @property
    def is_about_the_agent(self) -> bool:
        return self.place[0] == "agents"


class Aim(NamedTuple):
    """One figure that is measured of each candidate."""

    scenario: int
    measure: str  # a column of the summary


@contextmanager
def reported(config: Config) -> Iterator[None]:
    """Raise the block's mistakes at their lines under `tune`."""
    found: list[Mistake] = []
    with collect(found, "tune"):
        yield
    config.note(found)
    config.raise_any()


class Space:
    """Raises `InputError` unless the config's `tune` can be searched from end to end."""

    def __init__(self, config: Config) -> None:
        self.config, self.environments = config, Environments()
        self.own_plan = make_plan(config, self.environments)
        self.measures = self.own_plan.scenarios[0].scenario.measures
        with reported(config):
            if (data := get(config.data, ("tune",))) is None:
                raise mistake("missing; add `tune: {search: {KEY: {low: ..., high: ...}}}`")
            self.settings = Tune.model_validate(data)
            self.position = self._tuned_agent()
            self.dimensions = [self._dimension(*pair) for pair in self.settings.search.items()]
            self.alone = self._alone()
            self.dimensions = self._tried_at_their_ends()
            self.first_plan = self.plan(self.values(np.zeros(len(self.dimensions))))
            self.aims, self.signs = self._targets() if self.settings.targets else self._objective()
            self.measure = self.aims[0].measure

    @property
    def sign(self) -> int:
        """Times a measure that is combined over the scenarios, this gives a loss."""
        return int(self.signs.min())

    @property
    def figures(self) -> FigureSettings | None:
        """The config's, with each name spelled in full."""
        plan = self.own_plan
        return plan.settings.figures and plan.settings.figures.matched(plan.nameable)[0]

    @property
    def key(self) -> str:
        """A hash of all that decides the search."""
        settings = self.settings.model_dump(mode="json", exclude={"test"})
        return digest(settings, [planned.job.key for planned in self.first_plan.jobs])

    def values(self, point: Floats) -> Values:
        return {
            one.name: one.value(share) for one, share in zip(self.dimensions, point, strict=True)
        }

    def point(self, values: Mapping[str, float]) -> Floats:
        return np.array([one.span.share_of(values[one.name], one.scale) for one in self.dimensions])

    def filled(self, values: Values) -> Any:
        """The data of a config that has the tuned agent alone, with these values."""
        data = self.alone
        for one in self.dimensions:
            data = put(data, one.place, values[one.name])
        return rebalanced(data, (one.place for one in self.dimensions))

    def plan(self, values: Values) -> StudyPlan:
        seed = (self.own_plan.settings.seed + _SEARCH_SEED) % 2**63
        data = put(self.filled(values), ("seed",), seed)
        return make_plan(self.config.with_data(data), self.environments)

    def jobs(self, values: Values) -> list[Job]:
        """Give the job that has these values in each scenario."""
        return [planned.job for planned in self.plan(values).jobs]

    def _tuned_agent(self) -> int:
        names, touched = self.config.names, set[int]()
        for key in self.settings.search:
            with under("search", key):
                places = resolve(key, self.config.agents, names)
            touched |= {int(place[1]) for place in places if place[0] == "agents" and place[1:]}
        if self.settings.agent:
            with under("agent"):
                position = names.index(find_label(self.settings.agent, names))
            if touched and position not in touched:
                raise mistake("no searched key is about this agent", "agent")
            return position
        if len(touched) > 1:
            raise mistake("these keys touch several agents; name one with `agent`", "search")
        return min(touched, default=0)

    def _dimension(self, key: str, span: Range) -> Dimension:
        places = resolve(key, self.config.agents, self.config.names)
        place = next((one for one in places if one[:2] == ("agents", self.position)), places[0])
        if place[0] in _NOT_SEARCHED or (place[0] == "agents" and len(place) < 3):
            raise mistake("cannot be searched; try agents.NAME.SETTING", "search", key)
        if place[0] == "agents":
            if place[1] != self.position:
                raise mistake("is about another agent than the tuned one", "search", key)
            place = "agents", 0, *place[2:]
        return Dimension(key, tuple(map(_plain_step, place)), span, span.natural_scale)

    def swept_keys(self) -> list[list[Key]]:
        config = self.config
        return read_axes(get(config.data, ("sweep",)) or {}, config.agents, config.names)

    def is_searched(self, key: Key) -> bool:
        """Whether the search decides all that this swept key would, or a part of it."""
        own = key.target_in(self.position)
        target = tuple(map(_plain_step, key.targets[0] if own is None else ("agents", 0, *own)))
        if key.is_about_agents and own is None:
            return False
        return any(one.place[: len(target)] == target[: len(one.place)] for one in self.dimensions)

    def _alone(self) -> Any:
        data, agent = self.config.data, self.config.agents[self.position]
        for key in (key for axis in self.swept_keys() for key in axis):
            if key.target_in(self.position) is not None and not self.is_searched(key):
                raise mistake(f"`{key.name}` is swept too; search it, or fix it", "search")
        searched = {
            one.place[3]
            for one in self.dimensions
            if one.place[2:3] == ("prior",) and one.place[3:]
        }
        own = next(
            one.job for one in self.own_plan.jobs if one.name == self.config.names[self.position]
        )
        for form in (("mean", "strength"), ("alpha", "beta")):
            if searched and searched <= set(form) and (numbers := beta_numbers(own.problem.model)):
                agent = put(agent, ("prior",), {name: numbers[name] for name in form})
        kept = sweep_of(
            self.swept_keys(), lambda key: not (key.is_about_agents or self.is_searched(key))
        )
        data = put(put(data, ("agents",), [agent]), ("sweep",), kept)
        for name in ("baseline", "paper", "figures"):
            data = put(data, (name,), None)
        return data

    def _tried_at_their_ends(self) -> list[Dimension]:
        """A setting that validation reads back as an integer is searched among those."""
        names = [one.name for one in self.dimensions]
        lows, highs = (
            {n: getattr(self.settings.search[n], end) for n in names} for end in ("low", "high")
        )
        try:
            resolved, _ = self.plan(lows).resolved, self.plan(highs)
        except InputError as error:
            raise mistake(f"at an end of the ranges, {_without_line(error)}", "search") from None
        return [
            one._replace(is_whole=isinstance(get(resolved, one.place), int))
            for one in self.dimensions
        ]

    def _objective(self) -> tuple[list[Aim], Floats]:
        """Give the measure in each scenario, and a column of the signs that make it a loss."""
        settings, jobs = self.settings, [planned.job for planned in self.first_plan.jobs]
        judged_by = [
            self.measures.criteria[job.scenario.objective.measure].column_name for job in jobs
        ]
        if not settings.measure and len(set(judged_by)) > 1 and self.own_plan.settings.measure:
            raise mistake("the config's `measure` is swept; name the one to tune for", "measure")
        measure, column = self.measures.nameable[settings.measure or judged_by[0]]
        if not all(has_measure(job, measure) for job in jobs):
            raise mistake(f"`{column.name}` needs {measure.needs_in_words}", "measure")
        best = settings.best or column.best or measure.best
        if best is None and settings.target is None:
            raise mistake(
                f"say what is wanted of `{column.name}`, with `best` or `target`", "measure"
            )
        sign = -1 if best == "highest" and settings.target is None else 1
        signs = np.full((len(jobs), 1), float(sign))
        if measure.in_rewards and settings.target is None and not (settings.best or column.best):
            signs[:, 0] *= [job.scenario.bandit.worth.sign for job in jobs]
        return [Aim(scenario, column.name) for scenario in range(len(jobs))], signs

    def _targets(self) -> tuple[list[Aim], Floats]:
        aims: list[Aim] = []
        for number, target in enumerate(self.settings.targets or ()):
            with under("targets", number):
                scenario = _find_scenario(target.scenario, self.first_plan)
                measure, column = self.measures.nameable[target.measure]
                if not has_measure(self.first_plan.jobs[scenario].job, measure):
                    raise mistake(f"`{column.name}` needs {measure.needs_in_words}", "measure")
                if column.is_share and not 0 < target.value < 1:
                    raise mistake("is a share of runs, so it lies between 0 and 1", "value")
                if Aim(scenario, column.name) in aims:
                    raise mistake("an earlier target has this measure and scenario; change one")
                aims.append(Aim(scenario, column.name))
        return aims, np.ones((len(aims), 1))


def _find_scenario(wanted: str, plan: StudyPlan) -> int:
    """Find one by a named value or its whole setting, or else by its number."""
    settings = [one.swept for one in plan.scenarios]
    names = [
        {
            *map(
                keyword,
                [setting_text(swept), *(one for one in swept.values() if isinstance(one, str))],
            )
        }
        for swept in settings
    ]
    if len(found := [at for at, own in enumerate(names) if keyword(wanted) in own]) == 1:
        return found[0]
    if wanted.isdecimal() and int(wanted) < len(settings):
        return int(wanted)
    listed = ", ".join(f"{at} ({setting_text(one)})" for at, one in enumerate(settings[:8]))
    advice = (
        f"give one of {listed}" if settings[0] else "there is only 0, until a `sweep` adds more"
    )
    raise mistake(f"`{shorten(wanted)}` is not one scenario; {advice}", "scenario")


def _without_line(error: InputError) -> str:
    return str(error).splitlines()[0].partition(": ")[2].replace("agents[0].", "")


def _plain_step(step: str | int) -> str | int:
    return step if isinstance(step, int) else keyword(step)


def beta_numbers(model: Model) -> dict[str, float]:
    """A Beta prior in each of its forms; nothing for any other prior."""
    if len(model.prior) > 1 or not model.can(Ability.BETA, Ability.CONJUGATE):
        return {}
    alpha, beta = map(float, alpha_beta(model.prior[0]))
    return {"alpha": alpha, "beta": beta, "mean": alpha / (alpha + beta), "strength": alpha + beta}


def sweep_of(axes: Sequence[Sequence[Key]], keeps: Callable[[Key], bool]) -> dict[str, Any]:
    """A config's `sweep`, with only some of its keys."""
    sweep: dict[str, Any] = {}
    for key in (key for axis in axes for key in axis if keeps(key)):
        values = dict(zip(key.value_names, key.values, strict=False)) or key.values
        sweep = put(sweep, key.source[1:], values)
    return sweep
