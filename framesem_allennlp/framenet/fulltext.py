"""FrameNet's full-text documents, read by the rules that give the literature's counts."""

from collections.abc import Iterator
from pathlib import Path

from framesem_allennlp.annotations import Frame, Record
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.release import Release
from framesem_allennlp.framenet.sentences import (
    Boundaries,
    LabelledSpans,
    TokenizedText,
    id_of,
    labels_of,
)
from framesem_allennlp.framenet.xml_files import Element, read_xml, required

# Only release 1.5 has it: a place name, filed under `raise.v` in Growing_food.
_MISFILED_SET = "2019791"


def read_document(
    path: Path, report: Report, *, is_test: bool, release: Release | None = None
) -> Iterator[Record]:
    """Every sentence. With a `release`, what it leaves undefined is counted, though still kept."""
    for sentence in read_xml(path, "fullTextAnnotation").iter("{*}sentence"):
        tokenized = TokenizedText(sentence, path)
        boundaries = Boundaries.of(tokenized.spans)
        if tokenized.layer:
            # The literature drops a label on a word that the layer left out.
            boundaries &= Boundaries.of(tokenized.layer)
        frames: dict[object, Frame] = {}
        for annotation_set in sentence.iterchildren("{*}annotationSet"):
            if not _is_wanted(annotation_set, report, is_test=is_test):
                continue
            labels = labels_of(annotation_set, path, report)
            target = [span for span in labels.target if boundaries.fit(span)]
            if not target:
                report.skip("sets with no target on token boundaries")
                continue
            roles = [(role, span) for role, span in labels.roles if boundaries.fit(span)]
            frame = tokenized.frame(
                LabelledSpans(target, roles),
                required(annotation_set, "frameName", path),
                required(annotation_set, "luName", path),
            )
            key = (frame.lexical_unit, frame.frame, frame.target)
            if key in frames:
                report.skip("repeated sets")
                continue
            frames[key] = frame
            report.skip(
                "labels off token boundaries",
                len(labels.target) + len(labels.roles) - len(target) - len(roles),
            )
            if release is not None:
                if release.lacks_unit_file(annotation_set.get("luID")):
                    report.keep("targets whose lexical unit has no file")
                release.count_undefined(frame, report)
        report.keep("sentences")
        report.keep("targets", len(frames))
        document = path.name.removesuffix(".gz").removesuffix(".xml")
        yield tokenized.record(list(frames.values()), id=id_of(sentence), doc=document)


def _is_wanted(annotation_set: Element, report: Report, *, is_test: bool) -> bool:
    is_unannotated = annotation_set.get("status") == "UNANN"
    if not annotation_set.get("luName"):
        # Each sentence has one such set for its tokens, and that is no loss.
        report.skip("sets with no lexical unit", int(not is_unannotated))
    elif annotation_set.get("frameName") == "Test35" or annotation_set.get("ID") == _MISFILED_SET:
        report.skip("sets known to be faulty")
    elif is_unannotated and not is_test:
        report.skip("unannotated sets")
    else:
        return True
    return False
