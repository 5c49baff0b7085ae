from bandit_sim import run
from tests.helpers import config, plan_of, refusal

PRIOR = "agents.thompson.prior"


def test_a_grid_has_a_column_for_each_key_and_runs_an_untouched_agent_once():
    sweep = {PRIOR: ["uniform", [1, 100]], "horizon": [10, 20]}
    summary = run(config("thompson", "greedy", sweep=sweep)).summary
    assert summary[["agent", PRIOR, "horizon"]].fillna("").values.tolist() == [
        [agent, prior, horizon]
        for horizon in (10, 20)
        for agent, prior in (("thompson", "uniform"), ("thompson", "[1, 100]"), ("greedy", ""))
    ]


def test_a_cell_is_the_plain_experiment():
    swept = run(config(sweep={PRIOR: ["uniform", "jeffreys"]})).runs
    plain = run(config({"type": "thompson", "prior": "jeffreys"})).runs
    assert swept[swept[PRIOR] == "jeffreys"].regret.tolist() == plain.regret.tolist()


def test_keys_in_step_share_an_axis():
    sweep = {"in_step": {"horizon": [10, 20], "runs": [3, 4]}}
    jobs = plan_of(config(sweep=sweep)).jobs
    assert [(one.job.problem.horizon, one.runs) for one in jobs] == [(10, 3), (20, 4)]
    assert "equally many" in refusal(config(sweep={"in_step": {"horizon": [1], "runs": [3, 4]}}))


def test_a_star_reaches_every_agent_with_the_setting():
    jobs = plan_of(
        config("thompson", "greedy", "ucb1", sweep={"agents.*.prior": ["uniform", "laplace"]})
    ).jobs
    assert sorted(one.job.agent.name for one in jobs) == ["greedy"] * 2 + ["thompson"] * 2 + [
        "ucb1"
    ]


def test_an_override_ends_a_sweep():
    assert len(plan_of(config(sweep={"horizon": [10, 20]}), horizon=5).jobs) == 1


def test_mistakes():
    assert "did you mean `thompson`" in refusal(config(sweep={"agents.thomson.prior": ["uniform"]}))
    assert "did you mean `prior`" in refusal(config(sweep={"agents.thompson.pior": ["uniform"]}))
