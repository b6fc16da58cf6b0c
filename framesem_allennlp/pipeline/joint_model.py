"""One model for all three stages, which reads each sentence once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.arguments.joint_head import ArgumentHead
from framesem_allennlp.encoders import pretrained_encoder  # noqa: F401 (it is the default)
from framesem_allennlp.encoders.joint_encoder import JointEncoder
from framesem_allennlp.encoders.lexicon_embedder import LexiconEmbedder
from framesem_allennlp.encoders.sense_switches import SenseSwitches
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.encoders.shared_pass import SharedPass
from framesem_allennlp.encoders.word_lessons import WordLessons
from framesem_allennlp.frames.joint_head import FrameHead
from framesem_allennlp.pipeline.earlier_run import EarlierRun
from framesem_allennlp.pipeline.imitation import Imitation
from framesem_allennlp.pipeline.staged_model import StagedModel
from framesem_allennlp.stages.allocator import reuse_freed_memory
from framesem_allennlp.stages.batching import Annotate, annotate_in_batches
from framesem_allennlp.stages.distributed import reaching_all_parameters
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import ARGUMENTS, FRAMES, STAGES, TARGETS, Stage
from framesem_allennlp.targets.joint_head import TargetHead
from framesem_allennlp.text.windows import annotate_in_windows


@Model.register("framesem_joint")
class JointModel(StagedModel):
    """
    # Parameters

    resources : The lexicon, and the tagger that names the units of given targets.
    encoder : A `pretrained` one, or a small `recurrent` one.
    labels : The vectors of frames and roles.
    targets, frames, arguments : The heads.
    loss_weights : By the head's name. One that is left out has 1, and 0 skips that head.
    initializer : An earlier run to start from.
    imitation : A loss on the states of a teacher, for sentences that have them.
    calibration : As for a bundle. `framesem bundle --calibrate` writes it.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        encoder: Lazy[JointEncoder],
        labels: Lazy[LexiconEmbedder],
        targets: Lazy[TargetHead],
        frames: Lazy[FrameHead],
        arguments: Lazy[ArgumentHead],
        loss_weights: Optional[dict[str, float]] = None,
        calibration: Optional[dict[str, list[float]]] = None,
        initializer: Optional[EarlierRun] = None,
        imitation: Optional[Lazy[Imitation]] = None,
    ) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir)
        self._loss_weights = dict.fromkeys(STAGES, 1.0) | (loss_weights or {})
        if len(self._loss_weights) > len(STAGES):
            raise ConfigurationError(f"`loss_weights` may name only {', '.join(STAGES)}.")
        if initializer is not None:
            initializer.copy_resources(Path(serialization_dir))
        stored = resources.construct(serialization_dir=serialization_dir)
        self.encoder = encoder.construct(
            vocab=vocab, resources=stored, serialization_dir=serialization_dir
        )
        self.shared_pass = SharedPass(self.encoder)
        self.imitation = imitation and imitation.construct(encoder=self.shared_pass)
        self.labels = labels.construct(resources=stored)
        self.lessons = WordLessons(stored, self.shared_pass)
        self.switches = SenseSwitches(stored, self.lessons)
        shared = Shared(
            vocab,
            serialization_dir,
            resources,
            self.shared_pass,
            self.labels,
            self.lessons,
            self.switches,
        )
        heads: dict[str, Stage] = {
            TARGETS: targets.construct(shared=shared),
            FRAMES: frames.construct(shared=shared),
            ARGUMENTS: arguments.construct(shared=shared),
        }
        self._set_stages(heads, calibration or {})
        if initializer is not None:
            initializer.copy_weights(self)
            if initializer.encoder_cache is not None:
                self.encoder.freeze(Path(initializer.encoder_cache))

    @overrides(check_signature=False)
    def forward(self, sentences: list[Sentence]) -> dict[str, Any]:
        """The loss on gold sentences. Outside training, also the predictions and the metrics."""
        reuse_freed_memory()
        with self.shared_pass.over(sentences):
            losses = [
                self._loss_weights[name] * head.loss(head.score(batch), batch)
                for name, head in self._stages.items()
                if self._loss_weights[name] and (batch := list(filter(head.learns_from, sentences)))
            ]
            losses += self.imitation.losses(sentences) if self.imitation else []
            output: dict[str, Any] = {
                "loss": reaching_all_parameters(torch.stack(losses).sum(), self)
            }
            if not self.training:
                framed = [each for each in sentences if any(x.frame for x in each.frames or ())]
                output["predicted"] = self._measure(framed)
        return output

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        # The head itself measures the scaffold.
        return super().get_metrics(reset) | self._stages[ARGUMENTS].get_metrics(reset)

    @overrides
    def prepare_for_parsing(self) -> None:
        self.encoder.prepare_for_parsing()

    @overrides
    def run_stages(self, run: Annotate, sentences: Sequence[Sentence]) -> list[Sentence]:
        def in_one_pass(batch: list[Sentence]) -> list[Sentence]:
            with torch.no_grad(), self.shared_pass.over(batch):
                return run(batch)

        in_batches = partial(annotate_in_batches, in_one_pass, tokens=self.encoder.batch_tokens)
        return annotate_in_windows(in_batches, sentences)
