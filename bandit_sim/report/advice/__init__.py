"""What to do, what that gains and what it costs, for a reader who knows no terms of art.

It opens the report, and closes the verdict. It claims a gain only where `inference/` shows one.
Its other figures describe the runs that were made.
"""

from bandit_sim.inference.series import Study
from bandit_sim.report.advice import choosing, searching, waiting
from bandit_sim.report.advice.parts import HEADINGS, Advice
from bandit_sim.report.waiting import is_waiting

__all__ = ["HEADINGS", "Advice", "advise"]


def advise(study: Study) -> Advice:
    if study.shortfall:
        return Advice()
    if search := study.manifest.tuning:
        return searching.advise(study, search)
    if any(map(is_waiting, study.series)):
        return waiting.advise(study)
    return choosing.advise(study)
