"""No false line is proved. The examples would hide an unsound proof, so the prover is asked directly.

Random expressions are built twice over: as text, and as NumPy code that shares nothing with the checker. Two
that agree when every size is 1 and every number positive make a tempting line. NumPy says whether it is true.
"""

import random
from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from cca_lesson.proof import board
from cca_lesson.proof.blackboard import FAILED, Board
from cca_lesson.proof.kernel.algebra import Polynomial, single
from cca_lesson.proof.kernel.rules import Proof, Row
from cca_lesson.proof.kernel.tree import Unsupported
from cca_lesson.proof.reading import fit, read

PREMISES = """
    let A: n×n invertible
    let B, Q: n×n
    let S: n×n symmetric
    let x, y: n×1
    let k: positive
    let t, λ: number
    given Q'Q = I, A x = λ x, S + k I invertible
"""
LEAVES = {"matrix": ["A", "B", "Q", "S"], "column": ["x", "y"], "number": ["k", "t", "λ"]}


def world(n, seed, special=False):
    """Values that meet the premises. In a special world all else that may vanish does."""
    rng = np.random.default_rng(seed)
    A, B, S = rng.normal(size=(3, n, n))
    x, y = rng.normal(size=(2, n, 1))
    k, t, lam = rng.uniform(1, 2, size=(3, 1, 1)) * np.array([1, -1, -1])[:, None, None]
    if n == 1:
        A, B, S, x, y, t, lam = map(abs, (A, B, S, x, y, t, lam))
    A = A + (lam * x - A @ x) @ x.T / (x.T @ x)
    values = {"A": A, "B": B, "S": S + S.T, "Q": np.linalg.qr(B)[0], "x": x, "y": y, "k": k, "t": t, "λ": lam}
    return values | ({name: 0 * values[name] for name in "BSxyt"} if special else {})


def gradient(f, name, values):
    slopes = np.zeros_like(values[name])
    for index in np.ndindex(slopes.shape):
        nudge = np.zeros_like(slopes)
        nudge[index] = 1e-5
        ends = [f(values | {name: values[name] + sign * nudge}) for sign in (1, -1)]
        slopes[index] = (ends[0] - ends[1]).item() / 2e-5
    return slopes


RULES = {
    "matrix": [
        ("{} {}", "matrix matrix", np.matmul),
        ("{} {}", "number matrix", np.multiply),
        ("({} + {})", "matrix matrix", np.add),
        ("({} + {} I)", "matrix number", lambda a, c: a + c * np.eye(len(a))),
        ("({})'", "matrix", np.transpose),
        ("({})^-1", "matrix", np.linalg.inv),
        ("{} ({})'", "column column", lambda a, b: a @ b.T),
    ],
    "column": [("{} {}", "matrix column", np.matmul), ("{} {}", "number column", np.multiply)],
    "number": [
        ("(({})' {})", "column column", lambda a, b: a.T @ b),
        ("tr({})", "matrix", lambda a: np.trace(a).reshape(1, 1)),
        ("({} - {})", "number number", np.subtract),
        ("({} {})", "number number", np.multiply),
        ("({} / ({}))", "number number", np.divide),
        ("sqrt({})", "number", np.sqrt),
        ("({})²", "number", np.square),
    ],
}


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.2:
        name = rng.choice(LEAVES[kind])
        return name, lambda values: values[name]
    if kind != "number" and depth > 1 and rng.random() < 0.15:
        name, (text, f) = {"matrix": "A", "column": "x"}[kind], expression(rng, "number", depth)
        return f"grad({text}, {name})", lambda values: gradient(f, name, values)
    form, kinds, rule = rng.choice(RULES[kind])
    texts, codes = zip(*(expression(rng, part, depth - 1) for part in kinds.split()), strict=True)
    return form.format(*texts), lambda values: rule(*(code(values) for code in codes))


def value(code, values):
    with np.errstate(all="raise"), suppress(FloatingPointError, np.linalg.LinAlgError):
        return code(values)
    return np.nan


def tempting_lines(seed, count):
    """Lines, each with whether it holds in every world."""
    rng, careless = random.Random(seed), world(1, seed)
    worlds = [careless, world(3, seed), world(2, seed + 1), world(3, seed, special=True)]
    alike = defaultdict(dict)
    for _ in range(count * 12):
        kind = rng.choice(list(LEAVES))
        text, code = expression(rng, kind, rng.choice([1, 2, 2, 3]))
        if np.isfinite(number := np.sum(value(code, careless))) and abs(number) > 1e-6:
            alike[kind, f"{abs(number):.5e}"][text] = code
    groups = [(kind, list(group.items())) for (kind, _), group in alike.items() if len(group) > 1]
    for kind, group in rng.choices(groups, k=count):
        (left, f), (right, g) = rng.sample(group, 2)
        relation = rng.choice("==≥>" if kind == "number" else "=")
        pairs = [(value(f, values), value(g, values)) for values in worlds]
        tests = {
            "=": lambda a, b: np.allclose(a, b, 1e-4, 1e-5),
            "≥": lambda a, b: a >= b - 1e-5,
            ">": np.greater,
        }
        yield f"{left} {relation} {right}", all(np.all(tests[relation](*pair)) for pair in pairs)


@pytest.fixture
def written():
    written = Board([])
    written.write(PREMISES)
    return written


def claim_on(written, text):
    return fit(*read(text, written.scope.names, written.scope.definitions))


@pytest.mark.parametrize("seed", range(2))
def test_no_false_line_is_proved_and_most_true_ones_are(written, seed):
    proved = defaultdict(list)
    for text, is_true in tempting_lines(seed, 250):
        written.setting.prover.start_clock()
        found = None
        with suppress(Unsupported):
            found = written.setting.prover.prove(claim_on(written, text), budgets=[40])
        assert is_true or not found, text
        proved[is_true].append(bool(found))
    assert min(len(proved[True]), len(proved[False])) > 50
    assert np.mean(proved[True]) > 0.8


def test_the_kernel_refuses_a_wrong_or_ill_formed_proof(written):
    kernel = written.setting.prover.kernel

    def term(text):
        return kernel.expand(claim_on(written, f"{text} = 0").left)

    ((t, _),), _ = next(iter(term("t").terms))
    kernel.assume(claim_on(written, "t y = 0"))
    divided = Row(len(kernel.equations) - 1, (("left", single((((t, -1),), ""))),))
    assert kernel.apply(divided) == term("y")
    assert not kernel.proves(claim_on(written, "y = 0"), Proof((divided,)))
    assert not kernel.proves(claim_on(written, "t = 0"), Proof(rest=term("t")))
    assert not kernel.proves(claim_on(written, "t ≥ 0"), Proof(rest=term("t")))
    assert not kernel.proves(claim_on(written, "t² > 0"), Proof(rest=term("t²")))
    assert not kernel.proves(claim_on(written, "B invertible"), Proof(rest=term("B")))
    nothing = Polynomial(term("k").shape, dict.fromkeys(term("k").terms, Fraction(0)))
    assert not kernel.proves(claim_on(written, "k - k ≠ 0"), Proof(rest=nothing))
    negative = single(coefficient=Fraction(-1))
    assert not kernel.proves(claim_on(written, "-x'x ≥ 0"), Proof(squares=((negative, term("x")),)))
    assert kernel.proves(claim_on(written, "k x'x ≥ 0"), Proof(squares=((term("k"), term("x")),)))


def test_the_kernel_imports_nothing_from_outside_itself():
    sources = [
        path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].glob("*/proof/kernel/*.py")
    ]
    imports = [line for source in sources for line in source.splitlines() if "cca_lesson" in line]
    assert imports
    assert all("cca_lesson.proof.kernel" in line for line in imports)


@pytest.mark.parametrize("seed", range(2))
def test_garbled_lines_raise_nothing(seed):
    rng = random.Random(seed)
    noise = [*"'()=+-/^0I∇∂‖,_\\{}<.: ", "^-1", "tr", "let ", "given ", "goal ", "\n", "sqrt", "^0", "E("]
    lines = []
    for text, _ in tempting_lines(seed, 40):
        at = rng.randrange(len(text))
        lines += board(f"{PREMISES}{text[:at]}{rng.choice(noise)}{text[at + rng.randrange(3) :]}").lines
    assert [line.text for line in lines if FAILED in line.reason] == []
    assert {"unreadable", "false", "shape"} <= {line.status for line in lines}
