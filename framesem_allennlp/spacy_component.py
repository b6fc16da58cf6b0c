"""`nlp.add_pipe("framesem")`: frames on a spaCy `Doc`, using the `Doc`'s own tokens.

spaCy imports this module whenever it starts, so nothing heavy is imported until it is used.
"""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Record

_STORED = "framesem"


class FramesemComponent:
    """Sets `doc._.frames`, whose spans count characters of `doc.text`, and `doc.spans[key]`."""

    def __init__(self, model: str, spans_key: str) -> None:
        self._parser = framesem_allennlp.load(model)
        self._spans_key = spans_key

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        to_parse, to_fill = tee(docs)
        parses = self._parser.pipe(map(_to_record, to_parse), batch_size=batch_size)
        for doc, parse in zip(to_fill, parses, strict=True):
            # Stored as JSON values, so that `Doc.to_bytes` and `n_process` work.
            doc.user_data[_STORED] = [frame.to_json() for frame in parse.frames]
            pieces = (
                doc.char_span(start, end, label=frame.frame or "", alignment_mode="expand")
                for frame in parse.frames
                for start, end in frame.target
            )
            doc.spans[self._spans_key] = [piece for piece in pieces if piece is not None]
            yield doc


@Language.factory(
    "framesem",
    default_config={"model": "fast", "spans_key": "frames"},
    assigns=["doc._.frames", "doc.spans"],
)
def make_component(nlp: Language, name: str, model: str, spans_key: str) -> FramesemComponent:
    Doc.set_extension("frames", getter=_stored_frames, force=True)
    return FramesemComponent(model, spans_key)


def _to_record(doc: Doc) -> Record:
    from framesem_allennlp.text.sentences import split_sentences

    text = doc.text
    words = [token for token in doc if not token.is_space]
    spans = tuple((token.idx, token.idx + len(token)) for token in words)
    if words and doc.has_annotation("SENT_START"):
        sentences = tuple((sentence.start_char, sentence.end_char) for sentence in doc.sents)
    else:
        sentences = split_sentences(text, spans)
    return Record(text, sentences, tuple(token.text for token in words), spans)


def _stored_frames(doc: Doc) -> tuple[Frame, ...] | None:
    from framesem_allennlp.formats.records import record_from_json

    return record_from_json({"text": doc.text, "frames": doc.user_data.get(_STORED)}).frames
