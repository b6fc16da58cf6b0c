"""Reads the auxiliaries and negations before a target, from the words alone.

Stored parses have no tags and no tree. English auxiliaries are a closed class, and each governs one
form of the next verb, so a walk to the left from the verb finds its group.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache, lru_cache

from framesem_allennlp.analysis.usage import framenet_usage


class Form(Flag):
    FINITE = auto()
    BASE = auto()
    GERUND = auto()
    PARTICIPLE = auto()
    PREDICATE = auto()
    """A noun or an adjective, which may follow `be`."""


@dataclass(slots=True)
class VerbGroup:
    start: int
    """Where its first auxiliary or adverb starts, or else the target."""
    form: Form
    """The forms that the target may have."""
    negated: bool = False
    modal: bool = False
    auxiliary: str | None = None
    """The lemma of the one that governs the target."""


_BE = Form.GERUND | Form.PARTICIPLE | Form.PREDICATE
# For each word: its lemma, the forms that it governs, and its own form.
_AUXILIARIES: dict[str, tuple[str, Form, Form]] = {
    word: (lemma, governs, form)
    for lemma, governs, form, words in [
        ("be", _BE, Form.FINITE, "am is are was were 'm 're 's ai"),
        ("be", _BE, Form.BASE, "be"),
        ("be", _BE, Form.GERUND, "being"),
        ("be", _BE, Form.PARTICIPLE, "been"),
        ("get", Form.PARTICIPLE, Form.FINITE, "gets"),
        ("get", Form.PARTICIPLE, Form.BASE, "get"),
        ("get", Form.PARTICIPLE, Form.GERUND, "getting"),
        ("get", Form.PARTICIPLE, Form.PARTICIPLE, "got gotten"),
        ("have", Form.PARTICIPLE, Form.FINITE, "has 've"),
        ("have", Form.PARTICIPLE, Form.BASE, "have"),
        ("have", Form.PARTICIPLE, Form.GERUND, "having"),
        ("have", Form.PARTICIPLE, Form.PARTICIPLE, "had"),
        ("do", Form.BASE, Form.FINITE, "do does did"),
        ("modal", Form.BASE, Form.FINITE, "can ca could may might must shall sha should"),
        ("modal", Form.BASE, Form.FINITE, "will wo would 'll 'd"),
        ("modal", Form.BASE, Form.GERUND, "gonna"),
    ]
    for word in words.split()
}
_NEGATIONS = {"neither", "not", "n't", "nor", "never"}
_NOUN_NEGATIONS = {"no", "neither", "without", "nor"}
_ADVERBS = {
    "again", "all", "almost", "already", "also", "always", "both", "each", "either", "else", "even",
    "ever", "first", "further", "instead", "just", "later", "like", "long", "longer", "maybe",
    "much", "now", "often", "once", "perhaps", "please", "quite", "rather", "since", "so",
    "sometimes", "somehow", "soon", "still", "sure", "then", "therefore", "thus", "too", "very",
    "well", "yet", "best", "better", "however", "kinda",
}  # fmt: skip
_PRONOUNS = {
    "i", "you", "u", "he", "she", "it", "we", "they", "this", "that", "there", "anyone", "anybody",
    "someone",
}  # fmt: skip
_DETERMINERS = {"a", "an", "any", "the"}

_WORD = re.compile(r"\w+?(?=n['’]t\b)|n['’]t\b|['’]\w+|\w+(?:-\w+)*|[^\w\s\"“”`*]")
_NO_APOSTROPHE = re.compile(
    r"(ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)nt|(can)not"
)
_TYPED_IN_HASTE = {"im": ("i", "'m"), "ive": ("i", "'ve")}
_REACH = 72
"""How many characters are read before a target. The longest groups have about forty."""


def verb_form(word: str, lemma: str) -> Form:
    participles, past_tenses = _irregular_forms()
    if word in participles:
        return Form.PARTICIPLE | Form.BASE if word == lemma else Form.PARTICIPLE
    if word == lemma:
        return Form.BASE
    if word in past_tenses or word.endswith("s"):
        return Form.FINITE
    if word.endswith("ing"):
        return Form.GERUND
    return Form.PARTICIPLE if word.endswith(("d", "t", "n")) else Form.BASE


def read_group(
    text: str, floor: int, start: int, form: Form, subjects: Collection[tuple[int, int]] = ()
) -> VerbGroup:
    """The group of the target at `start`, in a sentence that starts at `floor`.

    `subjects` are the spans that may be its subject. A question puts one inside the group, as in
    "Did the police not come?", and two verbs may share one and the auxiliaries after it.
    """
    group = VerbGroup(start, form)
    words = _words(text, max(floor, start - _REACH), start)
    leftmost, following, inverted = form, "", False
    while words:
        position, word = words.pop()
        entry = _AUXILIARIES.get(word)
        if entry is not None and entry[1] & leftmost:
            group.auxiliary = group.auxiliary or entry[0]
            group.modal |= entry[0] == "modal"
            leftmost = entry[2]
        elif word in ("'d", "'s") and leftmost & Form.PARTICIPLE:
            group.auxiliary, leftmost = group.auxiliary or "have", Form.FINITE
        elif word in _NEGATIONS or (word == "no" and following == "longer"):
            group.negated |= following not in ("only", "just")
        elif word == "to" and leftmost & Form.BASE:
            _read_infinitive(group, words)
            break
        elif word in _ADVERBS or (word.endswith("ly") and not _ends_at(subjects, position, word)):
            pass
        elif form is Form.PREDICATE and word in _NOUN_NEGATIONS:
            group.negated = True
            break
        elif form is Form.PREDICATE and word in _DETERMINERS:
            pass
        elif leftmost is Form.FINITE or inverted:
            break
        elif word in ("and", "or", "but", ","):
            _share_auxiliaries(group, text, leftmost, word, position, subjects)
            break
        else:
            first = _ends_at(subjects, position, word) or (word in _PRONOUNS and [position])
            words = [each for each in words if each[0] < first[0]] if first else []
            inverted = _opens_question(words)
            if not inverted:
                break
            continue
        following = word
        if not inverted:
            group.start = position
    return group


def _read_infinitive(group: VerbGroup, words: list[tuple[int, str]]) -> None:
    """What negates `want` in "did not want to go" does not negate `go`."""
    before = [word for _, word in words[-3:]][::-1]
    if before and before[0] in ("going", "ought"):
        group.modal = True
        before = before[1:]
    group.negated |= bool(before) and before[0] in _NEGATIONS


def _opens_question(words: list[tuple[int, str]]) -> bool:
    last = [word for _, word in words[-2:] if word not in _NEGATIONS][-1:]
    return any(word in _AUXILIARIES and _AUXILIARIES[word][0] != "get" for word in last)


def _share_auxiliaries(
    group: VerbGroup,
    text: str,
    form: Form,
    conjunction: str,
    position: int,
    subjects: Iterable[tuple[int, int]],
) -> None:
    """In "They will come and help", `help` takes the auxiliaries that follow its subject."""
    end = max((end for _, end in subjects if end < position), default=None)
    if end is None or conjunction == "but":
        return
    for start, word in _words(text, end, min(position, end + _REACH)):
        if word not in _AUXILIARIES and word not in _NEGATIONS and not _is_adverb(word):
            first = read_group(text, end, start, form)
            if form is not Form.PARTICIPLE or verb_form(word, "") is form:
                group.modal |= first.modal
                group.negated |= first.negated and conjunction == "or"
                group.auxiliary = group.auxiliary or (
                    first.auxiliary and f"shared {first.auxiliary}"
                )
            return


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or word.endswith("ly")


def _ends_at(spans: Iterable[tuple[int, int]], position: int, word: str) -> list[int]:
    """The starts of the spans that end with this word."""
    return [start for start, end in spans if end == position + len(word)]


def _words(text: str, start: int, end: int) -> list[tuple[int, str]]:
    return [
        (match.start(), word)
        for match in _WORD.finditer(text, start, end)
        for word in _spelled_out(match[0])
    ]


@lru_cache(maxsize=4096)
def _spelled_out(token: str) -> tuple[str, ...]:
    word = token.lower().replace("’", "'")
    if match := _NO_APOSTROPHE.fullmatch(word):
        return match[1] or match[2], "n't"
    return _TYPED_IN_HASTE.get(word, (word,))


@cache
def _irregular_forms() -> tuple[frozenset[str], frozenset[str]]:
    usage = framenet_usage()
    return frozenset(usage["participles"]), frozenset(usage["past_tenses"])
