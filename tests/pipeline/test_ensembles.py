import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.arguments.segments import best_segments
from framesem_allennlp.cli.main import main
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.stages.stage import STAGES
from framesem_allennlp.training.bundling import write_bundle
from framesem_allennlp.training.ensembling import write_ensemble

TEXT = "Nora handed the ladder to Bob. The cook gave the plan up and left."
CONFIGS = dict(zip(STAGES, ("target_id", "frame_id", "baseline"), strict=True))


@pytest.fixture(scope="module")
def second_seeds(train, small_config):
    return {
        stage: train(small_config(name, "seed: 2, epochs: 4")) / "model.tar.gz"
        for stage, name in CONFIGS.items()
    }


@pytest.fixture(scope="module")
def ensembles(archives, second_seeds, tmp_path_factory):
    paths = {stage: tmp_path_factory.mktemp("ensemble") / "model.tar.gz" for stage in STAGES}
    for stage, path in paths.items():
        assert (
            main(["ensemble", str(archives[stage]), str(second_seeds[stage]), "-o", str(path)]) == 0
        )
    return paths


@pytest.mark.parametrize("stage", STAGES)
def test_an_ensemble_of_one_is_its_member(stage, archives, root, tmp_path):
    write_ensemble([archives[stage]], tmp_path / "one.tar.gz")

    one, member = (
        evaluate_from_archive(path, f"{root}/fixtures/framenet@test", batch_size=4)
        for path in (tmp_path / "one.tar.gz", archives[stage])
    )

    assert one == member


def test_an_ensemble_decodes_the_sum_of_the_segment_scores(archives, second_seeds, ensembles):
    tokens = ("Nora", "handed", "the", "ladder", "to", "Bob", "at", "dawn")
    batch = [Sentence(tokens, (Frame(((1, 2),), "Giving", "hand.v"),))]
    one, two, both = (
        load_model(paths["arguments"]).score(batch) for paths in (archives, second_seeds, ensembles)
    )

    summed = best_segments(one.segments + two.segments, one.layout)[0]

    assert [x[:3] for x in best_segments(both.segments, both.layout)[0]] == [x[:3] for x in summed]
    torch.testing.assert_close(2 * both.segments, one.segments + two.segments)


def test_ensembles_can_be_bundled_and_calibrated(ensembles, bundle, root, tmp_path):
    dev = f"{root}/fixtures/framenet@dev"
    write_bundle(list(ensembles.values()), tmp_path / "raw.tar.gz")
    write_bundle([tmp_path / "raw.tar.gz"], tmp_path / "calibrated.tar.gz", calibrate_on=dev)

    single, raw, calibrated = (
        framesem_allennlp.load(path)(TEXT).frames[0]
        for path in (bundle, tmp_path / "raw.tar.gz", tmp_path / "calibrated.tar.gz")
    )

    assert single.frame == raw.frame == calibrated.frame == "Giving"
    assert len({frame.arguments[0].score for frame in (single, raw, calibrated)}) == 3


def test_members_that_do_not_match_are_refused(
    archives, ensembles, train, small_config, tmp_path, capsys
):
    narrow = train(small_config("baseline", "max_width: 3, epochs: 1")) / "model.tar.gz"
    reasons = {
        archives["frames"]: "different models",
        archives["arguments"]: "the same weights",
        ensembles["arguments"]: "an ensemble already",
        narrow: "differ in their widest span",
    }

    for other, reason in reasons.items():
        members = [str(archives["arguments"]), str(other)]
        assert main(["ensemble", *members, "-o", str(tmp_path / "out.tar.gz")]) == 2
        assert reason in capsys.readouterr().err
    assert not (tmp_path / "out.tar.gz").exists()
