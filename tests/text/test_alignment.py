import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Argument, Frame, Record, Sentence
from framesem_allennlp.errors import RecordError
from framesem_allennlp.text.alignment import segment, to_sentences, with_frames

TEXT = "We gave up. They left."
TOKENS = ("We", "gave", "up", ".", "They", "left", ".")


def frame(*target, argument=(), **fields):
    return Frame(target, arguments=(Argument("Agent", argument),) if argument else (), **fields)


def test_bare_text_gets_tokens_and_sentences():
    record = segment(Record(TEXT))
    assert (record.tokens, record.sentences) == (TOKENS, ((0, 11), (12, 22)))
    assert to_sentences(record) == [Sentence(TOKENS[:4]), Sentence(TOKENS[4:])]


def test_given_tokens_are_one_sentence_unless_sentences_are_given():
    record = Record(TEXT, tokens=("We", "gave up.", "They", "left."), pos_tags=tuple("ABCD"))
    assert to_sentences(segment(record)) == [Sentence(record.tokens, tags=tuple("ABCD"))]
    halves = to_sentences(segment(replace(record, sentences=((0, 12), (12, 22)))))
    assert [sentence.tags for sentence in halves] == [("A", "B"), ("C", "D")]


def test_token_spans_alone_give_the_tokens():
    assert segment(Record("ab cd", token_spans=((0, 1), (1, 5)))).tokens == ("a", "b cd")


def test_treebank_spellings_are_found_in_the_text():
    record = segment(Record("“Go” (now)", tokens=("``", "Go", "''", "-LRB-", "now", "-RRB-")))
    assert record.token_spans == ((0, 1), (1, 3), (3, 4), (5, 6), (6, 9), (9, 10))
    assert to_sentences(record)[0].tokens == ('"', "Go", '"', "(", "now", ")")


def test_given_whitespace_tokens_stay_in_the_record_but_no_model_sees_them():
    record = segment(Record("We\n\nate", tokens=("We", "\n\n", "ate"), pos_tags=("A", "B", "C")))
    assert record.token_spans == ((0, 2), (2, 4), (4, 7))
    assert to_sentences(record) == [Sentence(("We", "ate"), tags=("A", "C"))]
    assert with_frames(record, [Sentence((), (frame((1, 2)),))]).frames[0].text == "ate"


def test_given_sentences_are_kept_and_cut_tokens():
    record = segment(Record("onetwo. Three  ", sentences=((0, 3), (3, 13), (13, 15))))
    assert record.sentences == ((0, 3), (3, 13), (13, 15))
    assert [each.tokens for each in to_sentences(record)] == [("one",), ("two", ".", "Three")]


def test_annotation_cuts_tokens_and_joins_sentences():
    record = segment(
        Record("Go. An anti-war act. We ran.", frames=(frame((12, 15), argument=((21, 23),)),))
    )
    first, second = to_sentences(record)
    assert first.frames == ()
    assert second.tokens == ("An", "anti", "-", "war", "act", ".", "We", "ran", ".")
    assert second.frames == (frame((3, 4), argument=((6, 7),)),)


def test_target_pieces_are_joined_and_argument_pieces_are_not():
    record = segment(Record(TEXT, frames=(frame((8, 10), (2, 8), argument=((0, 3), (3, 7))),)))
    assert to_sentences(record)[0].frames == (frame((1, 3), argument=((0, 1), (1, 2))),)


@pytest.mark.parametrize("text", ["", " \t\n", "\ufeff"])
def test_an_empty_text_gives_empty_lists(text):
    record = segment(Record(text))
    assert to_sentences(record) == []
    empty = {key: [] for key in ("sentences", "tokens", "token_spans", "frames")}
    assert with_frames(record, []).to_json() == {"text": text, **empty}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"frames": (frame((20, 99)),)}, r"target \[20, 99\].* 22 characters"),
        ({"frames": (frame((2, 3)),)}, r"target \[2, 3\].*only whitespace"),
        ({"frames": (frame(),)}, "no target"),
        ({"tokens": TOKENS, "frames": (frame((3, 6)),)}, r"\[3, 6\] \('gav'\).*Use \[3, 7\]"),
        ({"token_spans": ((0, 2),), "frames": (frame((3, 7)),)}, r"\[3, 7\].*covers no token"),
        (
            {"sentences": ((0, 11), (12, 22)), "frames": (frame((3, 7), argument=((12, 16),)),)},
            r"Agent argument \[12, 16\].*leaves the sentence \[0, 11\].*join",
        ),
        ({"sentences": ((0, 11),)}, r"token \[12, 16\].*outside every sentence"),
        ({"sentences": ((3, 22),)}, r"token \[0, 2\].*outside every sentence"),
        ({"sentences": ((0, 11), (8, 22))}, r"sentence \[8, 22\].*no overlap"),
        ({"tokens": TOKENS, "sentences": ((0, 5), (5, 22))}, r"\[0, 5\].*inside a token"),
        ({"tokens": ("We", "up")}, r"Token 2, 'up', is not what comes next.*\[3, 22\]"),
        ({"tokens": TOKENS[:4]}, r"tokens end before the text \[12, 22\]"),
        ({"tokens": TOKENS, "token_spans": ((0, 2),)}, "7 tokens but 1 `token_spans`"),
        ({"tokens": TOKENS, "pos_tags": ("PRP",)}, "7 tokens but 1 `pos_tags`"),
    ],
)
def test_errors_give_the_span_and_the_remedy(fields, message):
    with pytest.raises(RecordError, match=message):
        segment(Record(TEXT, **fields))


def test_found_frames_come_in_text_order_with_their_text():
    record = segment(Record(TEXT, extra={"id": 7}))
    found = [(frame((1, 2), (2, 3)), frame((0, 1))), (frame((1, 2), argument=((0, 1), (2, 3))),)]
    result = with_frames(record, [Sentence((), frames) for frames in found])
    assert [each.text for each in result.frames] == ["We", "gave up", "left"]
    assert result.frames[2].arguments == (Argument("Agent", ((12, 16), (21, 22)), "They ."),)
    assert result.extra == {"id": 7}


def test_given_frames_keep_their_order_targets_and_unknown_keys():
    frames = (
        frame((16, 21), extra={"n": 0}),
        frame((3, 7), (8, 10), extra={"n": 1}),
        frame((0, 2)),
    )
    record = segment(Record(TEXT, frames=frames))
    named = [
        replace(sentence, frames=tuple(Frame(each.target, "Named") for each in sentence.frames))
        for sentence in to_sentences(record)
    ]
    assert with_frames(record, named).frames == (
        Frame(((17, 21),), "Named", text="left", extra={"n": 0}),
        Frame(((3, 10),), "Named", text="gave up", extra={"n": 1}),
        Frame(((0, 2),), "Named", text="We"),
    )


def test_tokens_sentences_and_lemmas_do_not_import_spacy():
    program = (
        "import sys; from framesem_allennlp.text.alignment import Record, segment, to_sentences;"
        "to_sentences(segment(Record('We ate lunch. it was cold')));"
        "print('spacy' in sys.modules)"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root).strip() == b"False"


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.data())
def test_any_annotation_comes_back_on_the_same_text_and_output_is_valid_input(data):
    parts = ["We", "can’t", "go", ".", "!", '"', "(", ")", " ", "  ", "\n\n", "😀", "e\u0308", "-"]
    text = "A" + "".join(data.draw(st.lists(st.sampled_from(parts), max_size=25)))
    spans = st.tuples(st.integers(0, len(text)), st.integers(0, len(text))).map(sorted).map(tuple)
    pairs = data.draw(st.lists(st.tuples(spans, spans), max_size=6))
    pairs = [pair for pair in pairs if all(text[slice(*span)].strip() for span in pair)]
    record = segment(Record(text, frames=tuple(frame(one, argument=(two,)) for one, two in pairs)))
    result = with_frames(record, to_sentences(record))
    assert result.tokens == tuple(text[start:end] for start, end in result.token_spans)
    for (target, argument), each in zip(pairs, result.frames, strict=True):
        assert each.text == text[slice(*each.target[0])] == text[slice(*target)].strip()
        assert each.arguments[0].text == text[slice(*argument)].strip()
    assert with_frames(segment(result), to_sentences(result)) == result
