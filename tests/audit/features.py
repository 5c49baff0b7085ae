"""The features that the audit combines, and the config that some of them make together.

A feature sets some keys. Two features of one `group` exclude each other. `needs` lists the choices
of other features that it cannot do without, with the one that is preferred first.
"""

from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import NamedTuple

from bandit_sim import InputError, register_agent
from bandit_sim.agents import AGENTS
from tests.helpers import plan_of

DATA = Path(__file__).parent / "data"
MEANS = [0.1, 0.55, 0.9]
RATINGS = [[0.7, 0.2, 0.1], [0.05, 0.85, 0.1], [0.2, 0.05, 0.75]]
BUILT_IN = list(AGENTS)
PLUGINS = "plugin", "scoring_plugin"


class Feature(NamedTuple):
    keys: dict
    group: str | None = None
    needs: tuple = ()


def environment(kind, **keys):
    return Feature({"environment": {"type": kind, **keys}}, "environment")


def of_environment(hosts, group=None, /, **keys):
    return Feature({"environment": keys}, group, (hosts.split(),) if hosts else ())


def of_agent(hosts, group=None, needs=(), **keys):
    return Feature({"agent": keys}, group, (hosts.split(), *needs) if hosts else needs)


def delay(distribution):
    return Feature({"feedback": {"delay": distribution}}, "delay")


def rule(**keys):
    return Feature({"stop": keys})


def of_rule(group=None, **keys):
    return Feature({"stop": keys}, group, (RULES,))


def drawn(prior):
    keys = {"arms": 3, "means": None, "probabilities": None, "prior": prior}
    return of_environment("bernoulli categorical beta gaussian", "truth", **keys)


RULES = ["prob_best", "expected_loss", "drop_below", "superior", "futility", "equivalence"]
RULES += ["chernoff", "heuristic chernoff"]
DELAYS = ["geometric delay", "listed delays", "delays by arm", "delay"]
GREEDY = "greedy epsilon_greedy explore_then_commit"
BAYESIAN = (
    f"thompson {GREEDY} uniform allocation softmax bayes_ucb top_two_thompson ids "
    "knowledge_gradient gittins optimal plugin scoring_plugin"
)
DRAWN = ["drawn", "drawn from a mixture", "drawn from one component"]
STATED = ["denoised by a prior", "denoised by a mixture"]
COUNTS = {"successes": "clicks", "trials": "views"}

# The words in capitals stand for priors of the family that is in use; see `PRIORS`.
FEATURES = {
    "bernoulli": environment("bernoulli", means=MEANS),
    "categorical": environment("categorical", values=[1, 2, 5], probabilities=RATINGS),
    "table": environment("table", file=DATA / "rates.csv", truth="observed", **COUNTS),
    "amounts": environment("table", file=DATA / "amounts.csv", arm="ad", reward="paid"),
    "gaussian": environment("gaussian", means=[1, 2, 3.5], sd=0.8),
    "beta": environment("beta", means=MEANS, strength=4),
    "abrupt": environment("abrupt", means=[MEANS, [0.8, 0.3, 0.2]], changes=[9]),
    "drift": environment("drift", arms=3, rate=0.05, prior=[0.5, 0.5]),
    "replay": environment("replay", file=DATA / "log.csv", arm="ad", reward="click"),
    "drawn": drawn("LOW"),
    "drawn from a mixture": drawn({"mixture": ["LOW", "HIGH"], "weights": [0.3, 0.7]}),
    "drawn from one component": drawn({"mixture": ["LOW", "HIGH"], "shared": "tasks"}),
    "tied": of_environment("bernoulli beta gaussian", "truth", means=[0.8, 0.2, 0.8]),
    "equal": of_environment("bernoulli", "truth", means=[0.5, 0.5, 0.5]),
    "grouped": of_environment("table", "rows", file=DATA / "tests.csv", group="test"),
    "tests of one size": of_environment(
        "table", "rows", file=DATA / "tests.csv", group="test", arms=3
    ),
    "two levels": of_environment(
        "table", "rows", file=DATA / "many_tests.csv", group="test", truth=None
    ),
    "by period": of_environment("table", "rows", file=DATA / "days.csv", arm="ad", period="day"),
    "by propensity": of_environment(
        "table", "rows", file=DATA / "days.csv", arm="ad", propensity="chance"
    ),
    "denoised": of_environment("table", "truth", truth=None),
    "denoised by a prior": of_environment("table", "truth", truth="posterior", prior="LOW"),
    "denoised by a mixture": of_environment(
        "table", "truth", truth="posterior", prior={"mixture": ["LOW", "HIGH"], "shared": "arms"}
    ),
    "counts": of_environment(
        "table", successes=None, trials=None, counts={"poor": 1, "fair": 2, "good": 5}
    ),
    "warm start": of_environment("table amounts", warm_start=True),
    "season": of_environment("", season={"odds": [1, 4, 0.3], "length": 7}),
    "clip": of_environment("gaussian", clip=[0, 4]),
    "noise by arm": of_environment("gaussian", sd=[0.4, 1.2, 0.8]),
    "lowest": of_environment("", best="lowest"),
    "prices": of_environment("", "worth", prices=[4, 1, 1.5]),
    "price column": of_environment("table replay", "worth", price="price"),
    "cvar": of_environment("categorical counts", "worth", cvar=0.4),
    "turnover": Feature({"environment": {"turnover": 0.15}}, None, (DRAWN,)),
    "schedule": of_environment("", arrives=[0, 0, 11], leaves=[None, 31, None]),
    "slots": of_environment("", "list", slots=2),
    "cascade": of_environment("", "list", slots=2, cascade=True),
    "delay": delay(3),
    "geometric delay": delay({"mean": 3}),
    "listed delays": delay({"values": [7, 0, 2], "probabilities": [0.25, 0.25, 0.5]}),
    "delays by arm": delay({"per_arm": [2, {"pareto": 0.7}, {"mean": 6}]}),
    "deadline": Feature({"feedback": {"deadline": 4}}, None, (DELAYS,)),
    "failure": Feature({"feedback": {"pending": "failure"}}, "pending", (DELAYS,)),
    "weighted": Feature({"feedback": {"pending": "weighted"}}, "pending", (DELAYS,)),
    "batch": Feature({"feedback": {"batch": 4}}, "batch"),
    "held batch": Feature({"feedback": {"batch": 4, "draw": "batch"}}, "batch"),
    "large batch": Feature({"feedback": {"batch": 20}}, "batch"),
    "large held batch": Feature({"feedback": {"batch": 20, "draw": "batch"}}, "batch"),
    "tasks": Feature({"top": {"tasks": 2}}),
    "prob_best": rule(prob_best=0.93),
    "expected_loss": rule(expected_loss=0.012),
    "drop_below": rule(drop_below=0.08),
    "superior": rule(control=1, superior={"margin": 0.25, "prob": 0.8}),
    "futility": rule(control=1, futility={"margin": 0.1, "prob": 0.8}),
    "equivalence": rule(equivalence={"margin": 0.6, "prob": 0.75}),
    "chernoff": Feature({"stop": {"chernoff": 0.99}}, "chernoff"),
    "heuristic chernoff": Feature(
        {"stop": {"chernoff": {"error": 0.6, "threshold": "heuristic"}}}, "chernoff"
    ),
    "listed looks": of_rule("looks", every=None, looks=[5, 10, "HORIZON"]),
    "counted looks": of_rule("looks", every=None, looks={"count": 3}),
    "minimum": of_rule("looks", minimum=10),
    "final_look": of_rule(final_look=True),
    "thresholds by look": of_rule("looks", every=None, looks=[3, 7, 11], EASED=(0.3, 1.3, 1)),
    "own looks": of_rule(OWN=[4, 7, 12]),
    "keeps the control": of_rule("otherwise", control=1, otherwise="control"),
    "keeps the leader": of_rule("otherwise", otherwise="leader"),
    "plays on": of_rule("otherwise", otherwise="continue"),
    "stratified": of_rule(stratified=True),
    "own rule": Feature({"agent": {"stop": "RULE"}}, None, (RULES,)),
    **{name: Feature({"agent": {"type": name}}, "agent") for name in [*BUILT_IN, *PLUGINS]},
    "initial_pulls": of_agent("", initial_pulls=3),
    "subsample": of_agent("", subsample=2),
    "prior": of_agent(BAYESIAN, "prior", prior="LOW"),
    "per_arm": of_agent(BAYESIAN, "prior", prior={"per_arm": ["HIGH", "LOW", "MIDDLE"]}),
    "mixture": of_agent(
        BAYESIAN, "prior", prior={"mixture": ["LOW", "HIGH"], "weights": [0.6, 0.4]}
    ),
    "robust on one arm": of_agent(
        BAYESIAN,
        "prior",
        prior={"per_arm": ["MIDDLE", {"mixture": ["LOW", "HIGH"], "weights": [0.8, 0.2]}, "HIGH"]},
    ),
    "shared by arms": of_agent(
        BAYESIAN, "prior", prior={"mixture": ["LOW", "HIGH"], "shared": "arms"}
    ),
    "shared by tasks": of_agent(
        BAYESIAN, "prior", prior={"mixture": ["LOW", "HIGH"], "shared": "tasks"}
    ),
    "true prior": of_agent(BAYESIAN, "prior", ([*DRAWN, *STATED],), prior="environment"),
    "oracle": of_agent(BAYESIAN, "prior", ([*DRAWN[::-1], *STATED],), prior="oracle"),
    "beta posterior": of_agent(BAYESIAN, "posterior", posterior="beta"),
    "dirichlet posterior": of_agent(BAYESIAN, "posterior", posterior="dirichlet", grid=3),
    "normal posterior": of_agent(BAYESIAN, "posterior", posterior="normal"),
    "student": of_agent(BAYESIAN, "posterior", posterior="student"),
    "reshape": of_agent("thompson", reshape=0.4),
    "optimistic": of_agent("thompson", optimistic=True),
    "discount": of_agent("thompson", "forgetting", discount=0.9),
    "window": of_agent("thompson", "forgetting", window=7),
    "direct": of_agent("thompson nonparametric_thompson", sampler="direct"),
    "mode": of_agent(GREEDY, "estimate", estimate="mode"),
    "mle": of_agent(GREEDY, "estimate", estimate="mle"),
    "decay": of_agent("epsilon_greedy", epsilon=3, decay=1),
    "few pulls": of_agent("explore_then_commit", pulls=2),
    "temperature": of_agent("softmax", temperature=0.3),
    "exploration": of_agent("allocation", "rule", rule="exploration"),
    "equal shares": of_agent("allocation", "rule", rule="equal"),
    "power": of_agent("allocation", "power", power=0.5),
    "moving power": of_agent("allocation", "power", power={"from": 0, "to": 3}),
    "floor": of_agent("allocation", "floor", floor=0.15),
    "floor by arm": of_agent("allocation", "floor", floor=[0.5, 0, 0.15]),
    "exact split": of_agent("allocation", split="exact"),
    "burn_in": of_agent("allocation", burn_in=10),
    "quantile": of_agent("bayes_ucb", quantile=0.8),
    "leader_share": of_agent("top_two_thompson", leader_share=0.8),
    "discounted index": of_agent("gittins", discount=0.7),
    "constant": of_agent("ucb1 kl_ucb", constant=0.7),
    "chapelle_li": of_agent("ucb1", form="chapelle_li"),
    "plus": of_agent("kl_ucb", plus=True),
    "anytime": of_agent("moss", anytime=True),
    "keep_rewards": of_agent("sequential_halving", keep_rewards=True),
    "gamma": of_agent("exp3", gamma=0.6),
}
PRIORS = {
    "beta": {"LOW": [1.5, 3], "MIDDLE": [0.5, 0.5], "HIGH": [6, 2]},
    "dirichlet": {"LOW": [3, 1.5, 1], "MIDDLE": [0.5, 1, 0.5], "HIGH": [1, 2, 5]},
    "normal": {
        "LOW": {"mean": 0.3, "sd": 1.5},
        "MIDDLE": {"mean": 1, "sd": 3},
        "HIGH": {"mean": 2, "sd": 0.5},
    },
    "student": {"LOW": "jeffreys", "MIDDLE": "uniform", "HIGH": "reference"},
}


class Plugin:
    """Goes by each arm's posterior mean, plus its standard deviation where it has one."""

    def __init__(self, arms, posterior):
        self.arms, self.posterior = arms, posterior

    def select(self, rng):
        return rng.argmax([self.index(arm) for arm in range(self.arms)])

    def index(self, arm):
        try:
            return self.posterior.mean(arm) + min(self.posterior.variance(arm), 1e6) ** 0.5
        except ValueError:
            return self.posterior.mean(arm)

    def update(self, arm, reward):
        self.posterior.update(arm, reward)


class ScoringPlugin:
    """Gives the same index as its score, and recommends the arm that it pulled last. It
    learns each reward by two updates, whose random weights add up to 1."""

    def __init__(self, posterior, rng):
        self.posterior, self.rng, self.latest = posterior, rng, 0

    index = Plugin.index

    def update(self, arm, reward):
        first = self.rng.integers(4) / 4
        for weight in (first, 1 - first):
            self.posterior.update(arm, reward, weight)

    def score(self, arm, rng):
        return self.index(arm)

    def pulled(self, arm):
        self.latest = arm

    def recommend(self):
        return self.latest


def config_of(names):
    """The config that has these features, which must include an environment and an agent."""
    for name, kind in zip(PLUGINS, (Plugin, ScoringPlugin), strict=True):
        register_agent(name)(kind)
    parts = {"environment": {}, "agent": {}, "feedback": {}, "stop": {}, "top": {}}
    for name in sorted(names, key=list(FEATURES).index):
        for part, keys in deepcopy(FEATURES[name].keys).items():
            parts[part] |= keys
    world, agent, feedback, stop, top = parts.values()
    horizon = 12 if agent["type"] == "optimal" else 40
    family = "dirichlet" if "values" in world or "counts" in world else "beta"
    family = "normal" if world["type"] == "gaussian" or world.get("reward") == "paid" else family
    stop = _timed(_filled({"every": 6} | stop, {"HORIZON": horizon})) if stop else None
    config = {
        "horizon": horizon,
        "runs": 3,
        "environment": _filled(world, PRIORS[family]),
        "agents": [_filled(agent, PRIORS[agent.get("posterior", family)] | {"RULE": stop})],
        "feedback": feedback,
        "stop": {"prob_best": 0.5} if "stop" in agent else stop,
    }
    return _filled(config | top, {})


def _timed(stop):
    """EASED scales each threshold by look. OWN gives the first rule looks of its own."""
    eased, own = stop.pop("EASED", None), stop.pop("OWN", None)
    for rule in [rule for rule in RULES if rule in stop]:
        key = {"expected_loss": "loss", "chernoff": "error"}.get(rule, "prob")
        given = stop[rule] if isinstance(stop[rule], dict) else {key: stop[rule]}
        if eased and key != "error":
            level = given[key]
            is_low = rule in ("expected_loss", "drop_below")
            given[key] = [level * one if is_low else 1 - (1 - level) * one for one in eased]
        if own:
            stop[rule], own = given | {"looks": own}, None
        elif eased and not isinstance(stop[rule], dict):
            stop[rule] = given[key]
    return stop


def _filled(value, words):
    if isinstance(value, dict):
        return {key: _filled(one, words) for key, one in value.items() if one is not None}
    if isinstance(value, list):
        return [_filled(one, words) for one in value]
    return words.get(value, value) if isinstance(value, str) else value


def fit_together(names):
    groups = [FEATURES[name].group for name in names if FEATURES[name].group]
    return len(groups) == len(set(groups))


def is_allowed(names):
    try:
        return fit_together(names) and bool(plan_of(config_of(names)))
    except InputError:
        return False


def completions(names):
    """Ways to add what these features need, the plainest first."""
    if not fit_together(names):
        return
    needs = [choices for name in names for choices in FEATURES[name].needs]
    groups = {FEATURES[name].group for name in names}
    unmet = next((choices for choices in needs if not set(choices) & set(names)), None)
    if unmet is None and "environment" not in groups:
        unmet = ["bernoulli", "categorical", "gaussian"]
    if unmet is None and "agent" not in groups:
        unmet = ["thompson", "greedy"]
    if unmet:
        allowed = [one for one in unmet if fit_together([*names, one])]
        for one in allowed[:4]:
            yield from completions([*names, one])
        return
    for clip, rounding in product([[], ["clip"]], [[], ["beta posterior"]]):
        extra = [*clip, *rounding]
        hosts = all(set(FEATURES[one].needs[0]) & set(names) for one in extra)
        if hosts and not set(extra) & set(names) and fit_together([*names, *extra]):
            yield [*names, *extra]


def completed(names):
    """The plainest allowed set that has these features, or None if the product refuses them."""
    return next(filter(is_allowed, completions(list(names))), None)
