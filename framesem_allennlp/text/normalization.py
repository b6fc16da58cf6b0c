"""The one form in which the models see a token, in training and prediction alike.

The corpora disagree: FrameNet's full text quotes with `` and '', its exemplars with ` and ", the
treebanks with all of these, and users with curly marks. Every form chosen here is a row of GloVe.
"""

import re
import unicodedata
from functools import lru_cache

from framesem_allennlp.text.markup import read_token

UNREADABLE = "\N{REPLACEMENT CHARACTER}"
"""Stands for a token with nothing visible in it."""

INVISIBLE = (
    r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\ufeff"
)
"""The inside of a character class: controls that are not whitespace, and marks of zero width."""

APOSTROPHES = "`´‘’‚‛′ʼ‹›＇"
DOUBLE_QUOTES = "“”„‟«»″〝〞〟＂"
HYPHENS = "‐‑−"
DASHES = "‒–—―⸺⸻﹘︱︲"

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | dict.fromkeys(HYPHENS + DASHES, "-")
    | dict.fromkeys(map(chr, range(0xD800, 0xE000)), UNREADABLE)  # UTF-8 cannot hold a surrogate.
)
_DROPPED = re.compile(rf"[{INVISIBLE}\ufe00-\ufe0f]")
_DASH = re.compile(rf"[{DASHES}]+|[-{HYPHENS}{DASHES}]{{2,}}")
_ELLIPSIS = re.compile(r"\.(?: ?\.)+")
_TREEBANK_ESCAPE = re.compile(r"\\+([/*]?)")
_LONGEST_WORD = 200


def normalize_token(token: str) -> str:
    """The token with plain quotes, dashes and Unicode forms. It keeps its case and is never ""."""
    if token.isascii() and token.isalnum():
        return token
    if len(token) <= _LONGEST_WORD:
        return _normalize_cached(token)
    return _normalize(token)


def _normalize(token: str) -> str:
    token = _DROPPED.sub("", read_token(token)).strip()
    if _DASH.fullmatch(token):
        return "--"
    # Before NFKC, which turns the acute accent into a space and a combining mark; and after it,
    # since it uncovers more quotes and dashes.
    token = _compose(token.translate(_PLAIN_MARKS)).translate(_PLAIN_MARKS)
    token = " ".join(token.split()).replace("''", '"')
    token = _TREEBANK_ESCAPE.sub(lambda match: match[1] or match[0], token)
    if _DASH.fullmatch(token):
        return "--"
    if _ELLIPSIS.fullmatch(token):
        return "..."
    return _BRACKETS.get(token.upper(), token) or UNREADABLE


_normalize_cached = lru_cache(maxsize=2**14)(_normalize)


def _compose(token: str) -> str:
    # In slices, because `normalize` sorts a run of combining marks in quadratic time.
    return "".join(
        unicodedata.normalize("NFKC", token[start : start + _LONGEST_WORD])
        for start in range(0, len(token), _LONGEST_WORD)
    )
