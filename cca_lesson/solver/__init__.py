"""CCA on NumPy and SciPy alone. ``plain.py`` is the version to read, and `fit` gives its answer sooner."""

from cca_lesson.solver.fitting import fit
from cca_lesson.solver.result import CCAResult

__all__ = ["CCAResult", "fit"]
