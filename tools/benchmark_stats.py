"""Simulate the false alarms of the tests and the coverage of the intervals, and time a wide test."""

import argparse
import time
import tracemalloc
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from cca_lesson import stats


@dataclass(frozen=True)
class Study:
    """A made-up study. Its views share the confounders, and one pair with the correlation `rho`."""

    n: int
    variables: tuple[int, int]
    confounders: int = 0
    group_size: int = 1
    ridge: float = 0.0
    rho: float = 0.0
    pairs: int = 1
    skewed: bool = False
    sites: int = 1

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        groups = np.arange(self.n) // self.group_size

        def noise(rows: int) -> np.ndarray:
            """Half of the variance belongs to the group."""
            sample = rng.standard_exponential if self.skewed else rng.standard_normal
            own, shared = sample((rows, self.n)), sample((rows, groups[-1] + 1))
            return own + shared[:, groups] if self.group_size > 1 else own

        at_site = np.arange(self.n) % self.sites == np.arange(1, self.sites)[:, None]
        Z = np.vstack([noise(self.confounders), at_site])
        X1, X2 = map(noise, self.variables)
        X2[: self.pairs] = self.rho * X1[: self.pairs] + np.sqrt(1 - self.rho**2) * X2[: self.pairs]
        X1, X2 = (X + rng.standard_normal((len(X), len(Z))) @ Z for X in (X1, X2))
        return (
            X1,
            X2,
            {"confounders": Z if len(Z) else None, "groups": groups if self.group_size > 1 else None},
        )


NO_LINK = {
    "n = 40, 4 + 4 variables, 10 confounders": Study(40, (4, 4), confounders=10),
    "the same, skewed": Study(40, (4, 4), confounders=10, skewed=True),
    "n = 40, 4 + 4 variables, 10 sites as a confounder": Study(40, (4, 4), sites=10),
    "20 groups of 3, 4 + 4 variables": Study(60, (4, 4), group_size=3),
    "the same, and 5 confounders": Study(60, (4, 4), confounders=5, group_size=3),
    "n = 40, 300 + 10 variables, ridge 1": Study(40, (300, 10), ridge=1.0),
    "n = 40, 300 + 10 variables, ridge 1, 5 confounders": Study(40, (300, 10), confounders=5, ridge=1.0),
    "n = 30, 100 + 100 variables, ridge 1, 3 confounders": Study(30, (100, 100), confounders=3, ridge=1.0),
    "15 groups of 3, 300 + 10 variables, ridge 1": Study(45, (300, 10), group_size=3, ridge=1.0),
    "the same, and 3 confounders": Study(45, (300, 10), confounders=3, group_size=3, ridge=1.0),
}
INTERVALS = {
    "n = 40, 1 + 1 variables": Study(40, (1, 1)),
    "n = 40, 2 + 2": Study(40, (2, 2)),
    "n = 40, 5 + 5": Study(40, (5, 5)),
    "n = 40, 3 + 3, all three ρ equal": Study(40, (3, 3), pairs=3),
    "n = 40, 3 + 3, skewed": Study(40, (3, 3), skewed=True),
    "n = 200, 5 + 5": Study(200, (5, 5)),
    "20 groups of 3, 3 + 3, 3 confounders": Study(60, (3, 3), confounders=3, group_size=3),
}
TRUE_CORRELATIONS = 0.0, 0.3, 0.6, 0.9


def false_alarms(trials: int, seed: int) -> None:
    print("\n| Data with no link | Adjusted by hand, then shuffled | `permutation_test` |\n|:--|--:|--:|")
    for name, study in NO_LINK.items():
        rng, p = np.random.default_rng(seed), []
        for trial in range(trials):
            X1, X2, design = study.draw(rng)
            Z = design["confounders"]
            R1, R2 = (X if Z is None else stats.residuals(X, Z) for X in (X1, X2))
            naive = stats.permutation_test(R1, R2, 19, trial, ridge=study.ridge, progress=False)
            right = stats.permutation_test(X1, X2, 99, trial, ridge=study.ridge, progress=False, **design)
            p.append([naive.p.iloc[0], right.p.iloc[0]])
        naive_rate, rate = np.mean(np.array(p) <= 0.05, axis=0)
        print(f"| {name} | {naive_rate:.1%} | {rate:.1%} |", flush=True)


def coverage(trials: int, seed: int) -> None:
    print("\n| Coverage (mean width) |", " | ".join(f"ρ1 = {rho}" for rho in TRUE_CORRELATIONS), "|")
    print("|:--|" + "--:|" * len(TRUE_CORRELATIONS))
    for name, base in INTERVALS.items():
        cells = []
        for rho in TRUE_CORRELATIONS:
            study, rng, ends = replace(base, rho=rho), np.random.default_rng(seed), []
            for trial in range(trials):
                X1, X2, design = study.draw(rng)
                found = stats.bootstrap(X1, X2, 1, resamples=199, seed=trial, progress=False, **design)
                ends.append(found.correlations.loc[1, ["low", "high"]])
            low, high = np.array(ends).T
            cells.append(f"{np.mean((low <= rho) & (rho <= high)):.1%} ({np.mean(high - low):.2f})")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def wide_test() -> None:
    for confounders in (0, 5):
        X1, X2, design = Study(200, (5000, 50), confounders).draw(np.random.default_rng(0))
        tracemalloc.start()
        start = time.perf_counter()
        stats.permutation_test(X1, X2, ridge=1.0, progress=False, **design)
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"200 × (5,000 + 50), {confounders} confounders: {seconds:.1f} s, {peak / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["alarms", "coverage", "wide"])
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # The simulations include designs that earn a warning.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):
        if options.part == "wide":
            wide_test()
        else:
            {"alarms": false_alarms, "coverage": coverage}[options.part](options.trials, options.seed)


if __name__ == "__main__":
    main()
