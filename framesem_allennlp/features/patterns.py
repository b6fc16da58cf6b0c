"""What the training data says about targets, beyond the lexicon."""

import json
from collections.abc import Iterator, Sequence

from framesem_allennlp.annotations import Frame, Sentence, join_adjacent
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.features.forms import Form, combine


def target_pattern(sentence: Sentence, frame: Frame) -> str | None:
    """One printable line that records a training target: `["give up.v", ["gave"], ["up"]]`.

    None if the frame names no lexical unit.
    """
    if not frame.lexical_unit:
        return None
    pieces = [
        [token.lower() for token in sentence.tokens[start:end]]
        for start, end in join_adjacent(frame.target)
    ]
    return json.dumps([frame.lexical_unit, *pieces])


def read_pattern(pattern: str) -> tuple[str, Form | None]:
    unit, *pieces = json.loads(pattern)
    return unit, next(combine([[" ".join(piece)] for piece in pieces], range(len(pieces))), None)
