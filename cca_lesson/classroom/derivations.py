"""Marks a derivation of several lines: is each right, is any a leap, and how far do they get?"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cca_lesson.classroom.feedback import Fault, quote
from cca_lesson.derivation.examples import theory
from cca_lesson.proof import Chapter, Step
from cca_lesson.proof.blackboard import Board
from cca_lesson.proof.kernel.algebra import Polynomial
from cca_lesson.proof.kernel.rules import Kernel, Proof
from cca_lesson.proof.kernel.tree import Claim, Node, Unsupported, parts, symbols_in
from cca_lesson.proof.prover import QUICK, THOROUGH, Fact, Prover
from cca_lesson.proof.reading import fit, read
from cca_lesson.proof.spelling import Unreadable, restore_backslashes
from cca_lesson.proof.typeset import inline
from cca_lesson.proof.work import Line

SECONDS = 20  # The count of rows ends a search long before this, and so marks don't depend on the machine.
MOST = 0.8  # The largest share of the points for a derivation that is not finished.
FAR = 4  # How many lines are taken to be missing where the search finds no way.
OWN_GIVEN = (
    "An answer may assume nothing beyond what the exercise gives. Write a plain line, and it will be judged."
)


class Proved(NamedTuple):
    """A proof as the prover finds it, and the kernel in whose letters it is written."""

    proof: Proof
    sources: tuple[Fact | None, ...]
    uses: tuple[Fact, ...]
    kernel: Kernel


class _Leap(Line):
    """The reason for a leap would tell the line between, so it is not shown."""

    def _repr_markdown_(self) -> str:
        return f"{self.number}. {inline(list(self.pieces))} &emsp; ↷ That is true, but show a line between."


class SetBoard(Board):
    """A board with the course's symbols and an exercise's premises, to which an answer may add none."""

    def __init__(self, given: Sequence[Step], start: str) -> None:
        super().__init__(list(given) or [Chapter(theory, 0, {}).state("", why="")])
        self.entries = self.entries[: len(given)]
        self.proofs: dict[Fact, Proved] = {}  # The learner's proved lines.
        self.numbers: dict[Fact, int] = {}
        self.joined: set[Fact] = set()  # Those of them that join the ends of a chain.
        self._is_set = False
        if faults := [line for line in self.write(start).lines if line.status != "proved"]:
            raise ValueError(f"The exercise's own `start` fails at {faults[0].text!r}. {faults[0].reason}")
        self._is_set = True

    def read(self, text: str) -> list[Claim]:
        """The claims of one statement, as they are written."""
        return read(" ".join(restore_backslashes(text).split()), self.scope.names, self.scope.definitions)

    def prove(self, claim: Claim, among: Sequence[Fact], budgets: Sequence[int] = QUICK) -> Proved | None:
        prover = self.setting.prover
        if claim.relation != "=":  # A kernel can't set a known inequality aside, so it would prove itself.
            known = [f for f in self.setting.facts if f in among or (f.assumed and f.claim.relation != "=")]
            prover = Prover(self.setting.definitions, known)
        prover.start_clock(SECONDS)
        with suppress(Unsupported):
            if found := prover.prove(claim, budgets, among):
                return Proved(*found, prover.kernel)
        return None

    def _statement(self, keyword: str, body: str) -> None:
        if self._is_set and keyword == "given":
            raise Unreadable(OWN_GIVEN)
        self._used_before = set(self.scope.used)
        if keyword != "goal" or not self._is_set:
            super()._statement(keyword, body)

    def _assume(self, claims: list[Claim], label: str) -> None:
        # A `let` can assume too, if it calls a symbol of the exercise positive, symmetric or invertible.
        new = [claim for claim in claims if claim not in (fact.claim for fact in self._facts)]
        if self._is_set and self._used_before.intersection(symbols_in([claim.gap for claim in new], {})):
            raise Unreadable(OWN_GIVEN)
        super()._assume(new, label)

    def _judge(self, written: Claim, text: str, in_chain: bool) -> None:
        earlier = list(self._facts)
        super()._judge(written, text, in_chain)
        line = self.entries[-1]
        if self._is_set and isinstance(line, Line) and line.status == "proved":
            fact, used = self._facts[-1], [f for f in earlier if f.label in line.uses]
            found = self.prove(fact.claim, used, THOROUGH) or self.prove(fact.claim, earlier, THOROUGH)
            self.numbers[fact] = line.number
            if found:
                self.proofs[fact] = found

    def _join(self) -> Fact | None:
        earlier = list(self._facts)
        fact = super()._join()
        if fact and self._is_set:
            links = [link for link in earlier if link.claim in (claim for claim, _ in self._chains[-1])]
            self.numbers[fact] = self._lines
            self.joined.add(fact)
            if found := self.prove(fact.claim, links):
                self.proofs[fact] = found
        return fact

    def aim_at(self, goals: Iterable[str]) -> list[Claim]:
        """Set the goals. Their symbols can no longer be given another meaning."""
        self._goals = [restore_backslashes(goal) for goal in goals]
        try:
            claims = [fit(claim) for goal in self._goals for claim in self.read(goal)]
        except ValueError as error:
            raise ValueError(f"The exercise's own goal can't be read. {error}") from None
        self.scope.use(*(claim.gap for claim in claims))
        return claims

    def states(self, goal: Claim) -> bool:
        """Whether a proved line or chain is the goal, rearranged at most."""
        return any(self.setting.restates(claim, goal) for claim in self._results())


def fault_in_derivation(
    answer: object, goals: Sequence[str], given: Sequence[Step], start: str, longest: int
) -> Fault | None:
    """What keeps a derivation from full marks, with the share that it has earned."""
    if isinstance(answer, list | tuple) and all(isinstance(row, str) for row in answer):
        answer = "\n".join(answer)
    if not isinstance(answer, str):
        return Fault(
            f"Write the derivation as text, one equation to a line, not as {quote(type(answer).__name__)}."
        )
    board = SetBoard(given, start)
    claims = board.aim_at(goals)
    work = board.write(answer)
    leaps = [
        line
        for line in board.numbers
        if line not in board.joined
        and (_is_leap(board, line, longest) or _skips_gradient(board, line, claims))
    ]
    wrong = [line.number for line in work.lines if line.status != "proved"]
    if work.reached and not leaps and not wrong:
        return None
    leaping = [board.numbers[fact] for fact in leaps]
    entries = tuple(
        _Leap(**vars(entry)) if isinstance(entry, Line) and entry.number in leaping else entry
        for entry in work.entries
    )
    if wrong:
        lead = f"Look at line {wrong[0]}."
    elif leaps:
        lead = f"Line {leaping[0]} is true, but show a line between."
    else:
        lead = (
            "Every line is right, but the goal is not reached." if work.lines else "There is no equation yet."
        )
    share = sum(_progress(board, goal, leaps, longest) for goal in claims) / len(claims)
    shown = replace(work, entries=entries, outcome=work.outcome if not work.reached else "")
    return Fault(f"{lead}\n\n{shown._repr_markdown_()}", min(share, MOST))


def _rows(found: Proved) -> int:
    """How often a proof calls on an earlier equation."""
    return sum(source is not None for source in found.sources)


def _builds_on_own(board: SetBoard, claim: Claim, found: Proved, longest: int) -> bool:
    """Whether a proof is short, once we don't count putting the learner's own results straight in.

    A result is put straight in if it shares a term with the line. One more may be worked on.
    """
    kernel, premises = found.kernel, [f for f in board.setting.facts if f not in board.numbers]
    terms, given, worked_on = kernel.expand(claim.gap).terms.keys(), 0, 0
    for row, source in zip(found.proof.rows, found.sources, strict=True):
        if source in board.numbers and not any(
            board.setting.restates(source.claim, p.claim) for p in premises
        ):
            worked_on += terms.isdisjoint(kernel.apply(row).terms)
        else:
            given += source is not None
    return given <= longest and worked_on <= 1


def _shows_its_squares(board: SetBoard, line: Fact, found: Proved) -> bool:
    """Whether each sum that the proof of an inequality squares is squared in the line, or above it.

    Finding that square is the work of such a proof, however few equations it calls on.
    """
    kernel, facts = found.kernel, board.setting.facts
    sides = [side for fact in facts[: facts.index(line) + 1] for side in fact.claim[::2]]

    def is_written(square: Polynomial) -> bool:
        for part in (x for side in sides for x in parts(side) if x.op in ("product", "power", "trace")):
            with suppress(Unsupported):
                terms = kernel.expand(part).terms
                ratios = {terms.get(term, 0) / size for term, size in square.terms.items()}
                if len(ratios) == 1 and 0 not in ratios:
                    return True
        return False

    squares = [(weight, kernel.square(base)) for weight, base in found.proof.squares if len(base.terms) > 1]
    return all(is_written(x) or is_written(kernel.multiply(weight, x)) for weight, x in squares)


def _is_leap(board: SetBoard, line: Fact, longest: int) -> bool:
    if line not in board.proofs:
        return True

    def is_short(claim: Claim, found: Proved | None) -> bool:
        if found is None or not _shows_its_squares(board, line, found):
            return False
        return _rows(found) <= longest or _builds_on_own(board, claim, found, longest)

    if is_short(line.claim, board.proofs[line]):
        return False
    facts = board.setting.facts
    earlier = facts[: facts.index(line)]
    own = [fact for fact in earlier if fact in board.numbers][-3:]
    premises = [fact for fact in earlier if fact not in board.numbers]
    # The first proof need not be the shortest.
    for among in [earlier, own, *([fact, *premises] for fact in own), *([f] for f in earlier)]:
        found = board.prove(line.claim, among, QUICK[:1])
        if found and is_short(line.claim, found):
            board.proofs[line] = found
            return False
    # A line that repeats a side of the line above is the next link of a chain, and counts as that.
    for above in (fact.claim for fact in own[-1:] if fact.claim.relation == "="):
        for kept, other in (above[::2], above[::-2]):
            if kept in line.claim[::2]:
                link = Claim(*(other if part == kept else part for part in line.claim))  # type: ignore[arg-type]
                if is_short(link, board.prove(link, earlier)):
                    return False
    return True


def _skips_gradient(board: SetBoard, line: Fact, goals: Sequence[Claim]) -> bool:
    """Whether a goal is solved for straight from a gradient, before any line has worked one out."""

    def has_gradient(fact: Fact) -> bool:
        uses = board.proofs[fact].uses if fact in board.proofs else ()
        return bool(_gradients(*(x.claim.gap for x in (fact, *uses))))

    return (
        line is next(filter(has_gradient, board.numbers), None)
        and _effort(board.proofs[line]) > _rows(board.proofs[line])
        and any(board.setting.restates(line.claim, goal) for goal in goals)
    )


def _effort(found: Proved) -> int:
    """The rows of a proof, and the matrices that they are multiplied by."""
    rows = [row for row, source in zip(found.proof.rows, found.sources, strict=True) if source]
    factors = [factor for row in rows for _, factor in row.moves if factor is not None]
    return len(rows) + sum(max((len(word) for _, word in factor.terms), default=0) for factor in factors)


def _progress(board: SetBoard, goal: Claim, leaps: Sequence[Fact], longest: int) -> float:
    """The learner's lines on the way to a goal, as a share of those and the lines that are still missing."""
    facts = board.setting.facts
    premises = [fact for fact in facts if fact not in board.numbers]
    fresh = [
        line
        for line in board.numbers
        if not any(board.setting.restates(line.claim, fact.claim) for fact in facts[: facts.index(line)])
    ]
    direct = board.prove(goal, premises)
    slopes = _worked_out(fresh, [goal, *(fact.claim for fact in (direct.uses if direct else premises))])

    def share(lines: list[Fact]) -> float:
        found = board.prove(goal, [*premises, *lines])
        is_detour = found and direct and _effort(found) > _effort(direct)
        used = found.uses if found and not is_detour else ()
        way = [x for x in lines if x in slopes or x in used or board.setting.restates(x.claim, goal)]
        for line in way:
            uses = board.proofs[line].uses if line in board.proofs else ()
            way += [fact for fact in uses if fact in board.numbers and fact not in way]
        steps = [line for line in way if line in lines and line not in (*leaps, *board.joined)]
        # A goal that is copied out earns nothing, even if it follows from another that was copied.
        is_copied = any(line in leaps for line in way) and all(
            board.setting.restates(x.claim, goal) for x in steps
        )
        done = 0 if is_copied else len(steps)
        gaps = [board.proofs.get(line) for line in way if line in leaps]
        gaps += [] if lines == fresh and board.states(goal) else [found]
        missing = sum(max(math.ceil(_rows(gap) / longest), 1) if gap else FAR for gap in gaps)
        return done / (done + missing) if done else 0

    best = 0.0
    for count in range(len(fresh), 0, -1):  # One more right line must not lower the marks.
        if best < min(MOST, count / (count + 1)):
            best = max(best, share(fresh[:count]))
    return best


def _worked_out(lines: Sequence[Fact], needed: Sequence[Claim]) -> list[Fact]:
    """The first line to work out each gradient that is needed. That takes no earlier equation."""
    firsts: dict[Node, Fact] = {}
    wanted = _gradients(*(claim.gap for claim in needed))
    for line in lines:
        if not all(map(_gradients, line.claim[::2])):
            firsts = dict.fromkeys(_gradients(line.claim.gap) & wanted, line) | firsts
    return list(firsts.values())


def _gradients(*trees: Node) -> set[Node]:
    return {part for tree in trees for part in parts(tree) if part.op == "gradient"}
