"""Turns SymPy expressions and the kernel's polynomials into trees, and trees into SymPy expressions."""

import operator
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

import sympy as sp

from cca_lesson.proof import notation
from cca_lesson.proof.kernel.algebra import Alphabet, Polynomial
from cca_lesson.proof.kernel.calculus import simpler
from cca_lesson.proof.kernel.tree import NUMBER, Claim, Node, is_number, make, number, power, symbol
from cca_lesson.proof.notation import BasisSum, E, FormalInverse, Gradient, Scalar, scalar

MAX_POWER = 8
MAX_PARTS = 1000
_OPERATIONS = {
    sp.Transpose: "transpose",
    sp.Trace: "trace",
    E: "mean",
    Gradient: "gradient",
    BasisSum: "basis_sum",
}


def read_side(side: object) -> sp.Expr:
    """One side of a claim as an exact SymPy expression, or an error that says what to write instead."""
    try:
        expr = sp.sympify(side, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr):
        raise TypeError(
            f"Each side of a claim must be a SymPy expression or a number, not {type(side).__name__}. "
            'Give the two sides apart, as in check(A * x, b), with no == or Eq. Or give one text, "A x = b".'
        )
    if expr.has(sp.nan, sp.oo, -sp.oo, sp.zoo):
        raise ValueError("The claim holds an infinite or undefined number. Look for a division by zero.")
    for count, part in enumerate(sp.preorder_traversal(expr)):
        steep = isinstance(part, sp.Pow | sp.MatPow) and part.exp.is_number and abs(part.exp) > MAX_POWER
        if steep or count >= MAX_PARTS:
            raise ValueError(
                f"The claim is too large: a side may have {MAX_PARTS} parts, and powers up to {MAX_POWER}. "
                "Split it into smaller steps."
            )
    return expr


def claim_of(lhs: sp.Expr, rhs: sp.Expr) -> Claim:
    """An equation. A side that is the number 0 fits any shape."""
    left, right = (
        Node("zero", value=tuple(getattr(other, "shape", NUMBER))) if side == 0 else to_tree(side)
        for side, other in [(lhs, rhs), (rhs, lhs)]
    )
    return Claim(left, "=", right)


def _exact(value: sp.Number) -> sp.Rational:
    """A float is read as the small fraction that rounds to it, or else as the decimal that it prints."""
    if not value.is_Float:
        return value
    small = sp.Rational(float(value)).limit_denominator(1000)
    return small if small.p / small.q == float(value) else sp.Rational(repr(float(value)))


def to_tree(expr: sp.Basic) -> Node:
    """The tree of an expression, with its minus signs last, and its divisors under one line."""
    match expr:
        case sp.Rational() | sp.Float():
            return make("minus", to_tree(-expr)) if expr < 0 else number(_exact(expr))
        case sp.MatrixSymbol():
            return symbol(expr)
        case sp.Symbol() if expr.is_commutative and expr.is_real is not False:
            return symbol(expr)
        case sp.Identity() | sp.ZeroMatrix():
            return Node("identity" if expr.is_Identity else "zero", value=expr.shape)
        case Scalar():
            return to_tree(expr.args[0])
        case FormalInverse():
            return power(to_tree(expr.args[0]), -1)
        case sp.Pow() | sp.MatPow() if expr.exp.is_Rational or expr.exp.is_Float:
            return power(to_tree(expr.base), _exact(expr.exp))
        case sp.Add():
            return make("sum", *sorted(map(to_tree, expr.args), key=lambda term: term.op == "minus"))
        case sp.Mul():
            args = [x for arg in expr.args for x in ([arg] if arg.is_Matrix else sp.Mul.make_args(arg))]
            return _product_tree(list(map(to_tree, args)), sum(isinstance(arg, Scalar) for arg in args))
    op = next((op for kind, op in _OPERATIONS.items() if isinstance(expr, kind)), None)
    if op:
        return make(op, *map(to_tree, expr.args))
    free = sorted(expr.free_symbols, key=str)
    return Node("other", tuple(map(symbol, free)), expr)


def _product_tree(factors: list[Node], scalars: int) -> Node:
    if factors[0].op == "minus":
        return make("minus", _product_tree([factors[0].args[0], *factors[1:]], scalars))
    below = [f for f in factors if f.op == "power" and f.value < 0 and is_number(f)]
    above = [f for f in factors if f not in below and f != number(1)] or [number(1)]
    if scalars == 1 and above[-1].op == "product" and all(map(is_number, above)):
        above[-1:] = above[-1].args  # 2 λ (wᵀSw) needs no brackets.
    if not below:
        return make("product", *above)
    divisors = [f.args[0] if f.value == -1 else power(f.args[0], -f.value) for f in below]
    return make("fraction", make("product", *above), make("product", *divisors))


def tree_of(kernel: Alphabet, polynomial: Polynomial, short: Mapping[str, Node] | None = None) -> Node:
    """A polynomial as a tree. `short` has names for some words of two letters."""

    def letters(word: str) -> list[Node]:
        if short and word[:2] in short:
            return [short[word[:2]], *letters(word[2:])]
        if not word:
            return []
        code = ord(word[0])
        node = kernel.meanings[chr(code - code % 4)]
        node = power(node, -1) if code & 1 else node
        return [make("transpose", node) if code & 2 else node, *letters(word[1:])]

    def atom_of(atom: str, exponent: int | Fraction) -> Node:
        node = make("product", *letters(atom))
        node = node if kernel.shapes[atom[0]][0] == 1 else make("trace", node)
        return node if exponent == 1 else power(node, exponent)

    terms = []
    for (powers, word), c in sorted(polynomial.terms.items(), key=lambda item: item[1] < 0):
        factors = [number(abs(c))] * (abs(c) != 1) + [atom_of(*item) for item in powers] + letters(word)
        if not word and polynomial.shape != NUMBER:
            factors.append(Node("identity", value=polynomial.shape))
        term = make("product", *factors) if factors else number(1)
        terms.append(make("minus", term) if c < 0 else term)
    return make("sum", *terms) if terms else Node("zero", value=polynomial.shape)


def to_sympy(node: Node) -> sp.Expr:
    """The SymPy expression of a tree whose shapes fit. Each 1×1 product becomes a `scalar`."""
    if node.op in ("symbol", "number", "other"):
        return node.value
    if node.op in ("identity", "zero"):
        if node.op == "zero" or node.value == NUMBER:
            return sp.Integer(node.op == "identity")
        return notation.Identity(node.value[0])
    if node.op == "norm" or (node.op == "power" and node.args[0].op == "norm"):
        return to_sympy(simpler(node, {}))
    args = [to_sympy(arg) for arg in node.args]
    match node.op:
        case "sum":
            return reduce(operator.add, args)
        case "minus":
            return -args[0]
        case "product":
            return _product_in_sympy(args)
        case "fraction":
            return args[0] / args[1]
        case "power":
            return args[0] ** node.value
        case "transpose" | "trace" if not args[0].is_Matrix:
            return args[0]
        case "transpose":
            return notation.Transpose(args[0])
    return next(kind for kind, op in _OPERATIONS.items() if op == node.op)(*args)


def _product_in_sympy(factors: list[sp.Expr]) -> sp.Expr:
    """The numbers come first. The matrices keep their order and their brackets."""
    numbers: list[sp.Expr] = []
    run: list[sp.Expr] = []
    for factor in factors:
        (run if factor.is_Matrix else numbers).append(factor)
        if run and (run[0].rows, run[-1].cols) == NUMBER:
            numbers, run = [*numbers, scalar(notation.MatMul(*run))], []
    coefficient = sp.Mul(*numbers)
    matrices = run if coefficient == 1 else [coefficient, *run]
    return coefficient if not run else notation.MatMul(*matrices) if matrices[1:] else run[0]
