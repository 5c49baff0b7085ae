"""One study following another in a folder. Nothing finished is lost unless the user says so."""

from collections.abc import Callable

from bandit_sim.base.errors import InputError, shorten
from bandit_sim.studies.storage.folder import Folder
from bandit_sim.studies.storage.manifest import JobEntry, Manifest, TuningEntry

CHOICE = "choose another folder with --out, or pass --overwrite"
_CHANGES = {  # in the order in which one may cause the next
    "horizon": "the horizon has changed",
    "method": "the method has changed",
    "tasks": "`tasks` has changed",
    "seed": "the seed has changed",
    "feedback": "`feedback` has changed",
    "stop": "the stopping rule has changed",
    "checkpoints": "`checkpoints` has changed",
    "environment": "the environment has changed",
    "agent": "its settings have changed",
    "measures": "a measure of your own is new, changed or missing",
    "plug-in": "its plug-in has changed",
}


def succeed(
    folder: Folder, manifest: Manifest, overwrite: bool, compute: Callable[[Manifest], Manifest]
) -> Manifest:
    """Make this the folder's study, and `compute` its blocks. That gives the final manifest, which
    may have needed fewer runs. The caller holds the lock."""
    if not overwrite:
        extends = check_room(folder, manifest)
        tuning = manifest.tuning or _earlier_search(folder)
        manifest = manifest.model_copy(update={"extends": extends, "tuning": tuning})
    folder.put_manifest(manifest)
    final = compute(manifest).model_copy(update={"extends": {}})
    if final != manifest:
        folder.put_manifest(final)
    _prune(folder, final, overwrite)
    return final


def check_room(folder: Folder, manifest: Manifest) -> dict[str, int]:
    """The runs that the folder holds, by key. It refuses a study that would leave any out.

    What an interrupted extension added does not count, so the earlier command still works. Those
    blocks stay on disk, for when the extension is tried again.
    """
    if folder.is_empty:
        return {}
    if not folder.has_manifest:
        raise InputError(f"{folder.path}: this folder holds other files; {CHOICE}")
    old, wanted = folder.manifest(), _runs_by_key(manifest)
    held = old.extends or {
        key: _stored(folder, key, runs) for key, runs in _runs_by_key(old).items()
    }
    for entry in old.entries:
        runs = held.get(entry.key, 0)
        if runs > wanted.get(entry.key, 0):
            reason = f"it has {runs:,} runs there, which is more"
            if entry.key not in wanted:
                reason = _why_not_reused(entry, old, manifest)
            raise InputError(
                f"{folder.path}: this run would lose the results of `{shorten(entry.agent)}` "
                f"({reason}); {CHOICE}"
            )
    if old.tuning and not _tuned(old, old.tuning.agent) <= _tuned(manifest, old.tuning.agent):
        raise InputError(
            f"{folder.path}: this run would lose the search that found "
            f"`{shorten(old.tuning.agent)}`; keep that agent and its name, or {CHOICE}"
        )
    return {key: runs for key, runs in held.items() if runs}


def _earlier_search(folder: Folder) -> TuningEntry | None:
    return folder.manifest().tuning if folder.has_manifest else None


def _tuned(manifest: Manifest, agent: str) -> set[str]:
    return {entry.key for entry in manifest.entries if entry.agent == agent}


def _runs_by_key(manifest: Manifest) -> dict[str, int]:
    by_size = sorted(manifest.entries, key=lambda entry: entry.runs)
    return {entry.key: entry.runs for entry in by_size}


def _stored(folder: Folder, key: str, planned: int) -> int:
    return max((runs.stop for runs in folder.ranges(key) if runs.stop <= planned), default=0)


def _why_not_reused(entry: JobEntry, old: Manifest, new: Manifest) -> str:
    if entry.depends_on["version"] != new.entries[0].depends_on["version"]:
        return f"bandit-sim {old.versions['bandit-sim']} made them, and its runs cannot be added to"
    namesakes = [other for other in new.entries if other.agent == entry.agent]
    if not namesakes:
        return "the config no longer has that agent"
    swept = old.scenarios[entry.scenario].swept | entry.swept
    for other in namesakes:
        its_own = new.scenarios[other.scenario].swept | other.swept
        if all(its_own.get(key, value) == value for key, value in swept.items()):
            changed = (
                name
                for name in _CHANGES
                if entry.depends_on.get(name) != other.depends_on.get(name)
            )
            edited = [file for file, sha in old.inputs.items() if new.inputs.get(file, sha) != sha]
            return "; ".join([_CHANGES[next(changed)], *(f"{file} is edited" for file in edited)])
    values = ", ".join(f"{key}={shorten(value)}" for key, value in swept.items())
    return f"the sweep no longer has {values}"


def _prune(folder: Folder, manifest: Manifest, overwrite: bool) -> None:
    """Delete the blocks that a longer one has replaced or, to overwrite, all that are not used."""
    used = {(entry.key, runs) for entry in manifest.entries for runs in entry.blocks}
    ends = {(key, runs.start): runs.stop for key, runs in used}
    for key in folder.job_keys():
        for runs in folder.ranges(key):
            is_replaced = runs.stop < ends.get((key, runs.start), 0)
            if (key, runs) not in used and (overwrite or is_replaced):
                folder.remove(key, runs)
