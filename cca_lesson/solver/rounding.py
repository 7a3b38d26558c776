"""Centre and scale without losing digits, and say how much of a spread could be mere rounding."""

import numpy as np

EPS = np.finfo(float).eps


def centre(X: np.ndarray) -> np.ndarray:
    """Subtract from each row of a D × n matrix its mean, giving float64."""
    X = X - X.mean(axis=1, keepdims=True, dtype=float)
    # A large mean is rounded coarsely, and the offset left behind would count as one more direction.
    X -= X.mean(axis=1, keepdims=True)
    return np.asarray(X)


def are_moderate(squares: np.ndarray) -> bool:
    """Whether some sums of squares are finite, and far from both overflow and underflow."""
    return bool(squares.min() > 1e-150 and squares.max() < 1e150)


def lengths(X: np.ndarray) -> np.ndarray:
    """Return the length of each row of a D × n matrix, with shape (D,)."""
    squares = np.einsum("ij,ij->i", X, X)
    if are_moderate(squares):
        return np.asarray(np.sqrt(squares))
    size = np.abs(X).max(axis=1)
    scaled = X / np.where(size > 0, size, 1)[:, None]
    return np.asarray(size * np.sqrt(np.einsum("ij,ij->i", scaled, scaled)))


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale each row of a D × n matrix to length 1. A row of zeros stays as it is."""
    length = lengths(X)
    return np.asarray(X / np.where(length > 0, length, 1)[:, None])


def rounding_floor(size: np.ndarray, terms: int) -> np.ndarray:
    """Return the spread that rounding alone can give to a sum of `terms` numbers of this size."""
    return np.asarray(4 * terms**0.5 * EPS * size)
