"""How time and memory grow with each size: python experiments/benchmarks/scaling.py

Each line is a whole `bandit-sim run` of Thompson sampling on two workers, with start-up, storage
and plots. One arm has mean 0.5 and the rest 0.4. Three other large commands follow, on made-up
data. It needs Linux, for the peak memory, which is that of the largest process.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).resolve().parents[2]
CASES = {  # arms, horizon, runs, and the rows of a table of ten-arm tests, if there is one
    "runs": [(10, 1000, runs, 0) for runs in (10**3, 10**4, 10**5)],
    "horizon": [(100, horizon, 100, 0) for horizon in (10**4, 10**6, 10**7)],
    "arms": [(arms, 10**5, 20, 0) for arms in (10**2, 10**3, 10**4)],
    "table rows": [(10, 1000, 1000, rows) for rows in (10**4, 10**5, 10**6)],
}


def command(folder, *arguments):
    """Its seconds, and its peak megabytes."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "bandit_sim", *arguments],
            cwd=folder,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            raise SystemExit(output.read())
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def measure(arms, horizon, runs, rows):
    environment = {"type": "bernoulli", "means": [0.5, f"{arms - 1} x 0.4"]}
    with tempfile.TemporaryDirectory() as folder:
        if rows:
            successes = np.random.default_rng(0).integers(1000, size=rows)
            with Path(folder, "t.csv").open("w") as file:
                file.write("test,s,n\n")
                file.writelines(f"{row // arms},{s},1000\n" for row, s in enumerate(successes))
            columns = {"successes": "s", "trials": "n", "group": "test"}
            environment = {"type": "table", "file": "t.csv", "truth": "observed", **columns}
        config = {
            "horizon": horizon,
            "runs": runs,
            "environment": environment,
            "agents": "thompson",
        }
        Path(folder, "a.yaml").write_text(yaml.dump(config))
        return command(folder, "run", "a.yaml", "--workers", "2")


def sweep(folder):
    return command(folder, "run", ROOT / "experiments" / "priors" / "strength_and_mean.yaml")


def posterior(folder):
    clicks = np.random.default_rng(0).binomial(1000, 0.03, 5000)
    pd.DataFrame({"s": clicks, "n": 1000}).to_csv(Path(folder, "t.csv"), index_label="arm")
    return command(folder, "posterior", "t.csv", "--successes", "s", "--trials", "n")


def replay(folder):
    rng = np.random.default_rng(0)
    with Path(folder, "t.csv").open("w") as file:
        file.write("arm,reward\n")
        for _ in range(100):
            arms = rng.integers(10, size=10**5)
            events = pd.DataFrame({"arm": arms, "reward": rng.binomial(1, 0.03 + arms / 1000)})
            events.to_csv(file, header=False, index=False)
    environment = {"type": "replay", "file": "t.csv", "arm": "arm", "reward": "reward"}
    config = {"horizon": 900_000, "runs": 20, "agents": ["uniform", "thompson"]}
    Path(folder, "a.yaml").write_text(yaml.dump(config | {"environment": environment}))
    return command(folder, "run", "a.yaml")


if __name__ == "__main__":
    measure(10, 1000, 200, 0), measure(10, 1000, 200, 10)  # to compile
    print(
        f"{'growing':12}{'arms':>8}{'horizon':>12}{'runs':>11}{'rows':>11}{'seconds':>9}{'MB':>7}"
    )
    for name, cases in CASES.items():
        for arms, horizon, runs, rows in cases:
            seconds, megabytes = measure(arms, horizon, runs, rows)
            sizes = f"{arms:8,}{horizon:12,}{runs:11,}{rows:11,}"
            print(f"{name:12}{sizes}{seconds:9.1f}{megabytes:7,.0f}", flush=True)
    for other in (sweep, posterior, replay):
        for _ in range(2):  # the first may compile
            with tempfile.TemporaryDirectory() as folder:
                seconds, megabytes = other(folder)
        print(f"{other.__name__:54}{seconds:9.1f}{megabytes:7,.0f}", flush=True)
