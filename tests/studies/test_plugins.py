from typing import NamedTuple

import numpy as np
import pytest

from bandit_sim import InputError, RunError, compiled, register_agent, run
from tests.helpers import ROOT, by_agent, config, store, tables, write

EXAMPLES = (ROOT / "configs" / "plugin.py").read_text()
MINE = config(
    {"type": "stay_or_switch", "patience": 2}, environment={"type": "tiring", "arms": 3}, runs=5
)
AGENT = """\
from typing import NamedTuple
import numpy as np
from bandit_sim import compiled, register_agent

@register_agent("mine")
{decorator}
class Mine(NamedTuple):
    seen: np.ndarray

    @classmethod
    def create(cls, arms):
        return cls(np.zeros(arms))

    def select(self, rng):
        return {choice}

    def update(self, arm, reward):
        self.seen[arm] += 1
"""


def plugin(choice, decorator=""):
    return [write("mine.py", AGENT.format(choice=choice, decorator=decorator))]


def test_the_examples_give_the_same_results_with_and_without_the_decorator():
    fast = run(MINE, plugins=[write("fast.py", EXAMPLES)])
    plain = run(MINE, plugins=[write("plain.py", EXAMPLES.replace("@compiled\n", ""))])
    assert tables(fast) == tables(plain)
    assert fast.runs.regret.nunique() == 5


def test_a_class_from_python_may_use_the_posterior_and_its_prior():
    @register_agent("my_greedy")
    @compiled
    class MyGreedy(NamedTuple):
        posterior: object

        def select(self, rng):
            return int(self.posterior.mean(1) > self.posterior.mean(0))

        def update(self, arm, reward):
            self.posterior.update(arm, reward)

    prior = {"per_arm": [[np.pi, 2], [np.e, 1]]}  # irrational, so that there are no ties
    agents = ({"type": kind, "prior": prior} for kind in ("my_greedy", "greedy"))
    mine, built_in = by_agent(run(config(*agents, environment=[0.6, 0.5])))
    assert (mine == built_in).all()


@pytest.mark.parametrize("decorator", ["", "@compiled"])
def test_a_failure_points_to_the_users_line(decorator):
    with pytest.raises(RunError, match=r"mine.py:15: `mine` broke: IndexError"):
        run(config("mine"), plugins=plugin("int(self.seen[int(self.seen[0])] * 0)", decorator))


def test_an_arm_that_does_not_exist_is_an_error():
    with pytest.raises(RunError, match="an arm outside"):
        run(config("mine"), plugins=plugin("-1"))


def test_code_that_cannot_be_compiled_is_named():
    with pytest.raises(RunError, match=r"cannot be compiled.*mine.py.*line 15"):
        run(config("mine"), plugins=plugin("len(open.__name__) * 0", "@compiled"))


def test_faults_on_loading_and_in_settings():
    with pytest.raises(InputError, match=r"mine.py:15: "):
        run(config("mine"), plugins=plugin("1 +"))
    with pytest.raises(InputError, match="did you mean `patience`"):
        run(config({"type": "stay_or_switch", "patiense": 2}), plugins=[write("p.py", EXAMPLES)])


def test_an_edited_plugin_never_reuses_its_old_runs():
    assert store(config("mine"), plugins=plugin("0")).summary.regret_mean[0] == 0
    with pytest.raises(InputError, match="plug-in has changed"):
        store(config("mine"), plugins=plugin("1"))
    edited = store(config("mine"), plugins=plugin("1"), overwrite=True)
    assert edited.summary.regret_mean[0] == pytest.approx(10)
