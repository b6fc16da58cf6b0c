"""The `<sentence>` element, which full text and exemplars share."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from framesem_allennlp.annotations import Argument, Frame, Record, Span, covered_text
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.xml_files import Element, required, whole_number
from framesem_allennlp.trees.penn import TAGS, penn_tag

_WORD = re.compile(r"\S+")
_PUNCTUATION_TAGS = (
    dict.fromkeys(".?!", ".")
    | dict.fromkeys([":", ";", "-", "--", "..."], ":")
    | dict.fromkeys(["`", "``"], "``")
    | dict.fromkeys(["'", "''"], "''")
    | {",": ","}
)


@dataclass(frozen=True, slots=True)
class Boundaries:
    """Where a label may start and end."""

    starts: frozenset[int]
    ends: frozenset[int]

    @classmethod
    def of(cls, spans: Collection[Span]) -> "Boundaries":
        return cls(frozenset([start for start, _ in spans]), frozenset([end for _, end in spans]))

    def __and__(self, other: "Boundaries") -> "Boundaries":
        return Boundaries(self.starts & other.starts, self.ends & other.ends)

    def fit(self, span: Span) -> bool:
        return span[0] < span[1] and span[0] in self.starts and span[1] in self.ends


@dataclass(frozen=True, slots=True)
class LabelledSpans:
    """What one annotation set marks in the text."""

    target: list[Span]
    roles: list[tuple[str, Span]]


class TokenizedText:
    """A sentence's text, and the tokens of its first PENN or BNC layer.

    The layers leave words out, join some ("along with") and at times drift off the text. The text
    itself has spaces between its tokens, so it decides, and a layer only splits a word further.
    """

    def __init__(self, sentence: Element, path: Path) -> None:
        self.text = text_of(sentence)
        layers = (one for one in sentence.iter("{*}layer") if _name(one) in ("PENN", "BNC"))
        layer = next(layers, None)
        self._is_penn = layer is not None and _name(layer) == "PENN"
        self.layer: dict[Span, Element] = (
            {} if layer is None else {_span(label, path): label for label in layer}
        )
        self.spans = [word.span() for word in _WORD.finditer(self.text)]
        if not all(span in self.layer for span in self.spans):
            end_of = {start: end for start, end in self.layer if start < end}
            self.spans = [piece for word in self.spans for piece in _split(word, end_of)]

    def record(self, frames: Sequence[Frame], **extra: object) -> Record:
        tokens = tuple([self.text[start:end] for start, end in self.spans])
        return Record(
            text=self.text,
            sentences=((self.spans[0][0], self.spans[-1][1]),) if tokens else (),
            tokens=tokens,
            token_spans=tuple(self.spans),
            frames=tuple(frames),
            pos_tags=self._tags(tokens) if self._is_penn else None,
            extra=extra,
        )

    def frame(self, labels: LabelledSpans, frame: str, lexical_unit: str) -> Frame:
        target: list[Span] = []
        for start, end in sorted(labels.target):
            if target and not self.text[target[-1][1] : start].strip():
                target[-1] = (target[-1][0], max(end, target[-1][1]))
            else:
                target.append((start, end))
        pieces: dict[str, list[Span]] = {}
        for role, span in labels.roles:
            pieces.setdefault(role, []).append(span)
        arguments = tuple(
            Argument(role, tuple(sorted(spans)), covered_text(self.text, sorted(spans)))
            for role, spans in pieces.items()
        )
        return Frame(tuple(target), frame, lexical_unit, arguments, covered_text(self.text, target))

    def _tags(self, tokens: tuple[str, ...]) -> tuple[str, ...] | None:
        """None if a word has no tag. Punctuation that the layer left out gets its usual one."""
        tags, quotes = [], 0
        for token, span in zip(tokens, self.spans, strict=True):
            quotes += token == '"'
            if span in self.layer:
                tags.append(penn_tag(self.layer[span].get("name", ""), token))
            elif token == '"':
                tags.append("``" if quotes % 2 and span != self.spans[-1] else "''")
            else:
                tags.append(penn_tag(_PUNCTUATION_TAGS.get(token, ""), token))
        return tuple(tags) if TAGS.issuperset(tags) else None


def text_of(sentence: Element) -> str:
    return sentence.findtext("{*}text") or ""


def id_of(sentence: Element) -> int | str | None:
    value = sentence.get("ID")
    return int(value) if value and value.isdecimal() and len(value) < 19 else value


def labels_of(annotation_set: Element, path: Path, report: Report) -> LabelledSpans:
    """The target's pieces, and the roles of rank 1 that are in the text."""
    labels = LabelledSpans([], [])
    for layer in annotation_set:
        name = _name(layer)
        if name == "TARGET":
            labels.target.extend(_span(label, path) for label in layer)
        elif name == "FE" and layer.get("rank", "1") != "1":
            report.skip("role labels of rank 2 or more", len(layer))
        elif name == "FE":
            for label in layer:
                if label.get("itype") or not (label.get("start") or label.get("end")):
                    report.skip("null instantiations")
                else:
                    labels.roles.append((required(label, "name", path), _span(label, path)))
    return labels


def _name(layer: Element) -> str:
    """Some tools write the layers' names in lower case."""
    return layer.get("name", "").upper()


def _span(label: Element, path: Path) -> Span:
    """The XML's end is inclusive."""
    try:
        return int(label.get("start", "")), int(label.get("end", "")) + 1
    except ValueError:
        # The slow way, which names the fault.
        return whole_number(label, "start", path), whole_number(label, "end", path) + 1


def _split(word: Span, end_of: dict[int, int]) -> Iterator[Span]:
    """The layer's tokens inside a word, if they cover it exactly, or else the word."""
    position, end = word
    pieces = []
    while position < end and position in end_of:
        pieces.append((position, end_of[position]))
        position = end_of[position]
    yield from pieces if position == end else [word]
