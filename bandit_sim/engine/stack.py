"""Making deeply nested Python calls cheaper.

CPython keeps its frames in chunks of 16 kB. It asks the system for a chunk whenever a call passes
the end of one, and gives that back on return. For a compiler, that can be a tenth of its time.
A large frame gets a chunk of twice its size, in which all deeper frames then fit.
"""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def on_a_roomy_stack(work: Callable[[], T]) -> T:
    return work()


on_a_roomy_stack.__code__ = on_a_roomy_stack.__code__.replace(co_stacksize=1 << 17)
