"""Manifests and blocks of earlier formats, brought up to date as they are read."""

from typing import Any

import numpy as np

from bandit_sim.simulation.measures.blocks import Block

_Data = dict[str, Any]


def migrate(manifest: _Data) -> _Data:
    if manifest["format"] == 1:
        manifest = _from_format_1(manifest)
    if manifest["format"] == 2:  # format 3 only adds objectives, and fields that have defaults
        manifest = manifest | {"format": 3}
    return manifest


def _from_format_1(manifest: _Data) -> _Data:
    """Format 1 had a flag in place of an objective, and did not say what a key was made from."""
    objectives = {
        True: {"measure": "reward_rate", "best": "highest", "per_step": True},
        False: {"measure": "regret", "best": "lowest"},
    }
    scenarios = [one | {"objective": objectives[one["is_replay"]]} for one in manifest["scenarios"]]
    entries = [entry | {"depends_on": {"version": "1"}} for entry in manifest["entries"]]
    return manifest | {"format": 2, "scenarios": scenarios, "entries": entries}


def migrate_block(block: Block) -> Block:
    """In format 1 every stop declared a winner, and a block told only if that was a worse arm."""
    if "run.wrong" not in block or "run.false_winner" in block:
        return block
    stopped = np.isfinite(block["run.stop_step"])
    is_false = block["run.wrong"].astype(bool) if block["run.regret"].any() else stopped
    never = np.zeros_like(stopped)
    return block | {
        "run.winner": stopped,
        "run.true_winner": stopped & ~is_false,
        "run.false_winner": is_false,
        "run.equivalent": never,
        "run.futile": never,
    }
