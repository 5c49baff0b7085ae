"""Runs are reused by their job's key, so two jobs with one key must have the same numbers."""

import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_sim import InputError, register_agent
from bandit_sim.posteriors.best_arm import differences, sampling
from bandit_sim.posteriors.families.base import OutcomeFamily
from tests.audit import cover
from tests.audit.features import config_of
from tests.helpers import config, job_of, store, write
from tests.simulation import golden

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


def test_a_stored_study_is_extended_after_every_class_is_renamed():
    cases = "drawn", "categorical", "gaussian", "beta", "abrupt", "drift", "table", "replay"
    sources = [golden.source_of(case) for case in (*cases, "mixture", "audited: plugin")]
    keys = [job_of(source).key for source in sources]
    store(config(runs=3))
    modules = [module for name, module in sys.modules.items() if name.startswith("bandit_sim.")]
    names = {
        kind: (kind.__name__, kind.__qualname__)
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and kind.__module__ == module.__name__
    }
    try:
        for kind in names:
            kind.__name__ = kind.__qualname__ = f"Other{kind.__name__}"
        assert [job_of(source).key for source in sources] == keys
        assert len(store(config(runs=5)).runs) == 5
    finally:
        for kind in names:
            kind.__name__, kind.__qualname__ = names[kind]


@pytest.mark.parametrize("owner", ["environment", "agent"])
@pytest.mark.parametrize(
    "prior",
    [
        {"interval": [0.1, 0.3]},
        {"fit": {"file": golden.DATA / "ads.csv", "successes": "clicks", "trials": "views"}},
    ],
)
def test_a_solvers_last_digits_are_not_in_the_key(owner, prior, monkeypatch):
    world = {"type": "bernoulli", "arms": 2, "prior": prior if owner == "environment" else None}
    source = config({"type": "thompson", "prior": prior if owner == "agent" else "environment"})
    first, exact = job_of(source | {"environment": world}), OutcomeFamily.from_beta
    monkeypatch.setattr(OutcomeFamily, "from_beta", lambda *given: exact(*given) * (1 + 1e-12))
    second = job_of(source | {"environment": world})
    assert (first.problem.model.prior != second.problem.model.prior).all()
    assert first.key == second.key


def test_spellings_of_a_prior_share_a_key_and_edited_data_do_not():
    def key(prior):
        return job_of(config({"type": "thompson", "prior": prior})).key

    assert key("uniform") == key([1, 1]) == key({"mean": 0.5, "strength": 2}) != key([1, 2])
    keys = []
    for name, wins in (("a.csv", 3), ("b.csv", 3), ("b.csv", 4)):
        table = {"file": write(name, f"s,n\n{wins},90\n20,90\n50,90\n"), "successes": "s"}
        world = config(environment=table | {"type": "table", "trials": "n"})
        keys.append((key({"fit": table | {"trials": "n"}}), job_of(world).key))
    assert keys[0] == keys[1]
    assert not {*keys[1]} & {*keys[2]}
