"""What the sender wrote this time: a mail's text without what it quotes, and without its signature."""

import re
import tomllib
from functools import cache
from importlib.resources import files

import quotequail

# Whatever is new comes first, and the quoted history after it can be endless.
_MOST_CHARS, _MOST_HTML_CHARS, _MOST_TAGS = 20_000, 200_000, 3000
# No "On …, … wrote:" is longer or comes later, and the library slows down badly on both counts.
_LONGEST_INTRODUCTION, _LINES_SEARCHED = 200, 200
# A name, a title, a company and an address. More than that after a "Thanks" is still the message.
_SIGNATURE_LINES, _SIGNATURE_LINE_WORDS = 8, 7
_POSTSCRIPT = re.compile(r"p\.? ?[sd]\b", re.IGNORECASE)
_NOT_THEIRS = "head, style, script, blockquote, .gmail_quote, .gmail_signature, .moz-signature, .yahoo_quoted"
_BLOCKS = "br, p, div, li, tr, hr, h1, h2, h3, h4, h5, h6"


def text_of_html(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    beginning = "<".join(html[:_MOST_HTML_CHARS].split("<")[:_MOST_TAGS])
    tree = LexborHTMLParser(" ".join(beginning.split()))
    for node in tree.css(_BLOCKS):
        node.insert_before("\n")
        if node.tag != "br":
            node.insert_after("\n")
    for node in reversed(tree.css(_NOT_THEIRS)):  # the inner before the outer
        node.decompose()
    return re.sub(r"(?<!\s)\s*\n\s*", "\n", tree.body.text() if tree.body else "")


def own_words(text: str) -> str:
    lines = [line.replace("\xa0", " ").replace("\u202f", " ").strip() for line in text[:_MOST_CHARS].splitlines()]
    return "\n".join(_unsigned([line for line in _unquoted(lines) if line and not line.startswith(">")]))


def _unquoted(lines: list[str]) -> list[str]:
    """Answers that are written below or between ">" lines are kept."""
    shortened = "\n".join(line if len(line) <= _LONGEST_INTRODUCTION else "…" for line in lines[:_LINES_SEARCHED])
    new, *quoted = quotequail.quote(shortened, limit=len(lines) + 1, quote_intro_line=True)
    if quoted:
        at = min(len(lines), _LINES_SEARCHED) - len(quoted[0][1].split("\n"))
        marked = next((index for index, line in enumerate(lines[at : at + 4], at) if line.startswith(">")), None)
        lines, shortened = lines[:at] + (lines[marked:] if marked is not None else []), new[1]
    # Outlook introduces what it quotes with a block of headers. "From: Leeds, To: York" alone is not one.
    unwrapped = quotequail.unwrap(shortened) or {}
    if "@" in unwrapped.get("from", "") or {"from", "subject"} <= unwrapped.keys():
        top = unwrapped.get("text_top", "")
        return [line for line in lines if line][: sum(1 for line in top.split("\n") if line)]
    return lines


def _unsigned(lines: list[str]) -> list[str]:
    closings, devices = _sign_offs()
    if "--" in lines:
        lines = lines[: lines.index("--")]
    if lines and lines[-1].casefold().startswith(devices):
        lines = lines[:-1]
    for index in range(max(1, len(lines) - _SIGNATURE_LINES), len(lines)):
        if lines[index].casefold().replace("’", "'").strip(",.! ") in closings:
            after = lines[index + 1 :]
            postscript = next((at for at, line in enumerate(after) if _POSTSCRIPT.match(line)), len(after))
            if all(len(line.split()) <= _SIGNATURE_LINE_WORDS for line in after[:postscript]):
                return lines[:index] + after[postscript:]
    return lines


@cache
def _sign_offs() -> tuple[frozenset[str], tuple[str, ...]]:
    words = tomllib.loads(files("makegood.channels.email").joinpath("sign_offs.toml").read_text("utf-8"))
    return frozenset(map(str.casefold, words["closings"])), tuple(map(str.casefold, words["devices"]))
