"""The Penn Treebank's conventions: its tag set, and its escapes for brackets."""

import re

TAGS = frozenset(
    {"CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP", "NNPS"}
    | {"PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB", "VBD", "VBG"}
    | {"VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB"}
    | {"#", "$", "''", "``", ",", ".", ":", "-LRB-", "-RRB-"}
)

_TREETAGGER = {
    "NP": "NNP",
    "NPS": "NNPS",
    "PP": "PRP",
    "PP$": "PRP$",
    "PRPS": "PRP$",
    "SENT": ".",
    "IN/THAT": "IN",
    "(": "-LRB-",
    ")": "-RRB-",
    **{verb + form: "VB" + form for verb in ("VV", "VH") for form in ("", *"DGNPZ")},
}
_ONTONOTES = {"HYPH": ":", "AFX": "JJ", "NFP": "SYM", "ADD": "NN", "XX": "FW", "GW": "FW"}
_OTHER_SETS = _TREETAGGER | _ONTONOTES
# The corpora disagree on these words, and the original treebank gives each a single tag.
_TAG_OF_WORD = {"to": "TO"} | dict.fromkeys("([{", "-LRB-") | dict.fromkeys(")]}", "-RRB-")

_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "\\/": "/",
    "\\*": "*",
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)), re.IGNORECASE)


def penn_tag(tag: str, word: str) -> str:
    """The original treebank's tag for one of TreeTagger's or OntoNotes'. Others pass through."""
    tag = tag.upper()
    return _TAG_OF_WORD.get(word.lower()) or _OTHER_SETS.get(tag, tag)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPES[found[0].upper()], text)
