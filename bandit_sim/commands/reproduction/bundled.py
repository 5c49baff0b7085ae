"""The reproductions that come with the package."""

from collections.abc import Sequence
from pathlib import Path

from bandit_sim.base.errors import InputError, shorten, suggest

_IN_WHEEL = Path(__file__).parent / "papers"
_IN_CHECKOUT = Path(__file__).parents[3] / "experiments" / "papers"


def find(names: Sequence[str]) -> list[Path]:
    """Find what each name stands for: a path, a reproduction, or all that begin with it. For none,
    all."""
    folder = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
    known = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    paths: list[Path] = []
    for name in names or known:
        word = name.lower()
        if word in known:
            paths.append(known[word])
        elif (Path(name) / "config.yaml").is_file():
            paths.append(Path(name) / "config.yaml")
        elif Path(name).is_file() or word.endswith((".yaml", ".yml")):
            paths.append(Path(name))
        elif family := [path for stem, path in known.items() if stem.startswith(word)]:
            paths += family
        else:
            raise InputError(f"no reproduction `{shorten(name)}`; {suggest(name, known)}")
    return list(dict.fromkeys(paths))
