"""The exact examples that every claim is tried on.

Each step uses the examples that meet its assumptions. So they range from weights that are arbitrary,
through feasible, to stationary, and include tied, zero and singular cases. A symbol that an example
leaves out gets small seeded integers.
"""

from typing import Any, NamedTuple

import sympy as sp
from sympy import ImmutableMatrix as Matrix

from cca_lesson import data
from cca_lesson.derivation import symbols as s
from cca_lesson.proof import Theory

Case = dict[sp.Expr, Any]
TURN = Matrix([[3, -4], [4, 3]]) / 5


class Solved(NamedTuple):
    """Two views, and bases with GiᵀSiiGi = I in which S12 is diagonal and descending."""

    X1: Matrix
    X2: Matrix
    G1: Matrix
    G2: Matrix


def worked() -> Solved:
    """The running example of the lessons: ρ = 3/4 and 1/4."""
    views = data.worked()
    G1, G2 = Matrix([[2, -1], [-1, 1]]) / 2, Matrix([[4, 2, -3], [0, 0, 1], [-2, -2, 1]]) / 4
    return Solved(Matrix(views.X1), Matrix(views.X2), G1, G2)


def _mixed_views(*views: str) -> Solved:
    """Mix orthogonal rows of length 2, written as signs, so that no scatter matrix is diagonal."""
    rows = [Matrix([["-0+".index(sign) - 1 for sign in row] for row in view.split()]) for view in views]
    mix = [Matrix(Z.rows, Z.rows, lambda i, j: int(i - j in (0, 1))) for Z in rows]
    return Solved(mix[0] * rows[0], mix[1] * rows[1], mix[0].inv().T / 2, mix[1].inv().T / 2)


def _rotation(size: int) -> Matrix:
    return Matrix(sp.diag(TURN, sp.eye(size - 2)))


def _unconstrained(X1: Matrix, X2: Matrix) -> Case:
    sizes = {s.n: X1.cols, s.D1: X1.rows, s.D2: X2.rows, s.D: 3, s.d: 2}
    columns = {s.e_j: Matrix([1, 0]), s.e_k: Matrix([0, 1]), s.e_i: sp.eye(X1.rows)[:, 0]}
    return {s.X1: X1, s.X2: X2, s.ones: sp.ones(X1.cols, 1)} | sizes | columns


def _stationary(solved: Solved, pair: int = 0, sign: int = 1) -> Case:
    """Everything holds. The d=1 weights are `pair`; the d>1 weights mix the first pair and the last."""
    X1, X2, G1, G2 = solved
    Sigma = G1.T * X1 * X2.T * G2
    chosen = [0, min(Sigma.shape) - 1]
    U1, U2, R = G1[:, chosen], G2[:, chosen], Sigma[chosen, chosen]
    rho, Lam = Sigma[pair, pair], TURN * R * TURN.T / 2
    F1, F2 = _rotation(X1.rows), _rotation(X2.rows).T
    W1, W2 = U1 * TURN.T, U2 * TURN.T
    return _unconstrained(X1, X2) | {
        **{s.w1: G1[:, pair], s.w2: sign * G2[:, pair], s.lam1: sign * rho / 2, s.lam2: sign * rho / 2},
        **{s.u1: G1[:, pair], s.rho: rho, s.q: F1[:, pair], s.mu: rho**2},
        **{s.W1: W1, s.W2: W2, s.Lam1: Lam, s.Lam2: Lam, s.A: G1.inv() * W1, s.B: G2.inv() * W2},
        **{s.Q: TURN, s.Delta: R / 2, s.delta_k: R[1, 1] / 2, s.U1: U1, s.R: R},
        s.z1: G1[:, -1] * int(Sigma[-1, :].is_zero_matrix),
        s.z2: G2[:, -1] * int(Sigma[:, -1].is_zero_matrix),
        **{s.T1: G1 * F1.T, s.T2: G2 * F2.T, s.F1: F1, s.F2: F2, s.Sigma: Sigma},
        **_split_svd(F1, Sigma, F2),
        **dict(zip(s.shares, Matrix([4, 3, 2, 2, 1]) / 4, strict=True)),
    }


def _split_svd(F1: Matrix, Sigma: Matrix, F2: Matrix) -> Case:
    """The SVD, cut at the second singular value."""
    top, t = Sigma[0, 0], Sigma[1, 1]
    rest = Sigma.applyfunc(lambda rho: min(rho, t) / t if t else 0)
    J = F2 * (sp.eye(F2.rows) - rest.T * rest).applyfunc(sp.sqrt)
    vectors = {s.E1: F1[:, :2], s.E2: F2[:, :2], s.P: sp.diag(sp.sqrt(top - t), 0)}
    return vectors | {s.t: t, s.K0: F1 * rest * F2.T, s.J: J, s.rho_sum: top + t}


def _feasible(solved: Solved) -> Case:
    """The constraints hold, but the weights are not stationary."""
    G1, G2 = solved.G1, solved.G2
    A, B = _rotation(G1.rows)[:, -2:], sp.eye(G2.rows)[:, :2]
    weights = {s.w1: G1[:, :2] * TURN[:, 0], s.w2: G2[:, 0], s.W1: G1 * A, s.W2: G2 * B, s.A: A, s.B: B}
    return _stationary(solved) | weights | {s.lam1: 1, s.lam2: 2, s.Lam2: sp.diag(1, 2)}


def cases() -> list[Case]:
    """The examples, with the smallest numbers first so that counterexamples are easy to read."""
    small = worked()
    large = _mixed_views("0-0+0-0+0 00000-+-+ -0+000+0-", "000+--0+0 -00+000-+ 0-00-++00 -00-000++")
    swapped = Solved(large.X2, large.X1, large.G2, large.G1)
    tied = _mixed_views("--0++0 0+-+0-", "0--+0+ +0-0+-")
    zero = _mixed_views("0--0+0+0 +000-0+-", "0--000++ 0+--0+00 +-000+-0")
    twice = Matrix([[1, 1, -1, -1], [1, 1, -1, -1]])
    on_ellipse = Matrix([1, 0]) / 2
    return [
        *(_unconstrained(views.X1, views.X2) for views in (small, large)),
        _unconstrained(Matrix([[1, 2, 6], [0, 1, 0]]), Matrix([[3, 0, 1]])) | {s.c1: -1},  # Not centred
        _stationary(small),
        *map(_feasible, (small, large)),
        _stationary(large, pair=1, sign=-1),
        _stationary(swapped, pair=2),
        _stationary(tied),
        _stationary(zero, pair=1),
        _unconstrained(twice, twice)  # Stationary, though neither view's scatter matrix has an inverse
        | {s.w1: on_ellipse, s.w2: on_ellipse, s.lam1: sp.S.Half, s.lam2: sp.S.Half},
    ]


theory = Theory(cases, vars(s) | {x.name: x for x in (*s.rhos, *s.shares)})
