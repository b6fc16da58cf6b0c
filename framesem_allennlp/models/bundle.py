"""Several trained stages as one AllenNLP model."""

from pathlib import Path
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.archives.format import STAGES_FOLDER
from framesem_allennlp.models.archived_model import ArchivedModel
from framesem_allennlp.models.cascade import gold_input, run_cascade
from framesem_allennlp.models.stage import ARGUMENTS, FRAMES, STAGES, TARGETS, build_stage
from framesem_allennlp.scoring.calibration import Calibration
from framesem_allennlp.training.metrics import FrameMetrics


@Model.register("framesem_bundle")
class Bundle(ArchivedModel):
    """Made by `framesem bundle`, never by training.

    Each stage's own metrics are measured on gold input. Those that span several stages are
    measured on all that the bundle predicts.

    # Parameters

    stages : The model config of each stage. Its vocabulary and resources are in `stages/NAME`.
    calibration : The slope and intercept that each stage's scores pass through, in log odds.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        stages: dict[str, Any],
        calibration: dict[str, list[float]],
    ) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir)
        self._stages = {
            name: build_stage(Path(serialization_dir, STAGES_FOLDER, name), stages[name])
            for name in STAGES
            if name in stages
        }
        for name, stage in self._stages.items():
            stage.calibration = Calibration(*calibration[name])
        self.parts = torch.nn.ModuleDict(self._stages)
        self.lexicon = next(iter(self._stages.values())).lexicon

        joint = []
        if FRAMES in stages:
            joint += ["frames_exact", "frames_partial"]
            if ARGUMENTS in stages:
                joint += ["full_exact", "full_partial", *["end_to_end"] * (TARGETS in stages)]
        self._joint_metrics = FrameMetrics(self.lexicon, joint)
        self._stage_metrics = {
            name: FrameMetrics(self.lexicon, [x for x in stage.metric_names if x not in joint])
            for name, stage in self._stages.items()
        }

    @overrides
    def stages(self) -> dict[str, Any]:
        return dict(self._stages)

    @overrides(check_signature=False)
    def forward(self, sentences: list[Sentence]) -> dict[str, Any]:
        for name, stage in self._stages.items():
            self._stage_metrics[name].add(sentences, stage.annotate(gold_input(name, sentences)))
        predicted = run_cascade(self._stages, gold_input(next(iter(self._stages)), sentences))
        self._joint_metrics.add(sentences, predicted)
        return {"predicted": predicted}

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        groups = [*self._stage_metrics.values(), self._joint_metrics]
        return {name: value for group in groups for name, value in group.get_metric(reset).items()}
