"""Find the canonical pairs of two whitened views, and fix their signs."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh_tridiagonal, qr, solve_triangular
from scipy.linalg.lapack import dormqr, dsytrd

from cca_lesson.solver.rounding import unit_rows
from cca_lesson.solver.whitening import WhitenedView

# A smaller ρ² has lost too many digits to give ρ. Two that are closer may be tied.
SMALL_SQUARE, TIED_SQUARES = 1e-3, 1e-6
# Both are far above rounding error, so that every processor chooses the same signs.
TIED_LOADINGS, UNCORRELATED = 1e-6, 1e-12


def solve(
    views: Sequence[WhitenedView], K: np.ndarray, n: int, d: int, ridges: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the correlation of every pair, and the weights W1 and W2 of the first d."""
    view1, view2 = views
    # The rows of Y1 and Y2 are the variates, as combinations of the whitened variables.
    if any(ridges):
        (Q1, R1), (Q2, R2) = _add_ridge(view1, n, ridges[0]), _add_ridge(view2, n, ridges[1])
        U, _, Vt = np.linalg.svd(Q1.T @ K @ Q2, full_matrices=False)
        Y1, Y2 = unit_rows(U.T @ Q1.T), unit_rows(Vt @ Q2.T)
        rho = np.sum(Y1 @ K * Y2, axis=1)
        W1, W2 = view1.basis @ solve_triangular(R1, U[:, :d]), view2.basis @ solve_triangular(R2, Vt[:d].T)
    else:
        U, rho, Vt = _leading_svd(K, d)
        Y1, Y2 = U.T, Vt
        W1, W2 = view1.whitener @ U, view2.whitener @ Vt.T

    signs1 = _leading_signs(view1, Y1[:d])
    signs2 = signs1 * np.sign(rho[:d])
    if (uncorrelated := np.abs(rho[:d]) <= UNCORRELATED).any():
        signs2[uncorrelated] = _leading_signs(view2, Y2[:d][uncorrelated])
    return np.minimum(np.abs(rho), 1), W1 * signs1, W2 * signs2


def _add_ridge(view: WhitenedView, n: int, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """Do as `plain.whiten` does, with the columns of the view's root standing for its n samples."""
    rank = view.basis.shape[1]
    made_up = np.sqrt(n - 1) * np.sqrt(ridge) * np.eye(rank)
    Q, R = qr(np.vstack([made_up, view.root.T @ view.basis]), mode="economic")
    return Q[rank:], R


def _leading_svd(K: np.ndarray, d: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, every singular value, and Vᵀ, but only the first d singular vectors."""
    if len(K) > K.shape[1]:
        V, rho, Ut = _leading_svd(K.T, d)
        return Ut.T, rho, V.T
    m = len(K)
    if m >= max(32, 4 * d):
        # One reduction of KKᵀ to tridiagonal form gives all its eigenvalues, and any few eigenvectors.
        reflectors, diagonal, beside, scales, _ = dsytrd((K @ K.T).T, lower=1, lwork=32 * m, overwrite_a=1)

        def eigenvectors(first: int, last: int) -> np.ndarray:
            Z = eigh_tridiagonal(diagonal, beside, select="i", select_range=(first, last))[1]
            Z[1:] = dormqr("L", "N", reflectors[1:, :-1], scales, Z[1:], lwork=64 * m)[0]
            return np.asarray(Z[:, ::-1].copy())

        squares = eigh_tridiagonal(diagonal, beside, eigvals_only=True, lapack_driver="sterf")[::-1]
        small = int(np.count_nonzero(squares < SMALL_SQUARE))
        # Among tied pairs the choice of vectors would depend on d.
        if small <= m // 4 and np.diff(squares[: d + 1]).max() < -TIED_SQUARES:
            rho, U = np.sqrt(squares[: m - small]), eigenvectors(m - d, m - 1)
            if small:
                rho = np.append(rho, np.linalg.svd(eigenvectors(0, small - 1).T @ K, compute_uv=False))
            return U, rho, U.T @ K / rho[:d, None]
    U, rho, Vt = np.linalg.svd(K, full_matrices=False)
    return U[:, :d], rho, Vt[:d]


def _leading_signs(view: WhitenedView, Y: np.ndarray) -> np.ndarray:
    """Return the sign of each variate's strongest correlation with a variable, the first one on a tie."""
    loadings = view.root @ Y.T / np.where(view.length > 0, view.length, 1)[:, None]
    strength = np.abs(loadings)
    leader = np.argmax(strength >= (1 - TIED_LOADINGS) * strength.max(axis=0), axis=0)
    return np.asarray(np.copysign(1, loadings[leader, np.arange(len(Y))]))
