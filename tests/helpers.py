from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, special, stats

from bandit_sim import InputError
from bandit_sim.agents import AGENTS
from bandit_sim.agents.problem import Kit
from bandit_sim.base.abilities import Feature
from bandit_sim.commands.run import Execution, prepare, run_plan
from bandit_sim.simulation import plan
from bandit_sim.studies.storage.folder import Folder

ROOT = Path(__file__).parents[1]
SIGMAS = 4  # the tolerance of statistical tests, in standard errors
EVERY_AGENT = [
    *({"type": name} for name in AGENTS),
    {"type": "thompson", "optimistic": True},
    {"type": "thompson", "discount": 0.98},
    {"type": "thompson", "window": 15},
    {"type": "greedy", "estimate": "mle"},
    {"type": "epsilon_greedy", "epsilon": 2, "decay": 1},
    {"type": "bayes_ucb", "quantile": 0.9},
    {"type": "gittins", "discount": 0.9},
    {"type": "ucb1", "form": "chapelle_li"},
    {"type": "moss", "anytime": True},
    {"type": "kl_ucb", "plus": True, "constant": 3},
]


def name_of(settings):
    return "-".join(map(str, settings.values()))


def config(*agents, **keys):
    """A small experiment. A bare list of numbers as `environment` is Bernoulli means."""
    environment = keys.pop("environment", [0.6, 0.4, 0.5])
    if isinstance(environment, list):
        environment = {"type": "bernoulli", "means": environment}
    base = {"horizon": 50, "runs": 40, "environment": environment}
    return base | {"agents": list(agents or ["thompson"])} | keys


def write(name, text):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(name)


def plan_of(source, **overrides):
    return prepare(source, [], overrides)


def job_of(source):
    return plan_of(source).jobs[0].job


def agent_of(job):
    """The job's own agent, with no wrapper."""
    return job.agent.build(
        job.problem, Kit.create(job.problem, takes_shortcut=bool(job.plan.shortcut))
    )


def close_path(monkeypatch, path):
    monkeypatch.setitem(plan._ONLY_WITH, path, Feature("what no job has"))


def refusal(source, **overrides):
    with pytest.raises(InputError) as caught:
        plan_of(source, **overrides)
    return str(caught.value)


def store(source, out="out", overwrite=False, workers=2, executor=None, plugins=()):
    """Run into a folder, without the plots, which take most of the time."""
    how = Execution(plugins, overwrite, workers, executor)
    with run_plan(prepare(source, plugins, {}), Folder(Path(out)), how) as results:
        return results


def tables(results):
    names = "summary", "runs", "curves", "arms", "comparisons"
    return [getattr(results, name).to_csv() for name in names]


def by_agent(results, column="regret"):
    return [runs[column].to_numpy() for _, runs in results.runs.groupby("agent", sort=False)]


def sigmas(sample, expected):
    """How many standard errors a sample's mean lies from a number, or from another's mean."""
    other = stats.sem(expected) if np.ndim(expected) else 0
    return abs(np.mean(sample) - np.mean(expected)) / np.hypot(stats.sem(sample), other)


def frequencies_fit(counts, probabilities, level=1e-5):
    """Exact binomial tests of every count, with a slack of 1e-7 for the probabilities' own
    error."""
    probabilities, total = np.asarray(probabilities), int(np.sum(counts))
    too_many = stats.binom.sf(np.asarray(counts) - 1, total, np.minimum(probabilities + 1e-7, 1))
    too_few = stats.binom.cdf(counts, total, np.maximum(probabilities - 1e-7, 0))
    return min(too_many.min(), too_few.min()) > level / len(probabilities)


def probability_of_best(parameters):
    """By SciPy alone, for Betas given as (alpha, beta), none of them extreme."""
    a, b = np.transpose(parameters)

    def others_below(level, arm):
        rate = special.betaincinv(a[arm], b[arm], level)
        return np.delete(special.betainc(a, b, rate), arm).prod()

    ends = special.expit(np.arange(-18, 19, 3))
    return np.array(
        [
            integrate.quad(others_below, 0, 1, (arm,), points=ends, limit=400)[0]
            for arm in range(len(a))
        ]
    )


def cvar(probabilities, values, share):
    """By Rockafellar and Uryasev's formula, whose maximum lies at one of the values."""
    shortfalls = np.maximum(values[None, :] - values[:, None], 0)
    return (values - probabilities @ shortfalls / share).max(axis=-1)


def real_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the public data set {name}")
    return path
