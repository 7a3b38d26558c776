"""Put anyone's words in a figure: measured, cut to fit, and drawn as they were typed."""

import textwrap
import warnings
from collections.abc import Iterable
from functools import cache
from unicodedata import east_asian_width

from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

FONT = "DejaVu Sans"
# These come with Linux, Windows and macOS.
CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
)


def longest_in_pixels(names: Iterable[object]) -> int:
    """Estimate the pixels that the longest name takes, in 10-point type."""
    return max(sum(14 if east_asian_width(c) in "WF" else 8 for c in str(name)) for name in names)


def shortened(names: Iterable[object], pixels: float) -> list[str]:
    """Fit each name on one line. The cut is in the middle, as names often differ only at one end."""
    labels = []
    for name in names:
        label = whole = " ".join(str(name).split())
        keep = min(len(whole), int(pixels) // 8)
        while longest_in_pixels([label]) > pixels and keep > 2:
            keep -= 1
            label = f"{whole[: keep - keep // 2]}…{whole[-(keep // 2) :]}"
        labels.append(label)
    return labels


def wrap(text: object, letters: int) -> list[str]:
    """Break text into lines with space for this many Latin letters."""
    if longest_in_pixels([text]) > 8 * len(str(text)):
        letters = letters * 8 // 14
    return [part for line in str(text).splitlines() for part in textwrap.wrap(line, letters)]


def literal(figure: Figure) -> Figure:
    """Finish a figure so that ``$`` starts no formula, and each character comes from a font that has it."""
    lost = False
    for text in figure.findobj(Text):
        words = text.get_text()
        text.set_parse_math(not words)  # The labels of a logarithmic axis are still empty, and are formulas.
        if not words.isascii():
            text.set_fontfamily([FONT, *sorted({_font_with(c) or FONT for c in words} - {FONT})])
            text.set_text(_drawable(words))
            lost |= text.get_text() != words
    if lost:
        # An axis writes its tick labels afresh whenever it is drawn.
        for axis in figure.findobj(Axis):
            labels = [label.get_text() for label in axis.get_ticklabels()]
            if labels != list(map(_drawable, labels)):
                axis.set_ticklabels(list(map(_drawable, labels)))
        warnings.warn(
            "Matplotlib knows no font for some characters, so they are drawn as □. Rename the variables, "
            "or install Noto Sans CJK and delete matplotlib's font cache.",
            stacklevel=1,
        )
    return figure


def _drawable(text: str) -> str:
    return "".join(c if c == "\n" or _font_with(c) else "□" for c in text)


@cache
def _font_with(character: str) -> str | None:
    installed = font_manager.get_font_names()
    for name in FONT, *CHINESE_FONTS:
        if name in installed:
            font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
            if font.get_char_index(ord(character)):
                return name
    return None
