"""Marks a learner's line of algebra against the line that was asked for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp

from cca_lesson.classroom.derivations import SEARCH_SECONDS, ExerciseBoard
from cca_lesson.classroom.feedback import quote
from cca_lesson.derivation.symbols import S12, S21
from cca_lesson.proof import Step, tex
from cca_lesson.proof.bridge import claim_of, read_side
from cca_lesson.proof.combination import Equation
from cca_lesson.proof.judge import Finding
from cca_lesson.proof.kernel.tree import Claim, Misfit, Node, Unsupported, make, number, parts, shape, symbol
from cca_lesson.proof.prover import Fact
from cca_lesson.proof.reading import fit, names_of
from cca_lesson.proof.restating import Naming, Trusting, restates
from cca_lesson.proof.slips import find_slip
from cca_lesson.proof.spelling import Unreadable, key_of
from cca_lesson.proof.typeset import explain

FORM_ADVICE = (
    'Write the line with both its sides: as text, such as `"S12 w2 = 0"`, or as a pair in the course\'s '
    "symbols, such as `s.S12 * s.w2, 0`. Python's `==` gives only `True` or `False`."
)


def read_line(line: Any, board: ExerciseBoard) -> list[Claim]:
    """The claims of a line that is text, a pair of sides or a SymPy equation."""
    if isinstance(line, sp.Eq):
        line = line.args
    elif isinstance(line, tuple | list) and len(line) == 1:
        return read_line(line[0], board)
    if isinstance(line, tuple | list) and len(line) == 2:
        if not any(isinstance(side, str) for side in line):
            for part in sp.preorder_traversal(line):  # A name is typeset as it is, so it could hold markup.
                if not re.fullmatch(r"[\w\\{}^,'() ]*", name := str(getattr(part, "name", ""))):
                    raise Unreadable(f"{quote(name)} can't be a name: use letters and digits.")
            return [claim_of(*map(read_side, line))]
        line = f"{line[0]} = {line[1]}"
    if not isinstance(line, str):
        raise TypeError(FORM_ADVICE)
    return board.read(re.sub(r"\bs\.(?=\w)|#.*", "", line))


class AskedLine:
    """The line that an exercise asks for, with the premises that it follows from."""

    def __init__(
        self, target: Any, given: Sequence[Step], by: Equation | None, start: str, mistakes: Mapping[str, Any]
    ) -> None:
        terms = by.terms if by else ()
        self.board = ExerciseBoard(list(dict.fromkeys([*(term.equation for term in terms), *given])), start)
        self.setting = self.board.setting
        self.premises = list(self.setting.facts)
        self.target = fit(read_line(target, self.board)[0])
        self.board.scope.names |= names_of(x.value for x in parts(self.target.gap) if x.op == "symbol")
        self.mistakes = {message: read_line(line, self.board)[0] for message, line in mistakes.items()}
        labelled = {fact.label: fact for fact in self.premises}
        hint = [(labelled.get(f"({term.equation.number})"), term.moves) for term in terms]
        if self.setting.judge(self.target, hint, SEARCH_SECONDS).status != "proved":
            raise ValueError("The exercise's own target is not proved. Check its `given` and `by`.")
        self.above = [*self.target.sides, *(side for fact in self.premises for side in fact.claim.sides)]

    def find_fault(self, answer: Any) -> str | None:
        """What is wrong with a line, or None. A chain is right if its links are, and it holds the line."""
        try:
            links = [link.map(self._in_our_symbols) for link in read_line(answer, self.board)]
        except TypeError:
            return FORM_ADVICE
        except Unreadable as error:
            return f"The line can't be read. {error}"
        except Misfit as misfit:
            return f"Its shapes don't fit. {explain(misfit)}"
        except ValueError as error:
            return quote(error)
        if len(links) == 1 and self._restates(links[0], self.target):
            return None
        self.setting.add(Fact(self.target, "the line asked for", assumed=False, cost=1.0))
        findings = [self._judge(link) for link in links]
        for link, finding in zip(links, findings, strict=True):
            if finding.status in ("false", "shape"):
                return self._why_false(link, finding)
        is_proved = all(finding.status == "proved" for finding in findings)
        joined = [
            Claim(first.left, first.relation, last.right)
            for first, last in combinations_with_replacement(links, 2)
            if first is last or all(link.relation == "=" for link in links)
        ]
        line = Claim(links[0].left, links[0].relation, links[-1].right)
        listed = self._listed_mistake(line)
        if is_proved and any(self._restates(claim, self.target) for claim in joined):
            return None
        if is_proved and not listed and any(map(self._is_equivalent, joined)):
            return None
        standing = "That is true, but" if is_proved else "On every example that is true, but"
        return f"{standing} not the line asked for. {listed or self._how_it_differs(line)}"

    def _in_our_symbols(self, node: Node) -> Node:
        """A tree in the exercise's symbols. The learner may have made others of the same names."""
        if node.op != "symbol":
            return node.map(self._in_our_symbols)
        twin = symbol(self.board.scope.names.get(key_of(node.value.name), node.value))
        return twin if shape(twin) == shape(node) else node

    def _restates(self, line: Claim, other: Claim) -> bool:
        nonzero = tuple(f.claim.gap for f in self.premises if f.claim.relation in ("invertible", "<", ">"))
        with suppress(Misfit, Unreadable):
            return restates(fit(line, self.above), fit(other, self.above), self.setting.definitions, nonzero)
        return False

    def _judge(self, line: Claim) -> Finding:
        try:
            claim = fit(line, self.above)
        except Misfit as misfit:
            return Finding("shape", explain(misfit))
        except Unreadable as error:
            return Finding("shape", str(error))
        finding = self.setting.judge(claim)
        if finding.status == "false" or not finding.conditions:
            return finding
        # A line that divides by what may be 0 says less than the line asked for.
        meaningless = (self.setting.meaningless_on(example, claim) for example in self.setting.supplied)
        return next(filter(None, meaningless), None) or finding

    def _listed_mistake(self, line: Claim) -> str:
        """The message of the first of the author's mistakes that the line is, if any."""
        fitting = (said for said, slip in self.mistakes.items() if line == slip or self._restates(line, slip))
        return next(fitting, "")

    def _letters(self, line: Claim) -> dict[sp.Expr, sp.Expr]:
        """A line's symbols, each under the first of its names."""
        meanings = self.setting.definitions
        synonyms = {x: tree.value for x, tree in meanings.items() if tree.op == "symbol"} | {S21: S12}
        return {synonyms.get(x, x): x for x in _symbols_outside_gradients(line.gap)}

    def _is_equivalent(self, line: Claim) -> bool:
        """Whether a line in the target's symbols becomes the target once products such as QᵀQ cancel."""
        line, kernel = fit(line, self.above), self.setting.prover.kernel
        units = [f for f in self.premises if any(side.op in ("number", "identity") for side in f.claim.sides)]
        if (
            {line.relation, self.target.relation} != {"="}
            or self._letters(line).keys() != self._letters(self.target).keys()
            or any(self._restates(line, fact.claim) for fact in self.premises)
            or self.board.prove(self.target, units)  # To cancel them is then the exercise.
        ):
            return False
        with suppress(Unsupported):
            mine = kernel.expand(line.gap)
            for form in (self.target.gap, make("transpose", self.target.gap)):
                wanted = kernel.expand(form)
                shared = mine.terms.keys() & wanted.terms.keys() if mine.shape == wanted.shape else ()
                for ratio in {mine.terms[term] / wanted.terms[term] for term in shared}:
                    if self.board.prove(Claim(line.gap, "=", make("product", number(ratio), form)), units):
                        return True
        return False

    def _how_it_differs(self, line: Claim) -> str:
        if line.left == line.right or self._restates(line, Claim(line.left, "=", line.left)):
            return "Its two sides are the same, so it says nothing."
        mine, asked = self._letters(line), self._letters(self.target)
        reminder = f"The line asked for is written in {_listing(asked)}."
        if repeated := next((f.label for f in self.premises if self._restates(line, f.claim)), ""):
            return f"It only repeats {'a premise' if repeated.startswith('(0.') else repeated}. {reminder}"
        if strays := {x: name for x, name in mine.items() if x not in asked}:
            return f"It still holds {_listing(strays)}. {reminder}"
        if mine.keys() == asked.keys():
            return "It has the right symbols. Bring it into the form that the exercise describes."
        return reminder

    def _wrong_terms(self, line: Claim) -> str:
        """Where no one change puts a line right: which of its terms are not those of the line asked for."""
        mine, asked = self._letters(line), self._letters(self.target)
        if strays := {x: name for x, name in mine.items() if x not in asked}:
            stems = {re.sub(r"\d", "", x.name) for x in asked.keys() - mine.keys()}
            if all(re.sub(r"\d", "", x.name) in stems for x in strays):
                return f"An index is wrong, at {_listing(strays)}. Check which view each symbol belongs to."
            return f"The line asked for holds no {_listing(strays)}. It is written in {_listing(asked)}."
        if asked.keys() - mine.keys():
            return f"Something is missing: the line asked for is written in {_listing(asked)}."
        with suppress(Misfit, Unreadable, Unsupported):
            kernel, line = Trusting(self.setting.definitions), fit(line, self.above)
            line, target = map(Naming(self.setting.definitions), (line, self.target))
            words = {word for _, word in kernel.expand(line.gap).terms}
            for form in (target.gap, make("transpose", target.gap)):
                wanted = kernel.expand(form).terms
                if words == {word for _, word in wanted}:
                    return "The matrices are right, but more than one number factor, power or sign is wrong."
                if words & {word for _, word in wanted}:
                    return (
                        "One term has the right matrices. In another, check order, transposes and inverses."
                    )
        return "It has the right symbols. Check their order, transposes and inverses."

    def _why_false(self, line: Claim, finding: Finding) -> str:
        cause = self._listed_mistake(line)
        if finding.status == "false" and finding.explanation:
            cause = cause or "Your line needs a divisor, inverse or root that may not exist. Do without it."
        if not cause and (slip := find_slip(line, self.setting, self.above)):
            cause = slip.sentence
        cause = cause or self._wrong_terms(line)
        if finding.status == "shape":
            return f"{cause}\n\nIts shapes don't fit. {finding.explanation}".strip()
        line = fit(line, self.above)
        evidence = self.setting.counterexample(line, finding)
        return f"{cause}\n\nHere is a counterexample. {evidence}".strip()


def _symbols_outside_gradients(node: Node) -> Iterator[sp.Expr]:
    if node.op == "symbol":
        yield node.value
    for arg in node.args if node.op != "gradient" else ():
        yield from _symbols_outside_gradients(arg)


def _listing(symbols: Mapping[sp.Expr, sp.Expr]) -> str:
    return ", ".join(f"${tex(x)}$" for x in sorted(symbols.values(), key=str))
