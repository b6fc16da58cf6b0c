"""What the table of senses says of each word, and the examples that it makes of WordNet's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from framesem_allennlp.annotations import Record
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.text.lemmas import inflections

from senses.labelled_text import example_record
from senses.proposals import unit_name

_MOST_NEIGHBOURS = 3
_EXAMPLE_WORDS = range(3, 10)


def word_shares(
    wordnet: Any, table: Mapping[str, str], lexicon: Lexicon
) -> tuple[dict[str, Counter[str]], dict[str, Counter[str]]]:
    """For each word, the share of its uses that evoke each frame: first by the table's own rows,
    and then, for the senses that it lacks, by the rows of their neighbours.
    """
    direct: dict[str, Counter[str]] = defaultdict(Counter)
    nearby: dict[str, Counter[str]] = defaultdict(Counter)
    for tag in "nva":
        for word in wordnet.all_lemma_names(tag):
            senses = [each for each in wordnet.lemmas(word, tag) if each.name() == word]
            if not senses or not _is_wanted(word, unit_name(senses[0]), lexicon):
                continue
            # Senses are in order of frequency, which is all that is known of the uncounted ones.
            weights = [each.count() ** 0.75 + 1 / rank for rank, each in enumerate(senses, start=1)]
            for sense, weight in zip(senses, weights, strict=True):
                unit, share = unit_name(sense), weight / sum(weights)
                if frame := table.get(sense.synset().name()):
                    direct[unit][frame] += share
                    continue
                frames = _neighbours_frames(sense, table)
                for frame in frames:
                    nearby[unit][frame] += share / len(frames)
    commonest = {unit: Counter(dict(x.most_common(_MOST_NEIGHBOURS))) for unit, x in nearby.items()}
    return direct, commonest


def wordnet_examples(wordnet: Any, table: Mapping[str, str], lexicon: Lexicon) -> Iterator[Record]:
    """One short example of each sense that FrameNet's exemplars cannot show."""
    for name, frame in table.items():
        synset = wordnet.synset(name)
        marked = (
            (f"{text[: found.start()]}[{found[0]}]{text[found.end() :]}", unit_name(lemma))
            for text in synset.examples()
            if len(text.split()) in _EXAMPLE_WORDS and not {"[", "]"} & set(text)
            for lemma in synset.lemmas()
            if lemma.name().isalpha() and frame not in lexicon.frames_of(unit_name(lemma))
            for found in re.finditer(r"(?<![\w'-])[a-z]+(?![\w'-])", text)
            if found[0] in inflections(lemma.name(), unit_name(lemma)[-1])
        )
        if first := next(marked, None):
            yield example_record(*first, frame)


def _is_wanted(word: str, unit: str, lexicon: Lexicon) -> bool:
    """The parser looks up single words, verbs with a particle, and the lexicon's units."""
    is_phrasal = unit.endswith(".v") and word.count("_") == 1
    return word.replace("-", "").isalpha() or is_phrasal or bool(lexicon.frames_of(unit))


def _neighbours_frames(sense: Any, table: Mapping[str, str]) -> list[str]:
    """Of the nearest senses that have a row. An event noun is nearer its verb than its kind."""
    synset = sense.synset()
    derived = [each.synset() for each in sense.derivationally_related_forms()]
    ring = synset.hypernyms() + synset.similar_tos() + synset.verb_groups()
    ring += derived if synset.lexname() not in ("noun.person", "noun.artifact") else []
    for _ in range(3):
        if frames := [table[each.name()] for each in ring if each.name() in table]:
            return frames
        ring = [parent for each in ring for parent in each.hypernyms()]
    return []
