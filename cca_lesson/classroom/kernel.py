"""Runs a learner's cells in a kernel, and outlives whatever they do to it."""

import os
import re
import subprocess
import time
from dataclasses import dataclass, field
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Self
from uuid import uuid4

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

STARTUP_SECONDS = 120
GRACE_SECONDS = 2
# In IPython, exit() would stop the kernel a moment later, and the next cell would get the blame.
PREAMBLE = "from sys import exit, exit as quit"


@dataclass
class Outcome:
    """What running a cell gave: its value by MIME type, and what went wrong, if anything."""

    value: dict[str, str] = field(default_factory=dict)
    error: str = ""
    stalled: bool = False  # It ran out of time, or it stopped the kernel.


class Kernel:
    """A kernel of this Python, in a scratch folder, that has run `setup`.

    If a cell kills it or can't be interrupted, a new one starts and repeats the cells that were kept.
    """

    def __init__(self, setup: str, timeout: float) -> None:
        self._setup = setup
        self._timeout = timeout
        self._history: list[str] = []

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def run(self, source: str, *, keep: bool) -> Outcome:
        """Run one cell. `keep` says whether later cells may depend on it."""
        outcome, responsive = self._execute(source, self._timeout)
        if keep and not outcome.stalled:
            self._history.append(source)
        while not responsive:
            self._stop()
            self._start()
            responsive = self._replay()
        return outcome

    def _replay(self) -> bool:
        for i, source in enumerate(self._history):
            if not self._execute(source, self._timeout)[1]:
                del self._history[i]
                return False
        return True

    def _start(self) -> None:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        # With no folders to search, "python3" is the kernel of the Python that runs the grader.
        self._manager = KernelManager(
            kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        self._manager.start_kernel(
            cwd=self._folder.name,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._client = self._manager.client()
        self._client.start_channels()
        try:
            self._client.wait_for_ready(timeout=STARTUP_SECONDS)
            if error := self._execute(f"{PREAMBLE}\n{self._setup}", STARTUP_SECONDS)[0].error:
                raise RuntimeError(f"the master's first code cell failed: {error}")
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        self._client.stop_channels()
        if self._manager.has_kernel:
            self._manager.shutdown_kernel(now=True)
        self._folder.cleanup()

    def _execute(self, source: str, timeout: float) -> tuple[Outcome, bool]:
        """The outcome of a cell, and whether the kernel still answers."""
        # With an id for each cell, as JupyterLab sends, the checks see what they saw on the learner's screen.
        content = {"code": source, "silent": False, "allow_stdin": False, "stop_on_error": False}
        message = self._client.session.msg("execute_request", content, metadata={"cellId": uuid4().hex})
        self._client.shell_channel.send(message)
        request = message["header"]["msg_id"]
        outcome = Outcome()
        if self._collect(request, outcome, timeout):
            return outcome, True
        if not self._manager.is_alive():
            return Outcome(error="it stopped the kernel", stalled=True), False
        self._manager.interrupt_kernel()
        responsive = self._collect(request, outcome, GRACE_SECONDS)
        return Outcome(error=f"it ran for more than {timeout:g} seconds", stalled=True), responsive

    def _collect(self, request: str, outcome: Outcome, seconds: float) -> bool:
        """Gather a request's output. Return whether it finished in time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                message = self._client.get_iopub_msg(timeout=0.2)
            except Empty:
                if self._manager.is_alive():
                    continue
                return False
            if message["parent_header"].get("msg_id") == request:
                match message["msg_type"], message["content"]:
                    case "execute_result", {"data": data}:
                        outcome.value = data
                    case "error", {"ename": "StdinNotImplementedError"}:
                        outcome.error = "it waits for input()"
                    case "error", {"ename": kind, "evalue": text}:
                        kind = kind.replace("_IncompleteInputError", "SyntaxError")  # Its name in Python 3.13
                        # A syntax error names a temporary file, which means nothing to the learner.
                        outcome.error = re.sub(r"\(\d+\.py, ", "(", f"{kind}: {text}")
                    case "status", {"execution_state": "idle"}:
                        return True
        return False
