"""The scikit-learn face of `fit`, with samples in rows."""

from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from cca_lesson.solver import checks, fit
from cca_lesson.solver.rounding import centre, lengths

__all__ = ["CCA"]


class CCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Canonical correlation analysis for pipelines and cross-validation.

    X is view 1 and Y is view 2. Here a row is a sample. Every method takes view 2 as `Y` or as `y`.

    Parameters
    ----------
    n_components : int, optional
        The number of pairs, d. By default, the smaller of the two ranks.
    ridge : float or pair of floats, default 0
        Added to every variable's variance, in both views or in each.
    scale : bool, default True
        Standardise both views first. This matters only with a ridge.

    Attributes
    ----------
    correlations_ : ndarray of shape (d,)
        Each pair's correlation on the training data.
    x_weights_, y_weights_ : ndarray of shape (D1, d) and (D2, d)
        The variates are ``(X - x_mean_) @ x_weights_``, in X's own units whatever `scale` is. With no ridge
        they have variance 1, so these weights are √(n − 1) times those of `fit`.
    x_mean_, y_mean_ : ndarray of shape (D1,) and (D2,)
        The training means.
    n_features_in_ : int
        D1.
    feature_names_in_ : ndarray of shape (D1,)
        X's column names, if it had any.

    Examples
    --------
    >>> CCA().fit([[1], [2], [3], [4], [5]], [5, 3, 4, 1, 2]).correlations_.round(3)
    array([0.8])
    """

    # With metadata routing on, Pipeline.score passes sample_weight=None, and fails unless a step knows it.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    def __init__(self, n_components: int | None = None, ridge: ArrayLike = 0.0, scale: bool = True) -> None:
        self.n_components = n_components
        self.ridge = ridge
        self.scale = scale

    def fit(self, X: ArrayLike, Y: ArrayLike | None = None, *, y: ArrayLike | None = None) -> Self:
        """Find the pairs of X, of shape (n, D1), and Y, of shape (n, D2) or (n,)."""
        Y = _either(Y, y)
        _check_masks_and_labels(X, Y)
        self._y_names = _column_names(Y)
        view1 = validate_data(self, X, dtype=np.float64, ensure_min_samples=2).T
        view2 = _second_view(view1, Y)
        self._check_parameters(most_pairs=min(len(view1), len(view2)))
        self._units = [_spreads(view) if self.scale else np.ones((len(view), 1)) for view in (view1, view2)]
        unit1, unit2 = self._units
        # Centring is left to fit, which needs the raw sizes to tell a real spread from rounding.
        self._result = fit(view1 / unit1, view2 / unit2, self.n_components, self.ridge)

        self.correlations_ = self._result.correlations
        self.x_weights_ = np.sqrt(self._result.n - 1) * self._result.W1 / unit1
        self.y_weights_ = np.sqrt(self._result.n - 1) * self._result.W2 / unit2
        self.x_mean_, self.y_mean_ = view1.mean(axis=1), view2.mean(axis=1)
        self._n_features_out = len(self.correlations_)
        return self

    def transform(
        self, X: ArrayLike, Y: ArrayLike | None = None, *, y: ArrayLike | None = None
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """Return view 1's variates, of shape (m, d). Given Y too, return both views' variates.

        ``fit_transform(X, Y)`` returns view 1's alone, so that another step can follow in a pipeline.
        """
        Y = _either(Y, y)
        _check_masks_and_labels(X, Y)
        view1 = self._new_view1(X)
        variates1: np.ndarray = (view1.T - self.x_mean_) @ self.x_weights_
        if Y is None:
            return variates1
        return variates1, (self._new_view2(view1, Y).T - self.y_mean_) @ self.y_weights_

    def score(self, X: ArrayLike, y: ArrayLike | None = None, *, Y: ArrayLike | None = None) -> float:
        """Return the mean, over the pairs, of their signed correlations on these samples.

        On held-out data this can choose `ridge` at a fixed `n_components`. It can't choose `n_components`,
        since every weaker pair lowers the mean.
        """
        Y = _either(Y, y)
        _check_masks_and_labels(X, Y)
        view1 = self._new_view1(X)
        view2 = self._new_view2(view1, Y)
        if view1.shape[1] < 2:
            raise ValueError(
                "One sample has no correlation. Use larger folds or, for leave-one-out, pool the held-out "
                "variates from transform(X, Y) and correlate those."
            )
        return float(self._result.score(view1 / self._units[0], view2 / self._units[1]).mean())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "correlations_")

    def _check_parameters(self, most_pairs: int) -> None:
        d = self.n_components
        whole = isinstance(d, Integral) and not isinstance(d, bool)
        if d is not None and not (whole and 1 <= d <= most_pairs):
            raise ValueError(f"n_components must be an integer from 1 to {most_pairs}, or None; got {d!r}.")
        if not isinstance(self.scale, bool | np.bool_):
            raise ValueError(f"scale must be True or False; got {self.scale!r}.")

    def _new_view1(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False).T)

    def _new_view2(self, view1: np.ndarray, Y: ArrayLike | None) -> np.ndarray:
        names, view2 = _column_names(Y), _second_view(view1, Y)
        if names and self._y_names and names != self._y_names:
            raise ValueError(f"Y has the columns {names}. Pass those it was fitted with: {self._y_names}.")
        if len(view2) != len(self.y_mean_):
            raise ValueError(f"Y has {len(view2)} columns. Pass the {len(self.y_mean_)} it was fitted with.")
        return view2


def _either(Y: ArrayLike | None, y: ArrayLike | None) -> ArrayLike | None:
    if Y is not None and y is not None:
        raise TypeError("Y and y are two names for view 2. Pass only one of them.")
    return y if Y is None else Y


def _check_masks_and_labels(X: ArrayLike, Y: ArrayLike | None) -> None:
    """Look at what scikit-learn's conversion to arrays would drop in silence."""
    checks.check_unmasked(X, "X (view 1)")
    checks.check_unmasked(Y, "Y (view 2)")
    checks.warn_if_reordered(X, Y, axis=0)


def _second_view(view1: np.ndarray, Y: ArrayLike | None) -> np.ndarray:
    """Return Y as a D2 × n matrix of the same samples as view 1."""
    if Y is None:
        raise ValueError("CCA requires y to be passed, but the target y is None. Pass view 2 as Y.")
    rows = check_array(Y, dtype=np.float64, ensure_2d=False, input_name="Y")
    check_consistent_length(view1.T, rows)
    return np.atleast_2d(rows.T)


def _column_names(Y: ArrayLike | None) -> list[str]:
    return [str(name) for name in getattr(Y, "columns", [])]


def _spreads(view: np.ndarray) -> np.ndarray:
    """Return each row's standard deviation as a D × 1 column, with 1 in place of 0."""
    sd = lengths(centre(view))[:, None] / np.sqrt(view.shape[1] - 1)
    return np.where(sd > 0, sd, 1)
