from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from bandit_sim import InputError, limits, run, trace
from tests.helpers import config, store, write
from tests.jobs.golden import CASES

SITUATIONS = {
    name: case
    for name, case in CASES.items()
    if not name.startswith(("audited", "exact")) and name not in case["agents"]
}


@pytest.mark.filterwarnings("ignore:The log is too small")
@pytest.mark.parametrize("case", SITUATIONS)
def test_a_trace_adds_up_to_its_run(case):
    row = run(CASES[case], runs=3, compiled=False).runs.iloc[2]
    steps = trace(CASES[case], run=2, compiled=False)
    assert steps.reward.sum() == pytest.approx(row.reward)
    assert case == "replay" or steps.regret.sum() == pytest.approx(row.regret)


def test_the_posterior_follows_the_rewards():
    steps = trace(config({"type": "greedy", "prior": [2, 5]}), compiled=False)
    assert steps.alpha_1.tolist() == (2 + (steps.reward * (steps.arm == 1)).cumsum()).tolist()
    assert (
        steps.posterior_mean_1.tolist() == (steps.alpha_1 / (steps.alpha_1 + steps.beta_1)).tolist()
    )
    assert steps.regret.tolist() == [[0, 0.2, 0.1][arm] for arm in steps.arm]


def test_a_long_run_is_thinned_and_still_adds_up():
    experiment = config(horizon=3 * limits.TRACE_ROWS + 1, runs=1)
    steps = trace(experiment)
    assert len(steps) <= limits.TRACE_ROWS
    assert steps.reward.sum() == run(experiment).runs.reward[0]


def test_the_worst_run_of_a_folder(cli):
    results = store(config("greedy", "uniform", runs=500))
    worst = results.runs.iloc[results.runs.regret[:500].idxmax()]
    assert f"| greedy | {worst.run} | {worst.regret:.2f} |" in results.to_markdown("worst")
    cli("trace", "out", "--run", worst.run, "--steps", "1,3", "--animate", "--out", "why")
    assert pd.read_csv("why/trace.csv").regret.sum() == pytest.approx(worst.regret)
    assert Image.open("why/trace.gif").n_frames > 10
    assert "did you mean `uniform`" in cli("trace", "out", "--agent", "unifrm", status=2).err
    write("out/config.yaml", Path("out/config.yaml").read_text().replace("seed: 0", "seed: 1"))
    with pytest.raises(InputError, match="cannot be played again exactly"):
        trace("out")
