import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Argument, Record
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.files.lines import MAX_LINE_BYTES, open_input, read_lines
from framesem_allennlp.formats.jsonl import read_records, record_from_line, record_to_line
from framesem_allennlp.formats.records import record_from_json

TEXT = "We left."


def lines(content):
    return [line for _, line in read_lines(io.BytesIO(content), "in.txt")]


def framed(**fields):
    return {"text": TEXT, "frames": [{"target": [[3, 7]], **fields}]}


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_everything_in_a_record_is_kept():
    argument = {"role": "Theme", "spans": [[0, 2]], "text": "We", "core": True, "score": 1, "a": 1}
    frame = {"frame": "Departing", "lexical_unit": "leave.v", "text": "left", "score": 0.5, "b": []}
    value = {
        **framed(**frame, outside_lexicon=True, arguments=[argument]),
        "id": 2**70,
        "sentence": 3,
        "error": "the user's own",
        "line": 9,
        "meta": {"deep": nested(90), "none": None},
        "sentences": [[0, 8]],
        "tokens": ["We", "left", "."],
        "token_spans": [[0, 2], [3, 7], [7, 8]],
        "pos_tags": ["PRP", "VBD", "."],
    }
    assert json.loads(record_to_line(record_from_line(json.dumps(value), 1))) == value


def test_what_is_not_given_differs_from_what_is_empty():
    assert record_from_json({"sentence": TEXT, "frames": None}) == Record(TEXT)
    assert record_from_json({"text": "", "frames": []}) == Record("", frames=())


@pytest.mark.parametrize(
    "value",
    [
        {"tokens": ["😀", "a", "a"]},
        {"text": None, "tokens": ("😀", "a", "a")},
        {"text": "😀 a a", "tokens": ["😀", "a", "a"]},
        {"text": "😀 a a", "token_spans": [[0, 1], [2, 3], [4, 5]]},
    ],
)
def test_tokens_and_their_spans_complete_each_other(value):
    expected = Record("😀 a a", tokens=("😀", "a", "a"), token_spans=((0, 1), (2, 3), (4, 5)))
    assert record_from_json(value) == expected


def test_a_role_listed_twice_is_merged():
    arguments = [{"role": "Theme", "spans": [span]} for span in ([0, 2], [7, 8], [0, 2])]
    [frame] = record_from_json(framed(arguments=arguments)).frames
    assert frame.arguments == (Argument("Theme", ((0, 2), (7, 8), (0, 2)), "We . We"),)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"text": None}, "text must be a string, not null"),
        ({"text": 7}, "text must be a string, not 7"),
        ({"Text": TEXT}, "needs 'text' or 'tokens'. Its keys are: 'id', 'Text'"),
        ({"text": "a" * 1_000_001}, "1,000,001 characters"),
        ({"tokens": ["a" * 500_000] * 2}, "1,000,001 characters"),
        ({"text": "a\ud83d"}, "surrogate"),
        ({"text": TEXT, "\ud83d": 1}, "surrogate"),
        ({"text": TEXT, "meta": {"a": [float("nan")]}}, "'meta' holds NaN"),
        ({"text": TEXT, "meta": nested(100)}, "nested more than 100"),
        ({"tokens": "We left"}, "tokens must be a list"),
        ({"tokens": ["We", ""]}, "tokens[1] is empty"),
        ({"text": TEXT, "tokens": ["We", "t."]}, "tokens[1] is 't.'"),
        ({"text": TEXT, "tokens": ["We", "left"]}, "after the last token"),
        ({"text": TEXT, "tokens": ["We"], "token_spans": []}, "1 tokens and 0 token_spans"),
        ({"text": TEXT, "tokens": ["We"], "token_spans": [[0, 1]]}, "[0, 1] is 'W'"),
        ({"text": TEXT, "sentences": [[3, 8], [0, 2]]}, "in order"),
        ({"tokens": ["We", "left"], "sentences": [[0, 2]]}, "tokens[1], at [3, 7], is not inside"),
        ({"tokens": ["We"], "pos_tags": []}, "0 pos_tags and 1 tokens"),
        ({"text": TEXT, "frames": {}}, "frames must be a list"),
        ({"text": TEXT, "frames": ["Giving"]}, "frames[0] must be an object"),
        (framed(target=[]), "frames[0] needs 'target'"),
        (framed(target=[3, 7]), "target[0] must be a span"),
        (framed(target=[[False, True]]), "not [false, true]"),
        (framed(target=[[3.0, 7]]), "whole numbers"),
        (framed(target=[[3, 40]]), "[3, 40] is outside the text, which has 8 characters"),
        (framed(target=[[-1, 2]]), "outside the text"),
        (framed(target=[[3, 3]]), "is empty"),
        (framed(target=[[7, 3]]), "is reversed"),
        (framed(frame=3), "frames[0].frame must be a string"),
        (framed(score=float("inf")), "score must be a finite number"),
        (framed(arguments=[{"spans": [[0, 2]]}]), "frames[0].arguments[0] needs a 'role'"),
        (framed(arguments=[{"role": "A", "spans": [[0, 2]], "core": 1}]), "true or false"),
    ],
)
def test_a_bad_record_keeps_its_id_and_stays_a_failure(value, message):
    failure = record_from_line(json.dumps({"id": 7, **value}), 4)
    assert message in failure.error
    assert (failure.extra["id"], failure.line) == (7, 4)
    assert record_from_line(record_to_line(failure).encode().decode(), 1) == failure


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a', "not JSON"),
        ("12", "must be an object"),
        ('{"text": "a", "text": "b"}', "'text' twice"),
        ('{"text": "a", "id": 1e999}', "infinite"),
        pytest.param("[" * 200_000, "nested more than 100", id="deep"),
        pytest.param("1" * 5000, "too many digits", id="digits"),
    ],
)
def test_a_bad_line_does_not_stop_the_run(line, message):
    content = f'\n{line}\n \n{{"text": "{TEXT}"}}'.encode()
    failure, record = read_records(io.BytesIO(content), "in.jsonl")
    assert message in failure.error
    assert (failure.line, record, record.line) == (2, Record(TEXT), 4)


def test_python_values_that_json_cannot_hold_are_refused():
    with pytest.raises(RecordError, match="'id' holds a Python set"):
        record_from_json({"text": TEXT, "id": {1}})


KEYS = st.sampled_from(
    ["text", "sentence", "tokens", "token_spans", "sentences", "frames", "target", "error", "line"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.floats() | st.text("a \u2028\x85\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_output_is_valid_input(value):
    line = record_to_line(record_from_line(json.dumps(value), 1))
    assert line.splitlines() == [line]
    [again] = read_records(io.BytesIO(line.encode()), "out.jsonl")
    assert record_to_line(again) == line


@pytest.mark.parametrize(
    "content", [b"a\n\nb\n", b"a\n\nb", b"\xef\xbb\xbfa\r\n\r\nb\r\n", b"a\r\rb\r"]
)
def test_line_ends(content):
    assert lines(content) == ["a", "", "b"]


def test_only_line_feeds_split_a_file_that_has_them():
    line = "a\u2028b\x0cc\x85d\re"
    assert lines(f"{line}\n{line}".encode()) == [line, line]


def test_other_encodings_are_named():
    failure, good = lines(b"Zo\xeb\nZo\xc3\xab")
    assert (failure.line, good) == (1, "Zoë")
    assert failure.error.startswith("The byte 0xeb is not UTF-8") and "--encoding" in failure.error
    assert "NUL" in lines("a".encode("utf-16-le"))[0].error
    with pytest.raises(CorpusError, match=r"in\.txt is UTF-16"):
        lines("a\nb".encode("utf-16"))


@pytest.mark.parametrize("excess", [1, 2, 3, 100_000])
def test_the_line_limit(excess):
    longest = b"a" * MAX_LINE_BYTES
    kept, failure, last = lines(longest + b"\r\n" + longest + b"a" * excess + b"\nb")
    assert (len(kept), failure.line, last) == (MAX_LINE_BYTES, 2, "b")
    assert "16 MB" in failure.error


@pytest.mark.parametrize("content", [b"plain text", gzip.compress(b"a\n" * 99, mtime=0)[:-9]])
def test_a_damaged_archive_is_named(tmp_path, content):
    (tmp_path / "in.gz").write_bytes(content)
    with (
        pytest.raises(CorpusError, match=r"Cannot read in\.gz"),
        open_input(tmp_path / "in.gz") as stream,
    ):
        list(read_lines(stream, "in.gz"))


@pytest.mark.parametrize(("name", "message"), [("absent", "does not exist"), ("", "is a folder")])
def test_a_path_that_is_no_file(tmp_path, name, message):
    with pytest.raises(CorpusError, match=message), open_input(tmp_path / name):
        pass


def test_each_short_sentence_of_a_held_out_document_is_held_out(tmp_path):
    from framesem_allennlp.corpora.held_out import HeldOut

    (tmp_path / "dev.jsonl").write_text('{"text": "Nora left early. Bob sold the boat."}')

    held_out = HeldOut.of([str(tmp_path / "dev.jsonl")])

    assert "Bob sold the boat ." in held_out and "Bob left." not in held_out


def test_no_token_spans_for_a_text_with_words_is_an_error():
    from framesem_allennlp.formats.records import record_or_failure

    assert "token_spans is empty" in record_or_failure({"text": "We", "token_spans": []}).error


@pytest.mark.parametrize("value", [True, False, None, 1, "slang", {"by": "Ada"}])
def test_a_users_own_key_unlisted_sense_comes_back_as_it_was(value):
    given = {"text": "We left.", "frames": [{"target": [[3, 7]], "unlisted_sense": value}]}

    (frame,) = record_from_json(given).frames

    assert frame.to_json()["unlisted_sense"] == value
    assert frame.unlisted_sense is (value is True)
