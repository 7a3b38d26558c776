"""Brings the many ways to type a line, from LaTeX to NumPy, to one spelling, and cuts it into tokens."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache

import sympy as sp
from lark import Token


class Unreadable(ValueError):
    """Text that can't be read. The message is one sentence in Markdown, and `place` an index in the text."""

    def __init__(self, sentence: str, place: int | None = None) -> None:
        super().__init__(sentence)
        self.place = place

    def located_in(self, text: str) -> str:
        """The message, and where in the text to look."""
        if self.place is None:
            return str(self)
        before = text[: self.place].strip()
        where = f"after {code(before[-20:])}" if before else "at the start"
        return f"{self} *Look {'at the end' if self.place >= len(text) else where}.*"


def code(text: str) -> str:
    """Someone's text as inert Markdown."""
    return "`{}`".format(" ".join(text.replace("`", "'").split()) or " ")


def restore_backslashes(text: str) -> str:
    r"""Undo what Python does to LaTeX in a string that is not raw: it reads the start of \top as a tab.

    \ne and \nu are not restored, since a line may well begin with the name e or u.
    """
    commands = r"\t(?=op|imes|ext|heta|au\b|au_|frac|ilde)|\n(?=abla|eq\b)|\r(?=ho|ight|[Vv]ert)|[\a\b\f\v]"
    return re.sub(commands, lambda found: "\\" + "abtnvfr"[ord(found[0]) - 7], text)


_BREAKS = r"⇒|⟹|⇔|=>|\\(?:Rightarrow|implies|iff)\b|;|；"
_NUMBERING = r"^\s*(?:(?:step|line) )?\d+[.):]\s"
_KEYWORD = r"^\s*(?:(let|given|goal)\b\s*[:：]?|(?:(?:so|hence|thus|then|therefore|and)\b|∴)?,?)"


def statements(line: str) -> Iterator[tuple[str, str]]:
    """The keyword and the text of each statement on a line. Arrows and commas part statements."""
    keyword, line = "", re.sub(_NUMBERING, "", line, flags=re.I)
    for piece in re.split(_BREAKS, line.partition("#")[0].replace("\\;", " ")):
        _, own, body = re.split(_KEYWORD, piece, maxsplit=1, flags=re.I)
        keyword = (own or keyword).lower()
        parts = [body.strip()] if keyword == "let" else _split_at_commas(body)
        # In "given A, B invertible", the last word is said of both.
        shared = re.search(r"\s(?:invertible|positive|nonzero|symmetric)$", parts[-1])
        for part in filter(None, parts):
            yield keyword, part + (shared[0] if shared and re.fullmatch(r"\S+", part) else "")


def _split_at_commas(text: str) -> list[str]:
    """A comma in brackets, or in LaTeX's thin space, does not count."""
    depth, parts = 0, [""]
    for character in text:
        depth += (character in "([{（") - (character in ")]}）")
        if character in ",，" and depth <= 0 and not parts[-1].endswith("\\"):
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def _in_ascii(found: re.Match[str]) -> str:
    name = unicodedata.name(plain := unicodedata.normalize("NFKD", found[0])[0], "")
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        letter = greek[2].lower().replace("lamda", "lambda")
        return letter.capitalize() if greek[1] == "CAPITAL" else letter
    whole = unicodedata.normalize("NFKD", found[0])
    return f"({whole.replace('⁄', '/')})" if "⁄" in whole else whole or plain


_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ", "0123456789-T")
# In order. The raised characters and ≠ go first, as Unicode's normal form would flatten them.
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"⁻?(?:[⁰¹²³⁴-⁹]+|ᵀ)", lambda found: f"^{{{found[0].translate(_RAISED)}}}"),
    (r"≠|\\neq?(?![a-z])", "!="),
    (r"[𝟙𝟏]|\\(?:mathbf|mathbb|boldsymbol)\s*\{?1\}?(?:_\{?n\}?)?", " ones "),
    (r"[’‘′´ʹ]", "'"),
    (r"[^\x00-\x7f]", _in_ascii),
    (r"\\(?:left|right|[bB]igg?[lr]?|quad|qquad|displaystyle)(?![a-z])|\\[,;:! \\]|[$&]", " "),
    (r"\\(?:math[a-z]{2,3}|boldsymbol|bm|operatorname|text)\s*(?:\{\s*([^{}]*?)\s*\}|\s(\w))", r"\1\2"),
    (r"\\(hat|bar|tilde)\s*(?:\{\\?([A-Za-z]+)([^{}]*)\}|\\?([A-Za-z]))", r"\2\4\1\3"),
    ("[\u0302\u0304\u0303]", lambda found: {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}[found[0]]),
    (r"\\(?:top|intercal)|⊤", "T"),
    (r"\\[dt]?frac\s*(\d)(\d)", r"(\1/\2)"),
    (r"\\(?:cdot|times|ast)|[·⋅•∙∗×@]", "*"),
    (r"\\[lr]?Vert|\\\||\|\||∥", "‖"),
    (r"\\leq?(?![a-z])|<=|⩽", "≤"),
    (r"\\geq?(?![a-z])|>=|⩾", "≥"),
    (r"\\partial", "∂"),
    (r"(?<![A-Za-z\\])d([A-Za-z](?:_?\w)?)?(\s*/\s*|\}\{)d(?!elta)(?=[A-Za-z\\])", r"∂\1\2∂"),  # dL/dw
    (r"\\nabla", "∇"),
    (r"[−–—‐]", "-"),
    (r"\\([A-Za-z{}])", r"\1"),
    (r"(?<=[lL]am)(?!bda)", "bda"),
    (r"\b(?:np|sp)\.(?:linalg\.)?", ""),
    *[(r"_\s*\{\s*(\w+)\s*\}", r"_\1")] * 2,
    (r"[{\[【]", "("),
    (r"[}\]】]", ")"),
]


def respell(text: str) -> tuple[str, list[int]]:
    """The text in one spelling, and for each of its characters, where that came from."""
    places = list(range(len(text) + 1))
    for pattern, replacement in _RESPELLINGS:
        for found in reversed(list(re.finditer(pattern, text))):
            new = replacement(found) if callable(replacement) else found.expand(replacement)
            text = text[: found.start()] + new + text[found.end() :]
            places[found.start() : found.end()] = [places[found.start()]] * len(new)
    return text, places


@cache
def key_of(name: str) -> str:
    """What all the spellings of a name have in common."""
    return re.sub(r"[\s_]", "", respell(name)[0])


_EXPONENT = r"-?\s*\d+(?:\.\d+)?"
_CALL = r"(?=[\s(])"
_TOKENS = {
    "INVERSE_TRANSPOSE": r"\^\s*(?:-T|\(\s*-\s*T\s*\))",
    "TRANSPOSE": r"'|\^\s*(?:[Tt]|\(\s*[Tt]\s*\))|\.T",
    "POWER": rf"(?:\^|\*\*)\s*(?:{_EXPONENT}|\(\s*{_EXPONENT}(?:\s*/\s*[1-9]\d*)?\s*\))|\.I|\.inv\(\)",
    "NUMBER": r"\d+(?:\.\d+)?|\.\d+",
    "RELATION": r"==?|!=|[≤≥<>]",
    "FUNCTION": rf"(?:[tT]race|inv){_CALL}|[tT]r(?![a-z])|sqrt|√|E\s*(?=\()",
    "EYE": r"I_\s*|(?:eye|Identity)(?=\()",
    "IDENTITY": r"I(?![\d_])",
    "_GRAD": r"[gG]rad(?:ient)?\s*\(",
    "_SUM": r"(?:sum|∑)\s*_",
    "_NABLA": r"∇\s*_?",
    "_FRAC_PARTIAL": r"[dt]?frac\s*\(\s*∂",
    "_FRAC": r"[dt]?frac",
    "_BY_PARTIAL": r"/\s*∂|\)\s*\(\s*∂",
    "_PARTIAL": "∂",
    "BAR": r"‖(?:_?[F2](?=\s*(?:\^|\*\*))|_[F2])?",
    "SIGN": r"[-+]",
    "_TIMES": r"\*",
    "_OVER": "/",
    "_OPEN": r"\(",
    "_CLOSE": r"\)",
    "_COMMA": ",",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _TOKENS.items()}


@cache
def _names_pattern(keys: frozenset[str]) -> re.Pattern[str]:
    """The longest name wins, with or without underscores. A digit can't follow: w3 is not w times 3."""
    spellings = ("_?".join(map(re.escape, key)).replace(",", r",\s*") for key in sorted(keys, key=len)[::-1])
    return re.compile(rf"(?:{'|'.join(spellings) or '(?!)'})(?![\d_])")


def tokens(text: str, places: list[int], names: Mapping[str, sp.Expr]) -> Iterator[Token]:
    """Cut respelt text into tokens. A run of letters is split into the names that are known."""
    patterns = {"NAME": _names_pattern(frozenset(names))} | _PATTERNS
    at, bars = 0, 0
    while (at := at + len(text[at:]) - len(text[at:].lstrip())) < len(text):
        matches = [
            (kind, found[0]) for kind, pattern in patterns.items() if (found := pattern.match(text, at))
        ]
        if not matches:
            raise _complaint(text, at, places, names)
        kind, value = max(matches, key=lambda match: len(match[1]))
        if kind == "BAR":
            bars += 1
            kind, value = ("_BAR_OPEN", "‖") if bars % 2 else ("_BAR_CLOSE", value)
        yield Token(kind, value, places[at])
        at += len(value)


def _complaint(text: str, at: int, places: list[int], names: Iterable[str]) -> Unreadable:
    word = next((w for w in re.finditer(r"[A-Za-z]\w*", text) if w.start() <= at < w.end()), None)
    if text[at] in "^*":
        return Unreadable("A power must be a number, as in `^2` or `^-1`, or a `T`.", places[at])
    if word is None:
        return Unreadable(f"The board does not know the sign {code(text[at])}.", places[at])
    near = get_close_matches(key_of(word[0]), sorted(names), n=3, cutoff=0.5)
    advice = f"did you mean {' or '.join(map(code, near))}?" if near else "declare it with `let`."
    if re.fullmatch("[A-Za-z][a-z]+", word[0]):
        advice = f"put `#` before any words, or {advice}"
    return Unreadable(f"{code(word[0])} is not a known name: {advice}", places[word.start()])
