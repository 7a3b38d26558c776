"""What a fit returns, and how it is applied to other data."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from cca_lesson.solver.checks import are_reordered, as_views, finite_sizes, variable_labels, warn
from cca_lesson.solver.rounding import centre, lengths, rounding_floor, unit_rows


@dataclass(frozen=True, eq=False)
class CCAResult:
    """The canonical pairs that `fit` found.

    Attributes
    ----------
    correlations : ndarray of shape (d,)
        The Pearson correlation of each pair on the training data.
    n : int
        The number of training samples.
    ranks : tuple of two ints
        The rank of each centred view.
    ridge : tuple of two floats
        The ridge of each view.
    W1, W2 : ndarray of shape (D1, d) and (D2, d)
        The weights, one pair a column, with Wᵀ(S + (n−1)·ridge·I)W = I for the centred S = XXᵀ.
    mean1, mean2, sd1, sd2 : ndarray of shape (D1,) or (D2,)
        Each variable's training mean and standard deviation (over n − 1).
    all_correlations : ndarray of shape (min(ranks),)
        The correlations of every pair, including those beyond d.
    """

    correlations: np.ndarray
    n: int
    ranks: tuple[int, int]
    ridge: tuple[float, float]
    W1: np.ndarray = field(repr=False)
    W2: np.ndarray = field(repr=False)
    mean1: np.ndarray = field(repr=False)
    mean2: np.ndarray = field(repr=False)
    sd1: np.ndarray = field(repr=False)
    sd2: np.ndarray = field(repr=False)
    all_correlations: np.ndarray = field(repr=False)
    _variable_labels: tuple[tuple[Hashable, ...], ...] = field(default=((), ()), repr=False)

    def transform(self, X1: ArrayLike, X2: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Project samples onto the canonical directions, after subtracting the training means.

        Parameters
        ----------
        X1, X2 : array_like of shape (D1, m) and (D2, m)

        Returns
        -------
        Y1, Y2 : ndarray of shape (d, m)
            The canonical variates.
        """
        X1, X2 = self._as_views(X1, X2, min_samples=1)
        return self.W1.T @ (X1 - self.mean1[:, None]), self.W2.T @ (X2 - self.mean2[:, None])

    def score(self, X1: ArrayLike, X2: ArrayLike) -> np.ndarray:
        """Measure how well each pair holds up on other data.

        Parameters
        ----------
        X1, X2 : array_like of shape (D1, m) and (D2, m), with m ≥ 2

        Returns
        -------
        ndarray of shape (d,)
            Each pair's signed correlation; NaN, with a warning, where a variate is constant on this data.
        """
        X1, X2 = self._as_views(X1, X2, min_samples=2)
        Y1, Y2 = self.W1.T @ centre(X1), self.W2.T @ centre(X2)
        scores: np.ndarray = np.clip(np.sum(unit_rows(Y1) * unit_rows(Y2), axis=1), -1, 1)
        for view, X, Y, W, sd in [(1, X1, Y1, self.W1, self.sd1), (2, X2, Y2, self.W2, self.sd2)]:
            # The weights carry rounding errors too, on the scale of the training data.
            size = np.abs(W.T) @ (finite_sizes(X, view) + sd)
            constant = lengths(Y) / np.sqrt(Y.shape[1]) <= rounding_floor(size, terms=len(X))
            if constant.any():
                scores[constant] = np.nan
                warn(
                    f"The scores at {np.flatnonzero(constant).tolist()} are NaN: those variates of X{view} "
                    f"(view {view}) are constant on this data. Score on more varied samples."
                )
        return scores

    def _as_views(self, X1: ArrayLike, X2: ArrayLike, min_samples: int) -> tuple[np.ndarray, np.ndarray]:
        for view, X, fitted in zip((1, 2), (X1, X2), self._variable_labels, strict=True):
            if are_reordered(variable_labels(X), fitted):
                raise ValueError(
                    f"X{view} (view {view}) has its variables in another order than it was fitted with. "
                    f"Pass X{view}.loc[{list(fitted)}]."
                )
        X1, X2 = as_views(X1, X2, min_samples)
        for view, X, D in [(1, X1, len(self.W1)), (2, X2, len(self.W2))]:
            finite_sizes(X, view)
            if len(X) != D:
                raise ValueError(
                    f"X{view} (view {view}) has shape {X.shape}, but was fitted with {D} variables. "
                    f"Pass shape ({D}, m), even for one sample; if the samples are in rows, transpose it."
                )
        return X1, X2
