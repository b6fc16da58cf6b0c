"""`nlp.add_pipe("framesem")`: frames on a spaCy `Doc`, using the `Doc`'s own tokens.

spaCy imports this module whenever it starts, so nothing heavy is imported until it is used.
"""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile, tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Record, covered_text

_STORED = "framesem"
# A span's extension has the key ("._.", name, start, end) in `user_data`. spaCy moves the offsets
# of such a key when it cuts or joins docs, so `start` says where the parsed text now begins.
_KEY_PREFIX = ("._.", _STORED)


class FramesemComponent:
    """Sets `doc._.frames`, whose spans count characters of `doc.text`, and `doc.spans[key]`."""

    def __init__(
        self, nlp: Language, name: str, parser: "framesem_allennlp.Parser", spans_key: str
    ) -> None:
        self._nlp = nlp
        self._name = name
        self._parser = parser
        self._spans_key = spans_key

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        to_parse, to_fill = tee(docs)
        parses = self._parser.pipe(map(_to_record, to_parse), batch_size=batch_size)
        keeps_spans = self._check_order()
        for doc, parse in zip(to_fill, parses, strict=True):
            user_data: dict[Any, Any] = doc.user_data
            for key in _stored_keys(user_data):
                del user_data[key]
            # Stored as JSON values, so that `Doc.to_bytes` and `n_process` work.
            frames = [frame.to_json() for frame in parse.frames]
            user_data[(*_KEY_PREFIX, 0, len(parse.text))] = frames
            pieces = (
                doc.char_span(start, end, label=frame.frame or "", alignment_mode="expand")
                for frame in (parse.frames if keeps_spans else ())
                for start, end in frame.target
            )
            doc.spans[self._spans_key] = [piece for piece in pieces if piece is not None]
            yield doc

    def _check_order(self) -> bool:
        """Whether the tokens stay as they are from here on. spaCy never moves `doc.spans`."""
        for name in dropwhile(lambda name: name != self._name, self._nlp.pipe_names):
            if self._nlp.get_pipe_meta(name).retokenizes:
                warnings.warn(
                    f"doc.spans[{self._spans_key!r}] is left empty, because {name!r} changes the "
                    f"tokens later. Put {self._name!r} after it, or read doc._.frames.",
                    stacklevel=2,
                )
                return False
        return True


@Language.factory(
    "framesem",
    default_config={
        "model": "fast",
        "spans_key": "frames",
        "device": "cpu",
        "trust_archive": False,
        "listed_only": False,
        "words": None,
        "frames": None,
        "exclude_frames": None,
        "only": None,
        "min_score": 0.0,
    },
    assigns=["doc._.frames", "doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    spans_key: str,
    device: str = "cpu",
    trust_archive: bool = False,
    frames: str | list[str] | None = None,
    exclude_frames: str | list[str] | None = None,
    only: str | None = None,
    min_score: float = 0.0,
    listed_only: bool = False,
    words: str | None = None,
) -> FramesemComponent:
    # Not at import, where it would take the name `frames` in every program that uses spaCy.
    Doc.set_extension("frames", getter=_stored_frames, force=True)
    parser = framesem_allennlp.load(
        model,
        device=device,
        trust_archive=trust_archive,
        listed_only=listed_only,
        words=words,
        frames=frames,
        exclude_frames=exclude_frames,
        only=only,
        min_score=min_score,
    )
    return FramesemComponent(nlp, name, parser, spans_key)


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


def _stored_keys(user_data: Mapping[Any, Any]) -> dict[Any, int]:
    """Each key that holds frames, with the place in the doc from which their spans count."""
    # Release 0.1.0 stored them under the bare name.
    keys: dict[Any, int] = {_STORED: 0} if _STORED in user_data else {}
    return keys | {
        key: key[2] for key in user_data if isinstance(key, tuple) and key[:2] == _KEY_PREFIX
    }


def _stored_frames(doc: Doc) -> tuple[Frame, ...] | None:
    from framesem_allennlp.formats.records import record_from_json

    keys = _stored_keys(doc.user_data)
    if not keys:
        return None
    text = doc.text
    by_target = {}
    for key, offset in keys.items():
        for frame in _moved(doc.user_data[key], "target", offset, text):
            frame["arguments"] = list(_moved(frame["arguments"], "spans", offset, text))
            by_target[frame["target"]] = frame
    frames = [by_target[target] for target in sorted(by_target)]
    return record_from_json({"text": text, "frames": frames}).frames


def _moved(
    items: Iterable[Mapping[str, Any]], key: str, offset: int, text: str
) -> Iterator[dict[str, Any]]:
    """The targets or arguments whose words are still in the text, with their spans there."""
    for item in items:
        spans = tuple((start + offset, end + offset) for start, end in item[key])
        if min(spans)[0] >= 0 and covered_text(text, spans) == item["text"]:
            yield {**item, key: spans}
