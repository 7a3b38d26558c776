"""The board: judges a derivation that is typed as on paper, line by line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations_with_replacement, takewhile

import sympy as sp

from cca_lesson.proof.carrying import origins
from cca_lesson.proof.declaring import Scope
from cca_lesson.proof.judge import Finding, Setting
from cca_lesson.proof.kernel.tree import Claim, Misfit, Node, number, symbols_in
from cca_lesson.proof.prover import QUICK, Fact
from cca_lesson.proof.reading import MAX_LENGTH, fit, links, names_of, parse
from cca_lesson.proof.reasons import listing, reason
from cca_lesson.proof.slips import find_slip
from cca_lesson.proof.spelling import Unreadable, code, restore_backslashes, statements
from cca_lesson.proof.step import Step, facts_of
from cca_lesson.proof.typeset import RELATIONS, explain, inline, latex, pieces
from cca_lesson.proof.work import Line, LineStatus, Work

MAX_LINES = 200
FAILED = "The checker itself failed on this line"
_SEPARATORS = r"[=≤≥<>,;]+|\\[lg]e"  # A chain counts as one line for each of its links.


def board(text: str, given: Step | Iterable[Step] = (), goal: str | None = None) -> Work:
    """Judge each line of a derivation from the givens and the lines above it.

    Parameters
    ----------
    text
        One equation or inequality to a line, or a chain of them. `let` declares or defines a symbol, `given`
        assumes something, `goal` sets a goal, and # starts a comment. Nothing in it raises an error.
    given
        Steps of the course to build on. They bring their symbols, and the assumptions that they rest on.
    goal
        The line to reach.
    """
    steps = [given] if isinstance(given, Step) else list(given)
    if not isinstance(text, str) or not all(isinstance(step, Step) for step in steps):
        raise TypeError(
            'Give the lines as one text, and `given` as a list of steps. In the text, write "given …".'
        )
    return Board(steps).write(text if goal is None else f"{text}\ngoal {restore_backslashes(goal)}")


class Board:
    """A board as it fills: what is known, and what has been said of each line."""

    def __init__(self, steps: list[Step]) -> None:
        theories = list(dict.fromkeys(step.theory for step in steps))
        if len(theories) > 1:
            raise ValueError("The given steps belong to different theories. Give steps of one.")
        self._facts = facts_of(steps)
        self._cases = theories[0].cases if steps else []
        self.scope = Scope(theories[0].names, theories[0].meanings) if steps else Scope({}, {})
        stated = [claim.gap for step in steps for claim in step.claims] + [f.claim.gap for f in self._facts]
        self.scope.names |= names_of(symbols_in(stated, self.scope.definitions))
        self.scope.use(*stated)
        self._given_definitions = dict(self.scope.definitions)
        self._setting: Setting | None = None
        self._doubtful: list[Fact] = []  # The lines that are not proved.
        self._above: list[Node] = [side for fact in self._facts for side in fact.claim.sides]
        self._last: Node | None = None  # The side that a line starting with = goes on from.
        self._chains: list[list[tuple[Claim, bool]]] = []
        self._goals: list[str] = []
        self.entries: list[Line | str] = [f"Given {step.summary}" for step in steps]

    @property
    def setting(self) -> Setting:
        if self._setting is None:
            definitions = self.scope.definitions
            own = [x for x, meaning in definitions.items() if self._given_definitions.get(x) != meaning]
            self._setting = Setting(definitions, self._facts, self._cases, own)
        return self._setting

    @property
    def _lines(self) -> int:
        return sum(isinstance(entry, Line) for entry in self.entries)

    def write(self, text: str) -> Work:
        """Judge a text, and return all that is on the board."""
        rows = restore_backslashes(text).splitlines()
        if sum(max(len(re.findall(_SEPARATORS, row)), 1) for row in rows if row.strip()) > MAX_LINES:
            self._say("…", "unreadable", f"A board may have {MAX_LINES} lines at most: split it.")
            rows = []
        for row in rows:
            for keyword, body in statements(row) if len(row) <= MAX_LENGTH else [("", row)]:
                typed = f"{keyword} {body}"
                try:
                    self._statement(keyword, body)
                except Unreadable as error:
                    self._say(typed, "unreadable", error.located_in(body))
                    self._last = None
                except Misfit as misfit:
                    self._say(typed, "shape", explain(misfit))
                except Exception as error:  # Whatever was typed, the learner keeps the verdicts on the rest.
                    self._say(typed, "unproved", f"{FAILED} ({code(type(error).__name__)}).")
        return Work(tuple(self.entries), *self._outcome())

    def _statement(self, keyword: str, body: str) -> None:
        if keyword == "goal":
            self._goals.append(body)
        elif keyword == "let":
            echo, claims = self.scope.let(body)
            self._assume(claims, f"the declaration of {echo.partition(':')[0]}")
            self.entries.append(f"Let {echo}")
        elif keyword == "given":
            for claim in self.scope.read(body):
                count = sum(isinstance(entry, str) and entry.startswith("Given (G") for entry in self.entries)
                self._assume([claim], f"(G{count + 1})")
                self.entries.append(f"Given (G{count + 1}) {inline(pieces(claim))}")
        else:
            self._chain(body)

    def _assume(self, claims: list[Claim], label: str) -> None:
        for claim in claims:
            self.scope.use(claim.gap)
            self._facts.append(Fact(claim, label, cost=1.1))
            self._above[:0] = claim.sides
        self._setting = None

    def _chain(self, body: str) -> None:
        sides, relations = parse(body, self.scope.names, self.scope.definitions)
        goes_on = len(sides) == len(relations)
        if not goes_on:
            self._chains.append([])
        elif self._last and sides:
            sides.insert(0, self._last)
        else:
            problem = "There is no readable line above for this one to go on from: give it a left side."
            raise Unreadable(problem, 0)
        self.scope.use(*sides)
        self._last = sides[-1]
        if not relations:
            self.entries.append(f"Start from ${latex(sides[0])}$")
        for i, claim in enumerate(links(sides, relations, self._above)):
            self._judge(claim, body, in_chain=goes_on or i > 0)
            self._join()

    def _join(self) -> Fact | None:
        """Know the two ends of the chain so far as one equation, as the learner does."""
        run = list(takewhile(lambda link: link[1] and link[0].relation == "=", reversed(self._chains[-1])))
        if len(run) < 2:
            return None
        claim, prover = Claim(run[-1][0].left, "=", run[0][0].right), self.setting.prover
        links = [fact for fact in self._facts if fact.claim in (link for link, _ in run)]
        prover.start_clock()
        if not prover.prove(claim, QUICK[:1], links):
            return None
        return self._build_on(claim, f"lines {self._lines - len(run) + 1}–{self._lines}", cost=0.95)

    def _build_on(self, proved: Claim, label: str, cost: float) -> Fact:
        fact = Fact(proved, label, assumed=False, cost=cost)
        self._facts.append(fact)
        self.setting.add(fact)
        return fact

    def _judge(self, written: Claim, text: str, in_chain: bool) -> None:
        setting, label = self.setting, f"line {self._lines + 1}"
        shown = tuple(pieces(written))
        if in_chain and written.relation in RELATIONS and self._chains[-1]:
            shown = tuple(pieces(written._replace(left=number(0)))[1:])
        try:
            claim = fit(written, self._above)
            finding = setting.judge(claim)
        except Misfit as misfit:
            claim, finding = written, Finding("shape", explain(misfit))
            if in_chain and self._chains[-1] and not self._fits_chain(written.left):
                self._chains[-1].append((claim, False))
                said = f"It goes on from line {self._lines}, whose shapes don't fit."
                self._say(text, "carried", said, shown)
                return
        self._chains[-1].append((claim, finding.status == "proved"))
        line = Line(self._lines + 1, text, shown, finding.status, finding.explanation)
        if finding.status == "proved" and finding.found:
            found = setting.prover.simplest(claim, finding.found)
            said = reason(claim, found, setting.prover, in_chain)
            line = replace(line, reason=said, uses=tuple(dict.fromkeys(fact.label for fact in found.uses)))
            self._build_on(claim, label, cost=1.0)
        else:
            line = self._explained(line, written, claim, finding, in_chain)
            if finding.status != "shape":
                self._doubtful.append(Fact(claim, label, cost=0.5))
        self.entries.append(line)
        self._above[:0] = written.right, written.left

    def _is_right_again(self, claim: Claim) -> bool:
        """Whether a chain that went wrong has come back to something that equals its start."""
        *before, _ = self._chains[-1]
        if not before or any(link.relation != "=" for link, _ in self._chains[-1]):
            return False
        return self.setting.judge(claim._replace(left=before[0][0].left)).status == "proved"

    def _fits_chain(self, side: Node) -> bool:
        """Whether a side that the chain has reached has the chain's shape."""
        try:
            return bool(fit(Claim(self._chains[-1][0][0].left, "=", side), self._above))
        except Misfit:
            return False

    def _explained(self, line: Line, written: Claim, claim: Claim, finding: Finding, in_chain: bool) -> Line:
        """A line that is not proved, with its slip, or with the doubtful lines that it follows from."""
        if in_chain and finding.status == "false" and self._is_right_again(claim):
            return replace(line, status="carried", reason="This side is right again. The slip is further up.")
        may_follow = self._doubtful and finding.status != "shape" and not finding.conditions
        if may_follow and (sources := listing(origins(claim, self.setting, self._doubtful))):
            follows = f"It follows from {sources}"
            if finding.status == "false":
                return replace(line, status="carried", reason=f"{follows}, so look further up.")
            return replace(line, reason=f"{follows}, but that is not proved.")
        if finding.status == "unproved":
            return line
        slip = find_slip(written, self.setting, self._above, in_chain)
        evidence = self.setting.counterexample(claim, finding) if finding.example else finding.explanation
        if slip is None:
            return replace(line, reason=evidence)
        return replace(line, slip=slip.kind, reason=f"{slip.sentence} {evidence}")

    def _say(self, text: str, status: LineStatus, said: str, shown: tuple[str, ...] = ()) -> None:
        self.entries.append(Line(self._lines + 1, text.strip(), shown, status, said))

    def _outcome(self) -> tuple[bool, str]:
        """Whether every goal is reached, and that in a sentence."""
        missed, sentences = False, []
        for text in self._goals:
            try:
                claims = self.scope.read(text)
            except (Unreadable, sp.ShapeError) as error:
                problem = explain(error) if isinstance(error, Misfit) else str(error)
                missed = True
                sentences.append(f"**The goal can't be read.** {problem}")
                continue
            reached = all(any(self.setting.restates(c, goal) for c in self._results()) for goal in claims)
            missed |= not reached
            headline = "✓ Goal reached" if reached else "Still to reach"
            sentences.append(f"**{headline}:** {inline(pieces(*claims))}")
        return bool(self._goals) and not missed, "\n\n".join(sentences)

    def _results(self) -> Iterator[Claim]:
        """Each proved line, and each claim that joins the ends of a run of proved lines in one chain."""
        for chain in reversed(self._chains):
            for first, last in combinations_with_replacement(range(len(chain)), 2):
                claims, proved = zip(*chain[first : last + 1], strict=True)
                relations = {claim.relation for claim in claims} - {"="}
                if all(proved) and (len(claims) == 1 or relations <= set("≤<") or relations <= set("≥>")):
                    yield Claim(claims[0].left, min(relations, default="="), claims[-1].right)
