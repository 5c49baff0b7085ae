import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from bandit_sim import InputError, register_agent, run, trace
from bandit_sim.base import limits
from tests.helpers import EVERY_AGENT, config, job_of, name_of, store, write
from tests.simulation.golden import CASES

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


@pytest.mark.slow
def test_the_worst_run_of_a_folder(cli):
    results = store(config("greedy", "uniform", runs=500))
    worst = results.runs.iloc[results.runs.regret[:500].idxmax()]
    assert f"| greedy | {worst.run} | {worst.regret:.2f} |" in results.to_markdown("worst")
    cli("trace", "out", "--run", worst.run, "--steps", "1,3", "--animate", "--out", "why")
    assert pd.read_csv("why/trace.csv").regret.sum() == pytest.approx(worst.regret)
    assert Image.open("why/trace.gif").n_frames > 10
    assert "did you mean `uniform`" in cli("trace", "out", "--agent", "unifrm", status=2).err
    write("out/config.yaml", Path("out/config.yaml").read_text().replace("seed: 0", "seed: 1"))
    assert trace("out", run=worst.run).regret.sum() == pytest.approx(worst.regret)
    manifest = Path("out/manifest.json")
    write(manifest, manifest.read_text().replace('"seed": 0', '"seed": 1'))
    with pytest.raises(InputError, match="cannot be played again exactly"):
        trace("out")


def by_arm(steps, name):
    return steps.filter(regex=f"^{name}_\\d").to_numpy()


def before(steps, name, first):
    """Give a column for each arm as it stood when each choice was made."""
    values = by_arm(steps, name)
    return np.vstack([np.full_like(values[:1], first), values[:-1]])


@pytest.mark.parametrize("sampler", ["lazy", "direct"])
@pytest.mark.parametrize("keys", [{}, {"best": "lowest"}, {"slots": 2}], ids=str)
def test_draws_have_the_posteriors_distribution_whether_made_or_imputed(sampler, keys):
    """Each draw's place in its own posterior is uniform, and independent of all before it."""
    arms = {"type": "bernoulli", "means": [0.5, 0.45, 0.4]} | keys
    source = config({"type": "thompson", "sampler": sampler}, environment=arms, horizon=700)
    steps = trace(source, compiled=False)
    draws = by_arm(steps, "draw")
    places = stats.beta.cdf(draws, before(steps, "alpha", 1), before(steps, "beta", 1))
    assert stats.kstest(places.ravel(), "uniform").pvalue > 1e-4
    assert (steps.arm == (draws.argmin(1) if "best" in keys else draws.argmax(1))).all()
    assert ("imputed" in steps) == (sampler == "lazy")


@pytest.mark.parametrize(
    ("agent", "arms"),
    [
        ({}, {"type": "gaussian", "means": [0.1, 0, 0.05]}),
        ({}, {"type": "bernoulli", "means": [0.5, 0.25, 0.4], "prices": [1, 2, 1.2]}),
        ({"prior": {"mixture": [[30, 70], [60, 40]]}}, {"type": "bernoulli", "means": [0.45] * 3}),
    ],
    ids=["normal", "prices", "mixture"],
)
def test_imputed_draws_follow_any_posterior_that_the_lazy_sampler_serves(agent, arms):
    source = config({"type": "thompson"} | agent, environment=arms, horizon=500)
    steps, model = trace(source, compiled=False), job_of(source).problem.model
    assert steps.imputed.all()
    sums, places = np.zeros((3, 2)), []
    for arm, reward, draws in zip(steps.arm, steps.reward, by_arm(steps, "draw"), strict=True):
        assert draws.argmax() == arm
        now = model.after(sums)
        places.append(now.marginals(now.prior).cdf(draws / arms.get("prices", 1)))
        sums[arm] += [1, reward] if arms["type"] == "gaussian" else [reward == 0, reward > 0]
    assert stats.kstest(np.ravel(places), "uniform").pvalue > 1e-4


@pytest.mark.parametrize("sampler", ["lazy", "direct"])
def test_a_step_with_no_choice_has_no_draws(sampler):
    agent = {"type": "thompson", "sampler": sampler, "initial_pulls": 1, "subsample": 2}
    stop = {"prob_best": 0.5, "looks": [12]}
    steps = trace(config(agent, feedback={"batch": 4, "draw": "batch"}, stop=stop), compiled=False)
    drawn = np.isfinite(by_arm(steps, "draw"))
    assert steps.step[drawn.any(axis=1)].tolist() == [3, 5, 9]
    assert set(np.flatnonzero(drawn.any(axis=0))) == set(steps.arm)


def test_scores_are_the_indices():
    steps = trace(config("ucb1", horizon=30), compiled=False)
    pulled = np.eye(3)[steps.arm]
    n, total = (
        (one.cumsum(axis=0) - one)[3:] for one in (pulled, pulled * steps[["reward"]].to_numpy())
    )
    index = total / n + np.sqrt(2 * np.log(steps[["step"]].to_numpy()[3:]) / n)
    assert by_arm(steps, "score")[3:] == pytest.approx(index)
    steps = trace(config({"type": "bayes_ucb", "quantile": 0.9}), compiled=False)
    quantiles = stats.beta.ppf(0.9, before(steps, "alpha", 1), before(steps, "beta", 1))
    assert by_arm(steps, "score") == pytest.approx(quantiles)


def test_priced_draws_are_worths():
    arms = {"type": "bernoulli", "means": [0.5, 0.5], "prices": [1, 7], "best": "lowest"}
    agent = {"type": "thompson", "prior": [3e8, 1e8]}
    draws = by_arm(trace(config(agent, environment=arms, horizon=1), compiled=False), "draw")
    assert draws[0] == pytest.approx([0.75, 5.25], abs=0.01)


@pytest.mark.parametrize("agent", EVERY_AGENT, ids=name_of)
def test_showing_its_choices_changes_no_run(agent):
    source = config(agent, environment=[0.5, 0.5, 0.4], horizon=14, runs=4)
    regrets = [trace(source, run=number, compiled=False).regret.sum() for number in range(4)]
    assert regrets == pytest.approx(run(source, compiled=False).runs.regret.tolist())


def test_a_plugins_scores_and_draws():
    @register_agent("scoring")
    class Scoring:
        def score(self, arm, rng):
            return 10 * arm + rng.random()

        def update(self, arm, reward): ...

    @register_agent("sampling")
    class Sampling:
        def __init__(self, posterior):
            self.posterior = posterior

        def select(self, rng):
            return int(self.posterior.sample(0, rng) < self.posterior.sample(1, rng))

        def update(self, arm, reward):
            self.posterior.update(arm, reward)

    assert (by_arm(trace(config("scoring")), "score").astype(int) == [0, 10, 20]).all()
    steps = trace(config("sampling"))
    assert (steps.arm == (steps.draw_0 < steps.draw_1)).all()
    assert steps.draw_0.between(0, 1).all()
    assert steps.draw_2.isna().all()


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["kl_ucb", "gittins", "bayes_ucb", "epsilon_greedy"])
def test_compiled_code_shows_the_same_scores(agent):
    source = config(agent, horizon=30)
    pd.testing.assert_frame_equal(trace(source), trace(source, compiled=False))


def test_a_notebook_draws_it():
    steps = trace(config(horizon=9), compiled=False)
    assert steps._repr_html_().startswith("<img")
    assert len(steps.figure([1, 5]).axes) == 3
    assert type(steps.head()) is pd.DataFrame
    assert "<img" not in pickle.loads(pickle.dumps(steps))._repr_html_()


@pytest.mark.parametrize("estimate", ["mean", "mode"])
def test_the_picture_marks_what_a_greedy_agent_compared(estimate):
    agent = {"type": "greedy", "estimate": estimate, "prior": [2, 4]}
    ax = trace(config(agent, horizon=9), compiled=False).figure([1]).axes[0]
    marks = [line for line in ax.lines if line.get_marker() == "o"]
    assert marks[-1].get_label() == estimate
    assert marks[0].get_xdata() == pytest.approx([{"mean": 1 / 3, "mode": 1 / 4}[estimate]])
