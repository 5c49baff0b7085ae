"""Thompson sampling through the public `run`, beside a vectorised NumPy loop, on one core.

    python experiments/benchmarks/thompson.py [A B ...] [--captions FILE] [--direct]

Workload E needs the votes of New Yorker caption contest 559 (nextml/caption-contest-data-api).
Without that file it uses made-up arms of the same size. Compilation is left out of the times;
validation, curves, measures and the summary are in.
"""

import argparse
from importlib.util import find_spec

import numpy as np
import pandas as pd
from timing import seconds, step_seconds

VOTES = {"unfunny": 1, "somewhat_funny": 2, "funny": 3}


def workloads(captions):
    """By name: each arm's outcome probabilities, the horizon, and the runs."""

    def bernoulli(means):
        return np.column_stack([1 - np.array(means), means])

    if captions:
        counts = pd.read_csv(captions)[list(VOTES)].to_numpy()
        votes = counts / counts.sum(axis=1, keepdims=True)
    else:
        votes = np.random.default_rng(0).dirichlet([60, 12, 6], 138)
    return {
        "A": (bernoulli(np.linspace(0.05, 0.95, 10)), 1_000, 20_000),
        "B": (bernoulli([0.5] + [0.4] * 9), 1_000_000, 400),
        "C": (bernoulli([0.5] + [0.4] * 99), 1_000_000, 100),
        "D": (bernoulli(np.linspace(0.01, 0.9, 1000)), 100_000, 60),
        "E": (votes, 10_000, 200),
    }


def numpy_step(probabilities, steps=1000):
    """Seconds a step for the plain loop, on arrays of about 4,000 arms. Its cost hardly depends
    on the counts, so it is timed over the first steps only."""
    arms, outcomes = probabilities.shape
    rng, runs = np.random.default_rng(0), max(4000 // arms, 1)
    rows, edges, values = np.arange(runs), probabilities.cumsum(axis=1)[:, :-1], np.arange(outcomes)

    def work():
        counts = np.ones((outcomes, runs, arms))
        for _ in range(steps):
            if outcomes == 2:
                arm = rng.beta(counts[1], counts[0]).argmax(1)
            else:
                gammas = rng.standard_gamma(counts)
                arm = (np.tensordot(values, gammas, 1) / gammas.sum(0)).argmax(1)
            counts[(rng.random((runs, 1)) >= edges[arm]).sum(1), rows, arm] += 1

    return seconds(work, repeats=1) / (runs * steps)


def our_step(probabilities, horizon, runs, workers=1, sampler="lazy"):
    if probabilities.shape[1] == 2:
        environment = {"type": "bernoulli", "means": probabilities[:, 1]}
    else:
        environment = {
            "type": "categorical",
            "values": [*VOTES.values()],
            "probabilities": probabilities,
        }
    config = {"environment": environment, "agents": [{"type": "thompson", "sampler": sampler}]}
    return step_seconds(config, horizon, runs, workers, repeats=1)


def pymab_step(probabilities, steps=1000):
    """Over the first steps only, like NumPy's. None without pymab, or for a Dirichlet."""
    if probabilities.shape[1] > 2 or not find_spec("pymab"):
        return None
    import pymab

    runs = max(200 // len(probabilities), 1)
    experiment = pymab.Experiment(
        environment=pymab.BanditEnvironment(
            means=probabilities[:, 1], reward_model=pymab.BernoulliReward()
        ),
        policies={
            "thompson": pymab.policies.BernoulliThompsonSamplingPolicy(n_arms=len(probabilities))
        },
        config=pymab.ExperimentConfig(horizon=steps, n_replicates=runs, seed=0),
    )
    return seconds(experiment.run) / (runs * steps)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list("ABCDE"))
    parser.add_argument("--captions", help="the caption contest's CSV file")
    parser.add_argument("--direct", action="store_true", help="also time `sampler: direct`")
    options = parser.parse_args()
    header = "workload  NumPy ns  ours ns  ratio  two workers"
    print(f"{header}  direct ratio" if options.direct else header)
    for name in options.names:
        probabilities, horizon, runs = workloads(options.captions)[name]
        rounds = [  # in turn, so that a machine's slow spells fall on all three alike
            [
                numpy_step(probabilities),
                *(our_step(probabilities, horizon, runs, workers) for workers in (1, 2)),
            ]
            for _ in range(5)
        ]
        baseline, ours, both = np.median(rounds, axis=0)
        gain = ours / both
        line = f"{name:8}{baseline * 1e9:10,.0f}{ours * 1e9:9.1f}{baseline / ours:7.1f}{gain:13.2f}"
        if options.direct:
            short = min(horizon, 10_000)
            few = max(int(3 / baseline / short), 1)
            line += f"{baseline / our_step(probabilities, short, few, sampler='direct'):14.1f}"
        if theirs := pymab_step(probabilities):
            line += f"  ({theirs / ours:,.0f} times pymab)"
        if name == "E" and not options.captions:
            line += " (made-up arms)"
        print(line, flush=True)


if __name__ == "__main__":
    main()
