import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats import records
from framesem_allennlp.formats.tables import Table

CLEAN = 'id,text,note\n1,"Zoë said, ""go"".",a\n2,"We left.\nThen we ate.",b\n'
EXPECTED = [
    Record('Zoë said, "go".', extra={"id": "1", "note": "a"}),
    Record("We left.\nThen we ate.", extra={"id": "2", "note": "b"}),
]
SEMICOLONS = 'id;text;note\n1;"Zoë said, ""go"".";a\n2;"We left.\nThen we ate.";b\n'


def read(content, **options):
    content = content if isinstance(content, bytes) else content.encode()
    return list(Table(io.BytesIO(content), "table.csv", **options))


def texts(content, **options):
    return [
        item.text if isinstance(item, Record) else item.line for item in read(content, **options)
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        '"sep=,"\n' + CLEAN,
        "Survey answers,,\n,,\n" + CLEAN,
        "Survey, spring, all groups\n\n" + SEMICOLONS,
        "\n\n" + CLEAN.replace(",a\n", ",a\n\n,,\n") + ",,\n\n",
        CLEAN.replace("id,text,note", "ID, Text ,note "),
        CLEAN.replace("id,text,note", '"id","text","note"'),
        CLEAN.replace("text", "sentence"),
        CLEAN.replace("note\n", "note,,\n").replace(",a\n", ",a,,\n"),
        CLEAN.replace(",a\n", ",a,,\n"),
        CLEAN.replace(",a\n", ",a\nid,text,note\n"),
        'id, text, note\n1, "Zoë said, ""go"".", a\n2, "We left.\nThen we ate.", b\n',
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(content):
    assert read(content) == EXPECTED


def test_records_know_their_first_line():
    assert [record.line for record in read("Title\n" + CLEAN + "3,Hm.,c\n")] == [3, 4, 6]


def test_the_column_is_found_whatever_its_case_and_spaces():
    assert read("Review Text,text\nGood.,x\n", column="review_text") == [
        Record("Good.", extra={"input_text": "x"})
    ]


def test_columns_named_like_our_keys_or_twice_are_all_kept():
    (record,) = read("frames,text,error,note,note,,text,input_error\n1,Hm.,2,3,4,5,6,7\n")
    assert record.text == "Hm."
    assert record.extra == {
        "input_frames": "1",
        "input_error_2": "2",
        "note": "3",
        "note_2": "4",
        "column_6": "5",
        "input_text": "6",
        "input_error": "7",
    }


@pytest.mark.parametrize("key", sorted(records.RECORD_KEYS))
def test_no_column_is_taken_for_a_key_of_the_record(key):
    assert read(f"body,{key}\nHm.,x\n", column="body") == [
        Record("Hm.", extra={f"input_{key}": "x"})
    ]


def test_a_column_that_differs_from_a_parse_key_by_its_case_keeps_its_name():
    assert read("text,Phrases,DEPENDENCIES\nHm.,x,y\n") == [
        Record("Hm.", extra={"Phrases": "x", "DEPENDENCIES": "y"})
    ]


def test_a_missing_column_lists_the_header():
    with pytest.raises(CorpusError, match=r"no column named 'text'.*'id', 'texts'.*--column"):
        read("Title\nid;texts\n1;Hm.\n")


def test_a_data_row_that_says_text_is_not_the_header():
    with pytest.raises(CorpusError, match="'id', 'kind', 'body'"):
        read("id,kind,body\n1,text,Hm.\n2,text,We left.\n")


def test_an_empty_file_is_an_error():
    with pytest.raises(CorpusError, match=r"table\.csv is empty"):
        read("\n")


def test_mixed_old_mac_line_ends_are_named():
    with pytest.raises(CorpusError, match="carriage returns"):
        read('id,text\r1,"We left.\nWe ate."\r2,Hm.\r')


def test_ragged_rows():
    long, short, no_text, empty = read("id,text,note\n1,Well, we left.,a\n2,Hm.\n3\n4,,d\n")
    assert (long.line, long.extra) == (2, {"id": "1"})
    assert "4 cells, but the header has 3" in long.error
    assert short == Record("Hm.", extra={"id": "2", "note": ""})
    assert (no_text.line, no_text.extra["id"]) == (4, "3")
    assert empty.text == ""


@pytest.mark.parametrize("last", ["We ate.", '"We ate."'])
def test_an_unclosed_quote_costs_only_its_row(last):
    content = f'id,text\n1,"Hm.\n2,We left.\n3,{last}\n'
    assert texts(content) == [2, "We left.", "We ate."]
    assert "not closed" in read(content)[0].error


def test_two_stray_quotes_that_join_rows_get_a_warning(caplog):
    assert len(read('id,text\n1,"Hm.\n2,We left.\n3,It is 6"\n')) == 1
    assert "lines 2 to 4" in caplog.text


def test_tsv_may_have_bare_quotes():
    lines = ['"Go," she said.', '"Hm.', "We left.", 'It is 6"', 'A "b" c']
    content = "id\ttext\n" + "".join(f"{n}\t{line}\n" for n, line in enumerate(lines))
    assert texts(content, delimiter="\t") == lines
    assert texts('text\tsize\n"Hm.\t6"\n', delimiter="\t") == ['"Hm.']


def test_one_column_may_have_bare_commas():
    assert texts('text\nWell, we left.\n"Yes, we did."\n') == ["Well, we left.", "Yes, we did."]


def test_a_line_in_another_encoding_costs_only_its_row():
    failure, record = read("id,text\n1,Zoë\n2,Hm.\n".encode("cp1252"))
    assert (failure.line, record.text) == (2, "Hm.")
    assert "UTF-8" in failure.error


def test_the_limit_on_a_text():
    fits, failure, last = read(f"id,text\n1,{'a' * 1_000_000}\n2,{'a' * 1_000_001}\n3,Hm.\n")
    assert (len(fits.text), last.text) == (1_000_000, "Hm.")
    assert (failure.extra, "1,000,000" in failure.error) == ({"id": "2"}, True)


def test_the_limit_on_a_row():
    half = "a" * 9 * 2**20
    items = read(f'id,text\n1,{half}{half}\n2,"{half}\n{half}"\n3,Hm.\n')
    assert all(isinstance(item, Failure) and "16 MB" in item.error for item in items[:2])
    assert items[-1].text == "Hm."


CELLS = st.text('ab ,;"\n', max_size=6)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(rows, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows(
        [("id", "text", "note"), *((n, *row) for n, row in enumerate(rows))]
    )
    assert [(record.text, record.extra["note"]) for record in read(written.getvalue())] == rows


@pytest.mark.parametrize("cell", ["Zoë\nleft,\nearly", "We\nsaw, Zoë\nleave", "We\nsaw\nZoë"])
def test_a_bad_byte_in_a_cell_of_several_lines_costs_one_row(cell):
    failure, record = read(f'id,text\n1,"{cell}"\n2,Hm.\n'.encode("cp1252"))
    assert (failure.line, failure.extra, record.text) == (2, {"id": "1"}, "Hm.")
    assert "--encoding" in failure.error


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Well, hm.\n2,We left.\n3,We ate.\n4,It is 12"\n',
        'id,text\n1,"Hm.\n2,It is 12"\n',
        'text\n"Hm.\nWe left.\nIt is 12"\n',
    ],
)
def test_an_inch_mark_that_closes_a_stray_quote_gets_the_warning(content, caplog):
    assert len(read(content)) == 1
    assert "quotes join lines 2 to" in caplog.text


def test_a_cell_of_several_lines_gets_no_warning(caplog):
    assert len(read('id,text\n1,"Dear Bob,\nWell, we left.\n\nAda"\n')) == 1
    assert not caplog.text
