"""Runs are reused by their job's key, so two jobs with one key must have the same numbers."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_sim import InputError, register_agent
from bandit_sim.posteriors.best_arm import differences, sampling
from tests.audit import cover
from tests.audit.features import config_of
from tests.helpers import config, job_of
from tests.jobs import golden

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")


def changes(value):
    """Yield the value with one thing within it changed or left out, in every way."""
    if isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: changed} for changed in changes(value[key]))
    elif isinstance(value, list):
        yield value[1:] + value[:1]
        for place, item in enumerate(value):
            yield from ([*value[:place], changed, *value[place + 1 :]] for changed in changes(item))
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield value + 1 if isinstance(value, int) else 0.9 * value


def with_names(source):
    world = source["environment"]
    if world["type"] != "replay" and "group" not in world:
        world["names"] = ["a", "b", "c"]
        for stop in (source.get("stop", {}), source["agents"][0].get("stop", {})):
            stop |= {"control": "a"} if "control" in stop else {}
    return source | {"seed": 1, "checkpoints": [3]}


@settings(max_examples=15)
@given(st.sampled_from(cover.stored()))
@pytest.mark.slow
def test_a_change_that_keeps_the_key_keeps_the_numbers(monkeypatch, names):
    for module in (differences, sampling):
        monkeypatch.setattr(module, "DRAWS", 20)
    source = with_names(config_of(names))
    key, numbers = job_of(source).key, golden.measured(source, runs=1)
    for changed in changes(source):
        with suppress(InputError):
            if job_of(changed).key == key:
                assert golden.measured(changed, runs=1) == numbers, changed


def test_a_control_counts_by_its_arm_and_not_by_its_name():
    def key(names, control):
        world = {"type": "bernoulli", "means": [0.1, 0.9], "names": names}
        stop = {"control": control, "superior": {"prob": 0.9}}
        return job_of(config(environment=world, stop=stop)).key

    assert key(["old", "new"], "old") != key(["new", "old"], "old")
    assert key(["old", "new"], "old") == key(["a", "b"], 0)


@pytest.mark.parametrize("parameter", ["prior", "grid"])
def test_a_plugins_own_setting_counts_whatever_its_name(parameter):
    class Forgetful:
        def __init__(self, prior=1, grid=1):
            self.select = lambda rng: 0

        def select(self, rng): ...

        def update(self, arm, reward): ...

    register_agent("forgetful")(Forgetful)
    keys = {job_of(config({"type": "forgetful", parameter: value})).key for value in (2, 3)}
    assert len(keys) == 2
