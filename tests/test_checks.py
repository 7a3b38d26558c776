"""The general kinds of check, apart from any one exercise."""

import base64
import sys
import warnings
from types import ModuleType

import numpy as np
import pytest
import sympy as sp

from cca_lesson.classroom import check
from cca_lesson.derivation import correlation, lagrangian, objective, scalar
from cca_lesson.derivation import symbols as s

x = sp.Symbol("x", real=True)


@pytest.fixture
def learner(monkeypatch):
    module = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", module)
    return module


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (sp.Rational(3, 4), 0.75),
        (sp.Matrix([[1], [2]]), [1, 2]),
        (np.array([1 + 0j, 2]), sp.Matrix([[1, 2]])),
        (" Saddle", "saddle"),
        ([0.25, 0.75], {0.75, 0.25}),
        ([2, [1, 0]], (2, np.array([1, 0]))),
        (0.5 * sp.Symbol("x") * (sp.Symbol("x") + 2), x**2 / 2 + x),
    ],
    ids=str,
)
def test_the_form_of_an_answer_does_not_matter(answer, expected):
    assert check.close(answer, expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (0, 1e-9),
        (np.nan, 1),
        (1, [1, 1]),
        ([1, 1], {1, 2}),
        (1 + 1j, 1),
        (x, 1),
        (1, x),
        ({}, 1),
        (None, 0),
        ("12", (1, 2)),
    ],
    ids=str,
)
def test_a_different_answer_is_not_close(answer, expected):
    assert not check.close(answer, expected)


def test_a_pair_may_flip_both_its_signs_but_not_one():
    pair = ([1, 2], [3, 4, 5])
    assert check.close_up_to_sign(([-1, -2], [-3, -4, -5]), pair)
    assert not check.close_up_to_sign(([-1, -2], [3, 4, 5]), pair)


def test_the_plain_text_of_feedback_is_its_points(learner):
    assert "not answered yet" in check.value("answer", 2, points=3).message
    for learner.answer, points in [(..., "0"), (1, "0"), (2, "3")]:
        assert repr(check.value("answer", 2, points=3)) == points


CASES = {"a ramp": (np.arange(6.0).reshape(2, 3),), "ones": (np.ones((3, 4)),)}


def mark_sums():
    return check.function("sums", CASES, points=1, reference=lambda X: X.sum(axis=1))


def test_a_memorised_result_fails(learner):
    learner.sums = lambda X: [3, 12]
    assert "Tried on ones" in mark_sums().message


def test_an_exception_is_shown_as_the_learners_briefly_and_inertly(learner):
    def sums(X):
        raise KeyError("`<script>" * 500)

    learner.sums = sums
    message = mark_sums().message
    assert message.startswith("✗ **Not yet.** Your code raised `KeyError")
    assert len(message) < 500
    assert message.count("`") == 4


def test_a_function_that_warns_or_changes_its_input_is_still_right(learner, capsys):
    def sums(X):
        warnings.warn("careful", stacklevel=1)
        print("careful", file=sys.stderr)
        X[:, 0] = X.sum(axis=1)
        return X[:, 0]

    learner.sums = sums
    assert mark_sums().points == 1
    assert capsys.readouterr().err == ""


def test_a_function_for_samples_in_rows_is_told_so(learner):
    learner.sums = lambda X: X.sum(axis=0)
    assert "samples in rows" in mark_sums().message


CROSS = s.w1.T * s.S12 * s.w2


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ((2 * s.lam1, CROSS), "Correct"),
        ((scalar(CROSS) - 2 * s.lam1, 0), "Correct"),
        ([s.w2.T * s.S21 * s.w1 / 2, s.lam1], "Correct"),
        (sp.Eq(0.5 * scalar(CROSS), s.lam1), "Correct"),
        ((0, 0), "true, but not the line asked for"),
        ((CROSS, CROSS), "true, but not the line asked for"),
        ((s.S12 * s.w2, 2 * s.lam1 * s.S11 * s.w1), "true, but not the line asked for"),
        ((CROSS, 2 * s.lam1 * s.w1.T * s.S11 * s.w1), "not the line asked for"),
        ((CROSS, s.lam1), "A factor.\n\nHere is a counterexample. The premises allow"),
        ((CROSS, 3 * s.lam1), r"\frac{9}{8}"),
        ((s.w1 * s.S12 * s.w2, s.lam1), "shapes"),
        (False, "as a pair"),
        ("w1.T * S12 * w2 = 2 * lam1", "Correct"),
        ((CROSS, ...), "not answered yet"),
    ],
    ids=str,
)
def test_a_line_is_marked_against_its_target(learner, line, phrase):
    learner.line = line
    by = s.w1.T * lagrangian.stationary_1 + 2 * s.lam1 * objective.constraint_1
    feedback = check.line(
        "line", (CROSS, 2 * s.lam1), by=by, points=1, mistakes={"A factor.": (CROSS, s.lam1)}
    )
    assert phrase in feedback.message
    assert feedback.points == (phrase == "Correct")


def test_a_line_may_be_multiplied_through_by_a_positive_root(learner):
    step = correlation.correlation_in_matrices
    learner.line = CROSS, s.r * sp.sqrt(scalar(s.w1.T * s.S11 * s.w1) * scalar(s.w2.T * s.S22 * s.w2))
    assert check.line("line", (step.lhs, step.rhs), given=[step], points=1).points == 1


def test_weights_are_not_taken_for_a_view_when_samples_are_in_rows(learner):
    learner.project = lambda X, W: X @ W
    cases = {"one": (np.arange(10.0).reshape(2, 5), np.array([[1, 2], [3, 4]]))}
    assert (
        "samples in rows"
        in check.function("project", cases, points=1, reference=lambda X, W: W.T @ X).message
    )


def test_a_target_that_does_not_follow_is_the_authors_error(learner):
    learner.line = CROSS, 2 * s.lam1
    with pytest.raises(ValueError, match="own target"):
        check.line("line", (CROSS, 2 * s.lam1), points=1)


def test_a_sealed_check_keeps_its_variables_apart_from_the_learners(learner):
    learner.answer, learner.check = 2, "mine"
    source = "from cca_lesson.classroom import check\nsecret = 2\ncheck.value('answer', secret, points=1)"
    assert check.sealed(base64.b64encode(source.encode()).decode()).points == 1
    assert learner.check == "mine"
    assert not hasattr(learner, "secret")
