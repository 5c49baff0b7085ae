"""The package's own source files, as they were when this process began to import them."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]

_NEVER_COMPILED = {"cli", "commands", "findings", "live", "report", "studies", "tables"}
_COMPILED_CODE = re.compile(r"\n@(compiled|agent_part|hook)\b")
_IMPORT = re.compile(r"\nfrom bandit_sim\.([\w.]+) import (\([^)]*|.*)")
_CONSTANT = re.compile(r"\b[A-Z][A-Z_0-9]*\b")


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


_AT_IMPORT = {
    path: _stamp(path)
    for path in sorted(PACKAGE.rglob("*.py"))
    if path.relative_to(PACKAGE).parts[0] not in _NEVER_COMPILED and path.is_file()
}


@cache
def compiled_files() -> dict[Path, str]:
    """Give the text of the engine, of each file with compiled code, and of each from which one of
    those takes a constant."""
    texts = {path: path.read_text("utf-8") for path in _AT_IMPORT}
    found = {
        path
        for path, text in texts.items()
        if path.parent.name == "engine" or _COMPILED_CODE.search(text)
    }
    for module, names in [one for path in found for one in _IMPORT.findall(texts[path])]:
        if _CONSTANT.search(names):
            place = PACKAGE.joinpath(*module.split("."))
            found |= {place.with_suffix(".py"), place / "__init__.py"}
    return {path: text for path, text in texts.items() if path in found}


def source_digest() -> str | None:
    """A hash of the source that machine code is made from. None if a file has been touched since
    the import, because the code in memory may then be other than that on disk."""
    texts = compiled_files()
    if any(_stamp(path) != _AT_IMPORT[path] for path in texts):
        return None
    return hashlib.sha256("".join(texts.values()).encode()).hexdigest()[:16]
