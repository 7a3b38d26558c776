"""Checks matrix algebra, for all dimensions at once. It knows nothing of CCA.

A claim is first tried on examples, which can refute it. Then a search looks for a proof, and `kernel` checks
it. Only the kernel can say "proved". SymPy's `simplify`, `diff` and `ask` never see a matrix symbol: they
give wrong answers on some of them.

Read it in this order:

1. What a proof is: `kernel` (`tree`, `algebra`, `calculus`, `rules`).
2. How one is found: `prover`, `tactics`, `search`, `squares`.
3. How a claim is refuted: `example`, `sampling`. `judge` puts proving and refuting together.
4. How text becomes a claim: `spelling`, `reading`, `declaring`.
5. The board: `blackboard`, `work`, `magic`.
6. What it says: `typeset`, `reasons`, `slips`, `carrying`, `restating`.
7. Numbered steps: `theory`, `chapter`, `step`, `checking`, `verdict`, `combination`, `folding`.
8. Claims written in SymPy: `notation`, `bridge`.
"""

from cca_lesson.proof import magic
from cca_lesson.proof.blackboard import board
from cca_lesson.proof.chapter import Chapter
from cca_lesson.proof.folding import fold
from cca_lesson.proof.notation import BasisSum, E, Gradient, Letter, Random, Symmetric, scalar
from cca_lesson.proof.step import Step
from cca_lesson.proof.theory import Theory
from cca_lesson.proof.typeset import tex
from cca_lesson.proof.verdict import Verdict

__all__ = [
    "BasisSum",
    "Chapter",
    "E",
    "Gradient",
    "Letter",
    "Random",
    "Step",
    "Symmetric",
    "Theory",
    "Verdict",
    "board",
    "fold",
    "scalar",
    "tex",
]

magic.register()
