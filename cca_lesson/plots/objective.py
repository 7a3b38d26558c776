"""The objective for one pair, on views of two variables each: as projections, a landscape, and ellipses."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from cca_lesson.solver import fit

from . import draw
from .measures import ORIGIN, TURN, Array, centred, correlation, direction, feasible, landmarks, radius
from .style import BOTH, CORRELATIONS, GREY, INK, SUBSCRIPT, VIEW, grid, label, number, page, panel, tint


def projections(X1: ArrayLike, X2: ArrayLike, angle1: float, angle2: float) -> Figure:
    """Project each 2×n view on the direction at its angle, and plot the projections against each other."""
    A1, A2 = centred(X1, X2, rows=2)
    Y = np.array([direction(angle1) @ A1, direction(angle2) @ A2])
    r = number(correlation(*Y))
    figure = page(f"Along these two directions the projections\nhave correlation r = {r}", 550)
    marked = landmarks(A1, A2)
    reach = (1.05 * radius(A1), 1.05 * radius(A2))

    for view, X, angle, y, limit in zip((1, 2), (A1, A2), (angle1, angle2), Y, reach, strict=True):
        axes, w = panel(figure, 56, 50 + 274 * (2 - view), 196), direction(angle)
        draw.cloud(axes, X, view, limit, f"view {view}: direction {number(angle, 0)}°")
        feet = np.outer(w, y)
        axes.axline((0, 0), tuple(w), color=GREY, lw=0.7)
        axes.plot(*feet, ls="", marker=(2, 0, angle), ms=7, mew=0.7, color=VIEW[view], label="projected")
        draw.arrow(axes, ORIGIN, 0.97 * limit * w, INK, 1.6)
        draw.note(axes, 0.85 * limit * w, direction(angle + 90), f"w{SUBSCRIPT[view]}")
        for sample in marked:
            drop = np.column_stack([X[:, sample], feet[:, sample]])
            axes.plot(*drop, "--o", color=INK, lw=1, ms=4, markevery=[1], zorder=5, label="drop")
        draw.letters(axes, X[:, marked])

    axes = draw.plane(panel(figure, 326, 135, 300), reach)
    draw.dots(axes, Y, tint(BOTH, 0.8))
    draw.letters(axes, Y[:, marked])
    label(axes, "view 1 along w₁", "view 2 along w₂", f"the two projections: r = {r}")
    return figure


def landscape(X1: ArrayLike, X2: ArrayLike, *, title: str, stationary: bool = False) -> Figure:
    """Map the correlation of two 2×n views over both angles. Mark its maxima, or all stationary points."""
    A1, A2 = centred(X1, X2, rows=2)
    result = fit(A1, A2)
    if min(result.ranks) < 2:
        raise ValueError("In each view, neither variable may be a multiple of the other.")
    first, second = np.degrees([np.arctan2(W[1], W[0]) for W in (result.W1, result.W2)]).T
    starts = [_start_of_turn(angles) for angles in np.column_stack([first, second])]
    angles1, angles2 = (start + TURN[::2] for start in starts)
    heights = feasible(A2, angles2).T @ A2 @ A1.T @ feasible(A1, angles1)

    figure, (axes,) = grid(title, 390)
    levels = np.linspace(-1, 1, 21)
    filled = axes.contourf(angles1, angles2, heights, levels, cmap=CORRELATIONS)
    figure.colorbar(filled, ticks=levels[::5], label="correlation r", aspect=27)
    # Reversing one direction changes the sign of the correlation. Reversing both changes nothing.
    (rho1, rho2), reverse_one = result.correlations, np.array([0, 180])
    kinds = [
        ("maximum\nr = ρ₁", rho1, first, "^"),
        ("saddle\nr = ρ₂", rho2, second, "X"),
        ("saddle\nr = −ρ₂", -rho2, second + reverse_one, "P"),
        ("minimum\nr = −ρ₁", -rho1, first + reverse_one, "v"),
    ]
    for kind, value, point, marker in kinds if stationary else kinds[:1]:
        places = (np.array([point, point + 180]) - starts) % 360 + starts
        axes.plot(*places.T, marker, ms=11, mfc="white", mec=INK, mew=1.3, label=f"{kind} = {number(value)}")
    figure.legend(loc="outside right center", frameon=False, labelspacing=1.4, handlelength=1)
    for axis, start in zip((axes.xaxis, axes.yaxis), starts, strict=True):
        draw.degree_ticks(axis, range(start + -start % 90, start + 361, 90))
    label(axes, "direction in view 1", "direction in view 2")
    return figure


def _start_of_turn(angles: Array) -> int:
    """Start an axis of 360° as near 0° as leaves two angles and their reverses clear of its ends."""
    # They leave a gap of at least 90°, so one of these starts always fits.
    starts = range(0, -180, -15)
    return next(start for start in starts if np.all(np.abs((angles - start) % 180 - 90) < 76))


def ellipses(X1: ArrayLike, X2: ArrayLike, angle1: float, angle2: float, stretch: float) -> Figure:
    """Draw the weights of two 2×n views, `stretch` times as long as their constraint ellipses allow."""
    if stretch <= 0:
        raise ValueError(f"stretch must be positive, but is {stretch}.")
    A1, A2 = centred(X1, X2, rows=2)
    y1, y2 = stretch * feasible(A1, angle1) @ A1, stretch * feasible(A2, angle2) @ A2
    figure = page(
        f"The numerator w₁ᵀS₁₂w₂ = {number(y1 @ y2)} changes with the length\n"
        f"of the weights. The correlation r = {number(correlation(y1, y2))} does not.\n"
        "On the ellipses the two are equal.",
        364,
    )
    for view, X, angle, y in (1, A1, angle1, y1), (2, A2, angle2, y2):
        axes, i, w = panel(figure, 66 + 316 * (view - 1), 84, 246), SUBSCRIPT[view], feasible(X, angle)
        draw.constraint(axes, X, view, 2.1, f"view {view}: w{i}ᵀS{i}{i}w{i} = {number(y @ y)}")
        axes.plot(*np.outer(direction(angle), [0, axes.viewLim.width]), ":", color=GREY, lw=1)
        draw.arrow(axes, ORIGIN, stretch * w, name="w")
        axes.plot(*w, "o", ms=9, mfc="none", mec=VIEW[view], mew=2, zorder=5, label="feasible")
        draw.note(axes, stretch * w, direction(angle + 100), f"w{i}")
    figure.supxlabel("ellipse: all weights with wᵀSw = 1      ring: where the ray of w meets it", size=10)
    return figure
