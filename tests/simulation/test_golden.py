"""Stored runs are reused under one NUMBERS_VERSION, so under it the numbers must stand still."""

import shutil

import pytest

from bandit_sim.engine.streams import Stream
from bandit_sim.version import NUMBERS_VERSION
from tests.audit import features
from tests.simulation import golden

MOVE_NO_NUMBER = {"own rule"}  # which is the same rule, written in another place


@pytest.mark.parametrize("case", golden.CASES)
def test_the_numbers_are_those_of_the_declared_version(case):
    stored = golden.stored()
    assert stored["version"] == NUMBERS_VERSION, "run `python -m tests.simulation.golden`"
    found = golden.measured(golden.source_of(case))
    assert golden.agree(found, stored[case]), "raise NUMBERS_VERSION"


@pytest.mark.parametrize("name", sorted(set(features.FEATURES) - MOVE_NO_NUMBER))
def test_each_feature_moves_the_numbers_of_its_golden_run(name):
    """Or that run would not notice if the feature were ignored."""
    others = [one for one in features.completed(golden.CASES[f"audited: {name}"]) if one != name]
    if (host := features.completed(others)) and name not in host:
        without = golden.measured(features.config_of(host))
        assert not golden.same_numbers(without, golden.stored()[f"audited: {name}"])


def test_other_numbers_cannot_be_recorded_under_the_same_version(monkeypatch, tmp_path):
    shutil.copy(golden.FILE, tmp_path)
    monkeypatch.setattr(golden, "FILE", tmp_path / golden.FILE.name)
    monkeypatch.setattr(golden, "CASES", {"greedy": golden.CASES["greedy"]})
    monkeypatch.setattr(Stream, "bernoulli", lambda rng, chance: float(1 - rng.random() < chance))
    with pytest.raises(SystemExit, match="greedy have changed"):
        golden.rewrite()


@pytest.mark.slow
@pytest.mark.parametrize("case", golden.CASES)
def test_compiled_code_gives_the_same_numbers(case):
    found = golden.measured(golden.source_of(case), compiled=True)
    assert golden.agree(found, golden.stored()[case])
