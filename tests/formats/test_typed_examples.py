"""Training records that a person can type: words in place of offsets, and the corrected table."""

import csv
import io

import pytest

from framesem_allennlp.annotations import Failure
from framesem_allennlp.cli.main import main
from framesem_allennlp.display.spreadsheet import write_parses
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.formats.records import record_from_json


def typed(text, target, frame="Giving", **arguments):
    roles = [{"role": role, "text": words} for role, words in arguments.items()]
    return {"text": text, "frames": [{"frame": frame, "text": target, "arguments": roles}]}


@pytest.mark.parametrize(
    ("text", "words", "spans"),
    [
        ("Then he left the hen.", "he", [(5, 7)]),
        ("The dog saw the cat.", "the", [(12, 15)]),
        ("Nora left.", "nora", [(0, 4)]),
        ("It is Bob’s  old hat.", " Bob's old ", [(6, 16)]),
        ("She gave her her coat.", "gave [her]", [(9, 12)]),
        ("She gave her her coat.", "[her] coat", [(13, 16)]),
        ("He gave the plan up.", "gave up", [(3, 7), (17, 19)]),
        ("He gave the plan up.", "gave … up", [(3, 7), (17, 19)]),
        ("He gave the plan up.", "[gave] the plan [up]", [(3, 7), (17, 19)]),
        ("See [1] and 1.", "[1]", [(4, 7)]),
        ("Wait... what?", "Wait... what", [(0, 12)]),
        ("我们买了书", "买", [(2, 3)]),
    ],
)
def test_words_stand_for_spans(text, words, spans):
    (frame,) = record_from_json(typed(text, words)).frames

    assert frame.target == tuple(spans)


def test_an_argument_is_looked_for_in_its_targets_sentence():
    (frame,) = record_from_json(typed("Nora left. Then Nora gave it.", "gave", Donor="Nora")).frames

    assert frame.arguments[0].spans == ((16, 20),)


def test_spans_win_over_text_and_a_target_may_be_its_words():
    frames = [{"target": [[0, 2]], "text": "left"}, {"target": "left"}]

    record = record_from_json({"text": "We left.", "frames": frames})

    assert [frame.target for frame in record.frames] == [((0, 2),), ((3, 7),)]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (typed("Nora handed it.", "hand"), r"frames\[0\].text, 'hand', is not in the text"),
        (typed("Nora handed it.", " "), "is not in the text"),
        (typed("Nora handed it.", 3), "must be a string"),
        (typed("Go to bed to rest.", "to"), r"more than once.*'bed \[to\] rest.'"),
        (typed("We gave the old hat.", "gave", Theme="the hat"), r"arguments\[0\].text.*not in"),
    ],
)
def test_words_that_are_missing_or_ambiguous_are_refused(record, message):
    with pytest.raises(RecordError, match=message):
        record_from_json(record)


FIRST = "Nora handed the ladder to Bob."
SECOND = "=Omar gave 007 up, and Omar left."
TEXT = f"{FIRST} {SECOND} Oh."


@pytest.fixture
def rows():
    """The table that `parse` writes for a record of three sentences, and for an error."""
    frames = [
        *typed(TEXT, "handed", Donor="Nora", Theme="the ladder", Recipient="to Bob")["frames"],
        *typed(TEXT, "gave up", "Activity_stop", Agent="=Omar", Activity="007")["frames"],
        *typed(TEXT, "left", "Departing", Theme="and [Omar]")["frames"],
    ]
    frames[0]["lexical_unit"] = "hand.v"
    sentences = [[0, 30], [31, 64], [65, 68]]
    fields = {"id": "a", "frame": "mine", "text": TEXT, "sentences": sentences, "frames": frames}
    written = io.StringIO()
    write_parses([record_from_json(fields), Failure("Bad.", 2)], written)
    return list(csv.DictReader(io.StringIO(written.getvalue())))


@pytest.fixture
def read(tmp_path):
    def save_and_read(rows, delimiter=",", encoding="utf-8-sig"):
        path = tmp_path / "frames.csv"
        with path.open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)
        return list(read_corpus(path, encoding=encoding))

    return save_and_read


def labels(records):
    return {
        (record.text, frame.target): (frame.frame, {x.role: x.spans for x in frame.arguments})
        for record in records
        for frame in record.frames
    }


HANDED = FIRST, ((5, 11),)
GIVING = {"Donor": ((0, 4),), "Theme": ((12, 22),), "Recipient": ((23, 29),)}
UNEDITED = {
    HANDED: ("Giving", GIVING),
    (SECOND, ((6, 10), (15, 17))): ("Activity_stop", {"Agent": ((0, 5),), "Activity": ((11, 14),)}),
    (SECOND, ((28, 32),)): ("Departing", {"Theme": ((23, 27),)}),
}


def test_the_table_that_parse_writes_is_read_back_by_sentence(rows, read):
    records = read(rows)

    assert labels(records) == UNEDITED
    assert [(x.line, x.extra, len(x.frames)) for x in records] == [
        (2, {"id": "a"}, 1),
        (5, {"id": "a"}, 2),
        (8, {"id": "a"}, 0),
    ]


def test_what_a_spreadsheet_does_to_it_changes_nothing(rows, read):
    rows[4]["argument"] = "7"
    by_role = sorted(rows, key=lambda row: row["role"])

    assert labels(read(by_role, delimiter=";", encoding="cp1252")) == UNEDITED


def test_edited_words_win_over_stale_offsets(rows, read):
    rows[2] |= {"role": "Goal", "argument": "Bob"}
    rows[3]["argument"] = "Omar"
    rows[5]["target"] = "and"
    del rows[1]

    found = labels(read(rows))

    assert found[HANDED] == ("Giving", {"Donor": ((0, 4),), "Goal": ((26, 29),)})
    assert found[SECOND, ((6, 10), (15, 17))][1]["Agent"] == ((1, 5),)
    assert found[SECOND, ((19, 22),)] == ("Departing", {"Theme": ((23, 27),)})


def test_added_rows_may_be_copies_or_nearly_empty(rows, read):
    empty = dict.fromkeys(rows[0], "")
    rows[1] = empty | {"role": "Theme", "argument": "the ladder"}
    rows.append(rows[0] | {"frame": "Gizmo", "target": "ladder", "role": "", "argument": ""})
    rows.append(empty | {"text": "We ate.", "frame": "Ingestion", "target": "ate"})

    records = read(rows)

    assert labels(records) == UNEDITED | {
        (FIRST, ((16, 22),)): ("Gizmo", {}),
        ("We ate.", ((3, 6),)): ("Ingestion", {}),
    }
    assert [frame.lexical_unit for frame in records[0].frames] == ["hand.v", None]


def test_none_in_one_row_or_an_emptied_frame_says_that_the_word_evokes_nothing(rows, read):
    rows[1]["frame"] = "None"
    rows[5] |= {"frame": "", "role": "", "argument": ""}

    found = labels(read(rows))

    assert found[HANDED] == found[SECOND, ((28, 32),)] == ("none", {})


@pytest.mark.parametrize(
    ("number", "change", "message"),
    [
        (1, {"frame": "Sending"}, "line 3: .*Sending here, and Giving on line 2"),
        (1, {"argument": "the lader"}, "line 3: The Theme, 'the lader', is not in the text"),
        (1, {"argument": ""}, "line 3: Give both a `role` and its `argument`"),
        (5, {"frame": ""}, "line 7: .*has arguments but no frame"),
        (6, {"frame": "Statement"}, "line 8: The row needs a `target`"),
        (4, {"argument": "Omar"}, "line 6: .*more than once"),
        (0, {"text": ""}, "line 2: The row needs its sentence"),
    ],
)
def test_a_mistake_is_named_with_its_line(rows, read, number, change, message):
    rows[number] |= change

    with pytest.raises(CorpusError, match=message):
        read(rows)


def test_a_table_of_plain_texts_is_no_corpus(read):
    with pytest.raises(CorpusError, match="no column named 'frame'"):
        read([{"text": "We left.", "rating": "4"}])


def test_convert_and_score_take_a_typed_table(root, tmp_path, capsys):
    table, parses = tmp_path / "gold.csv", tmp_path / "parses.jsonl"
    table.write_text(f"Text,Frame,Target\n{FIRST},Giving,handed\n{FIRST},none,ladder\n")
    assert main(["convert", str(table), "--to", "jsonl"]) == 0
    parses.write_text(capsys.readouterr().out.replace('"none"', '"Motion"'))

    lexicon = str(root / "fixtures/framenet")
    assert main(["score", str(table), str(parses), "--framenet", lexicon, "--json"]) == 0

    assert '"targets_precision": 0.5' in capsys.readouterr().out
