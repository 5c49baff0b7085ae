"""A saved agent is checked as it is loaded."""

import json
import re

import numpy as np
import pytest

from bandit_sim import InputError, load_agent, make_agent
from tests.helpers import EVERY_AGENT, ROOT, name_of

MIXTURE = {"mixture": [[1, 3], [3, 1]], "shared": "arms"}
AGENTS = [
    *EVERY_AGENT,
    {"type": "thompson", "prior": MIXTURE, "initial_pulls": 4},
    {"type": "thompson", "posterior": "student", "window": 5},
    {"type": "thompson", "posterior": "normal", "subsample": 2},
    {"type": "thompson", "posterior": "dirichlet"},
    {"type": "allocation", "split": "exact", "subsample": 2, "prior": {"per_arm": [[1, 2]] * 3}},
]
MAY_BE_NEGATIVE = {"log_weights", "sample_mean", "posterior_total", "window_rewards"}


def saved(settings):
    agent = make_agent(settings, 3, horizon=20, batch=6, seed=0)
    for step in range(7):
        agent.update(agent.select(), step % 2)
    agent.select()
    return json.loads(agent.to_json())


def with_first(data, number):
    return [with_first(data[0], number), *data[1:]] if isinstance(data, list) else number


@pytest.mark.parametrize("settings", AGENTS, ids=name_of)
def test_damage_to_any_statistic_is_refused(settings):
    content = saved(settings)
    assert json.loads(load_agent(json.dumps(content)).to_json()) == content
    for name, data in content["state"].items():
        bad = [None, "1", np.nan, np.inf, *([] if name in MAY_BE_NEGATIVE else [-7])]
        others = {key: one for key, one in content["state"].items() if key != name}
        damaged = [with_first(data, number) for number in bad] + [[data, data], []]
        for state in [others, *(others | {name: one} for one in damaged)]:
            with pytest.raises(InputError, match="this saved agent is damaged"):
                load_agent(json.dumps(content | {"state": state}))


@pytest.mark.parametrize(
    ("settings", "change", "words"),
    [
        ("thompson", {"posterior.state": [[1, 1]]}, "`posterior.state` is not known"),
        ("thompson", {"alpha": [0, 1, 1]}, "no prior and rewards could lead"),
        ("ucb1", {"reward_totals": [9, 0, 0]}, "total lies outside"),
        ("ucb1", {"last_leader": 3}, "`last_leader` holds a number"),
        ("gittins", {"rewards_seen": 20}, "`rewards_seen` holds a number"),
        ("optimal", {"outcome_counts": [[7, 7]] * 3}, "more outcomes than steps"),
        ("allocation", {"shares": [1, 1, 1]}, "do not add up"),
        ("explore_then_commit", {"exploring_round_order": [0, 0, 1]}, "each arm once"),
        ({"type": "thompson", "window": 3}, {"window_rewards": [1, 1, 1]}, "does not add up"),
    ],
)
def test_statistics_that_do_not_fit_together_are_refused(settings, change, words):
    content = saved(settings)
    with pytest.raises(InputError, match=words):
        load_agent(json.dumps(content | {"state": content["state"] | change}))


@pytest.mark.parametrize("change", [{"steps": -1}, {"steps": 1.5}, {"stream": ["1"]}])
def test_the_rest_is_checked_too(change):
    with pytest.raises(InputError, match="damaged"):
        load_agent(json.dumps(saved("thompson") | change))


def test_damage_to_format_1_is_refused():
    entries = json.loads((ROOT / "tests/live/saved_1.json").read_text())
    content = entries["thompson"]["saved"]
    content["state"]["posterior.state"] = {"float64": [[None, 1], [1, 1]]}
    with pytest.raises(InputError, match="damaged"):
        load_agent(json.dumps(content))


def test_the_manual_lists_every_name():
    page = (ROOT / "docs/python.md").read_text("utf-8").partition("| Statistic |")[2]
    listed = set(re.findall(r"`(\w+)`", page.partition("\n\n")[0]))
    assert {name for settings in AGENTS for name in saved(settings)["state"]} <= listed
