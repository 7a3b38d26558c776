"""The look that all figures share: colours, numbers, and panels placed by the pixel.

Fixed places keep a picture still while its slider moves, and cost far less than a layout engine.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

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


def page(title: str, height: int, width: int = WIDTH) -> Figure:
    """Start a figure with room of this size in pixels, and the title above that room."""
    lines = wrap(title, int((width - 30) / 10.5))
    height += 18 + 22 * len(lines)
    figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI, facecolor="white")
    figure.suptitle(
        "\n".join(lines),
        x=16 / width,
        y=1 - 12 / height,
        ha="left",
        size=12,
        weight="bold",
        color=INK,
        linespacing=1.35,
    )
    return figure


def write(figure: Figure, x: float, y: float, text: str, **style: Any) -> None:
    """Centre text on a pixel, counted from the figure's lower left corner."""
    defaults: dict[str, Any] = {"ha": "center", "va": "center", "size": 10, "color": INK}
    figure.text(x / DPI, y / DPI, text, transform=figure.dpi_scale_trans, **(defaults | style))


def widened(needed: float) -> int:
    """Choose the width of a figure whose content would like this many pixels."""
    return int(np.clip(needed, WIDTH, WIDEST))


def panel(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Add axes at a place given in pixels."""
    across, up = figure.bbox.size
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(length=3, pad=2, color=GREY, labelsize=9, labelcolor=BOTH)
    return axes


def heading(axes: Axes, text: str, colour: str = INK) -> None:
    """Head a panel."""
    axes.set_title(text, y=1, pad=7, size=11, color=colour)


def axis_labels(axes: Axes, x: str, y: str, colours: Sequence[str] = (INK, INK), gap: float = 34) -> None:
    """Label both axes, the vertical one `gap` pixels from the panel."""
    axes.set_xlabel(x, size=10, color=colours[0])
    axes.set_ylabel(y, size=10, color=colours[1])
    axes.xaxis.set_label_coords(0.5, -25 / axes.bbox.height)
    axes.yaxis.set_label_coords(-gap / axes.bbox.width, 0.5)


def degree_ticks(axes: Axes, angles: Sequence[int], which: str = "x") -> None:
    """Mark these angles on an axis."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_ticks(angles, [f"{number(angle, 0)}°" for angle in angles])


def plane(
    figure: Figure, left: float, bottom: float, side: float, reach: float | tuple[float, float]
) -> Axes:
    """Add a square panel from −reach to reach. One reach for both axes keeps angles true."""
    axes = panel(figure, left, bottom, side, side)
    x, y = np.broadcast_to(reach, 2)
    for axis, limit in (axes.xaxis, x), (axes.yaxis, y):
        steps = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, limit))
        tick = steps[steps <= 0.95 * limit].max()
        axis.set_ticks([-tick, 0, tick], [f"−{tick:g}", "0", f"{tick:g}"])
    axes.set(xlim=(-x, x), ylim=(-y, y))
    axes.plot([-x, x, np.nan, 0, 0], [0, 0, np.nan, -y, y], color=FAINT, lw=0.8, zorder=0)
    return axes


def dots(axes: Axes, points: Array, colour: ColorType = BOTH, marker: str = "o") -> None:
    """Draw 2×n samples, smaller as there are more of them."""
    size = float(np.clip(22 / points.shape[1] ** 0.33, 2, 7.5))
    axes.plot(*points, marker, color=colour, ms=size, mec="white", mew=size / 14, alpha=0.85, label="samples")


def cloud(figure: Figure, left: float, bottom: float, side: float, X: Array, view: int, reach: float) -> Axes:
    """Add a panel with the samples of a view of two variables, pale enough to draw over."""
    axes = plane(figure, left, bottom, side, reach)
    dots(axes, X, tint(VIEW[view], 0.45), MARKER[view])
    axis_labels(axes, "first variable", "second variable", gap=28)
    return axes


def arrow(
    axes: Axes, start: Array, step: Array, colour: ColorType, width: float = 2.5, name: str = ""
) -> None:
    """Draw the vector `step` from `start` in a panel of equal scales, with a shaft `width` pixels wide."""
    shape = _arrow_shape(start, step, width, pixel=axes.viewLim.width / axes.bbox.width)
    shape.set(color=colour, zorder=4, label=name)
    axes.add_artist(shape)


def arrow_key(figure: Figure, x: float, y: float, text: str, colour: ColorType, width: float) -> None:
    """Say what a kind of arrow means, at a place given in pixels."""
    shape = _arrow_shape(np.array([x, y]) / DPI, np.array([38, 0]) / DPI, width, pixel=1 / DPI)
    shape.set(color=colour, transform=figure.dpi_scale_trans)
    figure.add_artist(shape)
    write(figure, x + 46, y, text, ha="left")


def _arrow_shape(start: Array, step: Array, width: float, pixel: float) -> FancyArrow:
    head = min((9 + 1.2 * width) * pixel, float(np.linalg.norm(step)))
    return FancyArrow(
        start[0],
        start[1],
        step[0],
        step[1],
        width=width * pixel,
        head_width=(7 + 1.6 * width) * pixel,
        head_length=head,
        length_includes_head=True,
        lw=0,
    )


def note(axes: Axes, point: Array, towards: Array, text: str, colour: str = INK, **style: Any) -> None:
    """Write beside a point, on the side that the vector `towards` points to."""
    x, y = towards / (np.linalg.norm(towards) or 1)
    defaults: dict[str, Any] = {
        "ha": "left" if x > 0.4 else "right" if x < -0.4 else "center",
        "va": "bottom" if y > 0.4 else "top" if y < -0.4 else "center",
        "size": 11,
        "zorder": 8,
    }
    offset = (float(5 * x), float(5 * y))
    axes.annotate(text, tuple(point), offset, textcoords="offset points", color=colour, **(defaults | style))


def letter(axes: Axes, points: Array) -> None:
    """Mark the columns of `points` A, B, C and so on."""
    axes.plot(*points, "o", ms=12, mfc="white", mec=INK, mew=1, zorder=6, clip_on=False, label="lettered")
    for name, (x, y) in zip("ABCDEFGH", points.T, strict=False):
        axes.text(x, y, name, ha="center", va="center_baseline", size=8.5, weight="bold", color=INK, zorder=7)


def shaded_table(
    axes: Axes, R: Array, rows: Sequence[str], columns: Sequence[str], size: float, digits: int = 2
) -> None:
    """Draw a table of correlations, each shaded from −1 to 1 and its value written in it if legible."""
    if R.shape != (len(rows), len(columns)):
        raise ValueError(f"Expected {len(R)} and {R.shape[1]} names, but got {len(rows)} and {len(columns)}.")
    edges = [np.arange(count + 1) - 0.5 for count in (len(columns), len(rows))]
    axes.pcolormesh(*edges, R, cmap=CORRELATIONS, vmin=-1, vmax=1, edgecolors=FAINT, lw=0.5)
    for (row, column), r in np.ndenumerate(R) if size >= 5.5 else ():
        colour = "white" if abs(r) > 0.68 else INK
        axes.text(column, row, number(r, digits), ha="center", va="center", size=size, color=colour)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=5)
    axes.tick_params("x", labelsize=min(10, 0.6 * axes.bbox.width / len(columns)))
    axes.tick_params("y", labelsize=min(10, 0.6 * axes.bbox.height / len(rows)))
