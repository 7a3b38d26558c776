"""Marks a derivation of several lines: is each right, is any a leap, and how far do they get?"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from cca_lesson.classroom.feedback import Fault, quote
from cca_lesson.derivation.examples import theory
from cca_lesson.proof import Chapter, Step
from cca_lesson.proof.blackboard import Board
from cca_lesson.proof.kernel.algebra import Polynomial
from cca_lesson.proof.kernel.tree import Claim, Node, Unsupported, parts, symbols_in
from cca_lesson.proof.prover import QUICK, THOROUGH, Fact, Found, Prover
from cca_lesson.proof.reading import fit, read
from cca_lesson.proof.spelling import Unreadable, restore_backslashes
from cca_lesson.proof.typeset import inline
from cca_lesson.proof.work import Line

SEARCH_SECONDS = 20  # The count of rows ends a search long before this, so marks don't depend on the machine.
MAX_SHARE_IF_UNFINISHED = 0.8
LINES_IF_NO_PROOF = 4  # How many are taken to be missing where the search finds no way.
NO_ASSUMING = (
    "An answer may assume nothing beyond what the exercise gives. Write a plain line, and it will be judged."
)


class _Leap(Line):
    """The reason for a leap would tell the line between, so it is not shown."""

    def _repr_markdown_(self) -> str:
        return f"{self.number}. {inline(list(self.pieces))} &emsp; ↷ That is true, but show a line between."


class ExerciseBoard(Board):
    """A board with the course's symbols and an exercise's premises, to which an answer may add none."""

    def __init__(self, given: Sequence[Step], start: str) -> None:
        super().__init__(list(given) or [Chapter(theory, 0, {}).state("", why="")])
        self.entries = self.entries[: len(given)]
        self.numbers: dict[Fact, int] = {}  # The learner's proved lines, each with its number.
        self.proofs: dict[Fact, Found] = {}
        self.joined: set[Fact] = set()  # Those of them that join the ends of a chain.
        self._is_learners_turn = False
        if faults := [line for line in self.write(start).lines if line.status != "proved"]:
            raise ValueError(f"The exercise's own `start` fails at {faults[0].text!r}. {faults[0].reason}")
        self._is_learners_turn = True
        self._given_definitions, self._setting = dict(self.scope.definitions), None

    @property
    def premises(self) -> list[Fact]:
        return [fact for fact in self.setting.facts if fact not in self.numbers]

    def above(self, line: Fact) -> list[Fact]:
        """The premises and proved lines that come before a line."""
        return self.setting.facts[: self.setting.facts.index(line)]

    def repeats(self, line: Fact, others: Iterable[Fact]) -> bool:
        """Whether a line is one of the others, rearranged at most."""
        return any(self.setting.restates(line.claim, other.claim) for other in others)

    def read(self, text: str) -> list[Claim]:
        """The claims of one statement, as they are written."""
        return read(" ".join(restore_backslashes(text).split()), self.scope.names, self.scope.definitions)

    def prove(self, claim: Claim, among: Sequence[Fact], budgets: Sequence[int] = QUICK) -> Found | None:
        prover = self.setting.prover
        if claim.relation != "=":  # A kernel can't set a known inequality aside, so it would prove itself.
            known = [f for f in self.setting.facts if f in among or (f.assumed and f.claim.relation != "=")]
            prover = Prover(self.setting.definitions, known)
        prover.start_clock(SEARCH_SECONDS)
        with suppress(Unsupported):
            return prover.prove(claim, budgets, among)
        return None

    def _statement(self, keyword: str, body: str) -> None:
        if self._is_learners_turn and keyword == "given":
            raise Unreadable(NO_ASSUMING)
        self._used_before = set(self.scope.used)
        if keyword != "goal" or not self._is_learners_turn:
            super()._statement(keyword, body)

    def _assume(self, claims: list[Claim], label: str) -> None:
        # A `let` can assume too, if it calls a symbol of the exercise positive, symmetric or invertible.
        new = [claim for claim in claims if claim not in (fact.claim for fact in self._facts)]
        restricted = symbols_in([claim.gap for claim in new], {})
        if self._is_learners_turn and self._used_before.intersection(restricted):
            raise Unreadable(NO_ASSUMING)
        super()._assume(new, label)

    def _judge(self, written: Claim, text: str, in_chain: bool) -> None:
        earlier = list(self._facts)
        super()._judge(written, text, in_chain)
        line = self.entries[-1]
        if self._is_learners_turn and isinstance(line, Line) and line.status == "proved":
            fact, used = self._facts[-1], [f for f in earlier if f.label in line.uses]
            found = self.prove(fact.claim, used, THOROUGH) or self.prove(fact.claim, earlier, THOROUGH)
            self.numbers[fact] = line.number
            if found:
                self.proofs[fact] = found

    def _join(self) -> Fact | None:
        earlier = list(self._facts)
        fact = super()._join()
        if fact and self._is_learners_turn:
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


def as_text(answer: object) -> str | None:
    """A derivation as one text. It may have come as a list of lines."""
    if isinstance(answer, list | tuple) and all(isinstance(row, str) for row in answer):
        return "\n".join(answer)
    return answer if isinstance(answer, str) else None


def fault_in_derivation(
    answer: object, goals: Sequence[str], given: Sequence[Step], start: str, longest: int
) -> Fault | None:
    """What keeps a derivation from full marks, with the share that it has earned."""
    if (text := as_text(answer)) is None:
        kind = quote(type(answer).__name__)
        return Fault(f"Write the derivation as text, one equation to a line, not as {kind}.")
    board = ExerciseBoard(given, start)
    claims = board.aim_at(goals)
    work = board.write(text)
    written = [line for line in board.numbers if line not in board.joined]
    leaps = [x for x in written if _is_leap(board, x, longest) or _skips_gradient(board, x, claims)]
    wrong = [line.number for line in work.lines if line.status != "proved"]
    if work.reached and not leaps and not wrong:
        return None
    leaping = [board.numbers[fact] for fact in leaps]
    entries = [_Leap(**vars(x)) if isinstance(x, Line) and x.number in leaping else x for x in work.entries]
    if wrong:
        lead = f"Look at line {wrong[0]}."
    elif leaps:
        lead = f"Line {leaping[0]} is true, but show a line between."
    elif work.lines:
        lead = "Every line is right, but the goal is not reached."
    else:
        lead = "There is no equation yet."
    share = sum(_progress(board, goal, leaps, longest) for goal in claims) / len(claims)
    shown = replace(work, entries=tuple(entries), outcome=work.outcome if not work.reached else "")
    return Fault(f"{lead}\n\n{shown._repr_markdown_()}", min(share, MAX_SHARE_IF_UNFINISHED))


def _citations(found: Found) -> int:
    """How often a proof calls on an earlier equation."""
    return sum(source is not None for source in found.sources)


def _builds_on_own(board: ExerciseBoard, claim: Claim, found: Found, longest: int) -> bool:
    """Whether a proof is short, once we don't count putting the learner's own results straight in.

    A result is put straight in if it shares a term with the line. One more may be worked on. A gradient
    counts twice: it must be worked out before it is used.
    """
    kernel = found.kernel
    terms, given, worked_on = kernel.expand(claim.gap).terms.keys(), 0, 0
    for row, source in zip(found.proof.rows, found.sources, strict=True):
        if source in board.numbers and not board.repeats(source, board.premises):
            worked_on += terms.isdisjoint(kernel.apply(row).terms)
        elif source:
            given += 1 + bool(_gradients(source.claim.gap))
    return given <= longest and worked_on <= 1


def _shows_its_squares(board: ExerciseBoard, line: Fact, found: Found) -> bool:
    """Whether each sum that the proof of an inequality squares is squared in the line, or above it.

    Finding that square is the work of such a proof, however few equations it calls on.
    """
    kernel = found.kernel
    sides = [side for fact in [*board.above(line), line] for side in fact.claim.sides]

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


def _is_leap(board: ExerciseBoard, line: Fact, longest: int) -> bool:
    if line not in board.proofs:
        return True

    def is_short(claim: Claim, found: Found | None) -> bool:
        if found is None or not _shows_its_squares(board, line, found):
            return False
        return _citations(found) <= longest or _builds_on_own(board, claim, found, longest)

    if is_short(line.claim, board.proofs[line]):
        return False
    earlier = board.above(line)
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
        for kept, other in (above.sides, above.sides[::-1]):
            if kept in line.claim.sides:
                left, right = (other if side == kept else side for side in line.claim.sides)
                link = Claim(left, line.claim.relation, right)
                if is_short(link, board.prove(link, earlier)):
                    return False
    return True


def _skips_gradient(board: ExerciseBoard, line: Fact, goals: Sequence[Claim]) -> bool:
    """Whether a goal is solved for straight from a gradient, before any line has worked one out."""

    def has_gradient(fact: Fact) -> bool:
        uses = board.proofs[fact].uses if fact in board.proofs else ()
        return bool(_gradients(*(x.claim.gap for x in (fact, *uses))))

    return (
        line is next(filter(has_gradient, board.numbers), None)
        and _effort(board.proofs[line]) > _citations(board.proofs[line])
        and any(board.setting.restates(line.claim, goal) for goal in goals)
    )


def _effort(found: Found) -> int:
    """The rows of a proof, and the matrices that they are multiplied by."""
    rows = [row for row, source in zip(found.proof.rows, found.sources, strict=True) if source]
    factors = [factor for row in rows for _, factor in row.moves if factor is not None]
    return len(rows) + sum(max((len(word) for _, word in factor.terms), default=0) for factor in factors)


def _progress(board: ExerciseBoard, goal: Claim, leaps: Sequence[Fact], longest: int) -> float:
    """The learner's lines on the way to a goal, as a share of those and the lines that are still missing."""
    premises = board.premises
    fresh = [line for line in board.numbers if not board.repeats(line, board.above(line))]
    direct = board.prove(goal, premises)
    needed = direct.uses if direct else premises
    gradient_lines = _first_to_work_out(fresh, [goal, *(fact.claim for fact in needed)])

    def share(lines: list[Fact]) -> float:
        found = board.prove(goal, [*premises, *lines])
        is_detour = found and direct and _effort(found) > _effort(direct)
        used = found.uses if found and not is_detour else ()
        way = [x for x in lines if x in (*gradient_lines, *used) or board.setting.restates(x.claim, goal)]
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
        missing = sum(max(math.ceil(_citations(x) / longest), 1) if x else LINES_IF_NO_PROOF for x in gaps)
        return done / (done + missing) if done else 0

    best = 0.0
    for count in range(len(fresh), 0, -1):  # One more right line must not lower the marks.
        if best < min(MAX_SHARE_IF_UNFINISHED, count / (count + 1)):
            best = max(best, share(fresh[:count]))
    return best


def _first_to_work_out(lines: Sequence[Fact], needed: Sequence[Claim]) -> list[Fact]:
    """The first line to work out each gradient that is needed. That takes no earlier equation."""
    firsts: dict[Node, Fact] = {}
    wanted = _gradients(*(claim.gap for claim in needed))
    for line in lines:
        if not all(map(_gradients, line.claim.sides)):
            firsts = dict.fromkeys(_gradients(line.claim.gap) & wanted, line) | firsts
    return list(firsts.values())


def _gradients(*trees: Node) -> set[Node]:
    return {part for tree in trees for part in parts(tree) if part.op == "gradient"}
