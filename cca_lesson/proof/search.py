"""Looks for the combination of known equations that a claim is made of. Nothing here is trusted.

Find a term of an equation inside a term of the claim, and take what stands round it as multipliers. That row
brings new terms, which are searched in their turn, the nearest first. Exact elimination tells when the rows
add up to the claim.
"""

import heapq
import math
import time
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import count, product
from typing import Any

from cca_lesson.proof.kernel.algebra import Polynomial, Term, invert, merge, single
from cca_lesson.proof.kernel.rules import Kernel, Move, Row
from cca_lesson.proof.kernel.tree import NUMBER, Node, make, number, power

Vector = dict[int, Fraction]
# What makes a row less promising: an inverse that the term did not hold, a match with nothing but 1 or I,
# and each letter by which the row is longer than the term that it came from.
INVERSE_COST, BLIND_COST, GROWTH_COST = 1.75, 1.5, 0.25
REPEAT = 0.25  # What a row that was met before takes from the budget.


def degree(term: Term) -> int:
    """The number of letters in a term."""
    return len(term[1]) + sum(len(atom) * max(abs(int(k)), 1) for atom, k in term[0])


class Span:
    """Polynomials in echelon form, each with a label, which remembers how it got there."""

    def __init__(self) -> None:
        self.columns: dict[Term, int] = {}
        self._pivots: dict[int, tuple[Vector, Any, Vector]] = {}

    def vector(self, polynomial: Polynomial) -> Vector:
        for term in polynomial.terms:
            if term not in self.columns:
                self.columns[term] = (degree(term) << 24) + len(self.columns)
        return {self.columns[term]: c for term, c in polynomial.terms.items()}

    def reduce(self, vector: Vector, fully: bool = False) -> tuple[Vector, Vector]:
        """What is left of a vector, and how much of each pivot was taken from it."""
        left, stuck, taken = dict(vector), {}, {}
        while left:
            top = max(left)
            if top in self._pivots:
                row = self._pivots[top][0]
                taken[top] = factor = left[top] / row[top]
                for column, c in row.items():
                    if value := left.get(column, 0) - factor * c:
                        left[column] = value
                    else:
                        del left[column]
            elif fully:
                stuck[top] = left.pop(top)
            else:
                break
        return left | stuck, taken

    def add(self, polynomial: Polynomial, label: Any) -> None:
        left, taken = self.reduce(self.vector(polynomial))
        if left:
            self._pivots[max(left)] = left, label, taken

    def solve(self, polynomial: Polynomial) -> list[tuple[Any, Fraction]] | None:
        """The labels and amounts that add up to a polynomial, if any do."""
        left, amounts = self.reduce(self.vector(polynomial))
        if left:
            return None
        solution = []
        for top, (_, label, taken) in reversed(self._pivots.items()):
            if amount := amounts.get(top):
                solution.append((label, amount))
                for earlier, factor in taken.items():
                    amounts[earlier] = amounts.get(earlier, 0) - amount * factor
        return solution[::-1]


def scaled(row: Row, amount: Fraction) -> Row:
    return Row(row.equation, (*row.moves, ("left", single(coefficient=amount))))


class Search:
    """The rows near a target. `costs` names the equations to use, and says which to prefer."""

    def __init__(
        self, kernel: Kernel, costs: Mapping[int, float], target: Polynomial, deadline: float
    ) -> None:
        self.span, self.target, self.size = Span(), target, 0.0
        self._kernel, self._deadline = kernel, deadline
        self._left = self.span.vector(target)
        self._queue: list[tuple[float, int, int, tuple[Any, ...]]] = []
        self._order = count()
        self._planned: dict[Any, float] = {}
        self._tried: set[Any] = set()
        self._patterns = [p for index, cost in costs.items() for p in self._patterns_of(index, cost)]
        for term in target.terms:
            self._explore(term, 0)
        for index, cost in costs.items():
            if kernel.equations[index].shape == target.shape:
                heapq.heappush(self._queue, (cost + BLIND_COST, next(self._order), index, ()))

    @property
    def is_late(self) -> bool:
        return time.thread_time() > self._deadline

    def run(self, budget: int, stop_when_solved: bool = True) -> tuple[Row, ...] | None:
        """Gather up to `budget` rows in all. Return those that make the target, if there are such."""
        while (
            self._queue and self.size < budget and (self._left or not stop_when_solved) and not self.is_late
        ):
            cost, _, index, plan = heapq.heappop(self._queue)
            row = Row(index, self._moves(*plan) if plan else ())
            polynomial = self._kernel.apply(row)
            if polynomial.key in self._tried:
                self.size += REPEAT
                continue
            self._tried.add(polynomial.key)
            self.size += 1
            new = [term for term in polynomial.terms if term not in self.span.columns]
            self.span.add(polynomial, row)
            self._left = self.span.reduce(self._left)[0]
            for term in new:
                self._explore(term, cost)
        return None if self._left else self.rows_for(self.target)

    def rows_for(self, polynomial: Polynomial) -> tuple[Row, ...] | None:
        solution = self.span.solve(polynomial)
        return None if solution is None else tuple(scaled(row, amount) for row, amount in solution)

    def as_one_term(self, terms: list[Term]) -> Polynomial | None:
        """The target as a multiple of one of the terms, the first that will do."""
        goal = self.span.reduce(self.span.vector(self.target), fully=True)[0]
        for term in terms if goal else ():
            left = self.span.reduce(self.span.vector(single(term)), fully=True)[0]
            if left.keys() == goal.keys() and len(ratios := {goal[k] / left[k] for k in goal}) == 1:
                return single(term, self.target.shape, ratios.pop())
        return None

    def _patterns_of(self, index: int, cost: float) -> Iterator[tuple[Any, ...]]:
        """Each way to look for a term of an equation. Invertible letters at its ends need not be found."""
        kernel, equation = self._kernel, self._kernel.equations[index]
        turned = kernel.transpose(equation)
        for flipped, form in [(False, equation), (True, turned)][: 1 if turned == equation else 2]:
            for term in form.terms:
                powers, word = term
                growth = max((degree(other) for other in form.terms if other != term), default=0) - degree(
                    term
                )
                inverse = tuple((atom, -k) for atom, k in powers)
                plain = [i for i, letter in enumerate(word) if letter not in kernel.invertible]
                starts = range(plain[0] + 1 if plain else max(len(word), 1))
                for start, end in product(starts, range(plain[-1] + 1 if plain else 0, len(word) + 1)):
                    if start < end or not word:
                        cut = len(word) - (end - start)
                        price = cost + INVERSE_COST * min(cut, 1) + GROWTH_COST * max(growth + 2 * cut, 0)
                        ends = invert(word[:start]), invert(word[end:])
                        yield index, flipped, form.shape, inverse, word[start:end], ends, price

    def _explore(self, term: Term, so_far: float) -> None:
        kernel, (powers, word) = self._kernel, term
        atoms = [atom for atom, k in powers if k >= 1 and kernel.shapes[atom[0]] != NUMBER]
        for index, flipped, shape, inverse, piece, (front, back), price in self._patterns:
            for atom in [""] if shape == NUMBER else ["", *atoms]:
                host = atom or word
                is_ring = bool(atom) and kernel.shapes[atom[0]][0] != 1
                if piece not in (host + host if is_ring else host) or len(piece) > len(host):
                    continue
                rest = merge(merge(powers, inverse), ((atom, -1),) if atom else ())
                if inverse and not kernel.exists((rest, "")):
                    continue
                missing = sum(dict(powers).get(a, 0) * k >= 0 for a, k in inverse)
                cost = (
                    so_far
                    + price
                    + INVERSE_COST * missing
                    + BLIND_COST * (not piece and missing == len(inverse))
                )
                places = [("", "")] if shape == NUMBER else self._places(host, piece, shape[0], is_ring)
                for before, after in places:
                    outer = (rest, word if atom or shape == NUMBER else "")
                    plan = (
                        flipped,
                        before + front,
                        back + after,
                        is_ring,
                        outer,
                        bool(atom) or shape == NUMBER,
                    )
                    if cost < self._planned.get((index, plan), math.inf):
                        self._planned[index, plan] = cost
                        heapq.heappush(self._queue, (cost, next(self._order), index, plan))

    def _places(self, host: str, piece: str, size: Any, is_ring: bool) -> Iterator[tuple[str, str]]:
        """What stands before and after each place where the piece is, or where an identity would fit."""
        shapes = self._kernel.shapes
        for i in range(len(host) + (not is_ring)):
            before, after = ("", host[i:] + host[:i]) if is_ring else (host[:i], host[i:])
            fits = piece or size == (shapes[after[0]][0] if after else self._last_size(before))
            if fits and after.startswith(piece) and (piece or host or self.target.shape != NUMBER):
                yield before, after[len(piece) :]

    def _last_size(self, word: str) -> Any:
        return self._kernel.shapes[word[-1]][1] if word else self.target.shape[1]

    def _moves(
        self, flipped: bool, before: str, after: str, traced: bool, outer: Term, whole: bool
    ) -> tuple[Move, ...]:
        moves: list[Move] = [("transpose", None)] * flipped
        moves += [(side, self._kernel.word(w)) for side, w in [("left", before), ("right", after)] if w]
        moves += [("trace", None)] * traced
        return (*moves, ("left", single(outer, self.target.shape if whole else NUMBER)))


def tree_of(kernel: Kernel, polynomial: Polynomial, short: Mapping[str, Node] | None = None) -> Node:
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
        if not word and (polynomial.shape != NUMBER or not factors):
            factors.append(
                Node("identity", value=polynomial.shape) if polynomial.shape != NUMBER else number(1)
            )
        terms.append(make("minus", make("product", *factors)) if c < 0 else make("product", *factors))
    return make("sum", *terms) if terms else Node("zero", value=polynomial.shape)
