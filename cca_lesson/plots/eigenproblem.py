"""Why CCA is an eigenproblem: what a matrix only stretches, where round trips settle, and whitening."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from . import draw, measures
from .measures import ORIGIN, TURN, Array, angle_between, direction, two_by_two, unit
from .style import BACKING, BOTH, FAINT, GREY, INK, label, number, page, panel, tint


def eigen_directions(A: ArrayLike, angle: float) -> Figure:
    """Draw what the 2×2 matrix A does to the unit circle, and to the unit vector v at this angle."""
    matrix, v = two_by_two(A, "A"), direction(angle)
    Av = matrix @ v
    Av *= np.linalg.norm(Av) > 1e-10 * np.linalg.norm(matrix)
    if measures.parallel(v, Av):
        finding = f"Av lies along v:\nan eigenvector, stretched by {number(v @ Av)}"
    else:
        turned, stretch = number(angle_between(v, Av), 0), number(float(np.linalg.norm(Av)))
        finding = f"Av does not lie along v:\nit is turned by {turned}° and stretched by {stretch}"
    figure = page(finding, 420)

    axes = draw.plane(panel(figure, 60, 52, 360), 1.25 * max(1.0, float(np.linalg.norm(matrix, 2))))
    lines = axes.plot(*direction(TURN), color=GREY, lw=1, label="the unit circle:\nevery v")
    lines += axes.plot(*matrix @ direction(TURN), color=BOTH, lw=2.2, label="its image:\nevery Av")
    lines += _eigenvector_lines(axes, matrix, ["direction with\n"] * 2)
    draw.arrow(axes, ORIGIN, v, tint(BOTH, 0.5), draw.BROAD, "v")
    draw.arrow(axes, ORIGIN, Av, INK, 2, "Av")
    # The labels go on the outer sides of the two arrows, so that they never meet.
    aside = 60 if v[0] * Av[1] - v[1] * Av[0] > -1e-9 else -60
    image_angle = np.degrees(np.arctan2(Av[1], Av[0]))
    draw.note(axes, v, direction(angle - aside), "v", color=BOTH, weight="bold", bbox=BACKING)
    draw.note(axes, Av, direction(image_angle + aside), "Av", weight="bold", bbox=BACKING)
    axes.legend(handles=lines, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, labelspacing=0.9)
    label(axes, "first coordinate", "second coordinate")
    return figure


def round_trips(M: ArrayLike, start: ArrayLike, trips: int) -> Figure:
    """Multiply `start` by the 2×2 matrix M again and again, and draw each direction that it passes."""
    matrix, path = two_by_two(M, "M"), [measures.vector(start, "start", 2)]
    values, vectors = np.linalg.eig(matrix)
    if np.iscomplex(values).any() or np.ptp(np.abs(values)) <= 1e-9 * np.abs(values).max():
        raise ValueError("M has no top eigenvector to settle on. Give real eigenvalues of different sizes.")
    if trips < 0 or trips != int(trips):
        raise ValueError(f"trips must be a whole number, 0 or more, but is {trips}.")
    for _ in range(int(trips)):
        path.append(matrix @ unit(path[-1]))
    if not path[-1].any():
        raise ValueError("start is zero, or M sends it to zero, so it has no direction. Choose another.")
    top = vectors[:, np.abs(values).argmax()].real
    apart = [min(angle_between(w, top), angle_between(w, -top)) for w in path]
    count = f"{trips:g} round trip{'s' * (trips != 1)}"
    figure = page(f"After {count}, w is {number(apart[-1], 1)}° from the top eigenvector", 370)

    axes = draw.plane(panel(figure, 54, 100, 240), 1.5)
    axes.plot(*direction(TURN), color=FAINT, lw=1, zorder=0)
    lines = _eigenvector_lines(axes, matrix, ["top eigenvector, ", "second eigenvector, "])
    for k, w in enumerate(path):
        draw.arrow(axes, ORIGIN, unit(w), tint(INK, 0.25 + 0.75 * 0.55 ** (trips - k)), name=f"trip {k}")
    if angle_between(path[0], path[-1]) > 20:
        draw.note(axes, unit(path[0]), path[0], "start", color=GREY, size=10)
    draw.note(axes, unit(path[-1]), path[-1], "w", weight="bold", backgroundcolor="white")
    figure.legend(handles=lines, loc="lower left", frameon=False, handlelength=2.8)
    label(axes, "first weight", "second weight", "the direction after each trip")

    axes = panel(figure, 380, 100, 240)
    axes.plot(apart, "-o", color=BOTH, ms=6, clip_on=False, label="apart")
    axes.set(xlim=(0, max(8, trips)), ylim=(0, 90))
    axes.locator_params("x", nbins=5, integer=True)
    draw.degree_ticks(axes.yaxis, range(0, 91, 30))
    label(axes, "round trips", "angle to the top eigenvector", "the angle still to go")
    return figure


def _eigenvector_lines(axes: Axes, matrix: Array, names: list[str]) -> list[Line2D]:
    """Draw a dashed line along each real eigenvector, from the largest eigenvalue in size to the smallest."""
    values, vectors = np.linalg.eig(matrix)
    lines = []
    for k, name, dashes in zip(np.argsort(-np.abs(values)), names, [(7, 3), (2, 2)], strict=True):
        if np.isreal(values[k]):
            ends = np.outer(vectors[:, k].real, [-1, 1]) * axes.viewLim.width
            text = f"{name}eigenvalue {number(values[k].real)}"
            lines += axes.plot(*ends, color=BOTH, lw=1.1, dashes=dashes, label=text)
    return lines


def whitening(X: ArrayLike, T: ArrayLike, progress: float) -> Figure:
    """Draw a 2×n view and its constraint on the way from X, at progress 0, to TᵀX, at progress 1.

    T is a whitener: TᵀST = I. The scale follows the picture, as whitening changes its size a great deal.
    """
    (A,), whitener = measures.centred(X, rows=2), two_by_two(T, "T")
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
    ratio = np.linalg.cond(Z)
    if np.isclose(ratio, 1):
        finding = "the cloud is round,\nand the constraint is the unit circle"
    else:
        finding = f"the cloud and the constraint's ellipse\nare {number(ratio)} times as long as wide"
    figure = page(f"{progress:.0%} whitened: {finding}", 322)
    r = number(measures.correlation(*Z))
    draw.cloud(panel(figure, 64, 52, 240), Z, 1, 1.1 * measures.radius(Z), f"the samples: r = {r}")
    draw.constraint(panel(figure, 386, 52, 240), Z, 1, 1.3, "the weights with wᵀSw = 1")
    return figure
