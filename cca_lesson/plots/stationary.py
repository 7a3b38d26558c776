"""Stationary points as arrows that line up: two gradients, or a vector and its image."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .measures import (
    ORIGIN,
    TURN,
    Array,
    angle_between,
    centred,
    direction,
    feasible,
    parallel,
    two_by_two,
    wrapped,
)
from .objective import weight_plane
from .style import (
    BACKING,
    BOTH,
    FAINT,
    GREY,
    INK,
    SUBSCRIPT,
    VIEW,
    WIDTH,
    arrow,
    arrow_key,
    axis_labels,
    degree_ticks,
    heading,
    note,
    number,
    page,
    panel,
    plane,
    tint,
    write,
)

BROAD = 8
"""The width of the pale arrow, which still shows when the thin dark one lies on top of it."""


def circle_toy(angle: float) -> Figure:
    """Draw the problem of maximising f = 3x + 4y on the unit circle, at the point with this angle."""
    slope, point = np.array([3.0, 4.0]), direction(angle)
    f = slope @ point
    if parallel(slope, point):
        finding = f"are parallel:\nf = {number(f)} is the {'maximum' if f > 0 else 'minimum'}"
    else:
        finding = (
            f"are {number(angle_between(slope, point), 0)}° apart, not parallel:\nf = {number(f)} can rise"
        )
    figure = page(f"At {number(angle, 0)}° the gradients {finding}", 410)

    axes = plane(figure, 52, 84, 296, 2.15)
    uphill, steepness = slope / np.linalg.norm(slope), np.linalg.norm(slope)
    levels = np.arange(-15, 16, 2.5)
    _level_lines(axes, uphill, levels / steepness, point)
    for level in -5, 0, 5:
        x, y = level / steepness * uphill + 1.45 * np.array([-uphill[1], uphill[0]]) * (
            1 if level < 0 else -1
        )
        axes.text(
            x,
            y,
            f"f = {number(level, 0)}",
            size=9,
            color=GREY,
            ha="center",
            va="center",
            bbox=BACKING,
            rotation=np.degrees(np.arctan2(-slope[0], slope[1])),
        )
    axes.plot(*direction(TURN), color=BOTH, lw=1.8)
    arrow(axes, point, 2 * point / steepness, tint(BOTH, 0.5), BROAD, "constraint")
    arrow(axes, point, slope / steepness, INK, 2, "objective")
    axes.plot(*point, "o", color=INK, zorder=5)
    heading(axes, "x² + y² = 1 and level lines of f")
    axis_labels(axes, "x", "y", gap=28)

    axes = panel(figure, 416, 84, 200, 296)
    axes.plot(TURN, slope @ direction(TURN), color=BOTH, lw=1.8)
    axes.plot(wrapped(angle, 360), f, "o", color=INK, ms=8, clip_on=False, label="here")
    axes.set(xlim=(0, 360), ylim=(-5.8, 5.8), yticks=[-5, 0, 5])
    degree_ticks(axes, range(0, 361, 90))
    heading(axes, "f along the circle")
    axis_labels(axes, "angle of the point", "f = 3x + 4y", gap=28)
    arrow_key(figure, 52, 18, "gradient of f: (3, 4)", INK, 2)
    arrow_key(figure, 300, 18, "gradient of x² + y²: (2x, 2y)", tint(BOTH, 0.5), BROAD)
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
        axes, i, j = (
            weight_plane(figure, X, view, bottom=124, margin=1.8),
            SUBSCRIPT[view],
            SUBSCRIPT[3 - view],
        )
        reach, pale = axes.viewLim.xmax, tint(VIEW[view], 0.6)
        arrow(axes, w, 0.28 * reach * constraint / np.linalg.norm(constraint), pale, BROAD, "constraint")
        if objective.any():
            uphill = objective / np.linalg.norm(objective)
            _level_lines(axes, uphill, np.linspace(-1.5, 1.5, 13) * reach, w)
            arrow(axes, w, 0.42 * reach * uphill, INK, 2, "objective")
            state = f"the gradients are {number(angle_between(objective, constraint), 0)}° apart"
        else:
            state = "the objective's gradient is 0"
        axes.plot(*np.column_stack([ORIGIN, w]), "-o", color=INK, lw=0.8, markevery=[1], zorder=5, label="w")
        note(axes, w / 2, np.array([-w[1], w[0]]), f"w{i}")
        heading(axes, f"view {view}\n{state}", VIEW[view])
        left = 90 + 316 * (view - 1)
        arrow_key(figure, left, 66, f"objective: S{i}{j}w{j}", INK, 2)
        arrow_key(figure, left, 44, f"constraint: 2S{i}{i}w{i}", pale, BROAD)
    write(
        figure,
        WIDTH / 2,
        16,
        "arrows not to scale; grey: level lines of the objective",
        color=GREY,
    )
    return figure


def eigen_directions(A: ArrayLike, angle: float) -> Figure:
    """Draw what the 2×2 matrix A does to the unit circle, and to the unit vector v at this angle."""
    matrix, v = two_by_two(A, "A"), direction(angle)
    Av = matrix @ v
    Av *= np.linalg.norm(Av) > 1e-10 * np.linalg.norm(matrix)
    if parallel(v, Av):
        finding = f"Av lies along v:\nan eigenvector, stretched by {number(v @ Av)}"
    else:
        turned, stretch = number(angle_between(v, Av), 0), number(float(np.linalg.norm(Av)))
        finding = f"Av does not lie along v:\nit is turned by {turned}° and stretched by {stretch}"
    figure = page(finding, 420)

    reach = 1.25 * max(1.0, float(np.linalg.norm(matrix, 2)))
    axes = plane(figure, 60, 52, 360, reach)
    circle = direction(TURN)
    lines = axes.plot(*circle, color=GREY, lw=1, label="the unit circle:\nevery v")
    lines += axes.plot(*matrix @ circle, color=BOTH, lw=2.2, label="its image:\nevery Av")
    values, vectors = np.linalg.eig(matrix)
    for k, dashes in zip(np.argsort(-values.real), [(7, 3), (2, 2)], strict=True):
        if np.isreal(values[k]):
            ends = np.outer(vectors[:, k].real, [-2 * reach, 2 * reach])
            label = f"direction with\neigenvalue {number(values[k].real)}"
            lines += axes.plot(*ends, color=BOTH, lw=1.1, dashes=dashes, label=label)
    arrow(axes, ORIGIN, v, tint(BOTH, 0.5), BROAD, "v")
    arrow(axes, ORIGIN, Av, INK, 2, "Av")
    # The labels go on the outer sides of the two arrows, so that they never meet.
    side = 1 if v[0] * Av[1] - v[1] * Av[0] > -1e-9 else -1
    note(axes, v, direction(angle - 60 * side), "v", BOTH, weight="bold", bbox=BACKING)
    note(
        axes,
        Av,
        direction(np.degrees(np.arctan2(Av[1], Av[0])) + 60 * side),
        "Av",
        weight="bold",
        bbox=BACKING,
    )
    axes.legend(handles=lines, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, labelspacing=0.9)
    axis_labels(axes, "first coordinate", "second coordinate")
    return figure


def _level_lines(axes: Axes, uphill: Array, distances: Array, point: Array) -> None:
    """Draw level lines at these distances from the origin, and a dashed one through `point`."""
    along = np.outer([-uphill[1], uphill[0]], [-1, 1, np.nan]) * axes.viewLim.width
    axes.plot(*np.hstack([along + d * uphill[:, None] for d in distances]), color=FAINT, lw=0.9, zorder=0)
    axes.plot(*(along + point[:, None]), "--", color=GREY, lw=1.1, label="level")
