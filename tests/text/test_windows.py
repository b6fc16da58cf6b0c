from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Argument, Frame, Sentence
from framesem_allennlp.text.windows import annotate_in_windows


def numbered(length, frames=None):
    tokens = tuple(map(str, range(length)))
    return Sentence(tokens, frames, tags=tokens)


class Stage:
    """Makes every token a target if none is given, and its whole input the target's argument."""

    def __init__(self):
        self.calls = []

    def __call__(self, sentences):
        self.calls.append(sentences)
        return [self.annotate(sentence) for sentence in sentences]

    def annotate(self, sentence):
        assert sentence.tags == sentence.tokens
        length, frames = len(sentence.tokens), sentence.frames
        if frames is None:
            frames = [Frame(((index, index + 1),)) for index in range(length)]
        context = (Argument("Context", ((0, length),)),)
        frames = [
            replace(frame, text=sentence.tokens[frame.target[-1][0]], arguments=context)
            for frame in frames
        ]
        return replace(sentence, frames=tuple(frames))


def test_short_sentences_pass_unchanged_in_the_same_call_as_windows():
    stage, short = Stage(), numbered(160)
    results = annotate_in_windows(stage, [short, numbered(161), short])
    [inputs] = stage.calls
    assert inputs[0] is short and inputs[-1] is short
    assert [len(result.frames) for result in results] == [160, 161, 160]


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 100), st.integers(1, 20))
def test_every_target_is_found_once_with_context_on_both_sides(length, size):
    stage = Stage()
    [result] = annotate_in_windows(stage, [numbered(length)], size=size)
    assert result.tokens == numbered(length).tokens
    assert [frame.target for frame in result.frames] == [((i, i + 1),) for i in range(length)]
    for index, frame in enumerate(result.frames):
        [(start, end)] = frame.arguments[0].spans
        assert frame.text == str(index)
        assert end - start <= size
        assert start <= max(0, index - size // 4) and end >= min(length, index + 1 + size // 4)
    assert sum(len(window.tokens) for window in stage.calls[0]) <= 2 * length + size


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sets(st.integers(0, 59), min_size=1, max_size=2)), st.integers(1, 20))
def test_given_frames_come_back_whole_and_in_order(targets, size):
    old = (Argument("Old", ((0, 60),)),)
    frames = [Frame(tuple((i, i + 1) for i in sorted(each)), arguments=old) for each in targets]
    stage = Stage()
    [result] = annotate_in_windows(stage, [numbered(60, tuple(frames))], size=size)
    assert [frame.target for frame in result.frames] == [frame.target for frame in frames]
    assert [frame.text for frame in result.frames] == [str(max(each)) for each in targets]
    for window in stage.calls[0]:
        assert window.frames and not any(frame.arguments for frame in window.frames)


def test_a_stage_that_loses_a_sentence_is_an_error():
    with pytest.raises(ValueError, match="2 sentences were annotated, but 1 came back"):
        annotate_in_windows(lambda sentences: sentences[1:], [numbered(1), numbered(2)])
