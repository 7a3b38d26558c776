"""Several pairs at once: what a rotation leaves alone, and why the largest correlations win."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from . import draw
from .lettering import literal
from .measures import TURN, Array, centred, cross_correlation, direction, two_by_two, vector, wrapped
from .style import BACKING, BOTH, FAINT, GREY, INK, label, number, page, panel, tint

HALF_TURN = TURN[:181:2]


def rotation(Y1: ArrayLike, Y2: ArrayLike, angle: float) -> Figure:
    """Rotate the 2×n canonical variates of both views by this angle, and draw their cross-correlations.

    Each Y becomes QᵀY, with Q = [[cos, −sin], [sin, cos]]. The curves cover their period, 0° to 180°.
    """
    # Canonical variates are uncorrelated and of equal variance, so their correlations rotate with them.
    before = cross_correlation(*centred(Y1, Y2, rows=2))
    R = _rotated(before, angle)
    total = f"{number(R[0, 0], 3)} + {number(R[1, 1], 3)} = {number(np.trace(R), 3)}"
    title = f"Rotated by {number(angle, 0)}°, the two pairs keep\ntheir total correlation: {total}"
    first, second = _rotated(before, HALF_TURN).diagonal(axis1=1, axis2=2).T
    curves = {"sum": first + second, "pair 1": first, "pair 2": second}
    return _turning_table(title, R, curves, angle, [*np.diag(R), np.trace(R)], digits=3)


def diagonalising(C: ArrayLike, angle: float) -> Figure:
    """Draw QᵀCQ for a symmetric 2×2 table C and the rotation Q by this angle, and its entries at any."""
    table = two_by_two(C, "C")
    if not np.allclose(table, table.T):
        raise ValueError("C must be symmetric, or no rotation makes it diagonal.")
    R = _rotated(table, angle)
    if abs(R[0, 1]) < 0.005:
        finding = f"diagonal:\nthe pairs have correlations {number(R[0, 0])} and {number(R[1, 1])}"
    else:
        finding = f"not diagonal:\nthe entry off the diagonal is {number(R[0, 1])}"
    title = f"Rotated by {number(angle, 0)}°, the table is {finding}"
    entries = _rotated(table, HALF_TURN)
    curves = {"off the diagonal": entries[:, 0, 1], "pair 1": entries[:, 0, 0], "pair 2": entries[:, 1, 1]}
    return _turning_table(title, R, curves, angle, [R[0, 0], R[1, 1], R[0, 1]], digits=2)


def _rotated(C: Array, angle: ArrayLike) -> Array:
    """Return QᵀCQ for the rotation Q by an angle: 2×2 for one angle, k×2×2 for k angles."""
    Qt = np.stack([direction(angle).T, direction(np.add(angle, 90)).T], axis=-2)
    return Qt @ C @ Qt.swapaxes(-1, -2)


def _turning_table(
    title: str, R: Array, curves: Mapping[str, Array], angle: float, here: list[float], digits: int
) -> Figure:
    """Draw a rotated table, and beside it three curves over `HALF_TURN`, with their values `here` marked."""
    figure = page(title, 330)
    axes = panel(figure, 84, 110, 170)
    draw.table(axes, R, ["pair 1", "pair 2"], ["pair 1", "pair 2"], cell=85, digits=digits)
    outline = np.array([[0, 1, 1, 2, 2, 1, 1, 0, 0], [0, 0, 1, 1, 2, 2, 1, 1, 0]]) - 0.5
    axes.plot(*outline, color=INK, lw=2, clip_on=False)
    label(axes, "view 2", "view 1", "correlations\nbetween the views")

    axes = panel(figure, 340, 84, 276, 220)
    axes.axhline(0, color=FAINT, lw=0.8)
    axes.axvline(wrapped(angle, 180), color=GREY, lw=0.8)
    looks = [("-", INK, 2.6), ("--", BOTH, 1.5), (":", BOTH, 1.9)]
    for (name, heights), (dashes, colour, width) in zip(curves.items(), looks, strict=True):
        axes.plot(HALF_TURN, heights, dashes, color=colour, lw=width, label=name)
    figure.legend(loc="lower right", ncols=3, frameon=False)
    axes.plot([wrapped(angle, 180)] * 3, here, "o", color=INK, ms=7, clip_on=False, label="here")
    reached = 1.12 * np.array(list(curves.values()))
    axes.set(xlim=(0, 180), ylim=(min(0, reached.min()), max(1, reached.max())))
    axes.locator_params("y", nbins=4, steps=[1, 5, 10])
    draw.degree_ticks(axes.xaxis, range(0, 181, 45))
    label(axes, "angle of rotation", "correlation")
    return figure


def gap(angles: ArrayLike, trace: ArrayLike, losses: Mapping[str, ArrayLike], angle: float) -> Figure:
    """Draw the trace at each angle, with each ``label: loss`` stacked on it up to their constant total."""
    x = vector(angles, "angles")
    layers = np.array([vector(y, name, len(x)) for name, y in [("trace", trace), *losses.items()]])
    tops = layers.cumsum(axis=0)
    bound = tops[-1, 0]
    if (layers[1:] < -1e-9).any() or not np.allclose(tops[-1], bound):
        raise ValueError("No loss may be negative, and trace + losses must be the same at every angle.")
    if not ((np.diff(x) > 0).all() and x[0] <= angle <= x[-1]):
        raise ValueError(f"The angles must increase, and {angle} must lie between the first and the last.")
    here = np.interp(angle, x, tops[0])
    shortfall = f"so the gap to the bound, {number(bound, 3)}, is {number(bound - here, 3)}"
    key = 8 + 22 * len(losses)
    figure = page(f"At {number(angle, 0)}° the trace is {number(here, 3)},\n{shortfall}", 330 + key)

    axes = panel(figure, 70, 52 + key, 546, 266)
    looks = cycle([("#7A68A6", "///"), ("#2F6B45", "..."), (GREY, "\\\\\\")])
    bands = [
        axes.fill_between(x, low, high, fc=tint(colour, 0.2), ec=colour, lw=0.5, hatch=hatch, label=name)
        for name, low, high, (colour, hatch) in zip(losses, tops, tops[1:], looks, strict=False)
    ]
    lines = axes.plot(x[[0, -1]], [bound, bound], "--", color=INK, lw=1.6, label="the bound")
    lines += axes.plot(x, tops[0], color=INK, lw=2.6, label="the trace")
    axes.plot([angle] * 2, [here, bound], "-o", c=INK, ms=8, markevery=[0], clip_on=False, label="here")
    figure.legend(handles=bands[::-1], loc="lower left", frameon=False, handleheight=1.1)
    figure.legend(handles=lines, loc="lower right", frameon=False)
    axes.set_xlim(x[0], x[-1])
    axes.locator_params("x", nbins=6, steps=[1.5, 3, 4.5, 9])
    axes.xaxis.set_major_formatter(lambda value, _: f"{number(value, 0)}°")
    axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    label(axes, "angle", "total correlation")
    return literal(figure)


def cut(values: ArrayLike, d: int) -> Figure:
    """Draw descending singular values as bars, cut by a level line at the d-th."""
    heights = vector(values, "values")
    if (np.diff(heights) > 1e-9).any() or heights[-1] < 0 or not heights[0]:
        raise ValueError("Give singular values, largest first: none negative, and not all zero.")
    if d not in range(1, len(heights) + 1):
        raise ValueError(f"d must be a whole number from 1 to {len(heights)}, but is {d}.")
    t, places = heights[int(d) - 1], np.arange(1, len(heights) + 1)
    rest = np.minimum(heights, t)
    tops, total = number(sum(heights - rest)), number(heights[: int(d)].sum())
    sums = f"{d:g} × {number(t)} + {tops} = {total}"
    figure = page(f"The sum of the largest d = {d:g} is d × t plus the tops:\n{sums}", 340)

    axes = panel(figure, 64, 84, 470, 246)
    axes.bar(places, rest, color=tint(BOTH, 0.2), ec=BOTH, label="the rest: at most t each")
    bars = axes.bar(places, heights - rest, bottom=rest, color=tint(BOTH, 0.55), ec=INK, hatch="///")
    bars.set_label("the tops: the parts above t")
    axes.bar_label(bars, [number(height) for height in heights], padding=3, bbox=BACKING)
    axes.axhline(t, color=INK, ls="--", lw=1.6, label="_t")
    axes.set(xlim=(0.4, len(heights) + 0.6), ylim=(0, 1.14 * heights[0]), xticks=places)
    draw.note(axes, np.array([len(heights) + 0.6, t]), direction(0), f"t = {number(t)}")
    figure.legend(loc="lower center", ncols=2, frameon=False, handleheight=1.1)
    axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    label(axes, "pair", "singular value")
    return figure


def shares(rho: ArrayLike, m: ArrayLike, *, title: str) -> Figure:
    """Draw bars of height ρi, each filled across the share mi of its width, so that Σ ρi·mi is filled."""
    heights, filled = (np.asarray(values, dtype=float).ravel() for values in (rho, m))
    if heights.shape != filled.shape or not np.all(np.abs(filled - 0.5) <= 0.5 + 1e-9):
        raise ValueError("Expected one share m between 0 and 1 for each correlation.")
    figure = page(title, 360)
    axes = panel(figure, 64, 56, 560, 266)
    left, width = np.arange(len(heights)), 0.86
    axes.bar(left, heights, width * filled, align="edge", color=tint(BOTH, 0.8), label="filled")
    bars = axes.bar(left, heights, width, align="edge", fill=False, edgecolor=BOTH, lw=1.3)
    between = " = " if len(heights) <= 6 else "\n"
    axes.bar_label(bars, [f"$ρ_{{{i + 1}}}${between}{number(heights[i])}" for i in left], padding=3)
    axes.set_xticks(left + width / 2, [f"$m_{{{i + 1}}}${between}{number(filled[i])}" for i in left])
    axes.tick_params("x", length=0, pad=6, labelsize=10, labelcolor=INK)
    axes.set(ylim=(0, 1.15), yticks=[0, 0.5, 1])
    spent, area = number(filled.sum()), number(heights @ filled, 3)
    heading = f"budget spent: Σ mᵢ = {spent}        filled area: Σ ρᵢmᵢ = {area}"
    label(axes, "the share of each bar that is filled", "canonical correlation", heading)
    return figure
