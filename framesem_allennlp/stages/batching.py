"""Batches of similar length for prediction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from framesem_allennlp.annotations import Sentence

Annotate = Callable[[list[Sentence]], list[Sentence]]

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
    annotate: Annotate, sentences: Sequence[Sentence], *, tokens: int = 4000
) -> list[Sentence]:
    """Calls `annotate` on each batch, and puts the results back in order.

    `tokens` counts padding. Smaller batches spend more in Python, and larger ones leave the cache.
    """
    annotated = list(sentences)
    for numbers in _batches(sentences, tokens):
        if pause := _pause.get():
            pause()
        # Batches within this one share the model's state, such as one pass of its encoder.
        with between_batches(None):
            results = annotate([sentences[number] for number in numbers])
        for number, result in zip(numbers, results, strict=True):
            annotated[number] = result
    return annotated


def _batches(sentences: Sequence[Sentence], tokens: int) -> Iterator[list[int]]:
    # A sentence known to have no target leaves nothing to do.
    numbers = [number for number, sentence in enumerate(sentences) if sentence.frames != ()]
    batch: list[int] = []
    for number in sorted(numbers, key=lambda number: len(sentences[number].tokens)):
        if batch and (len(batch) + 1) * len(sentences[number].tokens) > tokens:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
