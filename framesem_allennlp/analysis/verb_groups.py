"""Reads the auxiliaries and negations before a target, from the words alone.

Stored parses have no tags and no tree. English auxiliaries are a closed class, and each governs one
form of the next verb, so a walk to the left from the verb finds its group.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import dropwhile

from framesem_allennlp.analysis.usage import framenet_usage
from framesem_allennlp.annotations import Span

# The forms of a word, as bits, since "put" has two. `enum.Flag` would double a search's time.
FINITE, BASE, GERUND, PARTICIPLE, NOUN, ADJECTIVE = (1 << bit for bit in range(6))

_Word = tuple[int, int, str]
"""Its start, its end, and its plain spelling."""


@dataclass(slots=True)
class VerbGroup:
    start: int
    """Where its first auxiliary or adverb starts, or else the target."""
    form: int
    negated: bool = False
    modal: bool = False
    auxiliary: str | None = None
    """The lemma of the one that governs the target."""
    doubtful: bool = False
    """Whether that is in doubt: it stands before an earlier verb, or is the 's of "she's left",
    or the `is` of "all we do is put"."""


_BE = GERUND | PARTICIPLE | NOUN | ADJECTIVE
# For each word: its lemma, the forms that it governs, and its own form.
_AUXILIARIES = {
    word: (lemma, governs, form)
    for lemma, governs, form, words in [
        ("be", _BE, FINITE, "am is are was were 'm 're 's ai"),
        ("be", _BE, BASE, "be"),
        ("be", _BE, GERUND, "being"),
        ("be", _BE, PARTICIPLE, "been"),
        ("get", PARTICIPLE, FINITE, "gets"),
        ("get", PARTICIPLE, BASE, "get"),
        ("get", PARTICIPLE, GERUND, "getting"),
        ("get", PARTICIPLE, PARTICIPLE, "got gotten"),
        ("have", PARTICIPLE, FINITE, "has 've"),
        ("have", PARTICIPLE, BASE, "have"),
        ("have", PARTICIPLE, GERUND, "having"),
        ("have", PARTICIPLE, PARTICIPLE, "had"),
        ("do", BASE, FINITE, "do does did"),
        ("modal", BASE, FINITE, "can ca could may might must shall sha should"),
        ("modal", BASE, FINITE, "will wo would 'll 'd"),
    ]
    for word in words.split()
}
_NEGATIONS = {"not", "n't", "never", "nor", "neither"}
_NOUN_NEGATIONS = {"no", "without"}
_ADVERBS = {
    "again", "all", "almost", "already", "also", "always", "best", "better", "both", "each",
    "either", "else", "even", "ever", "first", "further", "hereby", "however", "instead", "just",
    "later", "long", "longer", "maybe", "much", "now", "often", "once", "perhaps", "please",
    "quite", "rather", "since", "so", "somehow", "sometimes", "soon", "still", "then",
    "thereby", "therefore", "thus", "too", "very", "well", "yet",
}  # fmt: skip
_NOMINATIVES = {"i", "he", "she", "we", "they"}
_PRONOUNS = _NOMINATIVES | {"you", "it", "this", "that", "there", "anyone", "anybody", "someone"}
_QUESTION_OPENERS = {
    "what", "when", "where", "which", "who", "why", "how", "and", "but", "or", "so", "nor", "never",
}  # fmt: skip
# "May", "can" and "might" are nouns as well, and "he" may follow "is".
_BEFORE_VERBS = {"i", "we", "they", "'ll", "could", "must", "should", "will", "would"}
_BEFORE_NOUNS = _ADVERBS | {"a", "an", "any", "the"}
_CONJUNCTIONS = {"and", "or", ",", "&", "/"}

_WORD = re.compile(r"\w+?(?=n['’]t\b)|n['’]t\b|['’]\w+|\w+(?:-\w+)*|[^\w\s\"“”`*]", re.IGNORECASE)
_NO_APOSTROPHE = re.compile(
    r"(ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)nt|(can)not"
)
_TYPED_IN_HASTE = {"im": ("i", "'m"), "ive": ("i", "'ve"), "ill": ("i", "'ll"), "id": ("i", "'d")}
_NO_WORD = (0, 0, "")
_REACH = 72
"""How many characters are read before a target. The longest groups have about forty."""


def verb_form(word: str, lemma: str) -> int:
    participles, past_tenses = _irregular_forms()
    if word == "got":  # "He's got" is "he has got".
        return FINITE
    if word in participles:
        return PARTICIPLE | BASE if word == lemma else PARTICIPLE
    if word == lemma:
        return PARTICIPLE | BASE if word in past_tenses else BASE
    if word in past_tenses or word.endswith("s"):
        return FINITE
    if word.endswith("ing"):
        return GERUND
    return PARTICIPLE if word.endswith("ed") or (lemma and word.endswith(("t", "n"))) else BASE


def is_participle(word: str) -> bool:
    """Whether an adjective is a verb's participle, as "injured" is and "talented" is not."""
    return word in _irregular_forms()[0]


def form_by_place(text: str, floor: int, start: int, end: int) -> int | None:
    """The form of a word that stands where only a verb can, whatever a parser made of it."""
    words = _leftwards(text, floor, start)
    word = next(words, _NO_WORD)[2]
    if word == "n't":
        word = next(words, _NO_WORD)[2]
        if _AUXILIARIES.get(word, ("",))[0] in ("do", "modal"):
            return BASE
    if word in _BEFORE_VERBS:
        return BASE
    follows_be = word in _AUXILIARIES and _AUXILIARIES[word][0] == "be" and word != "'s"
    return PARTICIPLE if follows_be and is_participle(text[start:end]) else None


def read_group(text: str, floor: int, start: int, form: int, subjects: Sequence[Span]) -> VerbGroup:
    """The group of the target at `start`, in a sentence that starts at `floor`.

    `subjects` are the spans that may be its subject. A question puts one inside the group, as in
    "Did the police not come?", and two verbs may share one and the auxiliaries after it.
    """
    group = VerbGroup(start, form)
    words = _leftwards(text, floor, start)
    leftmost, following, inverted = form, "", False
    skipped = _BEFORE_NOUNS if form == NOUN else _ADVERBS
    while found := next(words, None):
        position, end, word = found
        entry = _AUXILIARIES.get(word)
        if entry is not None and entry[1] & leftmost:
            if group.auxiliary is None:
                group.auxiliary = entry[0]
                group.doubtful = word == "'s" or (word == "is" and form == BASE | PARTICIPLE)
            group.modal |= entry[0] == "modal"
            leftmost = entry[2]
        elif word == "'d" and leftmost & PARTICIPLE:
            group.auxiliary, leftmost = group.auxiliary or "have", FINITE
        elif word in _NEGATIONS or (word == "no" and following == "longer"):
            group.negated |= following != "only"
        elif word == "to" and leftmost & BASE:
            # What negates `want` in "did not want to go" does not negate `go`.
            before = next(words, _NO_WORD)[2]
            group.modal |= before == "ought"
            group.negated |= before in _NEGATIONS
            break
        elif leftmost & (NOUN | GERUND) and word in _NOUN_NEGATIONS:
            group.negated = True
            break
        elif word in skipped or (word, following) == ("as", "well"):
            pass
        elif leftmost in (FINITE, NOUN) or inverted:
            break
        elif word in _CONJUNCTIONS:
            _share_auxiliaries(group, text, leftmost, word, position, subjects)
            break
        else:
            firsts = [first for first, last in subjects if last == end]
            if firsts or word in _PRONOUNS:
                subject_start = min(firsts, default=position)
                if _opens_question(_leftwards(text, floor, subject_start)):
                    words, inverted = _leftwards(text, floor, subject_start), True
                    continue
            if word in _NOMINATIVES and group.auxiliary is None:
                group.form = FINITE
            if not word.endswith("ly"):
                break
        following = word
        if not inverted:
            group.start = position
    return group


def _opens_question(before: Iterator[_Word]) -> bool:
    """Whether an auxiliary comes before the subject, at the start of a clause."""
    words = dropwhile(_NEGATIONS.__contains__, (word for _, _, word in before))
    lemma = _AUXILIARIES.get(next(words, ""), ("",))[0]
    opener = next(words, "")
    return lemma not in ("", "get") and (
        opener in _QUESTION_OPENERS or not opener.isalpha() or lemma == "modal"
    )


def _share_auxiliaries(
    group: VerbGroup,
    text: str,
    form: int,
    conjunction: str,
    position: int,
    subjects: Sequence[Span],
) -> None:
    """In "They will come and help", `help` takes the auxiliaries that follow its subject."""
    end = max((end for _, end in subjects if end < position), default=None)
    if end is None:
        return
    for start, _, word in reversed(list(_leftwards(text, end, min(position, end + _REACH)))):
        if word in _AUXILIARIES or word in _NEGATIONS or word in _ADVERBS or word.endswith("ly"):
            continue
        if form & BASE or verb_form(word, "") == form:
            first = read_group(text, end, start, form, ())
            group.modal |= first.modal
            group.negated |= first.negated and conjunction == "or"
            if group.auxiliary is None and first.auxiliary:
                group.auxiliary, group.doubtful = first.auxiliary, True
        return


def _leftwards(text: str, floor: int, end: int) -> Iterator[_Word]:
    """Most walks stop at the first word, so no more are cut out than are asked for."""
    floor = max(floor, end - _REACH)
    while end > floor:
        start = text.rfind(" ", floor, end) + 1 or floor
        for first, last, word in _words_of(text[start:end]):
            yield start + first, start + last, word
        end = start - 1


@lru_cache(maxsize=8192)
def _words_of(chunk: str) -> tuple[_Word, ...]:
    """The last first."""
    words: list[_Word] = []
    for token in _WORD.finditer(chunk):
        word = token[0].lower().replace("’", "'")
        match = _NO_APOSTROPHE.fullmatch(word)
        parts = (match[1] or match[2], "n't") if match else _TYPED_IN_HASTE.get(word, (word,))
        words += [(token.start(), token.end(), part) for part in parts]
    return tuple(reversed(words))


@cache
def _irregular_forms() -> tuple[frozenset[str], frozenset[str]]:
    usage = framenet_usage()
    return frozenset(usage["participles"]), frozenset(usage["past_tenses"])
