"""The ways to find the probabilities of being best: python experiments/benchmarks/best_arm.py"""

import numpy as np
from timing import seconds

from bandit_sim.engine.compiler import native
from bandit_sim.engine.open_arms import AllArms
from bandit_sim.engine.streams import Stream
from bandit_sim.posteriors.best_arm.collocation import Collocation
from bandit_sim.posteriors.best_arm.quadrature import Quadrature
from bandit_sim.posteriors.best_arm.sampling import MonteCarlo
from bandit_sim.posteriors.best_arm.tables import BetaTables
from bandit_sim.posteriors.families.beta import BetaArms

COUNTS = np.array([[6, 4], [5, 7], [9, 3]])  # failures and successes
METHODS = {
    "adaptive quadrature": Quadrature.create,
    "collocation": lambda prior: Collocation.create(prior, Quadrature.create(prior), AllArms(3)),
    "tables": lambda prior: BetaTables.create(prior, 40, with_losses=True),
    "Monte Carlo": lambda prior: MonteCarlo(prior, np.zeros(3), np.zeros(3)),
}


def repeat(method, rng, times):
    for _ in range(times):
        method.compute(rng)


def microseconds(make, scale, times=2000):
    posterior = BetaArms(np.ones((3, 2)))
    method, rng = make(posterior), Stream.seeded()
    posterior.state[...] += scale * COUNTS
    native(repeat, method, rng, 1)
    return 1e6 * seconds(lambda: native(repeat, method, rng, times)) / times


if __name__ == "__main__":
    print(f"{'microseconds, on 3 arms':24}{'34 rewards':>12}{'340,000':>12}")
    for name, make in METHODS.items():
        many = "" if name == "tables" else f"{microseconds(make, 10_000):.2f}"
        print(f"{name:24}{microseconds(make, 1):12.2f}{many:>12}", flush=True)
