"""What adapting did: to the user's examples, and to text that has nothing to do with them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from framesem_allennlp.annotations import Frame, Sentence, positions
from framesem_allennlp.lexicon import NO_FRAME, Lexicon
from framesem_allennlp.scoring.scorer import Scorer
from framesem_allennlp.training.adapting.examples import Example, Tokens

_ITEMS_SHOWN = 8


@dataclass(frozen=True)
class Accuracy:
    examples: int
    frames_right: int
    """Parsed from the words alone, the target has its frame, or has none if it is to have none."""
    spans_f1: float | None
    """Of the examples that have arguments. Those of a wrong or missing frame earn nothing."""

    @classmethod
    def of(cls, parsed: Sequence[tuple[Example, Sentence]], lexicon: Lexicon) -> "Accuracy":
        scorer = Scorer(lexicon, ["spans"])
        for example, parse in parsed:
            if example.arguments:
                scorer.add([example.as_frame()], list(filter(None, [example.found_in(parse)])))
        tally = scorer.tally("spans")
        right = sum(example.is_right_in(parse) for example, parse in parsed)
        return cls(len(parsed), right, tally.f1 if tally.gold else None)


@dataclass(frozen=True)
class AdaptingReport:
    new_frames: list[str]
    new_senses: list[str]
    measured_on: str
    """How the examples of `before` and `after` were kept from training."""
    before: Accuracy
    after: Accuracy | None
    """None if there was nothing to hold out."""
    unlearned: list[str]
    """The training examples that the new model still gets wrong."""
    general_sentences: int
    general_changes: list[str]
    """One for each of those sentences whose parse is no longer the same."""

    def lines(self) -> Iterator[str]:
        yield from _listed("New frames", self.new_frames)
        yield from _listed("Words that are now listed in a frame", self.new_senses)
        yield ""
        yield self.measured_on
        columns = {"Before": self.before} | ({"After": self.after} if self.after else {})
        yield _row("", columns)
        yield _row("Frames right", (f"{x.frames_right} of {x.examples}" for x in columns.values()))
        if self.before.spans_f1 is not None:
            scores = (f"{100 * (x.spans_f1 or 0):.1f}" for x in columns.values())
            yield _row("Arguments, spans_f1", scores)
        if self.unlearned:
            yield ""
            yield from _listed("Examples that it was taught, but still gets wrong", self.unlearned)
        yield ""
        if self.general_sentences:
            title = f"Parses that changed, of {self.general_sentences} general sentences"
            yield from _listed(title, self.general_changes)
        else:
            yield "No general text was parsed, since the package has only English."


def unlearned(examples: Iterable[Example], parses: Mapping[Tokens, Sentence]) -> list[str]:
    return [
        f"{x.place}: {x.words!r} gets {x.frame_in(parses[x.tokens])}, and not {x.frame}"
        for x in examples
        if not x.is_right_in(parses[x.tokens])
    ]


def changes(
    texts: Mapping[str, Sentence],
    before: Mapping[Tokens, Sentence],
    after: Mapping[Tokens, Sentence],
) -> list[str]:
    """Scores aside."""
    found = []
    for text, sentence in texts.items():
        old, new = (
            {frame.target: frame for frame in parses[sentence.tokens].frames or ()}
            for parses in (before, after)
        )
        notes = []
        for target in sorted(old.keys() | new.keys()):
            words = " ".join(sentence.tokens[place] for place in positions(target))
            one, other = old.get(target), new.get(target)
            if _name(one) != _name(other):
                notes.append(f"{words}: {_name(one)} is now {_name(other)}")
            elif one and other and _arguments(one) != _arguments(other):
                notes.append(f"{words}: other arguments")
        found += [f"{text} ({'; '.join(notes)})"] if notes else []
    return found


def _name(frame: Frame | None) -> str:
    return frame.frame or NO_FRAME if frame else NO_FRAME


def _arguments(frame: Frame) -> set[object]:
    return {(each.role, each.spans) for each in frame.arguments}


def _row(title: str, cells: Iterable[str]) -> str:
    return f"  {title:<20}" + "".join(f"{cell:>16}" for cell in cells)


def _listed(title: str, items: Sequence[str]) -> Iterator[str]:
    yield f"{title}: {len(items):,}"
    yield from (f"  {item}" for item in items[:_ITEMS_SHOWN])
    if len(items) > _ITEMS_SHOWN:
        yield f"  and {len(items) - _ITEMS_SHOWN:,} more"
