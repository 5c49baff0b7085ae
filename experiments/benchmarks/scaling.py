"""How time and memory grow with each size: python experiments/benchmarks/scaling.py

Each line is a whole `bandit-sim run` of Thompson sampling on two workers, with start-up, storage
and plots. One arm has mean 0.5 and the rest 0.4. It needs Linux, for the peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import yaml

CASES = {  # arms, horizon, runs, and the rows of a table of ten-arm tests, if there is one
    "runs": [(10, 1000, runs, 0) for runs in (10**4, 10**5, 10**6)],
    "horizon": [(100, horizon, 100, 0) for horizon in (10**4, 10**6, 10**7)],
    "arms": [(arms, 10**5, 20, 0) for arms in (10**2, 10**3, 10**4)],
    "table rows": [(10, 1000, 1000, rows) for rows in (10**4, 10**5, 10**6)],
}


def measure(arms, horizon, runs, rows):
    environment = {"type": "bernoulli", "means": [0.5, f"{arms - 1} x 0.4"]}
    with tempfile.TemporaryDirectory() as folder:
        if rows:
            successes = np.random.default_rng(0).integers(1000, size=rows)
            with Path(folder, "t.csv").open("w") as file:
                file.write("test,s,n\n")
                file.writelines(f"{row // arms},{s},1000\n" for row, s in enumerate(successes))
            columns = {"successes": "s", "trials": "n", "group": "test"}
            environment = {"type": "table", "file": "t.csv", **columns}
        config = {
            "horizon": horizon,
            "runs": runs,
            "environment": environment,
            "agents": "thompson",
        }
        Path(folder, "a.yaml").write_text(yaml.dump(config))
        command = [sys.executable, "-m", "bandit_sim", "run", "a.yaml", "--workers", "2"]
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(process.stdout.read().decode())
        return time.perf_counter() - start, usage.ru_maxrss / 1000


if __name__ == "__main__":
    measure(10, 10, 1, 0), measure(10, 10, 1, 10)  # to compile
    print(
        f"{'growing':12}{'arms':>8}{'horizon':>12}{'runs':>11}{'rows':>11}{'seconds':>9}{'MB':>7}"
    )
    for name, cases in CASES.items():
        for arms, horizon, runs, rows in cases:
            seconds, megabytes = measure(arms, horizon, runs, rows)
            sizes = f"{arms:8,}{horizon:12,}{runs:11,}{rows:11,}"
            print(f"{name:12}{sizes}{seconds:9.1f}{megabytes:7,.0f}", flush=True)
