"""Decides what the examples teach: the senses that become listed, and the lessons to learn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.framenet.lexicon_changes import extended
from framesem_allennlp.lexical.lesson_names import (
    ARGUMENTS,
    LISTING,
    SWITCH,
    TARGET,
    WORD_CLASS,
    Lesson,
)
from framesem_allennlp.lexical.open_units import TAG_OF_SUFFIX
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexicon import NO_FRAME, FrameEntry, LexicalUnit, Lexicon, split_unit_name
from framesem_allennlp.training.adapting.examples import Example, Tokens

Sense = tuple[str, str]
"""A lexical unit and a frame."""


def with_senses_of(examples: Sequence[Example], lexicon: Lexicon) -> Lexicon:
    """A sense that the user shows is listed from now on, so that no threshold drops it."""
    senses = dict.fromkeys((x.unit, x.frame) for x in examples if x.frame in lexicon.frames)
    entries = (
        FrameEntry(frame or "", (), (LexicalUnit.from_name(unit),)) for unit, frame in senses
    )
    return extended(lexicon, entries)


def for_twin_units(examples: Sequence[Example], index: TargetIndex) -> list[Example]:
    """A word that evokes nothing as `paper.n` does not do so as `paper [article].n` either."""
    return [
        replace(each, unit=unit)
        for each in examples
        if each.frame == NO_FRAME
        for unit in index.units_of(each.tokens, each.target)
        if unit != each.unit and split_unit_name(unit)[1] == split_unit_name(each.unit)[1]
    ]


def new_senses(old: Lexicon, new: Lexicon) -> list[Sense]:
    return [
        (unit.name, frame.name)
        for frame in new.frames.values()
        for unit in frame.lexical_units
        if frame.name not in old.frames_of(unit.name)
    ]


def choose_lessons(
    examples: Sequence[Example],
    parses: Sequence[Mapping[Tokens, Sentence]],
    old: Lexicon,
    new: Lexicon,
    round_: int,
) -> set[Lesson]:
    """A word or a frame that the model has right in all its examples needs no lesson.

    `parses` are the old model's: as it parses by default, and then by the lexicon's convention.
    """
    added = new_senses(old, new)
    wrong = [each for each in examples if not each.is_right_in(parses[0][each.tokens])]
    senses = {*added, *((each.unit, each.frame or "") for each in wrong)}
    units = {unit for unit, _ in senses}
    # "Give" must make way where "give up" is marked, and the other way about.
    rivals = {
        found.lexical_unit or ""
        for each in examples
        if each.unit in units
        for by_tokens in parses
        for found in each.overlapping(by_tokens[each.tokens])
    }
    return {
        *(Lesson(TARGET, unit) for unit in units | rivals),
        *(Lesson(WORD_CLASS, unit) for unit in units if _is_content_word(unit)),
        *(Lesson(LISTING, *sense) for sense in added),
        *(Lesson(SWITCH, *sense, round_) for sense in senses),
        *(Lesson(SWITCH, "", name, round_) for name in new.frames.keys() - old.frames.keys()),
        *(Lesson(ARGUMENTS, frame=name) for name in _with_wrong_arguments(examples, parses[0])),
    }


def _is_content_word(unit: str) -> bool:
    return split_unit_name(unit)[1] in TAG_OF_SUFFIX


def _with_wrong_arguments(
    examples: Sequence[Example], parses: Mapping[Tokens, Sentence]
) -> Iterator[str]:
    for each in examples:
        found = each.found_in(parses[each.tokens])
        given = {(x.role, x.spans) for x in each.arguments}
        is_named = found is not None and found.frame == each.frame
        predicted = {(x.role, x.spans) for x in found.arguments} if found and is_named else set()
        if given and given != predicted:
            yield each.frame or ""
