"""What a view is, and the three families of methods that learn from several."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from numpy.typing import ArrayLike

from .style import BOTH, INK, MARKER, VIEW, page, panel, tint, write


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
    side, pitch = 70, 84
    top = 46 + k * pitch
    figure = page(title, top + 46)
    bottoms = [top - (row + 1) * pitch for row in range(k)]

    for left, stack, colour, head in zip(
        (10, 92, 368), pictures, (INK, VIEW[1], VIEW[2]), ("image", "LBP codes", "HOG picture"), strict=True
    ):
        write(figure, left + side / 2, top + 4, head, color=colour)
        # A blank region has the highest LBP code, and should look blank.
        shades = _ramp(colour).reversed() if stack is pictures[1] else _ramp(colour)
        for bottom, picture in zip(bottoms, stack, strict=True):
            axes = panel(figure, left, bottom, side, side)
            axes.imshow(picture, cmap=shades, interpolation="nearest" if len(picture) <= side else "hanning")
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color=tint(colour, 0.5))

    for view, left, rows, name in (1, 212, vectors[0], "LBP"), (2, 488, vectors[1], "HOG"):
        D = rows.shape[1]
        write(figure, left + 10, top + 28, f"view {view}", color=VIEW[view], weight="bold", size=11)
        write(figure, left + 64, top + 4, f"{name} vector: D = {D}", color=VIEW[view])
        for bottom, vector in zip(bottoms, rows, strict=True):
            axes = panel(figure, left, bottom, 136, side - 6)
            # Gaps between bars narrower than a few pixels would only show as false stripes.
            axes.bar(range(1, D + 1), vector, width=0.8 if D <= 60 else 1, color=VIEW[view], snap=D <= 60)
            axes.set(xlim=(0, D + 1), ylim=(min(0, rows.min()), 1.05 * rows.max()), xticks=[])
            axes.locator_params("y", nbins=2)
            axes.set_ylabel("value", size=9, labelpad=2)
        axes.set_xticks([1, D])
        axes.set_xlabel("entry", labelpad=-2)
    return figure


def families() -> Figure:
    """Draw the three families of multi-view learning: co-training, multiple kernels, and subspaces."""
    figure = page(
        "Three ways to learn from two views: trade labels, blend similarities, or share a space", 730
    )
    for k, (name, summary, draw) in enumerate(
        [
            (
                "Co-training",
                "Two classifiers teach each other\nthe labels that they are sure of.",
                _co_training,
            ),
            (
                "Multiple kernel learning",
                "Each view says how alike samples\nare, and the tables are blended.",
                _kernels,
            ),
            ("Subspace learning", "Both views are mapped into one\ncommon space. CCA is here.", _subspace),
        ]
    ):
        axes = panel(figure, (15, 325, 170)[k], 6 if draw is _subspace else 366, 300, 360)
        axes.set_axis_off()
        frame = {"ec": BOTH, "lw": 2} if draw is _subspace else {"ec": tint(BOTH, 0.3)}
        axes.add_patch(FancyBboxPatch((12, 12), 276, 336, boxstyle="round,pad=8", fill=False, **frame))
        axes.text(150, 332, name, ha="center", va="center", size=11.5, weight="bold", color=INK)
        axes.text(150, 34, summary, ha="center", va="center", size=10, color=INK, linespacing=1.4)
        for view, x in _COLUMNS.items():
            _box(axes, x, 286, f"view {view}", VIEW[view])
        draw(axes)
        axes.set(xlim=(0, 300), ylim=(0, 360))
    return figure


_COLUMNS = {1: 72, 2: 228}


def _co_training(axes: Axes) -> None:
    for view, x in _COLUMNS.items():
        _link(axes, (x, 268), (x, 188), VIEW[view])
        _box(axes, x, 168, f"classifier {view}", VIEW[view])
    _link(axes, (96, 188), (204, 188), VIEW[1], bend=-0.4)
    _link(axes, (204, 148), (96, 148), VIEW[2], bend=-0.4)
    for view, y in (1, 224), (2, 110):
        axes.text(150, y, f"labels from {view}", ha="center", va="center", color=VIEW[view])


def _kernels(axes: Axes) -> None:
    # Each view tells a different group of samples from the rest, so that the blend shows all three groups.
    group = np.repeat([0, 1, 2], 2)
    tables = {
        view: 0.1 + 0.55 * np.equal.outer(group == seen, group == seen) + 0.35 * np.eye(len(group))
        for view, seen in ((1, 0), (2, 2))
    }
    for view, x in _COLUMNS.items():
        _link(axes, (x, 268), (x, 240), VIEW[view])
        _table(axes, x, 208, tables[view], VIEW[view])
        _link(axes, (x, 174), (150 + (x - 150) * 0.46, 126), VIEW[view])
    axes.text(150, 208, "similarity\ntables", ha="center", va="center", color=INK)
    _table(axes, 150, 104, (tables[1] + tables[2]) / 2, BOTH)
    axes.text(150, 148, "blend", ha="center", va="center", color=INK)


def _subspace(axes: Axes) -> None:
    axes.add_patch(FancyBboxPatch((52, 84), 196, 106, boxstyle="round,pad=8", fc=tint(BOTH, 0.1), ec=BOTH))
    axes.text(150, 90, "common space", ha="center", va="center", color=INK)
    samples = np.array([[66, 96, 126, 154, 190, 222], [122, 164, 124, 160, 120, 158]])
    partners = samples + np.array([[11, 12, 12, 10, 12, 10], [7, -5, 4, 8, -4, 8]])
    axes.plot(*np.stack([samples, partners], axis=1), color=BOTH, lw=1)
    for (view, x), points in zip(_COLUMNS.items(), (samples, partners), strict=True):
        _link(axes, (x, 268), (150 + (x - 150) * 0.6, 201), VIEW[view])
        axes.text(150 + (x - 150) * 1.25, 232, f"map {view}", ha="center", va="center", color=VIEW[view])
        axes.plot(*points, MARKER[view], color=VIEW[view], ms=6)


def _box(axes: Axes, x: float, y: float, text: str, colour: str) -> None:
    shape = FancyBboxPatch((x - 42, y - 10), 84, 20, boxstyle="round,pad=6", fc=tint(colour, 0.15), ec=colour)
    axes.add_patch(shape)
    axes.text(x, y, text, ha="center", va="center", color=INK)


def _link(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], colour: str, bend: float = 0
) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "lw": 1.5, "connectionstyle": f"arc3,rad={bend}"}
    axes.annotate("", end, start, arrowprops=style | {"shrinkA": 0, "shrinkB": 0, "mutation_scale": 14})


def _table(axes: Axes, x: float, y: float, similarities: ArrayLike, colour: str) -> None:
    edges = np.linspace(-30, 30, 7)
    axes.pcolormesh(
        x + edges, y - edges, similarities, cmap=_ramp(colour), vmin=0, vmax=1, ec="white", lw=0.4
    )


def _ramp(colour: str) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("ramp", ["white", colour])
