"""FrameNet's exemplars: the sentences that illustrate each lexical unit, in `lu/`."""

import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from more_itertools import roundrobin

from framesem_allennlp.annotations import Frame, Record
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.sentences import (
    Boundaries,
    TokenizedText,
    id_of,
    labels_of,
    text_of,
)
from framesem_allennlp.framenet.xml_files import Element, read_xml, required
from framesem_allennlp.text.text_set import TextSet


def read_exemplars(
    path: Path,
    report: Report,
    *,
    held_out: TextSet,
    sample: int | None = None,
    max_tokens: int | None = None,
) -> Iterator[Record]:
    """The usable sentences of one unit's file, or a `sample` of that many."""
    unit = read_xml(path, "lexUnit")
    name, frame = required(unit, "name", path), required(unit, "frame", path)

    def usable(sentences: Iterator[Element]) -> Iterator[Record]:
        for sentence in sentences:
            if text_of(sentence) in held_out:
                report.skip("dev and test sentences")
                continue
            tokenized = TokenizedText(sentence, path)
            if max_tokens is not None and len(tokenized.spans) > max_tokens:
                report.skip(f"sentences of more than {max_tokens} tokens")
            elif frames := _frames(sentence, tokenized, frame, name, path, report):
                report.keep("sentences")
                report.keep("targets", len(frames))
                yield tokenized.record(frames, id=id_of(sentence), doc=path.stem)
            else:
                report.skip("sentences with no usable annotation")

    if sample is None:
        yield from usable(unit.iter("{*}sentence"))
        return
    # A subcorpus shows one syntactic pattern, so each gives a sentence in turn. They are ordered
    # by a hash, because the file's order would favour the same few patterns for every unit.
    subcorpora = sorted(
        unit.iterchildren("{*}subCorpus"),
        key=lambda subcorpus: zlib.crc32(f"{subcorpus.get('name')} {name}".encode()),
    )
    unread = [subcorpus.iterchildren("{*}sentence") for subcorpus in subcorpora]
    yield from islice(roundrobin(*map(usable, unread)), sample)
    report.skip("sentences outside the sample", sum(1 for _ in chain(*unread)))


def _frames(
    sentence: Element, tokenized: TokenizedText, frame: str, unit: str, path: Path, report: Report
) -> list[Frame]:
    boundaries = Boundaries.of(tokenized.spans)
    frames: dict[object, Frame] = {}
    for annotation_set in sentence.iterchildren("{*}annotationSet"):
        if annotation_set.get("status") == "UNANN":
            continue
        labels = labels_of(annotation_set, path, report)
        if not labels.target:
            report.skip("sets with no target")
        elif not all(map(boundaries.fit, [*labels.target, *(span for _, span in labels.roles)])):
            # Exemplars are plenty, so none is kept with a hole in its arguments.
            report.skip("sets with a label off token boundaries")
        else:
            found = tokenized.frame(labels, frame, unit)
            report.skip("repeated sets", int(found.target in frames))
            frames.setdefault(found.target, found)
    return list(frames.values())
