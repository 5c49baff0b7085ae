"""Small studies that between them have every kind of plot, with six agents in three scenarios."""

from functools import cache

from bandit_sim import run, tune
from tests.helpers import ROOT, config

DATA = ROOT / "configs" / "data"
NAMES = "Thompson sampling", "ε-greedy", "a confident, wrong prior", "optimist", "d", "the sixth"
WORLDS = {"rare": [0.1, 0.05, 0.02], "close": [0.5, 0.45, 0.4], "far apart": [0.9, 0.5, 0.1]}
SEARCH = {
    "agents.d.prior.mean": {"low": 0.01, "high": 0.8},
    "agents.d.prior.strength": {"low": 0.5, "high": 200},
}
UNITS = {"reward": "clicks", "step": "visitors"}


def six(**keys):
    agents = [{"name": name, "type": "greedy", "prior": [n + 1, 3]} for n, name in enumerate(NAMES)]
    return config(*agents, **{"horizon": 60, "runs": 30, "units": UNITS} | keys)


def plain(source):
    return run(source, compiled=False)


def designs():
    paper = {"citation": "A", "published": [{"printed": 1.5}, {"printed": 90, "scenario": 1}]}
    stop = {"prob_best": 0.8, "every": 20}
    return plain(six(runs=12, stop=stop, sweep={"environment.means": WORLDS}, paper=paper))


def budgets():
    paper = {"citation": "A", "figure": "regret", "published": [{"printed": 1.5}]}
    arms = {"type": "bernoulli", "arms": 30}
    return run(six(environment=arms, sweep={"horizon": [1000, 2000, 12000]}, paper=paper))


def heat_maps():
    sweep = {"environment.means": WORLDS, "agents.d.prior": ["uniform", [1, 100], [20, 1], [2, 2]]}
    return run(six(sweep=sweep))


def two_rates():
    rates = {f"environment.means.{arm}": [0.1, 0.3, 0.5, 0.7] for arm in range(2)}
    source = six(environment=[0.5, 0.5], runs=6, horizon=20, sweep=rates)
    return plain(source | {"agents": source["agents"][:3]})


def tasks():
    prior = {"mixture": [[1, 3], [3, 1], [1, 1]], "shared": "tasks"}
    agents = [{"name": name, "type": "greedy", "prior": "environment"} for name in NAMES]
    arms = {"type": "bernoulli", "prior": prior}
    sweep = {"environment.arms": [2, 3, 4]}
    return plain(
        six(environment=arms, tasks=3, runs=3, horizon=9, sweep=sweep) | {"agents": agents}
    )


def replay():
    log = {"type": "replay", "file": DATA / "events.csv", "arm": "page", "reward": "signed_up"}
    return plain(six(environment=log, runs=3, sweep={"seed": [1, 2, 3]}))


def waiting():
    table = {"type": "table", "file": DATA / "ads.csv", "successes": "clicks", "trials": "views"}
    table |= {"label": "ad", "warm_start": True, "truth": "posterior"}
    sweep = {"stop.prob_best": [0.4, 0.5, 0.6]}
    return plain(six(environment=table, runs=4, stop={"every": 30}, sweep=sweep))


def search():
    arms, sweep = {"type": "bernoulli", "arms": 3}, {"environment.prior": [[1, 1], [1, 9], [2, 8]]}
    return tune(six(environment=arms, sweep=sweep, tune={"search": SEARCH, "budget": 1500}))


def targets():
    aims = [
        {"scenario": "rare", "measure": "right_choice_rate", "value": 0.5},
        {"scenario": "close", "measure": "stuck_rate", "value": 0.5},
    ]
    settings = {"search": SEARCH, "budget": 1500, "targets": aims}
    return tune(six(sweep={"environment.means": WORLDS}, tune=settings))


STUDIES = {
    make.__name__: cache(make)
    for make in (designs, budgets, heat_maps, two_rates, tasks, replay, waiting, search, targets)
}
