"""The verdict on a single claim, given in SymPy or as text."""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp
from sympy.core.function import AppliedUndef

from cca_lesson.proof.bridge import claim_of
from cca_lesson.proof.judge import Finding, Setting, has_fixed_size
from cca_lesson.proof.kernel.tree import Claim, Misfit, symbols_in
from cca_lesson.proof.notation import Careful
from cca_lesson.proof.reading import fit, names_of, read
from cca_lesson.proof.reasons import reason
from cca_lesson.proof.spelling import Unreadable, code, restore_backslashes
from cca_lesson.proof.typeset import explain, formula
from cca_lesson.proof.verdict import Strength, Verdict, weakest


def verdict_on(claim: Claim, finding: Finding, setting: Setting) -> Verdict:
    """A finding in words, with its strength or its counterexample."""
    if finding.conditions and finding.found and not finding.found.uses:
        # A line such as A⁻¹A = I says only that the inverse exists. An example without one refutes that.
        finding = next(filter(None, (setting.meaningless_on(e, claim) for e in setting.supplied)), finding)
    if finding.status == "proved" and finding.found:
        signs = [fact for fact in setting.facts if fact.claim.relation != "="]
        strengths = [fact.strength for fact in (*finding.found.uses, *signs)]
        strength = weakest("fixed size" if has_fixed_size(claim) else "all dimensions", *strengths)
        return Verdict(
            "proved",
            strength,
            explanation=reason(claim, setting.prover.simplest(claim, finding.found), setting.prover),
        )
    if finding.status == "false" and finding.example:
        values = setting.values(
            finding.example, [claim.gap, *(premise.gap for premise in setting.premises)], deep=True
        )
        return Verdict("false", counterexample=values, explanation=setting.counterexample(claim, finding))
    return Verdict(finding.status, explanation=finding.explanation)


def check_text(text: str, setting: Setting, names: Mapping[str, sp.Expr]) -> Verdict:
    """The verdict on a statement in the board's notation: on its first claim that is not proved, if any."""
    known = symbols_in([*(fact.claim.gap for fact in setting.facts)], setting.definitions)
    try:
        written = read(
            restore_backslashes(text),
            names_of([*setting.definitions, *known]) | dict(names),
            setting.definitions,
        )
        verdicts = [verdict_on(claim, setting.judge(claim), setting) for claim in map(fit, written)]
    except Unreadable as error:
        return Verdict("unreadable", explanation=str(error))
    except Misfit as misfit:
        return Verdict("shape", explanation=explain(misfit))
    return next((verdict for verdict in verdicts if not verdict), verdicts[-1])


def check_sides(lhs: sp.Expr, rhs: sp.Expr, setting: Setting) -> Verdict:
    """The verdict on an equation that Python has built, and that SymPy may have simplified on the way."""
    if unknown := lhs.atoms(AppliedUndef) | rhs.atoms(AppliedUndef):
        return Verdict("unreadable", explanation=f"{code(str(unknown.pop().func))} is not a known function.")
    if isinstance(lhs, sp.MatrixBase) or isinstance(rhs, sp.MatrixBase):
        return _check_entries(lhs, rhs, setting)
    claim = claim_of(lhs, rhs)
    verdict = verdict_on(claim, setting.judge(claim), setting)
    if verdict and claim.left == claim.right:
        note = f"The line that the checker was given is ${formula(claim)}$: Python had simplified it already."
        if all(
            (x.is_number or getattr(x, "is_ZeroMatrix", False)) and not isinstance(x, Careful)
            for x in (lhs, rhs)
        ):
            return Verdict("unproved", explanation=f"{note} To have your own line checked, give it as text.")
        return replace(verdict, explanation=note)
    known = symbols_in([fact.claim.gap for fact in setting.facts], setting.definitions) + list(
        setting.definitions
    )
    twins = [x for x in symbols_in([claim.gap], {}) if x not in known and x.name in {y.name for y in known}]
    if twins and not verdict:
        advice = "Use the one that the steps use, or give the line as text."
        return Verdict(
            "unproved", explanation=f"There are two symbols called ${sp.latex(twins[0])}$. {advice}"
        )
    return verdict


def _check_entries(lhs: sp.Expr, rhs: sp.Expr, setting: Setting) -> Verdict:
    claim = claim_of(lhs, rhs)
    whole = verdict_on(claim, setting.judge(claim), setting)
    if whole.status != "unproved" or any(
        x.is_Matrix and not isinstance(x, sp.MatrixBase) for x in (lhs, rhs)
    ):
        return whole
    size = max(len(side) for side in (lhs, rhs) if side.is_Matrix)
    left, right = (list(side) if side.is_Matrix else [side] * size for side in (lhs, rhs))
    verdicts = [verdict_on(c, setting.judge(c), setting) for c in map(claim_of, left, right)]
    limit: Strength = "fixed size" if lhs.free_symbols or rhs.free_symbols else "example"
    strength = weakest(limit, *(verdict.strength for verdict in verdicts))
    return Verdict("proved", strength) if strength else whole
