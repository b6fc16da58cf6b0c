"""accurate.jsonnet on the fixtures, with a tiny encoder."""

import json
import shutil
import tarfile
from contextlib import contextmanager

import pytest
import torch
from torch.testing import assert_close

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.pipeline.parser import Parser

TWO_CLAUSES = ("Nora", "handed", "the", "ladder", "to", "Bob", "and", "Ada", "handed", "it", "on")
HANDED = Frame(((1, 2),), "Giving", "hand.v")


@pytest.fixture(scope="module")
def run(joint_run):
    return joint_run


@pytest.fixture(scope="module")
def model(run):
    return load_model(run / "model.tar.gz")


@pytest.fixture(scope="module")
def texts(root):
    return [record.text for record in read_corpus(f"{root}/fixtures/framenet@train")][:12]


@contextmanager
def counted_passes(model):
    """The number of word pieces in each call of the transformer."""
    passes = []
    with model.encoder.transformer.register_forward_hook(
        lambda _, __, output: passes.append(output.last_hidden_state.shape[:2].numel())
    ):
        yield passes


def labels(parse):
    return [(x.target, x.frame, [(y.role, y.spans) for y in x.arguments]) for x in parse.frames]


def scores(parse):
    return [each.score for frame in parse.frames for each in (frame, *frame.arguments)]


def assert_same_parses(ones, others, tolerance=0.002):
    for one, other in zip(ones, others, strict=True):
        assert labels(one) == labels(other)
        assert scores(one) == pytest.approx(scores(other), abs=tolerance)


def test_all_three_heads_learn(run):
    metrics = json.loads((run / "metrics.json").read_text())

    for name in ("targets_f1", "frame_accuracy", "spans_f1", "end_to_end_f1"):
        assert metrics[f"best_validation_{name}"] > 0.3, name


def test_the_encoder_runs_once_however_many_targets_there_are(model):
    parser = Parser(model)

    with counted_passes(model) as passes:
        parser({"tokens": list(TWO_CLAUSES), "frames": [{"target": [[5, 11]]}]})
        parse = parser({"tokens": list(TWO_CLAUSES)})

    assert [frame.frame for frame in parse.frames] == ["Giving", "Giving"]
    assert len(passes) == 2 and passes[0] == passes[1] <= 34


def test_training_runs_the_encoder_once_for_each_batch(build, small_config):
    trainer = build(small_config("accurate", "scaffold: true"))
    batch = next(iter(trainer.data_loader))["sentences"]
    # The first batch also finds the encoder's large channels.
    trainer.model(batch)

    with counted_passes(trainer.model) as passes:
        trainer.model(batch)

    assert len(passes) == 1


def test_batched_equals_single(model, texts):
    parser = Parser(model)

    assert_same_parses(parser.pipe(texts), map(parser, texts))


def test_saved_and_merged_adapters_give_the_same_states(build, small_config):
    config = small_config("accurate")
    trained, fresh = (build(config).model.encoder.eval() for _ in range(2))
    sentences = [("Nora", "handed", "the", "ladder")]
    untrained = fresh(sentences)
    for parameter in trained.parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter, std=0.3)

    fresh.load_state_dict(trained.state_dict())
    for _ in range(2):
        fresh.merge_adapters()

    assert_close(fresh(sentences), trained(sentences), atol=1e-4, rtol=1e-4)
    assert not torch.allclose(untrained, trained(sentences), atol=1e-2)


@pytest.mark.parametrize(("rank", "has_base"), [("4", False), ("null", True)])
def test_only_tuned_weights_are_saved(build, small_config, rank, has_base):
    weights = build(small_config("accurate", f"adapter_rank: {rank}")).model.state_dict()

    assert any("word_embeddings" in name for name in weights) == has_base
    assert any("lora_" in name for name in weights) != has_base


@pytest.mark.parametrize("is_full_text", [True, False])
def test_only_full_text_teaches_that_a_word_is_no_target(model, is_full_text):
    head = model.stages()["targets"]
    sentence = Sentence(TWO_CLAUSES, (HANDED,), has_all_targets=is_full_text)
    found = head.score([sentence])
    options = torch.zeros_like(found.options, requires_grad=True)

    head.loss(found._replace(options=options), [sentence]).backward()

    taught = [
        x.target for x, gradient in zip(found.choices, options.grad, strict=True) if gradient.any()
    ]
    assert taught == [((1, 2),), ((8, 9),)][: 1 + is_full_text]


def test_trees_alone_teach_the_adapters_through_the_scaffold(build, small_config):
    trainer = build(small_config("accurate", "scaffold: true"))
    trees = [x for x in next(iter(trainer.data_loader))["sentences"] if not x.frames[0].frame]

    trainer.model(trees)["loss"].backward()

    taught = [name for name, x in trainer.model.named_parameters() if x.grad is not None]
    assert any(x.grad.any() for x in trainer.model.encoder.parameters() if x.requires_grad)
    assert not any(name.startswith(("parts.targets", "parts.frames")) for name in taught)


@pytest.mark.parametrize(
    "text",
    [
        "Nora handed " + "xqz " * 400 + "and Nora handed the ladder to Bob .",
        "Nora \u200b handed the " + "z" * 900 + " [SEP] 😀 to Bob .",
    ],
    ids=["long", "odd tokens"],
)
def test_long_sentences_and_odd_tokens_do_no_harm(model, text):
    parse = Parser(model)({"tokens": text.split(" ")})

    assert [x.text for x in parse.frames].count("handed") == text.count("handed")


def test_bundling_it_alone_calibrates_and_shrinks_it(run, texts, root, tmp_path):
    archive, small, calibrated = run / "model.tar.gz", tmp_path / "a.tar.gz", tmp_path / "b.tar.gz"
    dev = f"{root}/fixtures/framenet@dev"

    assert main(["bundle", str(archive), "--half", "-o", str(small)]) == 0
    assert main(["bundle", str(archive), "--calibrate", dev, "-o", str(calibrated)]) == 0

    whole, half, scaled = (
        list(framesem_allennlp.load(path).pipe(texts)) for path in (archive, small, calibrated)
    )
    assert small.stat().st_size < 0.7 * archive.stat().st_size
    assert_same_parses(whole, half, tolerance=0.02)
    assert [*map(labels, whole)] == [*map(labels, scaled)]
    assert [*map(scores, whole)] != [*map(scores, scaled)]


@pytest.mark.parametrize("command", ["bundle", "ensemble"])
def test_it_cannot_be_joined_with_others(run, tmp_path, capsys, command):
    other = shutil.copy(run / "model.tar.gz", tmp_path / "other.tar.gz")

    assert main([command, str(run), str(other), "-o", str(tmp_path / "out.tar.gz")]) == 2
    assert "share one encoder" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("seed", "message"), [(1, "not the one that this model was trained on"), (None, "hf download")]
)
def test_another_or_a_missing_encoder_is_refused(run, tiny_encoder, tmp_path, seed, message):
    with tarfile.open(run / "model.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    config = json.loads((tmp_path / "config.json").read_text())
    # An absolute path is no name of a model, so nothing is asked of the network.
    config["model"]["encoder"]["name"] = str(tiny_encoder(seed) if seed else tmp_path / "gone")
    (tmp_path / "config.json").write_text(json.dumps(config))

    with pytest.raises(ArchiveError, match=message):
        framesem_allennlp.load(tmp_path)
