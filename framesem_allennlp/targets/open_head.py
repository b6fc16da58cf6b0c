"""A target head for which every content word is a candidate, listed or not."""

import random
import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence, join_adjacent, positions, replace
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.lexical.open_units import TAG_OF_SUFFIX, open_unit
from framesem_allennlp.lexicon import Lexicon, split_unit_name
from framesem_allennlp.stages.taught import TaughtSentence
from framesem_allennlp.targets.candidate_scorer import CandidateScorer
from framesem_allennlp.targets.joint_head import TargetHead
from framesem_allennlp.targets.target_stage import Chosen, TargetScores
from framesem_allennlp.targets.word_classes import (
    CLASSES,
    NAME,
    OTHER,
    PARTICLE,
    VERB,
    WordClassifier,
    class_loss,
)

_SUFFIX_OF_CLASS = {tag: suffix for suffix, tag in TAG_OF_SUFFIX.items()}
CLASS_OF_SUFFIX = {suffix: CLASSES.index(tag) for suffix, tag in TAG_OF_SUFFIX.items()}
_CONTENT = [CLASSES.index(name) for name in _SUFFIX_OF_CLASS]
_WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]+)*|[^\W\d_]-[^\W\d_]{2,}")
_WIDEST_GAP = 6


class OpenTargetScores(NamedTuple):
    listed: TargetScores | None
    """None in training, where the scorer of listed candidates is frozen."""
    classes: torch.Tensor
    """(tokens, classes), for all the sentences' tokens in turn."""
    listed_sentences: Sequence[Sentence]
    """Those that `listed` scores."""


class _Words(NamedTuple):
    """What the head has found of each token of a sentence."""

    tokens: Sequence[str]
    classes: list[str]
    content: list[float]
    """The probability that it is a verb, a noun or an adjective."""
    ranked: dict[int, list[str]]
    """Its listed units, the likeliest first."""


@TargetHead.register("open_targets")
class OpenTargetHead(TargetHead):
    """Adds a classifier of words to `listed_targets`, and leaves it to the frame head to say
    that a content word evokes nothing.

    FrameNet's full text passes over many everyday words, so what it taught decides only where
    the lexicon's convention is wanted, and for function words, names and units of several words.

    # Parameters

    scorer, threshold, overlooked_limit : As for `framesem_target_id`.
    dropout : On the classifier's input.
    listed_share : The share of exemplars and of a teacher's sentences from which the scorer of
        listed candidates learns. It needs few, and is slow.
    """

    tags_in_context = True

    def __init__(
        self,
        shared: Shared,
        scorer: Lazy[CandidateScorer],
        threshold: float = 0.5,
        overlooked_limit: int = 0,
        dropout: float = 0.0,
        listed_share: float = 1.0,
    ) -> None:
        super().__init__(shared, scorer, threshold, overlooked_limit)
        if not self.resources.english:
            raise ConfigurationError("`open_targets` names units by the rules of English.")
        self._listed_share = listed_share
        self.classifier = WordClassifier(shared.encoder.full_size, dropout)

    @overrides
    def restrict_to(self, lexicon: Lexicon) -> None:
        super().restrict_to(lexicon)
        # The other model names the units of given targets, as it did in training.
        self.tags_in_context = False

    @overrides
    def learns_from(self, sentence: Sentence) -> bool:
        return sentence.tags is not None or self._teaches_listed(sentence)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> OpenTargetScores:
        wanted = self._for_listed_scorer(sentences)
        listed = super().score(wanted) if wanted else None
        return OpenTargetScores(listed, self._classes(sentences), wanted)

    @overrides(check_signature=False)
    def loss(self, scores: OpenTargetScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        total = class_loss(scores.classes, sentences) / len(sentences)
        if scores.listed is None:
            return total
        return total + super().loss(scores.listed, scores.listed_sentences)

    @overrides(check_signature=False)
    def decode(self, scores: OpenTargetScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        assert scores.listed is not None
        if all(sentence.labelling == "listed" for sentence in sentences):
            return super().decode(scores.listed, sentences)
        choices, options = scores.listed
        # For each sentence and token: its listed units, the likeliest first
        ranked: list[dict[int, list[str]]] = [{} for _ in sentences]
        for (number, target, units), row in zip(choices, options[:, 1:].tolist(), strict=True):
            if target[0][0] + 1 == target[-1][1]:
                if len(units) > 1:
                    units = [x for _, x in sorted(zip(row, units, strict=False), reverse=True)]
                ranked[number][target[0][0]] = units
        listed: list[list[Chosen]] = [[] for _ in sentences]
        for chosen in self._chosen(scores.listed):
            listed[chosen[0]].append(chosen)

        chances = scores.classes.float().softmax(dim=-1).cpu().numpy()
        classes = [CLASSES[id_] for id_ in chances.argmax(axis=-1).tolist()]
        content = chances[:, _CONTENT].sum(axis=-1).tolist()
        found, end = [], 0
        for sentence, own, by_place in zip(sentences, listed, ranked, strict=True):
            start, end = end, end + len(sentence.tokens)
            if sentence.labelling == "listed":
                frames = [self._listed_frame(*each[1:]) for each in own]
            else:
                words = _Words(sentence.tokens, classes[start:end], content[start:end], by_place)
                frames = self._open_targets(words, own)
            found.append(replace(sentence, frames=tuple(sorted(frames, key=attrgetter("target")))))
        return found

    @overrides
    def tags(self, sentence: Sentence) -> tuple[str, ...] | None:
        """The tagger's, where the classifier finds no more than that the word is of no class."""
        with torch.no_grad():
            classes = [CLASSES[id_] for id_ in self._classes([sentence]).argmax(dim=-1).tolist()]
        tags = self.resources.tags(sentence.tokens) or classes
        return tuple(
            tag if name == OTHER or tag[:3].rstrip("SDGNZR") == name else name
            for name, tag in zip(classes, tags, strict=True)
        )

    @overrides
    def name_unit(self, sentence: Sentence, frame: Frame) -> str:
        places = positions(frame.target)
        if sentence.labelling != "listed" and frame.frame is None and len(places) == 1:
            with torch.no_grad():
                best = self._classes([sentence])[places[0]].argmax()
            if suffix := _SUFFIX_OF_CLASS.get(CLASSES[best]):
                return open_unit(self.index, sentence.tokens, places[0], suffix)
        return super().name_unit(sentence, frame)

    def _teaches_listed(self, sentence: Sentence) -> bool:
        is_learning = not self.training or self.scorer.output.weight.requires_grad
        return is_learning and (
            isinstance(sentence, TaughtSentence) or super().learns_from(sentence)
        )

    def _for_listed_scorer(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        if not self.training:
            return sentences
        return [
            replace(each, frames=each.listed) if isinstance(each, TaughtSentence) else each
            for each in filter(self._teaches_listed, sentences)
            if (each.labelling == "listed" and each.has_all_targets)
            or random.random() < self._listed_share
        ]

    def _classes(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        scores = self.classifier(self._shared.encoder.at_every_token(sentences))
        return self._shared.lessons.on_word_classes(scores, sentences, CLASS_OF_SUFFIX)

    def _open_targets(self, words: _Words, listed: list[Chosen]) -> list[Frame]:
        """`listed` has the targets of FrameNet's convention. Longer units claim words first."""
        tokens, classes, content, ranked = words
        found, taken = [], set[int]()
        for _, target, unit, chance in listed:
            if target[0][0] + 1 < target[-1][1]:
                taken.update(positions(target))
                found.append(self._listed_frame(target, unit, chance))
        for verb, particle in _particle_verbs(tokens, classes) if PARTICLE in classes else ():
            unit = f"{split_unit_name(self._unit_at(words, verb))[0]} {tokens[particle].lower()}.v"
            is_known = self.lexicon.frames_of(unit) or unit in self.resources.sense_evidence
            if is_known and taken.isdisjoint((verb, particle)):
                taken.update((verb, particle))
                target = join_adjacent([(verb, verb + 1), (particle, particle + 1)])
                found.append(Frame(target, lexical_unit=unit, score=content[verb]))
        for place, name in enumerate(classes):
            is_free = name in _SUFFIX_OF_CLASS and place not in taken
            if is_free and (place in ranked or _WORD.fullmatch(tokens[place])):
                taken.add(place)
                unit = self._unit_at(words, place)
                found.append(Frame(((place, place + 1),), None, unit, score=content[place]))
        for _, target, unit, chance in listed:
            place = target[0][0]
            # FrameNet frames some names, such as "Monday", but a name is never a verb.
            if place not in taken and (classes[place] != NAME or not unit.endswith(".v")):
                found.append(self._listed_frame(target, unit, chance))
        return found

    def _unit_at(self, words: _Words, place: int) -> str:
        suffix = _SUFFIX_OF_CLASS[words.classes[place]]
        # FrameNet lists few participles as adjectives, and marks them as their verbs.
        is_participle = suffix == "a" and words.tokens[place].lower().endswith(("ed", "ing"))
        for ending in (".a", ".v") if is_participle else (f".{suffix}",):
            for unit in words.ranked.get(place, ()):
                if unit.endswith(ending):
                    return unit
        return open_unit(self.index, words.tokens, place, suffix)


def _particle_verbs(tokens: Sequence[str], classes: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The place of each particle's verb, which is the nearest before it, and its own."""
    verb = None
    for place, name in enumerate(classes):
        if name == VERB:
            verb = place
        elif name == PARTICLE and verb is not None and place - verb <= 1 + _WIDEST_GAP:
            yield verb, place
        elif not any(letter.isalnum() for letter in tokens[place]) and tokens[place] not in '-"':
            verb = None
