"""Turn what a user passes into clean values, or say what is wrong with it and how to put it right."""

import warnings
from collections.abc import Collection, Hashable
from inspect import currentframe
from itertools import takewhile
from numbers import Integral
from traceback import walk_stack

import numpy as np
from numpy.typing import ArrayLike

# These leave room in float64 for sums of the values, and for weights that undo them.
SMALLEST, LARGEST = 1e-280, 1e280


def as_views(X1: ArrayLike, X2: ArrayLike, min_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Return both views as real matrices, D1 × n and D2 × n. An array of numbers is not read or copied."""
    warn_if_reordered(X1, X2)
    X1, X2 = _as_view(X1, view=1), _as_view(X2, view=2)
    (D1, n1), (D2, n2) = X1.shape, X2.shape
    if n1 != n2:
        cure = "transpose both: X1.T, X2.T" if D1 == D2 else "transpose it"
        raise ValueError(
            f"X1 (view 1) has {n1} samples and X2 (view 2) has {n2}, but they must describe the same ones, "
            f"one a column. If a view has its samples in rows, {cure}."
        )
    if n1 < min_samples:
        raise ValueError(
            "X1 (view 1) and X2 (view 2) have only one sample, and a correlation needs more. "
            "If the samples are in rows, transpose both: X1.T, X2.T."
        )
    return X1, X2


def variable_labels(X: object) -> tuple[Hashable, ...]:
    """Return the row labels of a DataFrame, and none for anything else."""
    axes = getattr(X, "axes", [])
    return tuple(axes[0]) if len(axes) == 2 else ()


def are_reordered(first: Collection[Hashable], second: Collection[Hashable]) -> bool:
    """Whether these are the same labels in another order."""
    return len(first) == len(second) and list(first) != list(second) and set(first) == set(second)


def warn_if_reordered(first: object, second: object, axis: int = -1) -> None:
    """Warn if two DataFrames or Series have the same sample labels, along `axis`, in another order."""
    axes1, axes2 = getattr(first, "axes", None), getattr(second, "axes", None)
    if axes1 and axes2 and not axes1[axis].equals(axes2[axis]) and are_reordered(axes1[axis], axes2[axis]):
        warn(
            "Two inputs have the same sample labels in another order, but samples are paired by position. "
            "To pair them by label, call sort_index() on both tables while their samples are in rows. "
            "If the shuffle is meant, drop the labels with to_numpy()."
        )


def warn(message: str) -> None:
    """Warn at the line that called the package, however deep the cause was found."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    ours = list(takewhile(lambda module: module.startswith("cca_lesson."), modules))
    warnings.warn(message, stacklevel=len(ours) + 1)


def finite_sizes(X: np.ndarray, view: int) -> np.ndarray:
    """Return each variable's largest absolute value, with shape (D,). Refuse NaN and infinity."""
    size: np.ndarray = np.maximum(X.max(axis=1).astype(float), -X.min(axis=1).astype(float))
    if not np.isfinite(size).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        cause = "a missing value (NaN)" if np.isnan(X[row, column]) else "an infinite value (infinity)"
        raise ValueError(
            f"X{view} (view {view}) has {cause} in row {row}, column {column}. "
            "Replace it, or drop that sample from both views."
        )
    return size


def check_unmasked(values: object, name: str) -> None:
    """Refuse masked values, as a conversion would drop the mask and use the values under it."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(map(np.ma.is_masked, filter(np.ma.isMaskedArray, parts))):
        raise ValueError(f"{name} has masked values. Fill them in, or drop those samples from both views.")


def moderate_sizes(X: np.ndarray, view: int) -> np.ndarray:
    """Do as `finite_sizes` does, and refuse a variable so large or so small that a fit would overflow."""
    size = finite_sizes(X, view)
    extreme = np.flatnonzero((size > LARGEST) | ((size > 0) & (size < SMALLEST)))
    if extreme.size:
        raise ValueError(
            f"X{view} (view {view}) has values of size {size[extreme[0]]:.0e} in row {extreme[0]}, "
            f"outside {SMALLEST:.0e} to {LARGEST:.0e}. Change that variable's units."
        )
    return size


def check_variance(rank: int, view: int) -> None:
    """Refuse a view in which nothing varies."""
    if rank == 0:
        raise ValueError(
            f"X{view} (view {view}) has no variance: every variable is constant, up to rounding. "
            "Give it a variable that differs between samples."
        )


def check_ridge_scale(sd: np.ndarray, ridge: float, view: int) -> None:
    """Refuse a ridge so far above the view's variances that the objective would underflow to 0."""
    if ridge and sd.max() < 1e-100 * np.sqrt(ridge):
        raise ValueError(
            f"ridge={ridge:g} is over 1e200 times every variance in X{view} (view {view}). "
            "Standardise the variables first."
        )


def as_ridges(ridge: ArrayLike) -> tuple[float, float]:
    """Return one ridge for each view."""
    if type(ridge) is float and 0 <= ridge < np.inf:
        return ridge, ridge
    problem = f"ridge must be a finite number of at least 0, or a pair of them, one a view; got {ridge!r}."
    try:
        pair = np.broadcast_to(ridge, 2)
    except ValueError:
        raise ValueError(problem) from None
    if np.shape(ridge) == (1,) or pair.dtype.kind not in "iuf" or not np.all((pair >= 0) & (pair < np.inf)):
        raise ValueError(problem)
    return float(pair[0]), float(pair[1])


def as_pair_count(d: int | None, sizes: tuple[int, int], ranks: tuple[int, int]) -> int:
    """Return the number of pairs to keep, given each view's number of variables and its rank."""
    rank = min(ranks)
    if d is None:
        return rank
    if isinstance(d, bool) or not isinstance(d, Integral) or not 1 <= int(d) <= min(sizes):
        raise ValueError(f"d must be an integer from 1 to {rank}, or None for every pair; got {d!r}.")
    if d > rank:
        view = ranks.index(rank) + 1
        raise ValueError(
            f"d={d} is too many pairs: X{view} (view {view}) has rank {rank} once centred, as it has "
            f"constant or redundant variables, or too few samples. Choose d from 1 to {rank}."
        )
    return int(d)


def warn_if_forced(n: int, ranks: tuple[int, int], ridges: tuple[float, float]) -> None:
    """Warn where the sizes alone guarantee a correlation of 1."""
    unpenalised = [view for view in (1, 2) if ridges[view - 1] == 0]
    if len(unpenalised) == 2 and sum(ranks) > n - 1:
        cause = f"the views' ranks, {ranks[0]} and {ranks[1]}, add up to more than n − 1 = {n - 1}"
    elif len(unpenalised) == 1 and ranks[unpenalised[0] - 1] == n - 1:
        cause = f"view {unpenalised[0]} has rank n − 1 = {n - 1} and no ridge, so it can match anything"
    else:
        return
    warn(
        f"Correlations of 1 are forced, whatever the data: {cause}. Use more samples, fewer variables, or "
        "ridge > 0 in both views. If you have swapped samples and variables, transpose both views."
    )


def _as_view(values: ArrayLike, view: int) -> np.ndarray:
    name = f"X{view} (view {view})"
    check_unmasked(values, name)
    try:
        X = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length. Give every variable every sample.") from None
    if X.ndim not in (1, 2):
        raise ValueError(
            f"{name} has {X.ndim} dimensions (type {type(values).__name__}). "
            "Pass a dense D × n array, or a 1-D array for one variable."
        )
    if X.size == 0:
        raise ValueError(f"{name} is empty, with shape {X.shape}. It needs variables and samples.")
    return np.atleast_2d(_as_reals(X, name))


def _as_reals(X: np.ndarray, name: str) -> np.ndarray:
    if np.can_cast(X.dtype, float):
        return X
    # A table with columns of several types arrives as an array of objects.
    types = set(map(type, X.flat)) if X.dtype == object else {X.dtype.type}
    if any(issubclass(kind, str | bytes) for kind in types):
        raise ValueError(f"{name} holds text. Convert it to numbers, or leave that variable out.")
    if any(issubclass(kind, complex | np.complexfloating) for kind in types):
        raise ValueError(
            f"{name} holds complex numbers. Pass real and imaginary parts as separate variables."
        )
    problem = f"{name} holds values that are missing or not real numbers. Convert them, or leave them out."
    if X.dtype.kind not in "biufO":
        raise ValueError(problem)
    try:
        return X.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(problem) from error
