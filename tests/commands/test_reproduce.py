from pathlib import Path

import pandas as pd
import pytest
import yaml

from bandit_sim import DataWarning, load, run
from bandit_sim.commands.reproduction.bundled import find
from bandit_sim.commands.reproduction.power import catches
from bandit_sim.commands.reproduction.reproduce import Reproduction
from bandit_sim.findings.inference.checks import Check, Measured
from bandit_sim.studies.config.describe import make_manifest
from tests.helpers import config, plan_of, write


def paper(*published, **keys):
    return {"citation": "made up", "published": list(published)} | keys


def check_of(published, measured):
    plan = plan_of(config(paper=paper(published, runs=100, our_runs=10**6)))
    return Check(make_manifest(plan, Path(), []).paper.claims[0], measured)


@pytest.mark.parametrize("path", find([]), ids=lambda path: path.stem)
def test_every_reproduction_loads_and_every_value_can_fail(path):
    full, quick = (Reproduction.read(path, quick, []) for quick in (False, True))
    assert len(full.paper.published) == len(quick.paper.published) + quick.left_out
    assert quick.plan.seconds <= full.plan.seconds
    assert all(one.ours is not None for one in full.paper.published if one.differs)


@pytest.mark.slow
def test_a_quick_subset_agrees(cli):
    names = "tutorial-text", "tutorial-fig3", "gittins", "jacko", "baudry-random"
    printed = cli("reproduce", *names, "--quick", "--out", "out").out
    assert "Of 30 distinct published values: agree 28, known differences 0, failures 0" in printed
    assert "tolerances are wider" in printed
    assert Path("out/baudry-random-quick/published.png").exists()
    assert set(pd.read_csv("out/jacko-optimal-quick/published.csv").verdict) == {"agrees"}


@pytest.mark.parametrize("name", ["riou-honda-fig1", "tutorial-fig6-2"])
def test_random_play_is_caught_despite_known_differences(name):
    assert catches(Reproduction.read(find([name])[0], True, []), "random play", None)


def test_power_tells_what_is_missed(cli):
    study = config(horizon=200, runs=30, paper=paper({"printed": "9.5", "our_se": 1}))
    printed = cli("reproduce", write("mine.yaml", yaml.safe_dump(study)), "--power").out
    assert printed.splitlines()[1].split()[:4] == ["mine", "caught", "missed", "missed"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("gittins-indices", "0.7029", "0.7028"), ("tutorial-fig3-2a", "0.074", "0.094")],
)
def test_a_changed_value_fails_unless_it_is_a_known_difference(cli, name, old, new):
    text = find([name])[0].read_text()

    def reproduce(more, status):
        file = write("mine.yaml", text.replace(old, f"{new}{more}"))
        return cli("reproduce", file, "--quick", status=status).out

    assert "FAILS" in reproduce("", 1)
    assert "cannot fail until `ours`" in reproduce(", differs: a misprint", 0)
    assert "Known difference: a misprint" in reproduce(f", differs: a misprint, ours: {old}", 0)
    assert "FAILS: was 0.5" in reproduce(", differs: a misprint, ours: 0.500", 1)


@pytest.mark.parametrize(
    ("published", "tolerance"),
    [
        ({"printed": "20.0", "se": 0.4}, 3.2905 * 0.4011 + 0.05),
        ({"printed": "20", "sd": 40}, 3.2905 * 4.0001 + 0.5),
        ({"read": "20.00", "se": 4}, 3.2905 * 4.0001 + 0.005 + 0.2),
        ({"printed": "2e1"}, 3.2905 * 3.00015 + 5),
        ({"printed": "2e1", "our_se": 0.02}, 3.2905 * 2.0002 + 5),
    ],
)
def test_the_rule(published, tolerance):
    check = check_of(published, Measured(21, 0.03, 10**6))
    assert check.tolerance == pytest.approx(tolerance, rel=3e-3)


def test_noise_buys_no_agreement():
    noisy = Measured(35, 5, 10**6)
    assert check_of({"printed": "20.0"}, noisy).verdict == "too loose"
    assert check_of({"printed": "20.0", "sd": 10}, noisy).verdict == "FAILS"
    assert check_of({"printed": "20.0", "our_se": 0.01}, noisy).verdict == "FAILS"


def test_any_column_a_swept_agent_and_an_order(cli):
    values = paper(
        {"agent": "thompson (prior=jeffreys)", "measure": "regret_q25", "printed": 1000},
        {"agent": "uniform", "measure": "Reward", "printed": 100},
        {"agent": "uniform", "measure": "regret_se", "printed": 1000},
        {"agent": "thompson (prior=uniform)", "less_than": "uniform"},
        {"agent": "uniform", "less_than": "thompson (prior=uniform)"},
    )
    sweep = {"agents.thompson.prior": ["uniform", "jeffreys"]}
    results = run(config("thompson", "uniform", horizon=200, sweep=sweep, paper=values))
    summary, published = results.summary, results.published
    expected = [summary.regret_q25[1], summary.reward_mean[2], summary.regret_se[2]]
    assert published.measured[:3].tolist() == pytest.approx(expected)
    assert published.verdict.tolist() == ["FAILS", "agrees", "FAILS", "agrees", "FAILS"]


def test_a_folder_keeps_its_paper(cli):
    first = cli("reproduce", "tutorial-fig6-2", "--quick", "--out", "out").out
    assert "Of 6 distinct" in first
    cli("reproduce", "out/tutorial-fig6-2-quick", "--out", "again")
    folders = [f"{out}/tutorial-fig6-2-quick" for out in ("out", "again")]
    assert load(folders[0]).published.equals(load(folders[1]).published)
    cli("report", folders[1])
    assert "The prior in the code reproduces it" in Path(folders[1], "report.html").read_text()


@pytest.mark.parametrize(
    ("published", "message"),
    [
        ({"agent": "gredy", "printed": 1}, "agent: no agent is called `gredy`; did you mean"),
        ({"less_than": "nobody"}, "less_than: no agent is called `nobody`"),
        ({"measure": "regret_q26", "printed": 1}, "measure: `regret_q26` is not a measure"),
        ({"measure": "wrong_rate", "printed": 1}, "measure: `wrong_rate` needs a `stop` rule"),
        ({"printed": 1, "tolerance": 2}, "tolerance: unknown key"),
    ],
)
def test_check_refuses_what_reproduce_does_and_run_warns(cli, published, message):
    study = config("thompson", "greedy", paper=paper(published))
    file = write("mine.yaml", yaml.safe_dump(study))
    refused = cli("check", file, status=2).err
    assert f": paper.published[0].{message}" in refused
    assert refused == cli("reproduce", file, status=2).err
    with pytest.warns(DataWarning, match="left out"):
        assert run(file).published.empty


def test_an_unknown_name_gets_a_suggestion(cli):
    assert "did you mean `kl-ucb`" in cli("reproduce", "klucb", status=2).err


def test_a_value_per_step_since_some_step_is_over_the_steps_between():
    """Arms pay 1 and 0, and each is pulled in turn, so regret is a half a step."""
    claim = {"printed": 0.5, "measure": "regret", "per_step": True, "since": 20}
    agent = {"type": "uniform", "initial_pulls": 99}
    source = config(
        agent, environment=[1, 0], runs=2, paper={"citation": "A", "published": [claim]}
    )
    assert run(source, compiled=False).published.measured[0] == pytest.approx(0.5)
