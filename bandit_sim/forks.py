"""Sharing among the cores some work that holds Python's lock: compiling, importing and drawing.

The work is done by copies of this process, so it must have no effect in memory that matters.
Whatever a copy fails to do is done here, where its error can be raised.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Later = Callable[[], R]  # waits for a result


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """It is safe only on Linux, and only if no other thread could be holding a lock."""
    is_alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and is_alone


def forked_map(work: Callable[[T], R], items: Sequence[T], processes: int) -> list[R]:
    """This process takes items from the front, and copies of it from the back."""
    helpers = min(processes, len(items)) - 1 if can_fork() else 0
    if helpers < 1:
        return [work(item) for item in items]
    ends: Any = multiprocessing.get_context("fork").Array("q", [0, len(items)])

    def take(from_front: bool) -> dict[int, R]:
        done: dict[int, R] = {}
        while True:
            with ends.get_lock():
                left = range(*ends)
                if not left:
                    return done
                place, left = (left[0], left[1:]) if from_front else (left[-1], left[:-1])
                ends[:] = left.start, left.stop
            done[place] = work(items[place])

    with ExitStack() as copies:
        pipes = [
            copies.enter_context(_copy(lambda pipe: pipe.send(take(from_front=False))))
            for _ in range(helpers)
        ]
        done = take(from_front=True)
        for pipe in pipes:
            with suppress(EOFError):
                done |= pipe.recv()
    return [done[place] if place in done else work(item) for place, item in enumerate(items)]


@contextmanager
def standing_by(
    get_ready: Callable[[], object], work: Callable[[T], R]
) -> Iterator[Callable[[T], Later[R]]]:
    """A copy gets ready now. Gives a function that sets it to work on one item."""
    if all_cores() == 1 or not can_fork():
        yield lambda item: lambda: work(item)
        return

    def serve(pipe: Connection) -> None:
        get_ready()
        pipe.send(work(pipe.recv()))

    def start(item: T) -> Later[R]:
        def result() -> R:
            with suppress(EOFError, OSError):
                return pipe.recv()
            return work(item)

        try:
            pipe.send(item)
        except Exception:  # the copy has died, or the item cannot be pickled
            return lambda: work(item)
        return result

    with _copy(serve) as pipe:
        yield start


@contextmanager
def _copy(serve: Callable[[Connection], None]) -> Iterator[Connection]:
    """A copy of this process, and a pipe to it."""
    ours, theirs = multiprocessing.Pipe()

    def main() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        ours.close()  # so that it learns if this process dies
        with suppress(Exception):
            serve(theirs)

    process = multiprocessing.get_context("fork").Process(target=main)
    with ours:
        with theirs:
            process.start()
        try:
            yield ours
        finally:
            process.kill()
            process.join()
