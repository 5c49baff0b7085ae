"""Sharing among the cores some work that holds Python's lock: compiling, importing and drawing.

The work is done by copies of this process, so it must have no effect in memory that matters.
Copies only save time. Whatever they cannot do is done here, where its error can be raised.
"""

import ctypes
import mmap
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Later = Callable[[], R]  # waits for a result

_SET_PARENT_DEATH_SIGNAL = 1  # an option of Linux's prctl


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """Forking is safe only on Linux, and only if no other thread could be holding a lock. The
    system is asked, since Python does not know of a library's own threads."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    return False


def forked_map(work: Callable[[T], R], items: Sequence[T], processes: int) -> list[R]:
    """This process takes items from the front, and copies of it from the back."""
    done: dict[int, R] = {}

    def take(places: Iterable[int]) -> dict[int, R]:
        """There is no lock. At worst, two processes do one item."""
        for place in places:
            if not is_taken[place]:
                is_taken[place] = True
                done[place] = work(items[place])
        return done

    with ExitStack() as copies:
        pipes, places = list[Connection](), range(len(items))
        with suppress(Exception):  # the system may refuse the shared memory, or a copy
            for _ in range(min(processes, len(items)) - 1 if can_fork() else 0):
                if not pipes:
                    is_taken = copies.enter_context(mmap.mmap(-1, len(items)))
                pipes.append(copies.enter_context(_copy(lambda to: to.send(take(places[::-1])))))
        if pipes:
            take(places)
        for pipe in pipes:
            with suppress(EOFError, OSError):
                done |= pipe.recv()
    return [done[place] if place in done else work(item) for place, item in enumerate(items)]


@contextmanager
def standing_by(
    get_ready: Callable[[], object], work: Callable[[T], R], processes: int
) -> Iterator[Callable[[T], Later[R]]]:
    """A copy gets ready now. Gives a function that sets it to work on one item."""

    def serve(pipe: Connection) -> None:
        get_ready()
        pipe.send(work(pipe.recv()))

    def start(item: T) -> Later[R]:
        def result() -> R:
            with suppress(EOFError, OSError):
                return pipes[0].recv()
            return work(item)

        with suppress(Exception):  # there is no copy, or the item cannot be pickled
            pipes[0].send(item)
            return result
        return lambda: work(item)

    with ExitStack() as copies:
        pipes = []
        if processes > 1 and can_fork():
            with suppress(Exception):  # the system may refuse
                pipes.append(copies.enter_context(_copy(serve)))
        yield start


@contextmanager
def _copy(serve: Callable[[Connection], None]) -> Iterator[Connection]:
    """Start a copy of this process, and give a pipe to it."""
    parent, (ours, theirs) = os.getpid(), Pipe()
    with ours:
        with theirs:
            child = os.fork()
            if child == 0:
                _live_as_a_copy(parent, lambda: serve(theirs))
        try:
            yield ours
        finally:
            with suppress(OSError):  # a host that ignores SIGCHLD has let it go already
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _live_as_a_copy(parent: int, serve: Callable[[], None]) -> NoReturn:
    """Serve, and then exit. The system kills the copy if its parent ends first."""
    try:
        is_tied = ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL) == 0
        if is_tied and os.getppid() == parent:
            serve()
    finally:
        os._exit(0)
