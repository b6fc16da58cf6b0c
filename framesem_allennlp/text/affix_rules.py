"""The algorithm of spaCy's tokenizer, for text with no whitespace.

To import spaCy takes half as long as to import torch. The tests check that the two split alike.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

SpecialCases = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class AffixRules:
    special_cases: SpecialCases
    """The tokens of each text that the patterns would get wrong."""
    prefix: re.Pattern[str]
    suffix: re.Pattern[str]
    infix: re.Pattern[str]
    address: re.Pattern[str]
    """What is never cut at an infix."""

    def split(self, chunk: str) -> list[str]:
        """Tokens that add up to the chunk. It takes quadratic time."""
        tokens = self._split(chunk, self.special_cases)
        # A special case may only come to light once the infixes are cut. The longest wins.
        seen: set[int] = set()
        chosen = []
        for first, after in sorted(self._special_runs(tokens), key=lambda run: run[0] - run[1]):
            if first not in seen and after - 1 not in seen:
                chosen.append((first, after))
            seen.update(range(first, after))
        for first, after in sorted(chosen, reverse=True):
            tokens[first:after] = self.special_cases["".join(tokens[first:after])]
        return tokens

    def _split(self, rest: str, special_cases: SpecialCases) -> list[str]:
        prefixes: list[str] = []
        suffixes: list[str] = []
        while rest and rest not in special_cases:
            start = found.end() if (found := self.prefix.match(rest)) else 0
            end = start + found.start() if (found := self.suffix.search(rest[start:])) else None
            if start and rest[start:] in special_cases:
                end = None
            elif end is not None and rest[:end] in special_cases:
                start = 0
            elif not start and end is None:
                break
            if start:
                prefixes.append(rest[:start])
            if end is not None:
                suffixes.append(rest[end:])
            rest = rest[start:end]
        return [*prefixes, *(special_cases.get(rest) or self._at_infixes(rest)), *suffixes[::-1]]

    def _at_infixes(self, word: str) -> list[str]:
        infixes = () if self.address.match(word) else self.infix.finditer(word)
        cuts = [edge for infix in infixes if infix.start() for edge in infix.span()]
        return [word[start:end] for start, end in pairwise([0, *cuts, len(word)]) if start < end]

    def _special_runs(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The runs of tokens that are a special case as the patterns alone would cut it."""
        runs = []
        for first in range(len(tokens)):
            text = ""
            for after in range(first + 1, len(tokens) + 1):
                text += tokens[after - 1]
                if len(text) > self._longest:
                    break
                if text in self.special_cases and self._is_cut_as(text, tokens[first:after]):
                    runs.append((first, after))
        return runs

    def _is_cut_as(self, text: str, tokens: list[str]) -> bool:
        has_affix = any(each.search(text) for each in (self.prefix, self.suffix, self.infix))
        return has_affix and self._split(text, {}) == tokens

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self.special_cases), default=0)
