"""Archives and bundles: what they hold, and how they fail."""

import io
import json
import tarfile

import pytest
from allennlp.commands.evaluate import evaluate_from_archive

import framesem_allennlp
from framesem_allennlp import ArchiveError
from framesem_allennlp.cli.main import main
from framesem_allennlp.scoring.scorer import Scorer
from framesem_allennlp.training.bundling import write_bundle

TEXT = "Nora handed the ladder to Bob."


def rewritten(archive, path, changes):
    """A copy of the archive in which each named file is replaced, or removed by None."""
    with tarfile.open(archive) as source, tarfile.open(path, "w:gz") as copy:
        for member in source:
            if member.name not in changes:
                copy.addfile(member, source.extractfile(member) if member.isfile() else None)
            elif (content := changes[member.name]) is not None:
                member.size = len(content)
                copy.addfile(member, io.BytesIO(content))
    return path


def test_a_bundle_gives_what_its_stages_give_in_turn(archives, bundle):
    record = TEXT
    for path in archives.values():
        record = framesem_allennlp.load(path)(record).to_json()

    (frame,) = framesem_allennlp.load(bundle)(TEXT).frames

    assert frame.frame == record["frames"][0]["frame"] == "Giving"
    assert [each.to_json() for each in frame.arguments] == record["frames"][0]["arguments"]


def test_evaluating_a_bundle_reports_every_metric(archives, bundle, root):
    test = f"{root}/fixtures/framenet@test"

    metrics = evaluate_from_archive(bundle, test)

    assert metrics.keys() == Scorer(framesem_allennlp.load(bundle).lexicon).metrics().keys()
    names = {"targets": "targets_f1", "frames": "frame_accuracy", "arguments": "arguments_f1"}
    for stage, name in names.items():
        assert metrics[name] == evaluate_from_archive(archives[stage], test)[name] > 0


def test_a_bundle_stores_shared_files_once(bundle):
    with tarfile.open(bundle) as archive:
        vectors = [member for member in archive if member.name.endswith("vectors.npy")]

    assert sorted(member.isfile() for member in vectors) == [False, False, False, True]


def test_bundles_can_be_bundled_and_halved(archives, bundle, tmp_path):
    write_bundle([archives["arguments"], archives["frames"]], tmp_path / "two.tar.gz")

    stages = write_bundle(
        [tmp_path / "two.tar.gz", archives["targets"]], tmp_path / "three.tar.gz", half=True
    )

    assert stages == ["targets", "frames", "arguments"]
    assert (tmp_path / "three.tar.gz").stat().st_size < bundle.stat().st_size
    halved, whole = (framesem_allennlp.load(x)(TEXT) for x in (tmp_path / "three.tar.gz", bundle))
    assert [x.spans for x in halved.frames[0].arguments] == [
        x.spans for x in whole.frames[0].arguments
    ]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (["frames", "frames"], "both find frames"),
        (["targets", "arguments"], "Add one that finds frames"),
        (["frames", "swedish"], "different lexicons"),
    ],
)
def test_stages_that_do_not_fit_are_refused(members, message, archives, swedish, tmp_path, capsys):
    paths = [str((archives | {"swedish": swedish[2]})[name]) for name in members]

    assert main(["bundle", *paths, "-o", str(tmp_path / "out.tar.gz")]) == 2

    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.tar.gz").exists()


def test_a_bundle_does_not_overwrite_its_member(archives, capsys):
    path = archives["frames"]
    before = path.read_bytes()

    assert main(["bundle", str(path), "-o", str(path)]) == 2

    assert "same file" in capsys.readouterr().err and path.read_bytes() == before


BROKEN = {
    "newer": ({"framesem.json": b'{"format_version": 99}'}, "format version 99, which is newer"),
    "not ours": ({"framesem.json": None}, "not a framesem-allennlp model"),
    "no tagger": ({"resources/tagger.crfsuite.xz": None}, "lacks the file resources/tagger"),
    "no weights": ({"weights.th": None}, "Cannot load the model"),
    "bad weights": ({"weights.th": b"nonsense"}, "Cannot load the model"),
    "bad vectors": ({"resources/vectors.npy": b"nonsense"}, "Cannot load the model"),
    "bad config": ({"config.json": b"{"}, "Cannot load the model"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_archive_is_one_clear_error(fault, archives, tmp_path):
    changes, message = BROKEN[fault]
    path = rewritten(archives["arguments"], tmp_path / "broken.tar.gz", changes)

    with pytest.raises(ArchiveError, match=message) as error:
        framesem_allennlp.load(path)

    assert "broken.tar.gz" in str(error.value)


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_truncated_archive_is_one_clear_error(kept, archives, tmp_path):
    content = archives["frames"].read_bytes()
    (tmp_path / "cut.tar.gz").write_bytes(content[: int(kept * len(content))])

    with pytest.raises(ArchiveError, match=r"cut.tar.gz: It is damaged"):
        framesem_allennlp.load(tmp_path / "cut.tar.gz")


def test_a_missing_model_lists_the_shipped_ones():
    with pytest.raises(ArchiveError, match=r"no model fats.*fast"):
        framesem_allennlp.load("fats")


def test_allennlp_names_a_newer_format_even_if_the_config_is_strange(archives, command, tmp_path):
    config = {"dataset_reader": {"type": "of_the_future"}, "model": {"type": "of_the_future"}}
    changes = BROKEN["newer"][0] | {"config.json": json.dumps(config).encode()}
    path = rewritten(archives["frames"], tmp_path / "newer.tar.gz", changes)

    result = command("allennlp", "predict", path, "fixtures/input.jsonl", status=2)

    assert "newer.tar.gz" in result.stderr and "format version 99, which is newer" in result.stderr


def test_calibration_travels_in_a_bundle_and_changes_only_the_scores(bundle, root, tmp_path):
    dev = f"{root}/fixtures/framenet@dev"
    assert main(["bundle", str(bundle), "--calibrate", dev, "-o", str(tmp_path / "a.tar.gz")]) == 0
    write_bundle([tmp_path / "a.tar.gz"], tmp_path / "b.tar.gz")

    raw, calibrated, rebundled = (
        framesem_allennlp.load(path)(TEXT).frames[0].arguments
        for path in (bundle, tmp_path / "a.tar.gz", tmp_path / "b.tar.gz")
    )

    assert [each.spans for each in calibrated] == [each.spans for each in raw]
    assert raw != calibrated == rebundled
