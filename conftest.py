"""Sets up the tests' kernels, and has nbval run every cell of a lesson a second time."""

import os

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

# The tests run in two processes at once, so neither they nor their kernels should start more threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without cached bytecode, each notebook's kernel takes several times as long to start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# nbval would count a library's new deprecation notice as a changed output. That is no fault of a learner's
# set-up, so their kernels don't show it. `.ci/run` sets this variable itself, and so does fail.
os.environ.setdefault("PYTHONWARNINGS", "ignore::DeprecationWarning,ignore::FutureWarning")

LESSON = "notebooks/[0-9][0-9]_*.ipynb"


class CellAgain(IPyNbCell):
    """A cell's second run in the same kernel. It must give the stored text, and the first run's pictures."""

    def __init__(self, name, parent, first):
        super().__init__(name, parent, first.cell_num, first.cell, first.options)
        self.first = first

    def runtest(self):
        super().runtest()
        # Stored pixels depend on the machine that drew them, so nbval compares none.
        if pictures(self) != pictures(self.first):
            self.raise_cell_error("The picture differs from the first run's")

    def reportinfo(self):
        return self.path, 0, self.nodeid


def pictures(cell):
    return [output.data["image/png"] for output in cell.test_outputs if "image/png" in output.get("data", {})]


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Add the second runs last cell first, so that each meets whatever the cells below it left behind."""
    report = yield
    if isinstance(collector, IPyNbFile) and collector.path.match(LESSON):
        report.result += [
            CellAgain.from_parent(collector, name=f"{cell.name} again", first=cell)
            for cell in reversed(report.result)
        ]
    return report
