"""More examples than the user gave: those that keep old parses, and those that spread new ones."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexical.forms import noun_head, without_brackets
from framesem_allennlp.lexical.lesson_names import SWITCH, TARGET, Lesson
from framesem_allennlp.lexical.open_units import TAG_OF_SUFFIX, is_auxiliary
from framesem_allennlp.lexicon import NO_FRAME, split_unit_name
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.text.lemmas import inflected_like, inflections
from framesem_allennlp.training.adapting.examples import Example, Tokens
from framesem_allennlp.training.adapting.relatives import Relatives
from framesem_allennlp.training.adapting.shipped_text import LabelledText

_FOR_A_TAUGHT_SENSE = 4
_FOR_ANOTHER_SENSE = 8  # Real uses, and as many made ones
_FOR_ANOTHER_UNIT = 6
_FOR_A_FUNCTION_WORD = 24
_FOR_A_RELATIVE = 10
_GENERAL_SENTENCES = 300
# Beside 1 for each of the user's examples. Most words of a new frame have none of those, so there
# the borrowed ones count double.
_BORROWED_WEIGHT = _KEPT_WEIGHT = 0.25
# A sense that the model gave to most of the examples may be theirs under another name.
_SUSPECT = 0.2
_COMMON = 0.15  # The share of a word's uses that the table of senses gives to a frame
_CLOSE_RELATIVE = 0.1  # Its share among a new frame's relatives

_Item = TypeVar("_Item")


class Replay:
    """Where the shipped text lacks a word in some sense, that word takes the place of another
    which evokes the same frame: "The bus hit a wall" gives "The bus crashed a wall".
    """

    def __init__(
        self,
        examples: Sequence[Example],
        parses: Mapping[Tokens, Sentence],
        lessons: Collection[Lesson],
        resources: Resources,
        kin: Relatives,
        text: LabelledText,
    ) -> None:
        """`parses` and `resources` are the old model's."""
        self._old, self._evidence = resources.lexicon, resources.sense_evidence
        self._kin, self._english = kin, resources.english
        self._text = text
        self._own: dict[str | None, list[Example]] = defaultdict(list)
        self._given: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
        for each in examples:
            self._own[each.frame].append(each)
            self._given[each.unit, each.frame][each.frame_in(parses[each.tokens])] += 1
        own = (x for x in examples if x.frame != NO_FRAME and x.target[0][0] > 0)
        self._capitalized = {each.unit for each in own if each.words.istitle()}
        self._new_frames = sorted(x.frame for x in lessons if x.kind == SWITCH and not x.unit)
        self._taught: dict[str, list[str]] = {
            x.unit: [] for x in sorted(lessons) if x.kind == TARGET
        }
        for lesson in sorted(x for x in lessons if x.kind == SWITCH and x.unit):
            self._taught[lesson.unit].append(lesson.frame)

    def of_taught_words(self) -> list[Example]:
        found = []
        for unit, frames in self._taught.items():
            for frame in frames:
                found += self._of_taught_sense(unit, frame)
            found += self._of_other_senses(unit, frames)
            found += self._of_unlabelled_uses(unit) if NO_FRAME not in frames else []
        return found

    def of_other_words(self) -> list[Example]:
        """Any word may evoke a new frame. These do not, though some of them come close."""
        if not self._new_frames:
            return []
        labels = [*chain(*_shuffled(self._text.sentences)[:_GENERAL_SENTENCES])]
        for frame in self._new_frames:
            for (relative,) in self._kin[frame,]:
                labels += _shuffled(self._text.by_frame[relative])[:_FOR_A_RELATIVE]
        return [
            label.example(_KEPT_WEIGHT)
            for label in labels
            if label.frame not in self._new_frames and label.unit not in self._taught
        ]

    def _of_taught_sense(self, unit: str, frame: str) -> list[Example]:
        """So a unit that has no example of its own learns from those of its frame."""
        own = [each for each in _shuffled(self._own[frame]) if each.unit != unit]
        if len(own) < len(self._own[frame]):
            # It has examples, which sentences of a merely related frame would blur.
            real: Iterable[Example] = ()
            donors: Iterable[Example] = own if frame in self._new_frames else ()
        else:
            frames = [frame, *(label[0] for label in self._kin.get((frame,), ()))]
            shipped = (x for name in frames for x in _shuffled(self._text.by_frame[name]))
            uses = _shuffled(self._text.by_lemma[split_unit_name(unit)[0]])
            real = (x.example(1) for x in uses if (x.unit, x.frame) == (unit, frame))
            donors = chain(own, (x.example(1) for x in shipped))
        made = self._with_unit(unit, donors) if frame != NO_FRAME else ()
        borrowed = islice(chain(real, made), _FOR_A_TAUGHT_SENSE)
        weight = _BORROWED_WEIGHT * (2 if frame in self._new_frames else 1)
        return [replace(each, frame=frame, weight=weight) for each in borrowed]

    def _of_other_senses(self, unit: str, taught: Collection[str]) -> Iterator[Example]:
        uses = _shuffled(self._text.by_lemma[split_unit_name(unit)[0]])
        others = [label for label in uses if label.unit != unit]
        yield from (label.example(_KEPT_WEIGHT) for label in others[:_FOR_ANOTHER_UNIT])
        shares = self._evidence.frames_of(unit).items()
        given = [self._given[unit, frame] for frame in taught]
        usual = {name for each in given for name, n in each.items() if 2 * n >= each.total()}
        senses = {
            *self._old.frames_of(unit),
            *(name for name, (share, *_) in shares if share >= _COMMON),
            *(label.frame for label in uses if label.unit == unit),
            *usual,
        }
        for frame in sorted(senses.difference(taught)):
            if self._is_replaced(frame, taught, frame in usual):
                continue
            weight = _KEPT_WEIGHT * (_SUSPECT if frame in usual else 1)
            real = [x.example(weight) for x in uses if (x.unit, x.frame) == (unit, frame)]
            # Words that evoke nothing have no meaning in common.
            synonyms = _shuffled(self._text.by_frame[frame]) if frame != NO_FRAME else []
            made = self._with_unit(unit, (x.example(weight) for x in synonyms if x.unit != unit))
            yield from (*real[:_FOR_ANOTHER_SENSE], *islice(made, _FOR_ANOTHER_SENSE))

    def _of_unlabelled_uses(self, unit: str) -> list[Example]:
        """The word in names, such as "United States", and as the function word that it was."""
        lemma, suffix = split_unit_name(unit)
        forms = inflections(without_brackets(lemma).strip(), suffix) if self._english else ()
        names = [] if unit in self._capitalized else [form.title() for form in forms]
        labels = _shuffled(self._text.unlabelled(unit, names))[:_FOR_ANOTHER_UNIT]
        if self._old.frames_of(unit) and (is_auxiliary(unit) or suffix not in TAG_OF_SUFFIX):
            labels += _shuffled(self._text.unlabelled(unit, forms))[:_FOR_A_FUNCTION_WORD]
        return [replace(label.example(_KEPT_WEIGHT), frame=NO_FRAME) for label in labels]

    def _is_replaced(self, sense: str, taught: Collection[str], is_usual: bool) -> bool:
        """Whether an old sense is most likely one of the user's new frames, under another name."""
        new = [frame for frame in taught if frame in self._new_frames]
        if sense == NO_FRAME:
            return bool(new)
        return is_usual and any(self._kin[x,].get((sense,), 0) >= _CLOSE_RELATIVE for x in new)

    def _with_unit(self, unit: str, donors: Iterable[Example]) -> Iterator[Example]:
        """Those of the unit's part of speech, with the unit in place of their target."""
        lemma, suffix = split_unit_name(unit)
        words = without_brackets(lemma).replace("_", " ").split()
        head = noun_head(words) if suffix == "n" else 0
        for donor in donors if self._english and words else ():
            (start, end), (its_lemma, its_suffix) = donor.target[0], split_unit_name(donor.unit)
            if its_suffix == suffix and donor.target == ((start, start + 1),):
                form = inflected_like(words[head], donor.tokens[start].lower(), its_lemma, suffix)
                spelled = [*words[:head], form, *words[head + 1 :]]
                if start == 0:
                    spelled[0] = spelled[0][:1].upper() + spelled[0][1:]
                tokens = (*donor.tokens[:start], *spelled, *donor.tokens[end:])
                target = ((start, start + len(spelled)),)
                yield Example(tokens, target, unit, None, source=donor.source, weight=donor.weight)


def _shuffled(items: Sequence[_Item]) -> list[_Item]:
    return random.sample(items, len(items))
