"""Which of WordNet's senses the table covers, and the frames to consider for each."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from framesem_allennlp.lexical.wordnet import find_wordnet, open_reader, word_as_unit
from framesem_allennlp.lexicon import Lexicon

_SEMCOR_SENSES = 11_000
# For each of WordNet's parts of speech: how many of the commonest words, and how many senses each
_COMMON_WORDS = {"v": ((1_500, 3), (4_500, 2)), "n": ((3_500, 2), (9_000, 1)), "a": ((3_300, 1),)}
_WORDS_PER_SOURCE = 250_000
_CANDIDATES = 6


def open_wordnet(folder: Path) -> Any:
    """NLTK's reader, with SemCor's counts in memory. It would search their file for each sense."""
    wordnet = open_reader(find_wordnet(str(folder)))
    rows = map(str.split, (folder / "cntlist.rev").read_text(encoding="utf-8").splitlines())
    counts = {key: int(count) for key, _, count in rows}
    wordnet.lemma_count = lambda lemma: counts.get(lemma.key(), 0)
    return wordnet


def unit_name(lemma: Any) -> str:
    return word_as_unit(lemma.name(), lemma.synset().pos())


def common_words(wordnet: Any, open_text: Path, vectors: Path) -> list[tuple[str, str]]:
    """Lemmas with their parts of speech, the commonest first. Each kind of text weighs the same."""
    forms: Counter[str] = Counter()
    for path in sorted(open_text.glob("*.txt")):
        words = re.findall(r"(?<![\w'’])[a-z]+(?![\w'’])", path.read_text(encoding="utf-8"))
        for word, count in Counter(words).items():
            forms[word] += count * min(1, _WORDS_PER_SOURCE / len(words))
    # The open text has little news. GloVe's rows are in order of frequency in news and Wikipedia,
    # so by Zipf's law they stand for about two more sources.
    with vectors.open(encoding="utf-8") as rows:
        for rank, row in zip(range(1, 100_001), rows, strict=False):
            forms[row.partition(" ")[0]] += _WORDS_PER_SOURCE / (5 * rank)

    lemmas: Counter[tuple[str, str]] = Counter()
    for form, count in forms.items():
        # SemCor's counts share a form out among its readings.
        readings = {
            (word, tag): 1 + sum(each.count() for each in senses)
            for tag in "nvar"
            for word in wordnet._morphy(form, tag)
            if len(word) > 2 and (senses := _senses(wordnet, word, tag))
        }
        for reading, weight in readings.items():
            lemmas[reading] += count * weight / sum(readings.values())
    return sorted(lemmas, key=lambda reading: (-lemmas[reading], reading))


def chosen_synsets(wordnet: Any, words: list[tuple[str, str]]) -> list[Any]:
    """SemCor's commonest senses and the first senses of common words, in order of kind."""
    counted = [
        lemma
        for tag in "nva"
        for synset in wordnet.all_synsets(tag)
        if not synset.instance_hypernyms()
        for lemma in synset.lemmas()
        if lemma.count()
    ]
    counted.sort(key=lambda lemma: (-lemma.count(), lemma.key()))
    chosen = {lemma.synset() for lemma in counted[:_SEMCOR_SENSES]}
    for tag, bands in _COMMON_WORDS.items():
        ranked = [word for word, word_tag in words if word_tag == tag]
        for count, senses in bands:
            for word in ranked[:count]:
                chosen.update(lemma.synset() for lemma in _senses(wordnet, word, tag)[:senses])
    return sorted(chosen, key=lambda synset: (synset.lexname(), synset.offset()))


def proposal(synset: Any, lexicon: Lexicon) -> str:
    """The sense, its words, its definition and its candidates. * marks one that lists a word."""
    listed = {frame for lemma in synset.lemmas() for frame in lexicon.frames_of(unit_name(lemma))}
    frames = " ".join(frame + "*" * (frame in listed) for frame in _candidates(synset, lexicon))
    example = "".join(f" e.g. {each[:70]}" for each in synset.examples()[:1])
    words = ", ".join(synset.lemma_names()[:4])
    return f"{synset.name()} | {words} | {synset.definition()[:150]}{example} | {frames}"


def _senses(wordnet: Any, word: str, tag: str) -> list[Any]:
    """Without the names, which WordNet writes with a capital."""
    return [lemma for lemma in wordnet.lemmas(word, tag) if lemma.name() == word]


def _candidates(synset: Any, lexicon: Lexicon) -> list[str]:
    """The frames that list the sense's words, or those of its neighbours."""
    votes: Counter[str] = Counter()

    def vote(lemmas: Iterable[Any], weight: float) -> None:
        for lemma in lemmas:
            frames = lexicon.frames_of(unit_name(lemma))
            for frame in frames:
                votes[frame] += weight / len(frames) ** 0.5

    vote(synset.lemmas(), 3)
    for lemma in synset.lemmas():
        vote(lemma.derivationally_related_forms(), 1)
    for neighbour in synset.hypernyms() + synset.similar_tos() + synset.verb_groups():
        vote(neighbour.lemmas(), 1)
    for narrower in synset.hyponyms():
        vote(narrower.lemmas(), 0.3)
    return sorted(votes, key=lambda frame: (-round(votes[frame], 6), frame))[:_CANDIDATES]
