"""Sums of products of letters, in a normal form. Equal normal forms are equal matrices, at every size.

A *word* is a product of matrices, held as a string with one character for each. A trace or a 1×1 product
commutes with everything, so it leaves the word and becomes an *atom*, named by the word inside it. A number
symbol is a 1×1 letter, and so an atom too. A *term* is some powers of atoms, times a word.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from cca_lesson.proof.kernel.tree import NUMBER, Misfit, Node, Shape, Unsupported

Powers = tuple[tuple[str, int | Fraction], ...]
Term = tuple[Powers, str]
MAX_PRODUCTS = 5000


class Polynomial(NamedTuple):
    """Terms with their nonzero coefficients. The empty word is the identity matrix, or the number 1."""

    shape: Shape
    terms: dict[Term, Fraction]

    @property
    def key(self) -> tuple[Shape, frozenset[tuple[Term, Fraction]]]:
        return self.shape, frozenset(self.terms.items())


def collect(shape: Shape, terms: Iterable[tuple[Term, Fraction]]) -> Polynomial:
    """Add up like terms."""
    total: dict[Term, Fraction] = {}
    for term, coefficient in terms:
        total[term] = total[term] + coefficient if term in total else coefficient
    return Polynomial(shape, {term: c for term, c in total.items() if c})


def single(term: Term = ((), ""), shape: Shape = NUMBER, coefficient: int | Fraction = 1) -> Polynomial:
    """A polynomial of one term. By default it is the number 1."""
    return collect(shape, [(term, Fraction(coefficient))])


def add(*polynomials: Polynomial) -> Polynomial:
    if any(p.shape != polynomials[0].shape for p in polynomials):
        raise Misfit("The terms have different shapes.")
    return collect(polynomials[0].shape, (item for p in polynomials for item in p.terms.items()))


def scale(polynomial: Polynomial, factor: int | Fraction) -> Polynomial:
    return collect(polynomial.shape, ((term, c * factor) for term, c in polynomial.terms.items()))


def merge(first: Powers, second: Powers) -> Powers:
    """The product of two runs of atoms."""
    if not first or not second:
        return first or second
    total = dict(first)
    for atom, exponent in second:
        total[atom] = total.get(atom, 0) + exponent
    return tuple(sorted(item for item in total.items() if item[1]))


def reciprocal(powers: Powers) -> Powers:
    return tuple((atom, -k) for atom, k in powers)


def invert(word: str) -> str:
    """The inverse of a word whose letters all have inverses."""
    return "".join(chr(ord(letter) ^ 1) for letter in word[::-1])


def is_inverse(letter: str) -> bool:
    return ord(letter) % 2 == 1


def letters_in(term: Term) -> str:
    """The letters of a term's word, and of its atoms."""
    return term[1] + "".join(dict(term[0]))


class Alphabet:
    """The letters in use, and the arithmetic of polynomials in them.

    Each matrix has four characters in a row: itself, its inverse, its transpose, and the inverse of that.
    """

    def __init__(self) -> None:
        self.meanings: dict[str, Node] = {}
        self.shapes: dict[str, Shape] = {}
        self._transposes: dict[int, int] = {}
        self._normal_forms: dict[str, Term] = {}

    def new_letter(self, meaning: Node, shape: Shape, symmetric: bool) -> str:
        code = 256 + len(self.shapes)
        self.meanings[chr(code)] = meaning
        for form in range(4):
            self.shapes[chr(code + form)] = shape[::-1] if form & 2 else shape
            self._transposes[code + form] = code + (form if symmetric else form ^ 2)
        return chr(code)

    def flip(self, word: str) -> str:
        """The transpose of a word."""
        return word[::-1].translate(self._transposes)

    def are_square(self, letters: str) -> bool:
        return all(rows == cols for rows, cols in map(self.shapes.__getitem__, letters))

    def word(self, word: str) -> Polynomial:
        """A product of one or more letters."""
        return single(self._normal_form(word), (self.shapes[word[0]][0], self.shapes[word[-1]][1]))

    def fits(self, term: Term, shape: Shape) -> bool:
        """Whether a term is a product of that shape, whose atoms are traces of square products."""

        def runs(word: str, start: object, end: object) -> bool:
            sizes = [start, *(size for letter in word for size in self.shapes[letter]), end]
            return sizes[::2] == sizes[1::2]

        return runs(term[1], *shape) and all(runs(a, *[self.shapes[a[0]][0]] * 2) for a, _ in term[0])

    def transpose(self, matrix: Polynomial) -> Polynomial:
        terms = {(powers, self.flip(word)): c for (powers, word), c in matrix.terms.items()}
        return Polynomial(matrix.shape[::-1], terms)

    def multiply(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if NUMBER in (left.shape, right.shape):
            shape = right.shape if left.shape == NUMBER else left.shape
        elif left.shape[1] == right.shape[0]:
            shape = (left.shape[0], right.shape[1])
        else:
            raise Misfit("The factors can't be multiplied.")
        if len(left.terms) * len(right.terms) > MAX_PRODUCTS:
            raise Unsupported(f"Multiplied out, it has more than {MAX_PRODUCTS} terms.")
        products = []
        for (these, first), a in left.terms.items():
            for (those, second), b in right.terms.items():
                atoms, word = self._normal_form(first + second)
                products.append(((merge(merge(these, those), atoms), word), a * b))
        return collect(shape, products)

    def trace(self, matrix: Polynomial, size: Polynomial) -> Polynomial:
        """The trace of a square matrix. `size` is the trace of the identity."""
        if matrix.shape[0] != matrix.shape[1]:
            raise Misfit("Only a square matrix has a trace.")
        terms: list[tuple[Term, Fraction]] = []
        for (powers, word), c in matrix.terms.items():
            while len(word) > 1 and word[0] == invert(word[-1]):
                word = word[1:-1]
            turns = [word[i:] + word[:i] for i in range(len(word))]
            if not word:
                terms += self.multiply(single((powers, ""), NUMBER, c), size).terms.items()
            elif row := next((turn for turn in turns if self.shapes[turn[0]][0] == 1), ""):
                terms.append(((merge(powers, self._normal_form(row)[0]), ""), c))
            else:
                atom = min(*turns, *map(self.flip, turns))
                terms.append(((merge(powers, ((atom, 1),)), ""), c))
        return collect(NUMBER, terms)

    def _normal_form(self, letters: str) -> Term:
        """Cancel inverses, and turn each 1×1 stretch into an atom."""
        if letters not in self._normal_forms:
            powers: Powers = ()
            word = ""
            for letter in letters:
                word = word[:-1] if word and ord(word[-1]) ^ 1 == ord(letter) else word + letter
                if self.shapes[letter][1] == 1:
                    rows = [i for i, earlier in enumerate(word) if self.shapes[earlier][0] == 1]
                    if rows:
                        word, stretch = word[: rows[-1]], word[rows[-1] :]
                        powers = merge(powers, ((min(stretch, self.flip(stretch)), 1),))
            self._normal_forms[letters] = powers, word
        return self._normal_forms[letters]
