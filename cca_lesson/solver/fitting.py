"""From a user's data to a result: check it, choose a route, solve, and fix the signs."""

import numpy as np
from numpy.typing import ArrayLike

from cca_lesson.solver import checks, fast, plain
from cca_lesson.solver.result import CCAResult
from cca_lesson.solver.rounding import View, centre, independent_part, lengths, paired_correlations

# Both are far above rounding error, so that every processor chooses the same signs.
TIE = 1e-6
UNCORRELATED = 1e-12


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
    (view1, view2), whitened = _prepare(X1, X2, ridges)
    sd1, sd2 = lengths(view1.samples) / np.sqrt(n - 1), lengths(view2.samples) / np.sqrt(n - 1)
    checks.check_ridge_scale(sd1, ridges[0], view=1)
    checks.check_ridge_scale(sd2, ridges[1], view=2)
    ranks = view1.basis.shape[1], view2.basis.shape[1]
    checks.warn_if_forced(n, ranks, ridges)
    d = checks.as_pair_count(d, (len(X1), len(X2)), ranks)

    if whitened:
        signed, (W1, W2), (Y1, Y2) = fast.solve(whitened, n, d, ridges)
    else:
        signed, (W1, W2), (Y1, Y2) = _solve_plainly(view1, view2, d, ridges)

    correlations = np.minimum(np.abs(signed), 1)
    signs1 = _leading_signs(view1, sd1, Y1)
    signs2 = signs1 * np.sign(signed[:d])
    if (uncorrelated := correlations[:d] <= UNCORRELATED).any():
        signs2[uncorrelated] = _leading_signs(view2, sd2, Y2[uncorrelated])
    return CCAResult(
        correlations=correlations[:d].copy(),
        n=n,
        ranks=ranks,
        ridge=ridges,
        W1=W1 * signs1,
        W2=W2 * signs2,
        mean1=view1.mean,
        mean2=view2.mean,
        sd1=sd1,
        sd2=sd2,
        all_correlations=correlations,
        _variable_labels=labels,
    )


def _prepare(
    X1: np.ndarray, X2: np.ndarray, ridges: tuple[float, float]
) -> tuple[list[View], fast.Whitened | None]:
    """Return the views, and their whitening if a short cut applies. Otherwise they keep their samples."""
    if whitened := fast.whiten(X1, X2):
        return whitened.views, whitened
    n = X1.shape[1]
    sizes = checks.finite_sizes(X1, view=1), checks.finite_sizes(X2, view=2)
    checks.check_units(sizes[0], view=1)
    checks.check_units(sizes[1], view=2)
    means = [X.mean(axis=1, dtype=float) for X in (X1, X2)]

    def find_rank(i: int, samples: np.ndarray) -> View:
        samples, basis = independent_part(samples, sizes[i], n, orthonormal=ridges[i] > 0)
        checks.check_variance(rank=basis.shape[1], view=i + 1)
        return View(means[i], samples, basis)

    if n > 2 * (len(X1) + len(X2)):
        small = [find_rank(i, samples) for i, samples in enumerate(fast.compress(X1, X2, means))]
        if whitened := fast.whiten_in_bases(X1, X2, small):
            return whitened.views, whitened
    return [find_rank(0, centre(X1)), find_rank(1, centre(X2))], None


def _solve_plainly(
    view1: View, view2: View, d: int, ridges: tuple[float, float]
) -> tuple[np.ndarray, list[np.ndarray], list[np.ndarray]]:
    """Return correlations, weights and variates, as `fast.solve` does."""
    Z1, Z2 = view1.basis.T @ view1.samples, view2.basis.T @ view2.samples
    objective, V1, V2 = plain.solve(Z1, Z2, *ridges)
    Y1, Y2 = V1.T @ Z1, V2.T @ Z2
    correlations = paired_correlations(Y1, Y2) if any(ridges) else objective
    return correlations, [view1.basis @ V1[:, :d], view2.basis @ V2[:, :d]], [Y1[:d], Y2[:d]]


def _leading_signs(view: View, sd: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Return the sign of each variate's strongest correlation with a variable, the first one on a tie."""
    # Each column holds one variate's correlations times a positive factor, which changes nothing here.
    loadings = (view.samples / np.where(sd > 0, sd, 1)[:, None]) @ Y.T
    strength = np.abs(loadings)
    leader = np.argmax(strength >= (1 - TIE) * strength.max(axis=0), axis=0)
    return np.copysign(1, loadings[leader, np.arange(len(Y))])
