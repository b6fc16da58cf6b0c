"""How well phrase-structure parses match gold trees, and gold arguments."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from framesem_allennlp.annotations import Phrases, Sentence

_PUNCTUATION = frozenset({",", ":", "``", "''", "."})
_SAME_LABEL = {"PRT": "ADVP"}


def bracket_scores(gold: Sequence[Sentence], parses: Sequence[Phrases]) -> dict[str, float]:
    """Labelled brackets by the rules of EVALB's COLLINS.prm: no punctuation, and PRT is ADVP."""
    matched = wanted = found = 0
    for tree, parse in zip(gold, parses, strict=True):
        places = [0, *accumulate(int(tag not in _PUNCTUATION) for tag in tree.tags or ())]
        right, ours = (_brackets(phrases, places) for phrases in (tree.phrases or (), parse))
        matched += (right & ours).total()
        wanted += right.total()
        found += ours.total()
    return {
        "brackets_precision": matched / max(found, 1),
        "brackets_recall": matched / max(wanted, 1),
        "brackets_f1": 2 * matched / max(found + wanted, 1),
    }


def argument_coverage(gold: Sequence[Sentence], parses: Sequence[Phrases]) -> dict[str, float]:
    """The share of the arguments' pieces that are phrases, and that are phrases or single words.

    A word under its tag is a constituent of any tree, but `is_phrase` does not fire for it.
    """
    kinds = []
    for sentence, parse in zip(gold, parses, strict=True):
        phrases = {(start, end) for _, start, end in parse}
        kinds += [
            ((start, end) in phrases, end - start == 1)
            for frame in sentence.frames or ()
            for argument in frame.arguments
            for start, end in argument.spans
        ]
    return {
        "arguments_that_are_phrases": sum(kind[0] for kind in kinds) / max(len(kinds), 1),
        "arguments_that_are_constituents": sum(map(any, kinds)) / max(len(kinds), 1),
    }


def _brackets(phrases: Phrases, places: Sequence[int]) -> Counter[tuple[str, int, int]]:
    return Counter(
        (_SAME_LABEL.get(label, label), places[start], places[end])
        for label, start, end in phrases
        if places[start] < places[end]
    )
