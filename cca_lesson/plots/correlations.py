"""Correlations in data, as scatter plots and as tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from . import draw
from .lettering import literal, longest_in_pixels, shortened, wrap
from .measures import Array, centred, cross_correlation, standardised
from .style import BOTH, GREY, VIEW, WIDEST, WIDTH, grid, label, number, tint


def pairs(Y1: ArrayLike, Y2: ArrayLike, *, title: str) -> Figure:
    """Draw a scatter plot of each pair of the d×n variates, standardised, and their correlations as bars.

    Of more than eight pairs, the first six get a scatter plot.
    """
    d = len(centred(Y1)[0])
    Z1, Z2 = map(standardised, centred(Y1, Y2, rows=d))
    rho = np.diag(cross_correlation(Z1, Z2))
    shown, columns = d if d <= 8 else 6, 2 if d in (1, 3) else 3
    height = (shown // columns + 1) * (WIDTH / columns + 30)
    figure, (*panels, bars) = grid(title, height, shown + 1, columns, hspace=0.06)
    if shown < d:  # So many bars need a whole column.
        cells = figure.add_gridspec(3, 3)
        bars.set_subplotspec(cells[:, 2])
        for k, axes in enumerate(panels):
            axes.set_subplotspec(cells[k // 2, k % 2])

    reach = 1.12 * float(np.abs([Z1, Z2]).max())
    for k, axes in enumerate(panels):
        draw.plane(axes, reach).axline((0, 0), slope=rho[k], color=tint(BOTH, 0.4), lw=1.6)
        draw.dots(axes, np.array([Z1[k], Z2[k]]))
        label(axes, "view 1, standardised", "view 2, standardised", f"pair {k + 1}: ρ = {number(rho[k], 3)}")

    places, size, thickness = range(1, d + 1), min(9.5, 400 / d), 0.62 if d <= 15 else 0.9
    bars.barh(places, rho, thickness, color=BOTH)
    bars.barh(places, 1, thickness, color=tint(BOTH, 0.12), zorder=0)
    for k, r in enumerate(rho, 1):
        side, colour = ("right", "white") if r > 0.55 else ("left", BOTH)
        draw.write(bars, max(r, 0), k, f" {number(r, 3)} ", ha=side, color=colour, size=size)
    spare = 0.6 + max(3 - d, 0) / 2
    bars.set(xlim=(min(0, np.floor(2 * rho.min()) / 2), 1), ylim=(d + spare, 1 - spare), yticks=places)
    bars.locator_params("x", nbins=4, steps=[5, 10])
    bars.tick_params("y", labelsize=min(9, size))
    bars.set_box_aspect(1 if shown == d else None)
    label(bars, "correlation ρ", "pair", "side by side")
    return figure


def scatters(panels: Mapping[str, tuple[ArrayLike, ArrayLike]], *, title: str) -> Figure:
    """Draw scatter plots, one for each ``label: (a, b)``, headed by the label and r(a, b)."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    height = -(-len(panels) // columns) * (min(WIDTH / columns, 290) + 40)
    figure, squares = grid(title, height, len(panels), columns)
    for axes, (name, pair) in zip(squares, panels.items(), strict=True):
        a, b = (np.asarray(variable, dtype=float).ravel() for variable in pair)
        label(axes, "a", "b", f"{name}\nr = {number(cross_correlation(*centred(a, b)).item())}")
        draw.dots(axes, np.array([a, b]))
        axes.set(box_aspect=1, xmargin=0.08, ymargin=0.08)
        axes.locator_params(nbins=4, steps=[1, 2, 5, 10])
        axes.set_ylabel("b", rotation=0, va="center", labelpad=8)
    return figure


def correlation_table(
    X1: ArrayLike, X2: ArrayLike, names1: Sequence[str], names2: Sequence[str], *, title: str
) -> Figure:
    """Tabulate the correlation of each variable of view 1 (a row) with each of view 2 (a column)."""
    R = cross_correlation(*centred(X1, X2))
    D1, D2 = R.shape
    rows, columns = shortened(names1, 240 if D2 <= 20 else 160), shortened(names2, 200)
    margins, longest = 170 + longest_in_pixels(rows), longest_in_pixels(columns)
    width = np.clip(margins + 50 * D2, WIDTH, WIDEST)
    cell, up = min(max(longest + 12, 90), (width - margins) / D2), max(min(56 * D1, 480), 112, 18 * D1)
    angle = 0 if longest <= cell else 40 if cell >= 26 else 90
    figure, (axes,) = grid(title, up + 78 + longest * np.sin(np.radians(angle)), width=width)
    shades = draw.table(axes, R, rows, columns, min(cell, 2.4 * up / D1))
    figure.colorbar(shades, ticks=[-1, 0, 1], label="correlation", aspect=up / 14)
    axes.set_box_aspect(up / (cell * D2))
    _turn_column_names(axes, angle)
    for view, axis in (1, axes.yaxis), (2, axes.xaxis):
        axis.set_label_text(f"view {view}", color=VIEW[view], size=11, weight="bold")
        axis.set_tick_params(labelcolor=VIEW[view])
    return literal(figure)


def tables(matrices: Mapping[str, ArrayLike], *, title: str) -> Figure:
    """Tabulate up to three small matrices, ``label: matrix``, side by side, shaded from −1 to 1."""
    arrays = [np.atleast_2d(np.asarray(matrix, dtype=float)) for matrix in matrices.values()]
    if not 1 <= len(arrays) <= 3 or not all(R.ndim == 2 and np.isfinite(R).all() for R in arrays):
        raise ValueError("Give one, two or three matrices of finite numbers, as {label: matrix}.")
    rows, columns = np.max([R.shape for R in arrays], axis=0)
    pitch = (WIDTH - 76) // len(arrays)
    cell = min(70, (pitch - 36) / columns)
    headings = [wrap(name, pitch // 9) for name in matrices]
    height = rows * cell + 44 + 19 * max(map(len, headings))
    figure, panels = grid(title, height, len(arrays), len(arrays), wspace=0.16)
    for axes, heading, R in zip(panels, headings, arrays, strict=True):
        down, along = ([str(i + 1) for i in range(count)] for count in R.shape)
        shades = draw.table(axes, R, down, along, cell)
        axes.set(aspect=1, anchor="N")
        label(axes, heading="\n".join(heading))
    figure.colorbar(shades, ax=panels, ticks=[-1, 0, 1], aspect=rows * cell / 14)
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
    margins = 150 + longest_in_pixels(names)
    width = np.clip(margins + 72 * len(names), WIDTH, WIDEST)
    side = (width - margins) / 2
    figure, (before, after) = grid(title, side + 88 + 0.7 * longest_in_pixels(names + variates), 2, 2, width)
    _block_table(before, A1, A2, names, side, "before: the variables")
    _block_table(after, B1, B2, variates, side, "after: the variates")
    return literal(figure)


def _block_table(axes: Axes, X1: Array, X2: Array, names: Sequence[str], side: float, heading: str) -> None:
    """Draw the correlations of two stacked views, `side` pixels wide, with the four blocks outlined."""
    X = np.vstack([X1, X2])
    draw.table(axes, cross_correlation(X, X), names, names, side / len(X))
    _turn_column_names(axes, 40)
    axes.set_box_aspect(1)
    axes.set_title(heading, size=11, pad=24)
    axes.spines[:].set(visible=True, color=GREY, lw=1.2, zorder=1)
    for view, start, size in (1, 0, len(X1)), (2, len(X1), len(X2)):
        colour, corner, middle = VIEW[view], start - 0.5, (start + size / 2) / len(X)
        axes.add_patch(Rectangle((corner, corner), size, size, fill=False, ec=colour, lw=2.8, clip_on=False))
        for x, y, turn in (middle, 1.05, 0), (1.055, 1 - middle, -90):
            draw.write(axes, x, y, f"view {view}", rotation=turn, weight="bold", transform=axes.transAxes)
        for texts in axes.get_xticklabels(), axes.get_yticklabels():
            for text in texts[start : start + size]:
                text.set_color(colour)


def _turn_column_names(axes: Axes, angle: float) -> None:
    for text in axes.get_xticklabels() if angle else ():
        text.set(rotation=angle, ha="right", va="center", rotation_mode="anchor")
