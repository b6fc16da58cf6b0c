"""`framesem parse-folder`: each file by itself, and then all on a real local Ray."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import framesem_allennlp
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving.folders import FolderJob

NORA = "Nora handed the ladder to Bob."


@pytest.fixture(scope="module")
def parser(bundle):
    return framesem_allennlp.load(bundle)


@pytest.fixture
def job(tmp_path):
    (tmp_path / "in").mkdir()
    return FolderJob(tmp_path / "in", tmp_path / "out", ParseOptions())


def lines(count):
    return "".join(json.dumps({"id": n, "text": f"{NORA} {n}"}) + "\n" for n in range(count))


def test_parquet_keeps_its_columns_and_rows(job, parser):
    given = pa.table({"n": [1, 2, 3], "text": [NORA, None, ""], "error": [b"a", b"b", b"c"]})
    pq.write_table(given.replace_schema_metadata({"by": "me"}), job.source / "a.parquet")

    tally = job.parse_file("a.parquet", parser)

    good, bad, empty = pq.read_table(job.output / "a.parquet").to_pylist()
    (frame,) = parser(NORA).to_json()["frames"]
    marks = {"outside_lexicon": None, "unlisted_sense": None}
    assert good["frames"] == [frame | marks] and good["error"] is None
    assert (bad["n"], bad["input_error"], bad["frames"]) == (2, b"b", None) and bad["error"]
    assert empty["frames"] == []
    assert pq.read_schema(job.output / "a.parquet").metadata == {b"by": b"me"}
    assert (tally.total, tally.failed, tally.first.line) == (3, 1, 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet", b"text\nWe left.", "Cannot read .*a.parquet as Parquet"),
        ("a.parquet", pa.table({"body": [NORA]}), "It has: body"),
        (
            "a.jsonl.gz",
            gzip.compress(lines(20).encode(), mtime=0)[:-30],
            "Cannot read .*a.jsonl.gz",
        ),
        ("a.jsonl", lines(1).encode("utf-16"), "UTF-16"),
    ],
    ids=["not-parquet", "no-column", "cut-short", "utf-16"],
)
def test_a_file_that_cannot_be_read_leaves_no_output(job, parser, name, content, cause):
    if isinstance(content, bytes):
        (job.source / name).write_bytes(content)
    else:
        pq.write_table(content, job.source / name)

    with pytest.raises(FramesemError, match=cause):
        job.parse_file(name, parser)

    assert not list(job.output.iterdir())


def test_files_are_found_largest_first_and_others_are_named(job, caplog):
    (job.source.parent / "elsewhere").mkdir()
    (job.source / "sub").symlink_to(job.source.parent / "elsewhere")
    (job.source / "sub/back").symlink_to(job.source)
    for size, name in enumerate(["a.jsonl", "sub/B.PARQUET", "notes.txt", "_SUCCESS", ".a.jsonl"]):
        (job.source / name).write_text("x" * size)

    assert job.files() == ["sub/B.PARQUET", "a.jsonl"]
    assert "1 of the files, such as notes.txt" in caplog.text
    with pytest.raises(FramesemError, match="inside the other"):
        FolderJob(job.source, job.source / "out", ParseOptions()).files()
    with pytest.raises(FramesemError, match="is not a folder"):
        FolderJob(job.source / "a.jsonl", job.output, ParseOptions()).files()


def test_documents_are_parsed_when_asked(job, parser):
    (job.source / "a.md").write_text(f"# Hm\n\n*{NORA}*")
    (job.source / "b.pdf").write_text("Hm.")
    job = replace(job, documents=True, metadata={"a.md": {"outlet": "Post"}})

    assert [job.parse_file(name, parser).failed for name in job.files()] == [0, 1]

    parse = json.loads((job.output / "a.md.jsonl").read_text())
    assert (parse["file"], parse["outlet"], parse["text"]) == ("a.md", "Post", f"Hm\n\n{NORA}")
    assert job.is_done("a.md") and "PDF" in (job.output / "b.pdf.jsonl").read_text()


def test_a_dangling_link_costs_only_itself(job, parser):
    (job.source / "a.jsonl").symlink_to("nowhere")
    (job.source / "b.jsonl").write_text(lines(1))

    assert job.files() == ["b.jsonl", "a.jsonl"]
    with pytest.raises(FramesemError, match="link to a file that does not exist"):
        job.parse_file("a.jsonl", parser)


def kill_the_writer(run, folder):
    """Ends the process of this run that has an unfinished file open."""
    while run.poll() is None:
        if unfinished := {str(path) for path in folder.glob(".long.*.unfinished")}:
            for process in psutil.Process(run.pid).children(recursive=True):
                if unfinished & {file.path for file in process.open_files()}:
                    os.kill(process.pid, signal.SIGKILL)
                    return True
        time.sleep(0.02)
    return False


def test_ray_survives_a_killed_worker_and_goes_on_where_it_stopped(job, bundle, parser, command):
    (job.source / "long.jsonl").write_text(lines(3000))
    (job.source / "sub").mkdir()
    (job.source / "sub/bad.jsonl.gz").write_bytes(gzip.compress(f"7\n{lines(1)}".encode()))
    pq.write_table(pa.table({"text": [NORA]}), job.source / "table.parquet")
    arguments = ["parse-folder", job.source, "-o", job.output, "--model", bundle]
    program = Path(sys.executable).parent / "framesem"

    with subprocess.Popen([program, *arguments], stderr=subprocess.PIPE, text=True) as run:
        was_killed = kill_the_writer(run, job.output)
        messages = run.communicate()[1]

    assert was_killed and run.returncode == 1, messages
    assert "line 1 of sub/bad.jsonl.gz" in messages and "Traceback" not in messages
    parses = [json.loads(line) for line in (job.output / "long.jsonl").read_text().splitlines()]
    assert [parse["id"] for parse in parses] == list(range(3000))
    assert parses[-1] == parser({"id": 2999, "text": f"{NORA} 2999"}).to_json()
    assert sorted(x.name for x in job.output.iterdir()) == ["long.jsonl", "sub", "table.parquet"]
    assert b"Giving" in gzip.decompress((job.output / "sub/bad.jsonl.gz").read_bytes())
    assert "3 of 3 files" in command("framesem", *arguments).stderr
