"""What a Dask worker is asked to do. The scheduler imports this file too, in order to read its
tasks, so the heavy imports wait until a task runs."""

from typing import Any

_playing: dict[str, dict[int, Any]] = {}  # by study, the controls of the blocks in progress


def play(study: str, packed: bytes, runs: range, compiled: bool) -> dict[str, Any]:
    from bandit_sim.engine.loop import Control
    from bandit_sim.studies.execution.packing import simulate_packed

    control, playing = Control.create(), _playing.setdefault(study, {})
    playing[id(control)] = control
    try:
        return simulate_packed(packed, runs, compiled, control)
    finally:
        del playing[id(control)]


def call_off(study: str) -> None:
    for control in list(_playing.pop(study, {}).values()):
        control.cancelled = True
