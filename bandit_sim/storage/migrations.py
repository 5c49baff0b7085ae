"""Manifests of earlier formats, brought up to date as they are read. Blocks need no change."""

from typing import Any

Data = dict[str, Any]


def migrate(manifest: Data) -> Data:
    if manifest["format"] == 1:
        manifest = _from_format_1(manifest)
    if manifest["format"] == 2:  # format 3 only adds objectives, and fields that have defaults
        manifest = manifest | {"format": 3}
    return manifest


def _from_format_1(manifest: Data) -> Data:
    """Format 1 had a flag in place of an objective, and did not say what a key was made from."""
    objectives = {
        True: {"measure": "reward_rate", "best": "highest", "per_step": True},
        False: {"measure": "regret", "best": "lowest"},
    }
    scenarios = [one | {"objective": objectives[one["is_replay"]]} for one in manifest["scenarios"]]
    entries = [entry | {"depends_on": {"version": "1"}} for entry in manifest["entries"]]
    return manifest | {"format": 2, "scenarios": scenarios, "entries": entries}
