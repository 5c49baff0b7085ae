"""What a prior is worth, and whether the data contradict it."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

from bandit_sim import Beta, Dirichlet, Mixture, load_agent, make_agent, posterior, run
from bandit_sim.posteriors.priors.checks import ArmPrior, PriorCheck
from bandit_sim.posteriors.priors.forms import model_of
from bandit_sim.posteriors.rewards import BINARY
from tests.helpers import SIGMAS, config, refusal, sigmas, write

COLUMNS = {"successes": "s", "trials": "n"}
OPTIONS = "--successes", "s", "--trials", "n", "--label", "ad"
ROBUST = {"mixture": [[4, 16], "uniform"], "weights": [0.7, 0.3]}
CHECKS = ["prior_strength", "prior_p_value", "log_evidence"]


def checked(successes, trials, prior):
    return posterior(pd.DataFrame({"s": successes, "n": trials}), **COLUMNS, prior=prior)


def arm_prior(concentrations, weights=(1,)):
    return ArmPrior(np.array(concentrations, float), np.array(weights, float))


@pytest.mark.parametrize(("vague", "expected"), [(0, 36.82), (0.2, 26.13)])
def test_the_effective_sample_sizes_of_rbest(vague, expected):
    parts = [[19.1916387, 57.7779318], [3.5278745, 9.3735980], [1, 1]]
    weights = [0.6167463 * (1 - vague), 0.3832537 * (1 - vague), vague]
    table = checked([1], [6], {"mixture": parts, "weights": weights})
    assert table.prior_strength[0] == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("parts", [[[3, 9], [8, 4]], [[3, 9, 4], [8, 4, 3]]])
def test_a_mixtures_strength_is_expected_to_grow_by_one_a_trial(parts):
    """This predictive consistency is what singles the measure out."""
    prior, after = Mixture([*map(Dirichlet, parts)], [0.4, 0.6]), 0
    for counts in np.eye(len(parts[0])):
        own = prior.update(counts)
        strength = arm_prior([one.concentration for one in own.components], own.weights).strength
        after += prior.predictive(counts) * strength
    before = arm_prior(parts, prior.weights).strength
    assert after - before == pytest.approx(1, abs=0.02)
    assert before < 0.9 * np.sum(parts, axis=1).min()


def test_a_sharp_component_within_a_vague_one():
    def lost(rate):
        own = np.array([0.8 * stats.beta.pdf(rate, 300, 9700), 0.2])
        gap = (300 - 1) - (10_000 - 2) * rate
        return own.prod() / own.sum() * gap**2 / (rate * (1 - rate))

    expected = 8000.4 - integrate.quad(lost, 0.01, 0.06, points=[0.025, 0.03, 0.035])[0]
    assert arm_prior([[9700, 300], [1, 1]], [0.8, 0.2]).strength == pytest.approx(
        expected, rel=1e-3
    )
    assert np.isnan(arm_prior([[0.5, 0.5], [1, 1]], [0.5, 0.5]).strength)


@pytest.mark.parametrize("trials", [30, 400_000])
def test_rates_agree_with_scipy(trials):
    seen = np.round(trials * np.array([0, 0.2, 0.47, 0.9])).astype(int)
    every = np.arange(trials + 1)
    plain = stats.betabinom.pmf(every, trials, 4, 16)
    for prior, mass in (([4, 16], plain), (ROBUST, 0.7 * plain + 0.3 / (trials + 1))):
        table = checked(seen, trials, prior)
        assert table.log_evidence.tolist() == pytest.approx(np.log(mass[seen]))
        expected = [mass[mass <= one * (1 + 1e-7)].sum() for one in mass[seen]]
        assert table.prior_p_value.tolist() == pytest.approx(expected, rel=1e-3)
    assert checked(seen, trials, [4, 16]).prior_strength.tolist() == [20] * 4


def test_ratings_agree_with_scipy_whether_summed_or_sampled():
    votes, prior = pd.DataFrame([[9, 1, 2], [2, 4, 6]], columns=[*"abc"]), [2, 3, 5]
    every = [[a, b, 12 - a - b] for a in range(13) for b in range(13 - a)]
    mass = stats.dirichlet_multinomial.pmf(every, prior, 12)
    own = stats.dirichlet_multinomial.pmf(votes, prior, 12)
    table = posterior(votes, counts=[*"abc"], prior=prior)
    assert table.log_evidence.tolist() == pytest.approx(np.log(own))
    assert table.prior_p_value.tolist() == pytest.approx(
        [mass[mass <= one * 1.0000001].sum() for one in own]
    )
    sampled = [arm_prior([prior]).p_value(votes.values[0] * 1.0, 90, seed) for seed in range(300)]
    assert sigmas(sampled, (1 + 90 * table.prior_p_value[0]) / 91) < SIGMAS


@pytest.mark.parametrize("arms", [1, 12])
def test_a_true_prior_is_contradicted_in_at_most_one_table_in_twenty(arms):
    rng, model, said = np.random.default_rng(0), model_of([3.0, 40.0], BINARY.family, arms), []
    for _ in range(1000):
        successes = rng.binomial(300, rng.beta(3, 40, arms))
        said.append(bool(PriorCheck.of(model, 1.0 * np.c_[300 - successes, successes]).conflicts))
    assert stats.binom.ppf(1e-4, 1000, 0.04) <= sum(said) <= stats.binom.isf(1e-4, 1000, 0.05)


def test_the_command_says_what_is_contradicted_and_what_is_favoured(cli):
    file = write("t.csv", "ad,s,n\nred,3,100\nblue,30,100\nnew,0,0\n")
    priors = "--prior", "[3, 97]", "--prior", "uniform", "--prior", "[2, 10]"
    strong, vague, fair = cli("posterior", file, *OPTIONS, *priors).out.split("Prior: ")[1:]
    assert "worth 100 trials. The data contradict it, for blue (p < 0.0001);" in strong
    assert "contradict" not in vague + fair
    factor = stats.betabinom.pmf([3, 30], 100, 2, 10).prod() * 101**2
    assert (
        f"favour the prior [2, 10]: they are {factor:.2g} times as likely under it as under uniform"
        in fair
    )
    close = cli("posterior", file, *OPTIONS, "--prior", "uniform", "--prior", "[1, 1.2]").out
    assert "about equally well" in close
    assert "This prior" not in cli("posterior", file, *OPTIONS).out
    new = json.loads(cli("posterior", file, *OPTIONS, "--prior", "[3, 97]", "--json").out)[2]
    assert [new[name] for name in CHECKS] == [100, None, None]


def test_arms_that_share_a_component_have_their_evidence_together():
    table = checked([1, 9], 10, {"mixture": [[2, 8], [8, 2]], "shared": "arms"})
    each = stats.betabinom.logpmf([[1], [9]], 10, [2, 8], [8, 2])
    (overall,) = table.attrs["checks"].values()
    assert overall["log_evidence"] == pytest.approx(special.logsumexp(each.sum(axis=0), b=0.5))


@pytest.mark.parametrize("prior", [None, "uniform", {"mean": 0, "sd": 3}])
def test_amounts_give_blanks(prior):
    log = {"ad": [0, 1] * 40, "spend": np.random.default_rng(0).normal(size=80)}
    assert posterior(log, arm="ad", reward="spend", prior=prior)[CHECKS].isna().all(axis=None)


def test_the_report_sets_each_prior_beside_the_rates_that_it_met():
    agents = [{"name": "one", "type": "thompson", "prior": {"per_arm": [[4, 16], ROBUST, [4, 16]]}}]
    text = run(config(*agents, "ucb1", runs=2), compiled=False).to_markdown("priors")
    strength = checked([1], [2], ROBUST).prior_strength[0]
    assert "| one | Beta(4, 16) | 20.0 | 0.200 | 0.400 to 0.600 |" in text
    assert f"arm 1: 0.7 Beta(4, 16) + 0.3 Beta(1, 1) | {strength:.3g} | 0.290 | 0.400 |" in text
    assert "ucb1" not in text


def test_one_arm_may_have_a_mixture():
    table = checked([9, 9], 12, {"per_arm": [ROBUST, [2, 3]]})
    own = Mixture([Beta(4, 16), Beta(1, 1)], [0.7, 0.3]).update(successes=9, failures=3)
    assert table.posterior[1] == "Beta(11, 6)"
    assert (table["mean"][0], table.low[0]) == pytest.approx((own.mean, own.quantile(0.025)))
    beats = integrate.quad(lambda x: own.density(x) * stats.beta.cdf(x, 11, 6), 0, 1)[0]
    assert table.prob_best[0] == pytest.approx(beats, abs=1e-7)


def test_arms_are_drawn_from_their_own_mixtures():
    prior = {"per_arm": [[500, 500], {"mixture": [[1, 999], [999, 1]], "weights": [0.8, 0.2]}]}
    world = {"type": "bernoulli", "arms": 2, "prior": prior}
    results = run(config("uniform", environment=world, horizon=1, runs=600), compiled=False)
    assert sigmas(results.runs.reward, (0.5 + 0.2) / 2) < SIGMAS


def test_a_live_agent_takes_a_new_arm_with_a_mixture():
    agent = make_agent({"type": "thompson", "prior": [2, 3]}, ["a", "b"], seed=0)
    agent.update("a", successes=4, failures=1)
    agent.add_arm("c", prior=ROBUST)
    agent.update("c", 1)
    found = load_agent(agent.to_json()).posteriors
    assert found["a"].mean == pytest.approx(0.6)
    assert found["c"].mean == pytest.approx(
        Mixture([Beta(4, 16), Beta(1, 1)], [0.7, 0.3]).update(1).mean
    )


@pytest.mark.parametrize(
    ("own", "words"),
    [
        (ROBUST | {"shared": "arms"}, r"per_arm.1.shared.*is not shared"),
        ({"mixture": [[1, 2], [1, 2, 3]]}, r"per_arm.1.mixture.1.*3 concentrations"),
        ({"mixture": [ROBUST, [1, 2]]}, "cannot hold another"),
    ],
)
def test_a_mistake_in_one_arms_mixture_is_shown_in_its_place(own, words):
    agent = {"type": "thompson", "prior": {"per_arm": ["uniform", own, "uniform"]}}
    assert re.search(words, re.sub(r"\[(\d)\]", r".\1", refusal(config(agent))))
