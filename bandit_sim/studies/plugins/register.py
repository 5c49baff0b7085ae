"""Users' own agents and environments.

A class is built by its `create` class method if it has one, and otherwise by its constructor.
The parameters of that become the YAML settings, except for the few that are filled in by name.
"""

import ast
import inspect
import sys
import types
from collections.abc import Callable, Sequence, Set
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from pydantic import BeforeValidator, create_model

from bandit_sim.agents import AGENTS
from bandit_sim.agents.base import AgentSettings, BayesianSettings
from bandit_sim.agents.problem import Kit, Problem
from bandit_sim.agents.protocol import Chooser
from bandit_sim.base.abilities import Ability
from bandit_sim.base.digest import digest
from bandit_sim.base.document import keyword
from bandit_sim.base.errors import InputError, users_line
from bandit_sim.base.numbers import whole
from bandit_sim.base.settings import File, Real, Settings, Text, mistake
from bandit_sim.engine.arena import constant
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.environments.base import Bandit, EnvironmentSettings, RegretBounds, any_gap
from bandit_sim.posteriors.rewards import Rewards
from bandit_sim.studies.execution.packing import send_with_jobs
from bandit_sim.studies.plugins.checked import (
    HearingUsersAgent,
    RecommendingUsersAgent,
    ScoringUsersAgent,
    UsersAgent,
    UsersEnvironment,
    UsersPosterior,
)
from bandit_sim.studies.plugins.fingerprint import fingerprint
from bandit_sim.studies.plugins.measures import USERS_MEASURES

Class = TypeVar("Class", bound=type)

_GIVEN_TO_AGENTS = ("arms", "horizon", "posterior", "rng")
_OPTIONAL_METHODS = {"pulled": ("arm",), "score": ("arm", "rng"), "recommend": ()}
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

    It may also have `pulled(arm)`, to hear of each pull before its reward arrives, and
    `recommend()`, to name the arm that it takes for the best. With `score(arm, rng)` it can fill
    several `slots`. It then needs no `select`, and without one it pulls the highest score.

    A parameter called `arms`, `horizon`, `posterior` or `rng` is filled in. `posterior` also gives
    the agent the `prior` setting, and `rng` is a random stream for use outside `select`. One called
    `bounds`, if it has no default and the config gives none, gets the lowest and the highest reward
    that `update` can be given.

    >>> from bandit_sim import make_agent
    >>> @register_agent("last_arm")
    ... class LastArm:
    ...     def __init__(self, arms): self.arms = arms
    ...     def select(self, rng): return self.arms - 1
    ...     def update(self, arm, reward): ...
    >>> make_agent("last_arm", 3, seed=0).select()
    2
    """

    def register(kind: Class) -> Class:
        _check_optional_methods(kind)
        parameters = _parameters(kind)
        base = _BayesianPlugin if "posterior" in parameters else _AgentPlugin
        bounds = parameters.get("bounds")
        asks_for_bounds = bounds is not None and bounds.default is bounds.empty
        optional = ["bounds"] if asks_for_bounds else []
        gives_scores, selects = _has(kind, "score"), hasattr(kind, "select")
        methods = ["update"] if gives_scores else ["select", "update"]
        settings = _register(AGENTS, name, kind, base, methods, _GIVEN_TO_AGENTS, optional)
        settings.asks_for_bounds = asks_for_bounds
        if gives_scores:
            settings.abilities = {*base.abilities, Ability.RANKS}
            settings.abilities |= set() if selects else {Ability.OPEN_ARMS}
        settings.is_compiled = hasattr(kind, "is_compiled")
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

    >>> import numpy as np
    >>> from bandit_sim import make_environment
    >>> @register_environment("sure", values=[0, 1])
    ... class Sure:
    ...     def __init__(self): self.means = np.array([0.0, 1.0])
    ...     def start(self, rng): ...
    ...     def gap(self, arm): return 1 - self.means[arm]
    ...     def pull(self, arm, rng): return self.means[arm]
    >>> make_environment({"type": "sure"}).pull(1)
    1.0
    """
    rewards = Rewards.stated(values, bounds, sd)

    def register(kind: Class) -> Class:
        settings = _register(ENVIRONMENTS, name, kind, _EnvironmentPlugin, ("start", "gap", "pull"))
        settings.rewards = rewards
        return kind

    return register


class _Plugin(Settings):
    users_class: ClassVar[type]
    file_digest: ClassVar[str] = ""  # of the plug-in file, if it came from one

    def make(self, **given: Any) -> Any:
        names = _parameters(self.users_class)
        arguments = {name: given[name] if name in given else getattr(self, name) for name in names}
        with np.errstate(over="ignore"):  # as a stream's words do by design
            return _factory(self.users_class)(**arguments)

    def try_to_make(self, make: Callable[[], Any]) -> Any:
        try:
            return make()
        except Exception as error:
            raise mistake(f"{users_line(error)}{type(error).__name__}: {error}") from error


class _AgentPlugin(_Plugin, AgentSettings):
    asks_for_bounds: ClassVar[bool] = False

    def follows_bayes_rule(self) -> bool:
        return False

    def check_problem(self, problem: Problem) -> None:
        self.try_to_make(lambda: self.build(problem, Kit.create(problem)))

    def plans_for_horizon(self, problem: Problem) -> bool:
        return "horizon" in _parameters(self.users_class)

    def _checked(self, problem: Problem, kit: Kit) -> UsersAgent:
        bounds = problem.posterior_bounds
        checked = UsersPosterior.create(problem, kit)
        if not self.keeps_posterior:
            bounds = float(problem.rewards.low), float(problem.rewards.high)
        given = {"arms": problem.arms, "horizon": problem.horizon, "posterior": checked}
        given["rng"] = kit.own_stream
        if self.asks_for_bounds and getattr(self, "bounds", None) is None:
            given["bounds"] = bounds
        return UsersAgent(self.make(**given), problem.arms, checked.use)

    def build(self, problem: Problem, kit: Kit) -> Chooser:
        own, kind = self._checked(problem, kit), self.users_class
        agent: Any = HearingUsersAgent(own) if _has(kind, "pulled") else own
        if kit.lists or not hasattr(kind, "select"):
            agent = ScoringUsersAgent(agent, own, kit.open_arms, kit.slots, np.zeros(problem.arms))
        if _has(kind, "recommend"):
            agent = RecommendingUsersAgent(agent, own)
        return agent

    def users_code(self, problem: Problem) -> str:
        own = self._checked(problem, Kit.create(problem))
        return fingerprint(own.agent, self.file_digest)


class _BayesianPlugin(_AgentPlugin, BayesianSettings):
    abilities: ClassVar[Set[Ability]] = {Ability.BY_POSTERIOR}


class _EnvironmentPlugin(_Plugin, EnvironmentSettings):
    rewards: ClassVar[Rewards]

    def build(self) -> Bandit:
        environment, rewards = self.try_to_make(self.make), self.rewards
        means = getattr(environment, "means", None)
        if (
            not isinstance(means, np.ndarray)
            or means.dtype != float
            or means.shape != (means.size,)
        ):
            raise mistake("the class needs `means`: a NumPy array of floats, one an arm")
        values = constant(np.array(rewards.family.values if rewards.on_grid else ()))
        checked = UsersEnvironment(means, environment, rewards.low, rewards.high, values)
        return Bandit(
            checked,
            rewards,
            bounds=RegretBounds(any_gap(rewards)),
            key=fingerprint(environment, rewards, self.file_digest),
            type=self.type,
            abilities={Ability.SIMULATED},
        )


def _has(kind: type, method: str) -> bool:
    return callable(getattr(kind, method, None))


def _check_optional_methods(kind: type) -> None:
    for name, arguments in _OPTIONAL_METHODS.items():
        try:
            if _has(kind, name):
                inspect.signature(getattr(kind, name)).bind("self", *arguments)
        except TypeError:
            call = f"{name}({', '.join(arguments)})"
            raise TypeError(
                f"the method `{name}` has a reserved name, and is called as `{call}`; rename it"
            ) from None


def _factory(kind: type) -> Callable[..., Any]:
    return getattr(kind, "create", kind)


def _parameters(kind: type) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(_factory(kind), eval_str=True).parameters)


def _register(
    registry: dict[str, Any],
    name: str,
    kind: type,
    base: type[_Plugin],
    methods: Sequence[str],
    given: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> Any:
    if not isinstance(name, str):
        raise TypeError('give the decorator a name, as in @register_agent("mine")')
    if keyword(name) in registry and not issubclass(registry[keyword(name)], _Plugin):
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
            fields[key] = _KINDS.get(hint, hint), None if key in optional else default
    summary = (kind.__doc__ or "A plug-in.").strip()
    settings = create_model(kind.__name__, __base__=base, __doc__=summary, **fields)
    settings.users_class = kind
    registry[keyword(name)] = settings
    return settings


def load_plugin(path: Path) -> None:
    """Run a user's file, which registers its classes and measures."""
    module = types.ModuleType(f"plugin_{keyword(path.stem)}")
    module.__file__ = str(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}; check the path") from None
    before, measures = {*AGENTS.values(), *ENVIRONMENTS.values()}, dict(USERS_MEASURES)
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
    code = digest(ast.dump(ast.parse(source)))  # which leaves out comments and layout
    for settings in added:
        settings.file_digest = code  # type: ignore[attr-defined]
    if not added and measures == USERS_MEASURES:
        raise InputError(
            f"{path}: registers nothing; add @register_agent, @register_environment or "
            "@register_measure"
        )
