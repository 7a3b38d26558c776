"""Why CCA is an eigenproblem: round trips settle on a direction, and whitening makes a constraint round."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .measures import (
    ORIGIN,
    TURN,
    angle_between,
    centred,
    correlation,
    direction,
    feasible,
    radius,
    two_by_two,
    vector,
)
from .style import (
    BOTH,
    FAINT,
    GREY,
    INK,
    VIEW,
    arrow,
    axis_labels,
    cloud,
    degree_ticks,
    heading,
    note,
    number,
    page,
    panel,
    plane,
    tint,
)


def round_trips(M: ArrayLike, start: ArrayLike, trips: int) -> Figure:
    """Multiply `start` by the 2×2 matrix M again and again, and draw each direction that it passes."""
    matrix, path = two_by_two(M, "M"), [vector(start, "start", 2)]
    values, vectors = np.linalg.eig(matrix)
    if np.iscomplex(values).any() or np.ptp(np.abs(values)) <= 1e-9 * np.abs(values).max():
        raise ValueError("M has no top eigenvector to settle on. Give real eigenvalues of different sizes.")
    if trips < 0 or trips != int(trips):
        raise ValueError(f"trips must be a whole number, 0 or more, but is {trips}.")
    for _ in range(int(trips)):
        path.append(matrix @ path[-1] / (np.linalg.norm(path[-1]) or 1))
    if not path[-1].any():
        raise ValueError("start is zero, or M sends it to zero, so it has no direction. Choose another.")
    order = np.argsort(-np.abs(values))
    top = vectors[:, order[0]].real
    apart = [min(angle_between(w, top), angle_between(w, -top)) for w in path]
    count = f"{trips:g} round trip{'s' * (trips != 1)}"
    figure = page(f"After {count}, w is {number(apart[-1], 1)}° from the top eigenvector", 370)

    axes = plane(figure, 54, 100, 240, 1.5)
    axes.plot(*direction(TURN), color=FAINT, lw=1, zorder=0)
    lines = []
    for k, name, dashes in zip(order, ("top", "second"), [(7, 3), (2, 2)], strict=True):
        label = f"{name} eigenvector, eigenvalue {number(values[k].real)}"
        lines += axes.plot(*np.outer(vectors[:, k].real, [-3, 3]), c=BOTH, lw=1.1, dashes=dashes, label=label)
    for k, w in enumerate(path):
        shade = tint(INK, 0.25 + 0.75 * 0.55 ** (trips - k))
        arrow(axes, ORIGIN, w / np.linalg.norm(w), shade, name=f"trip {k}")
    if trips and angle_between(path[0], path[-1]) > 20:
        note(axes, path[0] / np.linalg.norm(path[0]), path[0], "start", GREY, size=10)
    note(axes, path[-1] / np.linalg.norm(path[-1]), path[-1], "w", weight="bold", backgroundcolor="white")
    figure.legend(handles=lines, loc="lower left", frameon=False, handlelength=2.8)
    heading(axes, "the direction after each trip")
    axis_labels(axes, "first weight", "second weight", gap=28)

    axes = panel(figure, 380, 100, 240, 240)
    axes.plot(apart, "-o", color=BOTH, ms=6, clip_on=False, label="apart")
    axes.set(xlim=(0, max(8, trips)), ylim=(0, 90))
    axes.locator_params("x", nbins=5, integer=True)
    degree_ticks(axes, range(0, 91, 30), "y")
    heading(axes, "the angle still to go")
    axis_labels(axes, "round trips", "angle to the top eigenvector")
    return figure


def whitening(X: ArrayLike, T: ArrayLike, progress: float) -> Figure:
    """Draw a 2×n view and its constraint on the way from X, at progress 0, to TᵀX, at progress 1.

    T is a whitener: TᵀST = I. The scale follows the picture, as whitening changes its size a great deal.
    """
    (A,), whitener = centred(X, rows=2), two_by_two(T, "T")
    if not np.allclose(whitener.T @ A @ A.T @ whitener, np.eye(2), atol=1e-6):
        raise ValueError("T does not whiten X. Give a T with Tᵀ S T = I, where S = X Xᵀ for the centred X.")
    if not 0 <= progress <= 1:
        raise ValueError(f"progress must lie between 0 and 1, but is {progress}.")
    # T is a stretch and then a rotation, perhaps with a reflection. Blending the entries of I and T
    # could flatten the cloud on the way, so each part goes its own share. A reflection comes half-way.
    U, stretches, Vt = np.linalg.svd(whitener)
    mirror = np.diag([1, np.sign(np.linalg.det(whitener))])
    cos, sin = (U @ Vt @ mirror)[:, 0]
    turn = progress * np.degrees(np.arctan2(sin, cos))
    Z = (U * stretches**progress @ U.T @ direction([turn, turn + 90])).T @ A
    Z = mirror @ Z if progress >= 0.5 else Z
    longest, shortest = np.linalg.svd(Z, compute_uv=False)
    if np.isclose(longest, shortest):
        finding = "the cloud is round,\nand the constraint is the unit circle"
    else:
        finding = (
            f"the cloud and the constraint's ellipse\nare {number(longest / shortest)} times as long as wide"
        )
    figure = page(f"{progress:.0%} whitened: {finding}", 322)

    axes = cloud(figure, 64, 52, 240, Z, 1, 1.1 * radius(Z))
    heading(axes, f"the samples: r = {number(correlation(*Z))}")
    axis_labels(axes, "first variable", "second variable", gap=42)
    axes = plane(figure, 386, 52, 240, 1.3 / shortest)
    axes.plot(*feasible(Z, TURN), color=VIEW[1], lw=1.8, label="ellipse")
    heading(axes, "the weights with wᵀSw = 1")
    axis_labels(axes, "first weight", "second weight", gap=42)
    return figure
