"""Stored runs are reused under one NUMBERS_VERSION, so under it the numbers must stand still."""

import shutil

import pytest

from bandit_sim.engine.streams import Stream
from bandit_sim.simulation.assembly import assemble
from bandit_sim.simulation.exact.policy import Policy
from bandit_sim.version import NUMBERS_VERSION
from tests.audit import features
from tests.helpers import job_of
from tests.simulation import golden

# The first is the same rule, written in another place. The others make the plainest config.
MOVE_NO_NUMBER = {"own rule", "bernoulli", "thompson"}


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
    without = golden.measured(features.config_of(features.completed(others)))
    assert not golden.same_numbers(without, golden.stored()[f"audited: {name}"])


def test_other_numbers_cannot_be_recorded_under_the_same_version(monkeypatch, tmp_path):
    shutil.copy(golden.FILE, tmp_path)
    monkeypatch.setattr(golden, "FILE", tmp_path / golden.FILE.name)
    monkeypatch.setattr(golden, "CASES", {"greedy": golden.CASES["greedy"]})
    monkeypatch.setattr(
        Stream, "bernoulli", lambda rng, probability: float(1 - rng.random() < probability)
    )
    with pytest.raises(SystemExit, match="greedy have changed"):
        golden.rewrite()


def parts_of(case):
    """The classes that its compiled loop is made of."""
    job = job_of(golden.source_of(case))
    if job.scenario.is_exact:
        truth = "drawn" if job.scenario.bandit.drawn else "fixed"
        return {truth, *(("exact", kind) for kind in kinds(Policy.create(job)))}
    parts = assemble(job, job.scenario.bandit.environment)[:2]
    return {*kinds(parts)} if job.agent.is_compiled else set()


def kinds(part):
    if hasattr(part, "is_compiled"):
        yield type(part)
    for inner in part if isinstance(part, tuple) else ():
        yield from kinds(inner)


def test_the_compiled_runs_have_every_part():
    covered = set().union(*map(parts_of, golden.COMPILED))
    assert not [case for case in golden.CASES if parts_of(case) - covered], "add one to COMPILED"


@pytest.mark.slow
@pytest.mark.parametrize("case", golden.COMPILED)
def test_compiled_code_gives_the_same_numbers(case):
    found = golden.measured(golden.source_of(case), compiled=True)
    assert golden.agree(found, golden.stored()[case])
