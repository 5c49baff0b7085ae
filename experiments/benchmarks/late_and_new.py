"""What random delays and turnover cost: python experiments/benchmarks/late_and_new.py

Each line is Thompson sampling with `sampler: direct`, on 10 arms from Beta(2, 8), on one core.
"""

from timing import step_seconds

HORIZON, RUNS = 10_000, 300
ARMS = {"type": "bernoulli", "arms": 10, "prior": [2, 8]}
CASES = {
    "neither": {},
    **{
        f"delays of mean 200, {pending}": {"feedback": {"delay": {"mean": 200}, "pending": pending}}
        for pending in ("hidden", "failure", "weighted")
    },
    "Pareto delays, weighted": {"feedback": {"delay": {"pareto": 0.7}, "pending": "weighted"}},
    "turnover of 0.01": {"environment": ARMS | {"turnover": 0.01}},
}


def main():
    plain = None
    for name, keys in CASES.items():
        config = {
            "environment": ARMS,
            "agents": [{"type": "thompson", "sampler": "direct"}],
            **keys,
        }
        step = step_seconds(config, HORIZON, RUNS, repeats=5)
        plain = plain or step
        print(f"{name:32} {1e9 * step:5.0f} ns a step, {step / plain:.2f} times")


if __name__ == "__main__":
    main()
