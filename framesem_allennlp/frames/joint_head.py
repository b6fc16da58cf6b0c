"""The joint model's frame stage, which adds a few small layers to the shared encoder."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence, replace
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.frames.frame_stage import FrameScores, FrameStage
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.lexicon import NO_FRAME
from framesem_allennlp.stages.embeddings import small_embedding
from framesem_allennlp.stages.stage import FRAMES, Stage
from framesem_allennlp.stages.target_rows import TargetRows


class FrameHead(Stage):
    """The base of the joint model's frame heads. A constructor takes the `shared` parts."""

    default_implementation = "listed_frames"
    stage = FRAMES
    metric_names = FrameStage.metric_names
    _shared: Shared

    def fits(self, scores: Any) -> torch.Tensor:
        """How well each frame suits each target's context, as (targets, at least frames)."""
        raise NotImplementedError

    def _share(self, shared: Shared) -> None:
        self._shared = shared
        self.lexicon = self.resources.lessons.without_added_senses(self.lexicon)

    def _with_taught_senses(
        self, chosen: Iterable[Frame], scores: Any, sentences: Sequence[Sentence]
    ) -> list[Sentence]:
        """The sentences with the head's choices, and with those of the switches that are on."""
        rows, switches = scores.rows, self._shared.switches
        if not switches.names:
            return rows.with_frames(chosen)
        on = dict(switches.choices(sentences, rows, self.fits(scores)))
        return rows.with_frames(
            self._switched(rows.sentences[row], rows.frames[row], choice, on.get(row, ()))
            for row, choice in enumerate(chosen)
        )

    def _switched(
        self, sentence: Sentence, target: Frame, choice: Frame, on: Iterable[tuple[str, float]]
    ) -> Frame:
        """A target that the user gave has no score, and always gets a frame."""
        unit, taught = target.lexical_unit or "", self.resources.lexicon
        if unit in self.words.added:
            return choice
        listed, by_lexicon = taught.frames_of(unit), self._keeps_to_lexicon(sentence)
        for name, chance in on:
            if name == NO_FRAME and target.score is not None:
                return target
            if name in listed or (name != NO_FRAME and not (by_lexicon and listed)):
                score = chance * (target.score or 1)
                if name != choice.frame or score > (choice.score or 0):
                    choice = replace(target, frame=name, arguments=(), score=score)
                break
        else:
            # Only a taught sense made it a candidate, and this is another.
            is_only_taught = listed and not self.lexicon.frames_of(unit)
            if by_lexicon and is_only_taught and choice.frame not in listed:
                is_given = target.score is None
                return (
                    replace(choice, frame=listed[0], score=1 / (1 + len(listed)))
                    if is_given
                    else target
                )
        is_unlisted = bool(choice.frame and listed and choice.frame not in listed)
        return replace(choice, unlisted_sense=is_unlisted)

    def _keeps_to_lexicon(self, sentence: Sentence) -> bool:
        return True


@FrameHead.register("listed_frames")
class ListedFrameHead(FrameStage, FrameHead):
    """A frame's score is a dot product with its vector, which holds what the lexicon knows of it.

    # Parameters

    hidden_size, unit_size, unit_dropout, dropout, open_weight : As for `framesem_frame_id`.
    """

    def __init__(
        self,
        shared: Shared,
        hidden_size: int,
        unit_size: int,
        unit_dropout: float = 0.0,
        dropout: float = 0.0,
        open_weight: float = 1.0,
    ) -> None:
        super().__init__(shared.vocab, shared.folder, shared.resources, unit_dropout, open_weight)
        self._share(shared)
        self.from_target = CompiledLinear(2 * shared.encoder.size, hidden_size)
        self.units = small_embedding(len(self._unit_ids), unit_size)
        self.from_unit = CompiledLinear(unit_size, hidden_size, bias=False)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = CompiledLinear(hidden_size, shared.labels.frame_size)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> FrameScores:
        scores = super().score(sentences)
        taught = self._shared.lessons.on_frames(scores.frames, sentences, scores.rows)
        return scores._replace(frames=taught)

    @overrides(check_signature=False)
    def decode(self, scores: FrameScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._with_taught_senses(self._best_listed(scores), scores, sentences)

    @overrides(check_signature=False)
    def fits(self, scores: FrameScores) -> torch.Tensor:
        return scores.frames

    @overrides
    def _encode_targets(self, sentences: Sequence[Sentence], rows: TargetRows) -> torch.Tensor:
        # Shape: (targets, 2, size). The first and the last token of each.
        ends = self._shared.encoder(sentences)[
            rows.sentence_numbers[:, None], rows.extents - [0, 1]
        ]
        return self.from_target(ends.flatten(1))

    @overrides
    def _score_frames(self, in_context: torch.Tensor, unit_ids: torch.Tensor) -> torch.Tensor:
        hidden = (in_context + self.from_unit(self.units(unit_ids))).relu()
        return self.output(self.dropout(hidden)) @ self._shared.labels.all_frames().T
