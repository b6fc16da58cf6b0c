"""Runs stages in turn, each filling in only what a sentence lacks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Literal, get_args

from framesem_allennlp.annotations import Frame, Sentence, replace
from framesem_allennlp.stages.stage import ARGUMENTS, FRAMES, STAGES, TARGETS, Stage
from framesem_allennlp.targets.user_targets import with_user_words
from framesem_allennlp.text.windows import owned_frames

Keep = Literal["nothing", "targets", "frames"]
KEEP_CHOICES = get_args(Keep)


def kept(frames: tuple[Frame, ...] | None, keep: Keep) -> tuple[Frame, ...] | None:
    """The annotation to start from. A target includes its lexical unit. Arguments never stay."""
    if frames is None or keep == "nothing":
        return None
    return tuple(
        (replace(frame, arguments=()) if frame.arguments else frame)
        if keep == "frames" and frame.frame is not None
        else replace(frame, frame=None, score=None, arguments=(), unlisted_sense=False)
        for frame in frames
    )


def gold_input(stage: str, sentences: Iterable[Sentence]) -> list[Sentence]:
    """Gold sentences, with only what the stages before this one would give."""
    keep = KEEP_CHOICES[STAGES.index(stage)]
    return [replace(sentence, frames=kept(sentence.frames, keep)) for sentence in sentences]


def run_cascade(
    stages: Mapping[str, Stage],
    sentences: Sequence[Sentence],
    is_wanted: Callable[[Frame], bool] | None = None,
) -> list[Sentence]:
    """`stages` must include each one that a sentence needs before the last of them.

    A frame that is not wanted stays, but gets no arguments.
    """
    sentences = list(sentences)
    if TARGETS in stages:
        bare = [sentence for sentence in sentences if sentence.frames is None]
        found = iter(stages[TARGETS].annotate(bare))
        if stages[TARGETS].words:
            found = (with_user_words(sentence, stages[TARGETS]) for sentence in found)
        sentences = [_owned(next(found)) if each.frames is None else each for each in sentences]

    # The last stage is always the archive's own, never a borrowed one.
    namer = next((x for x in stages.values() if x.tags_in_context), list(stages.values())[-1])
    sentences = [_with_units(sentence, namer) for sentence in sentences]
    if FRAMES in stages:
        sentences = _annotate_some(stages[FRAMES], sentences, lambda frame: frame.frame is None)
        sentences = [_with_named_frames(sentence) for sentence in sentences]
    if ARGUMENTS in stages and is_wanted is not None:
        sentences = _annotate_some(stages[ARGUMENTS], sentences, is_wanted)
    elif ARGUMENTS in stages:
        sentences = stages[ARGUMENTS].annotate(sentences)
    return sentences


def _owned(sentence: Sentence) -> Sentence:
    if sentence.owned is None:
        return sentence
    return replace(sentence, frames=owned_frames(sentence, sentence.frames or ()))


def _with_units(sentence: Sentence, stage: Stage) -> Sentence:
    frames = []
    for frame in sentence.frames or ():
        unit = frame.lexical_unit or stage.name_unit(sentence, frame)
        outside = not stage.lexicon.frames_of(unit)
        is_complete = (unit, outside) == (frame.lexical_unit, frame.outside_lexicon)
        frames.append(
            frame if is_complete else replace(frame, lexical_unit=unit, outside_lexicon=outside)
        )
    return replace(sentence, frames=tuple(frames))


def _with_named_frames(sentence: Sentence) -> Sentence:
    """A frame stage leaves a target unnamed if it evokes nothing."""
    named = tuple(frame for frame in sentence.frames or () if frame.frame is not None)
    return sentence if len(named) == len(sentence.frames or ()) else replace(sentence, frames=named)


def _annotate_some(
    stage: Stage, sentences: Sequence[Sentence], is_wanted: Callable[[Frame], bool]
) -> list[Sentence]:
    choices = [[is_wanted(frame) for frame in each.frames or ()] for each in sentences]
    wanted = [
        each if all(chosen) else replace(each, frames=tuple(compress(each.frames or (), chosen)))
        for each, chosen in zip(sentences, choices, strict=True)
    ]
    return list(map(_merged, sentences, stage.annotate(wanted), choices))


def _merged(sentence: Sentence, annotated: Sentence, chosen: list[bool]) -> Sentence:
    if all(chosen):
        return annotated
    done, pairs = iter(annotated.frames or ()), zip(sentence.frames or (), chosen, strict=True)
    return replace(sentence, frames=tuple([next(done) if x else frame for frame, x in pairs]))
