"""Feeds facts to the kernel, and lets a proof out only once the kernel has accepted it.

This file is trusted: it alone tells the kernel what to assume. The proofs come from `tactics`, which is not.
"""

import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from cca_lesson.proof.kernel.algebra import Polynomial, letters_in
from cca_lesson.proof.kernel.rules import Kernel, Move, Proof, Row, Unmet
from cca_lesson.proof.kernel.tree import NUMBER, Claim, Definitions, Misfit, Node, Unsupported
from cca_lesson.proof.squares import written_squares
from cca_lesson.proof.tactics import QUICK, THOROUGH, Tactics, inverses_from
from cca_lesson.proof.verdict import Strength

__all__ = ["QUICK", "REMOTE", "SECONDS", "THOROUGH", "Fact", "Found", "Hint", "Prover"]

SECONDS = 1.2  # Of processor time, for one line: a last resort.
REMOTE = 1.6  # The cost of a fact that a given step rests on. A line above costs 1.
BUILT_IN = 1.3  # The cost of an equation that the kernel has made itself.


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
    kernel: Kernel


class Prover:
    """A kernel that knows some facts."""

    def __init__(self, definitions: Definitions, facts: Sequence[Fact]) -> None:
        self.kernel = Kernel(definitions, self._show_it_exists)
        self.facts: list[Fact] = []
        self.sources: dict[int, Fact] = {}
        self.spellings: dict[Hashable, Node] = {}  # How the base of each square was written.
        self.start_clock()
        self._existence: dict[Hashable, tuple[Fact, ...] | None] = {}  # None where no proof was found.
        self._leaned_on: list[Fact] = []
        self._loading = True
        # Invertible sums get their letters first. Roots wait until the equations that simplify them are in.
        ordered = sorted(facts, key=lambda fact: {"invertible": 0, "=": 2}.get(fact.claim.relation, 1))
        waiting = []
        for fact in ordered:
            try:
                self._assume(fact)
            except Unsupported:
                waiting.append(fact)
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
            self._assume(fact)
        except Unmet as unmet:
            if fact.assumed and unmet.condition not in (known.claim for known in self.facts):
                implied = Fact(unmet.condition, fact.label, strength=fact.strength)
                self.learn(implied)
                if implied in self.facts:
                    self.learn(fact)
        except Unsupported:
            pass

    def _assume(self, fact: Fact) -> None:
        kernel = self.kernel
        kernel.expand(fact.claim.gap)  # Any equations that this brings are not the fact's own.
        known = len(kernel.equations)
        kernel.assume(fact.claim)
        self.facts.append(fact)
        self.sources |= dict.fromkeys(range(known, len(kernel.equations)), fact)
        self._existence = {key: uses for key, uses in self._existence.items() if uses is not None}
        for claim, proof in inverses_from(kernel, known) if fact.claim.relation == "=" else ():
            with suppress(Unsupported):
                kernel.conclude(claim, proof)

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
            tactics = Tactics(self.kernel, self.costs(gap, among, claim.relation != "="), self.deadline)
            if claim.relation == "=":
                proof = tactics.equation(gap, budgets) or self._hinted(gap, tactics, hint)
            else:
                proof = tactics.one_term(gap, claim.relation)
                if not proof and claim.relation != "invertible":
                    proof = tactics.inequality(gap, claim.relation, self._squares_near(claim), budgets)
            if proof is None or not self.kernel.proves(claim, proof):
                return None
            sources = tuple(self._source(row.equation, claim) for row in proof.rows)
            uses = tuple(dict.fromkeys(filter(None, [*sources, *self._leaned_on])))
            return Found(proof, sources, uses, self.kernel)
        finally:
            self._leaned_on = outer

    def simplest(self, claim: Claim, found: Found) -> Found:
        """The proof without any fact that it can do without. Remote and early facts are the first to go."""
        for fact in sorted((f for f in self.facts if f in found.sources), key=lambda f: -f.cost):
            others = [f for f in found.sources if f and f is not fact]
            if others and fact in found.sources:
                found = self.prove(claim, QUICK[:1], others) or found
        return found

    def _hinted(self, gap: Polynomial, tactics: Tactics, hint: Hint) -> Proof | None:
        indexes: dict[Fact | None, int] = {fact: index for index, fact in self.sources.items()}
        with suppress(KeyError, Misfit, Unsupported):
            rows = [
                Row(indexes[fact], tuple((move, tree and self.kernel.expand(tree)) for move, tree in moves))
                for fact, moves in hint
            ]
            return tactics.starting_with(rows, gap) if rows else None
        return None

    def _squares_near(self, claim: Claim) -> list[Polynomial]:
        """The bases of the squares that are written in a claim, or in a fact."""
        bases = []
        trees = [claim.gap, *(fact.claim.gap for fact in self.facts)]
        for tree in written_squares(trees, self.kernel.definitions):
            with suppress(Unsupported):
                bases.append(self.kernel.expand(tree))
                self.spellings.setdefault(bases[-1].key, tree)
        return bases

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
        used = {ord(x) // 4 for p in elsewhere for term in p.terms for x in letters_in(term)}
        units = kernel.invertible | kernel.nonzero
        for index in reversed(range(len(kernel.equations))):
            fact = self.sources.get(index)
            if index in names:
                if with_signs or ord(names[index]) // 4 in used or names[index] in units:
                    costs[index] = BUILT_IN
            elif kernel.equations[index].terms and (among is None or fact is None or fact in among):
                costs[index] = fact.cost if fact else BUILT_IN
        return costs

    def _show_it_exists(self, condition: Claim) -> None:
        """Try to show the kernel that an inverse or a root exists."""
        if self._loading:
            return
        if condition not in self._existence:
            self._existence[condition] = None
            wanted = condition.relation
            for relation in dict.fromkeys([wanted, ">"] if wanted == "invertible" else [">", wanted]):
                claim = condition._replace(relation=relation)
                can_hold = relation == "invertible" or claim.right.value == NUMBER
                if can_hold and (found := self.prove(claim, QUICK)):
                    self._existence[condition] = found.uses
                    if found.proof.squares or (found.proof.rest and len(found.proof.rest.terms) > 1):
                        self.kernel.conclude(claim, found.proof)  # Once it has a letter, it is one term.
                        self.prove(claim, QUICK)
                    break
        self._leaned_on += self._existence[condition] or ()
