"""`framesem parse` on folders, several files and slow pipes, and what `--resume` refuses."""

import csv
import json
import os
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from threading import Event, Thread

import pytest

import framesem_allennlp
from framesem_allennlp.cli.main import main
from framesem_allennlp.cli.resuming import claim
from framesem_allennlp.serving import cluster

NORA = "Nora handed the ladder to Bob."
PARSE = ("parse", "in", "-o", "out.jsonl")


@pytest.fixture
def framesem(fast, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(framesem_allennlp, "load", lambda *_, **__: fast)
    write({"in/a.txt": f"{NORA}\n\nWe left.\n", "in/sub/Zoë.md": "We *ate*."})

    def run(*arguments, status=0):
        assert main(arguments) == status
        return capsys.readouterr().err

    return run


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")


def written(*keys, name="out.jsonl"):
    records = map(json.loads, Path(name).read_text("utf-8").splitlines())
    return [tuple(record.get(key) for key in keys) for record in records]


def test_a_folders_files_are_records_and_bad_ones_are_error_records(framesem):
    write({"in/b.pdf": "Hm.", "in/c.png": "", "in/.d.txt": "Hm.", "in/~$e.docx": ""})
    write({"in/t.csv": "file,text\nmine,Go.\n"})
    Path("in/gone.txt").symlink_to("nowhere")

    messages = framesem(*PARSE, status=1)

    assert written("file", "text", "input_file") == [
        ("a.txt", f"{NORA}\n\nWe left.", None),
        ("b.pdf", None, None),
        ("gone.txt", None, None),
        ("sub/Zoë.md", "We ate.", None),
        ("t.csv", "Go.", "mine"),
    ]
    assert written("error")[2] == ("gone.txt is a link to a file that does not exist.",)
    assert "2 of 5 records failed" in messages and "1 of the files, such as in/c.png" in messages
    whole = Path("out.jsonl").read_bytes()
    Path("out.jsonl").write_bytes(whole[:-20])
    framesem(*PARSE, "--resume", status=1)
    assert Path("out.jsonl").read_bytes() == whole


def test_several_files_are_named_as_they_were_given(framesem):
    framesem("parse", "in/sub/Zoë.md", "in/a.txt", "--split", "paragraphs", "-o", "out.jsonl")
    assert written("file", "text") == [
        ("in/sub/Zoë.md", "We ate."),
        ("in/a.txt", NORA),
        ("in/a.txt", "We left."),
    ]


def test_an_output_in_the_folder_never_replaces_an_input(framesem):
    assert "same file" in framesem("parse", "in", "-o", "in/a.txt", status=2)
    for _ in range(2):
        framesem("parse", "in", "-o", "in/out.jsonl", "--resume")
    assert len(written("file", name="in/out.jsonl")) == 2


@pytest.mark.parametrize("name", ["sub/Zoë.md", "sub\\Zoe\u0308.md", "./in/sub/Zoë.md", "Zoë.md"])
def test_metadata_is_joined_and_what_has_no_partner_is_named(framesem, name):
    write({"in/outlets.csv": f"Outlet;File\nPost;{name}\nSun;lost.txt\n"})

    messages = framesem("parse", "in", "--metadata", "in/outlets.csv", "-o", "out.csv")

    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert {(row["file"], row["Outlet"]) for row in rows} == {("a.txt", ""), ("sub/Zoë.md", "Post")}
    assert "no row in in/outlets.csv: 1 (a.txt)" in messages and "file: 1 (lost.txt)" in messages


def test_a_row_that_fits_two_files_is_joined_to_neither(framesem):
    write({"in/other/Zoë.md": "Hm.", "m.csv": "file,outlet\nZoë.md,Post\n"})
    assert "no file: 1 (Zoë.md)" in framesem(*PARSE, "--metadata", "m.csv")
    assert written("outlet") == [(None,)] * 3


def test_metadata_is_joined_to_records_that_name_their_files(framesem):
    write({"t.csv": "file,text\na,Hm.\nb,Go.\n", "m.csv": "file,outlet\nb,Post\n"})
    assert "1 (a)" in framesem("parse", "t.csv", "--metadata", "m.csv", "-o", "out.jsonl")
    assert written("file", "outlet") == [("a", None), ("b", "Post")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [("name,x\na.txt,1\n", "joins by that column"), ("file,x\na.txt,1\na.txt,2\n", "line 3")],
)
def test_unfit_metadata_is_refused(framesem, table, cause):
    write({"m.csv": table})
    assert cause in framesem(*PARSE, "--metadata", "m.csv", status=2)


def test_blank_lines_are_no_texts(framesem):
    framesem("parse", "in/a.txt", "-o", "out.jsonl")
    framesem("convert", "out.jsonl", "--to", "html", "-o", "out.html")
    framesem("summarize", "out.jsonl", "-o", "summary.txt")
    page = Path("out.html").read_text("utf-8")
    assert len(written()) == 3 and "2 texts" in page and "Empty text" not in page
    assert "in 2 texts" in Path("summary.txt").read_text("utf-8")


@pytest.mark.parametrize("options", [["--resume"], []])
def test_a_second_run_on_one_output_is_refused(framesem, options):
    with claim(Path("out.jsonl")):
        assert "Another run is writing" in framesem(*PARSE, *options, status=2)
    framesem(*PARSE, *options)


def test_a_run_that_cannot_start_leaves_no_file(framesem):
    framesem(*PARSE, "--frames", "Unheard_of", status=2)
    assert os.listdir() == ["in"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--frames", "Giving,Departing", "--model", "accurate"], "with another --model"),
        (["--frames", "Giving,Departing", "--min-score", "0.5"], "without --min-score"),
        (["--frames", "Giving"], "with --frames Departing,Giving"),
    ],
)
def test_resuming_needs_the_same_model_and_options(framesem, options, reason):
    framesem(*PARSE, "--frames", "Giving,Departing")
    begun = Path("out.jsonl").read_bytes()[:-20]
    Path("out.jsonl").write_bytes(begun)

    assert reason in framesem(*PARSE, "--resume", *options, status=2)

    assert Path("out.jsonl").read_bytes() == begun
    framesem(*PARSE, "--resume", "--frames", "Departing", "--frames", "Giving")


def test_a_note_of_another_output_is_ignored(framesem):
    framesem("parse", "in", "-o", "other.jsonl")
    framesem(*PARSE, "--frames", "Departing")
    Path("other.jsonl").replace("out.jsonl")
    framesem(*PARSE, "--resume")


def test_resuming_needs_the_same_metadata(framesem):
    framesem(*PARSE)
    write({"m.csv": "file,outlet\na.txt,Post\n"})
    assert "Cannot resume" in framesem(*PARSE, "--resume", "--metadata", "m.csv", status=2)


def test_a_copy_of_the_input_is_not_finished(framesem):
    write(dict.fromkeys(["in.jsonl", "out.jsonl"], '{"text": "We left."}\n'))
    messages = framesem("parse", "in.jsonl", "-o", "out.jsonl", "--resume", status=2)
    assert "has not been parsed" in messages


def test_a_parse_is_read_though_its_line_is_longer_than_any_text(framesem):
    write({"big.jsonl": json.dumps({"text": "Hm.", "frames": [], "note": "a" * 2**24}) + "\n"})
    framesem("convert", "big.jsonl", "--to", "jsonl", "-o", "out.jsonl")
    assert written("text") == [("Hm.",)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a full device.")
@pytest.mark.parametrize("count", [1, 200])
def test_a_full_temporary_disk_is_one_message(framesem, monkeypatch, count):
    write({"in.jsonl": '{"text": "Hm."}\n' * count, "out.csv": "earlier"})
    monkeypatch.setattr(tempfile, "TemporaryFile", Path("/dev/full").open)
    assert "TMPDIR" in framesem("parse", "in.jsonl", "-o", "out.csv", status=2)
    assert Path("out.csv").read_text() == "earlier"


@pytest.mark.parametrize(("kind", "header"), [("text", ""), ("csv", "text\n")])
def test_output_follows_a_slow_pipe(framesem, monkeypatch, kind, header):
    reading, writing = os.pipe()
    answered = Event()

    def feed():
        with open(writing, "w") as pipe:
            print(f"{header}{NORA}", file=pipe, flush=True)
            for _ in range(1200):
                if Path("out.jsonl").exists() and Path("out.jsonl").read_bytes().endswith(b"\n"):
                    answered.set()
                if answered.wait(0.05):
                    break
            print("We left.", file=pipe)

    Thread(target=feed).start()
    with open(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        framesem("parse", "--input-format", kind, "-o", "out.jsonl")

    assert answered.is_set() and written("text") == [(NORA,), ("We left.",)]


def test_metadata_is_added_to_stored_parses(framesem):
    framesem("parse", "in", "-o", "stored.jsonl")
    write({"m.csv": "file,outlet\na.txt,Post\n"})
    framesem("convert", "stored.jsonl", "--metadata", "m.csv", "--to", "jsonl", "-o", "out.jsonl")
    assert written("outlet") == [("Post",), (None,)]
    assert written("frames") == written("frames", name="stored.jsonl")


@pytest.mark.parametrize("split", ["lines", "paragraphs", "files"])
def test_an_empty_file_is_not_passed_over_in_silence(framesem, split):
    write({"in/b.txt": ""})
    assert "b.txt holds no text" in framesem(*PARSE, "--split", split, status=1)


def test_the_table_of_words_is_neither_parsed_nor_replaced(framesem):
    write({"in/words.csv": "word,frame\ntext.v,Contacting\n"})
    words = ("--words", "in/words.csv")

    framesem(*PARSE, *words)

    assert written("file") == [("a.txt",), ("sub/Zoë.md",)]
    assert "same file" in framesem("parse", "in/a.txt", *words, "-o", "in/words.csv", status=2)


def test_a_folder_goes_on_only_with_the_options_that_began_it(framesem, monkeypatch, fast):
    def parse_here(job, names, *_, **__):
        return [(name, job.parse_file(name, fast)) for name in names]

    monkeypatch.setattr(cluster, "connected", nullcontext)
    monkeypatch.setattr(cluster, "parse_files", parse_here)
    write({"in/words.csv": "word,frame\n"})
    command = ("parse-folder", "in", "-o", "out", "--documents", "--words", "in/words.csv")
    framesem(*command)
    Path("out/a.txt.jsonl").unlink()

    assert "without --listed-only" in framesem(*command, "--listed-only", status=2)
    assert "1 of 2 files" in framesem(*command, "--workers", "2")
    write({"in/words.csv": "word,frame\nleave.v,none\n"})
    assert "another --words" in framesem(*command, status=2)
