"""SEMAFOR's target identification, by rule."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.kernels.hashed_weights import HashedWeights, LabelHashes
from framesem_allennlp.lexicon import Lexicon, split_unit_name
from framesem_allennlp.semafor.hashing import hashed_rows
from framesem_allennlp.semafor.target_rules import select_targets
from framesem_allennlp.stages.archive_format import RESOURCES
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import TARGETS, Stage, mean_scores

_HASH_BITS = 16


class RuleScores(NamedTuple):
    targets: list[list[Frame]]
    """Of each sentence."""
    log_odds: torch.Tensor
    """That an annotator would mark each. (targets,)"""


@Model.register("framesem_semafor_targets")
class SemaforTargets(Stage[RuleScores]):
    """Every form of the lexicon's units is a target, unless it is a preposition.

    The weights decide nothing. They give each target the `score` that other stages' targets have.

    # Parameters

    resources : The lexicon and the tagger.
    """

    stage = TARGETS
    metric_names = ("targets",)

    def __init__(
        self, vocab: Vocabulary, serialization_dir: str, resources: Lazy[Resources]
    ) -> None:
        super().__init__(vocab, resources, serialization_dir)
        self.weights = HashedWeights(_HASH_BITS)
        self.restrict_to(self.lexicon)

    @overrides
    def restrict_to(self, lexicon: Lexicon) -> None:
        super().restrict_to(lexicon)
        self.index = self.index.only(lambda unit: bool(lexicon.frames_of(unit)))

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> RuleScores:
        targets, features = [], []
        for sentence in sentences:
            tags = self.resources.tags(sentence.tokens)
            targets.append(select_targets(self._candidates(sentence.tokens), tags))
            for frame in targets[-1]:
                unit, tag = frame.lexical_unit or "", tags[frame.target[0][0]] if tags else ""
                features.append(["bias", f"unit {unit}", f"tag {tag} {split_unit_name(unit)[1]}"])
        log_odds = self.weights(hashed_rows(features), LabelHashes.consecutive(1, len(features)))
        return RuleScores(targets, log_odds[:, 0])

    @overrides(check_signature=False)
    def loss(self, scores: RuleScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        is_marked, is_known = [], []
        for sentence, found in zip(sentences, scores.targets, strict=True):
            gold = {frame.target for frame in sentence.frames or ()}
            is_marked += [frame.target in gold for frame in found]
            is_known += [frame.target in gold or sentence.has_all_targets for frame in found]
        as_tensor = scores.log_odds.new_tensor
        return torch.nn.functional.binary_cross_entropy_with_logits(
            scores.log_odds, as_tensor(is_marked), as_tensor(is_known), reduction="sum"
        )

    @overrides(check_signature=False)
    def decode(self, scores: RuleScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        chances = map(self.calibration, scores.log_odds.sigmoid().tolist())
        return [
            replace(sentence, frames=tuple(replace(x, score=next(chances)) for x in found))
            for sentence, found in zip(sentences, scores.targets, strict=True)
        ]

    @overrides(check_signature=False)
    def combine(self, members: Sequence[RuleScores]) -> RuleScores:
        return members[0]._replace(log_odds=mean_scores([each.log_odds for each in members]))

    @overrides
    def score_space(self) -> dict[str, object]:
        tagger = Path(self.serialization_dir or "", RESOURCES).glob("tagger.*")
        return {"candidates": self.index.forms, "tagger": [path.read_bytes() for path in tagger]}

    def _candidates(self, tokens: tuple[str, ...]) -> list[Frame]:
        targets = {candidate.target for candidate in self.index.candidates(tokens)}
        return [Frame(x, lexical_unit=self.name_unit(Sentence(tokens), Frame(x))) for x in targets]
