"""LaTeX for a tree, just as it was written."""

import re

import sympy as sp

from cca_lesson.proof.bridge import to_tree
from cca_lesson.proof.kernel.tree import Claim, Misfit, Node, is_number, shape

RELATIONS = {"=": "=", "≤": r"\le", "≥": r"\ge", "<": "<", ">": ">"}
ROW_WIDTH = 26  # In letters: what JupyterLab shows in a window of 900 pixels, beside its file browser.
_LOOSE = ("sum", "minus")
_TIGHT = ("symbol", "identity", "zero", "trace", "norm", "mean")


def tex(expression: sp.Basic) -> str:
    """LaTeX for a SymPy expression."""
    return latex(to_tree(sp.sympify(expression, strict=True)))


def pieces(*claims: Claim) -> list[str]:
    """LaTeX for a claim or a chain of claims, cut before each relation and each term."""
    left, relation, right = claims[0]
    if relation == "invertible":
        if is_number(left) or right.op != "zero":
            return [rf"{latex(left)} \ne {latex(right)}"]
        return [rf"{latex(left)} \text{{ has an inverse}}"]
    cut = _terms(left)
    for claim in claims:
        first, *rest = _terms(claim.right)
        cut += [f"{RELATIONS[claim.relation]} {first}", *rest]
    return cut


def formula(*claims: Claim) -> str:
    """LaTeX for a claim, or for a chain in which each claim starts where the last one ended."""
    return " ".join(pieces(*claims))


def inline(cut: list[str]) -> str:
    """Pieces as Markdown that a narrow window can wrap."""
    return " ".join(f"${'{}' * (row[0] in '+-=<>' and i > 0)}{row}$" for i, row in enumerate(_rows(cut)))


def display(cut: list[str]) -> str:
    """Pieces as one formula, on several rows if a narrow window would cut it off."""
    rows = _rows(cut)
    if len(rows) == 1:
        return rows[0]
    return r"\begin{aligned} & " + r" \\ & \quad {} ".join(rows) + r" \end{aligned}"


def _rows(cut: list[str]) -> list[str]:
    """The pieces of a long formula, gathered into rows. It breaks at a relation first."""
    if _width(" ".join(cut)) <= ROW_WIDTH:
        return [" ".join(cut)]
    relation = next((i for i, x in enumerate(cut) if i and x.split()[0] in RELATIONS.values()), 0)
    if relation and _width(" ".join(cut[:relation])) > ROW_WIDTH / 3:
        return _rows(cut[:relation]) + _rows(cut[relation:])
    fitting = [i for i in range(1, len(cut) + 1) if _width(" ".join(cut[:i])) <= ROW_WIDTH]
    end = max([1 + bool(relation), *fitting])
    return [" ".join(cut[:end]), *(_rows(cut[end:]) if cut[end:] else [])]


def _width(text: str) -> float:
    """Roughly how many letters wide some LaTeX is. A fraction is counted as if it were flat."""
    scripts = sum(len(script) for script in re.findall(r"_\{(\w*)\}", text))
    text = re.sub(r"[_^]\{[^{}]*\}|\\(left|right|frac|operatorname|mathrm|mathbf|text|bar|hat)", "", text)
    letters = len(re.sub(r"[\s{}]", "", re.sub(r"\\[a-zA-Z]+", "x", text)))
    return letters + 0.6 * scripts + len(re.findall("[-+=]", text))


def _terms(node: Node) -> list[str]:
    if node.op != "sum":
        return [latex(node)]
    first, *rest = (latex(t) if t.op == "minus" else f"+ {_bracketed(t, t.op == 'sum')}" for t in node.args)
    return [first.removeprefix("+ "), *rest]


def explain(misfit: Misfit) -> str:
    """A sentence in Markdown on shapes that don't fit."""
    return misfit.sentence.format(*(f"${latex(part)}$" for part in misfit.parts))


def latex(node: Node) -> str:
    """LaTeX for a tree."""
    args = node.args
    match node.op:
        case "symbol" | "number" | "other":
            return str(sp.latex(node.value))
        case "identity":
            return "I"
        case "zero":
            return "0"
        case "sum":
            return " ".join(_terms(node))
        case "minus":
            return f"- {_bracketed(args[0], args[0].op in _LOOSE)}"
        case "product":
            return " ".join(_factor(factor, args[:i], args[i + 1 :]) for i, factor in enumerate(args))
        case "fraction":
            return rf"\frac{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "power" if node.value == sp.S.Half and args[0].op != "norm":
            return rf"\sqrt{{{latex(args[0])}}}"
        case "power" | "transpose":
            base = latex(args[0])
            is_raised = args[0].op == "symbol" and "^" in base
            is_tight = (args[0].op in _TIGHT or base.isdigit()) and not is_raised
            return f"{_bracketed(args[0], not is_tight)}^{{{'T' if node.value is None else node.value}}}"
        case "trace":
            return rf"\operatorname{{tr}}{_bracketed(args[0], True)}"
        case "norm":
            return rf"\left\lVert {latex(args[0])} \right\rVert"
        case "mean":
            return rf"E\left[{latex(args[0])}\right]"
        case "gradient" if args[0].op == "symbol":
            return rf"\frac{{\partial {latex(args[0])}}}{{\partial {latex(args[1])}}}"
        case "gradient":
            return rf"\frac{{\partial}}{{\partial {latex(args[1])}}}\left[{latex(args[0])}\right]"
    return rf"\sum_{{k=1}}^{{{sp.latex(shape(args[1])[0])}}} {latex(args[0])}"


def _factor(node: Node, before: tuple[Node, ...], after: tuple[Node, ...]) -> str:
    is_open = node.op == "basis_sum" and bool(after)
    text = _bracketed(node, is_open or node.op in (*_LOOSE, "product"))
    follows_number = bool(before) and before[-1].op == "number"
    looks_like_number = text[0].isdigit() or (follows_number and text.startswith(r"\frac"))
    return rf"\cdot {text}" if before and looks_like_number else text


def _bracketed(node: Node, brackets: bool) -> str:
    return rf"\left({latex(node)}\right)" if brackets else latex(node)
