"""Several trained stages as one AllenNLP model."""

from pathlib import Path
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.pipeline.staged_model import StagedModel
from framesem_allennlp.stages.archive_format import STAGES_FOLDER
from framesem_allennlp.stages.stage import STAGES, build_stage


@Model.register("framesem_bundle")
class Bundle(StagedModel):
    """Made by `framesem bundle`, never by training.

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
        built = {
            name: build_stage(Path(serialization_dir, STAGES_FOLDER, name), stages[name])
            for name in STAGES
            if name in stages
        }
        self._set_stages(built, calibration)

    @overrides(check_signature=False)
    def forward(self, sentences: list[Sentence]) -> dict[str, Any]:
        return {"predicted": self._measure(sentences)}
