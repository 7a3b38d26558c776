"""Finds examples that meet some premises, by solving them in numbers from seeded starts."""

import random
import time
from collections.abc import Iterator, Sequence

import numpy as np
import sympy as sp
from scipy.optimize import least_squares

from cca_lesson.proof.example import Example, Undefined
from cca_lesson.proof.kernel.tree import Claim, Definitions, Unsupported, is_symmetric, symbol, symbols_in

ATTEMPTS = 16
SECONDS = 0.5  # Of processor time, in all. Three times that is allowed while there is no example at all.
MAX_UNKNOWNS = 600
MARGIN = 0.02  # What must be positive or invertible stays this far from 0, so that errors don't grow.


def draw_examples(premises: Sequence[Claim], definitions: Definitions, is_needed: bool) -> Iterator[Example]:
    """Examples with small, unlike sizes. Where nothing needs solving, they are exact."""
    symbols = symbols_in([claim.gap for claim in premises], definitions)
    lengths = [size for x in symbols if x.is_Matrix for size in x.shape]
    lengths += [x for x in symbols if x.is_integer]
    sizes = sorted({size for length in lengths for size in length.free_symbols}, key=str)
    free = [x for x in symbols if x not in definitions and x not in sizes and not hasattr(x, "all_ones")]
    # The first tries leave alone what must be invertible, so that the solver does not ruin it.
    data = symbols_in([claim.gap for claim in premises if claim.relation == "invertible"], definitions)
    spent, allowed = 0.0, SECONDS * (3 if is_needed else 1)
    for seed in range(ATTEMPTS):
        start = time.thread_time()
        drawn = Example(_choose_sizes(sizes, premises, seed), definitions, seed)
        unknowns = [x for x in free if seed % 2 or x not in data]
        deadline = start + allowed - spent
        example = drawn if all(map(drawn.meets, premises)) else _solve(premises, drawn, unknowns, deadline)
        spent += time.thread_time() - start
        if example:
            allowed = SECONDS
            yield example
        if spent > allowed:
            return


def _choose_sizes(sizes: list[sp.Expr], premises: Sequence[Claim], seed: int) -> dict[sp.Expr, int]:
    """First as custom has it, with n large and d or k small. Then all alike, or in any order."""
    order = random.Random(seed).sample(sizes, len(sizes))
    if seed < 4:
        order.sort(key=lambda size: (size.name in ("n", "N")) - (size.name in ("d", "k", "r")))
    chosen = {size: 2 + (i + seed // 2 % 2) % 5 for i, size in enumerate(order)}
    if seed < 4:
        chosen |= {size: 2 * max(chosen.values()) - 1 for size in order[1:] if size.name in ("n", "N")}
    if seed % 4 == 1 and seed > 4:
        chosen = dict.fromkeys(sizes, 3)
    for left, relation, right in premises:
        is_size = right.value in chosen or right.value in range(1, 21)
        if relation == "=" and left.value in chosen and is_size:
            chosen[left.value] = chosen.get(right.value, right.value)
    return chosen


def _solve(
    premises: Sequence[Claim], base: Example, unknowns: list[sp.Expr], deadline: float
) -> Example | None:
    shapes = [base.evaluate(symbol(x)).shape for x in unknowns]
    ends = np.cumsum([0, *map(np.prod, shapes)])

    def at(point: np.ndarray) -> Example:
        values = {}
        for x, shape, first, last in zip(unknowns, shapes, ends, ends[1:], strict=False):
            value = point[..., first:last].reshape(*point.shape[:-1], *shape)
            value = (value + value.swapaxes(-1, -2)) / 2 if is_symmetric(x) else value
            sign = x.is_Symbol and (bool(x.is_nonnegative) - bool(x.is_nonpositive))
            values[x] = sign * np.abs(value) if sign else value
        return Example(base.given, base.definitions, base.seed, values)

    def errors(points: np.ndarray) -> np.ndarray:
        example, columns = at(points), []
        for claim in premises:
            if claim.relation != "invertible":
                gap = example.evaluate(claim.gap)
                if claim.relation != "=":
                    gap = np.minimum(gap - 10 * MARGIN * (claim.relation in "<>"), 0)
                columns.append(np.broadcast_to(gap, (len(points), *gap.shape[-3:])).reshape(len(points), -1))
        return np.hstack([np.zeros((len(points), 1)), *columns])

    def slopes(point: np.ndarray) -> np.ndarray:
        table = errors(point + 1e-7 * np.eye(len(point) + 1, len(point)))
        return np.transpose((table[:-1] - table[-1]) / 1e-7)

    def stop_early(intermediate_result: dict[str, float]) -> None:
        if intermediate_result["cost"] < 1e-27 or time.thread_time() > deadline:
            raise StopIteration

    if not 0 < ends[-1] <= MAX_UNKNOWNS:
        return None
    start = np.random.default_rng(base.seed).normal(size=ends[-1]) * 0.7
    try:
        limits = {"max_nfev": 60, "xtol": 1e-15, "ftol": 1e-6, "gtol": None, "callback": stop_early}
        with np.errstate(all="ignore"):
            found = at(least_squares(lambda point: errors(point[None])[0], start, slopes, **limits).x)
        kept_off = [c.gap for c in premises if c.relation in ("invertible", "<", ">")]
        kept_off += [symbol(x) for x in unknowns if x.is_Symbol and x.is_nonzero]
        distances = [np.linalg.svd(found.evaluate(gap), compute_uv=False).min() for gap in kept_off]
    except (Undefined, Unsupported, ValueError):
        return None
    return found if all(x > MARGIN for x in distances) and all(map(found.meets, premises)) else None
