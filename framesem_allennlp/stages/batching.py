"""Batches of similar length for prediction."""

from collections.abc import Callable, Iterator, Sequence

from framesem_allennlp.annotations import Sentence

Annotate = Callable[[list[Sentence]], list[Sentence]]


def annotate_in_batches(
    annotate: Annotate, sentences: Sequence[Sentence], *, tokens: int = 4000
) -> list[Sentence]:
    """Calls `annotate` on each batch, and puts the results back in order.

    `tokens` counts padding. Smaller batches spend more in Python, and larger ones leave the cache.
    """
    annotated = list(sentences)
    for numbers in _batches(sentences, tokens):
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
