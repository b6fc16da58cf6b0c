"""Where a record's tokens and sentences lie, to convert spans between characters and tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from framesem_allennlp.annotations import Frame, Record, Span, covered_text
from framesem_allennlp.errors import RecordError
from framesem_allennlp.text.markup import Reading
from framesem_allennlp.text.normalization import INVISIBLE

VISIBLE = re.compile(rf"[^\s{INVISIBLE}]")
_VISIBLE_PART = re.compile(rf"{VISIBLE.pattern}(?:.*{VISIBLE.pattern})?", re.DOTALL)
BLANK_MARKUP_START = re.compile(r"[&\x1b]")
_MAYBE_BLANK = re.compile(rf"[\s&{INVISIBLE}]")
_QUOTED_LENGTH = 40


def trim_blanks(text: str, span: Span) -> Span | None:
    """The span without whitespace and invisible marks at its edges, or None if that is all."""
    match = _VISIBLE_PART.search(text, *span)
    return match.span() if match else None


def trim(text: str, span: Span) -> Span | None:
    """Like `trim_blanks`, and also without markup that shows nothing, such as a colour code."""
    start, end = span
    if not BLANK_MARKUP_START.search(text, start, end):
        return trim_blanks(text, span)
    reading = Reading(text[start:end])
    seen = trim_blanks(reading.text, (0, len(reading.text)))
    if seen is None:
        return None
    first, after = reading.to_written(seen)
    return start + first, start + after


def describe(text: str, span: Span) -> str:
    """A span with the start of its text, for an error message."""
    start, end = span
    more = "..." if end - start > _QUOTED_LENGTH else ""
    return f"[{start}, {end}] ({text[start : min(end, start + _QUOTED_LENGTH)]!r}{more})"


def check_inside(text: str, span: Span, what: str) -> None:
    start, end = span
    if not 0 <= start <= end <= len(text):
        raise RecordError(
            f"The {what} [{start}, {end}] is not a span of the text, which has {len(text)} "
            "characters. A span is [start, end), counted in Unicode code points from 0."
        )


def trim_annotation(text: str, span: Span, what: str) -> Span:
    """Like `trim`, for a piece of a target or an argument, which must cover something."""
    check_inside(text, span, what)
    trimmed = trim(text, span)
    if trimmed is None:
        raise RecordError(
            f"The {what} {describe(text, span)} is empty or only whitespace. Move it onto a word."
        )
    return trimmed


def named_pieces(frame: Frame) -> list[tuple[Span, str]]:
    """Every piece of a frame, the target's first, each with its name for an error message."""
    if not frame.target:
        raise RecordError("A frame has no target. Give it at least one [start, end] span.")
    return [(span, "target") for span in frame.target] + [
        (span, f"{argument.role} argument")
        for argument in frame.arguments
        for span in argument.spans
    ]


class Layout:
    """The visible tokens of a segmented record, numbered through the whole text.

    A given token that is only whitespace stays in the record, but has no number here, so no model
    sees it. Likewise a given sentence with no token.
    """

    def __init__(self, record: Record) -> None:
        if record.token_spans is None or record.sentences is None:
            raise ValueError("The record has no tokens or no sentences yet: call `segment` first.")
        self.text = text = record.text
        self.indices: Sequence[int] = range(len(record.token_spans))
        """For each token, its place in `record.tokens`."""
        spans: Sequence[Span] = record.token_spans
        written = [text[start:end] for start, end in spans]
        # Most records have nothing to trim, and that is quick to tell.
        if not all(written) or _MAYBE_BLANK.search("".join(written)):
            trimmed = [
                span if token.isalnum() else trim(text, span)
                for span, token in zip(spans, written, strict=True)
            ]
            self.indices = [index for index, span in enumerate(trimmed) if span]
            spans = list(filter(None, trimmed))
        self._starts = [start for start, _ in spans]
        self._ends = [end for _, end in spans]
        self.sentences = self._group(record.sentences)
        """Each sentence as a span of tokens."""
        self._sentence_starts = [start for start, _ in self.sentences]

    def to_characters(self, span: Span) -> Span:
        return self._starts[span[0]], self._ends[span[1] - 1]

    def quote(self, spans: Sequence[Span], offset: int) -> tuple[tuple[Span, ...], str]:
        """Spans that count tokens from `offset`, in characters and with their text."""
        if len(spans) == 1:
            start, end = self._starts[spans[0][0] + offset], self._ends[spans[0][1] + offset - 1]
            return ((start, end),), self.text[start:end]
        pieces = [self.to_characters((start + offset, end + offset)) for start, end in spans]
        return tuple(pieces), covered_text(self.text, pieces)

    def to_tokens(self, span: Span, what: str) -> Span:
        first, last = bisect_left(self._starts, span[0]), bisect_left(self._ends, span[1])
        if first <= last < len(self._ends) and (self._starts[first], self._ends[last]) == span:
            return first, last + 1
        start, end = trim_annotation(self.text, span, what)
        first, after = bisect_right(self._ends, start), bisect_left(self._starts, end)
        if first >= after:
            raise RecordError(
                f"The {what} {describe(self.text, span)} covers no token. Move it onto a token, "
                "or leave out `tokens` and `token_spans`."
            )
        nearest = self.to_characters((first, after))
        if nearest != (start, end):
            raise RecordError(
                f"The {what} {describe(self.text, span)} does not start and end on token "
                f"boundaries. Use {describe(self.text, nearest)}, change the tokens, or leave out "
                "`tokens` and `token_spans`."
            )
        return first, after

    def sentence_of(self, frame: Frame) -> int:
        """The number of the sentence that holds all of a frame whose spans count characters."""
        is_bare = len(frame.target) == 1 and not frame.arguments
        (target, _), *others = [(frame.target[0], "")] if is_bare else named_pieces(frame)
        first, after = self.to_tokens(target, "target")
        number = bisect_right(self._sentence_starts, first) - 1
        sentence = self.sentences[number]
        for span, what in others if after <= sentence[1] else [(target, "target")]:
            first, after = self.to_tokens(span, what)
            if first < sentence[0] or after > sentence[1]:
                raise RecordError(
                    f"The {what} {describe(self.text, span)} leaves the sentence "
                    f"{describe(self.text, self.to_characters(sentence))}, where its frame's "
                    "target starts. A frame must lie in one sentence: join the sentences, or "
                    "leave out `sentences`."
                )
        return number

    def _group(self, sentences: Sequence[Span]) -> list[Span]:
        groups: list[Span] = []
        placed = 0
        for start, end in sentences:
            first, after = bisect_right(self._ends, start), bisect_left(self._starts, end)
            if first >= after:
                continue
            if first > placed:
                break
            whole = self.to_characters((first, after))
            if whole[0] < start or whole[1] > end:
                raise RecordError(
                    f"The sentence {describe(self.text, (start, end))} starts or ends inside a "
                    f"token. Use {describe(self.text, whole)}, or leave out `sentences`."
                )
            groups.append((first, after))
            placed = after
        if placed < len(self._starts):
            token = describe(self.text, self.to_characters((placed, placed + 1)))
            raise RecordError(
                f"The token {token} is outside every sentence. Widen a sentence, add one, or "
                "leave out `sentences`."
            )
        return groups
