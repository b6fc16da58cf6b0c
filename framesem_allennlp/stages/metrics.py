"""Our scores as AllenNLP metrics. Workers add up their counts only when an epoch ends."""

from collections.abc import Iterable, Sequence

import torch
from allennlp.common.util import is_distributed

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring.scorer import MEASURES, Scorer, Tally


class FrameMetrics:
    """The named metrics of `framesem score`. It reports nothing until it has seen a sentence."""

    def __init__(self, lexicon: Lexicon, names: Sequence[str]) -> None:
        self._scorer = Scorer(lexicon, names)

    def add(self, gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> None:
        for right, guess in zip(gold, predicted, strict=True):
            self._scorer.add(right.frames or (), guess.frames or ())

    def get_metric(self, reset: bool) -> dict[str, float]:
        counts = self._scorer.counts
        if reset:
            counts = dict(zip(counts, _sum_over_workers(counts.values()), strict=True))
            self._scorer.reset()
        return self._scorer.metrics(counts) if any(counts.values()) else {}


class ConstituentMetrics:
    """The scaffold's unlabelled span F1, over the spans that are narrow enough to score."""

    def __init__(self) -> None:
        self._counts = torch.zeros(3, dtype=torch.long)

    def add(self, gold: torch.Tensor, predicted: torch.Tensor) -> None:
        self._counts += torch.stack([gold & predicted, gold, predicted]).sum(dim=1)

    def get_metric(self, reset: bool) -> dict[str, float]:
        counts = self._counts.tolist()
        if reset:
            counts = _sum_over_workers(counts)
            self._counts.zero_()
        tally = Tally(*counts)
        return {f"scaffold_{name}": getattr(tally, name) for name in MEASURES if tally.gold}


def _sum_over_workers(counts: Iterable[float]) -> list[float]:
    if not is_distributed():
        return list(counts)
    gathered: list[list[float]] = [[] for _ in range(torch.distributed.get_world_size())]
    torch.distributed.all_gather_object(gathered, list(counts))
    return [sum(column) for column in zip(*gathered, strict=True)]
