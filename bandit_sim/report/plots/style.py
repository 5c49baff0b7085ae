"""The look that all plots share."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rcParams, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.rcsetup import cycler
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from bandit_sim.base.errors import DataWarning, InputError
from bandit_sim.base.text import distinct, printable
from bandit_sim.posteriors.density_plots import as_text
from bandit_sim.report.formatting import PLOT_FORMATS
from bandit_sim.studies.config.figures import has_font
from bandit_sim.studies.naming import Naming, plain_formula

# Okabe and Ito's colours, which colour-blind readers can tell apart, less the faint yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
GREY = "#666666"
# With these, lines and bars differ in greyscale too.
DASHES = (
    "solid",
    (0, (5, 1.5)),
    (0, (1, 1.2)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (2.4, 2.4)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (1, 1, 1, 3.5)),
)
MARKERS = "osD^vPX"
HATCHES = ("", "////", "....", "\\" * 4, "xxxx", "||||", "----")
NARROW = 5.5  # inches; a figure below this is set as for one column of a paper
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
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "bandit-sim",
    "text.hinting": "no_hinting",  # which is quicker, and makes little difference at this dpi
}
_NARROW_SETTINGS = {
    "axes.labelpad": 2,
    "axes.titlepad": 3,
    "figure.constrained_layout.h_pad": 0.02,
    "figure.constrained_layout.w_pad": 0.02,
    "lines.markersize": 4,
    **{f"{axis}tick.major.{key}": 2 for axis in "xy" for key in ("pad", "size")},
}
FONT_SIZE, _NARROW_FONT_SIZE = 9.5, 7
_UNBROKEN = re.compile(r"\\\$|\$.+?(?<!\\)\$")  # as Matplotlib writes a dollar, or a formula
LETTER = 0.56 / 72  # the mean width of one, in inches for each point of its size


@contextmanager
def house_style(
    font_size: float | None = None, width: float | None = None, font: str | None = None
) -> Iterator[None]:
    """Draw with our settings, and leave the caller's as they were."""
    is_narrow = width is not None and width < NARROW
    size = font_size or (_NARROW_FONT_SIZE if is_narrow else FONT_SIZE)
    title = size if is_narrow or font_size else 11.5
    sizes = {"font.size": size, "figure.titlesize": title, "lines.linewidth": size / 6}
    sizes |= _NARROW_SETTINGS if is_narrow else {}
    with (
        style.context(["default", _SETTINGS, sizes, _font_settings(font)]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


def _font_settings(family: str | None) -> dict[str, Any]:
    """Formulas get the same letters. Signs that the family lacks come from Matplotlib's fonts."""
    if not family:
        return {}
    if not has_font(family):
        warnings.warn(f"the font `{family}` is not installed here", DataWarning, stacklevel=1)
        return {}
    name = get_font(findfont(FontProperties(family=[family]))).family_name.replace("-", r"\-")
    faces = {"rm": name, "it": f"{name}:italic", "bf": f"{name}:bold", "cal": "cmsy10"}
    math = {f"mathtext.{face}": pattern for face, pattern in faces.items()}
    return {"font.family": [family, "DejaVu Sans"], "mathtext.fontset": "custom", **math}


class Pens:
    """For each label, a colour, a dash and a text, the same in every plot. Lines that coincide
    both show. Colours come from the Matplotlib style in force, unless they are given."""

    def __init__(
        self,
        labels: Iterable[str] = (),
        colours: Mapping[str, str] | None = None,
        names: Mapping[str, str] | None = None,
        naming: Naming | None = None,
    ) -> None:
        self.naming = naming or Naming()
        self.places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
        self.colours = colours or {}
        wanted = [(names or {}).get(label, label) for label in self.places]
        self.names = dict(zip(self.places, self.cut(wanted, 70), strict=True))

    def cut(self, names: Sequence[str], letters: int) -> list[str]:
        """Shorten names so that they still differ. Formulas stay whole."""
        has_formula = any(one in name for one in self.naming.formulas for name in names)
        return distinct(names, 10_000 if has_formula else letters)

    def text(self, words: object, wrap: int = 0) -> str:
        """Do what `label_text` does, for words that may hold a label's formula."""
        text = self.naming.written(printable(words), as_text, str)
        return wrapped(text, wrap) if wrap else text

    def place(self, label: str) -> int:
        return self.places.setdefault(label, len(self.places))

    def colour(self, label: str) -> str:
        cycle = rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
        return self.colours.get(label, cycle[self.place(label) % len(cycle)])

    def name(self, label: str) -> str:
        return self.names.get(label, label)

    def line(self, label: str) -> dict[str, Any]:
        rounds, place = divmod(self.place(label), len(DASHES))
        pen: dict[str, Any] = {"color": self.colour(label), "linestyle": DASHES[place]}
        if rounds:
            pen |= {"marker": MARKERS[rounds % len(MARKERS)], "markersize": 3, "markevery": 0.15}
        return pen | {"label": self.text(self.name(label))}

    def marked(self, label: str) -> dict[str, Any]:
        marker = MARKERS[self.place(label) % len(MARKERS)]
        return self.line(label) | {"marker": marker, "markersize": points(4.5), "markevery": None}


def label_text(text: object, wrap: int = 0) -> str:
    """A user's words, as Matplotlib must be given them."""
    return Pens().text(text, wrap)


def wrapped(text: str, letters: int) -> str:
    """Break Matplotlib's text into lines, and never within a formula."""
    whole = iter(_UNBROKEN.findall(text))

    def stand_in(found: re.Match[str]) -> str:  # printable text has no such characters
        return "\0".ljust(1 if found[0] == r"\$" else len(plain_formula(found[0])), "\1")

    lines = textwrap.fill(_UNBROKEN.sub(stand_in, text), letters).replace("\1", "")
    return re.sub("\0", lambda _: next(whole), lines)


def points(usual: float) -> float:
    """Scale the size of a marker with the text."""
    return usual * min(rcParams["font.size"] / FONT_SIZE, 1)


def letters_across(inches: float) -> int:
    return max(int(inches / (LETTER * rcParams["font.size"])), 4)


def new_figure(width: float, height: float, title: str, strong: bool = True) -> Figure:
    figure = Figure((width, height), layout="constrained")
    FigureCanvasAgg(figure)  # or each text that is measured would get a renderer of its own
    if title:
        letters = letters_across(width * (0.75 if strong else 0.95))
        look: dict[str, Any] = {"fontweight": "bold"} if strong else {"fontsize": "medium"}
        figure.suptitle(label_text(title, letters), x=0.012, horizontalalignment="left", **look)
    return figure


_MAKER = "Drawn by bandit-sim"  # marks, in its metadata, a picture that may be replaced


def render(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    if kind == "png":  # savefig would draw it twice
        canvas: Any = figure.canvas
        if not isinstance(canvas, FigureCanvasAgg):
            canvas = FigureCanvasAgg(figure)
        canvas.draw()
        pixels = canvas.buffer_rgba()
        picture = Image.frombytes("RGB", pixels.shape[1::-1], pixels, "raw", "RGBX")
        (notes := PngInfo()).add_text("Software", _MAKER)
        picture.save(content, "png", compress_level=1, dpi=(figure.dpi,) * 2, pnginfo=notes)
    else:
        notes_by_key = {"Date" if kind == "svg" else "CreationDate": None, "Creator": _MAKER}
        figure.savefig(content, format=kind, metadata=notes_by_key)
    return content.getvalue()


def save(figure: Figure, path: Path) -> None:
    if (kind := path.suffix.lower()[1:]) not in PLOT_FORMATS:
        raise InputError(f"{path}: end a plot's name with .png, .svg or .pdf")
    try:
        if path.exists() and _MAKER.encode() not in path.read_bytes():
            raise InputError(f"{path}: this is not a plot of ours; move it, or choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(render(figure, kind))
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
