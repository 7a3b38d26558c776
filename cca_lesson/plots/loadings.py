"""What a pair of variates is made of."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from . import draw
from .lettering import literal, longest_in_pixels, shortened
from .measures import TURN, Array, direction, vector
from .style import BACKING, FAINT, GREY, VIEW, number, page, panel


def helio(
    loadings1: ArrayLike,
    loadings2: ArrayLike,
    names1: Sequence[str],
    names2: Sequence[str],
    *,
    title: str,
    top: int = 40,
) -> Figure:
    """Draw one pair's (D1,) and (D2,) loadings as bars on a circle, view 1 on the left.

    A positive loading is a filled bar that points outwards. A negative one is hollow and points inwards.
    Of a view with more than `top` variables, it draws those with the largest loadings, and says so.
    """
    if top < 1:
        raise ValueError(f"top is the number of variables to draw in each view, at least 1; got {top!r}.")
    loadings1, names1, caption1 = _largest_loadings(loadings1, names1, top, view=1)
    loadings2, names2, caption2 = _largest_loadings(loadings2, names2, top, view=2)
    most = max(len(names1), len(names2))
    # In pixels: the radius of a loading of 0, and the length of a loading of 1.
    zero, unit = np.clip(60 + 3 * most, 80, 160), 56
    rim = zero + unit + 8
    height = int(max(2 * rim + 20, 17 * most + 20))
    beside = rim + 58
    figure = page(title, height + 62, 2 * (beside + longest_in_pixels([*names1, *names2])))
    width = figure.bbox.width
    axes = panel(figure, 0, 34, width, height)
    axes.set(xlim=(-width / 2, width / 2), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    for level in -1, -0.5, 0, 0.5, 1:
        radius = zero + unit * level
        axes.plot(*radius * direction(TURN), color=FAINT if level else GREY, lw=0.9, zorder=0)
        draw.write(axes, 0, radius, number(level, 1), size=9, color=GREY, bbox=BACKING)

    halves = (1, -1, loadings1, names1, caption1), (2, 1, loadings2, names2, caption2)
    for view, side, loadings, names, caption in halves:
        # Evenly spaced heights, not angles, keep the names level and apart.
        heights = np.linspace(1, -1, 2 * len(names) + 1)[1::2]
        half = min(8, 0.3 * zero / len(names))
        labels = shortened(names, width / 2 - beside)
        for loading, label, up in zip(loadings, labels, heights, strict=True):
            ray = direction(np.degrees(np.arcsin(0.94 * up))) * [side, 1]
            start, end, across = zero * ray, (zero + unit * loading) * ray, half * ray[::-1] * [1, -1]
            corners = np.array([start - across, end - across, end + across, start + across])
            axes.fill(*corners.T, fc=VIEW[view] if loading > 0 else "white", ec=VIEW[view], label=label)
            x, y = rim * ray[0], up * max(0.94 * rim, 8.5 * len(names))
            axes.plot(*np.array([start, (rim - 8) * ray, (x, y)]).T, color=FAINT, lw=0.7, zorder=0)
            text = f"{label}  {number(loading)}" if side < 0 else f"{number(loading)}  {label}"
            axes.text(x, y, text, ha="right" if side < 0 else "left", va="center", color=VIEW[view])
        x, y = 0.5 + side * rim / width, (height + 42) / figure.bbox.height
        figure.text(x, y, caption, ha="center", color=VIEW[view], weight="bold")
    figure.supxlabel("Filled bars point outwards: positive. Hollow bars point inwards: negative.", size=10)
    return literal(figure)


def _largest_loadings(
    values: ArrayLike, names: Sequence[str], top: int, view: int
) -> tuple[Array, list[str], str]:
    """Return the loadings and names to draw for one view, and its caption."""
    loadings, labels = vector(values, f"loadings{view}", len(names)), list(names)
    if np.abs(loadings).max() > 1 + 1e-6:
        raise ValueError("A loading is a correlation, between −1 and 1. Were these weights?")
    if len(labels) <= top:
        return loadings, labels, f"view {view}"
    order = np.argsort(-np.abs(loadings), kind="stable")[:top]
    caption = f"view {view} ({len(labels) - top:,} smaller not shown)"
    return loadings[order], [labels[k] for k in order], caption
