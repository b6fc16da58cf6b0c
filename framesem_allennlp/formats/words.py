"""Between records and the sentences of formats that count space-free words, not characters."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from framesem_allennlp.annotations import (
    Argument,
    Failure,
    Frame,
    Record,
    Sentence,
    Span,
    covered_text,
)
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.formats.losses import Losses
from framesem_allennlp.text.alignment import segment, to_sentences
from framesem_allennlp.text.layout import Layout
from framesem_allennlp.text.normalization import normalize_token

_NUMBER = re.compile(r"[0-9]{1,12}")
_BYTES_LITERAL = re.compile(r"""b(['"])(?:(?!\1)[ -\[\]-~]|\\['\\]|\\x[0-9a-f]{2})+\1""")


def fault(path: str | Path, line: int, reason: object) -> CorpusError:
    return CorpusError(f"{path}, line {line}: {reason}")


def whole_number(field: str, what: str) -> int:
    if not _NUMBER.fullmatch(field):
        raise RecordError(f"{what} must be a whole number, not {field[:40]!r}.")
    return int(field)


def without_bytes_literals(words: Sequence[str]) -> tuple[str, ...]:
    """On Python 3, open-sesame writes every word as `b'word'`."""
    if all(_BYTES_LITERAL.fullmatch(word) for word in words):
        return tuple(ast.literal_eval(word).decode(errors="replace") for word in words)
    return tuple(words)


def is_same_word(written: str, word: str) -> bool:
    """open-sesame writes words in lower case, and `UNK` or `unk` for one that it does not know."""
    if written in (word, "UNK", "unk"):
        return True
    return normalize_token(written).casefold() == normalize_token(word).casefold()


def arguments_of(pieces: Iterable[tuple[str, Span]]) -> tuple[Argument, ...]:
    """One argument for each role, with all its pieces."""
    spans: dict[str, list[Span]] = {}
    for role, span in pieces:
        spans.setdefault(role, []).append(span)
    return tuple(Argument(role, tuple(sorted(of_role))) for role, of_role in spans.items())


def record_of(sentence: Sentence, number: int, line: int | None) -> Record:
    """The record whose text is the words joined by spaces, and whose `id` is `number`."""
    text = " ".join(sentence.tokens)
    starts = list(accumulate((len(word) + 1 for word in sentence.tokens), initial=0))

    def in_characters(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple((starts[first], starts[after] - 1) for first, after in spans)

    frames = []
    for frame in sentence.frames or ():
        arguments = []
        for argument in frame.arguments:
            spans = in_characters(argument.spans)
            arguments.append(Argument(argument.role, spans, covered_text(text, spans)))
        target = in_characters(frame.target)
        frames.append(
            replace(
                frame, target=target, arguments=tuple(arguments), text=covered_text(text, target)
            )
        )
    return Record(
        text=text,
        sentences=((0, len(text)),) if text else (),
        tokens=sentence.tokens,
        token_spans=in_characters((index, index + 1) for index in range(len(sentence.tokens))),
        frames=tuple(frames),
        pos_tags=sentence.tags,
        extra={"id": number},
        line=line,
    )


def sentences_of(
    items: Iterable[Record | Failure], losses: Losses, *, held: Collection[str]
) -> Iterator[Sentence]:
    """Every sentence, in the text's own spelling. `held` are the keys that the format keeps.

    An empty record or an error record gives one empty sentence, so that later ones keep their
    numbers.
    """
    for item in items:
        losses.enter(item)
        if isinstance(item, Failure):
            losses.add("Error records, left out")
            yield Sentence((), ())
            continue
        losses.check_names(item)
        losses.note_keys(item, held=held)
        losses.add('Records with no "frames" key, taken to have none', item.frames is None)
        try:
            sentences = list(_split(segment(item), losses))
        except RecordError as error:
            raise losses.refusal(str(error)) from None
        text = " ".join(word for sentence in sentences for word in sentence.tokens)
        losses.add("Records whose spacing became one space between tokens", text != item.text)
        losses.add("Records that were split into their sentences", len(sentences) > 1)
        pieces = sum(len(frame.target) for frame in item.frames or ())
        left = sum(len(frame.target) for sentence in sentences for frame in sentence.frames or ())
        losses.add("Pieces of a target that were joined to their neighbour", pieces - left)
        yield from sentences or [Sentence((), ())]


def named_sentences(
    items: Iterable[Record | Failure], losses: Losses, *, held: Sequence[str]
) -> Iterator[Sentence]:
    """Like `sentences_of`, for a format in which every target needs its frame."""
    for sentence in sentences_of(items, losses, held=held):
        frames = tuple(frame for frame in sentence.frames or () if frame.frame is not None)
        losses.add("Targets with no frame, left out", len(sentence.frames or ()) - len(frames))
        losses.written.update(sentences=1, targets=len(frames))
        yield replace(sentence, frames=frames)


def _split(record: Record, losses: Losses) -> Iterator[Sentence]:
    layout = Layout(record)
    tokens = record.tokens or ()
    losses.add("Tokens with nothing visible, left out", len(tokens) - len(layout.indices))
    for (first, after), sentence in zip(layout.sentences, to_sentences(record), strict=True):
        groups = []
        for index in range(first, after):
            token = record.text[slice(*layout.to_characters((index, index + 1)))]
            trimmed = len(token) < len(tokens[layout.indices[index]])
            losses.add("Tokens whose invisible edges were trimmed", trimmed)
            losses.add("NUL characters, written as U+FFFD", token.count("\0"))
            groups.append(token.replace("\0", "\N{REPLACEMENT CHARACTER}").split())
            losses.add("Tokens that were split at their spaces", len(groups[-1]) > 1)
        yield _regrouped(sentence, groups)


def _regrouped(sentence: Sentence, groups: Sequence[Sequence[str]]) -> Sentence:
    """The sentence with each token replaced by its group of words."""
    starts = list(accumulate(map(len, groups), initial=0))

    def moved(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple((starts[first], starts[after]) for first, after in spans)

    def in_words(frame: Frame) -> Frame:
        arguments = tuple(replace(item, spans=moved(item.spans)) for item in frame.arguments)
        return replace(frame, target=moved(frame.target), arguments=arguments)

    tags = None
    if sentence.tags is not None:
        tags = tuple(tag for tag, group in zip(sentence.tags, groups, strict=True) for _ in group)
    words = tuple(word for group in groups for word in group)
    return Sentence(words, tuple(map(in_words, sentence.frames or ())), tags)
