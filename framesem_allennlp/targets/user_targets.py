"""Holds the targets that any stage finds to the user's own decisions on words."""

from collections.abc import Sequence
from dataclasses import replace

from framesem_allennlp.annotations import Frame, Sentence, positions
from framesem_allennlp.lexical.target_index import Candidate
from framesem_allennlp.lexical.unit_names import TAGGED_SUFFIXES, unit_suffix
from framesem_allennlp.lexicon import split_unit_name
from framesem_allennlp.stages.stage import Stage


def with_user_words(sentence: Sentence, stage: Stage) -> Sentence:
    """An added unit is a target wherever it has its part of speech, unless it is in a longer one.

    It has no score, as a target that the user gave has none.
    """
    words = stage.words
    candidates = words.index.candidates(sentence.tokens)
    tags = stage.tags(sentence) if candidates else None
    added = [Frame(x.target, lexical_unit=x.lexical_unit) for x in candidates if _fits(x, tags)]
    found = [x for x in sentence.frames or () if x.lexical_unit not in words.silenced]
    kept, taken = [], set[int]()
    for frame in sorted(added + found, key=lambda frame: -len(positions(frame.target))):
        if taken.isdisjoint(positions(frame.target)):
            taken.update(positions(frame.target))
            kept.append(frame)
    return replace(sentence, frames=tuple(sorted(kept, key=lambda frame: frame.target)))


def _fits(candidate: Candidate, tags: Sequence[str] | None) -> bool:
    if tags is None:
        return True
    if len(candidate.target) > 1:
        return tags[candidate.target[-1][0]] == "RP"
    (start, end), suffix = candidate.target[0], split_unit_name(candidate.lexical_unit)[1]
    return end - start > 1 or suffix not in TAGGED_SUFFIXES or unit_suffix(tags[start]) == suffix
