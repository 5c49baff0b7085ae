"""How often the 95% interval of a lift misses the truth, on made-up logs of Thompson sampling.

    python experiments/bandit_logs.py

It prints the table in docs/mathematics.md.
"""

import numpy as np
import pandas as pd
from scipy import special

from bandit_sim.posteriors.effective_counts import effective_counts
from bandit_sim.tables.periods import Adjustment, Cells

RISING = np.linspace(0.03, 0.06, 14)[:, None]
CASES = {  # each arm's rate by day, and the trials a day
    "Two equal arms rise from 3% to 6%": (RISING + np.zeros(2), 2000),
    "They fall from 6% to 3%": (RISING[::-1] + np.zeros(2), 2000),
    "They stay at 4%": (np.full((14, 2), 0.04), 2000),
    "Nine arms: 0.1, 0.2 and seven at 0.1, with 100 a day for 10 days": (
        np.tile([0.1, 0.2] + [0.1] * 7, (10, 1)),
        100,
    ),
}
WAYS = {
    "Pooled": Adjustment(),
    "`period`": Adjustment(period="day"),
    "`propensity`": Adjustment(propensity="chance"),
}


def bandit_log(rates, daily, rng):
    """Each day is shared out by the probabilities of being best, from 1,000 draws."""
    (clicks, views), rows = np.zeros((2, rates.shape[1])), []
    for day, today in enumerate(rates):
        best = rng.beta(1 + clicks, 1 + views - clicks, (1000, len(today))).argmax(axis=1)
        chances = np.bincount(best, minlength=len(today)) / 1000
        shown = rng.multinomial(daily, chances)
        won = rng.binomial(shown, today)
        clicks, views = clicks + won, views + shown
        rows += [(day, arm, chances[arm], won[arm], shown[arm]) for arm in np.flatnonzero(shown)]
    return pd.DataFrame(rows, columns=["day", "arm", "chance", "clicks", "views"])


def counts_of(log, by):
    """What `posterior` would give each arm, without the time that it takes to read a table."""
    counts = np.column_stack([log.views - log.clicks, log.clicks]).astype(float)
    days, chances = log.day.to_numpy() * bool(by.period), log.chance.to_numpy()
    cells = Cells(log.arm.to_numpy(), days, chances, counts, by, "")
    return effective_counts(cells, np.array([0.0, 1.0]))


def misses(counts, lift):
    """Whether the central 95% interval of arm 1's lift over arm 0 leaves out this one."""
    (b0, a0), (b1, a1) = counts[:2] + 1
    controls = special.betaincinv(a0, b0, (np.arange(200) + 0.5) / 200)
    return not 0.025 < special.betainc(a1, b1, (controls + lift).clip(0, 1)).mean() < 0.975


def miss_rates(rates, daily, logs, seed=0):
    rng, lift = np.random.default_rng(seed), rates[0, 1] - rates[0, 0]
    made = (bandit_log(rates, daily, rng) for _ in range(logs))
    return np.mean([[misses(counts_of(log, by), lift) for by in WAYS.values()] for log in made], 0)


if __name__ == "__main__":
    print(f"| Log | {' | '.join(WAYS)} |\n|---|--:|--:|--:|")
    for name, case in CASES.items():
        print(f"| {name} |", *(f"{rate:.1%} |" for rate in miss_rates(*case, 4000)), flush=True)
