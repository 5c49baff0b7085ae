"""Finding an agent or an arm by the name that a user types."""

from collections.abc import Sequence

from bandit_sim.errors import shorten, suggest
from bandit_sim.inputs.document import keyword
from bandit_sim.inputs.settings import mistake


def find_label(wanted: str, labels: Sequence[str], kinds: str = "agent") -> str:
    """The label as the tables spell it. Case, spaces and thousands separators do not matter."""
    for spelling in (str, lambda text: keyword(text).replace("_", "").replace(",", "")):
        for label in labels:
            if spelling(label) == spelling(wanted):
                return label
    raise mistake(f"no {kinds} is called `{shorten(wanted, 80)}`; {suggest(wanted, labels)}")


def find_arm(wanted: str, arms: int, labels: Sequence[str]) -> int:
    """Find an arm by its name, if arms have any, or else by its number."""
    for names, name in ((labels, wanted), ([*map(keyword, labels)], keyword(wanted))):
        if (count := names.count(name)) > 1:
            raise mistake(f"{count} arms are called `{shorten(wanted)}`; give its number, from 0")
        if count:
            return names.index(name)
    if wanted.isdecimal() and int(wanted) < arms:
        return int(wanted)
    advice = f"give a number from 0 to {arms - 1}, or give the environment `names`"
    raise mistake(
        f"there is no arm `{shorten(wanted)}`; {suggest(wanted, labels) if labels else advice}"
    )
