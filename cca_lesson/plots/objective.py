"""The objective for one pair, on views of two variables each: as projections, a landscape, and ellipses."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from .measures import ORIGIN, TURN, Array, centred, correlation, direction, feasible, landmarks, radius
from .style import (
    BOTH,
    CORRELATIONS,
    GREY,
    INK,
    SUBSCRIPT,
    VIEW,
    WIDTH,
    arrow,
    axis_labels,
    cloud,
    degree_ticks,
    dots,
    heading,
    letter,
    note,
    number,
    page,
    panel,
    plane,
    tint,
    write,
)


def projections(X1: ArrayLike, X2: ArrayLike, angle1: float, angle2: float) -> Figure:
    """Project each 2×n view on the direction at its angle, and plot the projections against each other."""
    A1, A2 = centred(X1, X2, rows=2)
    Y = np.array([direction(angle1) @ A1, direction(angle2) @ A2])
    r = number(correlation(*Y))
    figure = page(f"Along these two directions the projections\nhave correlation r = {r}", 550)
    marked = landmarks(A1, A2)
    reach = (1.05 * radius(A1), 1.05 * radius(A2))

    for view, X, angle, y, limit in zip((1, 2), (A1, A2), (angle1, angle2), Y, reach, strict=True):
        axes = cloud(figure, 56, 50 + 274 * (2 - view), 196, X, view, limit)
        w, colour = direction(angle), VIEW[view]
        feet = np.outer(w, y)
        axes.plot(*np.outer(w, [-2 * limit, 2 * limit]), color=GREY, lw=0.7)
        axes.plot(*feet, ls="", marker=(2, 0, angle), ms=7, mew=0.7, color=colour, label="projected")
        arrow(axes, ORIGIN, 0.97 * limit * w, INK, 1.6)
        note(axes, 0.85 * limit * w, direction(angle + 90), f"w{SUBSCRIPT[view]}")
        for sample in marked:
            drop = np.column_stack([X[:, sample], feet[:, sample]])
            axes.plot(*drop, "--o", color=INK, lw=1, ms=4, markevery=[1], zorder=5, label="drop")
        letter(axes, X[:, marked])
        heading(axes, f"view {view}: direction {number(angle, 0)}°", colour)

    axes = plane(figure, 326, 135, 300, reach)
    dots(axes, Y, tint(BOTH, 0.8))
    letter(axes, Y[:, marked])
    heading(axes, f"the two projections: r = {r}")
    axis_labels(axes, "view 1 along w₁", "view 2 along w₂", (VIEW[1], VIEW[2]), gap=28)
    return figure


def landscape(X1: ArrayLike, X2: ArrayLike, *, title: str, stationary: bool = False) -> Figure:
    """Map the correlation of two 2×n views over both angles. Mark its maxima, or all stationary points."""
    A1, A2 = centred(X1, X2, rows=2)
    points, values = _stationary_points(A1, A2)
    starts = [_start_of_turn(angles) for angles in points.reshape(-1, 2).T]
    points = (points - starts) % 360 + starts
    grid1, grid2 = (start + TURN[::2] for start in starts)
    heights = feasible(A2, grid2).T @ A2 @ A1.T @ feasible(A1, grid1)

    figure = page(title, 390)
    axes = panel(figure, 68, 54, 326, 326)
    levels = np.linspace(-1, 1, 21)
    filled = axes.contourf(grid1, grid2, heights, levels, cmap=CORRELATIONS)
    figure.colorbar(filled, panel(figure, 406, 54, 12, 326), ticks=levels[::5], label="correlation r")

    kinds = [("maximum", "ρ₁", "^"), ("saddle", "ρ₂", "X"), ("saddle", "−ρ₂", "P"), ("minimum", "−ρ₁", "v")]
    for (kind, symbol, marker), places, value in zip(kinds, points, values, strict=True):
        if stationary or kind == "maximum":
            label = f"{kind}\nr = {symbol} = {number(value)}"
            axes.plot(*places.T, marker, ms=11, mfc="white", mec=INK, mew=1.3, label=label)
    axes.legend(
        loc="upper left",
        bbox_to_anchor=(1.26, 1),
        frameon=False,
        labelspacing=1.4,
        handletextpad=0.2,
        handlelength=1.2,
    )
    for which, start in zip("xy", starts, strict=True):
        degree_ticks(axes, range(start + -start % 90, start + 361, 90), which)
    axis_labels(axes, "direction in view 1", "direction in view 2", (VIEW[1], VIEW[2]), gap=44)
    return figure


def _stationary_points(X1: Array, X2: Array) -> tuple[Array, Array]:
    """Return the values ρ1, ρ2, −ρ2, −ρ1 and, 4×2×2, the two (angle1, angle2) at which each is taken."""
    if min(np.linalg.matrix_rank(X1), np.linalg.matrix_rank(X2)) < 2:
        raise ValueError("In each view, neither variable may be a multiple of the other.")
    (Q1, R1), (Q2, R2) = np.linalg.qr(X1.T), np.linalg.qr(X2.T)
    U, rho, Vt = np.linalg.svd(Q1.T @ Q2)
    W = np.array([np.linalg.solve(R1, U), np.linalg.solve(R2, Vt.T)])
    first, second = np.degrees(np.arctan2(W[:, 1], W[:, 0])).T
    # Reversing one direction changes the sign of the correlation. Reversing both changes nothing.
    reverse_one = np.array([0, 180])
    one_each = np.array([first, second, second + reverse_one, first + reverse_one])
    return np.stack([one_each, one_each + 180], axis=1), np.concatenate([rho, -rho[::-1]])


def _start_of_turn(angles: Array) -> int:
    """Choose where an axis of 360° starts: as near 0° as leaves all these angles clear of its ends."""
    # Two directions and their reverses leave a gap of at least 90°, so one of these starts always fits.
    starts = range(0, -180, -15)
    return next(start for start in starts if np.all(np.abs((angles - start) % 360 - 180) < 166))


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
        axes, i = weight_plane(figure, X, view, bottom=84, margin=2.1), SUBSCRIPT[view]
        w = feasible(X, angle)
        axes.plot(*np.outer(w / np.linalg.norm(w), [0, 2 * axes.viewLim.xmax]), ":", color=GREY, lw=1)
        arrow(axes, ORIGIN, stretch * w, INK, name="w")
        axes.plot(*w, "o", ms=9, mfc="none", mec=VIEW[view], mew=2, zorder=5, label="feasible")
        note(axes, stretch * w, direction(angle + 100), f"w{i}")
        heading(axes, f"view {view}: w{i}ᵀS{i}{i}w{i} = {number(y @ y)}", VIEW[view])
    write(
        figure,
        WIDTH / 2,
        18,
        "ellipse: all weights with wᵀSw = 1      ring: where the ray of w meets it",
    )
    return figure


def weight_plane(figure: Figure, X: Array, view: int, bottom: float, margin: float) -> Axes:
    """Add a view's plane of weights with the ellipse wᵀSw = 1, reaching `margin` times as far as it does."""
    ellipse = feasible(X, TURN)
    axes = plane(figure, 66 + 316 * (view - 1), bottom, 246, margin * radius(ellipse))
    # Unlike fill, add_artist does not walk along the outline to work out limits that are already set.
    axes.add_artist(Polygon(ellipse.T, fill=False, ec=VIEW[view], lw=1.8, zorder=-1, label="ellipse"))
    axis_labels(axes, "first weight", "second weight", gap=44)
    return axes
