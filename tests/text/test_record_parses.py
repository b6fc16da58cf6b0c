"""The parses that a record brings."""

import pytest

from framesem_allennlp.annotations import Dependencies, Phrase
from framesem_allennlp.errors import RecordError
from framesem_allennlp.formats.records import record_from_json
from framesem_allennlp.text.alignment import segment, to_sentences

TWO = {
    "tokens": ["We", "left", "Go", " ", "("],
    "sentences": [[0, 7], [8, 14]],
    "dependencies": {"heads": [1, -1, -1, 2, 3], "labels": ["nsubj", "ROOT", "ROOT", "x", "punct"]},
    "phrases": ["( (S (NP-SBJ (PRP We))\n (VP (VBD left))))", "(VP (VB Go) (-LRB- -LRB-))"],
}


def arcs(*heads):
    return {"dependencies": {"heads": list(heads), "labels": ["dep"] * len(heads)}}


def test_each_sentence_gets_its_share_without_tokens_of_whitespace():
    first, second = to_sentences(segment(record_from_json(TWO)))

    assert first.dependencies == Dependencies((1, -1), ("nsubj", "ROOT"))
    assert second.dependencies == Dependencies((-1, 0), ("ROOT", "punct"))
    assert first.phrases == (Phrase("S", 0, 2), Phrase("NP", 0, 1), Phrase("VP", 1, 2))
    assert second.phrases == (Phrase("VP", 0, 2),)


def test_parses_are_copied_to_the_output():
    assert record_from_json(TWO).to_json().items() >= TWO.items()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (arcs(1, 0), "form a cycle, through token 0"),
        (arcs(-1, 1), "form a cycle, through token 1"),
        (arcs(2, 0), r"heads\[0\] is 2.*counted from 0"),
        (arcs(True, -1), r"heads\[0\] is true"),
        (arcs(-1), "1 heads and 1 labels, and there are 2 tokens"),
        (arcs(1, -1) | {"tokens": None}, "needs the `tokens`"),
        (arcs(1, -1) | {"sentences": [[0, 2], [3, 7]]}, "in another sentence"),
        ({"dependencies": {"heads": [1, -1]}}, "exactly the keys"),
        ({"dependencies": [1, -1]}, "must be an object"),
        ({"phrases": "(S (PRP We) (VBD left))"}, "must be a list"),
        ({"phrases": []}, "0 trees in `phrases` and 1 sentences"),
        ({"phrases": ["(S (PRP We) (VBD went))"]}, "has 'went' where the sentence has 'left'"),
        ({"phrases": ["(S (PRP We))"]}, "has no more words where the sentence has 'left'"),
        ({"phrases": ["(S (PRP We) (VBD left)"]}, r"phrases\[0\] has unbalanced brackets"),
        ({"phrases": ["(S We left)"]}, "a word that has no tag"),
        ({"phrases": ["(PRP We) (VBD left)"]}, "must hold one tree, and holds 2"),
        ({"phrases": ["We left"]}, "must hold one tree, and holds 0"),
        ({"phrases": ["(S " * 300 + ")" * 300]}, "nested more than 200"),
    ],
)
def test_a_bad_parse_is_an_error_of_its_record(fields, message):
    with pytest.raises(RecordError, match=message):
        segment(record_from_json({"text": "We left", "tokens": ["We", "left"]} | fields))
