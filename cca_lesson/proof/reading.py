"""Reads a line, typed as on paper, into trees. Nothing in the text is ever run."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

import sympy as sp
from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from cca_lesson.proof.bridge import MAX_POWER
from cca_lesson.proof.kernel.tree import (
    Claim,
    Definitions,
    Misfit,
    Node,
    check_shapes,
    is_number,
    make,
    number,
    parts,
    power,
    shape,
    symbol,
)
from cca_lesson.proof.spelling import Unreadable, code, key_of, respell, tokens

MAX_LENGTH = 1000
MAX_DEPTH = 40
MAX_SIZE = 5000  # Parts of a line, once its definitions, powers and gradients are written out.
MAX_DIGITS = 20
Names = Mapping[str, sp.Expr]

GRAMMAR = """
line: sum? (RELATION sum)*
sum: SIGN? term (SIGN term)*
term: factors | factors? operator | factors _TIMES operator
factors: factor | factors factor | factors _TIMES signed | factors _OVER signed -> divided
?signed: factor | SIGN factor
?operator: _NABLA variable term -> gradient_by
    | _PARTIAL _BY_PARTIAL variable term -> gradient_by
    | _FRAC_PARTIAL _BY_PARTIAL variable _CLOSE term -> gradient_by
    | _SUM variable term -> basis_sum
?factor: atom | factor TRANSPOSE -> transpose | factor POWER -> power
    | factor INVERSE_TRANSPOSE -> inverse_transpose
?atom: NUMBER -> number | NAME -> name | IDENTITY -> identity | EYE atom -> eye
    | _OPEN sum _CLOSE
    | FUNCTION atom -> function
    | _FRAC atom atom -> fraction
    | _BAR_OPEN sum _BAR_CLOSE -> norm
    | _GRAD sum _COMMA variable _CLOSE -> gradient
    | _PARTIAL term _BY_PARTIAL variable -> gradient
    | _FRAC_PARTIAL term _BY_PARTIAL variable _CLOSE -> gradient
?variable: NAME -> name | _OPEN variable _CLOSE
%declare NUMBER NAME IDENTITY EYE FUNCTION RELATION SIGN TRANSPOSE POWER INVERSE_TRANSPOSE _OPEN _CLOSE _COMMA
%declare _TIMES _OVER _FRAC _BAR_OPEN _BAR_CLOSE _GRAD _NABLA _SUM _PARTIAL _BY_PARTIAL _FRAC_PARTIAL
"""
UNSIZED = (None, None)  # The shape of a bare I or 0, until `fit` gives it one.


def _rational(text: str, token: Token) -> sp.Rational:
    if len(text) > MAX_DIGITS:
        raise Unreadable(f"A number may have {MAX_DIGITS} digits at most.", token.start_pos)
    top, _, bottom = text.partition("/")
    return sp.Rational(top) / sp.Rational(bottom or 1)


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, Any]):
    """One method for each rule of the grammar. A rule without one is the operation of its name."""

    def line(self, *items: Any) -> tuple[Any, ...]:
        return items

    def sum(self, *items: Any) -> Node:
        signed = pairwise(["+", *items])
        return make("sum", *(self.signed(sign, t) for sign, t in signed if isinstance(t, Node)))

    def signed(self, sign: str, node: Node) -> Node:
        return make("minus", node) if sign == "-" else node

    def term(self, *items: Any) -> Node:
        return make("product", *self.factors(*items))

    def factors(self, *items: Any) -> list[Node]:
        return [node for item in items for node in (item if isinstance(item, list) else [item])]

    def divided(self, factors: list[Node], divisor: Node) -> list[Node]:
        return [make("fraction", make("product", *factors), divisor)]

    def gradient_by(self, variable: Node, function: Node) -> Node:
        return make("gradient", function, variable)

    def basis_sum(self, vector: Node, term: Node) -> Node:
        return make("basis_sum", term, vector)

    def transpose(self, node: Node, _: Token) -> Node:
        return make("transpose", node)

    def inverse_transpose(self, node: Node, _: Token) -> Node:
        return make("transpose", power(node, -1))

    def power(self, node: Node, token: Token) -> Node:
        exponent = _rational("-1" if token[0] == "." else re.sub(r"[\s^*()]", "", token), token)
        if max(abs(exponent), exponent.q) > MAX_POWER:
            raise Unreadable(f"A power may be {MAX_POWER} at most.", token.start_pos)
        return power(node, exponent)

    def number(self, token: Token) -> Node:
        value = _rational(token, token)
        return number(value) if value else Node("zero", value=UNSIZED)

    def name(self, token: Token) -> Node:
        return symbol(token.value)

    def identity(self, _: Token) -> Node:
        return Node("identity", value=UNSIZED)

    def eye(self, token: Token, size: Node) -> Node:
        if size.op not in ("symbol", "number") or not (size.value.is_integer and size.value.is_positive):
            raise Unreadable("The subscript of `I` must be a size, as in `I_n`.", token.start_pos)
        return Node("identity", value=(size.value, size.value))

    def function(self, token: Token, node: Node) -> Node:
        if token[0] in "tTE":
            return make("mean" if token[0] == "E" else "trace", node)
        return power(node, -1 if token == "inv" else "1/2")

    def __default__(self, op: str, args: list[Any], meta: Any) -> Any:
        if op.startswith("_"):  # One of lark's own rules, for a repetition.
            return super().__default__(op, args, meta)  # type: ignore[no-untyped-call, unused-ignore]
        return make(str(op), *args)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="line", parser="lalr", transformer=_TreeBuilder(), maybe_placeholders=False)


def names_of(symbols: Iterable[sp.Expr]) -> dict[str, sp.Expr]:
    """Symbols by the name that they print with."""
    return {key: value for value in symbols if re.fullmatch(r"[A-Za-z][\w(,)]*", key := key_of(value.name))}


def parse(text: str, names: Names, definitions: Definitions) -> tuple[list[Node], list[str]]:
    """The sides of a line, and the relations between them. A line that starts with one has a side less."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"A line may have {MAX_LENGTH} characters at most: split it.", MAX_LENGTH)
    plain, places = respell(text)
    parser = _parser().parse_interactive("")
    stream = list(tokens(plain.rstrip(" .。"), places, names))
    try:
        for token in stream:
            if token.type == "NAME":
                token.value = names[re.sub(r"[\s_]", "", token)]
            parser.feed_token(token)
        items = parser.feed_eof()  # type: ignore[no-untyped-call, unused-ignore]
    except UnexpectedToken as error:
        if error.token.type != "$END":
            raise Unreadable(f"{code(error.token)} is out of place.", error.token.start_pos) from None
        unclosed = plain.count("(") > plain.count(")") or plain.count("‖") % 2
        problem = "A bracket is not closed." if unclosed else "The line stops short."
        raise Unreadable(problem, len(text)) from None
    sides = [item for item in items if isinstance(item, Node)]
    for side in sides:
        _count_parts(side, definitions, MAX_DEPTH)
    return sides, [item.replace("==", "=") for item in items if isinstance(item, Token)]


def _count_parts(node: Node, definitions: Definitions, depth: int) -> int:
    """How many parts a tree has once it is written out. Raises `Unreadable` if it is too large."""
    if not depth:
        raise Unreadable(f"The line is nested more than {MAX_DEPTH} deep: split it.")
    args = [definitions[node.value]] if node.op == "symbol" and node.value in definitions else node.args
    size = 1
    for arg in args:
        size += _count_parts(arg, definitions, depth - 1) * (abs(node.value.p) if node.op == "power" else 1)
        size *= 4 if node.op == "gradient" else 1
        if size > MAX_SIZE:
            raise Unreadable(f"Written out, the line has more than {MAX_SIZE} parts: split it.")
    return size


def fit(claim: Claim, nearby: Sequence[Node] = ()) -> Claim:
    """Give each bare I and 0 the size that fits. Raises `Misfit` if the shapes can't be made to fit.

    Nothing decides the size in tr(I). It is that of another trace, or a size, in the claim or `nearby`.
    """
    bound: dict[sp.Expr, sp.Expr] = {}

    def resolved(size: sp.Expr) -> sp.Expr:
        return resolved(bound[size]) if size in bound else size

    def same(first: sp.Expr, second: sp.Expr) -> bool:
        first, second = sorted(map(resolved, (first, second)), key=lambda size: not size.is_Dummy)
        if first.is_Dummy and first != second:
            bound[first] = second
        return bool(first.is_Dummy or first == second)

    def opened(node: Node) -> Node:
        if node.value is UNSIZED:
            rows = sp.Dummy("k")
            return node._replace(value=(rows, rows if node.op == "identity" else sp.Dummy("m")))
        return node.map(opened)

    def closed(node: Node) -> Node:
        if node.op in ("identity", "zero"):
            for size in map(resolved, node.value):
                if size.is_Dummy:
                    same(size, next(hints(), sp.Dummy()) if node.op == "identity" else sp.S.One)
            if any(resolved(size).is_Dummy for size in node.value):
                raise Unreadable("Nothing here gives the size of `I`: write it as in `I_n`.")
            return node._replace(value=tuple(map(resolved, node.value)))
        return node.map(closed)

    def hints() -> Iterator[sp.Expr]:
        for trees in (unsized.sides, nearby):
            for op in ("trace", "symbol"):
                for part in (part for tree in trees for part in parts(tree) if part.op == op):
                    with suppress(Misfit):
                        rows, cols = shape(part.args[0] if part.args else part)
                        size = part.value if op == "symbol" and part.value.is_integer else rows
                        if size is not None and rows == cols and size != 1 and not resolved(size).is_Dummy:
                            yield resolved(size)

    if any(part.value is UNSIZED for side in claim.sides for part in parts(side)):
        unsized = claim.map(opened)
        check_shapes(unsized, same)
        claim = unsized.map(closed)
    check_shapes(claim)
    return claim


def links(sides: Sequence[Node], relations: Sequence[str], nearby: Sequence[Node] = ()) -> list[Claim]:
    """The claims of a chain. Only for numbers does a ≠ b say that a − b has an inverse."""
    claims = [Claim(a, relation, b) for (a, b), relation in zip(pairwise(sides), relations, strict=True)]
    for claim in claims:
        with suppress(Misfit):  # That is reported where the claim is fitted.
            if claim.relation == "!=" and not is_number(fit(claim._replace(relation="="), nearby).left):
                cure = "Write `x'x > 0` for a column, or `given A invertible` if you mean that."
                raise Unreadable(f"Only a number can be nonzero or `≠` another here. {cure}")
    return [claim._replace(relation=claim.relation.replace("!=", "invertible")) for claim in claims]


def read(text: str, names: Names, definitions: Definitions) -> list[Claim]:
    """The claims of a whole statement, such as "a = b ≤ c" or "A invertible", before `fit`."""
    words = {"invertible": "invertible", "nonzero": "!=", "positive": ">", "symmetric": "="}
    found = re.fullmatch(rf"(.*?\S)\s+(?:is\s+)?({'|'.join(words)})\W*", text[: MAX_LENGTH + 1], flags=re.I)
    sides, relations = parse(found[1] if found else text, names, definitions)
    if found and len(sides) == 1 and not relations:
        word = found[2].lower()
        other = make("transpose", sides[0]) if word == "symmetric" else Node("zero", value=UNSIZED)
        return links([sides[0], other], [words[word]])
    if found or not relations or len(sides) == len(relations):
        raise Unreadable("A line needs two sides, with `=`, `≤` or `≥` between them.", len(text))
    return links(sides, relations)
