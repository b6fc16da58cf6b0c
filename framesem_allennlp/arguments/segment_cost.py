"""The costs that make the SegRNN's loss a softmax-margin (section 3.4)."""

from allennlp.common import Registrable
from overrides import overrides

from framesem_allennlp.arguments.losses import Cost, recall_oriented_cost
from framesem_allennlp.arguments.segments import GoldSegments


class SegmentCost(Registrable):
    def __call__(self, gold: GoldSegments, label_count: int) -> Cost | None:
        """What is added to each segment's score in Z (Eq. 9)."""
        raise NotImplementedError


@SegmentCost.register("softmax_margin")
class RecallOrientedCost(SegmentCost):
    """Eq. 11. `recall_cost` is alpha, the cost of a false negative."""

    def __init__(self, recall_cost: float = 2.0) -> None:
        self._recall_cost = recall_cost

    @overrides
    def __call__(self, gold: GoldSegments, label_count: int) -> Cost | None:
        return recall_oriented_cost(gold, label_count, self._recall_cost)


@SegmentCost.register("log_loss")
class NoCost(SegmentCost):
    @overrides
    def __call__(self, gold: GoldSegments, label_count: int) -> Cost | None:
        return None
