"""Feeds premises to the kernel, looks for proofs, and hands them to the kernel to be checked."""

import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from cca_lesson.proof.kernel.algebra import Polynomial, add, invert, scale, single
from cca_lesson.proof.kernel.rules import Kernel, Move, Proof, Row, Unmet
from cca_lesson.proof.kernel.tree import (
    NUMBER,
    Claim,
    Definitions,
    Misfit,
    Node,
    Unsupported,
    parts,
    symbols_in,
)
from cca_lesson.proof.search import Search, degree, tree_of
from cca_lesson.proof.squares import sum_of_squares
from cca_lesson.proof.verdict import Strength

# How many rows a search may gather, round by round. A count, unlike a time, is the same on all machines.
QUICK, THOROUGH = (40, 200), (40, 200, 1200)
SECONDS = 1.2  # Of processor time, for one line: a last resort.
MAX_FRAMES = 6
REMOTE = 1.6  # The cost of a fact that a given step rests on. A line above costs 1.


@dataclass(frozen=True, eq=False)
class Fact:
    """A claim to build on. `label` is what a reason calls it, and a low `cost` makes it the first choice."""

    claim: Claim
    label: str
    assumed: bool = True
    cost: float = 1.2
    strength: Strength = "all dimensions"


Hint = Sequence[tuple[Fact | None, tuple[Move, ...]]]  # Rows to start from, with trees for factors.


class Found(NamedTuple):
    """A proof that the kernel accepted, the fact behind each of its rows, and all the facts that it uses."""

    proof: Proof
    sources: tuple[Fact | None, ...]
    uses: tuple[Fact, ...]


class Prover:
    """A kernel that knows some facts."""

    def __init__(self, definitions: Definitions, facts: Sequence[Fact]) -> None:
        self.kernel = Kernel(definitions, self._prepare)
        self.facts: list[Fact] = []
        self.sources: dict[int, Fact] = {}
        self.spellings: dict[Hashable, Node] = {}  # How the base of each square was written.
        self.start_clock()
        self._prepared: dict[Hashable, tuple[Fact, ...] | None] = {}  # None where no proof was found.
        self._leaned_on: list[Fact] = []
        self._loading = True
        # Invertible sums get their letters first. Roots wait until the equations that simplify them are in.
        ordered = sorted(facts, key=lambda fact: {"invertible": 0, "=": 2}.get(fact.claim.relation, 1))
        waiting = [fact for fact in ordered if not self._learn(fact)]
        self._loading = False
        for fact in waiting:
            self.learn(fact)

    def start_clock(self, seconds: float = SECONDS) -> None:
        self.deadline = time.thread_time() + seconds

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.thread_time()

    def learn(self, fact: Fact) -> None:
        """Add a fact. An assumption that holds an inverse assumes that the inverse exists."""
        try:
            self.kernel.expand(fact.claim.gap)
        except Unmet as unmet:
            if fact.assumed and unmet.condition not in (known.claim for known in self.facts):
                implied = Fact(unmet.condition, fact.label, strength=fact.strength)
                self.learn(implied)
                return self.learn(fact) if implied in self.facts else None
        except Unsupported:
            pass
        self._learn(fact)
        return None

    def _learn(self, fact: Fact) -> bool:
        kernel = self.kernel
        try:
            gap = kernel.expand(fact.claim.gap)
        except Unsupported:
            return False
        known = len(kernel.equations)
        kernel.assume(fact.claim)
        self.facts.append(fact)
        self.sources |= dict.fromkeys(range(known, len(kernel.equations)), fact)
        self._prepared = {key: uses for key, uses in self._prepared.items() if uses is not None}
        if fact.claim.relation == "=" and len(gap.terms) == 2 and gap.shape[0] == gap.shape[1]:
            self._note_inverses(gap, known)
        return True

    def _note_inverses(self, gap: Polynomial, index: int) -> None:
        """From QᵀQ = I with a square Q, or λμ = 1, learn that each factor has an inverse."""
        kernel = self.kernel
        for (unit, a), (other, b) in [tuple(gap.terms.items()), tuple(gap.terms.items())[::-1]]:
            squares = all(len(set(kernel.shapes[x])) == 1 for x in other[1] + "".join(dict(other[0])))
            if kernel.is_unit(unit) and not kernel.is_unit(other) and squares:
                claim = Claim.about(tree_of(kernel, single(other, gap.shape)), "invertible")
                row = Row(index, (("left", single(coefficient=1 / b)),))
                kernel.conclude(claim, Proof((row,), single(unit, gap.shape, -a / b)))

    def prove(
        self,
        claim: Claim,
        budgets: Sequence[int] = THOROUGH,
        among: Sequence[Fact] | None = None,
        hint: Hint = (),
    ) -> Found | None:
        """A checked proof from the facts, or from those `among` them. Raises `Unsupported` or `Unmet`."""
        outer, self._leaned_on = self._leaned_on, []
        try:
            gap = self.kernel.expand(claim.gap)
            costs = self.costs(gap, among, with_signs=claim.relation != "=")
            if claim.relation == "=":
                proof = self._equation(gap, costs, budgets) or (
                    self._hinted(gap, costs, hint) if hint else None
                )
            else:
                proof = self._one_term(claim, gap, costs) or self._inequality(claim, gap, costs, budgets)
            if proof is None or not self.kernel.proves(claim, proof):
                return None
            sources = tuple(self._source(row.equation, claim) for row in proof.rows)
            return Found(proof, sources, tuple(dict.fromkeys(filter(None, [*sources, *self._leaned_on]))))
        finally:
            self._leaned_on = outer

    def simplest(self, claim: Claim, found: Found) -> Found:
        """The proof without any fact that it can do without. Remote and early facts are the first to go."""
        for fact in sorted((f for f in self.facts if f in found.sources), key=lambda f: -f.cost):
            others = [f for f in found.sources if f and f is not fact]
            if others and fact in found.sources:
                found = self.prove(claim, QUICK[:1], others) or found
        return found

    def _hinted(self, gap: Polynomial, costs: dict[int, float], hint: Hint) -> Proof | None:
        """Take the hint's rows away from the gap, and search for the rest."""
        kernel, indexes = self.kernel, {fact: index for index, fact in self.sources.items()}
        try:
            rows = [
                Row(indexes[fact], tuple((move, x and kernel.expand(x)) for move, x in moves))  # type: ignore[index]
                for fact, moves in hint
            ]
            rest = self._equation(add(gap, *(scale(kernel.apply(row), -1) for row in rows)), costs, QUICK)
        except (KeyError, Misfit, Unsupported):
            return None
        return Proof((*rows, *rest.rows)) if rest else None

    def _source(self, index: int, claim: Claim) -> Fact | None:
        """The fact behind an equation. One that only names a sum is no reason for another equation."""
        fact = self.sources.get(index)
        is_bound = fact and fact.claim.relation != "invertible" and claim.relation != "="
        return fact if fact and (fact.claim.relation == "=" or is_bound) else None

    def costs(
        self, gap: Polynomial, among: Sequence[Fact] | None = None, with_signs: bool = False
    ) -> dict[int, float]:
        """The equations worth trying, the latest first. A name for a sum is of no use unless it is used."""
        kernel, costs = self.kernel, {}
        names = {index: letter for letter, index in kernel.named.items()}
        elsewhere = [gap, *(p for index, p in enumerate(kernel.equations) if index not in names)]
        used = {ord(x) // 4 for p in elsewhere for powers, w in p.terms for x in w + "".join(dict(powers))}
        for index in reversed(range(len(kernel.equations))):
            fact = self.sources.get(index)
            if index in names:
                if (
                    with_signs
                    or ord(names[index]) // 4 in used
                    or names[index] in kernel.invertible | kernel.nonzero
                ):
                    costs[index] = 1.3
            elif kernel.equations[index].terms and (among is None or fact is None or fact in among):
                costs[index] = fact.cost if fact else 1.3
        return costs

    def _equation(self, gap: Polynomial, costs: dict[int, float], budgets: Sequence[int]) -> Proof | None:
        kernel = self.kernel
        frames: list[tuple[Search, tuple[Polynomial, Polynomial]]] = []
        pending = self._frames(gap)
        for budget, index in product(budgets, range(MAX_FRAMES)):
            if index == len(frames) and (frame := next(pending, None)):
                left, right, undo = frame
                target = kernel.multiply(kernel.multiply(left, gap), right)
                frames.append((Search(kernel, costs, target, self.deadline), undo))
            if index < len(frames):
                search, (left, right) = frames[index]
                rows = search.run(budget if index == 0 else max(budget // 4, 40))
                if rows is not None:
                    undo_moves = (("left", left), ("right", right)) if index else ()
                    return Proof(tuple(Row(row.equation, row.moves + undo_moves) for row in rows))
        return None

    def _frames(
        self, gap: Polynomial
    ) -> Iterator[tuple[Polynomial, Polynomial, tuple[Polynomial, Polynomial]]]:
        """Factors for the two ends of a claim, with their inverses: none, then those that clear it."""
        kernel = self.kernel
        words = [word for _, word in gap.terms if word]
        ends = [dict.fromkeys(["", *(invert(w[i]) for w in words if ord(w[i]) & 1)]) for i in (0, -1)]

        def factor(word: str) -> Polynomial:
            return kernel.word(word) if word else single()

        for left, right in sorted(product(*ends), key=lambda pair: -len("".join(pair)) % 3):
            yield factor(left), factor(right), (factor(invert(left)), factor(invert(right)))
        for name in kernel.named:  # Both sides of a known line may have been divided by this.
            if name in kernel.nonzero:
                yield kernel.word(name), single(), (single((((name, -1),), "")), single())

    def _one_term(self, claim: Claim, gap: Polynomial, costs: dict[int, float]) -> Proof | None:
        """Show that the gap is one term that is plainly invertible, or plainly not negative."""
        kernel, search = self.kernel, Search(self.kernel, costs, gap, self.deadline)
        for budget in QUICK:
            search.run(budget, stop_when_solved=False)
            terms = [
                term
                for term in sorted(search.span.columns, key=degree)
                if (claim.relation in "≤≥" or kernel.is_unit(term))
                and (claim.relation == "invertible" or kernel.nonnegative.issuperset(dict(term[0])))
            ]
            rest = search.as_one_term(terms)
            if rest and (claim.relation == "invertible" or min(rest.terms.values()) > 0):
                return Proof(search.rows_for(add(gap, scale(rest, -1))) or (), rest)
        return None

    def _inequality(
        self, claim: Claim, gap: Polynomial, costs: dict[int, float], budgets: Sequence[int]
    ) -> Proof | None:
        if claim.relation == "invertible":
            return None
        written, meanings = [], self.kernel.definitions
        trees = [claim.gap, *(fact.claim.gap for fact in self.facts)]
        trees += [meanings[x] for x in symbols_in(trees, meanings) if x in meanings]
        for base in dict.fromkeys(base for tree in trees for base in _squared(tree)):
            with suppress(Unsupported):
                written.append(self.kernel.expand(base))
                self.spellings.setdefault(written[-1].key, base)
        search = Search(self.kernel, costs, gap, self.deadline)
        for budget in (0, *budgets[: len(QUICK)]):
            search.run(budget, stop_when_solved=False)
            if proof := sum_of_squares(self.kernel, search, written, strict=claim.relation in "<>"):
                return proof
        return None

    def _prepare(self, condition: Claim) -> None:
        """Try to show the kernel that an inverse or a root exists."""
        if self._loading:
            return
        if condition not in self._prepared:
            self._prepared[condition] = None
            wanted = condition.relation
            for relation in dict.fromkeys([wanted, ">"] if wanted == "invertible" else [">", wanted]):
                claim = condition._replace(relation=relation)
                found = (
                    self.prove(claim, QUICK)
                    if relation == "invertible" or claim.right.value == NUMBER
                    else None
                )
                if found:
                    self._prepared[condition] = found.uses
                    if found.proof.squares or (found.proof.rest and len(found.proof.rest.terms) > 1):
                        self.kernel.conclude(claim, found.proof)  # Once it has a letter, it is one term.
                        self.prove(claim, QUICK)
                    break
        self._leaned_on += self._prepared[condition] or ()


def _squared(node: Node) -> Iterator[Node]:
    """Whatever a line may be squaring."""
    for part in parts(node):
        if part.op in ("norm", "transpose", "power") and part.args[0].args and part.args[0].op != "norm":
            yield part.args[0]
