"""A plug-in's arrays behave as they do in Python, and its slips are errors at its own line."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bandit_sim import RunError, run
from tests.helpers import config, tables, write

IMPORTS = """\
from typing import NamedTuple
import numpy as np
from bandit_sim import compiled, register_agent, register_environment
"""
VIEWS = """
@register_agent("mine")
@compiled
class Mine(NamedTuple):
    table: np.ndarray
    wins: np.ndarray
    pulls: np.ndarray

    @classmethod
    def create(cls, arms):
        table = np.zeros((arms, 2))
        return cls(table, table[:, 0], table[:, 1])

    def select(self, rng):
        return rng.argmax((self.wins + 1) / (self.pulls + 2))

    def update(self, arm, reward):
        self.table[arm, 0] += reward
        self.table[arm, 1] += 1

@register_environment("rows", values=[0, 1])
@compiled
class Rows(NamedTuple):
    table: np.ndarray
    means: np.ndarray

    @classmethod
    def create(cls):
        table = np.zeros((2, 2))
        return cls(table, table[1])

    def start(self, rng):
        self.table[1, rng.integers(2)] += 1

    def gap(self, arm):
        return 1 - self.means[arm]

    def pull(self, arm, rng):
        return self.means[arm]
"""
SLIP = """
@register_agent("mine")
@compiled
class Mine(NamedTuple):
    posterior: object

    def select(self, rng):
        return 0

    def update(self, arm, reward):
        self.posterior.{call}
"""


def test_views_of_one_array_stay_one_array():
    study = config("mine", environment="rows", runs=20)
    plugins = [write("mine.py", IMPORTS + VIEWS)]
    fast = run(study, plugins=plugins)
    assert set(fast.runs.regret) == {0, 1}
    assert tables(run(study, plugins=plugins, compiled=False)) == tables(fast)
    with ThreadPoolExecutor(1) as pool:
        assert tables(run(study, plugins=plugins, executor=pool, compiled=False)) == tables(fast)


@pytest.mark.parametrize(
    ("call", "compiled"),
    [
        ("update(arm + 3, reward)", True),
        ("update(arm - 1, reward)", False),
        ("mean(10**9)", True),
        ("update(arm, reward + 2)", False),
    ],
)
def test_a_bad_argument_to_a_built_in_part_is_an_error_at_the_users_line(call, compiled):
    plugins = [write("mine.py", IMPORTS + SLIP.format(call=call))]
    with pytest.raises(RunError, match=r"mine.py:14: `mine` broke: (Index|Value)Error"):
        run(config("mine"), plugins=plugins, compiled=compiled)
