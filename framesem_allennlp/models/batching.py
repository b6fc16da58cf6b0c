"""Batches of similar length for prediction."""

from collections.abc import Callable, Iterator, Sequence

from framesem_allennlp.annotations import Sentence

Annotate = Callable[[list[Sentence]], list[Sentence]]

_BATCH_TOKENS = 800  # Padding included. Larger batches fall out of the processor's cache.


def annotate_in_batches(annotate: Annotate, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Calls `annotate` on each batch, and puts the results back in order."""
    annotated = list(sentences)
    for numbers in _batches(sentences):
        results = annotate([sentences[number] for number in numbers])
        for number, result in zip(numbers, results, strict=True):
            annotated[number] = result
    return annotated


def _batches(sentences: Sequence[Sentence]) -> Iterator[list[int]]:
    # A sentence known to have no target leaves nothing to do.
    numbers = [number for number, sentence in enumerate(sentences) if sentence.frames != ()]
    batch: list[int] = []
    for number in sorted(numbers, key=lambda number: len(sentences[number].tokens)):
        if batch and (len(batch) + 1) * len(sentences[number].tokens) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
