"""General charts of labelled numbers. Series differ by line and marker as well as by shade."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .lettering import literal, longest_in_pixels, shortened, wrap
from .measures import Array, vector
from .style import BOTH, FAINT, GREY, INK, VIEW, grid, label, number, tint

# Lengths with no common factor, so that 140 series pass before a look comes round again.
SHADES = (INK, "#7A68A6", "#8C8C8C", "#2F6B45")
DASHES = ("-", "--", "-.", ":", (0, (7, 2, 1, 2, 1, 2)))
MARKERS = "o^DvPX*"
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
    x, bands, marks = vector(x, "x"), bands or {}, marks or {}
    figure, axes = _chart(title, xlabel, ylabel, series, [*bands, *marks])
    key: dict[str, Artist] = {}
    for k, (name, values) in enumerate(series.items()):
        y = vector(values, name, len(x), gaps=True)
        marker = MARKERS[k % len(MARKERS)] if np.ndim(values) and (len(x) <= 40 or len(series) > 4) else ""
        every = 1 if len(x) <= 40 else len(x) // 12
        (key[name],) = axes.plot(x, y, marker=marker, ms=5, markevery=every, label=name, **_look(k, name))
    for name, ends in bands.items():
        low, high = (vector(end, name, len(x), gaps=True) for end in ends)
        shade = _look(list(series).index(name), name)["color"] if name in series else GREY
        key.setdefault(name, axes.fill_between(x, low, high, color=shade, alpha=0.17, lw=0))
    axes.set(xscale="log" if logx else "linear", yscale="log" if logy else "linear")
    if not logx and (x == x.round()).all():
        axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set_ylim(ylim)
    return _with_marks_and_key(figure, axes, key, marks)


def histograms(
    samples: Mapping[str, ArrayLike], *, title: str, xlabel: str, marks: Mapping[str, float] | None = None
) -> Figure:
    """Draw a histogram of each ``label: values`` on shared bins, and a vertical line at each ``label: x``."""
    figure, axes = _chart(title, xlabel, "share of the values", samples, list(marks or {}))
    arrays = {name: vector(values, name) for name, values in samples.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(arrays.values())), 30 if len(arrays) == 1 else 50)
    key: dict[str, Artist] = {}
    for k, (name, values) in enumerate(arrays.items()):
        shares, look = np.histogram(values, edges)[0] / len(values), _look(k, name)
        axes.stairs(shares, edges, fill=True, color=look["color"], alpha=0.16, lw=0)
        key[name] = axes.stairs(shares, edges, label=name, **look)
    axes.use_sticky_edges = False
    axes.set_ylim(bottom=0)
    return _with_marks_and_key(figure, axes, key, marks or {})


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
    rows = [(group, name) for group, block in values.items() for name in dict(block)]
    lengths = vector([values[group][name] for group, name in rows], "values")
    whiskers = vector([(errors or {}).get(group, {}).get(name, 0) for group, name in rows], "errors")
    groups, names = zip(*rows, strict=True)
    places = np.array([k + 1.4 * list(values).index(group) for k, group in enumerate(groups)])
    figure, axes = _named_rows(title, xlabel, names, places, top=-1.6)
    axes.barh(places, lengths, height=0.68, color=tint(BOTH, 0.75))
    axes.hlines(places, lengths - whiskers, lengths + whiskers, color=INK, lw=1.6)
    largest = np.abs(lengths).max()
    digits = 0 if largest >= 1000 or (lengths == lengths.round()).all() else 1 if largest >= 10 else 2
    for place, length, end in zip(places, lengths, (lengths + whiskers).clip(0), strict=True):
        text = number(length, digits) if largest >= 0.1 else f"{length:z.2g}".replace("-", "−")
        axes.annotate(text, (end, place), (4, 0), textcoords="offset points", va="center_baseline", size=9.5)
    headings = shortened(values, 0.9 * (figure.bbox.width - min(longest_in_pixels(names), 480) - 74))
    for group, heading in zip(values, headings, strict=True):
        y = places[groups.index(group)] - 0.95
        backing = {"fc": "white", "lw": 0, "pad": 1}  # The line at 0 may pass behind a heading.
        axes.text(
            0.008, y, heading, transform=axes.get_yaxis_transform(), va="center", weight="bold", bbox=backing
        )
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
    figure, axes = _named_rows(title, xlabel, names, places, top=-0.7)
    axes.hlines(places, low, high, color=BOTH, lw=2)
    reaches = (low <= 0) & (high >= 0)
    for chosen, fill, kind in (reaches, "white", "reaches 0"), (~reaches, BOTH, "clear of 0"):
        axes.plot(estimate[chosen], places[chosen], "o", ms=7, color=BOTH, mfc=fill, mew=1.5, label=kind)
    return literal(figure)


def _look(k: int, name: str) -> dict[str, Any]:
    colour = {"view 1:": VIEW[1], "view 2:": VIEW[2]}.get(str(name)[:7], SHADES[k % len(SHADES)])
    return {"color": colour, "ls": DASHES[k % len(DASHES)], "lw": 1.7}


def _chart(title: str, x: str, y: str, series: Collection[str], others: Sequence[str]) -> tuple[Figure, Axes]:
    """Start a figure with one panel, tall enough for a key of two columns to the series and the others."""
    if not series:
        raise ValueError("There is nothing to draw. Give at least one label with its values.")
    key_height = sum(4 + 8 * len(wrap(name, KEY_LETTERS)) for name in {*series, *others})
    figure, (axes,) = grid(title, 365 + key_height)
    axes.grid(axis="y", color=FAINT, lw=0.6)
    axes.set_axisbelow(True)
    axes.locator_params(steps=[1, 2, 5, 10])
    label(axes, shortened([x], 560)[0], "\n".join(wrap(y, 40)))
    return figure, axes


def _with_marks_and_key(
    figure: Figure, axes: Axes, key: Mapping[str, Artist], marks: Mapping[str, float]
) -> Figure:
    handles = list(key.values())
    for k, (name, x) in enumerate(marks.items()):
        # A flag at the top of the line, and in the key, tells it from a series and from other marks.
        flag: dict[str, Any] = {"marker": "vsDoPX*"[k % 7], "markevery": [1], "mfc": "white", "ms": 7}
        handles.append(axes.axvline(x, color=BOTH, lw=1.1, clip_on=False, label=name, **flag))
    names = ["\n".join(wrap(name, KEY_LETTERS)) for name in [*key, *marks]]
    figure.legend(handles, names, loc="outside lower center", ncols=2, frameon=False, handlelength=2.8)
    return literal(figure)


def _named_rows(title: str, x: str, names: Sequence[str], places: Array, top: float) -> tuple[Figure, Axes]:
    """Start a figure with a named row at each place, counted downwards, and a line at 0."""
    names, bottom = shortened(names, 480), places[-1] + 0.7
    figure, (axes,) = grid(title, 25 * (bottom - top) + 62, width=longest_in_pixels(names) + 364)
    axes.set_yticks(places, names)
    axes.set_ylim(bottom, top)
    axes.tick_params("y", length=0, pad=6, labelsize=10, labelcolor=INK)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=GREY, lw=0.9)
    (x,) = shortened([x], figure.bbox.width - 40)
    fits_under_panel = longest_in_pixels([x]) + longest_in_pixels(names) < figure.bbox.width
    (axes.set_xlabel if fits_under_panel else figure.supxlabel)(x, size=10, color=INK)
    return figure, axes
