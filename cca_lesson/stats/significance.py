"""Tests of how many pairs are real. Row k tests the claim that pair k and all later ones are chance."""

import warnings
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import factorial, fdtrc

from cca_lesson.solver import CCAResult, fit
from cca_lesson.solver.rounding import centre
from cca_lesson.stats.design import confounder_basis, study_design
from cca_lesson.stats.labels import pair_labels
from cca_lesson.stats.rounds import rounds
from cca_lesson.stats.structure import unit_deviations

# A shuffle that ties with the data must count as a hit, however it was rounded.
TIE = 1e-10
# Far above rounding errors, and far below anything that a test can notice.
NUDGE = 1e-8
# On small data NumPy's overhead outweighs its work, so shuffles go in batches of this many numbers.
BATCH_VALUES = 100_000
# With fewer possible shuffles, no p can reach 0.05.
FEWEST_SHUFFLES = 20


def wilks_test(result: CCAResult, confounders: ArrayLike | None = None) -> pd.DataFrame:
    """Test the pairs in sequence by Wilks' lambda, with Rao's F approximation.

    It assumes independent samples from a normal distribution. Read from the top, and stop at the first p
    above your level: a later p may be smaller, and means nothing then.

    Parameters
    ----------
    result : CCAResult
        A fit with no ridge. All its correlations are used, whatever its d.
    confounders : array_like of shape (k, n), optional
        Those that `residuals` took out of both views before the fit. The test loses their rank from n.

    Returns
    -------
    DataFrame of shape (min(result.ranks), 5)
        A row a pair: ``wilks`` (the product of 1 − ρ² from that pair on), ``F``, its degrees of freedom
        ``df1`` and ``df2`` (from the ranks, so redundant variables don't count), and ``p``.

    Raises
    ------
    ValueError
        If the fit has a ridge, or so few samples that correlations of 1 are forced.
    """
    if any(result.ridge):
        raise ValueError(
            f"Wilks' test does not hold for a fit with ridge={result.ridge}. "
            "Fit with ridge=0, give the ridge to permutation_test, or judge this fit on held-out data."
        )
    n, (rank1, rank2) = result.n - len(confounder_basis(confounders, result.n)), result.ranks
    if rank1 + rank2 > n - 1:
        raise ValueError(
            f"Correlations of 1 are forced, so there is nothing to test: the ranks, {rank1} and {rank2}, "
            f"add up to more than the {n - 1} degrees of freedom. Use more samples or fewer variables."
        )
    rho = result.all_correlations
    left1, left2 = rank1 - np.arange(len(rho)), rank2 - np.arange(len(rho))
    df1 = left1 * left2
    # Rao's formula is 0/0 at df1 = 2. There and at df1 = 1, the F test is exact with a root of 1.
    root = np.sqrt(np.divide(df1**2 - 4, left1**2 + left2**2 - 5, out=np.ones(len(rho)), where=df1 > 2))
    df2 = (n - (rank1 + rank2 + 3) / 2) * root - df1 / 2 + 1
    # Logarithms keep a product of many small factors from vanishing. A correlation of 1 gives F = ∞.
    with np.errstate(divide="ignore", over="ignore"):
        log_wilks = np.cumsum(np.log1p(-(rho[::-1] ** 2)))[::-1]
        F = np.expm1(-log_wilks / root) * df2 / df1
    columns = {"wilks": np.exp(log_wilks), "F": F, "df1": df1, "df2": df2, "p": fdtrc(df1, df2, F)}
    return pd.DataFrame(columns, index=pair_labels(len(rho)))


def permutation_test(
    X1: ArrayLike,
    X2: ArrayLike,
    permutations: int = 999,
    seed: int | None = 0,
    *,
    ridge: ArrayLike = 0.0,
    confounders: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Test the pairs in sequence by shuffling the samples of one view.

    For pair k, the earlier pairs are removed from both views, and ρk is compared with the largest
    correlation that remains after a shuffle. The samples need not be normal.

    Parameters
    ----------
    X1, X2 : array_like of shape (D1, n) and (D2, n)
        As measured, not adjusted.
    permutations : int, default 999
        The number of shuffles. No p can be below 1 / (1 + permutations).
    seed : int or None, default 0
        Fixes the shuffles.
    ridge : float or pair of floats, default 0
        As for `fit`, and not tuned on these data. With a ridge the only test is of any link at all, by the
        first pair's w1ᵀ S12 w2. Later pairs get no row, since removing a ridge pair leaves part of its link.
    confounders : array_like of shape (k, n), optional
        As for `residuals`. They are taken out of both views, and again after each shuffle. With groups,
        the test also takes out each confounder's group means.
    groups : array_like of shape (n,), optional
        Each sample's person or family. A shuffle swaps whole groups of equal size, and keeps the order
        within each. Without groups, the samples must be independent.
    progress : bool, default True
        Show a progress bar if the run lasts more than two seconds.

    Returns
    -------
    DataFrame of shape (min(ranks), 2), or (1, 2) with a ridge
        A row a pair: ``correlation``, and ``p`` = (1 + hits) / (1 + permutations), raised where needed so
        that it never falls from one pair to the next.

    References
    ----------
    Winkler, Renaud, Smith and Nichols (2020), "Permutation inference for canonical correlation analysis".
    """
    R1, R2, Z, group = study_design(X1, X2, confounders, groups)
    result = fit(R1, R2, ridge=ridge)
    correlations = result.correlations
    if groups is not None and len(Z):
        # Shuffles keep differences between groups apart from those within, so the adjustment must too.
        # The means are added to Z, or a mean of 0 would count as a confounder made of rounding errors.
        means = pd.DataFrame(Z.T).groupby(group).transform("mean").to_numpy().T
        R1, R2, Z, _ = study_design(R1, R2, np.vstack([Z, Z + means]), groups)
        result = fit(R1, R2, ridge=ridge)
    (Q1, shrink1), (Q2, shrink2) = _basis(R1, result, view=0), _basis(R2, result, view=1)
    if any(result.ridge):
        Y1, Y2 = Q1, shrink2[:, None] * Q2
        observed = np.linalg.svd(Y2 @ Y1.T * shrink1, compute_uv=False)[:1]
    else:
        # The larger view has directions that belong to no pair. Without them, shuffles would score too low.
        F1, observed, F2t = np.linalg.svd(Q1 @ Q2.T, full_matrices=True)
        Y1, Y2 = F1.T @ Q1, F2t @ Q2

    rng = np.random.default_rng(seed)
    swappable = [np.arange(result.n)[:, None]] if groups is None else _groups_by_size(group)
    nudge = _nudge(Z)
    hits = np.zeros(len(observed))
    remaining = iter(rounds(permutations, "permutations", progress))
    batch = max(1, BATCH_VALUES // Y1.size)
    while orders := [_shuffle(swappable, rng) for _ in islice(remaining, batch)]:
        hits += _hits(_cross_products(Y1, Y2, Z, nudge, np.array(orders)) * shrink1, observed - TIE)
    p = np.maximum.accumulate((1 + hits) / (1 + permutations))
    return pd.DataFrame({"correlation": correlations[: len(p)], "p": p}, index=pair_labels(len(p)))


def _basis(X: np.ndarray, result: CCAResult, view: int) -> tuple[np.ndarray, np.ndarray]:
    """Return orthonormal rows (rank × n) that span a centred view, and how far its ridge shrinks each."""
    ridge, rank, sd = result.ridge[view], result.ranks[view], (result.sd1, result.sd2)[view]
    # Only a ridge depends on the units.
    _, lengths, rows = np.linalg.svd((centre if ridge else unit_deviations)(X[sd > 0]), full_matrices=False)
    return rows[:rank], lengths[:rank] / np.hypot(lengths[:rank], np.sqrt((result.n - 1) * ridge))


def _groups_by_size(group: np.ndarray) -> list[np.ndarray]:
    """For each size of group, return a table of samples with a row for each group of that size."""
    samples = np.argsort(group, kind="stable")
    sizes = np.bincount(group)[group[samples]]
    tables = [samples[sizes == size].reshape(-1, size) for size in np.unique(sizes)]
    possible = np.prod(factorial([min(len(table), FEWEST_SHUFFLES) for table in tables]))
    cause = "Only groups of equal size can swap places"
    cure = "Keep the same number of samples from each group, or average each group into one sample."
    if possible < FEWEST_SHUFFLES:
        raise ValueError(
            f"{cause}, so too few shuffles are possible for a test: {possible:.0f}. {cure} "
            "For the link within groups, or for sites or batches, give the labels as a confounder instead."
        )
    fixed = sum(table.size for table in tables if len(table) == 1)
    if 3 * fixed > len(group):
        warnings.warn(f"{cause}, so {fixed} samples never move, and the test is weak. {cure}", stacklevel=3)
    return tables


def _shuffle(swappable: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    order = np.empty(sum(table.size for table in swappable), dtype=int)
    for table in swappable:
        order[table] = table[rng.permutation(len(table))]
    return order


def _nudge(Z: np.ndarray) -> np.ndarray:
    """Return a tiny k × k matrix that picks one rotation in `_cross_products` where several are smallest.

    Categories can give a cosine of 0. Rounding errors and the order of the levels would then pick it.
    """
    left, right = Z @ np.random.default_rng(0).normal(size=(2, *Z.T.shape))
    return np.asarray(NUDGE * left @ right.T)


def _cross_products(
    Y1: np.ndarray, Y2: np.ndarray, Z: np.ndarray, nudge: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """Return Y2 Y1ᵀ for each order of Y1's samples, with the confounders taken out of Y1 again.

    A shuffled Y1 is orthogonal to the shuffled Z, not to Z. Subtracting its fit on Z would shorten it, and
    make shuffles score too low. So turn it, by the smallest rotation that takes the shuffled Z's span to Z's.
    """
    shuffled, moved = Y1.T[orders], Z.T[orders]
    if not len(Z):
        return np.asarray(Y2 @ shuffled)
    U, cosines, Vt = np.linalg.svd(Z @ moved + nudge)
    # The rotation also has a part along Z, to which Y2 is orthogonal.
    turn = (Y2 @ moved @ Vt.mT / (1 + cosines[:, None, :])) @ (U.mT @ Z @ shuffled)
    return np.asarray(Y2 @ shuffled - turn)


def _hits(K: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Count, for each pair k, the shuffles i whose K[i, k:, k:] has a singular value ≥ observed[k]."""
    hits = np.zeros(len(observed))
    largest = np.full(len(K), np.inf)
    for k, target in enumerate(observed):
        # Removing a pair can't raise the largest value, so a clear miss needs no new SVD.
        in_doubt = largest >= target
        largest[in_doubt] = np.linalg.svd(K[in_doubt, k:, k:], compute_uv=False)[:, 0]
        hits[k] = np.count_nonzero(largest >= target)
    return hits
