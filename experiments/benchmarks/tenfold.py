"""Each setting at a size, and at ten times that: python experiments/benchmarks/tenfold.py [WORD]

It prints how many times longer a step takes. Up to 10 is in proportion to the setting.
"""

import sys

from realistic import guess
from timing import step_seconds


def study(agent="thompson", arms=5, environment=None, **keys):
    agent = {"type": agent} if isinstance(agent, str) else {"type": "thompson"} | agent
    arms = {"type": "bernoulli", "arms": arms} | (environment or {})
    return {"environment": arms, "agents": [agent], **keys}


def late(delay, pending="hidden", arms=5):
    return study(arms=arms, feedback={"delay": delay, "pending": pending})


def steps(count):
    return [*range(20_000 // count, 20_001, 20_000 // count)]


SIZES = {  # a size, and the config at any size
    "window": (500, lambda n: study({"window": n})),
    "subsample": (20, lambda n: study({"subsample": n}, 1000)),
    "initial pulls": (300, lambda n: study({"initial_pulls": 3}, n)),
    "components": (2, lambda n: study({"prior": {"mixture": [[1 + k, 3] for k in range(n)]}})),
    "values": (5, lambda n: study(environment={"type": "categorical", "values": [*range(n)]})),
    "seasons": (7, lambda n: study(environment={"season": {"odds": [1, 2] * n, "length": 9}})),
    "checkpoints": (500, lambda n: study(checkpoints=steps(n))),
    "delay": (500, late),
    "mean delay": (500, lambda n: late({"mean": n}, "weighted")),
    "listed delays": (10, lambda n: late({"values": steps(n)}, "weighted")),
    "delays by arm": (10, lambda n: late({"per_arm": [*range(n)]}, "weighted", n)),
    "listed looks": (100, lambda n: study(stop={"prob_best": 1 - 1e-9, "looks": steps(n)})),
    "arms under a rule": (10, lambda n: study(arms=n, stop={"drop_below": 1e-3, "every": 500})),
    "arms in strata": (
        5,
        lambda n: study(arms=n, stop={"prob_best": 0.9999, "every": 500, "stratified": True}),
    ),
    "arms in batches": (10, lambda n: study(arms=n, feedback={"batch": 2000})),
    "arms that turn over": (10, lambda n: study(arms=n, environment={"turnover": 0.01})),
    "arms that drift": (10, lambda n: study(arms=n, environment={"type": "drift"})),
    "arms to reject": (500, lambda n: study("successive_rejects", n)),
    "arms to explore": (300, lambda n: study({"type": "explore_then_commit", "pulls": 2}, n)),
    "arms of ucb1": (100, lambda n: study("ucb1", n)),
    "slots at random": (20, lambda n: study("uniform", n + 1, {"slots": n})),
    "slots of ucb1": (10, lambda n: study("ucb1", 2 * n, {"slots": n})),
}

if __name__ == "__main__":
    for name, (size, config) in SIZES.items():
        if all(word in name for word in sys.argv[1:]):
            small, large = (
                1e9 * step_seconds(config(n), 20_000, 30, repeats=1) for n in (size, 10 * size)
            )
            ratio = guess(config(10 * size), 20_000, 30) / large
            line = f"{name:22}{small:9,.0f} ns{large / small:7.1f} times"
            print(f"{line}   `check` guesses {ratio:4.1f} times the larger", flush=True)
