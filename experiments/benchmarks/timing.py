"""What the benchmarks share."""

import time

import bandit_sim


def seconds(work, repeats=3):
    """The median of a few timings."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[repeats // 2]


def step_seconds(config, horizon, runs, workers=1, repeats=3):
    """Through the public `run`, with the summary and curves, once the loop is compiled."""
    bandit_sim.run(config, horizon=horizon, runs=min(runs, 1 + 10**5 // horizon), progress=False)

    def work():
        results = bandit_sim.run(
            config, horizon=horizon, runs=runs, workers=workers, progress=False
        )
        return results.summary, results.curves

    return seconds(work, repeats) / (horizon * runs)
