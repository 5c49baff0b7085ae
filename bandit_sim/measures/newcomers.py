"""How soon an agent finds a good newcomer: an arm that is best when it comes."""

import numpy as np

from bandit_sim.arrays import Floats
from bandit_sim.measures.record import Record

# It is found once it has had this many pulls within this many steps, and is still best.
FOUND_PULLS, FOUND_WITHIN = 15, 20


def count(record: Record, name: str = "good") -> Floats:
    return record["finds"][name][:, 0].astype(float)


def wait(record: Record) -> Floats:
    return _ratio(count(record, "waited"), count(record, "found"))


def never_found(record: Record) -> Floats:
    return 1 - _ratio(count(record, "found"), count(record))


def _ratio(tops: Floats, bottoms: Floats) -> Floats:
    return tops / np.where(bottoms > 0, bottoms, np.nan)
