"""Data sets of two or three variables a view: small enough to print or to draw."""

import numpy as np

from cca_lesson.data.views import Views


def linnerud() -> Views:
    """Load the body measures and exercise counts of 20 men at a fitness club.

    Returns
    -------
    Views
        Raw values, 3 × 20 each: Weight, Waist and Pulse against Chins, Situps and Jumps.
    """
    from sklearn.datasets import load_linnerud

    club = load_linnerud()
    return Views(club.target.T, club.data.T, tuple(club.target_names), tuple(club.feature_names))


def worked() -> Views:
    """Return the blackboard example, whose canonical correlations are 3/4 and 1/4.

    Returns
    -------
    Views
        Centred, 2 × 8 and 3 × 8. The entries are integers, so ``sympy.Matrix(views.X1)`` is exact.
    """
    X1 = [
        [2, 0, -1, -1, 0, 1, -1, 0],
        [3, -1, -1, -1, 0, 2, -2, 0],
    ]
    X2 = [
        [0, 2, -1, 0, -1, 0, -1, 1],
        [2, 4, 1, -1, -3, -1, -2, 0],
        [-1, 3, -1, 0, -1, 0, -2, 2],
    ]
    return Views(np.array(X1), np.array(X2), ("a1", "a2"), ("b1", "b2", "b3"))


def clouds() -> Views:
    """Make two elongated clouds of points, whose sample canonical correlations are exactly 0.9 and 0.4.

    The best directions lie at 30° in view 1 and 120° in view 2, far from the clouds' long axes at 160°
    and 10°, so neither the spread of a cloud nor any single variable gives them away.

    Returns
    -------
    Views
        Centred, 2 × 120 each, and the same on every call.
    """
    n = 120
    rho = np.array([[0.9], [0.4]])
    noise = np.random.default_rng(0).standard_normal((4, n))
    noise -= noise.mean(axis=1, keepdims=True)
    # Whitening leaves no chance correlation, so the sample has exactly the ones mixed in below.
    white = np.linalg.solve(np.linalg.cholesky(np.cov(noise)), noise)
    Y1 = white[:2]
    Y2 = rho * Y1 + np.sqrt(1 - rho**2) * white[2:]
    X1 = _stretch(Y1, long_axis=np.radians(160), best=np.radians(30))
    X2 = _stretch(Y2, long_axis=np.radians(10), best=np.radians(120))
    return Views(X1, X2, ("a1", "a2"), ("b1", "b2"))


def _stretch(Y: np.ndarray, long_axis: float, best: float) -> np.ndarray:
    """Turn a round 2 × n cloud into a 2:1 ellipse whose projection at the angle `best` is along ``Y[0]``."""
    ellipse = _rotation(long_axis) @ np.diag([1.4, 0.7])
    x, y = ellipse.T @ [np.cos(best), np.sin(best)]
    return np.asarray(ellipse @ _rotation(np.arctan2(y, x)) @ Y)


def _rotation(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
