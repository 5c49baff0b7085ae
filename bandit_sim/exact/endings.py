"""From the ways in which a run can end to the table of measures.

Each way becomes one row of a record, with a probability. The measures then read it as they would
a simulated run.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bandit_sim.agents.wrappers.stopping import Outcome
from bandit_sim.arrays import Floats, Ints
from bandit_sim.engine.ledger import Totals
from bandit_sim.exact.truth import DrawnRates, Fixed, Sums
from bandit_sim.measures import table
from bandit_sim.measures.record import Record
from bandit_sim.measures.statistics import ExactDistribution
from bandit_sim.simulation.job import Job
from bandit_sim.stopping.decisions import BEST


class Ending(NamedTuple):
    """The runs that end their test at one step, on one arm."""

    step: int
    arm: int
    by_rule: bool
    pulls: Ints  # by slab, up to that step
    sums: Sums

    def pulls_at(self, step: int) -> Ints:
        return self.pulls + (step - self.step) * (np.arange(self.pulls.shape[1]) == self.arm)


def laws_of_measures(
    endings: Iterable[Ending], job: Job, truth: Fixed | DrawnRates
) -> dict[str, ExactDistribution]:
    """A row's rewards, and its gaps if the arms are drawn, are only means. So the law of a measure
    of those has the right mean, but too little spread."""
    pieces: dict[str, list[ExactDistribution]] = {}
    for ending in endings:
        record, masses = _record(ending, job, truth)
        for measure in table.MEASURES:
            if measure.can_be_exact and record.has(*measure.needs):
                law = ExactDistribution.of(np.array(measure.by_run(record), float), masses)
                pieces.setdefault(measure.name, []).append(law)
    return {
        name: ExactDistribution.of(*np.concatenate(laws, axis=1)) for name, laws in pieces.items()
    }


def _record(ending: Ending, job: Job, truth: Fixed | DrawnRates) -> tuple[Record, Floats]:
    masses, gaps = truth.cases(ending.sums)
    slabs, cases = np.nonzero(masses)
    gaps, paid = gaps[slabs, cases], ending.sums.paid[slabs] / ending.sums.mass[slabs, None]
    pulls = ending.pulls_at(job.problem.horizon)[slabs]
    totals = Totals.array_of(len(slabs))
    for name, by_arm in (("regret", gaps), ("reward", paid), ("best_pulls", gaps == 0)):
        totals[name] = (pulls * by_arm).sum(axis=1)
    standing = np.broadcast_to(np.arange(job.problem.arms) == ending.arm, pulls.shape)
    finals = {"curves": totals[:, None], "pulls": pulls, "gaps": gaps, "standing": standing}
    if job.stop:
        outcome = Outcome.array_of(len(slabs))
        if ending.by_rule:
            outcome["step"], outcome["decision"], outcome["arm"] = ending.step, BEST, ending.arm
        finals |= {"stop": outcome[:, None], "stop_gaps": gaps, "stop_pulls": ending.pulls[slabs]}
        finals["stop_rewards"] = ending.pulls[slabs] * paid
    return job.record(np.arange(len(slabs)), finals), masses[slabs, cases]
