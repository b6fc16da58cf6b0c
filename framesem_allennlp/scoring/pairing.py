"""Lines up files of predictions with the gold corpus, one sentence at a time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple
from unicodedata import normalize

from framesem_allennlp.annotations import Failure, Frame, Record, Span
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.words import is_same_word
from framesem_allennlp.scoring.names import NameCheck

_CONTEXT = 30


class Source(NamedTuple):
    name: str
    records: Iterable[Record | Failure]
    names: NameCheck


class PairedSentence(NamedTuple):
    record: Record
    """The gold record that holds the sentence. Spans count its characters."""
    gold: list[Frame]
    predictions: list[list[Frame]]
    """One list for each file of predictions."""


def pair_sentences(gold: Source, predictions: Sequence[Source]) -> Iterator[PairedSentence]:
    """Pairs records in order, and raises `CorpusError` at the first that cannot be paired."""
    any_target = False
    rows = zip_longest(gold.records, *(source.records for source in predictions))
    for number, (gold_item, *items) in enumerate(rows, start=1):
        if gold_item is None:
            extra, item = next(pair for pair in zip(predictions, items, strict=True) if pair[1])
            raise _ended_early(gold, extra, item, number)
        record = _annotated(gold, gold_item, number)
        gold_place = _place(gold, record, number)
        gold.names.check(record, gold_place)
        starts = sorted(start for start, _ in record.sentences or ())
        predicted = []
        for source, item in zip(predictions, items, strict=True):
            if item is None:
                raise _ended_early(source, gold, record, number)
            prediction = _annotated(source, item, number)
            place = _place(source, prediction, number)
            prediction = _in_golds_spelling(prediction, record)
            _check_text(record, gold_place, prediction, place)
            source.names.check(prediction, place)
            predicted.append(_by_sentence(prediction, starts))
        any_target = any_target or bool(record.frames)
        for gold_frames, *predicted_frames in zip(
            _by_sentence(record, starts), *predicted, strict=True
        ):
            yield PairedSentence(record, gold_frames, predicted_frames)
    if not any_target:
        raise CorpusError(f"{gold.name} has no annotated target, so there is nothing to score.")
    for source in (gold, *predictions):
        source.names.log()


def _by_sentence(record: Record, starts: Sequence[int]) -> list[list[Frame]]:
    """A frame goes to the last sentence that starts at or before its target, so none is lost."""
    sentences: list[list[Frame]] = [[] for _ in range(max(len(starts), 1))]
    for frame in record.frames or ():
        sentences[max(bisect_right(starts, min(frame.target)[0]) - 1, 0)].append(frame)
    return sentences


def _annotated(source: Source, item: Record | Failure, number: int) -> Record:
    place = _place(source, item, number)
    if isinstance(item, Failure):
        raise CorpusError(f"{place} cannot be scored: {item.error}")
    if item.frames is None:
        raise CorpusError(
            f'{place} has no "frames", so it cannot be scored. Is this the parser\'s input, '
            'and not its output? A text with no frame needs "frames": [].'
        )
    return source.names.without_non_targets(item)


def _in_golds_spelling(predicted: Record, gold: Record) -> Record:
    """Moves the spans by token position, if a system has only changed how words are written."""
    if predicted.text == gold.text or not predicted.token_spans or not gold.token_spans:
        return predicted
    written, words = predicted.tokens or (), gold.tokens or ()
    if len(written) != len(words) or not all(map(is_same_word, written, words)):
        return predicted
    pairs = list(zip(predicted.token_spans, gold.token_spans, strict=True))
    starts, ends = ({old[side]: new[side] for old, new in pairs} for side in (0, 1))

    def moved(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple((starts[start], ends[end]) for start, end in spans)

    try:
        frames = tuple(
            replace(
                frame,
                target=moved(frame.target),
                arguments=tuple(replace(x, spans=moved(x.spans)) for x in frame.arguments),
            )
            for frame in predicted.frames or ()
        )
    except KeyError:  # A span inside a token has no position.
        return predicted
    return replace(gold, frames=frames, line=predicted.line)


def _check_text(gold: Record, gold_place: str, predicted: Record, place: str) -> None:
    if gold.text == predicted.text:
        return
    letters = zip_longest(gold.text, predicted.text)
    offset = next(index for index, (one, other) in enumerate(letters) if one != other)
    # Such texts look the same in the message.
    alike = normalize("NFC", gold.text) == normalize("NFC", predicted.text)
    cause = ", in their Unicode form (NFC or NFD)" if alike else ""
    raise CorpusError(
        f"The texts differ at character {offset}{cause}: "
        f"{gold_place} has {_excerpt(gold.text, offset)}, "
        f"but {place} has {_excerpt(predicted.text, offset)}. Predictions need the gold's texts, "
        "unchanged and in the same order."
    )


def _ended_early(short: Source, long: Source, item: Record | Failure, number: int) -> CorpusError:
    text = f": {_excerpt(item.text, 0)}" if isinstance(item, Record) else ""
    return CorpusError(
        f"{short.name} ends after {number - 1:,} record{'' if number == 2 else 's'}, with nothing "
        f"to pair with {_place(long, item, number)}{text}. Predictions need one record for each "
        "gold record, even one with no frame."
    )


def _place(source: Source, item: Record | Failure, number: int) -> str:
    if item.line is None:
        return f"{source.name}, record {number}"
    if isinstance(item, Failure) and item.line != number:
        # An error record carries the line of the parser's input, which need not be its own.
        return f"{source.name}, record {number} (line {item.line})"
    return f"{source.name}, line {item.line}"


def _excerpt(text: str, offset: int) -> str:
    start, end = max(offset - _CONTEXT, 0), offset + _CONTEXT
    return repr(("..." if start else "") + text[start:end] + ("..." if end < len(text) else ""))
