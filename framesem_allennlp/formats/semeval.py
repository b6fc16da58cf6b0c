"""The three XML files that the official SemEval 2007 script reads: corpus, frames and relations.

The script finds children by position, and counts on whitespace before each. It pairs sentences by
position too.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from lxml import etree

from framesem_allennlp.annotations import Failure, Frame, Record, Span
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.interface import Output
from framesem_allennlp.formats.losses import Losses
from framesem_allennlp.framenet.xml_files import Element
from framesem_allennlp.lexicon import Lexicon

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_AROUND_SENTENCES = ("corpus", "documents", "document", "paragraphs", "paragraph", "sentences")
_INDENT = "  "
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_semeval(items: Iterable[Record | Failure], output: Output) -> None:
    """Streams the sentences. A run that fails leaves the XML open, so the script rejects it."""
    depth = len(_AROUND_SENTENCES)
    for number, sentence in enumerate(_sentences(items, output.losses)):
        if number == 0:
            output.stream.write(_DECLARATION)
            for level, name in enumerate(_AROUND_SENTENCES):
                output.stream.write(f"{_INDENT * level}<{name}>\n")
        sentence.set("ID", str(number))
        output.stream.write(_INDENT * depth + _serialized(sentence, depth))
    for level in reversed(range(depth)):
        output.stream.write(f"{_INDENT * level}</{_AROUND_SENTENCES[level]}>\n")


def with_sentences_of(
    items: Iterable[Record | Failure], gold: Iterable[Record], *, names: tuple[str, str]
) -> Iterator[Record | Failure]:
    """Predictions that are cut where the gold is, as `framesem score` cuts them."""
    for number, (item, record) in enumerate(zip_longest(items, gold), start=1):
        if item is None or record is None:
            short, long = names if item is None else names[::-1]
            raise CorpusError(f"{short} ends before record {number}, but {long} goes on.")
        if isinstance(item, Failure):
            yield item
        elif item.text != record.text:
            raise CorpusError(f"Record {number} has different texts in {' and '.join(names)}.")
        else:
            yield replace(item, sentences=record.sentences)


def frames_xml(lexicon: Lexicon) -> str:
    root = etree.Element("frames")
    for frame in lexicon.frames.values():
        roles = etree.SubElement(_child(root, "frame", name=frame.name), "fes")
        for role in frame.roles:
            _child(roles, "fe", name=role.name, coreType=role.core_type)
    return _DECLARATION + _serialized(root)


def relations_xml(lexicon: Lexicon) -> str:
    root = etree.Element("fr-relations")
    lists: dict[str, Element] = {}
    for relation in lexicon.relations:
        if relation.type not in lists:
            kind = _child(root, "frame-relation-type", name=relation.type)
            lists[relation.type] = etree.SubElement(kind, "frame-relations")
        element = _child(
            lists[relation.type],
            "frame-relation",
            superFrameName=relation.parent,
            subFrameName=relation.child,
        )
        for parent, child in relation.roles:
            _child(element, "fe-relation", superFEName=parent, subFEName=child)
    return _DECLARATION + _serialized(root)


def _sentences(items: Iterable[Record | Failure], losses: Losses) -> Iterator[Element]:
    for item in items:
        losses.enter(item)
        if isinstance(item, Failure):
            raise losses.refusal(
                "This is an error record. The official script would skip its sentence, and so "
                f"report a wrong score. Mend the input and parse it again. Its error: {item.error}"
            )
        losses.check_names(item)
        losses.note_keys(item, held=("lexical_unit",))
        losses.add('Records with no "frames" key, taken to have none', item.frames is None)
        # One character for one, so that offsets hold.
        text, replaced = _FORBIDDEN.subn("\N{REPLACEMENT CHARACTER}", item.text)
        losses.add("Characters that XML forbids, written as U+FFFD", replaced)
        spans = _sentence_spans(item)
        losses.add("Records that were split into their sentences", len(spans) > 1)
        starts = [start for start, _ in spans]
        frames: list[list[Frame]] = [[] for _ in spans]
        for frame in item.frames or ():
            if frame.frame is None:
                losses.add("Targets with no frame, left out")
            else:
                frames[bisect_right(starts, min(frame.target)[0]) - 1].append(frame)
        for (start, end), sentence_frames in zip(spans, frames, strict=True):
            losses.written.update(sentences=1, targets=len(sentence_frames))
            yield _sentence(text[start:end], start, sentence_frames, losses)


def _sentence_spans(record: Record) -> list[Span]:
    """Spans that cover all the text, so a lone sentence is the same whether it is given or not."""
    inner = [start for start, _ in record.sentences or ()][1:]
    return list(zip([0, *inner], [*inner, len(record.text)], strict=True))


def _sentence(text: str, offset: int, frames: Sequence[Frame], losses: Losses) -> Element:
    sentence = etree.Element("sentence")
    etree.SubElement(sentence, "text").text = text
    sets = etree.SubElement(sentence, "annotationSets")
    for frame in frames:
        unit = {"luName": frame.lexical_unit} if frame.lexical_unit else {}
        annotation = _child(sets, "annotationSet", frameName=frame.frame or "", **unit)
        layers = etree.SubElement(annotation, "layers")
        targets = [("Target", span) for span in frame.target]
        roles = [(argument.role, span) for argument in frame.arguments for span in argument.spans]
        for layer, pieces in (("Target", targets), ("FE", roles)):
            labels = etree.SubElement(_child(layers, "layer", name=layer), "labels")
            for name, (start, end) in pieces:
                # The script only compares offsets, so it still scores such a label.
                outside = start < offset or end > offset + len(text)
                losses.add("Labels whose offsets run outside their sentence", outside)
                first, last = start - offset, end - offset - 1
                _child(labels, "label", name=name, start=str(first), end=str(last))
    return sentence


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    for name in attributes.values():
        if _FORBIDDEN.search(name):
            raise CorpusError(f"The name {name[:60]!r} holds a character that XML forbids.")
    return etree.SubElement(parent, tag, attributes)


def _serialized(element: Element, level: int = 0) -> str:
    etree.indent(element, space=_INDENT, level=level)
    return etree.tostring(element, encoding="unicode") + "\n"
