"""Marking what a part has learnt, so that an agent that is held by hand can be saved.

    pulls: Annotated[Floats, Saved("pulls", high=STEPS)]

A field with no mark is a setting, a cache or scratch. A part that must check or rebuild something
once its fields are loaded has a method `after_loading(steps)`, which raises ValueError on damage.
One that must first settle a cache has `before_saving()`. One that counts pulls has
`count_results(by_arm)`, since a live agent may be given results that it never chose.
"""

from typing import NamedTuple

STEPS, LAST_ARM = "steps", "last arm"  # bounds that depend on the agent


class Saved(NamedTuple):
    name: str  # which is part of the saved format. On a part, it goes before its fields' names
    low: float = 0
    high: float | str = 1e300
