"""Word pieces, and what the lexicon knows of frames and roles."""

from itertools import chain, count

from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.encoders.label_knowledge import (
    descriptions,
    frame_labels,
    lineages,
    role_labels,
)
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.text.word_pieces import piece_windows


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.lists(st.integers(1, 8), min_size=1, max_size=40), st.integers(1, 30))
def test_each_token_is_read_at_its_first_piece_with_context_on_both_sides(counts, size):
    ids = count()
    pieces = [[next(ids) for _ in range(length)] for length in counts]
    total = sum(counts)

    windows, first_pieces = piece_windows(pieces, size)

    assert set(chain.from_iterable(windows)) == set(range(total))
    assert {len(window) for window in windows} == {min(size, total)}
    for (first, *_), (number, place) in zip(pieces, first_pieces, strict=True):
        assert windows[number][place] == first
        assert place >= min(first, size // 4)
        assert len(windows[number]) - 1 - place >= min(total - 1 - first, size // 4)


def test_frames_and_roles_descend_along_the_chosen_relations(root):
    lexicon = read_lexicon(str(root / "fixtures/framenet"))
    labels = frame_labels(lexicon) + role_labels(lexicon)
    relation = next(x for x in lexicon.relations if x.type == "Inheritance" and x.roles)
    parent_role, child_role = relation.roles[0]

    found = lineages(lexicon, labels, ["Inheritance"])

    for child, parent in [
        ((relation.child,), (relation.parent,)),
        ((relation.child, child_role), (relation.parent, parent_role)),
    ]:
        assert found[labels.index(child)][labels.index(parent)] == 1
        assert labels.index(child) not in found[labels.index(parent)]
    assert lineages(lexicon, labels, []) == [{number: 0} for number in range(len(labels))]
    for label, text in zip(labels, descriptions(lexicon), strict=True):
        assert text.startswith(label[-1].replace("_", " "))
