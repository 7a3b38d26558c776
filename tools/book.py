"""Build the course as a static site, from the notebooks' stored outputs.

Sphinx reads a scratch copy of the course, adapted for a reader who has no kernel.
"""

import argparse
import base64
import hashlib
import html
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from cca_lesson.classroom.masters import exercise_of
from rebuild import ROOT, RebuildError, figure_names, read

PARTS = {"Derive": range(9), "Use": [*range(9, 14), 19, 20, 14], "Extend": range(15, 19)}
# Whatever a page may link to. A file that is no page enters the site only if one does.
SOURCES = ["*.md", "*.toml", "*.txt", ".ci", "cca_lesson", "docs", "figures", "notebooks", "tests", "tools"]
MANIFEST = ".book-files"

MATHJAX_VERSION = "3.2.2"
MATHJAX_SHA512 = "Bt+SSVU8eBG27zChVewOicYs7Xsdt40qm4+UpHyX7k0/O9NliPc+x77k1/FEsPsjKPZGJvtRZM1vO+geW0OhGw=="

SLIDERS_TEXT = "Run this cell to get sliders"
SLIDERS_NOTE = "*In JupyterLab, sliders move this picture.*"
SLIDERS_STAND_IN = 'class="cca-hint"'
SHEET_NOTE = "*This copy is for reading, and leaves out the checks. They run in JupyterLab.*"
REGION_MARK = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", flags=re.M)
# The blank that a solution overwrites. One with a comment stays, since that names the parts of the answer.
BLANK = re.compile(r'^\w+ = r?[".,\s]+\n(?=### BEGIN SOLUTION)', flags=re.M)
BEGIN_CALL = re.compile(r"^check\.begin\(.*", flags=re.M)
NOTEBOOK_ANCHOR = re.compile(r"(\]\((?:[^\s):]+\.ipynb)?#)(\S+?)(?=\))")


class BookError(Exception):
    """The book can't be built. The message names the cause and the cure."""


def fetch_mathjax(cache: Path) -> Path:
    """Return MathJax's npm archive, which is downloaded into `cache` the first time."""
    archive = cache / f"mathjax-{MATHJAX_VERSION}.tgz"
    if not archive.exists():
        npm = shutil.which("npm")
        if npm is None:
            raise BookError(f"MathJax comes from npm. Install npm, or put {archive.name} in {cache}.")
        cache.mkdir(parents=True, exist_ok=True)
        command = [npm, "pack", f"mathjax@{MATHJAX_VERSION}", "--loglevel=error"]
        if subprocess.run(command, cwd=cache, stdout=subprocess.DEVNULL).returncode:
            raise BookError("npm could not download MathJax. The first build needs a network.")
    if hashlib.sha512(archive.read_bytes()).digest() != base64.b64decode(MATHJAX_SHA512):
        raise BookError(f"{archive} is not the published MathJax {MATHJAX_VERSION}. Delete it and try again.")
    return archive


def unpack_mathjax(archive: Path, folder: Path) -> None:
    """Extract the one script that has every TeX extension and needs no font files, with its licence."""
    folder.mkdir(parents=True)
    with tarfile.open(archive) as package:
        for name in "package/es5/tex-svg-full.js", "package/LICENSE":
            file = package.extractfile(name)
            assert file is not None
            (folder / Path(name).name).write_bytes(file.read())


def alt_text(picture: NotebookNode) -> str:
    return picture.metadata.get("image/png", {}).get("alt", "")


def adapt_output(output: NotebookNode) -> None:
    """Keep a picture's alt text, which myst-nb would drop, and don't offer sliders that aren't there."""
    data = output.get("data", {})
    if "image/png" in data:
        source = f"data:image/png;base64,{data['image/png'].strip()}"
        output.data = {"text/html": f'<img alt="{html.escape(alt_text(output))}" src="{source}">'}
    elif data.get("text/plain", "").startswith(SLIDERS_TEXT):
        output.data = {"text/markdown": SLIDERS_NOTE}


def is_stand_in(output: NotebookNode) -> bool:
    """Whether this is the empty output that takes the place of dead sliders in JupyterLab."""
    return SLIDERS_STAND_IN in output.get("data", {}).get("text/html", "")


def is_total(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and cell.source.endswith("check.total()")


def adapt_notebook(path: Path) -> None:
    """Rewrite a notebook of the scratch copy for someone who only reads it."""
    notebook = read(path)
    if any(map(exercise_of, notebook.cells)):
        notebook.cells = [cell for cell in notebook.cells if not exercise_of(cell) and not is_total(cell)]
        for cell in notebook.cells:
            for pattern in BLANK, REGION_MARK, BEGIN_CALL:
                cell.source = pattern.sub("", cell.source).strip()
        opening = notebook.cells[0]
        opening.source += f"\n\n{SHEET_NOTE}"
        if path.parent.name == "solutions":
            opening.source = opening.source.replace("# Exercises", "# Solutions", 1)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = NOTEBOOK_ANCHOR.sub(plain_anchor, cell.source)
        elif cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not is_stand_in(output)]
            for output in cell.outputs:
                adapt_output(output)
    nbformat.write(notebook, path)


def plain_anchor(link: re.Match[str]) -> str:
    """Jupyter's anchors keep a heading's case and punctuation. The book's drop both."""
    return link[1] + re.sub(r"[^\w-]", "", link[2].lower())


def toctree(pages: list[Path], folder: Path, *options: str) -> str:
    """A table of contents, for a page in `folder`."""
    entries = [page.relative_to(folder).as_posix() for page in pages]
    return "\n".join(["", "```{toctree}", ":titlesonly:", *options, "", *entries, "```", ""])


def gallery(lessons: list[Path]) -> str:
    """Show each saved figure, with its alt text and links to its file and its lesson."""
    text = ""
    for lesson in lessons:
        for cell in read(lesson).cells:
            for name in figure_names(cell):
                *_, picture = (out for out in cell.outputs if "image/png" in out.get("data", {}))
                alt = alt_text(picture).replace("[", "(").replace("]", ")")
                text += f"\n![{alt}](figures/{name}.png)\n\n"
                text += f"[{name}.png](figures/{name}.png), from [](notebooks/{lesson.name})\n"
    return text


def write_folder_pages(source: Path, lessons: list[Path]) -> list[Path]:
    """Give a page to each folder that the course links to. Sphinx resolves a link to X as one to X.md."""
    notebooks = source / "notebooks"
    sheets, masters = (sorted(notebooks.glob(f"{name}/*.ipynb")) for name in ("exercises", "solutions"))
    texts = {
        notebooks / "exercises.md": "# Exercises\n" + toctree(sheets, notebooks),
        notebooks / "solutions.md": "# Worked solutions\n" + toctree(masters, notebooks),
        source / "figures.md": "# Figures\n" + gallery(lessons),
    }
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
    return list(texts)


def stage(root: Path, source: Path) -> None:
    """Copy the course into `source`, adapt its notebooks and add the navigation."""
    source.mkdir()
    for path in (path for pattern in SOURCES for path in root.glob(pattern)):
        if path.is_dir():
            shutil.copytree(path, source / path.name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        else:
            shutil.copy(path, source)
    lessons = sorted(source.glob("notebooks/[0-9][0-9]_*.ipynb"))
    exercises, solutions, figures = write_folder_pages(source, lessons)
    for path in source.glob("notebooks/**/*.ipynb"):
        adapt_notebook(path)
    for path in [source / "README.md", *source.glob("docs/*.md")]:
        path.write_text(NOTEBOOK_ANCHOR.sub(plain_anchor, path.read_text("utf-8")), encoding="utf-8")

    sections = {
        **{part: [lessons[number] for number in numbers] for part, numbers in PARTS.items()},
        "Practise": [exercises, solutions],
        "Manual": [*sorted(source.glob("docs/*.md")), figures, source / "cca_lesson/data/CREDITS.md"],
    }
    with open(source / "README.md", "a", encoding="utf-8") as front:
        front.writelines(
            toctree(pages, source, ":hidden:", f":caption: {name}") for name, pages in sections.items()
        )


def files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def require_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything but the files of an earlier build."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise BookError(f"{folder} is a file. Name a new or empty folder.")
    manifest = folder / MANIFEST
    built = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    if others := files_in(folder).difference(built):
        raise BookError(f"{folder} holds {min(others)}, which no build wrote. Name a new or empty folder.")


def build(root: Path, folder: Path) -> None:
    """Build the course at `root` into `folder`. A failure leaves an earlier build as it was."""
    require_replaceable(folder)
    mathjax = fetch_mathjax(ROOT / "build")
    with tempfile.TemporaryDirectory() as scratch:
        source, site = Path(scratch, "source"), Path(scratch, "site")
        stage(root, source)
        config, cache = ROOT / "tools" / "book_config", Path(scratch, "doctrees")
        options = ["-q", "-W", "--keep-going", "-b", "html", "-c", str(config), "-d", str(cache)]
        if subprocess.run([sys.executable, "-m", "sphinx", *options, source, site]).returncode:
            raise BookError("Sphinx failed or gave a warning. Its message is above.")
        unpack_mathjax(mathjax, site / "_static" / "mathjax")
        # The front page keeps the name README, so that the course's links to it hold.
        shutil.copy(site / "README.html", site / "index.html")
        (site / MANIFEST).write_text("\n".join([MANIFEST, *sorted(files_in(site))]), encoding="utf-8")
        require_replaceable(folder)
        for name in files_in(folder):
            (folder / name).unlink()
        shutil.copytree(site, folder, dirs_exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = ROOT / "build" / "book"
    parser.add_argument(
        "folder", nargs="?", type=Path, default=default, metavar="FOLDER", help="default: build/book"
    )
    folder = parser.parse_args().folder
    try:
        build(ROOT, folder)
    except (BookError, RebuildError, OSError) as error:
        sys.exit(str(error))
    print(f"Open {folder / 'index.html'}")


if __name__ == "__main__":
    main()
