"""A line as it was written, and its shapes. Nothing rewrites a tree, so nothing is lost before the check."""

# mypy: allow-subclassing-any

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

import sympy as sp

Shape = tuple[sp.Expr, sp.Expr]
NUMBER: Shape = (sp.S.One, sp.S.One)


class Node(NamedTuple):
    """One operation and its operands.

    Leaves, with their `value`: "symbol" (a SymPy symbol), "number" (a Rational), "identity" and "zero" (a
    shape). Operations: "sum", "minus", "product", "fraction", "power" (`value` is the exponent), "transpose",
    "trace", "norm", "mean", "gradient" and "basis_sum" (of a number and a variable), and "other", which is
    any SymPy expression that the checker has no rule for.
    """

    op: str
    args: tuple["Node", ...] = ()
    value: Any = None

    def map(self, change: "Callable[[Node], Node]") -> "Node":
        """The same operation, on changed operands."""
        return self._replace(args=tuple(map(change, self.args)))


Definitions = Mapping[sp.Expr, Node]


def make(op: str, *args: Node) -> Node:
    """An operation. A sum or product of one operand is that operand."""
    return args[0] if op in ("sum", "product") and len(args) == 1 else Node(op, args)


def symbol(value: sp.Expr) -> Node:
    return Node("symbol", value=value)


def number(value: object) -> Node:
    return Node("number", value=sp.Rational(value))


def power(base: Node, exponent: object) -> Node:
    return Node("power", (base,), sp.Rational(exponent))


class Claim(NamedTuple):
    """`relation` is =, ≤, ≥, < or >, or "invertible", which says that left − right has an inverse."""

    left: Node
    relation: str
    right: Node

    @classmethod
    def about(cls, node: Node, relation: str) -> "Claim":
        """The claim that compares an expression with 0."""
        return cls(node, relation, Node("zero", value=shape(node)))

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

    def map(self, change: Callable[[Node], Node]) -> "Claim":
        """The same relation, between changed sides."""
        return Claim(change(self.left), self.relation, change(self.right))

    @property
    def gap(self) -> Node:
        """The difference of the sides, with the larger side of an inequality first."""
        first, second = (self.right, self.left) if self.relation in "≤<" else (self.left, self.right)
        return first if second.op == "zero" else make("sum", first, make("minus", second))


class Unsupported(Exception):
    """The checker has no rule for an expression, or it is too large. The message is a sentence."""


class Misfit(sp.ShapeError):
    """Shapes that don't fit. `sentence` has a {} for each of the `parts`."""

    def __init__(self, sentence: str, *parts: Node) -> None:
        super().__init__(sentence)
        self.sentence, self.parts = sentence, parts


class Random(sp.Symbol):
    """A random variable. It may appear only inside `E`."""


def parts(node: Node) -> Iterator[Node]:
    """A tree and all its subtrees."""
    yield node
    for arg in node.args:
        yield from parts(arg)


def symbols_in(nodes: Iterable[Node], definitions: Definitions) -> list[sp.Expr]:
    """The symbols in some trees, and in the definitions that those lead to."""
    found: dict[sp.Expr, None] = {}
    pending = list(nodes)
    for node in pending:
        for part in parts(node):
            if part.op == "symbol" and part.value not in found:
                found[part.value] = None
                pending += [definitions[part.value]] if part.value in definitions else []
    return list(found)


def is_symmetric(letter: sp.Expr) -> bool:
    """Whether a symbol is declared to be its own transpose."""
    return not letter.is_Matrix or letter.shape == NUMBER or getattr(letter, "symmetric", False)


def describe(size: Shape) -> str:
    """A shape in words."""
    return "a number" if size == NUMBER else f"{size[0]}×{size[1]}"


Same = Callable[[sp.Expr, sp.Expr], bool]


def shape(node: Node, same: Same = operator.eq) -> Shape:
    """The shape of an expression, or `Misfit`. A 1×1 matrix is a number. `same` compares two sizes."""
    if node.op in ("identity", "zero"):
        return node.value[0], node.value[1]
    if node.op in ("symbol", "number", "other"):
        rows, cols = getattr(node.value, "shape", NUMBER)
        if rows != cols and getattr(node.value, "symmetric", False):
            raise Misfit("{} is declared symmetric, but is not square.", node)
        return rows, cols
    shapes = [shape(arg, same) for arg in node.args]
    first = shapes[0]

    def require(needed: Shape, index: int, sentence: str) -> None:
        if not all(map(same, shapes[index], needed)):
            raise Misfit(sentence.replace("#", describe(shapes[index])), node.args[index])

    def times(left: Shape, index: int) -> Shape:
        right = shapes[index]
        if NUMBER in (left, right):
            return right if left == NUMBER else left
        if not same(left[1], right[0]):
            sentence = f"{{}} is {describe(left)} and {{}} is {describe(right)}, so they can't be multiplied."
            raise Misfit(sentence, make("product", *node.args[:index]), node.args[index])
        return left[0], right[1]

    match node.op:
        case "sum":
            for index in range(1, len(shapes)):
                require(first, index, f"One term is {describe(first)}, and the term {{}} is #.")
            return next((size for size in shapes if size == NUMBER), first)
        case "product":
            return reduce(times, range(1, len(shapes)), first)
        case "fraction":
            require(NUMBER, 1, "{} is #, and only a number can be a divisor. Use an inverse.")
        case "power":
            require(first[::-1], 0, "{} is #, which is not square, so it has no powers or inverse.")
        case "transpose":
            return first[::-1]
        case "trace":
            require(first[::-1], 0, "{} is #, which is not square, so it has no trace.")
        case "mean" | "gradient" | "basis_sum":
            require(NUMBER, 0, "{} is #, where a number is needed.")
    if node.op == "gradient":
        return shapes[1]
    return NUMBER if node.op in ("trace", "norm") else first


def is_number(node: Node) -> bool:
    """Whether a tree, whose shapes may not fit, is a number."""
    try:
        return shape(node) == NUMBER
    except Misfit:
        return False


def check_shapes(claim: Claim, same: Same = operator.eq) -> None:
    """Raise `Misfit` unless the claim makes sense as it stands."""
    left, right = shape(claim.left, same), shape(claim.right, same)
    if not all(map(same, left, right)):
        raise Misfit(f"The left side is {describe(left)} and the right side is {describe(right)}.")
    if claim.relation == "invertible" and not same(*left):
        raise Misfit(f"{{}} is {describe(left)}, which is not square, so it has no inverse.", claim.left)
    if claim.relation in "≤≥<>" and not all(map(same, left, NUMBER)):
        raise Misfit(f"Only numbers can be compared, and each side is {describe(left)}.")
    outside = list(claim.sides)
    for node in outside:
        if isinstance(node.value, Random):
            raise Misfit("{} is a random variable, not a number. Put it inside E(...).", node)
        outside += node.args if node.op != "mean" else ()
