"""Agents that a release saved. Never regenerate these files: they stand for users' own."""

import json
from pathlib import Path

import numpy as np
import pytest

from bandit_sim import load_agent
from tests.live import plugins

SAVED = {
    f"{path.stem[:7]}: {kind}": entry
    for path in sorted(Path(__file__).parent.glob("saved_*_every_kind.json"))
    for kind, entry in json.loads(path.read_text()).items()
}


def mean_of(posterior):
    return posterior.mean() if callable(posterior.mean) else posterior.mean


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("kind", SAVED)
@pytest.mark.slow
def test_every_kind_of_agent_goes_on_as_it_did(kind, is_saved_again):
    plugins.register()
    entry = SAVED[kind]
    agent = load_agent(json.dumps(entry["saved"]))
    if is_saved_again:
        agent = load_agent(agent.to_json())
    if entry["means"]:
        assert np.allclose([*map(mean_of, agent.posteriors.values())], entry["means"])
    if entry["chances"]:
        was_sampled = (
            kind.startswith("saved_1: allocation") and "shared" in kind
        )  # though called exact
        room = 0.04 if was_sampled else 1e-7
        assert np.allclose([*agent.probabilities().values()], entry["chances"], atol=room)
    agent.update(*entry["late"])  # this arm was selected before the agent was saved
    choices = []
    for reward in entry["rewards"]:
        choices.append(agent.select())
        agent.update(choices[-1], reward)
    assert "".join(choices) == entry["next"]
