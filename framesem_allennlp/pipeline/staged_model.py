"""What a bundle and the joint model share: several stages, measured alone and together."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.pipeline.cascade import gold_input, run_cascade
from framesem_allennlp.scoring.calibration import Calibration
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.metrics import FrameMetrics
from framesem_allennlp.stages.stage import ARGUMENTS, FRAMES, TARGETS, Stage


class StagedModel(ArchivedModel):
    """Each stage's own metrics are measured on gold input. Those that span several stages are
    measured on all that the model predicts.
    """

    def _set_stages(
        self, stages: dict[str, Stage], calibration: Mapping[str, Sequence[float]]
    ) -> None:
        self._stages = stages
        for name, parameters in calibration.items():
            stages[name].calibration = Calibration(*parameters)
        self.parts = torch.nn.ModuleDict(self._stages)
        self.lexicon = next(iter(self._stages.values())).lexicon

        joint = []
        if FRAMES in stages:
            joint += ["frames_exact", "frames_partial"]
            if ARGUMENTS in stages:
                joint += ["full_exact", "full_partial"]
                if TARGETS in stages:
                    joint += ["end_to_end", "end_to_end_framed"]
        self._joint_metrics = FrameMetrics(self.lexicon, joint)
        self._stage_metrics = {
            name: FrameMetrics(self.lexicon, [x for x in stage.metric_names if x not in joint])
            for name, stage in self._stages.items()
        }

    @overrides
    def stages(self) -> dict[str, Any]:
        return dict(self._stages)

    def _measure(self, sentences: list[Sentence]) -> list[Sentence]:
        """Adds gold sentences to the metrics, and returns what all the stages predict."""
        for name, stage in self._stages.items():
            self._stage_metrics[name].add(sentences, stage.annotate(gold_input(name, sentences)))
        predicted = run_cascade(self._stages, gold_input(next(iter(self._stages)), sentences))
        self._joint_metrics.add(sentences, predicted)
        return predicted

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        groups = [*self._stage_metrics.values(), self._joint_metrics]
        return {name: value for group in groups for name, value in group.get_metric(reset).items()}
