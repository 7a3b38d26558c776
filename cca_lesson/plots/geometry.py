"""CCA as geometry: whitening and rotation, angles between planes, and the contrast with PCA."""

from collections.abc import Mapping

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .measures import (
    ORIGIN,
    Array,
    centred,
    correlation,
    cross_correlation,
    direction,
    landmarks,
    radius,
    standardised,
)
from .style import (
    BACKING,
    BOTH,
    INK,
    MARKER,
    VIEW,
    arrow,
    axis_labels,
    cloud,
    dots,
    heading,
    letter,
    note,
    number,
    page,
    panel,
    plane,
    tint,
    widened,
    write,
)

SHADES = LinearSegmentedColormap.from_list("shades", ["white", "#9A93A8", "#14101C"])


def stages(columns: Mapping[str, tuple[ArrayLike, ArrayLike]], *, title: str) -> Figure:
    """Draw both views at each stage ``label: (A1, A2)`` of 2×n arrays, above their cross-correlations.

    A sample has one shade throughout: that of its first coordinate in view 1 at the last stage.
    """
    clouds = {label: centred(*views, rows=2) for label, views in columns.items()}
    last = list(clouds.values())[-1]
    shade, marked = standardised(last[0][0]), landmarks(*last)
    width = widened(190 * len(clouds) + 46)
    pitch = min((width - 46) // len(clouds), 290)
    side = pitch - 46
    figure = page(title, 2 * side + 250, width)

    for k, (label, views) in enumerate(clouds.items()):
        left = 84 + k * pitch
        radii = [radius(A) for A in views]
        # One scale lets the two clouds be compared, unless their units differ so much that one would vanish.
        if max(radii) < 2 * min(radii):
            radii = [max(radii)] * 2
        for view, A in enumerate(views, 1):
            axes = plane(figure, left, 184 + (2 - view) * (side + 32), side, 1.08 * radii[view - 1])
            points = axes.scatter(
                A[0],
                A[1],
                20,
                shade,
                marker=MARKER[view],
                cmap=SHADES,
                norm=Normalize(-2, 2),
                edgecolors=BOTH,
                linewidths=0.4,
            )
            letter(axes, A[:, marked])
            axis_labels(axes, "first coordinate" * (view == 2), "second coordinate" * (k == 0), gap=38)
            if view == 1:
                heading(axes, label)
        write(figure, left + side / 2, 124, "correlations, view 1 × 2", size=9, color=BOTH)
        for (row, column), r in np.ndenumerate(cross_correlation(*views)):
            write(figure, left + side / 2 - 6 + 50 * column, 102 - 19 * row, number(r), ha="right", size=9.5)
        for x, bracket in (-56, "["), (56, "]"):
            write(figure, left + side / 2 + x, 91, bracket, size=27, color=tint(BOTH, 0.5))

    for view in 1, 2:
        middle = 184 + (2 - view) * (side + 32) + side / 2
        write(figure, 14, middle, f"view {view}", rotation=90, color=VIEW[view], weight="bold", size=11)
    scale = panel(figure, width / 2 - 150, 48, 300, 10)
    figure.colorbar(
        points,
        scale,
        orientation="horizontal",
        ticks=[-2, 0, 2],
        label=f"view 1's first coordinate, {label} (standardised)",
    )
    return figure


def principal_angles(angle: float) -> Figure:
    """Draw two planes in space that share a line and meet at this angle, from 0° to 90°."""
    if not 0 <= angle <= 90:
        raise ValueError(f"A principal angle lies between 0° and 90°, but got {angle}.")
    cos, sin = direction(angle)
    theta = f"{number(angle, 0)}°"
    figure = page(
        f"The planes meet at 0° and {theta},\nso the correlations are 1 and cos {theta} = {number(cos)}", 420
    )
    axes = panel(figure, 5, 0, 630, 420)
    axes.set(xlim=(-2.05, 2.9), ylim=(-1.4, 1.9))
    axes.set_axis_off()

    # From this side neither plane is ever seen edge-on. The rows are the page's right and up.
    (cos_turn, sin_turn), (cos_rise, sin_rise) = direction(28), direction(24)
    camera = np.array([[sin_turn, cos_turn, 0], [-sin_rise * cos_turn, sin_rise * sin_turn, cos_rise]])
    shared, flat, tilted = (camera @ np.array([[1, 0, 0], [0, 1, 0], [0, cos, sin]]).T).T * 1.15

    def sheet(view: int, across: Array, low: float, high: float) -> None:
        corners = np.outer(shared, [-1, 1, 1, -1]) * 1.15 + np.outer(across, [low, low, high, high])
        axes.fill(
            *corners, fc=(tint(VIEW[view], 0.25), 0.7), ec=VIEW[view], lw=1.1, ls="-" if view == 1 else "--"
        )

    # Back to front, so that the flat plane veils the half of the tilted one that lies under it.
    sheet(2, tilted, -0.6, 0)
    sheet(1, flat, -1.15, 1.15)
    sheet(2, tilted, 0, 1.15)
    axes.plot(*np.outer(shared, [-1.15, 1.15]), color=BOTH, lw=1.2)
    arc = np.column_stack([flat, 1.15 * camera[:, 2]]) @ direction(np.linspace(0, angle, 40))
    axes.plot(*0.45 * arc, color=INK, lw=1.3, label="arc")
    for view, second, width in (1, flat, 6.5), (2, tilted, 2.5):
        arrow(axes, ORIGIN, shared, VIEW[view], width, f"pair 1, view {view}")
        arrow(axes, ORIGIN, second, VIEW[view], width, f"pair 2, view {view}")

    if angle >= 30:
        note(axes, 0.45 * arc[:, 20], arc[:, 20], theta)
    else:  # The wedge is too narrow to write in.
        note(axes, 0.45 * flat, direction(-60), theta)
    note(axes, 1.2 * shared, direction(-60), "pair 1: the same vector\nin both views, 0° apart")
    note(axes, flat, direction(-30), "pair 2, view 1", VIEW[1], bbox=BACKING)
    note(axes, tilted, direction(40 + 0.6 * angle), "pair 2, view 2", VIEW[2], bbox=BACKING)
    for view, y, edge in (1, 396, "solid"), (2, 352, "dashed"):
        text = f"{edge} edge: the plane spanned\nby view {view}'s two variables"
        write(figure, 396, y, text, ha="left", color=VIEW[view])
    return figure


def cca_beside_pca(
    X1: ArrayLike,
    X2: ArrayLike,
    cca: tuple[ArrayLike, ArrayLike],
    pca: tuple[ArrayLike, ArrayLike],
    *,
    title: str,
) -> Figure:
    """Draw the directions (w1, w2) that CCA and PCA choose in two 2×n views, and their projections."""
    views = centred(X1, X2, rows=2)
    figure = page(title, 680)
    clouds = [cloud(figure, 56 + 316 * k, 394, 250, X, k + 1, 1.4 * radius(X)) for k, X in enumerate(views)]
    for view, axes in enumerate(clouds, 1):
        heading(axes, f"view {view}", VIEW[view])

    for k, (method, weights, line) in enumerate([("PCA", pca, "--"), ("CCA", cca, "-")]):
        vectors = [np.asarray(w, dtype=float).ravel() for w in weights]
        for axes, w in zip(clouds, vectors, strict=True):
            tip = 0.72 * axes.viewLim.xmax * w / np.linalg.norm(w)
            axes.plot(*np.outer(tip, [-1, 1]), line, color=INK, lw=1.6, label=method)
            # One label at each end, so that they stay apart even where the directions agree.
            x, y = 1.2 * tip * (1 if (tip.sum() > 0) == (method == "CCA") else -1)
            axes.text(x, y, method, ha="center", va="center", weight="bold")
        Y = standardised(np.array([w @ X for w, X in zip(vectors, views, strict=True)]))
        axes = plane(figure, 56 + 316 * k, 52, 250, 1.12 * float(np.abs(Y).max()))
        dots(axes, Y)
        heading(axes, f"{method} directions: r = {number(correlation(*Y))}")
        axis_labels(axes, "view 1, standardised", "view 2, standardised", (VIEW[1], VIEW[2]), gap=28)
    return figure
