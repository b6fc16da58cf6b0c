"""How well phrase-structure parses match gold trees, and arguments."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from framesem_allennlp.annotations import Frame, Phrases, Sentence, Span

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
            for _, (start, end) in _pieces(frame)
        ]
    return {
        "arguments_that_are_phrases": sum(kind[0] for kind in kinds) / max(len(kinds), 1),
        "arguments_that_are_constituents": sum(map(any, kinds)) / max(len(kinds), 1),
    }


def argument_errors(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], parses: Sequence[Phrases]
) -> dict[str, float]:
    """The shares of the predicted pieces that are right, or wrong in each of three ways.

    Both sides have the same frames. Knowing the constituents would rule out only the last kind.
    """
    kinds = dict.fromkeys(("right", "wrong_role", "wrong_constituent", "wrong_non_constituent"), 0)
    for sentence, prediction, parse in zip(gold, predicted, parses, strict=True):
        phrases = {(start, end) for _, start, end in parse}
        for frame, found in zip(sentence.frames or (), prediction.frames or (), strict=True):
            right = set(_pieces(frame))
            for role, (start, end) in _pieces(found):
                if (role, (start, end)) in right:
                    kinds["right"] += 1
                elif any(span == (start, end) for _, span in right):
                    kinds["wrong_role"] += 1
                elif (start, end) in phrases or end - start == 1:
                    kinds["wrong_constituent"] += 1
                else:
                    kinds["wrong_non_constituent"] += 1
    return {kind: count / max(sum(kinds.values()), 1) for kind, count in kinds.items()}


def _pieces(frame: Frame) -> list[tuple[str, Span]]:
    return [(argument.role, span) for argument in frame.arguments for span in argument.spans]


def _brackets(phrases: Phrases, places: Sequence[int]) -> Counter[tuple[str, int, int]]:
    return Counter(
        (_SAME_LABEL.get(label, label), places[start], places[end])
        for label, start, end in phrases
        if places[start] < places[end]
    )
