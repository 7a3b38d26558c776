"""What is known, and the one test that adds to it.

Knowledge has few forms: polynomials that are 0, letters that have an inverse, and atoms that are not 0 or
not negative. A sum that is invertible or positive gets a letter of its own, and an equation for that letter.
An inverse or a root is multiplied out only once it is known to exist.
"""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import reduce
from math import floor
from typing import Any, NamedTuple

import sympy as sp

from cca_lesson.proof.kernel.algebra import (
    Alphabet,
    Polynomial,
    Term,
    add,
    invert,
    is_inverse,
    letters_in,
    reciprocal,
    scale,
    single,
)
from cca_lesson.proof.kernel.calculus import simpler
from cca_lesson.proof.kernel.tree import (
    NUMBER,
    Claim,
    Definitions,
    Node,
    Random,
    Unsupported,
    check_shapes,
    is_symmetric,
    make,
    number,
    power,
    symbol,
)

Move = tuple[str, Any]  # "left" or "right" with a polynomial; "transpose" or "trace" with None.


class Row(NamedTuple):
    """A known equation, by its index, and what is done to both its sides."""

    equation: int
    moves: tuple[Move, ...]


class Proof(NamedTuple):
    """A claim's gap is the sum of the `rows`, the `rest`, and weight·‖base‖² for each of the `squares`.

    The rows are 0. So an equation needs no more, and any other claim is read off what remains.
    """

    rows: tuple[Row, ...] = ()
    rest: Polynomial | None = None
    squares: tuple[tuple[Polynomial, Polynomial], ...] = ()


class Unmet(Unsupported):
    """An inverse or root needs `condition`, which is not known."""

    def __init__(self, condition: Claim) -> None:
        super().__init__("It inverts or takes a root of something that may not allow it.")
        self.condition = condition


class Kernel(Alphabet):
    """Multiplies out trees, and checks proofs.

    `prepare(condition)` is called before each inverse or root is looked up, so that it can be proved in time.
    """

    def __init__(self, definitions: Definitions, prepare: Callable[[Claim], None]) -> None:
        super().__init__()
        self.definitions = definitions
        self.equations: list[Polynomial] = []
        self.named: dict[str, int] = {}  # Each letter that stands for a sum, with its equation.
        self.invertible: set[str] = set()  # Letters
        self.nonzero: set[str] = set()  # Atoms
        self.nonnegative: set[str] = set()  # Atoms
        self._prepare = prepare
        self._letters: dict[Hashable, Polynomial] = {}
        self._names: dict[Hashable, str] = {}
        self._one_terms: dict[Hashable, Polynomial] = {}  # By gap and relation, the one term that it equals.

    def assume(self, claim: Claim) -> None:
        """Take a claim as true."""
        check_shapes(claim)
        gap = self.expand(claim.gap)
        if claim.relation == "=":
            self.equations.append(gap)
        elif claim.relation == "invertible":
            if len(gap.terms) != 1 or not all(self.are_square(word) for _, word in gap.terms):
                gap = self.word(self._letter_for(gap, claim.gap))
                if claim.gap.op == "symbol":
                    self._letters[claim.gap] = gap
            ((powers, word),) = gap.terms  # If a product of square matrices has an inverse, each one has.
            self.invertible.update(*(w + invert(w) for w in (word, self.flip(word))))
            self.nonzero.update(dict(powers))
        else:
            match list(gap.terms.items()):
                case [((((atom, 1),), ""), coefficient)] if coefficient > 0:
                    pass
                case _:
                    atom = self._letter_for(gap, claim.gap)
            self.nonnegative.add(atom)
            self.nonzero.update([atom] if claim.relation in "<>" else [])

    def proves(self, claim: Claim, proof: Proof) -> bool:
        """Whether the proof establishes the claim. This is the only source of the verdict "proved"."""
        check_shapes(claim)
        gap = self.expand(claim.gap)
        rest = proof.rest or Polynomial(gap.shape, {})
        weights = [weight for weight, _ in proof.squares]
        squares = [self.multiply(weight, self.square(base)) for weight, base in proof.squares]
        factors = [factor for row in proof.rows for _, factor in row.moves if factor is not None]
        for part in [rest, *factors, *(part for square in proof.squares for part in square)]:
            if not all(c and self.fits(t, part.shape) and self.exists(t) for t, c in part.terms.items()):
                return False
        if add(scale(gap, -1), rest, *squares, *map(self.apply, proof.rows)).terms:
            return False
        if claim.relation == "=":
            return not rest.terms and not squares
        if claim.relation == "invertible":
            holds = not squares and len(rest.terms) == 1 and self.is_unit(*rest.terms)
        else:
            terms = [item for part in [rest, *weights] for item in part.terms.items()]
            holds = all(c > 0 and self.is_nonnegative(term) for term, c in terms)
            holds = holds and (claim.relation in "≤≥" or any(map(self.is_unit, rest.terms)))
        if holds and not squares and len(rest.terms) == 1:
            self._one_terms[gap.key, claim.relation] = rest
        return holds

    def conclude(self, claim: Claim, proof: Proof) -> None:
        """Take a claim as true if the proof establishes it."""
        if self.proves(claim, proof):
            self.assume(claim)

    def apply(self, row: Row) -> Polynomial:
        """The polynomial, equal to 0, that a row stands for."""
        return self.carry_out(row.moves, self.equations[row.equation])

    def carry_out(self, moves: tuple[Move, ...], result: Polynomial) -> Polynomial:
        for move, factor in moves:
            if move in ("transpose", "trace"):
                result = self.transpose(result) if move == "transpose" else self._trace(result)
            else:
                result = self.multiply(*((factor, result) if move == "left" else (result, factor)))
        return result

    def square(self, base: Polynomial) -> Polynomial:
        """The sum of the squared entries."""
        return self._trace(self.multiply(self.transpose(base), base))

    def exists(self, term: Term) -> bool:
        """Whether every inverse and root in a term is known to exist."""
        return all(x in self.invertible for x in letters_in(term) if is_inverse(x)) and all(
            (k > 0 or atom in self.nonzero) and (k.denominator == 1 or atom in self.nonnegative)
            for atom, k in term[0]
        )

    def is_unit(self, term: Term) -> bool:
        """Whether a term is known to have an inverse."""
        return self.nonzero.issuperset(dict(term[0])) and self.invertible.issuperset(term[1])

    def is_nonnegative(self, term: Term) -> bool:
        return not term[1] and all(atom in self.nonnegative or k % 2 == 0 for atom, k in term[0])

    def expand(self, node: Node) -> Polynomial:
        """The normal form of a tree whose shapes fit."""
        if (basic := simpler(node, self.definitions)) is not node:
            if node.op in ("gradient", "basis_sum"):
                self.expand(node.args[0])  # The function itself must exist.
            return self.expand(basic)
        args = [self.expand(arg) for arg in node.args]
        match node.op:
            case "symbol":
                return self._symbol(node)
            case "number":
                return single(coefficient=Fraction(node.value.p, node.value.q))
            case "identity" | "zero":
                return single(shape=node.value, coefficient=int(node.op == "identity"))
            case "sum":
                return add(*args)
            case "minus":
                return scale(args[0], -1)
            case "product":
                return reduce(self.multiply, args)
            case "transpose":
                return self.transpose(args[0])
            case "trace":
                return self._trace(args[0])
            case "mean":
                return self._mean(args[0])
            case "power":
                return self._power(node.args[0], args[0], Fraction(node.value.p, node.value.q))
        raise Unsupported(f"It has no rule for {type(node.value).__name__}.")

    def one_term(self, condition: Claim, base: Polynomial) -> Polynomial:
        """A single term that equals the base, and that visibly meets the condition."""
        self._prepare(condition)
        for relation in (">", condition.relation):
            if (base.key, relation) in self._one_terms:
                return self._one_terms[base.key, relation]
        raise Unmet(condition)

    def _symbol(self, node: Node) -> Polynomial:
        value = node.value
        if node not in self._letters:
            if value in self.definitions:
                return self.expand(self.definitions[value])
            letter = self.new_letter(node, tuple(getattr(value, "shape", NUMBER)), is_symmetric(value))
            self._letters[node] = self.word(letter)
            if getattr(value, "all_ones", False):
                self.equations.append(add(self.square(self.word(letter)), scale(self._size(value.rows), -1)))
            elif not value.is_Matrix:
                self.nonnegative.update([letter] if value.is_nonnegative else [])
                self.nonzero.update([letter] if value.is_nonzero else [])
        return self._letters[node]

    def _letter_for(self, polynomial: Polynomial, meaning: Node) -> str:
        """A letter that stands for a polynomial. A new one comes with the equation that says so."""
        if polynomial.key not in self._names:
            letter = self.new_letter(meaning, polynomial.shape, polynomial == self.transpose(polynomial))
            self._names[polynomial.key], self.named[letter] = letter, len(self.equations)
            self.equations.append(add(self.word(letter), scale(polynomial, -1)))
        return self._names[polynomial.key]

    def _size(self, size: sp.Expr) -> Polynomial:
        if size.is_Add or size.is_Mul:
            return reduce(add if size.is_Add else self.multiply, map(self._size, size.args))
        return self.expand(number(size) if size.is_Integer else symbol(size))

    def _trace(self, matrix: Polynomial) -> Polynomial:
        return self.trace(matrix, self._size(matrix.shape[0]))

    def _is_random(self, atom: str) -> bool:
        return atom in self.meanings and isinstance(self.meanings[atom].value, Random)

    def _mean(self, inside: Polynomial) -> Polynomial:
        """The expectation of a sum is the sum of the expectations, and constants come out."""
        total = single(coefficient=0)
        for (powers, _), coefficient in inside.terms.items():
            moment = tuple(item for item in powers if self._is_random(item[0]))
            term = single((tuple(item for item in powers if item not in moment), ""), NUMBER, coefficient)
            if moment and moment not in self._letters:
                meaning = make("mean", make("product", *(power(self.meanings[a], k) for a, k in moment)))
                self._letters[moment] = self.word(self.new_letter(meaning, NUMBER, True))
            total = add(total, self.multiply(term, self._letters[moment]) if moment else term)
        return total

    def _power(self, node: Node, base: Polynomial, exponent: Fraction) -> Polynomial:
        if exponent.denominator > 1 or exponent < 0:
            if any(self._is_random(atom) for powers, _ in base.terms for atom, _ in powers):
                raise Unsupported("It inverts, or takes a root of, a random variable.")
            if exponent.denominator > 1:
                return self._root(node, base, exponent)
            if len(base.terms) != 1 or not self.is_unit(*base.terms):
                base = self.one_term(Claim.about(node, "invertible"), base)
            (((powers, word), coefficient),) = base.terms.items()
            base = single((reciprocal(powers), invert(word)), base.shape, 1 / coefficient)
        return reduce(self.multiply, [base] * abs(int(exponent)), single(shape=base.shape))

    def _root(self, node: Node, base: Polynomial, exponent: Fraction) -> Polynomial:
        if base.shape != NUMBER:
            raise Unsupported("It takes a root of a matrix.")
        if not base.terms and exponent > 0:
            return base
        term = self.one_term(Claim.about(node, "≥" if exponent > 0 else ">"), base)
        (((powers, _), coefficient),) = term.terms.items()
        if not self.nonnegative.issuperset(dict(powers)):  # The root of x² need not be x.
            raise Unsupported("It takes the root of a square whose sign is not known.")
        result = single((tuple((atom, k * exponent) for atom, k in powers), ""))
        for prime, k in sp.factorrat(sp.Rational(coefficient), limit=1000).items():
            whole = floor(int(k) * exponent)
            result = scale(result, Fraction(int(prime)) ** whole)
            if left_over := int(k) * exponent - whole:
                atom = self._letter_for(single(coefficient=int(prime)), number(prime))
                self.nonnegative.add(atom)
                self.nonzero.add(atom)
                result = self.multiply(result, single((((atom, left_over),), "")))
        return result
