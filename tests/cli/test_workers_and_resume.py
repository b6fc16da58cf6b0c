"""`framesem parse --workers` and `--resume`."""

import json
import multiprocessing
import os
import signal
from contextlib import closing
from functools import partial
from operator import attrgetter

import pytest

import framesem_allennlp
from framesem_allennlp.analysis.filters import FrameFilter
from framesem_allennlp.annotations import Record
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import CorpusError, WorkerError
from framesem_allennlp.pipeline.load_options import LoadOptions
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving.workers import WorkerPool

TEXTS = ["Nora handed the ladder to Bob.", "Zoë left.", None, "", "Ada bought three pears."]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Three batches, in which every fifth record is bad."""
    path = tmp_path_factory.mktemp("input") / "in.jsonl"
    path.write_text("".join(json.dumps({"id": n, "text": TEXTS[n % 5]}) + "\n" for n in range(600)))
    return path


@pytest.fixture(scope="module")
def parse(bundle):
    parser = framesem_allennlp.load(bundle)

    def run(source, output, *options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(framesem_allennlp, "load", lambda *_, **__: parser)
            return main(["parse", str(source), "-o", str(output), *options])

    return run


@pytest.fixture(scope="module")
def whole(parse, source):
    assert parse(source, source.with_name("whole.jsonl")) == 1
    return source.with_name("whole.jsonl").read_bytes()


def test_two_workers_resume_to_the_same_file_as_one(command, bundle, source, whole, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_bytes(whole[:3000])

    options = ["--model", bundle, "--workers", 2, "--resume", "-o", output]
    result = command("framesem", "parse", source, *options, status=1)

    assert output.read_bytes() == whole and b'"Giving"' in whole
    assert "120 of 600 lines failed" in result.stderr


@pytest.mark.parametrize(
    "cut", ["absent", "empty", "mid-line", "mid-letter", "line", "last", "none"]
)
def test_resuming_loses_and_doubles_nothing(parse, source, whole, tmp_path, cut, capsys):
    sizes = {
        "empty": 0,
        "mid-line": len(whole) // 2,
        "mid-letter": whole.rindex("ë".encode()) + 1,
        "line": whole.index(b"\n", 9000) + 1,
        "last": len(whole) - 1,
        "none": len(whole),
    }
    output = tmp_path / "out.jsonl"
    if cut != "absent":
        output.write_bytes(whole[: sizes[cut]])

    assert parse(source, output, "--resume") == 1

    assert output.read_bytes() == whole
    assert "120 of 600 lines failed" in capsys.readouterr().err


@pytest.mark.parametrize(
    "existing",
    [
        "my notes",
        "my notes\n",
        "\n",
        '{"my": "settings"}',
        '{"text": "Other."}\n{"te',
        '{"text": "A"}\n' * 2,
        '{"id": 4, "text": "A"}\n',
        '{"id": null, "line": 1, "error": "It has been mended since."}\n',
    ],
)
def test_the_output_of_another_input_is_left_alone(parse, tmp_path, existing, capsys):
    source, output = tmp_path / "in.txt", tmp_path / "out.jsonl"
    source.write_text("A\n")
    output.write_text(existing)

    assert parse(source, output, "--resume") == 2

    assert "Cannot resume: line" in capsys.readouterr().err
    assert output.read_text() == existing


@pytest.mark.parametrize("output", ["-", "out.csv", "out.html", "out.jsonl.gz"])
def test_only_jsonl_can_be_resumed(parse, source, output, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    assert parse(source, output, "--resume") == 2
    assert "uncompressed JSONL file" in capsys.readouterr().err


def test_a_device_that_is_not_there_is_named(capsys):
    assert main(["parse", "--text", "We left.", "--device", "cuda:99"]) == 2
    assert "There is no device 'cuda:99'" in capsys.readouterr().err


def test_a_pool_keeps_order_bounds_its_reading_and_reports_a_death(bundle):
    read = []

    def tasks(count):
        for number in range(count):
            read.append(number)
            yield partial(ParseOptions().parse_batch, [Record(f"We left {number}.")])
        raise CorpusError("The input broke off.")

    others = set(multiprocessing.active_children())
    with closing(WorkerPool(1, LoadOptions(bundle))) as pool:
        texts = []
        with pytest.raises(CorpusError, match="broke off"):
            for (parse,) in pool.map(tasks(20)):
                texts.append(parse.text)
                assert len(read) <= len(texts) + 2
        assert texts == [f"We left {number}." for number in range(20)]

        with pytest.raises(framesem_allennlp.RecordError, match="Did you mean 'Giving'"):
            pool.call_each(ParseOptions(wanted=FrameFilter(("giving",))).check)

        (worker,) = set(multiprocessing.active_children()) - others
        os.kill(worker.pid, signal.SIGKILL)
        with pytest.raises(WorkerError, match="ended by SIGKILL"):
            list(pool.map([attrgetter("lexicon.name")] * 5))


def test_a_record_that_only_the_model_refuses_is_resumed_past(parse, tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"text": "We left.", "frames": [{"target": [[3, 7]], "frame": "No"}]}\n')
    assert parse(source, output) == 1
    first = output.read_text()

    assert parse(source, output, "--resume") == 1
    assert output.read_text() == first


def test_input_that_denies_having_targets_gets_a_hint(parse, tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text('{"text": "We left.", "frames": []}\n')

    assert parse(tmp_path / "in.jsonl", tmp_path / "out.jsonl") == 0
    assert "--keep nothing" in capsys.readouterr().err
