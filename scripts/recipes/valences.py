"""Reads how FrameNet's annotators saw each role expressed, from every sentence but dev and test."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from framesem_allennlp.annotations import Span
from framesem_allennlp.corpora.held_out import HeldOut
from framesem_allennlp.framenet.release import Release
from framesem_allennlp.framenet.sentences import text_of
from framesem_allennlp.framenet.xml_files import Element, read_xml

SemanticTypes = dict[tuple[str, str], frozenset[str]]
"""By a frame's name, with that of its role or unit, or with "" for the frame itself."""


class Realization(NamedTuple):
    role: str
    span: Span
    function: str
    """The grammatical function: Ext (the subject), Obj, Dep, Gen and a few more."""
    phrase_type: str


class Valence(NamedTuple):
    """One annotated use of a lexical unit."""

    frame: str
    unit: str
    text: str
    target: Span
    """Its first piece."""
    realizations: tuple[Realization, ...]
    omitted: tuple[tuple[str, str], ...]
    """Each role that is understood but not said, with the kind of omission: CNI, DNI or INI."""


def read_valences(folder: Path) -> Iterator[Valence]:
    release = Release(folder)
    held_out = HeldOut.of([f"{folder}@dev", f"{folder}@test"])
    files = [(path, "fullTextAnnotation") for path in release.documents("train")]
    for path, root_name in files + [(path, "lexUnit") for path in release.files("lu")]:
        root = read_xml(path, root_name)
        for sentence in root.iter("{*}sentence"):
            text = text_of(sentence)
            if text in held_out:
                continue
            for annotation_set in sentence.iterchildren("{*}annotationSet"):
                frame = annotation_set.get("frameName") or root.get("frame")
                unit = annotation_set.get("luName") or root.get("name")
                if frame and unit and annotation_set.get("status") != "UNANN":
                    yield from _valence(annotation_set, frame, unit, text)


def _valence(annotation_set: Element, frame: str, unit: str, text: str) -> Iterator[Valence]:
    layers = {layer.get("name"): layer for layer in annotation_set if layer.get("rank", "1") == "1"}

    def spans(layer: str) -> dict[Span, str]:
        return {
            (int(label.attrib["start"]), int(label.attrib["end"]) + 1): label.get("name", "")
            for label in layers.get(layer, ())
            if label.get("start") and label.get("end")
        }

    if target := spans("Target"):
        functions, phrase_types = spans("GF"), spans("PT")
        realizations = tuple(
            Realization(role, span, functions.get(span, ""), phrase_types.get(span, ""))
            for span, role in spans("FE").items()
        )
        omitted = tuple(
            (label.get("name", ""), label.get("itype", ""))
            for label in layers.get("FE", ())
            if label.get("itype")
        )
        yield Valence(frame, unit, text, min(target), realizations, omitted)


def read_semantic_types(release: Release) -> SemanticTypes:
    types = {}
    for path in release.files("frame"):
        root = read_xml(path, "frame")
        for element in (root, *root.iterchildren("{*}FE", "{*}lexUnit")):
            member = "" if element is root else element.get("name", "")
            names = (each.get("name", "") for each in element.iterchildren("{*}semType"))
            types[root.get("name", ""), member] = frozenset(names)
    return types
