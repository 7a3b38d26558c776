"""The few quantities that several figures compute from their input."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

ORIGIN = np.zeros(2)
TURN = np.linspace(0, 360, 361)
PARALLEL_WITHIN = 1.0
"""Degrees. A slider that moves in whole degrees seldom lands on the exact angle."""


def centred(*views: ArrayLike, rows: int | None = None) -> list[Array]:
    """Return the views as centred D×n arrays, having checked that they can be drawn together."""
    arrays = [np.atleast_2d(np.asarray(view, dtype=float)) for view in views]
    shapes = " and ".join("×".join(map(str, X.shape)) for X in arrays)
    if any(X.ndim != 2 or X.shape[1] != arrays[0].shape[1] for X in arrays):
        raise ValueError(f"Expected D×n arrays with the same n (a column is a sample), but got {shapes}.")
    if rows is not None and any(len(X) != rows for X in arrays):
        raise ValueError(f"This figure needs {rows}×n arrays, but got {shapes}.")
    if not all(np.isfinite(X).all() and np.ptp(X, axis=1).all() for X in arrays):
        raise ValueError("Every variable must be finite and must vary, or it has no correlation.")
    return [X - X.mean(axis=1, keepdims=True) for X in arrays]


def vector(values: ArrayLike, name: str, length: int | None = None, gaps: bool = False) -> Array:
    """Return one row or column of numbers as a 1-D array. A single number is repeated to `length`."""
    array = np.asarray(values, dtype=float)
    if array.ndim == 0:
        array = np.full(length or 1, array)
    if not array.size or array.size != max(array.shape) or length not in (None, array.size):
        count = "" if length is None else f"{length} "
        raise ValueError(f"Expected one row of {count}numbers for {name!r}, but got the shape {array.shape}.")
    if not gaps and not np.isfinite(array).all():
        raise ValueError(f"{name!r} holds NaN or infinity, which cannot be drawn. Leave those values out.")
    return array.ravel()


def two_by_two(values: ArrayLike, name: str) -> Array:
    """Return a 2×2 matrix of finite numbers."""
    matrix = np.asarray(values, dtype=float)
    if matrix.shape != (2, 2):
        raise ValueError(f"{name} must be 2×2, but has shape {matrix.shape}.")
    return vector(matrix.ravel(), name).reshape(2, 2)


def standardised(X: Array) -> Array:
    """Scale each centred row to a sample variance of 1."""
    return np.asarray(X / X.std(axis=-1, ddof=1, keepdims=True))


def correlation(a: Array, b: Array) -> float:
    """Return the correlation of two variables."""
    return float(np.corrcoef(a, b)[0, 1])


def cross_correlation(X1: Array, X2: Array) -> Array:
    """Return the D1×D2 correlations of the rows of one centred view with the rows of another."""
    return np.asarray(standardised(X1) @ standardised(X2).T / (X1.shape[1] - 1))


def direction(angle: ArrayLike) -> Array:
    """Return the unit vector at an angle in degrees: (2,) for one angle, 2×k for k angles."""
    radians = np.radians(np.asarray(angle, dtype=float))
    return np.array([np.cos(radians), np.sin(radians)])


def unit(v: Array) -> Array:
    """Scale a vector to length 1, unless it is zero."""
    return v / (np.linalg.norm(v) or 1)


def wrapped(angle: float, period: float) -> float:
    """Bring an angle into the range from 0 to `period`, both ends included."""
    return angle if 0 <= angle <= period else angle % period


def feasible(X: Array, angle: ArrayLike) -> Array:
    """Return the weights in that `direction` that meet the constraint wᵀSw = 1."""
    w = direction(angle)
    return np.asarray(w / np.linalg.norm(X.T @ w, axis=0))


def angle_between(a: Array, b: Array) -> float:
    """Return the angle between two plane vectors, from 0° to 180°; 0° if either is zero."""
    return float(np.degrees(np.arctan2(abs(a[0] * b[1] - a[1] * b[0]), a @ b + 0.0)))


def parallel(a: Array, b: Array) -> bool:
    """Tell whether two plane vectors lie along one line, pointing the same way or opposite ways."""
    angle = angle_between(a, b)
    return min(angle, 180 - angle) <= PARALLEL_WITHIN


def radius(points: Array) -> float:
    """Return the distance from the origin to the farthest column."""
    return float(np.linalg.norm(points, axis=0).max())


def landmarks(X1: Array, X2: Array) -> list[int]:
    """Choose samples to letter: in both views far from the origin and from each other, yet no outliers."""
    scaled = np.array([X1 / radius(X1), X2 / radius(X2)])
    distances = np.linalg.norm(scaled, axis=1)
    typical = (distances <= np.quantile(distances, 0.9, axis=1, keepdims=True)).all(axis=0)
    clearance = distances.min(axis=0) * typical
    chosen: list[int] = []
    for _ in range(min(3, len(clearance))):
        # Rounding breaks ties the same way on every processor.
        chosen.append(int(clearance.round(9).argmax()))
        from_latest = np.linalg.norm(scaled - scaled[:, :, chosen[-1:]], axis=1)
        clearance = np.minimum(clearance, from_latest.min(axis=0))
        clearance[chosen] = -1
    return chosen
