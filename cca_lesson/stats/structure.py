"""How the variables correlate with the variates: loadings, cross-loadings and redundancy."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cca_lesson.solver import CCAResult
from cca_lesson.stats.labels import Names, pair_labels, variable_labels


def loadings(
    result: CCAResult, X1: ArrayLike, X2: ArrayLike, *, names: Names | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Correlate each variable with the variates of its own view.

    Parameters
    ----------
    result : CCAResult
    X1, X2 : array_like of shape (D1, m) and (D2, m)
        The training data, or other samples of the same variables.
    names : pair of lists of str, optional
        Each view's variables. By default a DataFrame's row labels, or else row numbers.

    Returns
    -------
    L1, L2 : DataFrame of shape (D1, d) and (D2, d)
        A row a variable, a column a pair. A constant variable gets 0.
    """
    Z1, Z2, Y1, Y2 = _variables_and_variates(result, X1, X2)
    return _tables(Z1 @ Y1.T, Z2 @ Y2.T, (X1, X2), names)


def cross_loadings(
    result: CCAResult, X1: ArrayLike, X2: ArrayLike, *, names: Names | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Correlate each variable with the variates of the other view.

    The parameters are those of `loadings`. On the training data and with no ridge, a cross-loading is the
    loading times the pair's correlation.

    Returns
    -------
    C1, C2 : DataFrame of shape (D1, d) and (D2, d)
        View 1's variables against view 2's variates, and the reverse. A constant variable gets 0.
    """
    Z1, Z2, Y1, Y2 = _variables_and_variates(result, X1, X2)
    return _tables(Z1 @ Y2.T, Z2 @ Y1.T, (X1, X2), names)


def redundancy(result: CCAResult, X1: ArrayLike, X2: ArrayLike) -> tuple[pd.Series, pd.Series]:
    """Find the share of each view's standardised variance that each variate of the other view explains.

    It is the mean squared cross-loading of the variables that are not constant. The shares of several pairs
    add up only where their variates are uncorrelated: on the training data, with no ridge.

    Parameters
    ----------
    result : CCAResult
    X1, X2 : array_like of shape (D1, m) and (D2, m)

    Returns
    -------
    of_view_1, of_view_2 : Series of shape (d,)
    """
    Z1, Z2, Y1, Y2 = _variables_and_variates(result, X1, X2)

    def share(Z: np.ndarray, Y: np.ndarray, name: str) -> pd.Series:
        varying = max(int(Z.any(axis=1).sum()), 1)
        return pd.Series(np.sum((Z @ Y.T) ** 2, axis=0) / varying, index=pair_labels(len(Y)), name=name)

    return share(Z1, Y2, "view 1"), share(Z2, Y1, "view 2")


def unit_deviations(X: ArrayLike) -> np.ndarray:
    """Centre each row and give it length 1, so that dot products are correlations. Constants become 0."""
    X = np.atleast_2d(np.asarray(X, dtype=float))
    # Unlike subtracting the mean, this is exact for values that nearly agree.
    Z = X - X[:, :1]
    reach = np.abs(Z).max(axis=1, keepdims=True)
    varies = reach > 8 * np.finfo(float).eps * np.abs(X[:, :1])
    # Scaling before squaring keeps extreme units from overflowing.
    Z /= np.where(varies, reach, np.inf)
    Z -= Z.mean(axis=1, keepdims=True)
    return np.asarray(Z / np.where(varies, np.linalg.norm(Z, axis=1, keepdims=True), 1))


def _variables_and_variates(result: CCAResult, X1: ArrayLike, X2: ArrayLike) -> list[np.ndarray]:
    Y1, Y2 = result.transform(X1, X2)
    if Y1.shape[1] < 2:
        raise ValueError("X1 and X2 have only one sample, and a correlation needs more. Pass at least two.")
    return [unit_deviations(rows) for rows in (X1, X2, Y1, Y2)]


def _tables(
    L1: np.ndarray, L2: np.ndarray, views: tuple[ArrayLike, ArrayLike], names: Names | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows1, rows2 = variable_labels(views, (len(L1), len(L2)), names)
    pairs = pair_labels(L1.shape[1])
    return pd.DataFrame(L1.clip(-1, 1), rows1, pairs), pd.DataFrame(L2.clip(-1, 1), rows2, pairs)
