"""Batches of similar length for prediction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice

from framesem_allennlp.annotations import Sentence, replace
from framesem_allennlp.stages.target_rows import REACH

Annotate = Callable[[list[Sentence]], list[Sentence]]

_BATCH_TOKENS = 4000
_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


@contextmanager
def between_batches(pause: Callable[[], None] | None) -> Iterator[None]:
    """Has `pause` called before each batch, when the model is free to parse something else."""
    token = _pause.set(pause)
    try:
        yield
    finally:
        _pause.reset(token)


def annotate_in_batches(
    annotate: Annotate, sentences: Sequence[Sentence], *, tokens: int = _BATCH_TOKENS
) -> list[Sentence]:
    """Calls `annotate` on each batch, and puts the results back in order.

    `tokens` counts padding. Smaller batches spend more in Python, and larger ones leave the cache.
    """
    shapes = [(1, len(sentence.tokens)) for sentence in sentences]
    return _annotate(annotate, sentences, shapes, tokens)


def annotate_each_target(annotate: Annotate, sentences: Sequence[Sentence]) -> list[Sentence]:
    """For a stage that reads a sentence once for each target.

    A sentence with many targets is spread over batches, so memory stays flat.
    """
    parts = [list(_parts(sentence)) for sentence in sentences]
    flat = [part for of_sentence in parts for part in of_sentence]
    shapes = [(len(part.frames or ()), _row_length(part)) for part in flat]
    found = iter(_annotate(annotate, flat, shapes, _BATCH_TOKENS))
    return [
        next(found)
        if len(own) == 1
        else replace(
            sentence, frames=tuple(x for y in islice(found, len(own)) for x in y.frames or ())
        )
        for sentence, own in zip(sentences, parts, strict=True)
    ]


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    frames, most = sentence.frames or (), max(_BATCH_TOKENS // max(_row_length(sentence), 1), 1)
    if 0 < len(frames) <= most:
        yield sentence
    else:
        for first in range(0, len(frames), most):
            yield replace(sentence, frames=frames[first : first + most])


def _row_length(sentence: Sentence) -> int:
    return len(sentence.tokens) if sentence.cut_from is None else 2 * REACH + 1


def _annotate(
    annotate: Annotate, sentences: Sequence[Sentence], shapes: list[tuple[int, int]], tokens: int
) -> list[Sentence]:
    """`shapes` has the number and the length of each sentence's rows."""
    annotated = list(sentences)
    # A sentence known to have no target leaves nothing to do.
    wanted = [number for number, sentence in enumerate(sentences) if sentence.frames != ()]
    for numbers in _batches(wanted, shapes, tokens):
        if pause := _pause.get():
            pause()
        # Batches within this one share the model's state, such as one pass of its encoder.
        with between_batches(None):
            results = annotate([sentences[number] for number in numbers])
        for number, result in zip(numbers, results, strict=True):
            annotated[number] = result
    return annotated


def _batches(numbers: list[int], shapes: list[tuple[int, int]], tokens: int) -> Iterator[list[int]]:
    batch: list[int] = []
    batch_rows = 0
    for number in sorted(numbers, key=lambda number: shapes[number][1]):
        rows, length = shapes[number]
        if batch and (batch_rows + rows) * length > tokens:
            yield batch
            batch, batch_rows = [], 0
        batch.append(number)
        batch_rows += rows
    if batch:
        yield batch
