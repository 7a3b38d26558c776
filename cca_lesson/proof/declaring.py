"""The names on a board, and the `let` lines that add to them."""

import re
from collections.abc import Mapping

import sympy as sp

from cca_lesson.proof.kernel.tree import (
    NUMBER,
    Claim,
    Definitions,
    Node,
    Unsupported,
    make,
    shape,
    symbol,
    symbols_in,
)
from cca_lesson.proof.notation import Letter, Symmetric
from cca_lesson.proof.reading import fit, parse
from cca_lesson.proof.restating import Trusting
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
        found = symbols_in(list(nodes), self.definitions)
        self.used.update(
            found, (size for x in found if x.is_Matrix for s in x.shape for size in s.free_symbols)
        )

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
        size = tuple(self._size(x) for x in found.groups() if x) if found else NUMBER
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
        nodes = [symbol(self._new(name, size, "symmetric" in words)) for name in names]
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
        if old in self.used and self._same(symbol(old), meaning):
            return inline(pieces(Claim(symbol(old), "=", meaning)))
        new = self._new(plain, shape(meaning), symmetric=False, must_be_new=True)
        self.definitions[new] = meaning
        self.names |= {key_of(name): new} if argument else {}
        return inline(pieces(Claim(symbol(new), "=", meaning)))

    def _same(self, first: Node, second: Node) -> bool:
        kernel = Trusting(self.definitions)
        try:
            return kernel.expand(first) == kernel.expand(second)
        except Unsupported:
            return False

    def _size(self, name: str) -> sp.Expr:
        if name.isdigit():
            if not 0 < int(name[:9]) <= MAX_FIXED_SIZE:
                raise Unreadable(f"A size is a number from 1 to {MAX_FIXED_SIZE}, or a letter for any size.")
            return sp.Integer(name)
        old = self.names.get(key_of(name))
        if old is None or not old.is_integer:
            old = self._take(name, sp.Symbol(name, integer=True, positive=True))
        self.used.add(old)
        return old

    def _new(
        self, name: str, size: tuple[sp.Expr, ...], symmetric: bool, must_be_new: bool = False
    ) -> sp.Expr:
        name = re.sub(r"\s", "", name)
        old = self.names.get(key_of(name))
        if old in self.used and not must_be_new and shape(symbol(old)) == size:
            return old
        return self._take(
            name,
            sp.Symbol(name, real=True)
            if size == NUMBER
            else (Symmetric if symmetric else Letter)(name, *size),
        )

    def _take(self, name: str, new: sp.Expr) -> sp.Expr:
        old = self.names.get(key_of(name))
        if not re.fullmatch(NAME, name) or len(name) > 30 or key_of(name) in RESERVED:
            raise Unreadable(
                f"{code(name)} can't be a name: use letters and then digits, as in `S12` or `w_x`."
            )
        if old in self.used:
            raise Unreadable(f"{code(name)} already means something else on this board: choose another name.")
        # Whatever was defined from the old symbol goes with it.
        gone = {old, *(x for x in self.definitions if old in symbols_in([symbol(x)], self.definitions))}
        self.definitions = {x: meaning for x, meaning in self.definitions.items() if x not in gone}
        self.names = {key: x for key, x in self.names.items() if x not in gone} | {key_of(name): new}
        self.used.add(new)
        return new
