"""The look that all plots share."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import AutoLocator, FuncFormatter, LogLocator, NullLocator
from PIL import Image

from bandit_sim.errors import InputError
from bandit_sim.names import distinct, printable
from bandit_sim.posteriors.density_plots import as_text
from bandit_sim.report.formatting import PLOT_FORMATS

# Okabe and Ito's colours, which colour-blind readers can tell apart, less the faint yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
GREY = "#666666"
_DASHES = ("solid", (0, (6, 1.2)), (0, (2.5, 2)), (0, (5, 1.2, 1, 1.2)))
_MARKERS = "osD^vPX"
_SETTINGS = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # or each drawing would measure the axes to place the title
    "figure.dpi": 150,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "bandit-sim",
}
_FONT_SIZE = 9.5
_LETTER = 0.56 / 72  # the mean width of one, in inches for each point of its size


@contextmanager
def house_style(font_size: float | None = None) -> Iterator[None]:
    """Draw with our settings, and leave the caller's as they were."""
    size = font_size or _FONT_SIZE
    sizes = {"font.size": size, "figure.titlesize": font_size or 11.5, "lines.linewidth": size / 6}
    with style.context(["default", _SETTINGS, sizes]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


class Pens:
    """For each label, a colour, a dash and a text, the same in every plot. Lines that coincide
    both show. Colours come from the Matplotlib style in force, unless they are given."""

    def __init__(
        self,
        labels: Iterable[str] = (),
        colours: Mapping[str, str] | None = None,
        names: Mapping[str, str] | None = None,
    ) -> None:
        self.places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
        self.colours = colours or {}
        wanted = [(names or {}).get(label, label) for label in self.places]
        self.names = dict(zip(self.places, distinct(wanted, 70), strict=True))

    def place(self, label: str) -> int:
        return self.places.setdefault(label, len(self.places))

    def colour(self, label: str) -> str:
        cycle = rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
        return self.colours.get(label, cycle[self.place(label) % len(cycle)])

    def name(self, label: str) -> str:
        return self.names.get(label, label)

    def line(self, label: str) -> dict[str, Any]:
        dashes = _DASHES[self.place(label) % len(_DASHES)]
        text = label_text(self.name(label))
        return {"color": self.colour(label), "linestyle": dashes, "label": text}

    def marked(self, label: str) -> dict[str, Any]:
        marker = _MARKERS[self.place(label) % len(_MARKERS)]
        return {**self.line(label), "marker": marker, "markersize": 4.5}


def label_text(text: object, wrap: int = 0) -> str:
    """A user's words, as Matplotlib must be given them."""
    words = printable(text)
    return as_text(textwrap.fill(words, wrap) if wrap else words)


def letters_across(inches: float) -> int:
    return max(int(inches / (_LETTER * rcParams["font.size"])), 4)


def panel_letters(ax: Axes) -> int:
    """About how many letters fit across a panel, with its labels."""
    place = ax.get_subplotspec()
    return letters_across(
        ax.figure.bbox.width / ax.figure.dpi / (place.get_geometry()[1] if place else 1)
    )


class _RoomyTicks(AutoLocator):
    """Gives an axis that runs across fewer ticks, where their labels are long."""

    def __call__(self) -> Sequence[float]:
        axis: Any = self.axis
        ems = axis.axes.bbox.width / axis.figure.dpi * 72 / rcParams["font.size"]
        for bins in range(9, 1, -1):
            self.set_params(nbins=bins)
            ticks = super().__call__()
            letters = max(len(axis.get_major_formatter()(tick)) for tick in ticks)
            if (ticks[1] - ticks[0]) / np.ptp(axis.get_view_interval()) * ems > 0.6 * letters + 1:
                break
        return ticks


def ordinary_numbers(axis: Axis) -> None:
    """Ticks such as 20,000 and 0.001, on linear and log axes alike."""

    def tick(value: float, _: int) -> str:
        if 1e6 <= abs(value) < 1e12:
            return f"{value / 1e6:,.6g}M"
        if 1e4 <= value < 1e6 and axis.get_scale() == "log":
            return f"{value / 1e3:g}k"
        return f"{value + 0:,.10g}" if abs(value) >= 1e-4 else f"{value + 0:.3g}"

    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_locator(NullLocator())
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and high < 200 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif isinstance(axis, XAxis) and isinstance(axis.get_major_locator(), AutoLocator):
        axis.set_major_locator(_RoomyTicks())


def label_rows(ax: Axes, labels: list[str]) -> None:
    """Name the rows 0, 1, ... of a horizontal plot, from the top."""
    wrap = min(panel_letters(ax) * 2 // 5, 40)
    ax.set_yticks(range(len(labels)), [label_text(label, wrap) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(False, axis="y")


def new_figure(width: float, height: float, title: str, strong: bool = True) -> Figure:
    figure = Figure((width, height), layout="constrained")
    if title:
        letters = letters_across(width * (0.75 if strong else 0.95))
        look: dict[str, Any] = {"fontweight": "bold"} if strong else {"fontsize": "medium"}
        figure.suptitle(label_text(title, letters), x=0.012, horizontalalignment="left", **look)
    return figure


def legend_below(figure: Figure, grow: bool = True) -> None:
    """One legend for all panels, clear of their curves."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if not entries:
        return
    width, height = figure.get_size_inches()
    letters = letters_across(width)
    texts = [textwrap.fill(text, max(letters - 8, 8)) for text in entries]
    spacing = {"handlelength": 2.0, "columnspacing": 1.2, "handletextpad": 0.5, "borderpad": 0.1}
    canvas: Any = FigureCanvasAgg(figure)
    for lines in range(-(-len(texts) // 8), len(texts) + 1):
        columns = -(-len(texts) // lines)
        legend = figure.legend(
            [*entries.values()], texts, loc="outside lower center", ncols=columns, **spacing
        )
        if (
            columns == 1
            or legend.get_window_extent(canvas.get_renderer()).width < figure.bbox.width
        ):
            break
        legend.remove()
    if grow:
        figure.set_size_inches(width, height + rcParams["font.size"] / 45 * lines)


def render(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    if kind == "png":  # savefig would draw it twice
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        picture.save(content, "png", compress_level=3, dpi=(figure.dpi, figure.dpi))
    else:
        figure.savefig(
            content, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None}
        )
    return content.getvalue()


def save(figure: Figure, path: Path) -> None:
    if (kind := path.suffix.lower()[1:]) not in PLOT_FORMATS:
        raise InputError(f"{path}: end a plot's name with .png, .svg or .pdf")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(render(figure, kind))
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
