"""Says why an item earned less than its weight, from what the other side has on its target."""

from collections.abc import Sequence

from framesem_allennlp.annotations import Frame, positions
from framesem_allennlp.scoring.items import Item, Pieces, as_pieces

CORRECT = "correct"
RELATED_FRAME = "related frame"
MISSED_TARGET = "missed target"
EXTRA_TARGET = "extra target"
WRONG_FRAME = "wrong frame"
REPLACED_FRAME = "replaced frame"
WRONG_ROLE = "wrong role"
OTHER_PIECES = "same words, other pieces"
WRONG_BOUNDARY = "wrong boundary"
WRONG_ROLE_AND_BOUNDARY = "wrong role and boundary"
MISSED_ARGUMENT = "missed argument"
EXTRA_ARGUMENT = "extra argument"

KINDS = (
    CORRECT,
    RELATED_FRAME,
    MISSED_TARGET,
    EXTRA_TARGET,
    WRONG_FRAME,
    REPLACED_FRAME,
    WRONG_ROLE,
    OTHER_PIECES,
    WRONG_BOUNDARY,
    WRONG_ROLE_AND_BOUNDARY,
    MISSED_ARGUMENT,
    EXTRA_ARGUMENT,
)


class OtherSide:
    """The predictions of a sentence, which explain its unmatched gold items, or the reverse."""

    def __init__(
        self, text: str, frames: Sequence[Frame], *, is_gold: bool, frames_matter: bool
    ) -> None:
        self._text = text
        self._frames = {as_pieces(frame.target): frame for frame in frames}
        self._is_gold = is_gold
        self._frames_matter = frames_matter

    def explain(self, item: Item) -> str:
        if item.replaced:
            return REPLACED_FRAME
        frame = self._frames.get(item.target)
        if frame is None:
            return EXTRA_TARGET if self._is_gold else MISSED_TARGET
        if item.role is None or (self._frames_matter and frame.frame != item.frame):
            return WRONG_FRAME
        return self._explain_argument(item, frame)

    def _explain_argument(self, item: Item, frame: Frame) -> str:
        item_letters = self._letters(item.pieces)
        same_role = self._letters(
            tuple(
                span for other in frame.arguments if other.role == item.role for span in other.spans
            )
        )
        others = [other for other in frame.arguments if other.role != item.role]
        if item_letters == same_role:
            return OTHER_PIECES
        if any(item_letters == self._letters(other.spans) for other in others) or any(
            item.pieces == (span,) for other in others for span in other.spans
        ):
            return WRONG_ROLE
        if item_letters & same_role:
            return WRONG_BOUNDARY
        if any(item_letters & self._letters(other.spans) for other in others):
            return WRONG_ROLE_AND_BOUNDARY
        return EXTRA_ARGUMENT if self._is_gold else MISSED_ARGUMENT

    def _letters(self, pieces: Pieces) -> set[int]:
        return {position for position in positions(pieces) if not self._text[position].isspace()}
