"""Whether a line follows rightly from a wrong one, so that its slip is further up.

With a wrong line the premises may contradict each other, and then anything follows. So gradients are left as
names, and a proof does not count if it would make some term of the line 0 as well.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from cca_lesson.proof.judge import Setting
from cca_lesson.proof.kernel.tree import Claim, Unsupported
from cca_lesson.proof.prover import QUICK, Fact, Found, Prover
from cca_lesson.proof.restating import Naming

MAX_DOUBTFUL = 8


def origins(claim: Claim, setting: Setting, doubtful: Sequence[Fact]) -> list[str]:
    """The labels of the `doubtful` lines that a claim follows from, if it does."""
    with suppress(Unsupported):
        naming = Naming(setting.definitions)
        known, wrong = (
            [replace(fact, claim=naming(fact.claim)) for fact in facts]
            for facts in (setting.facts, doubtful[-MAX_DOUBTFUL:])
        )
        prover, claim = Prover(setting.definitions, known + wrong), naming(claim)
        prover.deadline = setting.prover.deadline
        for among in [wrong[-1:], known + wrong[-1:], known + wrong][: 2 + (len(wrong) > 1)]:
            if found := prover.prove(claim, QUICK[:1], among):
                found = prover.simplest(claim, found)
                if _side_by_side(claim, found, prover) or not _collapses(claim, found, prover):
                    return [fact.label for fact in wrong if fact in found.uses]
    return []


def _side_by_side(claim: Claim, found: Found, prover: Prover) -> bool:
    """Whether one move takes a side of the wrong line to a side of the claim."""
    if len(found.sources) != 1 or found.sources[0] is None:
        return False
    kernel, moves = prover.kernel, found.proof.rows[0].moves
    moved = kernel.carry_out(moves, kernel.expand(found.sources[0].claim.left))
    return moved == kernel.expand(claim.left)


def _collapses(claim: Claim, found: Found, prover: Prover) -> bool:
    terms = [term for side in claim.sides for term in (side.args if side.op == "sum" else [side])]
    terms = [term for term in terms if prover.kernel.expand(term).terms]
    return len(terms) > 1 and any(prover.prove(Claim.about(t, "="), QUICK[:1], found.uses) for t in terms)
