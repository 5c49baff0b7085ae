"""Nanoseconds a step for every agent, on one core: python experiments/benchmarks/agents.py

The problem is 10 Bernoulli arms from 0.05 to 0.95 and 1,000 steps, except where a row says not.
"""

import numpy as np
from realistic import guess
from timing import step_seconds

from bandit_sim.agents import AGENTS

SMALLER = {"optimal": (2, 100), "gittins": (10, 200)}  # arms, horizon

if __name__ == "__main__":
    for name in AGENTS:
        arms, horizon = SMALLER.get(name, (10, 1000))
        environment = {"type": "bernoulli", "means": np.linspace(0.05, 0.95, arms)}
        config = {"environment": environment, "agents": [name]}
        runs = 50_000 // horizon  # a smaller study would not be compiled
        while (step := step_seconds(config, horizon, runs)) * horizon * runs < 0.4:
            runs *= 4
        note = f"  ({arms} arms, {horizon} steps)" if name in SMALLER else ""
        ratio = guess(config, horizon, runs) / (1e9 * step)
        print(f"{name:24}{1e9 * step:8,.0f}   `check` guesses {ratio:4.1f} times that{note}")
