"""Write each formula as the TeX that `page.js` hands to KaTeX."""

import re
from html import escape

from docutils import nodes  # type: ignore[import-untyped]
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

TAG = re.compile(r"\\tag\{([^{}]*)\}")


def split_number(tex: str) -> tuple[str, str]:
    """Part a formula from its number, which is "" unless it has just one."""
    numbers = TAG.findall(tex)
    return (TAG.sub("", tex), numbers[0]) if len(numbers) == 1 else (tex, "")


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(f'<span class="formula">{escape(node.astext())}</span>')
    raise nodes.SkipNode


def write_displayed(writer: HTML5Translator, node: nodes.math_block) -> None:
    """Set the number apart, so that it stays in sight while the formula breaks or scrolls."""
    tex, number = split_number(node.astext())
    writer.body += [
        writer.starttag(node, "div", CLASS="equation"),
        f'<div class="formula">{escape(tex)}</div>',
    ]
    if number:
        writer.body.append(f'<span class="number">({escape(number)})</span>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("katex", (write_inline, None), (write_displayed, None))
