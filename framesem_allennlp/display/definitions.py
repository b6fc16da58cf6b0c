"""FrameNet's definitions lead into example sentences, which a lexicon does not keep."""

import re

_SENTENCE_BREAK = re.compile(r"(?<=[.:])\s+(?=[A-Z])")
_ASIDE = re.compile(r"\s*\((?=[^()]*\b(?:see|examples?)\b)[^()]*\b(?:above|below)\b[^()]*\)", re.I)
_LEAD_IN_CLAUSE = re.compile(
    r"[,;]?\s+(?:(?:such )?as(?: in| follows| here)?|for (?:example|instance)|e\.g\.,?"
    r"|(?:as in|as seen|as shown|such as|like)\b[^,:]{0,30}\b(?:examples?|following|below)\b"
    r"[^,:]{0,20}):$"
)
_ONLY_LEADS_IN = re.compile(r"\b(?:examples?|following|below|above|these|compare)\b|^\S+:$", re.I)
# A longer sentence also says something of its own.
_LONGEST_LEAD_IN = 90


def without_lead_ins(definition: str) -> str:
    """A colon that ends the definition, or follows words such as "as in", once had an example."""
    kept: list[str] = []
    sentences = _SENTENCE_BREAK.split(_ASIDE.sub("", definition))
    for number, sentence in reversed(list(enumerate(sentences))):
        shortened = _LEAD_IN_CLAUSE.sub(":", sentence)
        if sentence.endswith(":") and (shortened != sentence or not kept):
            if number and len(shortened) <= _LONGEST_LEAD_IN and _ONLY_LEADS_IN.search(shortened):
                continue
            sentence = shortened.rstrip(":.,; ") + "."
        kept.append(sentence)
    return " ".join(reversed(kept))
