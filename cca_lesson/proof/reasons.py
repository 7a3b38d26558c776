"""Puts a proof into a teacher's words."""

from collections import Counter
from collections.abc import Sequence

import sympy as sp

from cca_lesson.proof.kernel.algebra import Polynomial, scale, single
from cca_lesson.proof.kernel.rules import Kernel, Row
from cca_lesson.proof.kernel.tree import (
    NUMBER,
    Claim,
    Definitions,
    Node,
    make,
    parts,
    power,
    shape,
    symbol,
    symbols_in,
)
from cca_lesson.proof.prover import REMOTE, Fact, Found, Prover
from cca_lesson.proof.restating import holds_with
from cca_lesson.proof.search import tree_of
from cca_lesson.proof.typeset import latex


def listing(items: Sequence[str]) -> str:
    """Some items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def reason(claim: Claim, found: Found, prover: Prover, in_chain: bool = False) -> str:
    """Why a proved claim holds. In a chain, an equation is put into an expression rather than multiplied."""
    kernel = prover.kernel
    if same := next((fact for fact in prover.facts if fact.claim == claim), None):
        return f"This is {same.label}."
    uses = [fact for fact in prover.facts if fact in found.uses]
    labels = list(
        dict.fromkeys(
            f.label for f in uses if f in found.sources or (f.claim.relation == "=" and f.cost < REMOTE)
        )
    )
    if claim.relation != "=" or not any(found.sources):
        if claim.relation == "=":
            return f"Use {listing(labels)}." if labels else _algebra(claim, kernel)
        return _bound(claim, found, prover) + (f" This uses {listing(labels)}." if labels else "")
    if "gradient" in (claim.left.op, claim.right.op) and "zero" not in (claim.left.op, claim.right.op):
        return f"It is true here by {listing(labels)}, though differentiating alone does not give it."
    rows: dict[Fact, list[Row]] = {}
    for fact, row in zip(found.sources, found.proof.rows, strict=True):
        if fact:
            rows.setdefault(fact, []).append(row)
    terms = kernel.expand(claim.gap).terms.keys()
    # The equation that is worked on leaves most of itself in the claim. One that renames something,
    # or sets it to 1 or I, is put in afterwards.
    once = [f for f in rows if len(rows[f]) == 1 and (len(rows) == 1 or not _is_constraint(f))]
    once.sort(
        key=lambda f: (-len(terms & kernel.apply(rows[f][0]).terms.keys()), f.cost, -rows[f][0].equation)
    )
    move = once and not in_chain and len(labels) <= 3 and _move(once[0], rows[once[0]][0], claim, kernel)
    if not move:
        return f"Use {listing(labels)}."
    others = [label for label in labels if label != once[0].label]
    if others and move.startswith("Rearrange"):
        substitutes = all(_is_constraint(fact) for fact in rows if fact is not once[0])
        return (
            f"Put {listing(others)} into {once[0].label}." if substitutes else f"Combine {listing(labels)}."
        )
    return f"{move}, then use {listing(others)}." if others else f"{move}."


def _is_constraint(fact: Fact) -> bool:
    ops = {fact.claim.left.op, fact.claim.right.op}
    return ops == {"symbol"} or not ops.isdisjoint({"number", "identity"})


def _has(op: str, claim: Claim) -> bool:
    return any(part.op == op for part in parts(claim.gap))


def _move(fact: Fact, row: Row, claim: Claim, kernel: Kernel) -> str:
    """What one row does to its equation, or nothing if that can't be said simply."""
    flipped, traced = (any(move == name for move, _ in row.moves) for name in ("transpose", "trace"))
    sides = {"left": single(), "right": single(), "number": single()}
    closed = False
    for move, factor in row.moves:
        if factor is not None:
            side = "number" if factor.shape == NUMBER else move
            if len(factor.terms) != 1 or (closed and side != "number"):
                return ""
            sides[side] = kernel.multiply(
                *((factor, sides[side]) if move == "left" else (sides[side], factor))
            )
        done = row._replace(moves=row.moves[: row.moves.index((move, factor)) + 1])
        closed = kernel.apply(done).shape == NUMBER != kernel.equations[row.equation].shape
    left, right, number = (
        x if any(word for _, word in x.terms) else x._replace(shape=NUMBER) for x in sides.values()
    )
    for end in (x for x in (left, right) if x.shape == NUMBER):
        number = kernel.multiply(number, end)
    if flipped and shape(claim.left) == NUMBER:  # A number is its own transpose, so none need be taken.
        flipped, left, right = False, kernel.transpose(right), kernel.transpose(left)
    number = scale(number, -1) if min(number.terms.values()) < 0 else number
    if left.shape != NUMBER or right.shape != NUMBER:
        left, right = (
            (kernel.multiply(number, left), right)
            if left.shape != NUMBER
            else (left, kernel.multiply(number, right))
        )
        ends = [(side, x) for side, x in [("left", left), ("right", right)] if x.shape != NUMBER]
        verb, how = "multiply", " " + " and ".join(f"by {_show(kernel, x)} on the {side}" for side, x in ends)
    else:
        verb, how = ("multiply", f" by {_show(kernel, number)}") if number != single() else ("", "")
    if _has("gradient", fact.claim) and not _has("gradient", claim):
        first = f"work out the gradient in {fact.label}" + ", transpose it" * flipped
    elif flipped or (traced and not verb):
        first = f"transpose {fact.label}" if flipped else f"take the trace of {fact.label}"
    else:
        first = ""
    actions = [
        first,
        verb and f"{verb} {'it' if first else fact.label}{how}",
        "take the trace" * (traced and bool(verb)),
    ]
    sentence = ", and ".join(filter(None, actions)) or f"rearrange {fact.label}"
    return sentence[0].upper() + sentence[1:]


def _tree(kernel: Kernel, polynomial: Polynomial) -> Node:
    """A polynomial as a tree, with a scatter matrix and the like back under its name."""
    short = {}
    for name, meaning in kernel.definitions.items():
        if meaning.op == "product" and len(meaning.args) == 2 and meaning.args[1].op == "transpose":
            factors = [meaning.args[0], meaning.args[1].args[0]]
            if all(f.op == "symbol" and f.value not in kernel.definitions for f in factors):
                short[next(iter(kernel.expand(meaning).terms))[1]] = symbol(name)
    return tree_of(kernel, polynomial, {word: name for word, name in short.items() if len(word) == 2})


def _show(kernel: Kernel, polynomial: Polynomial) -> str:
    return f"${latex(_tree(kernel, polynomial))}$"


def _bound(claim: Claim, found: Found, prover: Prover) -> str:
    kernel, rest = prover.kernel, found.proof.rest
    if claim.relation == "invertible":
        return f"It equals {_show(kernel, rest)}, which has an inverse." if rest else ""
    terms = [_tree(kernel, rest)] if rest and rest.terms else []
    for weight, base in found.proof.squares:
        inside = prover.spellings.get(base.key) or _tree(kernel, base)
        square = power(inside if base.shape == NUMBER else make("norm", inside), 2)
        terms.append(square if weight == single() else make("product", _tree(kernel, weight), square))
    if not terms:
        return "The two sides are equal."
    sign = "is positive" if claim.relation in "<>" else "can't be negative"
    return f"The two sides differ by ${latex(make('sum', *terms))}$, which {sign}."


def _algebra(claim: Claim, kernel: Kernel) -> str:
    """The rule behind a line that needs no premise."""
    pieces = [*parts(claim.left), *parts(claim.right)]
    if _has("gradient", claim):
        return "Differentiate term by term."
    named = _written_out(claim, kernel.definitions)
    meanings = [part for x in named for part in parts(kernel.definitions[x])]
    inverts = any(p.op == "power" and p.value < 0 and shape(p) != NUMBER for p in pieces + meanings)
    if named:
        then = "cancel what you can" if inverts else "compare the sides"
        return f"Write out {listing([f'${latex(symbol(x))}$' for x in named])}, and {then}."
    if _has("mean", claim):
        return "Expectation is linear: sums split, and constants come out."
    if inverts:
        return "Multiply out, and cancel each inverse with its matrix."
    if any(
        a.op == "sum" for p in pieces if p.op in ("product", "power", "norm", "transpose") for a in p.args
    ):
        return "Multiply out, and collect the terms."
    if _has("trace", claim):
        return "The trace is linear and cyclic, and a transpose leaves it as it is."
    left, right = (Counter(p for p in parts(side) if p.op == "transpose") for side in claim[::2])
    if any(p.args[0].op == "product" for p in (left - right) + (right - left)):
        return "A transpose reverses the order of a product."
    if _has("fraction", claim):
        return "Cancel the common factors."
    if left != right and shape(claim.left) == NUMBER:
        return "A number is its own transpose."
    return "Regroup the factors, and collect the terms."


def _written_out(claim: Claim, definitions: Definitions) -> list[sp.Expr]:
    """The definitions that a line needs: none, one that is enough, or those that its sides differ in."""
    left, right = (set(symbols_in([side], {})) for side in claim[::2])
    defined = sorted((x for x in left | right if x in definitions), key=str)
    for few in [[], *([x] for x in defined)]:
        if holds_with(claim, definitions, few):
            return few
    named = [x for x in defined if x in left ^ right] or defined
    inner = {y for x in named for y in symbols_in([definitions[x]], definitions)}
    return [x for x in named if x not in inner]
