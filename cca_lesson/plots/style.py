"""The look that all figures share: colours, numbers, and the page with its panels.

Matplotlib lays out a `grid`. A figure for a slider places each `panel` by the pixel instead, which keeps
the picture still while its labels change.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure

from .lettering import wrap
from .measures import Array

WIDTH = 640
"""In a window of 900 pixels JupyterLab has some 480 for a figure, so 10-point type is still 10 pixels."""
WIDEST = 940
"""For figures that would otherwise cut a learner's long names short, or crowd many variables."""
DPI = 100

VIEW = {1: "#0072B2", 2: "#D55E00"}  # Okabe–Ito blue and vermillion.
MARKER = {1: "o", 2: "s"}
SUBSCRIPT = {1: "₁", 2: "₂"}
BOTH = "#574F66"
INK = "#1F1F1F"
GREY = "#777777"
FAINT = "#DDDDDD"
# Neither end is a view's colour, as a correlation belongs to both views.
CORRELATIONS = LinearSegmentedColormap.from_list("correlations", ["#2F6B45", "white", "#514270"], N=255)
BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1.0, "alpha": 0.85}


def number(value: float | Array, digits: int = 2) -> str:
    """Format a number with a true minus sign, no negative zero, and no trace of rounding error."""
    return f"{round(float(value), 10):z.{digits}f}".replace("-", "−")


def tint(colour: str, strength: float) -> tuple[float, float, float]:
    """Mix a colour with white: strength 0 is white, and 1 is the colour itself."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return red, green, blue


def colour_of(text: str) -> str:
    """Give words that name one view that view's colour."""
    named = [colour for view, colour in VIEW.items() if f"view {view}" in text]
    return named[0] if len(named) == 1 else INK


def page(title: str, height: float, width: float = WIDTH) -> Figure:
    """Start a figure with this many pixels under its title. The width is kept from `WIDTH` to `WIDEST`."""
    width = int(min(max(width, WIDTH), WIDEST))
    lines = wrap(title, int((width - 30) / 10.5))
    height = int(height) + 18 + 22 * len(lines)
    figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI, facecolor="white")
    heading = figure.suptitle("\n".join(lines), x=16 / width, y=1 - 12 / height, ha="left", weight="bold")
    heading.set(size=12, color=INK, linespacing=1.35)
    return figure


def grid(
    title: str, height: float, count: int = 1, columns: int = 1, width: float = WIDTH, **spacing: Any
) -> tuple[Figure, list[Axes]]:
    """Start a `page` with `count` panels, row by row. `spacing` goes to matplotlib's ``GridSpec``."""
    figure = page(title, height, width)
    under_title = (0, 0, 1, height / figure.bbox.height)
    figure.set_layout_engine("compressed", rect=under_title, w_pad=0.08, h_pad=0.06)
    cells = figure.add_gridspec(-(-count // columns), columns, **spacing)
    return figure, [_restyled(figure.add_subplot(cells[k])) for k in range(count)]


def panel(figure: Figure, left: float, bottom: float, width: float, height: float | None = None) -> Axes:
    """Add axes at a place given in pixels. They are square unless a height is given."""
    across, up = figure.bbox.size
    return _restyled(figure.add_axes((left / across, bottom / up, width / across, (height or width) / up)))


def _restyled(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(length=3, pad=2, color=GREY, labelsize=9, labelcolor=BOTH)
    return axes


def label(axes: Axes, x: str = "", y: str = "", heading: str = "") -> None:
    """Label both axes of a panel, and head it."""
    axes.set_xlabel(x, size=10, color=colour_of(x), labelpad=3)
    axes.set_ylabel(y, size=10, color=colour_of(y), labelpad=2)
    axes.set_title(heading, y=1, pad=7, size=11, color=colour_of(heading))
