"""General charts of labelled numbers. Series differ by line and marker as well as by shade."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from .lettering import literal, room, shortened, wrap
from .measures import Array, vector
from .style import BOTH, FAINT, GREY, INK, VIEW, axis_labels, number, page, panel, tint, widened, write

# Lengths with no common factor, so that 140 series pass before a look comes round again.
SHADES = (INK, "#7A68A6", "#8C8C8C", "#2F6B45")
DASHES = ("-", "--", "-.", ":", (0, (7, 2, 1, 2, 1, 2)))
MARKERS = "o^DvPX*"
ROW = 25
KEY_LETTERS = 30


def curves(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    logx: bool = False,
    logy: bool = False,
    bands: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
    marks: Mapping[str, float] | None = None,
    ylim: tuple[float, float] | None = None,
) -> Figure:
    """Draw each ``label: y`` against x. A single number is a level line, and NaN leaves a gap.

    A label that starts with ``view 1:`` or ``view 2:`` takes that view's colour.

    Parameters
    ----------
    bands
        ``label: (low, high)``, shaded. A band with the label of a series takes its shade.
    marks
        ``label: x``, each a vertical line.
    ylim
        The ends of the vertical axis. Fix them to keep a picture still on a slider.
    """
    x = vector(x, "x")
    figure, axes = _chart(title, xlabel, ylabel, series, [*(bands or {}), *(marks or {})])
    key: dict[str, Artist] = {}
    for k, (label, values) in enumerate(series.items()):
        y = vector(values, label, len(x), gaps=True)
        marker = MARKERS[k % len(MARKERS)] if np.ndim(values) and (len(x) <= 40 or len(series) > 4) else ""
        every = 1 if len(x) <= 40 else len(x) // 12
        (key[label],) = axes.plot(x, y, marker=marker, ms=5, markevery=every, label=label, **_look(k, label))
    for label, ends in (bands or {}).items():
        low, high = (vector(end, label, len(x), gaps=True) for end in ends)
        shade = _look(list(series).index(label), label)["color"] if label in series else GREY
        key.setdefault(label, axes.fill_between(x, low, high, color=shade, alpha=0.17, lw=0))
    if logx:
        axes.set_xscale("log")
        _powers_of_ten(axes.xaxis)
    elif (x == x.round()).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if logy:
        axes.set_yscale("log")
        _powers_of_ten(axes.yaxis)
    axes.set_ylim(ylim)
    _key(axes, key, marks or {})
    return literal(figure)


def histograms(
    samples: Mapping[str, ArrayLike], *, title: str, xlabel: str, marks: Mapping[str, float] | None = None
) -> Figure:
    """Draw a histogram of each ``label: values`` on shared bins, and a vertical line at each ``label: x``."""
    figure, axes = _chart(title, xlabel, "share of the values", samples, list(marks or {}))
    arrays = {label: vector(values, label) for label, values in samples.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(arrays.values())), 30 if len(arrays) == 1 else 50)
    key: dict[str, Artist] = {}
    for k, (label, values) in enumerate(arrays.items()):
        shares, look = np.histogram(values, edges)[0] / len(values), _look(k, label)
        axes.stairs(shares, edges, fill=True, color=look["color"], alpha=0.16, lw=0)
        key[label] = axes.stairs(shares, edges, label=label, **look)
    axes.use_sticky_edges = False
    axes.set_ylim(bottom=0)
    _key(axes, key, marks or {})
    return literal(figure)


def bars(
    values: Mapping[str, Mapping[str, float]],
    *,
    title: str,
    xlabel: str,
    errors: Mapping[str, Mapping[str, float]] | None = None,
) -> Figure:
    """Draw a block of horizontal bars for each ``group: {label: number}``, all on one scale.

    `errors` is laid out like `values`, and gives any of the bars a whisker of that length each way.
    """
    if not values or not all(len(block) for block in values.values()):
        raise ValueError("There is nothing to draw. Give {group: {label: number}}, with no empty group.")
    rows = [(group, label) for group, block in values.items() for label in dict(block)]
    lengths = vector([values[group][label] for group, label in rows], "values")
    whiskers = vector([(errors or {}).get(group, {}).get(label, 0) for group, label in rows], "errors")
    places = np.array([k + 1.4 * list(values).index(group) for k, (group, _) in enumerate(rows)])
    figure, axes = _rows(title, xlabel, [label for _, label in rows], places, top=-1.6)
    axes.barh(places, lengths, height=0.68, color=tint(BOTH, 0.75))
    axes.hlines(places, lengths - whiskers, lengths + whiskers, color=INK, lw=1.6)
    largest = np.abs(lengths).max()
    digits = 0 if largest >= 1000 or (lengths == lengths.round()).all() else 1 if largest >= 10 else 2
    for place, length, whisker in zip(places, lengths, whiskers, strict=True):
        text = number(length, digits) if largest >= 0.1 else f"{length:z.2g}".replace("-", "−")
        end = (max(length + whisker, 0), place)
        axes.annotate(text, end, (4, 0), textcoords="offset points", va="center_baseline", size=9.5)
    groups = [group for group, _ in rows]
    for group, head in zip(values, shortened(values, 0.9 * axes.bbox.width), strict=True):
        y = places[groups.index(group)] - 0.95
        axes.text(0.008, y, head, transform=axes.get_yaxis_transform(), va="center", weight="bold", color=INK)
    return literal(figure)


def intervals(
    names: Sequence[str], estimate: ArrayLike, low: ArrayLike, high: ArrayLike, *, title: str, xlabel: str
) -> Figure:
    """Draw each estimate as a dot on a line from low to high. The dot is hollow if the line reaches 0."""
    estimate = vector(estimate, "estimate", len(names))
    low, high = vector(low, "low", len(names)), vector(high, "high", len(names))
    if (low > high).any():
        raise ValueError("A low end is above its high end. Give estimate, low, high in that order.")
    places = np.arange(len(names), dtype=float)
    figure, axes = _rows(title, xlabel, names, places, top=-0.7)
    axes.hlines(places, low, high, color=BOTH, lw=2)
    reaches = (low <= 0) & (high >= 0)
    for chosen, fill, label in (reaches, "white", "reaches 0"), (~reaches, BOTH, "clear of 0"):
        axes.plot(estimate[chosen], places[chosen], "o", ms=7, color=BOTH, mfc=fill, mew=1.5, label=label)
    return literal(figure)


def _look(k: int, label: str) -> dict[str, Any]:
    colour = {"view 1:": VIEW[1], "view 2:": VIEW[2]}.get(str(label)[:7], SHADES[k % len(SHADES)])
    return {"color": colour, "ls": DASHES[k % len(DASHES)], "lw": 1.7}


def _chart(
    title: str, xlabel: str, ylabel: str, series: Mapping[str, object], others: Sequence[str]
) -> tuple[Figure, Axes]:
    """Start a figure with one panel, and room below it for a key to the series and the other labels."""
    if not series:
        raise ValueError("There is nothing to draw. Give at least one label with its values.")
    # The key has two columns. No entry is taller than the tallest, whichever column it falls in.
    lines = sorted((len(wrap(label, KEY_LETTERS)) for label in {*series, *others}), reverse=True)
    key = 8 + sum(7 + 16 * count for count in lines[: (len(lines) + 1) // 2])
    figure = page(title, 290 + 62 + key)
    axes = panel(figure, 82, 50 + key, 534, 290)
    axes.grid(axis="y", color=FAINT, lw=0.6)
    axes.set_axisbelow(True)
    axis_labels(axes, shortened([xlabel], 560)[0], "\n".join(wrap(ylabel, 40)), gap=54)
    return figure, axes


def _key(axes: Axes, key: Mapping[str, Artist], marks: Mapping[str, float]) -> None:
    """Draw the marks, and list them after the series."""
    entries = list(key.items())
    for k, (label, x) in enumerate(marks.items()):
        # A flag at the top of the line, and in the key, tells it from a series and from other marks.
        flag: dict[str, Any] = {"marker": "vsDoPX*"[k % 7], "markevery": [1], "mfc": "white", "ms": 7}
        entries.append((label, axes.axvline(x, color=BOTH, lw=1.1, clip_on=False, label=label, **flag)))
    labels = ["\n".join(wrap(label, KEY_LETTERS)) for label, _ in entries]
    handles = [handle for _, handle in entries]
    below = (0.44, -44 / axes.bbox.height)
    axes.legend(
        handles,
        labels,
        loc="upper center",
        bbox_to_anchor=below,
        ncols=2,
        frameon=False,
        handlelength=2.8,
        columnspacing=1.2,
    )


def _powers_of_ten(axis: Axis) -> None:
    """Label a logarithmic axis in plain text, as no formula is read in these figures."""
    axis.set_major_formatter(lambda value, _: f"{value:g}".replace("e-0", "e-").replace("e+0", "e"))
    low, high = axis.get_data_interval()
    if 0 < high < 10 * low:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_minor_formatter(NullFormatter())


def _rows(title: str, xlabel: str, names: Sequence[str], places: Array, top: float) -> tuple[Figure, Axes]:
    """Start a figure with a named row at each place, counted downwards, and a line at 0."""
    labels = shortened(names, 480)
    left = max(24 + room(labels), 90)
    width = widened(left + 340)
    height = int(ROW * (places[-1] + 0.7 - top))
    figure = page(title, height + 62, width)
    axes = panel(figure, left, 54, width - left - 50, height)
    axes.set_yticks(places, labels)
    axes.set_ylim(places[-1] + 0.7, top)
    axes.tick_params("y", length=0, pad=6, labelsize=10, labelcolor=INK)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=GREY, lw=0.9)
    (label,) = shortened([xlabel], width - 40)
    write(figure, min(left + axes.bbox.width / 2, width - 20 - room([label]) / 2), 20, label)
    return figure, axes
