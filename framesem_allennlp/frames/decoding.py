"""From a score for every frame to the best one that a target may evoke (Eq. 20)."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch

from framesem_allennlp.annotations import Frame, replace
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring.calibration import Calibration


class FrameColumns:
    """The frames that a stage was trained with, in the order of its scores."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.names = list(lexicon.frames)
        self.ids = {name: id_ for id_, name in enumerate(self.names)}

    def ids_of(self, names: Iterable[str]) -> list[int]:
        # A stage that is lent to another archive has that archive's lexicon, with other frames.
        return [self.ids[name] for name in names if name in self.ids]

    def listed(self, targets: Sequence[Frame], lexicon: Lexicon) -> np.ndarray:
        """The paper's F_l, as (targets, frames). A unit outside the lexicon may evoke any frame."""
        allowed = np.zeros((len(targets), len(self.names)), dtype=np.bool_)
        for row, target in enumerate(targets):
            listed = self.ids_of(lexicon.frames_of(target.lexical_unit or ""))
            allowed[row, listed or self.ids_of(lexicon.frames)] = True
        return allowed

    def best(
        self, targets: Sequence[Frame], scores: torch.Tensor, calibration: Calibration
    ) -> Iterator[Frame]:
        """Each target with the frame that has its highest score. `scores`: (targets, frames)"""
        chances, ids = scores.softmax(dim=-1).max(dim=-1)
        for target, chance, id_ in zip(targets, chances.tolist(), ids.tolist(), strict=True):
            # A target that was itself predicted brings its own probability.
            score = calibration(chance) * (target.score or 1)
            yield replace(target, frame=self.names[id_], arguments=(), score=score)
