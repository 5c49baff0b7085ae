"""After any history, a live agent is as one that had its arms and their rewards from the start."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from pytest import approx  # noqa: PT013

from bandit_sim import InputError, load_agent, make_agent
from tests.helpers import EVERY_AGENT, name_of
from tests.live.test_live import MIXTURE

KINDS = [
    *EVERY_AGENT,
    {"type": "thompson", "prior": MIXTURE},
    {"type": "thompson", "reshape": 0.5},
    {"type": "greedy", "initial_pulls": 2},
    {"type": "allocation", "burn_in": 9, "floor": 0.1},
    {"type": "allocation", "power": {"from": 0, "to": 2}},
    {"type": "explore_then_commit", "pulls": 2, "estimate": "mle"},
]
FIXED_ARMS = "optimal", "sequential_halving", "successive_rejects"
WORTHS = {"plain": (False, "highest"), "prices": (True, "highest"), "both": (True, "lowest")}
WORTHS["lowest"] = False, "lowest"
places, counts = st.integers(0, 9), st.integers(0, 4)


def machine(settings, has_prices, best):
    forgets = settings["type"] == "thompson" and {"window", "discount"} & set(settings)
    can_change = settings["type"] not in FIXED_ARMS

    def make(prices):
        keys = {"prices": [*prices.values()] if has_prices else None, "best": best}
        return make_agent(settings, [*prices], seed=0, horizon=90 if can_change else 40, **keys)

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.prices, self.calls, self.made = {"a": 2, "b": 0.7}, [], 0
            self.agent = make(self.prices)

        def pick(self, place):
            return [*self.prices][place % len(self.prices)]

        def give(self, arm, **results):
            self.agent.update(arm, **results)
            self.calls.append((arm, results))

        @precondition(lambda self: can_change and len(self.prices) < 4)
        @rule(price=st.sampled_from([0.3, 2, 10.1]))
        def add(self, price):
            self.made += 1
            self.agent.add_arm(f"new {self.made}", price=price if has_prices else None)
            self.prices[f"new {self.made}"] = price

        @precondition(lambda self: can_change and len(self.prices) > 1)
        @rule(place=places)
        def remove(self, place):
            """Time cannot be taken back, so in an agent that forgets only an idle arm goes."""
            arm = self.pick(place)
            if not (forgets and any(own == arm for own, _ in self.calls)):
                self.agent.remove_arm(arm)
                del self.prices[arm]

        @rule(place=places, reward=st.integers(0, 1))
        def update(self, place, reward):
            self.give(self.pick(place), reward=reward)

        @precondition(
            lambda self: settings["type"] != "exp3" and len(self.calls) < 4 + 9 * can_change
        )
        @rule(place=places, successes=counts, failures=counts)
        def update_in_bulk(self, place, successes, failures):
            self.give(self.pick(place), successes=successes, failures=failures)

        @rule(way=st.sampled_from(["json", "pickle", "copy"]))
        def store(self, way):
            self.agent = {
                "json": lambda one: load_agent(one.to_json()),
                "pickle": lambda one: pickle.loads(pickle.dumps(one)),
                "copy": copy.deepcopy,
            }[way](self.agent)

        @invariant()
        def is_as_from_the_start(self):
            other = make(self.prices)
            for arm, results in self.calls:
                if arm in self.prices:
                    other.update(arm, **results)
            assert self.agent.arms == other.arms
            if self.agent._settings.keeps_posterior:
                means = (
                    [one.mean for one in own.posteriors.values()] for own in (self.agent, other)
                )
                assert np.allclose(*means)
            ours, theirs = self.agent.probabilities(150), other.probabilities(150)
            assert ours == approx(
                theirs, abs=1e-5 + 6 * theirs.standard_error + 2 * ours.standard_error
            )

    return History


def cases():
    for settings in KINDS:
        for name, (has_prices, best) in WORTHS.items():
            try:
                make_agent(settings, 2, prices=[1, 2] if has_prices else None, horizon=9)
            except InputError:
                continue  # it takes no prices
            marks = [] if name == "both" else [pytest.mark.slow]
            yield pytest.param(
                settings, has_prices, best, id=f"{name_of(settings)}-{name}", marks=marks
            )


@pytest.mark.parametrize(("settings", "has_prices", "best"), list(cases()))
def test_any_history(settings, has_prices, best):
    size = hypothesis_settings(max_examples=4, stateful_step_count=10)
    run_state_machine_as_test(machine(settings, has_prices, best), settings=size)
