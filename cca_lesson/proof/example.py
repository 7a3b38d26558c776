"""Evaluates trees on numbers. It does not use the normal form, so each checks the other."""

import random
from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from sympy.core.assumptions import check_assumptions

from cca_lesson.proof.kernel.calculus import simpler
from cca_lesson.proof.kernel.tree import Claim, Definitions, Node, Random, Unsupported, is_symmetric

Value: TypeAlias = sp.Expr | sp.ImmutableMatrix
OUTCOMES = 3  # A random variable takes this many equally likely values.
# How far off a claim must be, for its size, to be broken: on exact values, and on values found by a solver.
ROUNDING, CLEARLY = 1e-12, 1e-5


class Undefined(ArithmeticError):
    """The expression divides by zero, or inverts a singular matrix, on this example."""


class Example:
    """A value for every symbol: its definition's, the one `given` or `solved`, or else seeded integers.

    A value is an array whose last three axes are outcome, row and column. It holds floats, or SymPy's exact
    numbers in the twin that `exactly` makes.
    """

    def __init__(
        self,
        given: Mapping[sp.Expr, Any],
        definitions: Definitions,
        seed: int,
        solved: Mapping[sp.Expr, np.ndarray] | None = None,
        kind: type = float,
    ) -> None:
        self.given, self.definitions, self.seed = dict(given), definitions, seed
        self.is_exact, self._kind = not solved, kind
        self._values: dict[sp.Expr, np.ndarray] = dict(solved or {})
        self._peak = 1.0  # The largest term met, which sets the size of rounding errors.

    def exactly(self) -> "Example":
        return Example(self.given, self.definitions, self.seed, kind=object) if self.is_exact else self

    def value(self, node: Node) -> Value:
        """A value as SymPy holds it. For a random variable it is the row of its outcomes."""
        array = self.evaluate(node)
        entries = array[0] if len(array) == 1 else array.reshape(1, -1)
        matrix = sp.ImmutableMatrix(entries.tolist())
        matrix = matrix.expand() if self._kind is object else matrix
        is_number = matrix.shape == (1, 1) and not getattr(node.value, "is_Matrix", False)
        return matrix[0] if is_number else matrix

    def shortfall(self, claim: Claim) -> float:
        """How far a claim is from holding, relative to the size of its terms. Raises `Undefined`."""
        self._peak = 1.0
        gap = self.evaluate(claim.gap)
        if claim.relation == "invertible":
            return float(np.linalg.svd(gap, compute_uv=False).min() < 1e-9 * self._peak)
        if claim.relation in "<>" and gap.min() <= ROUNDING:
            return 1.0
        return float((np.abs(gap) if claim.relation == "=" else -gap).max()) / self._peak

    def breaks(self, claim: Claim) -> bool:
        """Whether the claim is surely false here. Raises `Undefined`."""
        off = self.shortfall(claim)
        if off > CLEARLY or off <= ROUNDING or not self.is_exact:
            return off > CLEARLY
        gap = self.exactly().evaluate(claim.gap).flat
        return any(sp.expand(x).is_zero is False and (claim.relation == "=" or x < 0) for x in gap)

    def meets(self, claim: Claim) -> bool:
        try:
            return self.shortfall(claim) < 1e-10
        except (Undefined, Unsupported):
            return False

    def evaluate(self, node: Node) -> np.ndarray:
        """The value of a tree whose shapes fit."""
        with np.errstate(all="ignore"):
            result = self._evaluate(node)
        if self._kind is float and not np.isfinite(result).all():
            raise Undefined("it divides by zero, or takes the root of a negative number")
        return result

    def _evaluate(self, node: Node) -> np.ndarray:
        if node.op == "symbol":
            return self._symbol(node.value)
        if (basic := simpler(node, self.definitions)) is not node:
            return self._evaluate(basic)
        args = [self._evaluate(arg) for arg in node.args]
        match node.op:
            case "number":
                return self._array(node.value)
            case "identity" | "zero":
                rows, cols = (self.size(size) for size in node.value)
                return (np.eye(rows, cols, dtype=int) * (node.op == "identity")).astype(self._kind)[None]
            case "sum":
                if self._kind is float:
                    self._peak = max(self._peak, *(np.abs(arg).max() for arg in args))
                return reduce(np.add, args)
            case "minus":
                return -args[0]
            case "product":
                return reduce(lambda a, b: a * b if (1, 1) in (a.shape[-2:], b.shape[-2:]) else a @ b, args)
            case "transpose":
                return args[0].swapaxes(-1, -2)
            case "trace":
                return np.asarray(np.trace(args[0], axis1=-2, axis2=-1))[..., None, None]
            case "mean":
                return np.asarray(args[0].sum(axis=-3, keepdims=True) / args[0].shape[-3])
            case "power":
                return self._power(args[0], node.value)
        return self._left_to_sympy(node)

    def size(self, size: sp.Expr) -> int:
        if size.is_Symbol:
            return int(self._symbol(size).item())
        return int(size.xreplace({part: self.size(part) for part in size.free_symbols}))

    def _array(self, value: Any) -> np.ndarray:
        value = sp.sympify(value, strict=True)
        return np.array([value.tolist() if value.is_Matrix else [[value]]], dtype=self._kind)

    def _symbol(self, symbol: sp.Expr) -> np.ndarray:
        if symbol not in self._values:
            if symbol in self.definitions:
                self._values[symbol] = self._evaluate(self.definitions[symbol])
            else:
                array = self._array(self.given[symbol] if symbol in self.given else self._draw(symbol))
                self._values[symbol] = array.reshape(-1, 1, 1) if isinstance(symbol, Random) else array
        return self._values[symbol]

    def _draw(self, symbol: sp.Expr) -> Value:
        rng = random.Random(f"{self.seed} {symbol.name}")
        if symbol.is_Matrix or isinstance(symbol, Random):
            rows, cols = map(self.size, symbol.shape) if symbol.is_Matrix else (1, OUTCOMES)
            choices = [1] if getattr(symbol, "all_ones", False) else [-2, -1, 1, 2, 3]
            entries = np.array(rng.choices(choices, k=rows * cols)).reshape(rows, cols)
            if symbol.is_Matrix and is_symmetric(symbol):
                entries = np.triu(entries) + np.triu(entries, 1).T
            return sp.ImmutableMatrix(entries.tolist())
        # Any symbol that may be whole might be a size, so only those declared real are ever drawn negative.
        choices = [2, 3, 4, 5] + [-2, -3] * bool(symbol.is_real)
        allowed = [k for k in choices if check_assumptions(sp.Integer(k), against=symbol) is not False]
        return sp.Integer(rng.choice(allowed or [0]))

    def _power(self, base: np.ndarray, exponent: sp.Rational) -> np.ndarray:
        if base.shape[-2:] == (1, 1):
            if self._kind is float and exponent < 0 and np.abs(base).min() < 1e-10:
                raise Undefined("it divides by zero")
            return np.asarray(base ** (float(exponent) if self._kind is float else exponent))
        if not exponent.is_Integer:
            raise Unsupported("It takes a root of a matrix.")
        if self._kind is object:
            return self._array(sp.Matrix(base[0]) ** exponent)
        if exponent < 0 and not (np.isfinite(base).all() and np.linalg.cond(base).max() < 1e9):
            raise Undefined("it inverts a matrix that has no inverse")
        return np.linalg.matrix_power(base, int(exponent))

    def _left_to_sympy(self, node: Node) -> np.ndarray:
        """Let SymPy work out what the checker has no rule for, such as a determinant."""
        result = node.value.xreplace({arg.value: self.exactly().value(arg) for arg in node.args}).doit()
        try:
            return self._array(result.as_explicit() if isinstance(result, sp.MatrixExpr) else result)
        except TypeError:
            raise Unsupported(f"It has no rule for {type(node.value).__name__}.") from None
