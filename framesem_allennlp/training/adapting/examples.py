"""One marked target in its sentence, which is what adapting learns from and is measured on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from framesem_allennlp.annotations import Argument, Frame, Labelling, Sentence, Span, positions
from framesem_allennlp.kernels.fixed_weights import fixed_weights
from framesem_allennlp.lexicon import NO_FRAME
from framesem_allennlp.pipeline.cascade import run_cascade
from framesem_allennlp.pipeline.joint_model import JointModel

Tokens = tuple[str, ...]


@dataclass(frozen=True)
class Example:
    tokens: Tokens
    target: tuple[Span, ...]
    unit: str
    frame: str | None
    """`NO_FRAME` if it evokes nothing. None if it is replayed, to keep the parse that it has."""
    arguments: tuple[Argument, ...] = ()
    """With none, the example says nothing of them."""
    place: str = ""
    """The file and the line, if it is the user's own."""
    source: Tokens | None = None
    """The user's sentence that it is, or was made from. A fold holds these out together."""
    weight: float = 1.0

    @property
    def words(self) -> str:
        return " ".join(self.tokens[place] for place in positions(self.target))

    def as_frame(self) -> Frame:
        return Frame(self.target, self.frame, self.unit, self.arguments)

    def overlapping(self, parse: Sentence) -> list[Frame]:
        marked = set(positions(self.target))
        return [x for x in parse.frames or () if not marked.isdisjoint(positions(x.target))]

    def found_in(self, parse: Sentence) -> Frame | None:
        """The parse's frame on exactly this target."""
        return next((x for x in parse.frames or () if x.target == self.target), None)

    def frame_in(self, parse: Sentence) -> str:
        """That frame's name, or `NO_FRAME`."""
        found = self.found_in(parse)
        return found.frame if found and found.frame else NO_FRAME

    def is_right_in(self, parse: Sentence) -> bool:
        return self.frame_in(parse) == self.frame


def parse(
    model: JointModel, sentences: Iterable[Tokens], labelling: Labelling = "open"
) -> dict[Tokens, Sentence]:
    """Each distinct sentence, parsed from its words alone."""
    bare = [Sentence(tokens, labelling=labelling) for tokens in dict.fromkeys(sentences)]
    with fixed_weights({}):
        return {x.tokens: x for x in model.run_stages(partial(run_cascade, model.stages()), bare)}


def in_batches(
    model: JointModel, examples: Sequence[Example], *visitors: Callable[[list[Sentence]], None]
) -> None:
    """Shows each visitor batches of sentences, for each of which the encoder has run.

    A sentence has a target with no frame for each of its examples, whose `extra` holds it.
    """
    targets: dict[Tokens, list[Frame]] = {}
    for each in examples:
        frame = replace(each.as_frame(), frame=None, arguments=(), extra={"example": each})
        targets.setdefault(each.tokens, []).append(frame)

    def run(batch: list[Sentence]) -> list[Sentence]:
        for visit in visitors:
            visit(batch)
        return batch

    with fixed_weights({}):
        model.run_stages(run, [Sentence(x, tuple(y), labelling="open") for x, y in targets.items()])
