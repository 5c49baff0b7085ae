"""The files that are drawn from a study's blocks, and can always be drawn again."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

from bandit_sim.base.errors import InputError, suggest
from bandit_sim.report.formatting import PLOT_FORMATS, to_csv
from bandit_sim.report.results import Results
from bandit_sim.studies.config.figures import PLOTS
from bandit_sim.studies.execution.forks import Later, standing_by
from bandit_sim.studies.storage.folder import Files, Folder, is_among
from bandit_sim.studies.storage.manifest import Manifest

Plots = dict[str, dict[str, bytes]]  # by name, and then by format

CONFIG = "config.yaml"
_TABLES = ("summary", "runs", "curves", "arms", "comparisons")
_OCCASIONAL_TABLES = ("across", "stops", "tasks", "candidates", "published")
_OTHERS = ("tables.md", "tables.tex", "report.html")


def check_formats(formats: Iterable[str]) -> list[str]:
    """PNG, which the page embeds, and any others asked for."""
    words = [formats] if isinstance(formats, str) else formats
    kinds = [kind.strip().lower() for word in words for kind in word.split(",")]
    for kind in kinds:
        if kind not in PLOT_FORMATS:
            raise InputError(f"no plot format `{kind}`; {suggest(kind, PLOT_FORMATS)}")
    return list(dict.fromkeys(["png", *kinds]))


def write_files(
    results: Results, folder: Folder, formats: list[str], processes: int, others: Files
) -> None:
    with drawing_files(formats, processes) as start:
        folder.put({**others, **start(results)()})


@contextmanager
def drawing_files(
    formats: list[str], processes: int
) -> Iterator[Callable[[Results], Later[Files]]]:
    """Load Matplotlib in another process while the results are computed. This yields a function
    that starts the plots of some results, and returns a second function, which gives all the
    files."""

    def draw(results: Results) -> Plots:
        return draw_plots(results, formats, processes)

    with standing_by(_load_matplotlib, draw, processes) as start:
        yield lambda results: partial(_all_files, results, start(results))


def published_files(results: Results, formats: list[str]) -> Files:
    """Give only the table and the plot of published values."""
    plots = draw_plots(results, formats, 1, ["published"])
    return {"published.csv": to_csv(results.published), **_plot_files(plots)}


def _all_files(results: Results, drawn: Later[Plots]) -> Files:
    from bandit_sim.report.page import page

    names = [*_TABLES, *(name for name in _OCCASIONAL_TABLES if len(getattr(results, name)))]
    files = {f"{name}.csv": to_csv(getattr(results, name)) for name in names}
    files |= {"tables.md": results.to_markdown(), "tables.tex": results.to_latex()}
    plots = drawn()
    pictures = {name: plot["png"] for name, plot in plots.items()}
    files["report.html"] = page(results._study, results._displays, pictures)
    return {**files, **_plot_files(plots)}


def _plot_files(plots: Plots) -> Files:
    return {f"{name}.{kind}": plot[kind] for name, plot in plots.items() for kind in plot}


def _load_matplotlib() -> None:
    import_module("bandit_sim.report.plots.drawing")


def draw_plots(
    results: Results, formats: list[str], processes: int, names: Sequence[str] = ()
) -> Plots:
    from bandit_sim.report.plots import drawing

    view = results._view({})
    return drawing.draw_plots(view, formats, processes, names or drawing.chosen_plots(view))


def claim_files(folder: Folder, manifest: Manifest, inputs: Sequence[Path]) -> None:
    """Refuse now, and not after the runs, a study whose tables would replace a user's file."""
    folder.check_manifest_is_ours()
    list_earlier_files(folder)
    is_due = {
        "across.csv": len(manifest.scenarios) > 1,
        "stops.csv": any(entry.rules for entry in manifest.entries),
        "tasks.csv": any(scenario.tasks > 1 for scenario in manifest.scenarios),
        "published.csv": manifest.paper,
        # A results folder's own config may be edited, and run again.
        CONFIG: not (folder.has_manifest and is_among(folder.path / CONFIG, inputs)),
    }
    names = *(f"{table}.csv" for table in _TABLES), *_OTHERS, *filter(is_due.get, is_due)
    folder.own_files.check_free(names, inputs)


def list_earlier_files(folder: Folder) -> None:
    """Releases before 2.0 kept no list of their files. Theirs are those that the study has."""
    if folder.own_files.list.exists() or not folder.has_sound_manifest:
        return
    with warnings.catch_warnings(action="ignore"):
        results = Results(manifest := folder.manifest(), folder)
    plots = [f"{name}.{kind}" for name in results.figures for kind in PLOT_FORMATS]
    starts = dict.fromkeys([*_OTHERS, *plots, *(["best.yaml"] if manifest.tuning else [])], "")
    for name in (*_TABLES, *_OCCASIONAL_TABLES):
        if len(table := getattr(results, name)) or name in _TABLES:
            starts[f"{name}.csv"] = to_csv(table.iloc[:0, :1]).strip()
    for name, start in starts.items():
        path = folder.path / name
        if path.is_file() and (content := path.read_bytes()).startswith(start.encode()):
            folder.own_files.add(name, content)
    folder.own_files.add(CONFIG, manifest.config_text.encode())


def renewal(folder: Folder, manifest: Manifest, inputs: Sequence[Path]) -> Files:
    """Give a study's config, and None for all that may have been drawn from an earlier study."""
    names = [f"{name}.{kind}" for name in PLOTS for kind in PLOT_FORMATS]
    names += [*(f"{table}.csv" for table in _TABLES + _OCCASIONAL_TABLES), *_OTHERS]
    names += [] if manifest.tuning else ["best.yaml"]  # which only `tune` can write again
    outdated = {name: None for name in names if not is_among(folder.path / name, inputs)}
    is_edited = CONFIG not in folder.own_files and is_among(folder.path / CONFIG, inputs)
    return outdated if is_edited else {**outdated, CONFIG: manifest.config_text}


def has_earlier_files(folder: Folder, manifest: Manifest) -> bool:
    """Whether the study was cut short before it could replace the files of the one before."""
    config = folder.path / CONFIG
    return CONFIG in folder.own_files and config.read_bytes() != manifest.config_text.encode()
