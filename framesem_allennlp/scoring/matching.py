"""Each metric's rule for pairing the predicted items of a sentence with the gold ones.

The totals, the breakdowns and the bootstrap all add up these matches, so they cannot disagree.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from framesem_allennlp.annotations import Frame
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring.items import (
    Item,
    Pieces,
    argument_items,
    frame_items,
    frames_by_target,
    piece_items,
    target_items,
)
from framesem_allennlp.scoring.relations import PartialCredit


class Match(NamedTuple):
    """Two items that earn credit, or one that earns none. Every item is in exactly one match."""

    gold: Item | None
    predicted: Item | None
    credit: float = 0.0


class Matcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def match(self, name: str, gold: Sequence[Frame], predicted: Sequence[Frame]) -> list[Match]:
        """The matches under one metric: none, if that metric leaves the sentence out."""
        match name:
            case "arguments":
                if not any(argument.spans for frame in gold for argument in frame.arguments):
                    return []
                return self._arguments(gold, predicted)
            case "arguments_strict":
                return self._arguments(gold, predicted)
            case "spans":
                return _match_equal(
                    piece_items(gold, self._lexicon), piece_items(predicted, self._lexicon)
                )
            case "frames_exact" | "frames_partial":
                return self._frames(gold, predicted, partial=name == "frames_partial")
            case "full_exact" | "full_partial":
                partial = name == "full_partial"
                frames = self._frames(gold, predicted, partial=partial)
                return frames and frames + self._arguments(gold, predicted, partial=partial)
            case "targets":
                if not gold:
                    return []
                return _match_equal(
                    target_items(gold), target_items(predicted), key=lambda item: item.target
                )
            case "end_to_end":
                if not gold:
                    return []
                return _match_equal(
                    self._unweighted_pieces(gold),
                    self._unweighted_pieces(predicted),
                    key=lambda item: (item.target, item.role, item.pieces),
                )
            case "end_to_end_framed":
                if not gold:
                    return []
                return _match_equal(
                    self._unweighted_pieces(gold), self._unweighted_pieces(predicted)
                )
            case "frame_accuracy" | "frame_accuracy_ambiguous":
                return self._gold_targets(gold, predicted, ambiguous=name != "frame_accuracy")
        raise ValueError(f"There is no metric {name!r}.")

    @cached_property
    def _partial_credit(self) -> PartialCredit:
        return PartialCredit(self._lexicon.relations)

    def _frames(
        self, gold: Sequence[Frame], predicted: Sequence[Frame], *, partial: bool = False
    ) -> list[Match]:
        gold_items = frame_items(gold)
        if not gold_items:
            return []
        matches = _match_equal(gold_items, frame_items(predicted))
        return self._with_partial_credit(matches) if partial else matches

    def _arguments(
        self, gold: Sequence[Frame], predicted: Sequence[Frame], *, partial: bool = False
    ) -> list[Match]:
        matches = _match_equal(
            argument_items(gold, self._lexicon), argument_items(predicted, self._lexicon)
        )
        return self._with_partial_credit(matches) if partial else matches

    def _unweighted_pieces(self, frames: Sequence[Frame]) -> list[Item]:
        return [item._replace(weight=1.0) for item in piece_items(frames, self._lexicon)]

    def _gold_targets(
        self, gold: Sequence[Frame], predicted: Sequence[Frame], *, ambiguous: bool
    ) -> list[Match]:
        counted = {
            target: frame
            for target, frame in frames_by_target(gold).items()
            if not ambiguous or len(self._lexicon.frames_of(frame.lexical_unit or "")) > 1
        }
        return _match_equal(
            frame_items(list(counted.values())),
            [item for item in frame_items(predicted) if item.target in counted],
        )

    def _with_partial_credit(self, exact: list[Match]) -> list[Match]:
        """Pairs the items that exact matching left over, where they lie on the same text."""
        matches = []
        places: dict[tuple[Pieces, Pieces], tuple[list[Item], list[Item]]] = {}
        for match in exact:
            item = match.gold or match.predicted
            if item is None or item.replaced or match.credit:
                matches.append(match)
            else:
                gold, predicted = places.setdefault((item.target, item.pieces), ([], []))
                (gold if match.gold else predicted).append(item)
        for gold, predicted in places.values():
            matches += _match_best(gold, predicted, self._credit)
        return matches

    def _credit(self, gold: Item, predicted: Item) -> float:
        if gold.frame is None or predicted.frame is None:
            return 0.0
        if gold.role is None or predicted.role is None:
            return self._partial_credit.of_frame(gold.frame, predicted.frame)
        return predicted.weight * self._partial_credit.of_role(
            (gold.frame, gold.role), (predicted.frame, predicted.role)
        )


def _match_equal(
    gold: Iterable[Item],
    predicted: Iterable[Item],
    *,
    key: Callable[[Item], Hashable] = lambda item: item,
) -> list[Match]:
    """Pairs the items whose keys are equal. Items of one side with the same key count once."""
    unmatched = {key(item): item for item in predicted}
    matches = []
    for identity, item in {key(item): item for item in gold}.items():
        partner = None if item.replaced else unmatched.pop(identity, None)
        matches.append(Match(item, partner, partner.weight if partner else 0.0))
    return matches + [Match(None, item) for item in unmatched.values()]


def _match_best(
    gold: list[Item], predicted: list[Item], credit: Callable[[Item, Item], float]
) -> list[Match]:
    """The one-to-one pairing that earns the most."""
    candidates = [
        (one, other, earned)
        for one in gold
        for other in predicted
        if (earned := credit(one, other))
    ]
    if len(candidates) > 1:
        # Rare (several roles on one span), so only this case pays for the import.
        import networkx

        graph = networkx.Graph()
        graph.add_weighted_edges_from(candidates)
        chosen = {frozenset(pair) for pair in networkx.max_weight_matching(graph)}
        candidates = [pair for pair in candidates if frozenset(pair[:2]) in chosen]
    paired = {item for pair in candidates for item in pair[:2]}
    return (
        [Match(*pair) for pair in candidates]
        + [Match(item, None) for item in gold if item not in paired]
        + [Match(None, item) for item in predicted if item not in paired]
    )
