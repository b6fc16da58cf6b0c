"""What h(r, s, f, t, x) observes of a span s. The model joins each feature with the role."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from framesem_allennlp.annotations import Frame, Span
from framesem_allennlp.lexicon import FrameEntry, Lexicon
from framesem_allennlp.semafor.candidates import Candidate, CandidateFinder
from framesem_allennlp.semafor.hashing import Templates, hashed, stacked
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence

_BUCKETS = (0, 1, 2, 3, 4, 6, 9, 14, 24)
_LONGEST_PATH = 5
_RANKED_CORE_ROLES = 3


class _Target(NamedTuple):
    unit: str
    target_word: str
    target_class: str
    target_label: str
    voice: str
    valence: str
    has_subject: str


class _Phrase(NamedTuple):
    origin: str
    width: str
    label: str
    marker: str
    head_word: str
    head_tag: str
    content_word: str
    content_tag: str
    first_word: str
    first_tag: str
    last_word: str
    last_tag: str
    word_before: str
    tag_before: str
    word_after: str
    tag_after: str


class _Route(NamedTuple):
    path: str
    short_path: str
    tag_path: str
    path_shape: str
    pivot_word: str


SPAN_TEMPLATES = (
    # The span by itself
    *("origin width", "origin label", "origin head_tag", "marker", "marker content_tag"),
    *("head_word", "content_word", "first_word", "last_word", "word_before", "word_after"),
    *("origin first_tag last_tag", "origin tag_before first_tag", "origin last_tag tag_after"),
    # Where it lies
    *("side distance", "side distance origin target_class", "side voice label"),
    *("side distance head_tag target_class", "side distance first_word", "side width target_class"),
    *("side distance tag_before tag_after", "side target_label target_class origin"),
    # How the parse joins it to the target
    *("path", "path origin side", "path voice", "path marker", "path has_subject target_class"),
    *("path head_tag target_class", "path pivot_word", "path valence", "tag_path side"),
    *("short_path voice origin", "path_shape origin side", "path_shape label has_subject"),
    *("path_shape marker side", "path_shape content_word"),
    # For this lexical unit
    *("unit side origin", "unit path", "unit marker side", "unit side distance head_tag"),
    *("target_word side distance",),
)
EMPTY_TEMPLATES = ("", "unit", "target_word", "target_class target_label", "voice", "valence")

PROPERTIES = (*_Target._fields, *_Phrase._fields, *_Route._fields, "side", "distance")

_SPANS = Templates(PROPERTIES, SPAN_TEMPLATES)
# The space makes these differ from the span templates of the same name.
_EMPTY = Templates(_Target._fields, [f" {template}" for template in EMPTY_TEMPLATES])


class Choices(NamedTuple):
    """What each role of one target chooses from."""

    spans: list[Span]
    features: np.ndarray
    """(1 + spans, features). The first row is for leaving the role empty."""


def describe_choices(sentence: ParsedSentence, frames: Sequence[Frame]) -> list[Choices]:
    choices = []
    for spans in span_properties(sentence, frames):
        rows = list(spans.values())
        target = rows[0][: len(_Target._fields)]
        choices.append(Choices(list(spans), stacked([_EMPTY([target]), _SPANS(rows)])))
    return choices


def span_properties(
    sentence: ParsedSentence, frames: Sequence[Frame]
) -> Iterator[dict[Span, tuple[str, ...]]]:
    """For each target, the values of the `PROPERTIES` for each of its candidates."""
    finder = CandidateFinder(sentence)
    phrase = cache(lambda candidate: _phrase(sentence, candidate))
    for frame in frames:
        head = sentence.head_of(frame.target)
        extent = frame.target[0][0], frame.target[-1][1]
        target = _target(sentence, head, frame.lexical_unit or "")
        routes = [_route(sentence, head, token) for token in range(len(sentence.words))]
        yield {
            each.span: (*target, *phrase(each), *routes[each.head], *_place(each.span, extent))
            for each in finder.candidates(frame.target)
        }


def role_hashes(lexicon: Lexicon) -> dict[str, np.ndarray]:
    """For each frame, (views, roles): a role as its frame's own, by its name, and by its kind.

    The numbers within a view are close together, and so are their weights in memory.
    """
    uses = Counter(role.name for frame in lexicon.frames.values() for role in frame.roles)
    ranks = {name: rank for rank, name in enumerate(sorted(uses, key=lambda x: (-uses[x], x)))}
    return {
        frame.name: np.array(
            [
                [hashed(frame.name) + place for place in range(len(frame.roles))],
                [hashed("role name") + ranks[role.name] for role in frame.roles],
                [hashed("role kind") + kind for kind in _kinds(frame)],
            ],
            dtype=np.int32,
        )
        for frame in lexicon.frames.values()
    }


def _kinds(frame: FrameEntry) -> list[int]:
    """0 for a role that is not core. FrameNet tends to list the subject's role first."""
    core = [role for role in frame.roles if role.core]
    return [min(core.index(x) + 1, _RANKED_CORE_ROLES) if x.core else 0 for x in frame.roles]


def _target(sentence: ParsedSentence, head: int, unit: str) -> _Target:
    valence = sentence.valence(head)
    return _Target(
        unit=unit,
        target_word=sentence.words[head],
        target_class=sentence.tags[head][:1],
        target_label=sentence.labels[head],
        voice=sentence.voice(head),
        valence=valence,
        has_subject=str("subj" in valence),
    )


def _phrase(sentence: ParsedSentence, candidate: Candidate) -> _Phrase:
    (start, end), head, origin = candidate
    tokens = (head, sentence.content_word(head), start, end - 1, start - 1, end)
    words_and_tags = (x for token in tokens for x in (sentence.word(token), sentence.tag(token)))
    width = _bucket(end - start)
    return _Phrase(origin, width, sentence.labels[head], sentence.marker(head), *words_and_tags)


def _route(sentence: ParsedSentence, target: int, head: int) -> _Route:
    up, down = sentence.path(target, head)
    pivot = sentence.heads[up[-1]] if up else target
    steps = [f"↑{sentence.labels[x]}" for x in up] + [f"↓{sentence.labels[x]}" for x in down]
    # A conjunct shares the first one's dependents, and a controlled verb its governor's.
    short = [step for step in steps if step not in ("↑conj", "↑xcomp")]
    classes = [sentence.tag(token)[:1] for token in (*up, pivot, *down)]
    is_far = len(steps) > _LONGEST_PATH
    return _Route(
        path="far" if is_far else "".join(steps),
        short_path="far" if len(short) > _LONGEST_PATH else "".join(short),
        tag_path="far" if is_far else f"{len(up)} {' '.join(classes)}",
        path_shape=f"{min(len(up), _LONGEST_PATH)} {min(len(down), _LONGEST_PATH)}",
        pivot_word=sentence.word(pivot) if up and not is_far else "",
    )


def _place(span: Span, target: Span) -> tuple[str, str]:
    """The side, and the distance."""
    if span[1] <= target[0]:
        return "before", _bucket(target[0] - span[1])
    if span[0] >= target[1]:
        return "after", _bucket(span[0] - target[1])
    if span == target:
        return "same", ""
    return "overlapping", f"{span[0] == target[0]} {span[1] == target[1]}"


def _bucket(count: int) -> str:
    return str(bisect_left(_BUCKETS, count))
