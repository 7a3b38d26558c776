"""What a view is, and the three families of methods that learn from several."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from numpy.typing import ArrayLike

from . import draw
from .style import BOTH, INK, MARKER, VIEW, grid, label, page, panel, tint

_Point = tuple[float, float]
_VIEW_CENTRES = {1: 72, 2: 228}
"""Where each view stands across a diagram of `families`, in pixels."""


def digit_views(
    images: ArrayLike,
    codes: ArrayLike,
    gradients: ArrayLike,
    lbp_vectors: ArrayLike,
    hog_vectors: ArrayLike,
    *,
    title: str,
) -> Figure:
    """Draw a row for each of k digits: its image, and the picture and the vector of each descriptor.

    Parameters
    ----------
    images, codes, gradients
        k pictures each: the digits, their LBP codes, and their HOG pictures.
    lbp_vectors, hog_vectors
        D1×k and D2×k: view 1 and view 2.
    """
    pictures = [np.asarray(stack, dtype=float) for stack in (images, codes, gradients)]
    vectors = [np.asarray(view, dtype=float).T for view in (lbp_vectors, hog_vectors)]
    k = len(pictures[0])
    if any(len(each) != k for each in pictures + vectors):
        raise ValueError(f"For {k} images, expected {k} pictures of each kind and vectors of shape D×{k}.")
    figure, panels = grid(title, 84 * k + 92, 5 * k, 5, width_ratios=[1, 1, 1.7, 1, 1.7], wspace=0)

    kinds = [(0, INK, "image"), (1, VIEW[1], "LBP codes"), (3, VIEW[2], "HOG picture")]
    for (column, colour, heading), stack in zip(kinds, pictures, strict=True):
        panels[column].set_title(heading, size=10, color=colour)
        # A blank region has the highest LBP code, and should look blank.
        shades = draw.ramp(colour).reversed() if column == 1 else draw.ramp(colour)
        for axes, picture in zip(panels[column::5], stack, strict=True):
            draw.picture(axes, picture, tint(colour, 0.5), cmap=shades)

    for view, rows, name in (1, vectors[0], "LBP"), (2, vectors[1], "HOG"):
        D = rows.shape[1]
        for axes, vector in zip(panels[2 * view :: 5], rows, strict=True):
            # Gaps between bars narrower than a few pixels would only show as false stripes.
            axes.bar(range(1, D + 1), vector, width=0.8 if D <= 60 else 1, color=VIEW[view], snap=D <= 60)
            axes.set(xlim=(0, D + 1), ylim=(min(0, rows.min()), 1.05 * rows.max()), xticks=[])
            axes.locator_params("y", nbins=2)
            label(axes, y="value")
        axes.set(xticks=[1, D], xlabel="entry")
        panels[2 * view].set_title(f"view {view}\n{name} vector: D = {D}", size=9.5, color=VIEW[view])
    return figure


def families() -> Figure:
    """Draw the three families of multi-view learning: co-training, multiple kernels, and subspaces."""
    title = "Three ways to learn from two views: trade labels, blend similarities, or share a space"
    figure = page(title, 730)
    _co_training(panel(figure, 15, 366, 300, 360))
    _kernels(panel(figure, 325, 366, 300, 360))
    _subspace(panel(figure, 170, 6, 300, 360))
    return figure


def _frame(axes: Axes, name: str, summary: str, emphasised: bool = False) -> None:
    """Start a family's diagram: its name, the two views, and a summary."""
    axes.set(xlim=(0, 300), ylim=(0, 360))
    axes.set_axis_off()
    edge, width = (tint(BOTH, 1), 2) if emphasised else (tint(BOTH, 0.3), 1)
    axes.add_patch(FancyBboxPatch((12, 12), 276, 336, boxstyle="round,pad=8", fill=False, ec=edge, lw=width))
    draw.write(axes, 150, 332, name, size=11.5, weight="bold")
    draw.write(axes, 150, 34, summary, linespacing=1.4)
    for view, x in _VIEW_CENTRES.items():
        _box(axes, x, 286, f"view {view}", VIEW[view])


def _co_training(axes: Axes) -> None:
    _frame(axes, "Co-training", "Two classifiers teach each other\nthe labels that they are sure of.")
    for view, x in _VIEW_CENTRES.items():
        _link(axes, (x, 268), (x, 188), VIEW[view])
        _box(axes, x, 168, f"classifier {view}", VIEW[view])
    _link(axes, (96, 188), (204, 188), VIEW[1], bend=-0.4)
    _link(axes, (204, 148), (96, 148), VIEW[2], bend=-0.4)
    for view, y in (1, 224), (2, 110):
        draw.write(axes, 150, y, f"labels from {view}", color=VIEW[view])


def _kernels(axes: Axes) -> None:
    summary = "Each view says how alike samples\nare, and the tables are blended."
    _frame(axes, "Multiple kernel learning", summary)
    # Each view tells a different group of samples from the rest, so that the blend shows all three groups.
    group = np.repeat([0, 1, 2], 2)
    tables = {
        view: 0.1 + 0.55 * np.equal.outer(group == seen, group == seen) + 0.35 * np.eye(len(group))
        for view, seen in ((1, 0), (2, 2))
    }
    for view, x in _VIEW_CENTRES.items():
        _link(axes, (x, 268), (x, 240), VIEW[view])
        _similarity_table(axes, x, 208, tables[view], VIEW[view])
        _link(axes, (x, 174), (150 + (x - 150) * 0.46, 126), VIEW[view])
    draw.write(axes, 150, 208, "similarity\ntables")
    _similarity_table(axes, 150, 104, (tables[1] + tables[2]) / 2, BOTH)
    draw.write(axes, 150, 148, "blend")


def _subspace(axes: Axes) -> None:
    summary = "Both views are mapped into one\ncommon space. CCA is here."
    _frame(axes, "Subspace learning", summary, emphasised=True)
    axes.add_patch(FancyBboxPatch((52, 84), 196, 106, boxstyle="round,pad=8", fc=tint(BOTH, 0.1), ec=BOTH))
    draw.write(axes, 150, 90, "common space")
    samples = np.array([[66, 96, 126, 154, 190, 222], [122, 164, 124, 160, 120, 158]])
    partners = samples + np.array([[11, 12, 12, 10, 12, 10], [7, -5, 4, 8, -4, 8]])
    axes.plot(*np.stack([samples, partners], axis=1), color=BOTH, lw=1)
    for (view, x), points in zip(_VIEW_CENTRES.items(), (samples, partners), strict=True):
        _link(axes, (x, 268), (150 + (x - 150) * 0.6, 201), VIEW[view])
        draw.write(axes, 150 + (x - 150) * 1.25, 232, f"map {view}", color=VIEW[view])
        axes.plot(*points, MARKER[view], color=VIEW[view], ms=6)


def _box(axes: Axes, x: float, y: float, text: str, colour: str) -> None:
    shape = FancyBboxPatch((x - 42, y - 10), 84, 20, boxstyle="round,pad=6", fc=tint(colour, 0.15), ec=colour)
    axes.add_patch(shape)
    draw.write(axes, x, y, text, color=INK)


def _link(axes: Axes, start: _Point, end: _Point, colour: str, bend: float = 0) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "lw": 1.5, "connectionstyle": f"arc3,rad={bend}"}
    axes.annotate("", end, start, arrowprops=style | {"shrinkA": 0, "shrinkB": 0, "mutation_scale": 14})


def _similarity_table(axes: Axes, x: float, y: float, similarities: ArrayLike, colour: str) -> None:
    edges = np.linspace(-30, 30, 7)
    shades = draw.ramp(colour)
    axes.pcolormesh(x + edges, y - edges, similarities, cmap=shades, vmin=0, vmax=1, ec="white", lw=0.4)
