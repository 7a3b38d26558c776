"""Correlations in data, as scatter plots and as tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from .lettering import literal, room, shortened, wrap
from .measures import Array, centred, cross_correlation, standardised
from .style import (
    BOTH,
    GREY,
    VIEW,
    WIDTH,
    axis_labels,
    dots,
    heading,
    number,
    page,
    panel,
    plane,
    shaded_table,
    tint,
    widened,
    write,
)


def pairs(Y1: ArrayLike, Y2: ArrayLike, *, title: str) -> Figure:
    """Draw a scatter plot of each pair of the d×n variates, standardised, and their correlations as bars.

    Of more than eight pairs, the first six get a scatter plot.
    """
    d = len(centred(Y1)[0])
    Z1, Z2 = map(standardised, centred(Y1, Y2, rows=d))
    rho = np.diag(cross_correlation(Z1, Z2))
    columns = 2 if d in (1, 3) else 3
    rows = min(d // columns + 1, 3)
    shown, per_row = (d, columns) if d <= 8 else (6, 2)
    pitch = (WIDTH - 8) // columns
    side = pitch - 54
    figure = page(title, rows * (side + 90))
    places = [
        (50 + k % per_row * pitch, 52 + (rows - 1 - k // per_row) * (side + 90)) for k in range(shown + 1)
    ]

    reach = 1.12 * float(np.abs([Z1, Z2]).max())
    for k in range(shown):
        axes = plane(figure, *places[k], side, reach)
        ends = np.array([-reach, reach])
        axes.plot(ends, rho[k] * ends, color=tint(BOTH, 0.4), lw=1.6)
        dots(axes, np.array([Z1[k], Z2[k]]))
        heading(axes, f"pair {k + 1}: ρ = {number(rho[k], 3)}")
        axis_labels(axes, "view 1, standardised", "view 2, standardised", (VIEW[1], VIEW[2]), gap=25)

    corner, height = (places[d], side) if shown == d else ((50 + 2 * pitch, 52), 3 * side + 180)
    axes = panel(figure, *corner, side, height)
    size, thickness = min(9.5, 0.62 * height / d), 0.62 if d <= 15 else 0.9
    axes.tick_params("y", labelsize=min(9, size))
    axes.barh(range(1, d + 1), rho, height=thickness, color=BOTH)
    axes.barh(range(1, d + 1), 1, height=thickness, color=tint(BOTH, 0.12), zorder=0)
    for k, r in enumerate(rho, 1):
        inside = r > 0.55
        axes.annotate(
            number(r, 3),
            (max(r, 0), k),
            (-3 if inside else 3, 0),
            textcoords="offset points",
            size=size,
            ha="right" if inside else "left",
            va="center_baseline",
            color="white" if inside else BOTH,
        )
    half = max(d, 3) / 2 + 0.1
    low = 0 if rho.min() >= 0 else -np.ceil(-2 * rho.min()) / 2
    axes.set(xlim=(low, 1), ylim=((d + 1) / 2 + half, (d + 1) / 2 - half), yticks=range(1, d + 1))
    ticks = np.arange(low, 1.1, 0.5)
    axes.set_xticks(ticks, [number(tick, 1).removesuffix(".0") for tick in ticks])
    heading(axes, "side by side")
    axis_labels(axes, "correlation ρ", "pair", gap=20)
    return figure


def scatters(panels: Mapping[str, tuple[ArrayLike, ArrayLike]], *, title: str) -> Figure:
    """Draw scatter plots, one for each ``label: (a, b)``, headed by the label and r(a, b)."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows, pitch = -(-len(panels) // columns), min((WIDTH - 8) // columns, 290)
    side = pitch - 64
    figure = page(title, rows * (side + 104))
    for k, (label, pair) in enumerate(panels.items()):
        a, b = (np.asarray(variable, dtype=float).ravel() for variable in pair)
        left = (WIDTH - pitch * columns) / 2 + 54 + k % columns * pitch
        axes = panel(figure, left, 52 + (rows - 1 - k // columns) * (side + 104), side, side)
        heading(axes, f"{label}\nr = {number(cross_correlation(*centred(a, b)).item())}")
        dots(axes, np.array([a, b]))
        axes.margins(0.08)
        axes.locator_params(nbins=4, steps=[1, 2, 5, 10])
        axes.set_xlabel("a")
        axes.set_ylabel("b", rotation=0, va="center", labelpad=6)
    return figure


def correlation_table(
    X1: ArrayLike, X2: ArrayLike, names1: Sequence[str], names2: Sequence[str], *, title: str
) -> Figure:
    """Tabulate the correlation of each variable of view 1 (a row) with each of view 2 (a column)."""
    R = cross_correlation(*centred(X1, X2))
    figure, axes = _table(R, names1, names2, title)
    axes.set_ylabel("view 1", color=VIEW[1], size=11, weight="bold")
    axes.set_xlabel("view 2", color=VIEW[2], size=11, weight="bold")
    axes.tick_params("y", labelcolor=VIEW[1])
    axes.tick_params("x", labelcolor=VIEW[2])
    figure.axes[1].set_ylabel("correlation")
    return literal(figure)


def _table(R: Array, rows: Sequence[str], columns: Sequence[str], title: str) -> tuple[Figure, Axes]:
    """Lay out one shaded table with its colour scale."""
    rows, columns = shortened(rows, 240 if R.shape[1] <= 20 else 160), shortened(columns, 200)
    left = 60 + room(rows)
    width = widened(left + 50 * R.shape[1] + 110)
    cell = min(max(room(columns) + 12, 90), (width - left - 110) / R.shape[1])
    slanted = room(columns) > cell
    upright = slanted and (cell < 26 or 0.77 * room(columns) > left + cell / 2)
    bottom = 56 + (room(columns) if upright else 0.7 * room(columns) if slanted else 8)
    across, up = int(cell * R.shape[1]), max(min(56 * len(R), 480), 112, 18 * len(R))
    left += (width - left - across - 110) // 2
    figure = page(title, int(bottom + up + 14), width)

    axes = panel(figure, left, bottom, across, up)
    shaded_table(axes, R, rows, columns, size=min(12, cell / 5, up / len(R) / 2))
    if upright:
        axes.tick_params("x", labelrotation=90)
    elif slanted:
        _slant(axes)
    scale = panel(figure, left + across + 20, bottom, 14, up)
    figure.colorbar(axes.collections[0], scale, ticks=[-1, 0, 1])
    return figure, axes


def tables(matrices: Mapping[str, ArrayLike], *, title: str) -> Figure:
    """Tabulate up to three small matrices, ``label: matrix``, side by side, shaded from −1 to 1."""
    arrays = {label: np.atleast_2d(np.asarray(matrix, dtype=float)) for label, matrix in matrices.items()}
    if not 1 <= len(arrays) <= 3 or not all(R.ndim == 2 and np.isfinite(R).all() for R in arrays.values()):
        raise ValueError("Give one, two or three matrices of finite numbers, as {label: matrix}.")
    rows, columns = np.max([R.shape for R in arrays.values()], axis=0)
    pitch = (WIDTH - 76) // len(arrays)
    cell = min(70, (pitch - 36) / columns)
    heads = ["\n".join(wrap(label, pitch // 9)) for label in arrays]
    top = 34 + rows * cell
    figure = page(title, int(top + 32 + 19 * max(head.count("\n") for head in heads)))
    for k, (head, R) in enumerate(zip(heads, arrays.values(), strict=True)):
        up, across = cell * np.array(R.shape)
        axes = panel(figure, 12 + k * pitch + (pitch - across) / 2, top - up, across, up)
        down, along = ([str(i + 1) for i in range(count)] for count in R.shape)
        shaded_table(axes, R, down, along, size=min(12, cell / 5))
        heading(axes, head)
    figure.colorbar(axes.collections[0], panel(figure, WIDTH - 54, 34, 14, rows * cell), ticks=[-1, 0, 1])
    return literal(figure)


def blocks(
    X1: ArrayLike,
    X2: ArrayLike,
    Y1: ArrayLike,
    Y2: ArrayLike,
    names1: Sequence[str],
    names2: Sequence[str],
    *,
    title: str,
) -> Figure:
    """Tabulate the correlations among all variables (before CCA) and among all variates (after it)."""
    A1, A2, B1, B2 = centred(X1, X2, Y1, Y2)
    names = shortened([*names1, *names2], 160)
    variates = [f"pair {k + 1}" for B in (B1, B2) for k in range(len(B))]
    left = 16 + room(names)
    width = widened(left + 114 + 2 * 36 * len(names))
    side = (width - left - 114) // 2
    bottom = 26 + 0.7 * max(room(names), room(variates))
    figure = page(title, int(bottom + side + 62), width)
    for x, first, second, labels, head in (
        (left, A1, A2, names, "before: the variables"),
        (left + side + 86, B1, B2, variates, "after: the variates"),
    ):
        _block_table(panel(figure, x, bottom, side, side), first, second, labels)
        write(figure, x + side / 2, bottom + side + 42, head, size=11)
    return literal(figure)


def _block_table(axes: Axes, X1: Array, X2: Array, names: Sequence[str]) -> None:
    """Draw the correlations of two stacked views, with the four blocks outlined."""
    X = np.vstack([X1, X2])
    shaded_table(axes, cross_correlation(X, X), names, names, size=min(11, axes.bbox.width / len(X) / 4.8))
    _slant(axes)
    axes.add_patch(Rectangle((-0.5, -0.5), len(X), len(X), fill=False, ec=GREY, lw=1.2, clip_on=False))
    for view, start, size in (1, 0, len(X1)), (2, len(X1), len(X2)):
        colour, corner, middle = VIEW[view], start - 0.5, (start + size / 2) / len(X)
        axes.add_patch(Rectangle((corner, corner), size, size, fill=False, ec=colour, lw=2.8, clip_on=False))
        for x, y, turn in (middle, 1.05, 0), (1.055, 1 - middle, -90):
            axes.text(
                x,
                y,
                f"view {view}",
                rotation=turn,
                color=colour,
                weight="bold",
                ha="center",
                va="center",
                transform=axes.transAxes,
            )
        for labels in axes.get_xticklabels(), axes.get_yticklabels():
            for label in labels[start : start + size]:
                label.set_color(colour)


def _slant(axes: Axes) -> None:
    for label in axes.get_xticklabels():
        label.set(rotation=40, ha="right", rotation_mode="anchor")
