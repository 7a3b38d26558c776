"""Finds a learner's answer, and watches their cells so that it is the one that a fresh run would give."""

import ast
import dis
import re
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from types import FunctionType, TracebackType
from typing import Any

import sympy as sp

from cca_lesson.classroom.feedback import Unanswered, quote

POWER_ADVICE = "In Python a power is written with `**`, not `^`."
BRACKET_ADVICE = "A divisor of several terms needs brackets, as in `/ (n - 1)`."
SCALAR_ADVICE = "SymPy can't build that. To make a 1×1 product a number, use scalar()."
UNBRACKETED_DIVISOR = re.compile(r"/ *(?:s\.)?n *[-+] *1\b")


class Stale(Exception):
    """A variable holds something, but not what its cell now says."""


def variables() -> dict[str, Any]:
    """A notebook's variables, which live in __main__."""
    return vars(sys.modules["__main__"])


def is_blank(answer: Any) -> bool:
    """Whether an answer is still as a sheet leaves it."""
    if isinstance(answer, str):
        return all(row.partition("#")[0].strip() in ("", "...", "…") for row in answer.splitlines())
    if isinstance(answer, tuple | list):
        return any(part is ... for part in answer)
    return answer is None or answer is ...


def _is_stub(answer: Any) -> bool:
    """Whether a function does nothing but return None."""
    idle = ("RESUME", "NOP", "RETURN_VALUE")
    return isinstance(answer, FunctionType) and all(
        step.opname in idle or (step.opname.endswith("CONST") and step.argval is None)
        for step in dis.get_instructions(answer)
    )


@dataclass
class Watch:
    """What the cells that have run did to each variable.

    `untouched` holds the sources of a blank sheet's answer cells. `cells` has the id of the cell that last
    set each variable, where the editor sends ids, and `statements` the statement that did it.
    """

    untouched: set[str] = field(default_factory=set)
    cells: dict[str, str | None] = field(default_factory=dict)
    statements: dict[str, ast.stmt] = field(default_factory=dict)
    stale: dict[str, str] = field(default_factory=dict)
    _old_values: dict[str, Any] = field(default_factory=dict)

    def attach(self) -> None:
        """Start watching, if this is IPython."""
        self._shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if self._shell:
            self._shell.events.register("pre_run_cell", self._before_cell)
            self._shell.events.register("post_run_cell", self._after_cell)
            if not self._shell.custom_exceptions:
                self._shell.set_custom_exc((TypeError, sp.ShapeError, NotImplementedError), _show_briefly)

    def answer(self, name: str) -> Any:
        """The value of the learner's variable. Raises `Unanswered` or `Stale` if there is none to mark."""
        if name in self.stale:
            raise Stale(self.stale[name])
        answered = {key: x for key, x in variables().items() if not is_blank(x) and not _is_stub(x)}
        if name in answered:
            return answered[name]
        others = {key.lower(): key for key in answered}
        if near := get_close_matches(name.lower(), others, n=1, cutoff=0.8):
            raise Unanswered(f"If {quote(others[near[0]])} is your answer, rename it `{name}`.")
        if _is_stub(variables().get(name)):
            raise Unanswered(f"`{name}` returns nothing. It needs a `return`.")
        raise Unanswered(f"Give `{name}` its answer, in a code cell that runs before the check.")

    def equation(self, name: str, answer: Any) -> Any:
        """The two sides as they were typed, where `==` or `Eq` has made a bare True or False of them."""
        if isinstance(answer, bool | sp.logic.boolalg.BooleanAtom):
            match getattr(self.statements.get(name), "value", None):
                case ast.Compare(left, [ast.Eq()], [right]) | ast.Call(
                    ast.Name("Eq") | ast.Attribute(attr="Eq"), [left, right]
                ):
                    sides = (compile(ast.Expression(side), "<answer>", "eval") for side in (left, right))
                    return tuple(eval(side, variables()) for side in sides)
        return answer

    def advice(self, name: str) -> str:
        """What the way that a wrong answer was typed may explain."""
        statement = self.statements.get(name, ast.Pass())
        if any(isinstance(part, ast.BitXor) for part in ast.walk(statement)):
            return POWER_ADVICE
        return BRACKET_ADVICE if UNBRACKETED_DIVISOR.search(ast.unparse(statement)) else ""

    def _before_cell(self, info: Any) -> None:
        self._old_values = dict(variables())
        deleted = getattr(self._shell, "parent_header", {}).get("metadata", {}).get("deletedCells") or ()
        for name in (name for name, cell in self.cells.items() if cell and cell in deleted):
            self.stale[name] = f"The cell that set `{name}` has been deleted. Run your answer's cell again."

    def _after_cell(self, result: Any) -> None:
        if result is None or result.info is None:
            return
        source, cell = result.info.raw_cell, result.info.cell_id
        error = result.error_before_exec or result.error_in_exec
        done, undone = self._bindings(source, result.error_in_exec)
        if result.error_before_exec:
            done, undone = {}, {*done, *undone}
        for name in {name for name, old in self.cells.items() if cell and old == cell} - {*done, *undone}:
            if error:
                undone.add(name)
            else:
                self.stale[name] = f"Its cell no longer sets `{name}`. Check how the name is spelt there."
        last = max(done.values(), key=lambda statement: statement.lineno, default=None)
        for name, statement in done.items():
            old, new = self._old_values.get(name), variables().get(name)
            is_empty = new is ... or (isinstance(new, tuple) and is_blank(new)) or _is_stub(new)
            is_untouched = source.strip() in self.untouched and statement is last
            if name in undone and is_empty:
                self.cells[name] = cell
            elif (is_empty or is_untouched) and self._is_answered_elsewhere(name, cell):
                variables()[name] = old  # An untouched answer cell leaves an answer from another cell alone.
            else:
                self.cells[name], self.statements[name] = cell, statement
                self.stale.pop(name, None)
                undone.discard(name)
        for name in undone:
            if cell is None or not self._is_answered_elsewhere(name, cell):
                cause = quote(f"{type(error).__name__}: {getattr(error, 'msg', None) or error}")
                self.stale[name] = (
                    f"The cell that sets `{name}` failed: {cause}. Correct it, and run it again."
                )
        self._old_values = {}

    def _is_answered_elsewhere(self, name: str, cell: str | None) -> bool:
        is_elsewhere = name in self.cells and (cell is None or self.cells[name] != cell)
        return is_elsewhere and name not in self.stale and not is_blank(self._old_values.get(name))

    def _bindings(self, source: str, error: BaseException | None) -> tuple[dict[str, ast.stmt], set[str]]:
        """The variables that a cell has set, each with its statement, and those that it did not get to."""
        try:
            statements = ast.parse(self._shell.transform_cell(source.lstrip("\n"))).body
        except (SyntaxError, ValueError, RecursionError):
            heads = re.findall(r"^(?:def\s+(\w+)|([\w, ]+)=)", source, flags=re.M)
            return {}, {name for head in heads for name in re.findall(r"\w+", " ".join(head))}
        stop = float("inf")
        if error:
            places = traceback.walk_tb(error.__traceback__)
            stop = next((line for frame, line in places if frame.f_globals is variables()), 0)
        done: dict[str, ast.stmt] = {}
        undone: set[str] = set()
        for statement in statements:
            if (statement.end_lineno or 0) < stop:
                done |= dict.fromkeys(_names_set_by(statement), statement)
            else:
                undone.update(_names_set_by(statement))
        return done, undone


def _names_set_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _names_set_by(child)


def last_own_line(trace: TracebackType | None, home: object) -> str:
    """The innermost line of a traceback that ran among the variables `home`, and so is the learner's own."""
    own = [place for place in traceback.walk_tb(trace) if place[0].f_globals is home]
    return "".join(frame.line or "" for frame in traceback.StackSummary.extract(own[-1:]))


def _show_briefly(shell: Any, kind: type, error: Any, trace: TracebackType, tb_offset: Any = None) -> None:
    """Show a slip in writing a formula as one sentence. SymPy's traceback would tell the learner nothing."""
    typed = last_own_line(trace, variables())
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(trace)]
    is_formula = modules[-1].startswith(("sympy.", "cca_lesson.proof."))
    sentence = ""
    if re.search(r"for \^|bitwise_xor", str(error)):
        sentence = POWER_ADVICE
    elif typed and is_formula and not any(name.startswith("cca_lesson.classroom.") for name in modules):
        said = " ".join(str(error).split()) or SCALAR_ADVICE
        sentence = f"{said.rstrip('.')}." + f" {BRACKET_ADVICE}" * bool(UNBRACKETED_DIVISOR.search(typed))
    if sentence:
        error._render_traceback_ = lambda: [f"In `{typed}`: {sentence}"]
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
