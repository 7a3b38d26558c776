"""The names on a board, and the `let` lines that add to them."""

import re
from collections.abc import Mapping

import sympy as sp

from cca_lesson.proof.kernel.tree import (
    NUMBER,
    Claim,
    Definitions,
    Node,
    Shape,
    make,
    shape,
    symbol,
    symbols_in,
)
from cca_lesson.proof.notation import Letter, Symmetric
from cca_lesson.proof.reading import fit, parse, read
from cca_lesson.proof.restating import are_equal
from cca_lesson.proof.spelling import Unreadable, code, key_of, respell
from cca_lesson.proof.typeset import inline, latex, pieces

MAX_FIXED_SIZE = 20
RESERVED = {"I", "tr", "trace", "inv", "sqrt", "grad", "frac", "let", "given", "goal"}
NAME = r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)?"
SHAPE = r"(\w+?)\s*(?:\*|\sby\s|\sx\s)\s*(\w+)|\b([^\Wx]+)x([^\Wx]+)\b"
SIGNS = {"positive": ">", "nonnegative": "≥", "nonzero": "invertible", "invertible": "invertible"}
FILLERS = {"number", "scalar", "real", "matrix", "vector", "column", "row", "and", "a", "numbers"}
FORM = "Declare a symbol as in `let A: n×p` or `let k: positive`, or define one as in `let B = A'A`."


class Scope:
    """Symbols by name, and definitions. A `let` may take over a name that nothing on the board uses yet."""

    def __init__(self, names: Mapping[str, sp.Expr], definitions: Definitions) -> None:
        self.names, self.definitions = dict(names), dict(definitions)
        self.used: set[sp.Expr] = set()

    def use(self, *nodes: Node) -> None:
        """Note that the symbols in some trees, and their sizes, can no longer be taken over."""
        for x in symbols_in(nodes, self.definitions):
            self.used.update([x], *(size.free_symbols for size in getattr(x, "shape", ())))

    def read(self, text: str) -> list[Claim]:
        """The claims of a statement in these names, with their shapes fitted."""
        return [fit(claim) for claim in read(text, self.names, self.definitions)]

    def let(self, text: str) -> tuple[str, list[Claim]]:
        """Carry out a `let`. Return it in Markdown, and what it assumes. An error changes nothing."""
        saved = dict(self.names), dict(self.definitions), set(self.used)
        try:
            found = re.fullmatch(r"(.+?)(:?=|:)(.*)", text.replace("：", ":").replace("＝", "="))
            if not found:
                raise Unreadable(FORM, len(text))
            if found[2] == ":":
                return self._declare(respell(found[1])[0].split(","), respell(found[3])[0])
            return self._define(respell(found[1])[0], " " * found.start(3) + found[3]), []
        except (Unreadable, sp.ShapeError):
            self.names, self.definitions, self.used = saved
            raise

    def _declare(self, names: list[str], description: str) -> tuple[str, list[Claim]]:
        found = re.search(SHAPE, description)
        size = tuple(self._size_named(x) for x in found.groups() if x) if found else NUMBER
        words = re.findall(r"\w+", re.sub(SHAPE, " ", description, count=1).lower().replace("non-", "non"))
        allowed = {"symmetric", "invertible"} if size != NUMBER else SIGNS.keys()
        if wrong := [word for word in words if word not in {*allowed, *FILLERS}]:
            raise Unreadable(
                f"{code(wrong[0])} can't be declared here: a matrix has a shape such as `n×p`, and may be "
                "`symmetric` or `invertible`, and a `number` may be `positive`, `nonnegative` or `nonzero`."
            )
        if not found and {"matrix", "vector", "column", "row"}.intersection(words):
            raise Unreadable("A matrix or vector needs its shape, as in `n×p` or `n×1`.")
        if size[0] != size[1] and allowed & set(words):
            raise Unreadable("Only a square matrix can be symmetric or invertible.")
        nodes = [symbol(self._declared("".join(name.split()), size, "symmetric" in words)) for name in names]
        claims = [Claim.about(node, SIGNS[word]) for node in nodes for word in words if word in SIGNS]
        claims += [
            Claim(node, "=", make("transpose", node))  # It was here before, and was not symmetric.
            for node in nodes
            if "symmetric" in words and not isinstance(node.value, Symmetric)
        ]
        what = [rf"${sp.latex(size[0])} \times {sp.latex(size[1])}$"] if size != NUMBER else []
        what += [word for word in words if word not in FILLERS]
        return f"${', '.join(map(latex, nodes))}$: {', '.join(what) or 'number'}", claims

    def _define(self, name: str, text: str) -> str:
        sides, relations = parse(text, self.names, self.definitions)
        if relations or not sides:
            raise Unreadable(FORM)
        meaning = fit(Claim(sides[0], "=", sides[0])).left
        self.use(meaning)
        plain, argument, _ = name.partition("(")  # f(w) = … defines f, which may be written either way.
        old = self.names.get(key_of(plain))
        if old in self.used and are_equal(symbol(old), meaning, self.definitions):
            return inline(pieces(Claim(symbol(old), "=", meaning)))
        new = self._new("".join(plain.split()), shape(meaning))
        self.definitions[new] = meaning
        self.names |= {key_of(name): new} if argument else {}
        return inline(pieces(Claim(symbol(new), "=", meaning)))

    def _size_named(self, name: str) -> sp.Expr:
        if name.isdigit():
            if not 0 < int(name[:9]) <= MAX_FIXED_SIZE:
                raise Unreadable(f"A size is a number from 1 to {MAX_FIXED_SIZE}, or a letter for any size.")
            return sp.Integer(name)
        old = self.names.get(key_of(name))
        if old is None or not old.is_integer:
            old = self._bind(name, sp.Symbol(name, integer=True, positive=True))
        self.used.add(old)
        return old

    def _new(self, name: str, size: Shape, symmetric: bool = False) -> sp.Expr:
        kind = Symmetric if symmetric else Letter
        return self._bind(name, sp.Symbol(name, real=True) if size == NUMBER else kind(name, *size))

    def _declared(self, name: str, size: Shape, symmetric: bool) -> sp.Expr:
        """The symbol in use, if it has this name and shape. Else a new one."""
        old = self.names.get(key_of(name))
        return old if old in self.used and shape(symbol(old)) == size else self._new(name, size, symmetric)

    def _bind(self, name: str, new: sp.Expr) -> sp.Expr:
        """Give a name to a symbol. Whatever was defined from its old symbol goes with that."""
        old = self.names.get(key_of(name))
        if not re.fullmatch(NAME, name) or len(name) > 30 or key_of(name) in RESERVED:
            raise Unreadable(
                f"{code(name)} can't be a name: use letters and then digits, as in `S12` or `w_x`."
            )
        if old in self.used:
            raise Unreadable(f"{code(name)} already means something else on this board: choose another name.")
        gone = {old, *(x for x in self.definitions if old in symbols_in([symbol(x)], self.definitions))}
        self.definitions = {x: meaning for x, meaning in self.definitions.items() if x not in gone}
        self.names = {key: x for key, x in self.names.items() if x not in gone} | {key_of(name): new}
        self.used.add(new)
        return new
