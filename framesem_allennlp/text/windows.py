"""Annotates a sentence of any length in overlapping windows, so that time stays linear."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from framesem_allennlp.annotations import Frame, Sentence, Span, replace
from framesem_allennlp.trees.excerpts import excerpt


@dataclass(frozen=True, slots=True)
class _Window:
    sentence: Sentence
    offset: int
    frame_indices: Sequence[int] = ()
    """Where its given frames stood among those of the whole sentence."""


def annotate_in_windows(
    annotate: Callable[[list[Sentence]], list[Sentence]],
    sentences: Iterable[Sentence],
    *,
    size: int = 160,
) -> list[Sentence]:
    """Calls `annotate` once, with each sentence of more than `size` tokens cut into windows.

    A window answers for the targets that start in its middle half, so each has a quarter of a
    window, or the rest of the sentence, on either side. `annotate` finds the targets where
    `frames` is None; otherwise it must return the frames that it was given, in their order.
    """
    if size < 1:
        raise ValueError(f"A window needs at least one token, but size is {size}.")
    cuts = [
        (sentence, _cut(sentence, size) if len(sentence.tokens) > size else None)
        for sentence in sentences
    ]
    inputs: list[Sentence] = []
    for sentence, windows in cuts:
        inputs += [sentence] if windows is None else [window.sentence for window in windows]
    outputs = annotate(inputs)
    if len(outputs) != len(inputs):
        raise ValueError(f"{len(inputs)} sentences were annotated, but {len(outputs)} came back.")
    results = iter(outputs)
    return [
        next(results) if windows is None else _join(sentence, windows, results)
        for sentence, windows in cuts
    ]


def owned_frames(sentence: Sentence, frames: Iterable[Frame]) -> tuple[Frame, ...]:
    """Those that a window answers for. A whole sentence answers for all."""
    owned = sentence.owned
    return tuple(frame for frame in frames if owned is None or _first_token(frame) in owned)


def _cut(sentence: Sentence, size: int) -> list[_Window]:
    length = len(sentence.tokens)
    margin = size // 4
    stride = size - 2 * margin

    def window(number: int, frames: Sequence[Frame] | None, indices: Sequence[int] = ()) -> _Window:
        start = max(0, min(number * stride - margin, length - size))
        end = start + size
        if frames is not None:
            end = max(end, *(end for frame in frames for _, end in frame.target))
            frames = tuple(_shift(replace(frame, arguments=()), -start) for frame in frames)
        owned = range(number * stride - start, (number + 1) * stride - start)
        cut = replace(excerpt(sentence, start, end), frames=frames, owned=owned)
        return _Window(cut, start, indices)

    if sentence.frames is None:
        return [window(number, None) for number, _ in enumerate(range(0, length, stride))]
    by_owner: dict[int, list[int]] = defaultdict(list)
    for index, frame in enumerate(sentence.frames):
        by_owner[_first_token(frame) // stride].append(index)
    return [
        window(number, [sentence.frames[index] for index in indices], indices)
        for number, indices in by_owner.items()
    ]


def _join(sentence: Sentence, windows: list[_Window], results: Iterator[Sentence]) -> Sentence:
    frames: list[Frame] = list(sentence.frames or ())
    for window in windows:
        found = next(results).frames or ()
        if sentence.frames is None:
            frames += [_shift(x, window.offset) for x in owned_frames(window.sentence, found)]
        else:
            for index, frame in zip(window.frame_indices, found, strict=True):
                frames[index] = _shift(frame, window.offset)
    return replace(sentence, frames=tuple(frames))


def _first_token(frame: Frame) -> int:
    return min(frame.target)[0]


def _shift(frame: Frame, offset: int) -> Frame:
    def moved(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple([(start + offset, end + offset) for start, end in spans])

    arguments = tuple(replace(each, spans=moved(each.spans)) for each in frame.arguments)
    return replace(frame, target=moved(frame.target), arguments=arguments)
