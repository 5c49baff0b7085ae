"""Thompson sampling in a cascade, beside a vectorised NumPy loop, on one core.

    python experiments/benchmarks/cascade.py

The problem is the largest of Zhong, Cheung and Tan (2021): 512 items, 4 slots and 100,000 steps.
Both sides play whole runs, so their regrets can be compared too.
"""

import time

import numpy as np

import bandit_sim

MEANS = np.array([0.2] * 4 + [0.1] * 4 + [0.05] * 504)
SLOTS, HORIZON = 4, 100_000


def numpy_regrets(runs):
    rng, rows = np.random.default_rng(0), np.arange(runs)[:, None]
    alpha, beta = np.ones((2, runs, len(MEANS)))
    regrets, best_miss = np.zeros(runs), np.prod(1 - np.sort(MEANS)[-SLOTS:])
    for _ in range(HORIZON):
        draws = rng.beta(alpha, beta)
        items = np.argpartition(-draws, SLOTS, axis=1)[:, :SLOTS]
        items = items[rows, np.argsort(-draws[rows, items], axis=1)]
        attracts = rng.random(items.shape) < MEANS[items]
        is_seen = attracts.cumsum(axis=1) - attracts == 0
        alpha[rows, items] += is_seen & attracts
        beta[rows, items] += is_seen & ~attracts
        regrets += np.prod(1 - MEANS[items], axis=1) - best_miss
    return regrets


def our_regrets(runs):
    environment = {"type": "bernoulli", "means": MEANS, "slots": SLOTS, "cascade": True}
    config = {"horizon": HORIZON, "environment": environment, "agents": ["thompson"]}
    return bandit_sim.run(config, runs=runs, workers=1, progress=False).runs.regret.to_numpy()


def step_seconds(name, play, runs):
    start = time.perf_counter()
    regrets = play(runs)
    step = (time.perf_counter() - start) / (runs * HORIZON)
    error = regrets.std(ddof=1) / np.sqrt(runs)
    print(f"{name:6}{1e9 * step:8,.0f} ns a step, regret {regrets.mean():,.0f} ± {error:.0f}")
    return step


if __name__ == "__main__":
    our_regrets(1)  # compiles the loop
    ratio = step_seconds("NumPy", numpy_regrets, 10) / step_seconds("ours", our_regrets, 100)
    print(f"{ratio:.0f} times faster")
