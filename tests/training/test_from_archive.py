"""AllenNLP's `from_archive`, and `none` in the records of an ordinary run."""

import json

import pytest
from allennlp.common.checks import ConfigurationError

import framesem_allennlp
from framesem_allennlp.framenet.lexicon_files import read_lexicon, write_lexicon
from framesem_allennlp.lexicon import FrameEntry, Lexicon

TEXT = "Nora handed the ladder to Bob."


@pytest.fixture
def config_from(root, tmp_path):
    """Three sentences that say only that "rolled" evokes nothing, and three with a frame."""
    rolled = {"frame": "none", "text": "rolled"}
    records = [
        {"text": f"The {x} rolled.", "frames": [rolled]} for x in ("ball", "cart", "toboggan")
    ]
    records += [{"text": TEXT, "frames": [{"frame": "Giving", "text": "handed"}]}] * 3
    (tmp_path / "train.jsonl").write_text("".join(json.dumps(x) + "\n" for x in records))

    def write(archive, lexicon=root / "fixtures/framenet", **more):
        config = {
            "dataset_reader": {"type": "framesem", "lexicon": str(lexicon)},
            "train_data_path": str(tmp_path / "train.jsonl"),
            "data_loader": {"type": "framesem", "batch_size": 1},
            "model": {"type": "from_archive", "archive_file": str(archive)},
            "trainer": {
                "num_epochs": 4,
                "optimizer": {"type": "adam", "lr": 0.01},
                "validation_metric": "-loss",
                "run_confidence_checks": False,
            },
            "include_in_archive": ["framesem.json", "resources"],
        }
        (tmp_path / "config.json").write_text(json.dumps(config | more))
        return tmp_path / "config.json"

    return write


@pytest.mark.parametrize("kind", ["joint", "targets"])
def test_a_model_goes_on_learning_and_its_archive_loads(
    kind, joint_run, archives, config_from, train
):
    archive = archives.get(kind, joint_run / "model.tar.gz")

    parser = framesem_allennlp.load(train(config_from(archive)) / "model.tar.gz")

    assert framesem_allennlp.load(archive)("The ball rolled.").frames
    assert not parser("The ball rolled.").frames
    assert [frame.text for frame in parser(TEXT).frames] == ["handed"]


def test_a_later_stage_passes_over_sentences_that_have_no_frame(archives, config_from, train):
    run = train(config_from(archives["frames"]))

    given = {"text": TEXT, "frames": [{"text": "handed"}]}
    assert framesem_allennlp.load(run / "model.tar.gz")(given).frames[0].frame == "Giving"


def test_what_cannot_work_is_refused_at_once_and_names_adapt(
    root, joint_run, bundle, config_from, train, tmp_path
):
    old = read_lexicon(root / "fixtures/framenet")
    write_lexicon(
        Lexicon("More", [*old.frames.values(), FrameEntry("Own", ())]), tmp_path / "x.json"
    )
    joint = joint_run / "model.tar.gz"

    with pytest.raises(ConfigurationError, match=r"joins several.*framesem adapt"):
        train(config_from(bundle))
    with pytest.raises(ConfigurationError, match=r"second has the frame Own.*framesem adapt"):
        train(config_from(joint, tmp_path / "x.json"))
    with pytest.raises(ConfigurationError, match=r"would not load.*include_in_archive"):
        train(config_from(joint, include_in_archive=[]))
