"""The immutable values that pass through every stage.

A `Record` is the JSON record, and its spans count characters. A `Sentence` is what the models see,
and its spans count tokens. Both hold the same `Frame` and `Argument` values. Spans are half-open.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

Span = tuple[int, int]

Labelling = Literal["listed", "open", "table"]
"""Which words have frames: the senses that the lexicon lists, as in FrameNet's own text; any
content word; or any whose sense is in a table.
"""

ROOT = -1
"""The head of a token that has none."""


@dataclass(frozen=True, slots=True)
class Dependencies:
    """For each token, the index of its head or ROOT, and the label of that arc. No cycles."""

    heads: tuple[int, ...]
    labels: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"heads": list(self.heads), "labels": list(self.labels)}


class Phrase(NamedTuple):
    """A constituent above the tags. Its span counts tokens."""

    label: str
    start: int
    end: int


Phrases = tuple[Phrase, ...]
"""A phrase-structure parse, in the order of its opening brackets."""


@dataclass(frozen=True, slots=True)
class Argument:
    """One role of a frame, with all the pieces of text that fill it."""

    role: str
    spans: tuple[Span, ...]
    text: str = ""
    core: bool | None = None
    score: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        # Written out, here and in a frame, since a parse has many of each.
        value = {**self.extra, "role": self.role, "spans": _as_lists(self.spans), "text": self.text}
        if self.core is not None:
            value["core"] = self.core
        if self.score is not None:
            value["score"] = self.score
        return value


@dataclass(frozen=True, slots=True)
class Frame:
    """A target, and as much as is known of the frame that it evokes."""

    target: tuple[Span, ...]
    frame: str | None = None
    lexical_unit: str | None = None
    arguments: tuple[Argument, ...] = ()
    text: str = ""
    score: float | None = None
    outside_lexicon: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    unlisted_sense: bool = False
    """The lexicon lists the unit, but not in the frame that a model chose for it."""

    def to_json(self) -> dict[str, Any]:
        value = {**self.extra}
        if self.frame is not None:
            value["frame"] = self.frame
        if self.lexical_unit is not None:
            value["lexical_unit"] = self.lexical_unit
        value["target"], value["text"] = _as_lists(self.target), self.text
        if self.score is not None:
            value["score"] = self.score
        if self.outside_lexicon:
            value["outside_lexicon"] = True
        if self.unlisted_sense:
            value["unlisted_sense"] = True
        value["arguments"] = [argument.to_json() for argument in self.arguments]
        return value


@dataclass(frozen=True, slots=True)
class Record:
    """A text with whatever is known of it. `None` means "not given", which is not "empty"."""

    text: str
    sentences: tuple[Span, ...] | None = None
    tokens: tuple[str, ...] | None = None
    token_spans: tuple[Span, ...] | None = None
    frames: tuple[Frame, ...] | None = None
    pos_tags: tuple[str, ...] | None = None
    """The corpus's own Penn tags. They train the tagger; no model reads them."""
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Every key that we do not know, `id` among them."""
    line: int | None = field(default=None, compare=False, repr=False)
    """Where the record stood in its file, for error messages."""
    dependencies: Dependencies | None = None
    """The user's own parse. Its heads count the tokens of the whole record."""
    phrases: tuple[str, ...] | None = None
    """The user's own parse of each sentence, in Penn brackets."""
    frame_lines: tuple[Mapping[str, int], ...] = field(default=(), compare=False, repr=False)
    """In a table, the line of each frame's roles. The frame's own is under the empty name."""

    def to_json(self) -> dict[str, Any]:
        """The record, as a dict that `json.dumps` accepts."""
        return _with_extra(
            self.extra,
            text=self.text,
            sentences=None if self.sentences is None else _as_lists(self.sentences),
            tokens=None if self.tokens is None else list(self.tokens),
            token_spans=None if self.token_spans is None else _as_lists(self.token_spans),
            pos_tags=None if self.pos_tags is None else list(self.pos_tags),
            dependencies=None if self.dependencies is None else self.dependencies.to_json(),
            phrases=None if self.phrases is None else list(self.phrases),
            frames=None if self.frames is None else [frame.to_json() for frame in self.frames],
        )


@dataclass(frozen=True, slots=True)
class Failure:
    """What stands in the place of a record that could not be read or parsed."""

    error: str
    line: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The bad record's `id` and other unknown keys, as far as they could be read."""

    def to_json(self) -> dict[str, Any]:
        return {"id": None, **self.extra, "line": self.line, "error": self.error}


@dataclass(frozen=True, slots=True)
class Sentence:
    """Normalised tokens, with annotation whose spans count tokens."""

    tokens: tuple[str, ...]
    frames: tuple[Frame, ...] | None = None
    tags: tuple[str, ...] | None = None
    constituents: frozenset[Span] | None = None
    """The spans that the scaffold should call constituents (r* = 1 in Eq. 15)."""
    has_all_targets: bool = True
    """False for an exemplar, which says nothing of the words that it leaves unmarked."""
    dependencies: Dependencies | None = None
    phrases: Phrases | None = None
    """The parses that came with the sentence. Models ask a parser, which gives these first."""
    cut_from: tuple[tuple[str, ...], int] | None = field(default=None, compare=False, repr=False)
    """For a window of a long sentence: all the sentence's tokens, and where the window starts."""
    labelling: Labelling = "listed"
    """How its frames were labelled, or are to be."""
    owned: range | None = field(default=None, compare=False, repr=False)
    """For a window: where the targets that it answers for start. Other windows have the rest."""
    non_targets: tuple[tuple[Span, ...], ...] = ()
    """The words that a training record says evoke nothing."""

    def to_json(self) -> dict[str, Any]:
        return {"tokens": list(self.tokens), "frames": [x.to_json() for x in self.frames or ()]}


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """`dataclasses.replace` for these values, in a fraction of the time."""
        return _copier(type(value))(value, changes)


@cache
def _copier(kind: type) -> Callable[[Any, dict[str, Any]], Any]:
    """Sets the slots directly. A frozen class's `__init__` looks each of them up by name.

    Like that method it is written out from the fields, since a loop would take twice as long.
    """
    setters = {each.name: getattr(kind, each.name).__set__ for each in fields(kind)}
    lines = [
        "def copy(value, changes):",
        "result = new(kind)",
        *(f"set_{name}(result, value.{name})" for name in setters),
        "for name in changes: setters[name](result, changes[name])",
        "return result",
    ]
    scope: dict[str, Any] = {"new": object.__new__, "kind": kind, "setters": setters}
    scope |= {f"set_{name}": setter for name, setter in setters.items()}
    exec("\n    ".join(lines), scope)
    return scope["copy"]


def join_adjacent(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sorts spans and merges those that touch or overlap."""
    if type(spans) is tuple and len(spans) == 1:
        return spans
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return tuple(joined)


def positions(spans: Iterable[Span]) -> list[int]:
    """Every position that the spans cover."""
    return [position for start, end in spans for position in range(start, end)]


def covered_text(text: str, spans: Iterable[Span]) -> str:
    """The pieces of `text` under character spans, joined by a space."""
    return " ".join([text[start:end] for start, end in spans])


def _as_lists(spans: Iterable[Span]) -> list[list[int]]:
    return [[start, end] for start, end in spans]


def _with_extra(extra: Mapping[str, Any], **known: Any) -> dict[str, Any]:
    return {**extra, **{key: value for key, value in known.items() if value is not None}}
