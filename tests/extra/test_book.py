"""The book, freshly built and read in Chromium."""

import re
import threading
from contextlib import contextmanager
from functools import cache, partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from book import MANIFEST, ROOT, BookError, build, fetch_mathjax, require_replaceable

SOURCES = [
    ROOT / "README.md",
    ROOT / "cca_lesson/data/CREDITS.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("notebooks/[0-9][0-9]_*.ipynb")),
    *sorted(ROOT.glob("notebooks/[!.]*/*.ipynb")),
]
PAGES = [
    *(path.relative_to(ROOT).with_suffix(".html").as_posix() for path in SOURCES),
    *["index.html", "figures.html", "notebooks/exercises.html", "notebooks/solutions.html"],
]

FORMULA_FAULTS = r"""async () => {
    await window.MathJax?.startup?.promise;
    const all = selector => [...document.querySelectorAll(selector)];
    const faults = [
        ...all("svg [data-mjx-error]").map(node => "error: " + node.dataset.mjxError),
        // MathJax reports no error for an unknown command, but draws it in red.
        ...all("mjx-assistive-mml mtext[mathcolor=red]").map(node => "unknown: " + node.textContent),
    ];
    const prose = document.body.cloneNode(true);
    prose.querySelectorAll("mjx-container, pre, code, script, style").forEach(node => node.remove());
    const raw = prose.textContent.match(/(\$|\\[(\[a-zA-Z]).{0,40}/g) ?? [];
    return [...faults, ...raw.map(text => "raw: " + text)];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    build(ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def origin(site):
    with serving(site) as address:
        yield address


@cache
class Links(HTMLParser):
    """What an HTML file refers to, and the anchors it offers."""

    def __init__(self, path):
        super().__init__()
        self.targets, self.anchors = set(), set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.targets |= {value for key, value in attrs if key in ("href", "src") and value}
        self.anchors |= {value for key, value in attrs if key == "id"}


def is_broken(link, path):
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return False
    target = (path.parent / unquote(url.path)).resolve() if url.path else path
    return not target.is_file() or (bool(url.fragment) and unquote(url.fragment) not in Links(target).anchors)


def broken_links(path):
    return sorted(link for link in Links(path).targets if is_broken(link, path))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_whole_with_no_outside_request(page, site, outside_requests, name):
    failures = []
    page.on("pageerror", lambda error: failures.append(error.message))
    page.on("response", lambda response: response.ok or failures.append(response.url))
    page.goto(name)
    assert page.evaluate(FORMULA_FAULTS) == []
    assert page.locator("article img:not([alt]), article img[alt='']").count() == 0
    if name.startswith(("notebooks/exercises/", "notebooks/solutions/")):
        code = "\n".join(page.locator("article .cell_input").all_text_contents())
        assert code
        assert not re.search(r"check\.(begin|exercise|total|sealed)\(|HIDDEN TESTS", code)
    assert page.locator(".cca-hint").count() == 0
    assert broken_links(site / name) == []
    assert outside_requests == []
    assert failures == []


def test_steps_traps_and_folded_answers_are_typeset(page):
    page.goto("notebooks/06_many_pairs.html")
    expect(page.locator(".cell_output mjx-container mlabeledtr").first).to_contain_text("(6.1)")
    expect(page.locator(".cell_output table mjx-container").first).to_be_visible()
    answer = page.locator("article details", has=page.locator("mjx-container")).first
    formula = answer.locator("mjx-container").first
    expect(formula).to_be_hidden()
    answer.locator("summary").click()
    expect(formula).to_be_visible()


def test_a_sheet_shows_the_blank_and_its_solution_only_the_answer(page):
    for folder, blanks in ("exercises", 1), ("solutions", 0):
        page.goto(f"notebooks/{folder}/04_lagrangian.html")
        code = page.locator(".cell_input", has_text="gradient_line =").text_content()
        assert (code.count("gradient_line ="), code.count("...")) == (1, blanks)


def test_the_navigation_reaches_every_page_under_its_part(page):
    page.goto("index.html")
    menu = page.locator("nav.bd-links")
    expect(menu.locator(".caption")).to_have_text(["Derive", "Use", "Extend", "Practise", "Manual"])
    links = {link.get_attribute("href") for link in menu.locator("a").all()}
    assert set(PAGES) - links == {"README.html", "index.html"}


def test_search_leads_to_the_lesson(page, outside_requests):
    page.goto("search.html")
    box = page.locator(".bd-search-container input[name=q]")
    box.fill("Lagrangian")
    box.press("Enter")
    page.locator("#search-results").get_by_role("link", name="04 · The Lagrangian").first.click()
    expect(page.locator("article h1")).to_contain_text("The Lagrangian")
    assert outside_requests == []


@pytest.mark.parametrize("name", ["index.html", "notebooks/06_many_pairs.html", "docs/equations.html"])
def test_a_page_fits_a_phone(page, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(name)
    assert page.evaluate(FORMULA_FAULTS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


# The checks themselves, on a real page with one fault added.


def spoil(site, tmp_path, fault):
    text = (site / "docs/notation.html").read_text(encoding="utf-8")
    path = site / "docs" / f"{tmp_path.name}.html"
    path.write_text(text.replace("</article>", f"{fault}</article>"), encoding="utf-8")
    return f"docs/{path.name}"


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        (r'<div class="math">\[\frac{1}\]</div>', "error: Missing argument"),
        (r'<div class="math">\[\begin{split}a \\ b \tag{1}\end{split}\]</div>', r"error: \tag not allowed"),
        (r'<span class="math">\(\lamda\)</span>', r"unknown: \lamda"),
        ("<p>$w_1$</p>", "raw: $w_1$"),
        (r'<p class="mathjax_ignore">\(w_1\)</p>', r"raw: \(w_1"),
    ],
)
def test_a_failed_formula_is_found(page, site, tmp_path, fault, report):
    page.goto(spoil(site, tmp_path, fault))
    [found] = page.evaluate(FORMULA_FAULTS)
    assert found.startswith(report)


def test_a_missing_mathjax_is_found(page):
    page.route("**/tex-svg-full.js*", lambda route: route.abort())
    page.goto("docs/notation.html")
    assert page.evaluate(FORMULA_FAULTS) != []


def test_an_outside_request_is_found(page, site, tmp_path, outside_requests):
    with serving(tmp_path) as elsewhere:
        page.goto(spoil(site, tmp_path, f'<script src="{elsewhere}script.js"></script>'))
    assert outside_requests == [f"{elsewhere}script.js"]


def test_a_broken_link_is_found(site, tmp_path):
    name = spoil(site, tmp_path, '<a href="gone.html"></a><a href="equations.html#gone"></a>')
    assert broken_links(site / name) == ["equations.html#gone", "gone.html"]


# The command's guards.


@pytest.fixture
def course(tmp_path):
    """The smallest course that builds."""
    root = tmp_path / "course"
    for name in "README.md", "cca_lesson/data/CREDITS.md":
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("# A title\n")
    (root / "notebooks").mkdir()
    return root


def test_a_warning_fails_the_build_and_spares_the_earlier_one(course, tmp_path, capfd):
    folder = tmp_path / "book"
    folder.mkdir()
    (folder / MANIFEST).write_text(f"{MANIFEST}\nold.html")
    (folder / "old.html").touch()
    (course / "README.md").write_text("# A title\n\n[A link](gone.md)\n")
    with pytest.raises(BookError, match="warning"):
        build(course, folder)
    assert "gone.md" in capfd.readouterr().err
    assert (folder / "old.html").exists()

    (course / "README.md").write_text("# A title\n")
    build(course, folder)
    assert not (folder / "old.html").exists()
    require_replaceable(folder)


@pytest.mark.parametrize("manifest", [None, f"{MANIFEST}\nindex.html"])
def test_a_folder_with_someone_elses_file_is_left_alone(course, tmp_path, manifest):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    if manifest:
        (folder / MANIFEST).write_text(manifest)
    for target in folder, folder / "notes.txt":
        with pytest.raises(BookError, match="Name a new or empty folder"):
            build(course, target)
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_damaged_mathjax_is_refused(tmp_path):
    archive = fetch_mathjax(ROOT / "build")
    (tmp_path / archive.name).write_bytes(archive.read_bytes()[:-1])
    with pytest.raises(BookError, match="not the published MathJax"):
        fetch_mathjax(tmp_path)
