"""Groups records into the batches that are parsed together, here or in a worker."""

from collections.abc import Iterable, Iterator

from framesem_allennlp.annotations import Failure, Record

Batch = list[Record | Failure]

BATCH_RECORDS = 256
BATCH_CHARACTERS = 50_000


def in_batches(items: Iterable[Record | Failure], size: int = BATCH_RECORDS) -> Iterator[Batch]:
    batch: Batch = []
    characters = 0
    try:
        for item in items:
            batch.append(item)
            characters += count_characters([item])
            if len(batch) >= size or characters >= BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except Exception:
        # The input broke off. What was read before that is not lost.
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def count_characters(batch: Batch) -> int:
    return sum(len(item.text) for item in batch if isinstance(item, Record))
