"""A self-ensemble (section 6.3): add the members' local scores, and decode once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.archive_format import MEMBERS
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import Stage, build_stage


@Model.register("framesem_ensemble")
class Ensemble(Stage[Any]):
    """Made by `framesem ensemble`, never by training. The first member's settings decode.

    # Parameters

    resources : Those of the first member.
    members : The model config of each. Its vocabulary and resources are in `members/NUMBER`.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        members: list[Any],
    ) -> None:
        stages = [
            build_stage(Path(serialization_dir, MEMBERS, str(number)), config)
            for number, config in enumerate(members)
        ]
        self.stage, self.metric_names = stages[0].stage, stages[0].metric_names
        self.pass_per_target = stages[0].pass_per_target
        super().__init__(vocab, resources, serialization_dir)
        self._members = stages
        # The members' scores must line up.
        self.narrows_rows = all(stage.narrows_rows for stage in stages)
        for stage in stages:
            stage.narrows_rows = self.narrows_rows
        self.parts = torch.nn.ModuleList(stages)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> Any:
        return self._members[0].combine([member.score(sentences) for member in self._members])

    @overrides(check_signature=False)
    def loss(self, scores: Any, sentences: Sequence[Sentence]) -> torch.Tensor:
        return self._members[0].loss(scores, sentences)

    @overrides(check_signature=False)
    def decode(self, scores: Any, sentences: Sequence[Sentence]) -> list[Sentence]:
        self._members[0].calibration = self.calibration
        return self._members[0].decode(scores, sentences)

    @overrides
    def restrict_to(self, lexicon: Lexicon) -> None:
        super().restrict_to(lexicon)
        for member in self._members:
            member.restrict_to(lexicon)
