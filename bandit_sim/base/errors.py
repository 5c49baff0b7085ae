"""What can go wrong, as callers see it."""

import sysconfig
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from bandit_sim.base.text import printable


class InputError(ValueError):
    """A config, table, plug-in or folder cannot be used. The message says where, and the fix.

    >>> from bandit_sim import InputError, make_agent
    >>> try:
    ...     make_agent("tompson", 2, seed=0)
    ... except InputError as error:
    ...     print("did you mean `thompson`?" in str(error))
    True
    """


class RunError(RuntimeError):
    """A run broke, or its results could not be stored.

    >>> from bandit_sim import RunError, register_agent, run
    >>> @register_agent("lost")
    ... class Lost:
    ...     def select(self, rng): return 7
    ...     def update(self, arm, reward): ...
    >>> arms = {"type": "bernoulli", "means": [0.2, 0.8]}
    >>> try:
    ...     run({"horizon": 5, "runs": 1, "environment": arms, "agents": ["lost"]})
    ... except RunError as error:
    ...     print("an arm outside" in str(error))
    True
    """


class DataWarning(UserWarning):
    """The answer stands, but the data behind it deserve a second look.

    >>> import warnings
    >>> from bandit_sim import DataWarning, run
    >>> late = {"horizon": 5, "runs": 1, "agents": ["uniform"], "feedback": {"delay": 9}}
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     _ = run(late | {"environment": {"type": "bernoulli", "arms": 2}}, compiled=False)
    >>> caught[0].category is DataWarning
    True
    """


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower()[:100], by_lower_case, n=1):
        return f"did you mean `{shorten(by_lower_case[close[0]], 120)}`?"
    names = [shorten(name) for name in by_lower_case.values()]
    return "choose from " + ", ".join(names[:25]) + (", ..." if len(names) > 25 else "")


def shorten(value: object, width: int = 40) -> str:
    """A user's value on one line of bounded length."""
    text = printable(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def is_users_file(name: str) -> bool:
    """Whether code is the user's own, rather than Python's, a library's or ours."""
    path, libraries = Path(name), [Path(__file__).parents[1]]
    libraries += [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib")]
    is_installed = bool({"site-packages", "dist-packages"} & set(path.parts))
    is_installed |= any(map(path.is_relative_to, libraries))
    return not (is_installed or name.startswith(("<frozen", "<string>")))


def users_line(error: BaseException) -> str:
    """`file:line: ` for the last line of the user's own code that an error passed, if any."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_users_file(frame.filename)]
    return f"{own[-1].filename}:{own[-1].lineno}: " if own else ""
