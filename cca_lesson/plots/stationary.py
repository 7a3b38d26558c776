"""Stationary points, where the gradients of the objective and of the constraint line up."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from . import draw, measures
from .measures import ORIGIN, TURN, Array, angle_between, centred, direction, feasible, parallel, unit
from .style import BACKING, BOTH, FAINT, GREY, INK, SUBSCRIPT, VIEW, label, number, page, panel, tint


def circle_toy(angle: float) -> Figure:
    """Draw the problem of maximising f = 3x + 4y on the unit circle, at the point with this angle."""
    slope, point = np.array([3.0, 4.0]), direction(angle)
    f = slope @ point
    if parallel(slope, point):
        finding = f"are parallel:\nf = {number(f)} is the {'maximum' if f > 0 else 'minimum'}"
    else:
        apart = number(angle_between(slope, point), 0)
        finding = f"are {apart}° apart, not parallel:\nf = {number(f)} can rise"
    figure = page(f"At {number(angle, 0)}° the gradients {finding}", 410)

    axes = draw.plane(panel(figure, 52, 84, 296), 2.15)
    uphill, steepness = unit(slope), np.linalg.norm(slope)
    _level_lines(axes, uphill, np.arange(-15, 16, 2.5) / steepness, point)
    tilt = np.degrees(np.arctan2(-slope[0], slope[1]))
    for level, aside in (-5, -1.45), (0, 1.45), (5, 1.45):
        x, y = level / steepness * uphill + aside * direction(tilt)
        draw.write(axes, x, y, f"f = {number(level, 0)}", size=9, color=GREY, bbox=BACKING, rotation=tilt)
    axes.plot(*direction(TURN), color=BOTH, lw=1.8)
    arrow = draw.arrow(axes, point, 2 * point / steepness, tint(BOTH, 0.5), draw.BROAD, "constraint")
    draw.arrow_key(axes, arrow, 338, 18, "gradient of x² + y²: (2x, 2y)")
    arrow = draw.arrow(axes, point, uphill, INK, 2, "objective")
    draw.arrow_key(axes, arrow, 90, 18, "gradient of f: (3, 4)")
    axes.plot(*point, "o", color=INK, zorder=5)
    label(axes, "x", "y", "x² + y² = 1 and level lines of f")

    axes = panel(figure, 416, 84, 200, 296)
    axes.plot(TURN, slope @ direction(TURN), color=BOTH, lw=1.8)
    axes.plot(measures.wrapped(angle, 360), f, "o", color=INK, ms=8, clip_on=False, label="here")
    axes.set(xlim=(0, 360), ylim=(-5.8, 5.8), yticks=[-5, 0, 5])
    draw.degree_ticks(axes.xaxis, range(0, 361, 90))
    label(axes, "angle of the point", "f = 3x + 4y", "f along the circle")
    return figure


def gradients(X1: ArrayLike, X2: ArrayLike, angle1: float, angle2: float) -> Figure:
    """Draw the gradients of the objective and the constraints at the feasible weights with these angles.

    The views are 2×n. The arrows have fixed lengths, as Lagrange's condition is about direction alone.
    """
    A1, A2 = centred(X1, X2, rows=2)
    w1, w2 = feasible(A1, angle1), feasible(A2, angle2)
    S11, S12, S22 = A1 @ A1.T, A1 @ A2.T, A2 @ A2.T
    sides = [(1, A1, w1, S12 @ w2, 2 * S11 @ w1), (2, A2, w2, S12.T @ w1, 2 * S22 @ w2)]
    # Against a zero correlation the objective's gradient is rounding error, whose direction means nothing.
    for *_, objective, constraint in sides:
        objective *= np.linalg.norm(objective) > 1e-10 * np.linalg.norm(constraint)
    aligned = [view for view, *_, objective, constraint in sides if parallel(objective, constraint)]
    if len(aligned) == 2:
        finding = "parallel in both views, so this point is stationary"
    else:
        finding = f"parallel in view {aligned[0]} only" if aligned else "parallel in neither view"
    figure = page(f"r = {number(w1 @ S12 @ w2, 3)}: the gradients are\n{finding}", 422)

    for view, X, w, objective, constraint in sides:
        left, i, j = 66 + 316 * (view - 1), SUBSCRIPT[view], SUBSCRIPT[3 - view]
        apart = f"the gradients are {number(angle_between(objective, constraint), 0)}° apart"
        state = apart if objective.any() else "the objective's gradient is 0"
        axes = panel(figure, left, 124, 246)
        draw.constraint(axes, X, view, 1.8, f"view {view}\n{state}")
        reach, pale = axes.viewLim.xmax, tint(VIEW[view], 0.6)
        arrow = draw.arrow(axes, w, 0.28 * reach * unit(constraint), pale, draw.BROAD, "constraint")
        draw.arrow_key(axes, arrow, left + 62, 44, f"constraint: 2S{i}{i}w{i}")
        if objective.any():
            _level_lines(axes, unit(objective), np.linspace(-1.5, 1.5, 13) * reach, w)
            arrow = draw.arrow(axes, w, 0.42 * reach * unit(objective), INK, 2, "objective")
            draw.arrow_key(axes, arrow, left + 62, 66, f"objective: S{i}{j}w{j}")
        axes.plot(*np.column_stack([ORIGIN, w]), "-o", color=INK, lw=0.8, markevery=[1], zorder=5, label="w")
        draw.note(axes, w / 2, np.array([-w[1], w[0]]), f"w{i}")
    figure.supxlabel("arrows not to scale; grey: level lines of the objective", size=10, color=GREY)
    return figure


def _level_lines(axes: Axes, uphill: Array, distances: Array, point: Array) -> None:
    """Draw level lines at these distances from the origin, and a dashed one through `point`."""
    along = np.outer([-uphill[1], uphill[0]], [-1, 1, np.nan]) * axes.viewLim.width
    axes.plot(*np.hstack([along + d * uphill[:, None] for d in distances]), color=FAINT, lw=0.9, zorder=0)
    axes.plot(*(along + point[:, None]), "--", color=GREY, lw=1.1, label="level")
