"""Lexical units for any English content word, whether or not the lexicon lists it."""

from collections.abc import Sequence

from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexicon import split_unit_name
from framesem_allennlp.text.lemmas import is_word, lemmatize

TAG_OF_SUFFIX = {"v": "VB", "n": "NN", "a": "JJ"}
"""The parts of speech of content words, as units and as Penn tags write them."""

UNKNOWN_TAG = "?"
"""In training data, for a word whose part of speech nobody gave."""

AUXILIARY_FORMS = frozenset(
    {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "ai"}
    | {"have", "has", "had", "having", "'ve", "'d", "do", "does", "did", "done", "doing"}
)
_AUXILIARIES = frozenset({"be.v", "have.v", "do.v"})


def is_auxiliary(unit: str) -> bool:
    return unit in _AUXILIARIES


def open_unit(index: TargetIndex, tokens: Sequence[str], place: int, suffix: str) -> str:
    """The unit of a word whose part of speech is known: a listed one, or else its lemma's."""
    listed = [
        unit
        for unit in index.units_of(tokens, [(place, place + 1)])
        if split_unit_name(unit)[1] == suffix
    ]
    if len(listed) == 1:
        return listed[0]
    word = tokens[place].lower()
    unit = f"{lemmatize(word, suffix) if _may_be_inflected(word, suffix) else word}.{suffix}"
    return unit if unit in listed or not listed else listed[0]


def _may_be_inflected(word: str, suffix: str) -> bool:
    """The lemmatizer would make a verb of "contaminated", and a Latin plural of "fedora"."""
    if suffix == "a":
        return word.endswith(("er", "est"))
    if suffix == "n" and not is_word(word.rpartition("-")[2]):
        return word.endswith(("s", "men")) and not word.endswith(("ss", "is", "us"))
    return True
