"""However a config or a table is mangled, the outcome is a result or a clear error."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_sim import InputError, run
from bandit_sim.commands.fit import fit
from tests.helpers import plan_of, write

TABLE = "ad,test,clicks,views\na,1,12,120\nb,1,50,255\nc,2,0,7\nd,2,31,90\n"
LOG = "arm,reward,p\na,1,0.5\nb,0,0.5\na,0,0.25\nb,1,0.75\n"
COLUMNS = "file: t.csv, successes: clicks, trials: views"
CONFIGS = [
    f"horizon: 6\nruns: 2\nenvironment: {{{environment}}}\nagents:\n{rest}\n"
    for environment, rest in [
        (
            "type: bernoulli, means: [0.9, 2 x 0.1]",
            "  - {name: a, type: thompson, prior: {mean: 0.2, strength: 3}, reshape: 2}\n"
            "  - {type: ucb1, constant: 1}\nsweep:\n  seed: [1, 2]\nbaseline: a",
        ),
        (
            "type: categorical, values: [0, 1, 2], arms: 2, prior: {concentration: 2}",
            "  - {type: greedy, prior: {per_arm: [uniform, [1, 2, 3]]}}\n"
            "feedback: {delay: 1, batch: 2}",
        ),
        (
            "type: gaussian, means: [0, 1], sd: 1, clip: [0, 2]",
            "  - {type: softmax, prior: {mean: 0, sd: 1}}\n  - kl_ucb\n"
            "stop: {prob_best: 0.9, every: 6}",
        ),
        (
            f"type: table, {COLUMNS}, group: test, arms: 2, where: views > 1",
            "  - &a {type: thompson, prior: {interval: [0.1, 0.5]}}\n  - {<<: *a, window: 3}\n"
            "sweep:\n  in_step:\n    horizon: [2, 3]\n    agents.0.initial_pulls: [0, 1]",
        ),
        ("type: replay, file: log.csv, arm: arm, reward: reward, propensity: p", "  - exp3"),
    ]
]
PIECES = [
    *"[]{}:,;\"'#&*-\t\n\r .%\0é",
    *(
        "",
        "",
        "0",
        "1",
        "-1",
        "1e100",
        "1e-100",
        "1e12",
        "0.999999",
        "nan",
        "null",
        "true",
        "[]",
        "{}",
    ),
    *("[[1]]", "type", "uniform", "agents", "horizon", "prior", "thompson", "gaussian", "x"),
]
edits = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from(PIECES), st.booleans()), min_size=1, max_size=3
)

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")


def mangle(text, changes):
    tokens = re.findall(r"[\w.]+|[^\w.]", text)
    words = [place for place, token in enumerate(tokens) if token[0].isalnum()]
    for place, piece, whole_word in changes:
        tokens[words[place % len(words)] if whole_word else place % len(tokens)] = piece
    return "".join(tokens)


def unless_refused(work, path):
    """The work's result, or None after an error whose every line is short and names the file."""
    try:
        return work(path)
    except InputError as error:
        lines = str(error).splitlines()
    assert all(line.startswith(str(path)) and len(line) < 500 for line in lines)
    return None


def result_or_clear_error(text):
    plan = unless_refused(plan_of, write("a.yaml", text))
    if plan and plan.seconds < 0.01:
        results = run("a.yaml", compiled=False, workers=1)
        assert np.isfinite(results.summary.reward_mean).all()
        assert str(results)


@settings(max_examples=1000)
@given(st.sampled_from(CONFIGS), edits)
@pytest.mark.slow
def test_configs(text, changes):
    write("t.csv", TABLE), write("log.csv", LOG)
    result_or_clear_error(mangle(text, changes))


@settings(max_examples=200)
@given(edits)
@pytest.mark.slow
def test_tables_and_logs(changes):
    write("t.csv", mangle(TABLE, changes)), write("log.csv", mangle(LOG, changes))
    for text in CONFIGS[3:]:
        result_or_clear_error(text)
    prior = unless_refused(lambda path: fit(path, successes="clicks", trials="views"), "t.csv")
    assert prior is None or 0 < prior.mean < 1
