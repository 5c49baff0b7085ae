"""What one realistic setting more costs Thompson sampling, in nanoseconds a step on one core.

    python experiments/benchmarks/realistic.py [WORD ...] [--upworthy FILE] [--against CHECKOUT]

Words pick the workloads whose names have one of them. With `--against`, another checkout is timed
in turn with this one, so that a machine's slow spells fall on both alike. `--upworthy` names the
Upworthy Research Archive's counts, with columns test_id, impressions and clicks.
"""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]


def rates(means, **keys):
    return {"environment": {"type": "bernoulli", "means": means, **keys}}


def workloads(upworthy):
    """By name: a config, its horizon and its runs."""
    a, b = [0.05 + 0.1 * arm for arm in range(10)], [0.5] + [0.4] * 9
    f, batches = [0.03, 0.0305, 0.031, 0.0315], {"feedback": {"batch": 10_000}}
    g, prices = [0.2] + [0.1] * 9, [1 + arm / 100 for arm in range(10)]
    mixture = {"type": "thompson", "prior": {"mixture": [[3, 100], "uniform"]}}
    looks = {"stop": {"prob_best": 0.95}}
    trial = {
        "feedback": {"batch": 100, "delay": 50},
        "stop": {"control": 0, "superior": {"prob": 0.99067}, "futility": {"prob": 0.9}}
        | {"every": 200, "minimum": 400, "final_look": True},
        "agents": [{"type": "allocation", "power": 0.5, "floor": 0.1, "burn_in": 200}],
    }
    stars = [[0.1 - more, 0.1, 0.2, 0.3, 0.3 + more] for more in (0, 0.005, 0.01, 0.015)]
    ratings = {"environment": {"type": "categorical", "values": [1, 2, 3, 4, 5]}}
    ratings["environment"]["probabilities"] = stars
    found = {
        "A": (rates(a), 1000, 10_000),
        "G": (rates(g), 1000, 5000),
        "G, batches": (rates(g) | {"feedback": {"batch": 100}}, 1000, 5000),
        "F": (rates(f) | batches, 10**6, 60),
        "F, delay": (rates(f) | {"feedback": {"batch": 10_000, "delay": 5000}}, 10**6, 20),
        "F, lowest": (rates(f, best="lowest") | batches, 10**6, 20),
        "F, prices": (rates(f, prices=prices[:4]) | batches, 10**6, 20),
        "F, stop": (
            rates(f) | batches | {"stop": {"prob_best": 0.9999, "every": 10_000}},
            10**6,
            20,
        ),
        "B": (rates(b), 10**6, 60),
        "B, lowest": (rates([1 - mean for mean in b], best="lowest"), 10**6, 60),
        "B, prices": (rates(b, prices=prices), 10**6, 10),
        "B, mixture": (rates(b) | {"agents": [mixture]}, 10**6, 6),
        "B, Gaussian": ({"environment": {"type": "gaussian", "means": b, "sd": 0.5}}, 10**6, 12),
        "looks, 2 equal arms": (rates([0.3] * 2) | looks, 2000, 3000),
        "looks, 3 equal arms": (rates([0.3] * 3) | looks, 2000, 2000),
        "trial, equal arms": (rates([0.3] * 4) | trial, 1200, 4000),
        "ratings": (ratings, 1000, 2000),
        "ratings, 20 looks": (ratings | {"stop": {"prob_best": 0.95, "every": 100}}, 2000, 200),
        "ratings, batches": (ratings | batches, 10**6, 40),
        "tasks": ({"environment": {"type": "bernoulli", "arms": 3}, "tasks": 1000}, 20, 4),
    }
    delays = {"values": [round(20 * 1.08**place) for place in range(100)]}
    for pending in ("hidden", "weighted"):
        late = {"feedback": {"batch": 2000, "delay": delays, "pending": pending}}
        found[f"100 delays, {pending}"] = rates(f[:3]) | late, 28_000, 10
    many = {"type": "bernoulli", "arms": 20_000}
    found["many arms, halving"] = (
        {"environment": many, "agents": ["sequential_halving"]},
        400_000,
        2,
    )
    found["many slots"] = {"environment": many | {"slots": 10_000}}, 10, 1
    if upworthy:
        table = {"type": "table", "file": upworthy, "group": "test_id", "arms": 4}
        table["truth"] = "observed"
        tests = {"environment": table | {"successes": "clicks", "trials": "impressions"}}
        found["Upworthy, delay"] = tests | {"feedback": {"batch": 1000, "delay": 500}}, 14_000, 2000
    return {name: ({"agents": ["thompson"]} | one[0], *one[1:]) for name, one in found.items()}


def use(checkout):
    sys.path.insert(0, str(checkout))


def nanoseconds(config, horizon, runs):
    from timing import step_seconds  # only now, once the checkout is chosen

    return 1e9 * step_seconds(config, horizon, runs, repeats=1) / config.get("tasks", 1)


def guess(config, horizon, runs):
    """What `check` goes by, in the same units."""
    from bandit_sim.commands.run import prepare

    plan = prepare(config, [], {"horizon": horizon, "runs": runs})
    return 1e9 * plan.seconds / (horizon * runs * config.get("tasks", 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--upworthy", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options, fresh = parser.parse_args(), multiprocessing.get_context("spawn")
    checkouts = [ROOT, *filter(None, [options.against])]
    workers = [ProcessPoolExecutor(1, fresh, use, (checkout,)) for checkout in checkouts]
    for name, work in workloads(options.upworthy).items():
        if options.words and not any(word in name for word in options.words):
            continue
        rounds = [
            [worker.submit(nanoseconds, *work).result() for worker in workers]
            for _ in range(options.rounds)
        ]
        line = f"{name:22}" + "".join(f"{median(own):12,.1f}" for own in zip(*rounds, strict=True))
        ours = median(first for first, *_ in rounds)
        line += (
            f"   `check` guesses {workers[0].submit(guess, *work).result() / ours:4.1f} times that"
        )
        if options.against:
            line += f"{median(theirs / ours for ours, theirs in rounds):9.2f} times as fast"
        print(line, flush=True)


if __name__ == "__main__":
    main()
