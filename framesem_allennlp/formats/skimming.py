"""Reads from a stored parse only what a search needs: its text, sentences, frames and own keys.

Checking every token of a record takes ten times as long, and would be most of a search's time.
"""

import msgspec

from framesem_allennlp.annotations import Failure, Frame, Record, Span, covered_text
from framesem_allennlp.files.json_values import fault_of
from framesem_allennlp.formats.jsonl import record_from_line
from framesem_allennlp.formats.records import RECORD_KEYS

_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_text = msgspec.json.Decoder(str).decode
_spans = msgspec.json.Decoder(tuple[Span, ...]).decode
_frames = msgspec.json.Decoder(tuple[Frame, ...]).decode


def skim_line(line: str, number: int) -> Record | Failure:
    """A line that is not as `parse` writes it goes to the full reader, which names any fault."""
    try:
        fields = _fields(line)
        text, sentences = _text(fields["text"]), _spans(fields["sentences"])
        frames = _frames(fields["frames"])
        extra = {k: msgspec.json.decode(raw) for k, raw in fields.items() if k not in RECORD_KEYS}
    except (msgspec.MsgspecError, KeyError, RecursionError):
        return record_from_line(line, number)
    if not _is_sound(text, sentences, frames) or any(map(fault_of, extra.values())):
        return record_from_line(line, number)
    return Record(text, sentences, frames=frames, extra=extra, line=number)


def _is_sound(text: str, sentences: tuple[Span, ...], frames: tuple[Frame, ...]) -> bool:
    length, previous = len(text), 0
    for start, end in sentences:
        if not previous <= start < end <= length:
            return False
        previous = end
    spans: list[Span] = []
    for frame in frames:
        spans += frame.target
        roles = {""}
        for argument in frame.arguments:
            if argument.role in roles or not argument.spans:
                return False
            roles.add(argument.role)
            spans += argument.spans
        # A text that was edited after it was parsed no longer has the target at its span.
        if not frame.target or (frame.text and frame.text != covered_text(text, frame.target)):
            return False
    return all([0 <= start < end <= length for start, end in spans])  # noqa: C419 (it is faster)
