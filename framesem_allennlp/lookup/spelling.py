"""From a written word to the lexical units that it may be a form of.

Forms come from a model's index of targets, and for units that are not in it,
from taking off regular endings as WordNet's Morphy does.
"""

import re
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache

from framesem_allennlp.lexical.forms import fold, without_brackets
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexicon import Lexicon, split_unit_name
from framesem_allennlp.text.lemmas import spellings

_PLURALS = (("s$", ""), ("(?<=[hosxz])es$", ""), ("ies$", "y"))
_ENDINGS = {
    "n": (*_PLURALS, ("men$", "man")),
    "v": (
        *_PLURALS,
        ("ied$", "y"),
        ("(ed|ing)$", ""),
        ("(ed|ing)$", "e"),
        (r"(.)\1(ed|ing)$", r"\1"),
    ),
    "a": (("(er|est)$", ""), ("(er|est)$", "e"), ("i(er|est)$", "y"), (r"(.)\1(er|est)$", r"\1")),
    "adv": (),
}
_SHORTEST_STEM = 3
FUNCTION_WORDS = frozenset({"art", "c", "prep", "pron", "scon"})


def is_content(unit: str) -> bool:
    return split_unit_name(unit)[1] not in FUNCTION_WORDS


@lru_cache(maxsize=2**14)
def lemma_of(unit: str) -> str:
    """As it is matched: `Lay-off [act].n` gives "lay off"."""
    return fold(without_brackets(split_unit_name(unit)[0]))


class Speller:
    def __init__(self, lexicon: Lexicon, index: TargetIndex | None, others: Container[str]) -> None:
        """`others` are the names of units that are known, though the lexicon may lack them."""
        self._lexicon = lexicon
        self._forms = index.forms if index else {}
        self._is_english = index is None or index.inflect
        self._others = others
        self.units_by_lemma: dict[str, list[str]] = {}
        names = (unit.name for frame in lexicon.frames.values() for unit in frame.lexical_units)
        for name in dict.fromkeys(names):
            self.units_by_lemma.setdefault(lemma_of(name), []).append(name)

    def units(self, words: str) -> list[str]:
        """The units, listed or not, that folded words can be: "laid off" gives `lay off.v`."""
        found = self._units_as_written(words)
        if not any(map(self._lexicon.frames_of, found)):
            for spaced in self._by_letters.get(words.replace(" ", ""), ()):
                found += self._units_as_written(spaced)
        return list(dict.fromkeys(found))

    def _units_as_written(self, words: str) -> list[str]:
        found = [*self.units_by_lemma.get(words, ()), *self._forms.get(words, ())]
        for lemma, part_of_speech in self._guesses(words):
            names = [f"{lemma}.{part_of_speech}"] * (f"{lemma}.{part_of_speech}" in self._others)
            names += self.units_by_lemma.get(lemma, ())
            found += [
                name
                for name in names
                # The index has every true form of its own units: "hoped" is not `hop.v`.
                if name.endswith(f".{part_of_speech}") and name not in self._forms.get(lemma, ())
            ]
        return found

    def _guesses(self, words: str) -> Iterator[tuple[str, str]]:
        if not self._is_english:
            return
        for part_of_speech, endings in _ENDINGS.items():
            pieces = words.split(" ")
            place = 0 if part_of_speech == "v" else -1
            stems = [re.sub(ending, base, pieces[place]) for ending, base in endings]
            stems = [stem for stem in stems if len(stem) >= _SHORTEST_STEM]
            stems += [
                lemma_of(unit)
                for unit in self._forms.get(pieces[place], ())
                if unit.endswith(f".{part_of_speech}")
            ]
            for stem in dict.fromkeys([pieces[place], *stems]):
                for spelling in sorted(spellings(stem)):
                    pieces[place] = spelling
                    yield " ".join(pieces), part_of_speech

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        """Compounds are written in one word or two: "layoffs" is "lay offs"."""
        spaced: dict[str, list[str]] = {}
        for form in (*self._forms, *self.units_by_lemma):
            if " " in form:
                spaced.setdefault(form.replace(" ", ""), []).append(form)
        return spaced
