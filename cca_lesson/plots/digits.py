"""Digits in a common subspace: who is closest to whom, and where each numeral lies."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from . import draw
from .lettering import literal
from .measures import TURN, Array, centred, direction, standardised, vector
from .style import FAINT, MARKER, VIEW, WIDTH, grid, label, page, panel, tint


def matches(images: ArrayLike, queries: ArrayLike, found: ArrayLike, *, title: str) -> Figure:
    """Draw a row for each query: its picture, then its matches, with the true one framed.

    Parameters
    ----------
    images
        n pictures.
    queries, found
        Positions among the pictures: (k,) for the queries, and k×m for their matches, closest first.
    """
    images, queries, found = np.asarray(images, dtype=float), np.ravel(queries), np.atleast_2d(found)
    if len(found) != len(queries):
        raise ValueError(f"Expected a row of matches for each of {len(queries)} queries, not {len(found)}.")
    k, m = found.shape
    pitch = min(80, (WIDTH - 64) // (m + 1))
    figure = page(title, k * pitch + 44)
    for (row, column), j in np.ndenumerate(np.column_stack([queries, found])):
        left = max(56 + pitch, 116) + (column - 1) * pitch if column else 14
        axes = panel(figure, left, 14 + (k - 1 - row) * pitch, pitch - 8)
        draw.picture(axes, images[j], FAINT, cmap="Greys", vmin=0, vmax=1.25 * images.max())
        if column and j == queries[row]:
            axes.spines[:].set(color=VIEW[2], linewidth=3.5, position=("outward", 1.5))
    answer = "view 2 answers, closest first; the true partner is framed"
    for view, axes, heading in zip((1, 2), figure.axes, ("view 1 asks", answer), strict=False):
        axes.set_title(heading, loc="left", pad=10, color=VIEW[view], size=10, weight="bold")
    return literal(figure)


def embedding(Y1: ArrayLike, Y2: ArrayLike, labels: ArrayLike, *, title: str) -> Figure:
    """Draw two views' 2×n variates, standardised, side by side, with a numeral and an ellipse for each label.

    The numeral is at the mean of its samples, and the ellipse is one standard deviation from it.
    """
    views = np.array([standardised(Y) for Y in centred(Y1, Y2, rows=2)])
    numerals = vector(labels, "labels", views.shape[2])
    low, high = views.min(axis=(0, 2)), views.max(axis=(0, 2))
    reach = 0.54 * max(high - low)
    xlim, ylim = np.add.outer((low + high) / 2, [-reach, reach])
    figure, panels = grid(title, 376, 2, 2)
    for view, axes, Z in zip((1, 2), panels, views, strict=True):
        axes.set(xlim=xlim, ylim=ylim, box_aspect=1)
        axes.locator_params(nbins=4, integer=True)
        axes.plot(*Z, MARKER[view], ms=2, mew=0, color=tint(VIEW[view], 0.35), label="samples")
        groups = {f"{numeral:g}": Z[:, numerals == numeral] for numeral in np.unique(numerals)}
        means = np.array([group.mean(axis=1) for group in groups.values()])
        places = _nudged_apart(means, 0.13 * reach)
        for (name, group), mean, (x, y) in zip(groups.items(), means, places, strict=True):
            variances, Q = np.linalg.eigh(np.cov(group, bias=True))
            ring = mean[:, None] + Q * np.sqrt(variances.clip(0)) @ direction(TURN)
            axes.plot(*ring, color=tint(VIEW[view], 0.6), lw=0.8, label=name)
            halo = [withStroke(linewidth=3, foreground="white")]
            draw.write(axes, x, y, name, va="center_baseline", size=12, weight="bold", path_effects=halo)
        label(axes, "first variate", "second variate", f"view {view}")
    key = "dot: a sample     numeral: its class's mean     ellipse: one standard deviation"
    figure.supxlabel(key, size=10)
    return literal(figure)


def _nudged_apart(points: Array, distance: float) -> Array:
    """Nudge the k×2 points until no two are much closer than `distance`, so that each label can be read."""
    # The tiny offsets part points that coincide.
    places = points + 1e-9 * np.arange(len(points))[:, None]
    for _ in range(20):
        steps = places[:, None] - places
        lengths = np.linalg.norm(steps, axis=2, keepdims=True).clip(1e-12)
        places = places + (steps / lengths * (distance - lengths).clip(0)).sum(axis=1) / 3
    return places
