"""The two routes that whiten a pair of views. Each gives the views and K = T1ᵀ S12 T2.

`by_cholesky` is the quicker, and declines data that it could get wrong. `by_qr` takes any data.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr
from scipy.linalg.blas import dtrmm, dtrsm
from scipy.linalg.lapack import dpotrf, dtpqrt, dtrtri

from cca_lesson.solver import checks
from cca_lesson.solver.rounding import are_moderate, centre, lengths, rounding_floor

# Going through S multiplies rounding errors by about the largest variance inflation factor, S_jj (S⁻¹)_jj.
# Up to the first limit that costs two digits. Up to the second, it still leaves a rough whitener.
ONE_PASS, TWO_PASSES = 1e2, 1e14
BLOCK_ENTRIES = 2**16  # Half a megabyte, which stays in the processor's cache.


class WhitenedView(NamedTuple):
    """What the pairs need to know of a view.

    Attributes
    ----------
    mean, length : ndarray of shape (D,)
        Each variable's mean, and the length of its centred row.
    root, whitener : ndarray of shape (D, rank)
        A square root of S, with ``root @ root.T`` = S, and T, with ``T.T @ root`` = I.
    basis : ndarray of shape (D, rank)
        Orthonormal columns, of which the weights are combinations.
    """

    mean: np.ndarray
    length: np.ndarray
    root: np.ndarray
    whitener: np.ndarray
    basis: np.ndarray


def by_cholesky(X1: np.ndarray, X2: np.ndarray) -> tuple[list[WhitenedView], np.ndarray] | None:
    """Whiten through S. Give None unless both views are finite, moderate in size and clearly of full rank."""
    n = X1.shape[1]
    if max(len(X1), len(X2)) >= n:
        return None
    few1, few2 = X1[:, :: 1 + n // 64], X2[:, :: 1 + n // 64]
    with np.errstate(all="ignore"):
        shifts = [few.sum(axis=1, dtype=float) / few.shape[1] for few in (few1, few2)]
        views, K, inflation = _cholesky_pass(_shifted_blocks(X1, X2, shifts), shifts, n)
        if ONE_PASS < inflation <= TWO_PASSES:
            views, K, inflation = _second_pass(X1, X2, views)
        if inflation <= ONE_PASS and all(_is_clear_of_rounding(view, n) for view in views):
            return views, K
    return None


def by_qr(X1: np.ndarray, X2: np.ndarray, ridges: Sequence[float]) -> tuple[list[WhitenedView], np.ndarray]:
    """Whiten without forming S, and decide each view's rank."""
    n = X1.shape[1]
    sizes = checks.moderate_sizes(X1, view=1), checks.moderate_sizes(X2, view=2)
    means = [X.mean(axis=1, dtype=float) for X in (X1, X2)]

    def whiten(i: int, samples: np.ndarray) -> tuple[WhitenedView, np.ndarray]:
        return _pivoted_qr(samples, means[i], sizes[i], n, ridges[i], view=i + 1)

    if n > 2 * (len(X1) + len(X2)):
        rough = [whiten(i, samples)[0] for i, samples in enumerate(_compress(X1, X2, means))]
        with np.errstate(all="ignore"):
            views, K, inflation = _second_pass(X1, X2, rough)
        if inflation <= ONE_PASS:
            return views, K
    (view1, Q1), (view2, Q2) = whiten(0, centre(X1)), whiten(1, centre(X2))
    return [view1, view2], Q1.T @ Q2


def _shifted_blocks(
    X1: np.ndarray, X2: np.ndarray, shifts: Sequence[np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the shifted views some columns at a time, in reused float64 buffers of their own memory order."""
    D, n = len(X1) + len(X2), X1.shape[1]
    # With many variables, adding up the blocks' D × D products would cost more than missing the cache.
    width = max(BLOCK_ENTRIES // D, 4 * D)
    B1, B2 = (np.empty_like(X[:, :width], dtype=float) for X in (X1, X2))
    for start in range(0, n, width):
        stop = min(start + width, n)
        yield (
            np.subtract(X1[:, start:stop], shifts[0][:, None], out=B1[:, : stop - start]),
            np.subtract(X2[:, start:stop], shifts[1][:, None], out=B2[:, : stop - start]),
        )


def _cholesky_pass(
    blocks: Iterable[tuple[np.ndarray, np.ndarray]], shifts: Sequence[np.ndarray | float], n: int
) -> tuple[list[WhitenedView], np.ndarray, float]:
    """Add up S and factor it as RᵀR. The largest inflation, returned last, says how far to trust the rest."""
    totals: list[np.ndarray] = []
    for B1, B2 in blocks:
        ones = np.ones(B1.shape[1])
        parts = [B1 @ ones, B2 @ ones, B1 @ B1.T, B2 @ B2.T, B1 @ B2.T]
        for part, total in zip(parts, totals, strict=False):
            part += total
        totals = parts
    sum1, sum2, S11, S22, S12 = totals

    views, inflations = [], []
    for shift, total, S in (shifts[0], sum1, S11), (shifts[1], sum2, S22):
        # Taken before centring, so that the digits lost to a poor shift count as inflation too.
        squares = S.diagonal().copy()
        offset = total / n
        S -= total[:, None] * offset
        length = np.sqrt(S.diagonal())
        R, failed = dpotrf(S.T, overwrite_a=1)
        T = dtrtri(R)[0]
        usable = not failed and are_moderate(squares)
        inflations.append((squares * np.einsum("ij,ij->i", T, T)).max() if usable else np.inf)
        views.append(WhitenedView(shift + offset, length, R.T, T, np.eye(len(R))))
    S12 -= sum1[:, None] * (sum2 / n)
    K = dtrmm(1, views[1].whitener, dtrmm(1, views[0].whitener, S12, trans_a=1), side=1, overwrite_b=1)
    return views, K, np.maximum(inflations[0], inflations[1])


def _second_pass(
    X1: np.ndarray, X2: np.ndarray, rough: Sequence[WhitenedView]
) -> tuple[list[WhitenedView], np.ndarray, float]:
    """Correct rough whiteners, as in CholeskyQR2: roughly whitened data have an S that is safe to use."""
    blocks = _shifted_blocks(X1, X2, [view.mean for view in rough])
    whitened = ((rough[0].whitener.T @ B1, rough[1].whitener.T @ B2) for B1, B2 in blocks)
    corrections, K, inflation = _cholesky_pass(whitened, (0, 0), X1.shape[1])
    views = []
    for view, correction in zip(rough, corrections, strict=True):
        root, whitener = view.root @ correction.root, view.whitener @ correction.whitener
        views.append(WhitenedView(view.mean, lengths(root), root, whitener, view.basis))
    return views, K, inflation


def _is_clear_of_rounding(view: WhitenedView, n: int) -> bool:
    """Whether what each variable adds to all the others is well above its floor in `_pivoted_qr`."""
    own_spread = (n * np.einsum("ij,ij->i", view.whitener, view.whitener)) ** -0.5
    # No value can be further from the mean than the length of its centred row.
    size = np.abs(view.mean) + 2 * view.length
    return bool((own_spread > 4 * rounding_floor(size, len(size))).all())


def _compress(X1: np.ndarray, X2: np.ndarray, means: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Give each centred view D made-up samples with the same S: the Rᵀ of its QR."""
    factors = [np.zeros((1 + len(X), 1 + len(X)), order="F") for X in (X1, X2)]
    for blocks in _shifted_blocks(X1, X2, means):
        for i, B in enumerate(blocks):
            # Coming first, the row of ones takes out whatever is left of the means.
            rows = np.vstack([np.ones(B.shape[1]), B]).T
            panel = min(len(B), 4 + len(B) // 16, 32)
            factors[i] = dtpqrt(0, panel, factors[i], rows, overwrite_a=1, overwrite_b=1)[0]
    return [R[1:, 1:].T for R in factors]


def _pivoted_qr(
    samples: np.ndarray, mean: np.ndarray, size: np.ndarray, n: int, ridge: float, view: int
) -> tuple[WhitenedView, np.ndarray]:
    """Whiten m centred samples that stand for n, and return too their whitened values, m × rank.

    Each variable is judged against its own rounding floor, so the rank does not depend on units.
    """
    length = lengths(samples)
    # The first term is the rounding of the stored values, the second that of QR's sums over n samples.
    floor = np.sqrt(n) * rounding_floor(size + length, terms=len(samples))
    varies = length > floor
    samples[~varies], length[~varies], floor[~varies] = 0, 0, 1

    # In these units a diagonal entry of R is what a variable adds to the earlier ones, in floors.
    Q, R, order = qr(samples.T / floor, mode="economic", pivoting=True, overwrite_a=True)
    rank = min(int(np.count_nonzero(np.abs(R.diagonal()) > 1)), n - 1)
    checks.check_variance(rank, view)
    Q, R, chosen = Q[:, :rank], R[:rank], order[:rank]

    whitener, basis = np.zeros((len(samples), rank)), np.zeros((len(samples), rank))
    whitener[chosen] = dtrtri(R[:, :rank])[0] / floor[chosen, None]
    if ridge and rank < np.count_nonzero(varies):
        # A ridge shares weight between redundant variables. Without one, their units are best kept apart.
        basis = _orthonormal_span(R, order, floor)
    else:
        basis[chosen, np.arange(rank)] = 1
    return WhitenedView(mean, length, samples @ Q, whitener, basis), Q


def _orthonormal_span(R: np.ndarray, order: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Return a basis of the samples' span, D × rank, from their pivoted QR in units of `floor`."""
    independent = R[:, : len(R)]
    # Write each variable as a sum of the independent ones, less any term that is below its floor.
    span = dtrsm(1, independent, R).T
    span[: len(R)] = np.eye(len(R))
    span *= np.abs(span) > 1 / lengths(independent.T)
    span *= floor[order, None]
    # QR keeps small rows accurate only if the large ones come first.
    rows = np.argsort(-np.abs(span).max(axis=1))
    span = np.asfortranarray(span[rows])
    return np.asarray(qr(span, mode="economic", pivoting=True, overwrite_a=True)[0][np.argsort(order[rows])])
