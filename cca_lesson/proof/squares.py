"""Looks for a way to write a number as squares and other terms that can't be negative. Not trusted."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy.optimize import nnls

from cca_lesson.proof.kernel.algebra import Polynomial, Term, add, merge, reciprocal, scale, single
from cca_lesson.proof.kernel.rules import Kernel, Proof, Row
from cca_lesson.proof.kernel.tree import Definitions, Node, parts, symbols_in
from cca_lesson.proof.search import Search, Vector, degree, scaled

MAX_HALVES = 8
MAX_PIECES = 400
RATIOS = [sign * Fraction(size) for size in (1, 2, "1/2") for sign in (1, -1)]
MARGIN = Fraction(1, 1000)  # A strict inequality keeps this much of a positive term.


def written_squares(trees: list[Node], definitions: Definitions) -> list[Node]:
    """Whatever some trees, or their definitions, may be squaring."""
    trees = trees + [definitions[x] for x in symbols_in(trees, definitions) if x in definitions]
    bases = [p.args[0] for tree in trees for p in parts(tree) if p.op in ("norm", "transpose", "power")]
    return [base for base in dict.fromkeys(bases) if base.args and base.op != "norm"]


def sum_of_squares(kernel: Kernel, search: Search, written: list[Polynomial], strict: bool) -> Proof | None:
    """A proof that the search's target is not negative. `written` are the bases of squares seen so far."""
    columns = sorted(search.span.columns, key=degree)
    halves = [half for term in columns for half in _halves(kernel, term)]
    pairs = [
        add(u, scale(v, ratio))
        for u, v in combinations(halves[:MAX_HALVES], 2)
        for ratio in RATIOS
        if u.shape == v.shape
    ]
    pieces: list[tuple[Polynomial, Polynomial | None]] = [
        (single(term), None) for term in columns if kernel.is_nonnegative(term)
    ]
    for base in {base.key: base for base in [*written, *halves, *pairs] if base.terms}.values():
        if search.is_late or len(pieces) > MAX_PIECES:
            break
        pieces += [(weight, base) for weight in _weights(kernel, kernel.square(base), search)]
    values = [
        weight if base is None else kernel.multiply(weight, kernel.square(base)) for weight, base in pieces
    ]
    vectors = [search.span.remainder(value) for value in values]
    positive = [term for term in columns if kernel.is_nonnegative(term) and kernel.is_unit(term)]
    for kept in [single(t, coefficient=MARGIN) for t in positive[:5]] if strict else [single(coefficient=0)]:
        target = add(search.target, scale(kept, -1))
        chosen = _positive_mix(search.span.remainder(target), vectors)
        if chosen is not None:
            for index in chosen:
                search.span.add(values[index], index)
            solution = search.span.solve(target) or []
            amounts = [(scale(pieces[i][0], a), pieces[i][1]) for i, a in solution if not isinstance(i, Row)]
            return Proof(
                tuple(scaled(row, amount) for row, amount in solution if isinstance(row, Row)),
                add(kept, *(weight for weight, base in amounts if base is None)),
                tuple((weight, base) for weight, base in amounts if base is not None),
            )
    return None


def _halves(kernel: Kernel, term: Term) -> list[Polynomial]:
    """Each u for which a term is ‖u‖², times a weight."""
    powers = term[0]
    root = tuple((atom, k // 2) for atom, k in powers if k // 2)
    found = [single((root, ""))] if all(k % 2 == 0 for _, k in powers) else []
    for atom in (atom for atom, k in powers if k % 2 == 1):
        for turn in (atom[i:] + atom[:i] for i in range(len(atom))):
            if (half := turn[len(turn) // 2 :]) and kernel.flip(half) + half == turn:
                base = kernel.word(half)
                found.append(kernel.multiply(single((root, "")), base))
                found[-1] = kernel.transpose(found[-1]) if base.shape[0] == 1 else found[-1]
                break
    return found


def _weights(kernel: Kernel, square: Polynomial, search: Search) -> list[Polynomial]:
    """The weights, known not to be negative, that take all the terms of a square to terms already met."""
    columns, inverse = search.span.columns, reciprocal(max(square.terms, key=degree)[0])
    quotients = ((merge(powers, inverse), "") for powers, _ in columns)
    return [
        single(q)
        for q in quotients
        if kernel.exists(q)
        and kernel.is_nonnegative(q)
        and all((merge(q[0], powers), "") in columns for powers, _ in square.terms)
    ]


def _positive_mix(target: Vector, values: list[Vector]) -> list[int] | None:
    """Which values make the target, with positive amounts. Floats choose them, and fractions confirm it."""
    if not target or not values:
        return None if target else []
    vectors = [target, *values]
    table = np.array([[float(v.get(column, 0)) for v in vectors] for column in sorted(set().union(*vectors))])
    amounts, error = nnls(table[:, 1:], table[:, 0], maxiter=50 * len(values))
    return np.flatnonzero(amounts > 1e-9).tolist() if error < 1e-9 else None
