"""From a user's data to a result: check it, whiten it, find the pairs."""

import numpy as np
from numpy.typing import ArrayLike

from cca_lesson.solver import checks, pairs, whitening
from cca_lesson.solver.result import CCAResult


def fit(X1: ArrayLike, X2: ArrayLike, d: int | None = None, ridge: ArrayLike = 0.0) -> CCAResult:
    """Find the pairs of directions along which two views correlate most.

    Parameters
    ----------
    X1, X2 : array_like of shape (D1, n) and (D2, n)
        The views, with a sample in each column, so pass a DataFrame as ``frame.T``. A 1-D array is one
        variable. They need not be centred, and are never modified.
    d : int, optional
        The number of pairs. By default, the smaller of the two ranks.
    ridge : float or pair of floats, default 0
        Added to every variable's variance, in both views or in each: the constraint becomes
        Wᵀ(S + (n−1)·ridge·I)W = I. The result then depends on units, so standardise first.

    Returns
    -------
    CCAResult
        Pairs in descending order of w1ᵀ S12 w2. With a ridge, their correlations need not descend.

    Raises
    ------
    ValueError
        If the views are not finite real numbers on the same two or more samples, a view has no variance,
        or `d` or `ridge` is out of range.

    Warns
    -----
    UserWarning
        If there are so few samples that correlations of 1 are forced, or if the views have the same sample
        labels in another order. Samples are always paired by position.

    Notes
    -----
    Signs: in each pair, the variable of view 1 that correlates most strongly with its variate does so
    positively (the first such variable, on a tie to six digits). The sign of w2 then makes the pair's
    correlation non-negative. If that correlation is 0, w2 follows the same rule within view 2.

    A constant variable gets a weight of 0. With no ridge, so do as many redundant variables as it takes
    to leave the others independent; which ones makes no difference to the variates.

    Examples
    --------
    >>> fit([1, 2, 3, 4, 5], [5, 3, 4, 1, 2]).correlations.round(3)
    array([0.8])
    """
    labels = checks.variable_labels(X1), checks.variable_labels(X2)
    X1, X2 = checks.as_views(X1, X2, min_samples=2)
    ridges = checks.as_ridges(ridge)
    n = X1.shape[1]

    views, K = whitening.by_cholesky(X1, X2) or whitening.by_qr(X1, X2, ridges)

    ranks = K.shape[0], K.shape[1]
    sd1, sd2 = (view.length / np.sqrt(n - 1) for view in views)
    checks.check_ridge_scale(sd1, ridges[0], view=1)
    checks.check_ridge_scale(sd2, ridges[1], view=2)
    checks.warn_if_forced(n, ranks, ridges)
    d = checks.as_pair_count(d, (len(X1), len(X2)), ranks)

    correlations, W1, W2 = pairs.solve(views, K, n, d, ridges)
    return CCAResult(
        correlations=correlations[:d].copy(),
        n=n,
        ranks=ranks,
        ridge=ridges,
        W1=W1,
        W2=W2,
        mean1=views[0].mean,
        mean2=views[1].mean,
        sd1=sd1,
        sd2=sd2,
        all_correlations=correlations,
        _variable_labels=labels,
    )
