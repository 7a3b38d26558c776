"""A scratch copy of the course in real JupyterLab, driven by mouse and keyboard as a learner would."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from book import ROOT

TOKEN = secrets.token_hex()
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Otherwise only the cells on the screen are in the page.
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    home = tmp_path_factory.mktemp("jupyterlab")
    shutil.copytree(ROOT / "notebooks", home / "course" / "notebooks")
    for plugin, values in SETTINGS.items():
        path = home / "JUPYTERLAB_SETTINGS_DIR" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    private += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    environment = os.environ | {name: str(home / name) for name in private} | {"JUPYTER_TOKEN": TOKEN}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    log = home / "server.log"
    with open(log, "w") as file:
        server = subprocess.Popen(command, cwd=home / "course", env=environment, stderr=file)
    try:
        yield address_of(server, log)
    finally:
        server.terminate()
        server.wait()


def address_of(server, log):
    """Wait until the server's log gives its address."""
    for _ in range(1200):
        if found := re.search(r"(http://127\.0\.0\.1:[1-9]\d*/)lab", log.read_text()):
            return found[1]
        try:
            server.wait(timeout=0.1)
        except subprocess.TimeoutExpired:
            continue
        break
    pytest.fail(f"JupyterLab did not start:\n{log.read_text()}")


def open_notebook(page, name):
    """Open a notebook, wait for its kernel, and return its code cells."""
    page.goto(f"lab/workspaces/{secrets.token_hex(4)}/tree/notebooks/{name}?token={TOKEN}")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    return page.locator(".jp-Notebook .jp-CodeCell")


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu-item[data-command='{command}']").click()


def run(page, cell):
    cell.locator(".jp-InputPrompt").click()
    page.keyboard.press("Shift+Enter")


def test_a_lesson_runs_and_its_slider_changes_the_picture(page, outside_requests):
    name = "04_lagrangian.ipynb"
    stored = nbformat.read(ROOT / "notebooks" / name, as_version=4).cells
    prompts = [f"[{cell.execution_count}]:" for cell in stored if cell.cell_type == "code"]
    cells = open_notebook(page, name)
    expect(cells).to_have_count(len(prompts))

    # The stored outputs would pass for a run.
    choose(page, "Edit", "editmenu:clear-all")
    expect(cells.locator(".jp-OutputArea-output")).to_have_count(0)
    choose(page, "Run", "runmenu:run-all")
    expect(cells.locator(".jp-InputPrompt")).to_have_text(prompts)
    expect(cells.get_by_text("Proved for all dimensions").first).to_be_visible()
    expect(cells.locator("mjx-container").first).to_be_visible()
    expect(page.locator("mjx-merror, [data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    cell = cells.filter(has_text="plots.circle_toy")
    picture = cell.locator(".jp-RenderedImage img")
    before = picture.get_attribute("src")
    cell.get_by_role("slider").press("ArrowRight")
    expect(cell.locator(".widget-readout")).to_have_text("11")
    expect(picture).to_have_attribute("src", re.compile(f"^(?!{re.escape(before)}$)data:image/png"))
    assert outside_requests == []


def test_an_exercise_gives_feedback_on_a_wrong_and_a_right_answer(page, outside_requests):
    cells = open_notebook(page, "exercises/02_correlation.ipynb")
    answer = cells.filter(has_text="sample_covariance =")
    check = cells.filter(has_text='check.exercise("02-covariance")')
    run(page, cells.first)
    for typed, feedback in [("3.5", "You divided by"), ("14 / 3", "Correct. 2 points")]:
        answer.locator(".cm-content").fill(f"sample_covariance = {typed}")
        run(page, answer)
        run(page, check)
        expect(check.locator(".jp-OutputArea-output")).to_contain_text(feedback)
    assert outside_requests == []
