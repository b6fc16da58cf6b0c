"""Finds every run of tokens that could be a target. A classifier then picks among them."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from framesem_allennlp.annotations import Span, join_adjacent, positions
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.lexical.forms import Form, fold, unit_forms
from framesem_allennlp.lexical.patterns import forms_by_unit, learned_forms
from framesem_allennlp.lexicon import Lexicon

# The most tokens between two pieces of a candidate. A German particle waits for the clause to end.
_WIDEST_ENGLISH_GAP = 5
_WIDEST_OTHER_GAP = 20
_FORMAT = 1
_SENTENCE_PUNCTUATION = ".!?;:…—-。"


class Candidate(NamedTuple):
    target: tuple[Span, ...]
    """In tokens, with adjacent pieces joined."""
    lexical_unit: str


class TargetIndex:
    """The written forms of lexical units. Make one with `build` or `load`."""

    def __init__(self, forms: Mapping[str, Mapping[str, Sequence[int]]], *, inflect: bool) -> None:
        """`forms["gave up"]["give up.v"]` lists the words that a gap may come before: `[1]`."""
        self.forms = forms
        self.inflect = inflect
        self._widest_gap = _WIDEST_ENGLISH_GAP if inflect else _WIDEST_OTHER_GAP
        # The beginnings of longer forms, each with whether a gap may follow it.
        self._beginnings: dict[str, bool] = {}
        self._second_words: dict[str, set[str]] = {}
        for form in [form for form in forms if " " in form]:
            words, units = form.split(" "), forms[form]
            self._second_words.setdefault(words[0], set()).add(words[1])
            for length in range(1, len(words)):
                beginning = " ".join(words[:length])
                if not self._beginnings.get(beginning):
                    self._beginnings[beginning] = any(length in gaps for gaps in units.values())

    @classmethod
    def build(
        cls, lexicon: Lexicon, patterns: Iterable[str], *, inflect: bool = True
    ) -> "TargetIndex":
        """Indexes the lexicon's units and the training targets that `target_pattern` recorded.

        Neither the order of the patterns nor their repeats matter. `inflect=False` leaves out
        every rule of English.
        """
        forms: dict[str, set[Form]] = {}
        for unit in {unit for frame in lexicon.frames.values() for unit in frame.lexical_units}:
            forms.setdefault(unit.name, set()).update(unit_forms(unit, inflect=inflect))
        for name, seen in forms_by_unit(patterns).items():
            listed = forms.get(name, set())
            forms[name] = listed.union(learned_forms(name, seen, listed, inflect=inflect))
        table: dict[str, dict[str, list[int]]] = {}
        for name in sorted(forms):
            for form in forms[name]:
                units = table.setdefault(" ".join(form.words), {})
                units[name] = sorted(form.gaps.union(units.get(name, ())))
        return cls(table, inflect=inflect)

    @classmethod
    def load(cls, path: str | Path) -> "TargetIndex":
        try:
            saved = json.loads(Path(path).read_bytes())
            if saved["format"] != _FORMAT:
                raise ArchiveError(
                    f"The target index {path} has format {saved['format']!r}, and this version of "
                    f"framesem-allennlp reads format {_FORMAT}. Upgrade the package."
                )
            return cls(saved["forms"], inflect=saved["inflect"])
        except OSError as error:
            raise ArchiveError(f"Cannot read the target index {path}: {error.strerror}.") from error
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise ArchiveError(f"The target index {path} is damaged: {error!r}.") from error

    def save(self, path: str | Path) -> None:
        """Writes JSON. The same index always gives the same bytes."""
        saved = {"format": _FORMAT, "inflect": self.inflect, "forms": self.forms}
        Path(path).write_bytes(json.dumps(saved, sort_keys=True, separators=(",", ":")).encode())

    def only(self, is_kept: Callable[[str], bool]) -> "TargetIndex":
        """The index of some of these units."""
        forms = {
            form: {unit: gaps for unit, gaps in units.items() if is_kept(unit)}
            for form, units in self.forms.items()
        }
        return TargetIndex(forms, inflect=self.inflect)

    def candidates(self, tokens: Sequence[str]) -> list[Candidate]:
        """Every (target, unit) that the words allow, overlapping or not, from left to right."""
        words = [
            token.lower() if token.isalnum() and token.isascii() else self._read(token)
            for token in tokens
        ]
        found: list[Candidate] = []
        for start, word in enumerate(words):
            if word in self._beginnings and self._may_go_on(words, start):
                found += self._matches(words, word, ((start, start + 1),), frozenset())
            elif word in self.forms:
                target = ((start, start + 1),)
                for unit in self.forms[word]:
                    found.append(Candidate(target, unit))
        return found

    def units_of(self, tokens: Sequence[str], target: Sequence[Span]) -> tuple[str, ...]:
        """The units that a given target could be, whatever its gaps, in order of name."""
        if len(target) == 1 and target[0][0] + 1 == target[0][1]:
            return tuple(self.forms.get(self._read(tokens[target[0][0]]), ()))
        words = [self._read(tokens[place]) for place in positions(join_adjacent(target))]
        return tuple(self.forms.get(" ".join(filter(None, words)), ()))

    def _read(self, token: str) -> str:
        """Folds a token. In English, "co-operate" and "café" may be "cooperate" and "cafe"."""
        word = fold(token)
        if not self.inflect or (word.isascii() and " " not in word):
            return word
        if word in self.forms or word in self._beginnings:
            return word
        letters = unicodedata.normalize("NFD", word.replace(" ", ""))
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return plain if plain in self.forms or plain in self._beginnings else word

    def _may_go_on(self, words: Sequence[str], start: int) -> bool:
        """A quick test, which most beginnings fail: whether a second word is near enough."""
        following = words[start + 1 : start + 3 + self._widest_gap * self._beginnings[words[start]]]
        seconds = self._second_words.get(words[start])
        # A token with a hyphen is several words by itself.
        return seconds is None or not seconds.isdisjoint(" ".join(following).split(" "))

    def _matches(
        self, words: Sequence[str], form: str, target: tuple[Span, ...], gaps: frozenset[int]
    ) -> Iterator[Candidate]:
        """The candidates that begin with `form`, which has been matched at `target`."""
        for unit, allowed in self.forms.get(form, {}).items():
            if gaps.issubset(allowed):
                yield Candidate(target, unit)
        if form not in self._beginnings:
            return
        start, end = target[-1]
        reach = self._widest_gap if self._beginnings[form] else 0
        # A hyphen that is a token of its own folds to nothing, and belongs to the target.
        adjacent = end + 1 if end < len(words) and not words[end] else end
        for place in range(adjacent, min(adjacent + reach + 1, len(words))):
            longer = f"{form} {words[place]}"
            if longer in self.forms or longer in self._beginnings:
                if place == adjacent:
                    yield from self._matches(
                        words, longer, (*target[:-1], (start, place + 1)), gaps
                    )
                else:
                    gap = form.count(" ") + 1
                    yield from self._matches(
                        words, longer, (*target, (place, place + 1)), gaps | {gap}
                    )
            if words[place] and not words[place].strip(_SENTENCE_PUNCTUATION):
                break
