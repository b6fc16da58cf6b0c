"""What keeps the cost of a target in a long sentence near that of one in a short sentence."""

from framesem_allennlp.annotations import Frame, Sentence, replace
from framesem_allennlp.stages.batching import annotate_each_target
from framesem_allennlp.stages.target_rows import REACH, TargetRows

TOKENS = tuple(map(str, range(160)))
FRAMES = tuple(Frame(target, "F") for target in [((3, 4),), ((80, 81), (83, 84)), ((159, 160),)])


def test_only_the_rows_of_a_window_are_narrowed():
    whole = Sentence(TOKENS, FRAMES)
    rows = TargetRows([replace(whole, cut_from=(TOKENS * 2, 0)), whole])

    rows.narrow()

    assert rows.offsets.tolist() == [0, 80 - REACH, 159 - REACH, 0, 0, 0]
    assert (rows.offsets + rows.lengths).tolist() == [4 + REACH, 84 + REACH, *[160] * 4]
    numbers, places = rows.in_target().nonzero()
    assert (places + rows.offsets[numbers]).tolist() == [3, 80, 83, 159] * 2


def test_a_sentence_with_many_targets_is_spread_over_batches_and_comes_back_whole():
    frames = tuple(Frame(((place, place + 1),)) for place in range(160))
    sentences = [Sentence(TOKENS, frames), Sentence(("a",), ()), Sentence(("a",), frames[:1])]
    sizes = []

    def named(sentence):
        return replace(sentence, frames=tuple(replace(x, frame="F") for x in sentence.frames))

    def annotate(batch):
        sizes.append(sum(len(each.frames) * len(each.tokens) for each in batch))
        return list(map(named, batch))

    assert annotate_each_target(annotate, sentences) == list(map(named, sentences))
    assert max(sizes) <= 4000
