"""The package's own source files, as they were when this process began to import them."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parents[1]

_NEVER_COMPILED = {"cli", "commands", "findings", "live", "report", "studies", "tables"}


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


_AT_IMPORT = {
    path: _stamp(path)
    for path in sorted(PACKAGE.rglob("*.py"))
    if path.relative_to(PACKAGE).parts[0] not in _NEVER_COMPILED and path.is_file()
}


def source_digest() -> str | None:
    """A hash of the source that machine code is made from. None if a file has been touched since
    the import, because the code in memory may then be other than that on disk."""
    digest = hashlib.sha256()
    for path, stamp in _AT_IMPORT.items():
        digest.update(path.read_bytes())
        if _stamp(path) != stamp:
            return None
    return digest.hexdigest()[:16]
