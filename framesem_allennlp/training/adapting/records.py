"""Reads the user's records as examples, and names every mistake in them before training starts."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from framesem_allennlp.annotations import Frame, Record, Sentence
from framesem_allennlp.errors import CorpusError, RecordError, suggest
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.lexical.unit_names import guess_unit, spelled_units, unit_suffix
from framesem_allennlp.lexicon import NO_FRAME, FrameEntry, Lexicon, split_unit_name
from framesem_allennlp.stages.stage import Stage
from framesem_allennlp.text.alignment import segment, to_sentences
from framesem_allennlp.training.adapting.examples import Example, Tokens
from framesem_allennlp.training.record_checks import RecordChecks

logger = logging.getLogger(__name__)

_MISTAKES_SHOWN = 20
_MOST_REMOVED, _MOST_REMOVED_A_SENTENCE = 20, 2
_PLACE = "place"


class Marked(NamedTuple):
    """A sentence that says something: it has targets, or says that it has none."""

    place: str
    sentence: Sentence
    """The `extra` of each frame has its own place."""


def read_marked(specs: Sequence[str], lexicon: Lexicon, encoding: str | None) -> list[Marked]:
    marked: list[Marked] = []
    mistakes: list[str] = []
    checks = RecordChecks(lambda: lexicon, units_are_listed=False)
    for spec in specs:
        report, count = Report(spec), len(marked)
        for number, record in enumerate(_readable(spec, report, encoding, mistakes), start=1):
            place = f"{spec}, line {record.line}" if record.line else f"{spec}, record {number}"
            if record.frames is None:
                report.skip("records with no `frames`")
                continue
            lines: Sequence[Mapping[str, int]] = record.frame_lines or [{}] * len(record.frames)
            frames = []
            for frame, by_role in zip(record.frames, lines, strict=True):
                places = {role: f"{spec}, line {line}" for role, line in by_role.items()}
                places.setdefault("", place)
                mistakes += _mistakes(frame, lexicon, places)
                frames.append(_normalized(frame, lexicon, places[""]))
            try:
                marked += _sentences(replace(record, frames=tuple(frames)), place)
                checks.add(place, record)
            except RecordError as error:
                mistakes.append(f"{place}: {error}")
        if len(marked) == count and not mistakes:
            raise CorpusError(f"{spec} has no record with `frames`, so it teaches nothing.")
        if report.skipped:
            report.log()
    if mistakes:
        more = len(mistakes) - _MISTAKES_SHOWN
        rest = [f"And {more:,} more."] if more > 0 else []
        raise CorpusError("\n".join([*mistakes[:_MISTAKES_SHOWN], *rest]))
    checks.warn()
    _warn_of_contradictions(marked)
    return marked


def _readable(
    spec: str, report: Report, encoding: str | None, mistakes: list[str]
) -> Iterator[Record]:
    """A line that stops the reader joins the `mistakes`, so that it hides none of the others."""
    try:
        yield from read_corpus(spec, report, encoding=encoding)
    except CorpusError as error:
        mistakes.append(str(error))


def _sentences(record: Record, place: str) -> list[Marked]:
    """In a record that marks some words, a sentence with no mark says nothing."""
    sentences = to_sentences(segment(record))
    return [Marked(place, each) for each in sentences if each.frames or not record.frames]


def _normalized(frame: Frame, lexicon: Lexicon, place: str) -> Frame:
    if lexicon.is_none(frame.frame):
        frame = replace(frame, frame=NO_FRAME, arguments=())
    return replace(frame, extra={_PLACE: place})


def _mistakes(frame: Frame, lexicon: Lexicon, places: Mapping[str, str]) -> Iterator[str]:
    place, unit = places[""], frame.lexical_unit
    if unit and (fault := lexicon.fault_of_unit(unit)):
        yield f"{place}: The `lexical_unit` {fault}"
    if frame.frame is None:
        yield f"{place}: The target {frame.text!r} needs a `frame`, or `{NO_FRAME}`."
    elif frame.frame in lexicon.frames:
        roles = [role.name for role in lexicon.frames[frame.frame].roles]
        for role in (each.role for each in frame.arguments if each.role not in roles):
            advice = suggest(role, roles) or f" Its roles are: {', '.join(roles) or 'none'}."
            yield f"{places.get(role, place)}: {frame.frame} has no role {role!r}.{advice}"
    elif not lexicon.is_none(frame.frame):
        yield (
            f"{place}: The model has no frame {frame.frame!r}."
            f"{suggest(frame.frame, lexicon.frames)} A new frame must be listed in --lexicon."
        )


def _warn_of_contradictions(marked: Sequence[Marked]) -> None:
    """It is no error, since a table of parses may hold a sentence twice, and be corrected once."""
    seen: dict[object, Frame] = {}
    for _, sentence in marked:
        for frame in sentence.frames or ():
            first = seen.setdefault((sentence.tokens, frame.target), frame)
            if first.frame != frame.frame:
                logger.warning(
                    "%s gives %r the frame %s, but %s gives it %s in the same sentence.",
                    *(
                        frame.extra[_PLACE],
                        frame.text,
                        frame.frame,
                        first.extra[_PLACE],
                        first.frame,
                    ),
                )


def to_examples(
    marked: Sequence[Marked], parses: Mapping[Tokens, Sentence], lexicon: Lexicon, namer: Stage
) -> list[Example]:
    """`parses` are the model's. In a sentence that is to have no frame, each of theirs is none."""
    examples = []
    _check_removals(marked, parses)
    for place, sentence in marked:
        tokens, parse = sentence.tokens, parses[sentence.tokens]
        refused = [replace(x, frame=NO_FRAME, arguments=()) for x in parse.frames or ()]
        for frame in sentence.frames or refused:
            unit = frame.lexical_unit or _unit_of(frame, parse, lexicon, namer)
            own_place = frame.extra.get(_PLACE, place)
            examples.append(
                Example(tokens, frame.target, unit, frame.frame, frame.arguments, own_place, tokens)
            )
    return examples


def _check_removals(marked: Sequence[Marked], parses: Mapping[Tokens, Sentence]) -> None:
    """A parse that was filtered has many sentences with no frames, which nobody meant to teach."""
    emptied = [x for x in marked if not x.sentence.frames and parses[x.sentence.tokens].frames]
    removed = sum(len(parses[x.sentence.tokens].frames or ()) for x in emptied)
    if not removed:
        return
    fact = (
        f"Sentences that are given no frames: {len(emptied):,}, the first in {emptied[0].place}. "
        f"They teach that each word to which the model gives a frame there, {removed:,} in all, "
        "evokes nothing."
    )
    if removed > max(_MOST_REMOVED, _MOST_REMOVED_A_SENTENCE * len(emptied)):
        raise CorpusError(
            f"{fact} If they were parsed with a filter, or are not annotated, leave them out. "
            f"Otherwise give each wrong word the frame `{NO_FRAME}`."
        )
    logger.info("%s", fact)


def _unit_of(frame: Frame, parse: Sentence, lexicon: Lexicon, namer: Stage) -> str:
    """One of the frame's own if it fits, or else the one that the model takes the word for."""
    tokens, target, english = parse.tokens, frame.target, namer.resources.english
    entry = lexicon.frames.get(frame.frame or "", FrameEntry("", ()))
    own = spelled_units(tokens, target, entry, inflect=english)
    found = [x.lexical_unit for x in parse.frames or () if x.target == target and x.lexical_unit]
    if len(own) == 1 or (found and (not own or found[0] in own)):
        return own[0] if len(own) == 1 else found[0]
    # An open head knows content words by itself, and the tagger takes a second to load.
    if namer.tags_in_context and (unit := namer.name_unit(parse, Frame(target))) in own:
        return unit
    tags = namer.tags(parse)
    suffix = unit_suffix(tags[target[0][0]]) if tags else None
    units = own or namer.index.units_of(tokens, target)
    fitting = [x for x in units if not tags or " " in x or split_unit_name(x)[1] == suffix]
    return next(iter(fitting or own), None) or guess_unit(tokens, tags, target, inflect=english)
