"""Users' own agents and environments.

A class is built by its `create` class method if it has one, and otherwise by its constructor.
The parameters of that become the YAML settings, except for the few that are filled in by name.
"""

import inspect
import math
import sys
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from pydantic import BeforeValidator, create_model

from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings, BayesianSettings, Problem
from bandit_sim.arrays import Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled
from bandit_sim.engine.loop import Agent, Environment
from bandit_sim.engine.streams import Stream
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.environments.base import EnvironmentSettings, World
from bandit_sim.errors import InputError, users_line
from bandit_sim.experiment.cluster import send_with_jobs
from bandit_sim.inputs.document import keyword
from bandit_sim.inputs.numbers import whole
from bandit_sim.inputs.settings import File, Real, Settings, Text, mistake
from bandit_sim.posteriors.models import BINARY, Family, Rewards
from bandit_sim.posteriors.protocol import Posterior
from bandit_sim.simulation.fingerprint import digest

Class = TypeVar("Class", bound=type)

_GIVEN_TO_AGENTS = ("arms", "horizon", "posterior")
_Integer = Annotated[int, BeforeValidator(whole)]
_KINDS = {
    float: Real,
    int: _Integer,
    str: Text,
    Path: File,
    list[float]: list[Real],
    list[int]: list[_Integer],
}


def register_agent(name: str) -> Callable[[Class], Class]:
    """Make a class with `select(rng)` and `update(arm, reward)` an agent type.

    A parameter called `arms`, `horizon` or `posterior` is filled in. One called `posterior`
    also gives the agent the `prior` setting.
    """

    def register(kind: Class) -> Class:
        bayesian = "posterior" in _parameters(kind)
        base = _UsersBayesianAgent if bayesian else _UsersAgent
        _register(AGENTS, name, kind, base, ("select", "update"), _GIVEN_TO_AGENTS)
        return kind

    return register


def register_environment(
    name: str,
    *,
    values: Sequence[float] | None = None,
    bounds: tuple[float, float] | None = None,
    sd: float | None = None,
) -> Callable[[Class], Class]:
    """Make a class with `means`, `start(rng)`, `gap(arm)` and `pull(arm, rng)` an environment type.

    Say what it pays: one of some `values`, anything within `bounds`, or noise of a known `sd`.
    """
    if values is not None and bounds is None and sd is None and len(set(values)) > 1:
        rewards = BINARY if list(values) == [0, 1] else Rewards.among([*map(float, values)])
    elif bounds is not None and values is None and sd is None and bounds[0] < bounds[1]:
        rewards = Rewards(Family("beta"), float(bounds[0]), float(bounds[1]), on_grid=False)
    elif sd is not None and values is None and bounds is None and sd > 0:
        rewards = Rewards(Family("normal", noise=float(sd)), -math.inf, math.inf, on_grid=False)
    else:
        raise ValueError("say what it pays with one of values=[0, 1], bounds=(0, 1) and sd=1")

    def register(kind: Class) -> Class:
        settings = _register(ENVIRONMENTS, name, kind, _UsersEnvironment, ("start", "gap", "pull"))
        settings.rewards = rewards
        return kind

    return register


def load_plugin(path: Path) -> None:
    """Run a user's file, which registers its classes."""
    module = types.ModuleType(f"plugin_{keyword(path.stem)}")
    module.__file__ = str(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}; check the path") from None
    before = {*AGENTS.values(), *ENVIRONMENTS.values()}
    sys.modules[module.__name__], imported = module, set(sys.modules)
    sys.path.append(str(path.absolute().parent))  # for the modules beside it
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.msg}") from error
    except Exception as error:
        raise InputError(f"{users_line(error)}{type(error).__name__}: {error}") from error
    finally:
        del sys.modules[module.__name__]
        sys.path.remove(str(path.absolute().parent))
    for helper in (sys.modules[name] for name in set(sys.modules) - imported):
        send_with_jobs(helper)
    added = {*AGENTS.values(), *ENVIRONMENTS.values()} - before
    for settings in added:
        settings.file_digest = digest(source)  # type: ignore[attr-defined]
    if not added:
        raise InputError(f"{path}: registers nothing; add @register_agent or @register_environment")


class _Users(Settings):
    users_class: ClassVar[type]
    file_digest: ClassVar[str] = ""  # of the plug-in file, if it came from one

    def make(self, **given: Any) -> Any:
        names = _parameters(self.users_class)
        arguments = {name: given[name] if name in given else getattr(self, name) for name in names}
        return _factory(self.users_class)(**arguments)

    def try_to_make(self, make: Callable[[], Any]) -> Any:
        try:
            return make()
        except Exception as error:
            raise mistake(f"{users_line(error)}{type(error).__name__}: {error}") from error


class _UsersAgent(_Users, AgentSettings):
    def check_problem(self, problem: Problem) -> None:
        self.try_to_make(lambda: self.build(problem, problem.model.start(problem.arms)))

    def build(self, problem: Problem, posterior: Posterior) -> Agent:
        return self.make(arms=problem.arms, horizon=problem.horizon, posterior=posterior)

    def identity(self, problem: Problem) -> object:
        built = self.build(problem, problem.model.start(problem.arms))
        return super().identity(problem), built, self.file_digest

    def cost(self, problem: Problem) -> float:
        fast = hasattr(self.users_class, "is_compiled")
        return 20 * problem.arms if fast else 10_000 + 1000 * problem.arms


class _UsersBayesianAgent(_UsersAgent, BayesianSettings):
    pass


@compiled
class _Checked(NamedTuple):
    """Holds a user's environment to what it said it would pay, since posteriors rely on that."""

    means: Floats
    environment: Environment
    low: float
    high: float
    values: Floats  # empty if any within the bounds will do

    def start(self, rng: Stream) -> None:
        self.environment.start(rng)

    def gap(self, arm: int) -> float:
        return 1.0 * self.environment.gap(arm)

    def pull(self, arm: int, rng: Stream) -> float:
        reward, listed = 1.0 * self.environment.pull(arm, rng), len(self.values) == 0
        for value in self.values:
            listed |= reward == value
        if not (listed and self.low <= reward <= self.high and math.isfinite(reward)):
            raise ValueError("pull returned a reward that register_environment did not allow for")
        return reward


class _UsersEnvironment(_Users, EnvironmentSettings):
    rewards: ClassVar[Rewards]

    def build(self) -> World:
        environment, rewards = self.try_to_make(self.make), self.rewards
        means = getattr(environment, "means", None)
        if (
            not isinstance(means, np.ndarray)
            or means.dtype != float
            or means.shape != (means.size,)
        ):
            raise mistake("the class needs `means`: a NumPy array of floats, one an arm")
        values = constant(np.array(rewards.family.values if rewards.on_grid else ()))
        checked = _Checked(means, environment, rewards.low, rewards.high, values)
        return World(checked, rewards, cost=0 if hasattr(environment, "is_compiled") else 20_000)

    def identity(self) -> object:
        return self.file_digest


def _factory(kind: type) -> Callable[..., Any]:
    return getattr(kind, "create", kind)


def _parameters(kind: type) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(_factory(kind), eval_str=True).parameters)


def _register(
    registry: dict[str, Any],
    name: str,
    kind: type,
    base: type[_Users],
    methods: Sequence[str],
    given: Sequence[str] = (),
) -> Any:
    if not isinstance(name, str):
        raise TypeError('give the decorator a name, as in @register_agent("mine")')
    if keyword(name) in registry and not issubclass(registry[keyword(name)], _Users):
        raise ValueError(f"`{name}` is built in; choose another name")
    if missing := [method for method in methods if not hasattr(kind, method)]:
        raise TypeError(f"{kind.__name__} needs a method `{missing[0]}`")
    fields: dict[str, Any] = {}
    for key, parameter in _parameters(kind).items():
        if key not in given:
            if hasattr(base, key) or key in base.model_fields:
                raise TypeError(f"the parameter `{key}` has a reserved name; rename it")
            default = ... if parameter.default is parameter.empty else parameter.default
            hint = parameter.annotation
            if hint is parameter.empty:
                hint = type(default) if isinstance(default, bool | int | str) else float
            fields[key] = _KINDS.get(hint, hint), default
    summary = (kind.__doc__ or "A plug-in.").strip()
    settings = create_model(kind.__name__, __base__=base, __doc__=summary, **fields)
    settings.users_class = kind
    registry[keyword(name)] = settings
    return settings
