"""The command line: running one command, and turning its outcome into an exit status."""

import gc
import os
import sys
import warnings
from typing import Any

from bandit_sim.base.errors import DataWarning, InputError, RunError
from bandit_sim.cli.commands import FAILED, app, say
from bandit_sim.engine.stack import on_a_roomy_stack

BAD_INPUT, INTERRUPTED = 2, 130


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def execute(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", DataWarning)
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="bandit-sim")
        except SystemExit as done:
            return int(done.code or 0)
        except InputError as error:
            say(error)
            return BAD_INPUT
        except OSError as error:
            say(f"{error.filename or 'bandit-sim'}: {error.strerror or error}")
            return BAD_INPUT
        except RunError as error:
            say(error)
        except MemoryError:
            say("out of memory; use fewer runs, arms or workers")
    return FAILED


def main() -> None:
    # These libraries would start threads that we have no use for, and that rule out forking.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage; this saves a second
    for stream in sys.stdout, sys.stderr:  # Windows would give a pipe or a file its code page
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]
    status = on_a_roomy_stack(lambda: execute(sys.argv[1:]))
    gc.freeze()
    if status == INTERRUPTED:
        say("\nInterrupted. Any finished runs are stored, and the same command goes on from there.")
        os._exit(status)  # an orderly exit would wait for any thread that is compiling
    sys.exit(status)
