"""The three models, built from the shipped configs on the fixtures."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from allennlp.common import Params
from torch.testing import assert_close

from framesem_allennlp.annotations import Argument, Frame, Sentence
from framesem_allennlp.pipeline.cascade import gold_input
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.stages.stage import STAGES

NORA = ("Nora", "handed", "the", "ladder", "to", "Bob", ".")
HANDED = Frame(((1, 2),), "Giving", "hand.v")


def config_names():
    folder = Path(__file__).parents[2] / "training_config"
    return sorted(
        str(path.relative_to(folder).with_suffix("")) for path in folder.rglob("*.jsonnet")
    )


def first_batch(trainer):
    return next(iter(trainer.data_loader))["sentences"]


def gradients(model, sentences):
    model.zero_grad()
    loss = model(sentences)["loss"]
    loss.backward()
    return loss, {
        name: p.grad.clone() for name, p in model.named_parameters() if p.grad is not None
    }


@pytest.fixture(scope="module")
def scaffold(build, small_config):
    return build(small_config("scaffold"))


@pytest.fixture(scope="module")
def dev(scaffold):
    sentences = [
        each["sentences"].metadata for each in scaffold._validation_data_loader.iter_instances()
    ]
    return [sentence for sentence in sentences if sentence.frames[0].frame]


@pytest.fixture(scope="module", params=STAGES)
def stage(request, archives):
    return load_model(archives[request.param])


@pytest.mark.parametrize("name", config_names())
def test_every_config_builds_and_trains_every_parameter(name, build, small_config):
    trainer = build(small_config(name))

    loss, found = gradients(trainer.model, first_batch(trainer))

    assert loss.isfinite()
    assert found.keys() == {name for name, x in trainer.model.named_parameters() if x.requires_grad}


def test_the_papers_hyperparameters_are_one_setting(build, small_config):
    config = small_config("scaffold", "paper: true")

    params = Params.from_file(config).as_dict(quiet=True)

    assert params["trainer"]["optimizer"]["betas"] == [0.01, 0.9999]
    assert params["model"]["scaffold"]["weight"] == 0.17
    assert params["model"]["encoder"]["distance"] == {"type": "linear"}
    trainer = build(config)
    assert trainer.model(first_batch(trainer))["loss"].isfinite()


def test_one_setting_moves_every_use_of_the_release_and_the_seed(small_config):
    config = small_config("scaffold", "release: 'elsewhere', seed: 7")

    params = Params.from_file(config).as_dict(quiet=True)

    assert "fixtures/framenet" not in json.dumps(params) and "fndata" not in json.dumps(params)
    assert [params[f"{name}_seed"] for name in ("random", "numpy", "pytorch")] == [7, 7, 7]


def test_an_exemplar_teaches_its_target_and_nothing_of_other_words(archives):
    model = load_model(archives["targets"])
    tokens = ("They", "gave", "up", "and", "left")
    full_text = Sentence(tokens, (Frame(((1, 3),), "Activity_stop", "give up.v"),))

    def taught(sentence):
        choices, options = model.score([sentence])
        options = options.detach().clamp(-1, 1).requires_grad_()
        model.loss((choices, options), [sentence]).backward()
        pulls = zip(choices, options.grad[:, 0], strict=True)
        return {choice.target: bool(pull > 0) for choice, pull in pulls if pull}

    assert taught(full_text) == {((1, 2),): False, ((1, 3),): True, ((4, 5),): False}
    assert taught(replace(full_text, has_all_targets=False)) == {((1, 2),): False, ((1, 3),): True}


def test_another_allennlp_encoder_can_be_configured(build, small_config):
    encoder = {"type": "gru", "hidden_size": 5, "bidirectional": True}
    trainer = build(small_config("baseline"), {"model.encoder.token_encoder": encoder})

    assert trainer.model(first_batch(trainer))["loss"].isfinite()
    assert trainer.model.encoder.token_size == 10


def test_a_stage_learns_the_fixtures(stage, archives):
    metrics = json.loads((archives[stage.stage].parent / "metrics.json").read_text())
    name = {"targets": "targets_f1", "frames": "frame_accuracy", "arguments": "arguments_f1"}

    assert metrics[f"best_validation_{name[stage.stage]}"] > 0.7


def test_batched_equals_single(stage, dev):
    inputs = gold_input(stage.stage, dev)

    together = stage.annotate(inputs)

    alone = [stage.annotate([each])[0] for each in inputs]
    assert sum(len(each.frames) for each in together) >= len(dev)
    assert _flat(together) == pytest.approx(_flat(alone), abs=1e-5)


def test_evaluation_does_not_see_the_gold_that_it_scores(stage, dev):
    inputs = gold_input(stage.stage, dev)

    with torch.no_grad():
        from_gold = stage(dev)["predicted"]

    assert _flat(from_gold) == pytest.approx(_flat(stage.annotate(inputs)), abs=1e-5)


def test_the_plain_path_gives_the_same_loss_and_gradients(stage, dev, monkeypatch):
    _, approximate = gradients(stage, dev)
    monkeypatch.setenv("FRAMESEM_KERNELS", "exact")
    compiled = gradients(stage, dev)
    monkeypatch.setenv("FRAMESEM_KERNELS", "plain")

    assert_close(gradients(stage, dev), compiled, atol=1e-4, rtol=1e-3)
    near, exact = (torch.cat([*map(torch.ravel, x.values())]) for x in (approximate, compiled[1]))
    assert (near - exact).norm() < 0.01 * exact.norm()


def test_the_loss_on_trees_reaches_the_shared_encoder_and_not_the_roles(scaffold):
    trees = [each for each in first_batch(scaffold) if each.frames[0].frame is None]

    _, found = gradients(scaffold.model, trees)

    assert len(trees) == 2
    for part in ("encoder.span_lstm", "encoder.token_encoder", "embedder", "scaffold"):
        assert any(name.startswith(part) and x.any() for name, x in found.items()), part
    assert not any(name.startswith("scorer") for name in found)


def test_a_scaffold_weight_of_zero_gives_the_baselines_loss(scaffold, build, small_config):
    batch = first_batch(scaffold)
    targets = [each for each in batch if each.frames[0].frame]
    baseline = build(small_config("baseline")).model.eval()
    weightless = build(small_config("scaffold", "scaffold_weight: 0")).model.eval()
    for model in (weightless, scaffold.model.eval()):
        model.load_state_dict(baseline.state_dict(), strict=False)

    expected = baseline(targets)["loss"]

    assert_close(weightless(batch)["loss"], expected)
    # FrameNet's own sentences have both terms of Eq. 16.
    assert scaffold.model(targets)["loss"] > expected


def test_prediction_never_runs_the_scaffold(archives):
    model = load_model(archives["arguments"])
    model.scaffold.register_forward_pre_hook(lambda *_: pytest.fail("The scaffold ran."))

    (parsed,) = model.annotate([Sentence(NORA, (HANDED,))])

    assert [each.role for each in parsed.frames[0].arguments] == ["Donor", "Theme", "Recipient"]


def test_log_loss_is_a_setting_and_is_below_the_softmax_margin(build, small_config, dev):
    margin = build(small_config("baseline")).model.eval()
    plain = build(small_config("baseline", "cost: { type: 'log_loss' }")).model.eval()
    plain.load_state_dict(margin.state_dict())

    assert 0 < plain(dev)["loss"] < margin(dev)["loss"]


@pytest.mark.parametrize(
    "sentence",
    [
        Sentence(("Give",), (replace(HANDED, target=((0, 1),)),)),
        Sentence(NORA, (HANDED,)),
        Sentence(NORA * 5, (replace(HANDED, arguments=(Argument("Theme", ((2, 33),)),)),)),
        Sentence(NORA, (replace(HANDED, arguments=(Argument("Undefined", ((0, 1),)),)),)),
        Sentence(("Hm", "?"), (replace(HANDED, target=((0, 1),), lexical_unit="hm.v"),)),
    ],
    ids=["one token", "no argument", "too wide", "undefined role", "no candidate"],
)
def test_odd_sentences_give_a_finite_loss_and_gradients(stage, sentence):
    loss, found = gradients(stage, [sentence])

    assert 0 <= loss < 1e4
    assert all(gradient.isfinite().all() for gradient in found.values())


def test_only_singletons_are_dropped_and_only_in_training(build, small_config):
    model = build(small_config("baseline", "singleton_dropout: 1, word_dropout: 0")).model
    words = model.embedder.features["learned"]
    counts = model.vocab._retained_counter["words"]
    singleton = next(word for word, count in counts.items() if count == 1)
    ids = torch.tensor([words.ids(("the", singleton, "never-seen"))])

    trained, kept_whole = words.train()(ids)[0], words.eval()(ids)[0]

    assert trained[0].equal(kept_whole[0])
    assert trained[1].equal(kept_whole[2]) and not kept_whole[1].equal(kept_whole[2])


def test_the_frame_model_reads_a_sentence_once_and_keeps_to_the_units_frames(archives):
    model = load_model(archives["frames"])
    passes = []
    model.encoder.register_forward_hook(lambda _, __, output: passes.append(len(output)))
    targets = [Frame(((1, 2),), None, unit) for unit in ("hand.v", "buy.v", "yeet.v")]

    (parsed,) = model.annotate([Sentence(NORA, tuple(targets))])

    assert passes == [1]
    assert [frame.frame for frame in parsed.frames[:2]] == ["Giving", "Commerce_buy"]
    assert parsed.frames[2].frame is not None
    assert parsed.frames[1].score > 0.9999 > parsed.frames[2].score


def _flat(sentences):
    """Every frame and argument with its score, in a form that `approx` compares."""
    flat = {}
    for number, sentence in enumerate(sentences):
        for frame in sentence.frames:
            key = (number, frame.target, frame.lexical_unit, frame.frame)
            flat[key] = frame.score or 0
            flat |= {(*key, each.role, each.spans): each.score for each in frame.arguments}
    return flat
