"""From a record, whose spans count characters, to the sentences that models read, and back."""

from collections.abc import Iterable, Sequence

from framesem_allennlp.annotations import (
    Argument,
    Frame,
    Record,
    Sentence,
    Span,
    covered_text,
    join_adjacent,
    replace,
)
from framesem_allennlp.errors import RecordError
from framesem_allennlp.text.layout import (
    BLANK_MARKUP_START,
    VISIBLE,
    Layout,
    check_inside,
    describe,
    named_pieces,
    trim,
    trim_annotation,
    trim_blanks,
)
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.text.record_parses import read_phrases, split_dependencies
from framesem_allennlp.text.sentences import split_sentences
from framesem_allennlp.text.tokenizer import tokenize

_LONGEST_RESPELLED = 8
_LONGEST_MARKUP = 500


def segment(record: Record) -> Record:
    """Fills in `tokens`, `token_spans` and `sentences`, and keeps those that are given.

    Raises RecordError if the given parts do not fit each other or the text.
    """
    text, tokens, spans, sentences = (
        record.text,
        record.tokens,
        record.token_spans,
        record.sentences,
    )
    if sentences is not None:
        _check_in_order(text, sentences, "sentence")
    if spans is not None:
        _check_in_order(text, spans, "token")
    elif tokens is not None:
        spans = _locate(text, tokens)
    else:
        spans, sentences = _tokenize_around_annotation(record)
    if tokens is None:
        tokens = tuple([text[start:end] for start, end in spans])
    if sentences is None:
        whole = trim(text, (spans[0][0], spans[-1][1])) if spans else None
        sentences = (whole,) if whole else ()
    for name, values in (("token_spans", spans), ("pos_tags", record.pos_tags)):
        if values is not None and len(values) != len(tokens):
            raise RecordError(
                f"There are {len(tokens)} tokens but {len(values)} `{name}`. Give `tokens` with "
                f"one of `{name}` for each, or leave out `{name}`."
            )
    segmented = replace(record, tokens=tokens, token_spans=spans, sentences=sentences)
    # What was all found here needs no check.
    if record.frames or (record.tokens, record.token_spans, record.sentences) != (None,) * 3:
        layout = Layout(segmented)
        for frame in record.frames or ():
            layout.sentence_of(frame)
    if record.dependencies is not None or record.phrases is not None:
        # For its errors, which then cost this record alone.
        to_sentences(segmented)
    return segmented


def to_sentences(record: Record, layout: Layout | None = None) -> list[Sentence]:
    """The sentences of a segmented record, with normalised tokens and spans that count them.

    Adjacent pieces of a target are joined. Those of an argument stay apart, as the scorer needs.
    """
    layout = layout or Layout(record)
    frames: list[list[Frame]] = [[] for _ in layout.sentences]
    for frame in record.frames or ():
        number = layout.sentence_of(frame)
        frames[number].append(_in_tokens(frame, layout, layout.sentences[number][0]))
    tokens, tags = record.tokens or (), record.pos_tags
    places = [layout.indices[first:after] for first, after in layout.sentences]
    words = [
        tuple([normalize_token(tokens[index]) for index in in_sentence]) for in_sentence in places
    ]
    arcs = None if record.dependencies is None else split_dependencies(record.dependencies, places)
    phrases = None if record.phrases is None else read_phrases(record.phrases, words)
    return [
        Sentence(
            tokens=words[number],
            frames=None if record.frames is None else tuple(frames[number]),
            tags=None if tags is None else tuple(tags[index] for index in indices),
            dependencies=None if arcs is None else arcs[number],
            phrases=None if phrases is None else phrases[number],
        )
        for number, indices in enumerate(places)
    ]


def with_frames(
    record: Record,
    sentences: Sequence[Sentence],
    layout: Layout | None = None,
    *,
    score_digits: int | None = None,
) -> Record:
    """The segmented record with the frames of its annotated sentences, in characters again.

    If the record has frames, the sentences must hold the same ones in the order that
    `to_sentences` gave. They keep their order, targets and unknown keys. Otherwise the frames come
    in the order of the text.
    """
    layout = layout or Layout(record)
    found = [
        [_in_characters(frame, layout, first, score_digits) for frame in sentence.frames or ()]
        for (first, _), sentence in zip(layout.sentences, sentences, strict=True)
    ]
    if record.frames is None:
        frames = sorted(
            (frame for sentence_frames in found for frame in sentence_frames),
            key=lambda frame: frame.target,
        )
        return replace(record, frames=tuple(frames))
    places: list[list[int]] = [[] for _ in found]
    for place, frame in enumerate(record.frames):
        places[layout.sentence_of(frame)].append(place)
    frames = list(record.frames)
    for frame_places, sentence_frames in zip(places, found, strict=True):
        for place, frame in zip(frame_places, sentence_frames, strict=True):
            given = record.frames[place]
            if (frame.target, frame.extra) != (given.target, given.extra):
                pieces = join_adjacent(layout.to_tokens(span, "target") for span in given.target)
                target = tuple(map(layout.to_characters, pieces))
                text = covered_text(record.text, target)
                frame = replace(frame, target=target, text=text, extra=given.extra)
            frames[place] = frame
    return replace(record, frames=tuple(frames))


def _in_tokens(frame: Frame, layout: Layout, offset: int) -> Frame:
    if len(frame.target) == 1 and not frame.arguments:
        start, end = layout.to_tokens(frame.target[0], "target")
        return replace(frame, target=((start - offset, end - offset),))

    def convert(spans: Iterable[Span], what: str) -> tuple[Span, ...]:
        pieces = [layout.to_tokens(span, what) for span in spans]
        return tuple([(start - offset, end - offset) for start, end in pieces])

    arguments = tuple(
        replace(argument, spans=convert(argument.spans, "argument")) for argument in frame.arguments
    )
    return replace(
        frame, target=join_adjacent(convert(frame.target, "target")), arguments=arguments
    )


def _in_characters(frame: Frame, layout: Layout, offset: int, digits: int | None) -> Frame:
    arguments = []
    for each in frame.arguments:
        spans, text = layout.quote(each.spans, offset)
        score = _rounded(each.score, digits)
        arguments.append(Argument(each.role, spans, text, each.core, score, each.extra))
    target, text = layout.quote(join_adjacent(frame.target), offset)
    score = _rounded(frame.score, digits)
    return replace(frame, target=target, text=text, score=score, arguments=tuple(arguments))


def _rounded(score: float | None, digits: int | None) -> float | None:
    if score is None or digits is None:
        return score
    # To round to a whole number is far quicker.
    return round(score * 10**digits) / 10**digits if 0 < score < 1 else round(score, digits)


def _check_in_order(text: str, spans: Iterable[Span], what: str) -> None:
    previous = (0, 0)
    for span in spans:
        check_inside(text, span, what)
        if span[0] < previous[1]:
            raise RecordError(
                f"The {what} {describe(text, span)} starts before the end of the one before it, "
                f"{describe(text, previous)}. List {what}s in the text's order, with no overlap."
            )
        previous = span


def _tokenize_around_annotation(record: Record) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """Tokens and sentences that break at the edges of the given spans, and never inside a frame."""
    text = record.text
    frames = [
        [trim_annotation(text, span, what) for span, what in named_pieces(frame)]
        for frame in record.frames or ()
    ]
    given = [*(record.sentences or ()), *(span for pieces in frames for span in pieces)]
    spans = tokenize(text, boundaries=(edge for span in given for edge in span))
    if record.sentences is not None:
        return spans, record.sentences
    extents = [(min(pieces)[0], max(end for _, end in pieces)) for pieces in frames]
    return spans, split_sentences(text, spans, unbroken=extents)


def _locate(text: str, tokens: Iterable[str]) -> tuple[Span, ...]:
    """Finds each token in turn. Nothing visible may lie between them, so no word is lost."""
    advice = "Give `token_spans`, or leave out either `text` or `tokens`."
    spans: list[Span] = []
    position = 0
    for number, token in enumerate(tokens, start=1):
        visible = trim_blanks(token, (0, len(token)))
        if visible is None:
            end = position + len(token) if text.startswith(token, position) else position
            spans.append((position, end))
            position = end
            continue
        following = VISIBLE.search(text, position)
        start = following.start() if following else len(text)
        word = token[slice(*visible)]
        # Our own tokens pass over markup that shows nothing. Another tokenizer's may hold it.
        if BLANK_MARKUP_START.search(text, position, start + 1):
            seen = trim(text, (position, start + _LONGEST_MARKUP))
            if seen and text.startswith(word, seen[0]):
                start = seen[0]
        length = _length_in_text(text, start, word)
        if length is None:
            raise RecordError(
                f"Token {number}, {token[:40]!r}, is not what comes next in the text, at "
                f"{describe(text, (start, len(text)))}. {advice}"
            )
        position = start + length
        spans.append((start, position))
    if rest := trim(text, (position, len(text))):
        raise RecordError(f"The tokens end before the text {describe(text, rest)}. {advice}")
    return tuple(spans)


def _length_in_text(text: str, start: int, token: str) -> int | None:
    """How long the token is at `start`. Other tokenizers respell marks, as in `` and -LRB-."""
    if text.startswith(token, start):
        return len(token)
    form = normalize_token(token)
    for length in range(1, min(len(token) + _LONGEST_RESPELLED, len(text) - start, 200) + 1):
        if normalize_token(text[start : start + length]) == form:
            return length
    return None
