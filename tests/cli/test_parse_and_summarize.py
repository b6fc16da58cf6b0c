import csv
import gzip
import io
import json
import re
import sys
from dataclasses import replace

import pytest

import framesem_allennlp
from framesem_allennlp.annotations import Argument, Failure, Frame
from framesem_allennlp.cli import progress
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.lexicon import FrameEntry, Lexicon

NORA = "Nora handed the ladder to Bob."


class FakeParser:
    """Finds two verbs, and calls the first word their Agent."""

    lexicon = Lexicon("toy", [FrameEntry("Giving", ()), FrameEntry("Departing", ())])

    def __init__(self):
        self.loaded = []
        self.keep = self.listed_only = None

    def load(self, model, *, listed_only, **_):
        self.listed_only = listed_only
        self.loaded.append(model)
        return self

    def annotate(self, items, *, keep, wanted, **_):
        self.keep = keep
        for item in items:
            if isinstance(item, Failure) or item.frames is not None:
                yield item
                continue
            agent = Argument("Agent", ((0, item.text.find(" ")),), score=0.7)
            frames = [
                Frame((match.span(),), name, arguments=(agent,), score=score)
                for word, name, score in [("handed", "Giving", 0.9), ("left", "Departing", 0.6)]
                for match in re.finditer(word, item.text)
            ]
            yield wanted.apply(replace(item, frames=tuple(frames)), self.lexicon)


@pytest.fixture
def parser(monkeypatch):
    fake = FakeParser()
    monkeypatch.setattr(framesem_allennlp, "load", fake.load, raising=False)
    return fake


@pytest.fixture
def framesem(parser, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        piped = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode())))
        monkeypatch.setattr(sys, "stdin", piped)
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_text_is_parsed_with_the_default_model(framesem, parser):
    status, output, errors = framesem("parse", "--text", NORA)
    (record,) = records(output)
    assert (status, errors, set(record)) == (0, "", {"text", "frames"})
    assert (parser.loaded, parser.keep) == (["fast"], "frames")


def test_the_model_and_keep_reach_the_parser(framesem, parser):
    framesem("parse", "--text", NORA, "--model", "mine.tar.gz", "--keep", "targets")
    assert (parser.loaded, parser.keep) == (["mine.tar.gz"], "targets")


def test_listed_only_reaches_the_parser(framesem, parser):
    framesem("parse", "--text", NORA)
    assert not parser.listed_only
    framesem("parse", "--text", NORA, "--listed-only")
    assert parser.listed_only


def test_a_terminal_gets_the_text_view(framesem, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert framesem("parse", "--text", NORA)[1].startswith(f"{NORA}\n  Giving  handed")


@pytest.mark.parametrize("content", ["Hm.\n\nWe left.\n", "\ufeffHm.\r\n\r\nWe left."])
def test_output_stays_aligned_with_lines_of_text(framesem, content):
    _, output, _ = framesem("parse", stdin=content)
    assert [record["text"] for record in records(output)] == ["Hm.", "", "We left."]


def test_bad_lines_give_error_records_and_status_1(framesem, tmp_path):
    lines = '{"id": 1, "text": null}\n7\n{"id": 3,\n\n{"id": 4, "text": "We left."}\n'
    (tmp_path / "in.jsonl").write_text(lines)
    status, output, errors = framesem("parse", "in.jsonl")
    assert [(r["id"], r.get("line")) for r in records(output)] == [
        (1, 1),
        (None, 2),
        (None, 3),
        (4, None),
    ]
    assert status == 1
    assert "3 of 4 lines failed" in errors


def test_piped_jsonl_is_not_taken_for_prose(framesem):
    line = json.dumps({"text": NORA})
    status, output, errors = framesem("parse", stdin=line)
    assert (status, output, "--input-format jsonl" in errors) == (2, "", True)
    for name, text in [("jsonl", NORA), ("text", line)]:
        assert records(framesem("parse", "--input-format", name, stdin=line)[1])[0]["text"] == text


def test_a_piped_table_gets_a_hint_and_empty_input_a_warning(framesem):
    assert "--input-format csv" in framesem("parse", stdin="id,text\n1,Hm.\n")[2]
    assert "holds no text" in framesem("parse")[2]


@pytest.mark.parametrize("name", ["jsonl", "text", "html", "csv", "tsv"])
def test_other_columns_are_kept_in_every_format(framesem, name):
    table = "Body;frames;role;role\nWe left.;alpha;beta;gamma\n"
    status, output, _ = framesem("parse", "--column", "body", "--format", name, stdin=table)
    assert status == 0
    assert all(word in output for word in ("Departing", "alpha", "beta", "gamma"))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("out.HTML", "<!DOCTYPE html>"),
        ("out.csv", "\ufeffrecord,"),
        ("out.tsv", "\ufeffrecord\t"),
        ("out.txt", NORA),
        ("out", "{"),
    ],
)
def test_the_suffix_chooses_the_format(framesem, tmp_path, name, start):
    assert framesem("parse", "--text", NORA, "-o", name) == (0, "", "")
    assert (tmp_path / name).read_text("utf-8").startswith(start)


def test_compressed_output_is_valid_input(framesem, tmp_path):
    framesem("parse", "--text", NORA, "-o", "out.jsonl.gz")
    content = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode()
    assert framesem("parse", "out.jsonl.gz")[1].count("Giving") == content.count("Giving") == 1


def test_a_full_text_file_is_read_as_a_corpus(framesem, tmp_path):
    (tmp_path / "story.xml").write_text(
        '<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu"><sentence ID="1">'
        '<text>Hm</text><annotationSet ID="1"><layer name="PENN" rank="1">'
        '<label start="0" end="1" name="UH"/></layer></annotationSet>'
        "</sentence></fullTextAnnotation>"
    )
    status, output, errors = framesem("parse", "story.xml")
    assert (status, records(output)[0]["tokens"]) == (0, ["Hm"])
    assert "story.xml" in errors


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--frames", "Departing"], [("Departing", 1)]),
        (["--frames", "Departing, Giving"], [("Giving", 1), ("Departing", 1)]),
        (["--exclude-frames", "Departing+"], [("Giving", 1)]),
        (["--min-score", "0.7"], [("Giving", 1)]),
        (["--min-score", "0.8"], [("Giving", 0)]),
    ],
)
def test_filters(framesem, options, expected):
    (record,) = records(framesem("parse", "--text", "We handed it in and left.", *options)[1])
    assert [(frame["frame"], len(frame["arguments"])) for frame in record["frames"]] == expected


def test_a_given_frame_passes_any_score(framesem):
    line = json.dumps({"text": NORA, "frames": [{"frame": "Giving", "target": [[5, 11]]}]})
    assert "Giving" in framesem("parse", "--input-format=jsonl", "--min-score=1", stdin=line)[1]


def test_an_unknown_frame_gets_the_nearest_names(framesem):
    status, _, errors = framesem("parse", "--text", NORA, "--frames", "givng")
    assert (status, "Did you mean 'Giving'" in errors) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        (["missing.txt"], b"", "missing.txt does not exist"),
        (["~$report.csv"], b"", "does not exist"),
        ([NORA], b"", "--text"),
        (["in.csv", "other.txt"], b"", "other.txt does not exist"),
        (["in.csv", "--split", "files"], b"", "--split is for"),
        (["in.csv", "--encoding", "base64"], b"", "not an encoding"),
        (["in.csv", "--text", "Hm."], b"", "not both"),
        (["in.csv", "--min-score", "80"], b"", "from 0 to 1"),
        (["in.csv", "--min-score", "nan"], b"", "from 0 to 1"),
        (["in.csv", "--input-format=jsonl", "--column=a"], b"", "--column is for"),
        (["in.csv", "-o", "out.xlsx"], b"text\nHm.", "does not write .xlsx"),
        (["in.csv", "-o", "no/out.csv"], b"text\nHm.", "no folder no"),
        (["in.csv", "-o", "in.csv"], b"text\nHm.", "same file"),
        (["in.csv"], b"body\nHm.", "no column named 'text'"),
        (["in.csv"], b"PK\x03\x04", "Excel or Word"),
        (["in.csv"], b"%PDF-1.7", "PDF"),
        (["in.csv"], "text\nHm.".encode("utf-16"), "UTF-16"),
        (["in.csv"], "text\nHm.".encode("utf-16-be"), "UTF-16"),
    ],
)
def test_mistakes_are_reported_before_the_model_loads(
    framesem, parser, tmp_path, arguments, content, cause
):
    (tmp_path / "in.csv").write_bytes(content)
    status, output, errors = framesem("parse", *arguments)
    assert (status, output, parser.loaded) == (2, "", [])
    assert cause in errors
    assert (tmp_path / "in.csv").read_bytes() == content


def test_an_earlier_page_survives_a_model_that_cannot_parse(framesem, parser, tmp_path):
    def fail(items, **options):
        raise ArchiveError("The archive is damaged.")

    parser.annotate = fail
    (tmp_path / "out.html").write_text("earlier")
    assert framesem("parse", "--text", NORA, "-o", "out.html")[0] == 2
    assert (tmp_path / "out.html").read_text() == "earlier"


def test_jsonl_escapes_what_would_drive_a_terminal(framesem):
    _, output, _ = framesem("parse", "--text", "a\x1b\x9b\u202eb")
    assert output.isascii()
    assert records(output)[0]["text"] == "a\x1b\x9b\u202eb"


def test_progress_shows_only_on_a_terminal(framesem, monkeypatch, tmp_path):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    (tmp_path / "in.txt").write_text("We left.\n")
    assert framesem("parse", "in.txt")[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "%|" in framesem("parse", "in.txt")[2]
    assert "texts/s" in framesem("parse", stdin="We left.")[2]


@pytest.fixture
def parses(framesem):
    return framesem("parse", stdin=f"{NORA}\nWe left.\nWe left and left.\nAda left.\n\0\n")[1]


def test_summarize_counts_frames_fillers_and_errors(framesem, parses):
    status, output, _ = framesem("summarize", "--top", "1", stdin=parses)
    assert status == 0
    assert output.splitlines() == [
        "5 frames of 2 kinds in 4 texts. Showing the top 1. Passed over 1 error record.",
        "",
        "Departing  4  " + "■" * 30,
        "",
        "Departing  4 times in 3 texts",
        "  (evoked by)  4  left (4)",
        "  Agent        4  We (3), Ada (1)",
    ]


def test_summarize_draws_a_chart(framesem, parses, tmp_path):
    _, _, errors = framesem("summarize", "-o", "out.html", stdin=parses)
    page = (tmp_path / "out.html").read_text("utf-8")
    assert re.findall(r'class="bar" style="width:([\d.]+)%', page) == ["100.0", "25.0"]
    assert "Error records passed over: 1" in errors


def test_summarize_filters_and_writes_a_sheet(framesem, parses, tmp_path):
    framesem("summarize", "--min-score", "0.65", "-o", "out.csv", stdin=parses)
    _, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert rows == [["Giving", "1", "1", "Agent", "1", "Nora", "1"]]
    _, output, errors = framesem("summarize", "--frames", "Giving,departing", stdin=parses)
    assert ("Departing" in output, "Did you mean 'Departing'" in errors) == (False, True)


def test_summarize_reports_a_damaged_line(framesem, parses):
    status, output, errors = framesem("summarize", stdin=parses + '{"text": "We')
    assert (status, output.startswith("5 frames"), "line 6" in errors) == (1, True, True)


@pytest.mark.parametrize("content", ["", "We left.\n", '{"text": "We left."}\n'])
def test_summarize_refuses_what_holds_no_parses(framesem, content):
    status, output, errors = framesem("summarize", stdin=content)
    assert (status, output, "holds no parses" in errors) == (2, "", True)
