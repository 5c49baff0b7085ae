"""How often a 95% credible interval holds the true rate after adaptive sampling, and how far the
estimates lie from it.

    python experiments/coverage.py

Three arms are at 0.3 and one at 0.4, for 1,000 steps under uniform priors. The last design looks
every 50 steps, and stops at `prob_best: 0.95`. Standard errors are at most 0.2 points and 0.0003.

                                  intervals that hold        bias of the observed rate
                                  the best   a worse rate    best arm   a worse arm
    even split                    94.9%      94.9%           -0.001     0.000
    Thompson sampling             93.0%      95.4%           -0.005     -0.036
    Thompson sampling, stopped    92.2%      96.0%           0.000      -0.041
"""

import numpy as np
from scipy import stats

from bandit_sim import run

RATES = np.array([0.3, 0.3, 0.3, 0.4])
HORIZON = 1000
STUDY = {
    "horizon": HORIZON,
    "runs": 20_000,
    "environment": {"type": "bernoulli", "means": RATES.tolist()},
    "stop": {"prob_best": 0.95, "looks": [HORIZON]},  # so that each run's counts are kept
    "agents": [
        {"name": "even split", "type": "uniform"},
        {"name": "Thompson", "type": "thompson"},
        {"name": "Thompson, stopped", "type": "thompson", "stop": {"prob_best": 0.95, "every": 50}},
    ],
}

if __name__ == "__main__":
    arms = run(STUDY).stops
    arms["rate"] = RATES[arms.arm]
    below = stats.beta.cdf(arms.rate, 1 + arms.successes, 1 + arms.pulls - arms.successes)
    arms["covered"] = abs(below - 0.5) <= 0.475
    arms["observed_error"] = arms.successes / arms.pulls - arms.rate
    arms["posterior_error"] = (1 + arms.successes) / (2 + arms.pulls) - arms.rate
    groups = arms.groupby(["agent", "rate"], sort=False)
    table = groups[["covered", "observed_error", "posterior_error"]].agg(["mean", "sem"])
    print(table.round(4).to_string())
