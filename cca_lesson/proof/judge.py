"""Judges a claim from some facts: examples may refute it, and the kernel may prove it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, tee
from typing import Any, Literal

import sympy as sp

from cca_lesson.proof.example import Example, Undefined, Value
from cca_lesson.proof.kernel.rules import Unmet
from cca_lesson.proof.kernel.tree import (
    Claim,
    Definitions,
    Misfit,
    Node,
    Random,
    Unsupported,
    check_shapes,
    symbol,
    symbols_in,
)
from cca_lesson.proof.prover import QUICK, SECONDS, THOROUGH, Fact, Found, Hint, Prover
from cca_lesson.proof.restating import restates, substituted
from cca_lesson.proof.sampling import draw_examples
from cca_lesson.proof.typeset import explain, formula, latex

DRAWN = 3  # How many examples are drawn, besides those supplied.
MAX_CONDITIONS = 4
NO_EXAMPLE = "No example meets the premises, so they may be impossible."
NO_PROOF = "It held on every example, but no proof was found. Try a smaller step."


@dataclass(frozen=True)
class Finding:
    """What became of a claim. `conditions` are what its inverses and roots need, and is not given."""

    status: Literal["proved", "false", "shape", "unproved"]
    explanation: str = ""
    found: Found | None = None
    example: Example | None = None
    conditions: tuple[Claim, ...] = ()


class Setting:
    """Definitions, facts, and the examples that meet them. `cases` are exact values to try first."""

    def __init__(
        self,
        definitions: Definitions,
        facts: Iterable[Fact],
        cases: Sequence[Mapping[sp.Expr, Any]] = (),
        abbreviations: Sequence[sp.Expr] = (),
    ) -> None:
        self.definitions, self.facts, self.cases = dict(definitions), list(facts), cases
        self.premises = [fact.claim for fact in self.facts if fact.assumed]
        self.abbreviations = abbreviations  # The defined symbols that the writer made up, in order.
        self._supposing: dict[Claim, Setting] = {}

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.definitions, self.facts)

    @cached_property
    def supplied(self) -> list[Example]:
        examples = (Example(case, self.definitions, seed) for seed, case in enumerate(self.cases))
        return [example for example in examples if all(map(example.meets, self.premises))]

    @cached_property
    def _drawn(self) -> Iterator[Example]:
        return islice(draw_examples(self.premises, self.definitions, is_needed=not self.supplied), DRAWN)

    def examples(self) -> Iterator[Example]:
        """The supplied examples, and then drawn ones, which are solved for only when they are asked for."""
        yield from self.supplied
        self._drawn, from_the_start = tee(self._drawn)
        yield from from_the_start

    def add(self, fact: Fact) -> None:
        """Build on a claim that was proved here."""
        self.prover.start_clock()
        self.prover.learn(fact)
        self.facts.append(fact)
        for setting in self._supposing.values():
            setting.add(fact)

    def judge(self, claim: Claim, hint: Hint = (), seconds: float = SECONDS) -> Finding:
        """Refute the claim or prove it, or say why neither could be done."""
        self.prover.start_clock(seconds)
        try:
            check_shapes(claim)
            return self._judge(claim, MAX_CONDITIONS, hint)
        except Misfit as misfit:
            return Finding("shape", explain(misfit))

    def _judge(self, claim: Claim, conditions_left: int, hint: Hint = ()) -> Finding:
        first = self.supplied or list(islice(self.examples(), 1))
        if not first:
            return Finding("unproved", NO_EXAMPLE)
        self.prover.start_clock(max(self.prover.seconds_left, SECONDS / 4))  # Solving may have been slow.
        try:
            for examples, budgets in [(first, QUICK), (self.examples(), THOROUGH)]:
                if refuted := self._refute(claim, examples):
                    return refuted
                if found := self.prover.prove(claim, budgets, hint=hint):
                    return Finding("proved", found=found)
        except Unsupported as obstacle:
            if refuted := self._refute(claim, self.examples()):
                return refuted
            if isinstance(obstacle, Unmet):
                return self._suppose(claim, obstacle.condition, conditions_left)
            return Finding("unproved", f"The checker can't decide this. {obstacle}")
        return Finding("unproved", NO_PROOF)

    def _refute(self, claim: Claim, examples: Iterable[Example]) -> Finding | None:
        for example in examples:
            with suppress(Undefined, Unsupported):
                if example.breaks(claim):
                    return Finding("false", example=example)
        return None

    def _suppose(self, claim: Claim, condition: Claim, conditions_left: int) -> Finding:
        """Judge a claim that holds an inverse or a root which may not exist."""
        if not any(example.meets(condition) for example in self.examples()):
            for example in self.examples():
                if meaningless := self.meaningless_on(example, claim):
                    return meaningless
        inner = Finding("unproved")
        if conditions_left and condition not in self.premises and self.prover.seconds_left > 0:
            if condition not in self._supposing:
                facts = [*self.facts, Fact(condition, "")]
                self._supposing[condition] = Setting(self.definitions, facts, self.cases)
            self._supposing[condition].prover.deadline = self.prover.deadline
            inner = self._supposing[condition]._judge(claim, conditions_left - 1)
        if inner.status == "false":
            return inner
        conditions = (condition, *inner.conditions)
        wanted = " and ".join(
            f"${formula(c)}$".replace(r" \text{ has an inverse}$", "$ has an inverse") for c in conditions
        )
        lead = "That is true if" if inner.found else "It has a meaning only if"
        explanation = f"{lead} {wanted}, which is not assumed here."
        return replace(inner, status="unproved", explanation=explanation, conditions=conditions)

    def restates(self, line: Claim, goal: Claim) -> bool:
        """Whether a line is the goal, rearranged at most. It may use abbreviations that the goal lacks."""
        nonzero = tuple(c.gap for c in self.premises if c.relation in ("invertible", "<", ">"))
        in_goal = symbols_in([goal.gap], {})
        meanings: dict[Node, Node] = {}
        for x in (x for x in self.abbreviations if x not in in_goal):  # Each may use the earlier ones.
            meanings[symbol(x)] = substituted(self.definitions[x], meanings)
        forms = dict.fromkeys([line, line.map(lambda side: substituted(side, meanings))])
        return any(restates(form, goal, self.definitions, nonzero) for form in forms)

    def meaningless_on(self, example: Example, claim: Claim) -> Finding | None:
        """The verdict "false", if a claim has no value on an example."""
        try:
            example.shortfall(claim)
        except Undefined as reason:
            return Finding("false", f"the line has no meaning: {reason}", example=example)
        except Unsupported:
            pass
        return None

    def values(self, example: Example, nodes: Iterable[Node], deep: bool = False) -> dict[sp.Expr, Value]:
        """The values of the symbols in some trees and, if `deep`, in their definitions."""
        values, exact = {}, example.exactly()
        for x in sorted(symbols_in(nodes, self.definitions if deep else {}), key=str):
            with suppress(Undefined, Unsupported):
                example.evaluate(symbol(x))
                values[x] = exact.value(symbol(x))
        return values

    def counterexample(self, claim: Claim, finding: Finding) -> str:
        """A false claim's example in a sentence of Markdown."""
        example = finding.example
        assert example is not None
        shown = [
            f"${latex(symbol(x))} = {_rounded_latex(value)}$"
            + " (equally likely values)" * isinstance(x, Random)
            for x, value in self.values(example, claim.sides).items()
            if not value.is_Matrix or max(value.shape) <= 5
        ]
        sides = (f"${_rounded_latex(example.exactly().value(side))}$" for side in claim.sides)
        outcome = finding.explanation or "the left side is {} and the right side is {}".format(*sides)
        lead = "The premises allow" if example.is_exact else "A numerical example that meets the premises has"
        if not shown:
            return f"On {'an' if example.is_exact else 'a numerical'} example, {outcome}."
        return f"{lead} {', '.join(shown)}. There {outcome}."


def _rounded_latex(value: Value) -> str:
    rounded = {x: sp.Float(round(x, 9), 3) if abs(x) > 1e-9 else sp.S.Zero for x in value.atoms(sp.Float)}
    value = value.xreplace(rounded)
    return str(sp.latex(value[0] if value.is_Matrix and value.shape == (1, 1) else value))


def fixes_a_size(claim: Claim, definitions: Definitions) -> bool:
    """Whether an assumption is an equation between sizes alone, such as d = 2."""
    symbols = [x for x in symbols_in([claim.gap], definitions) if x not in definitions]
    return claim.relation == "=" and all(x.is_integer for x in symbols)
