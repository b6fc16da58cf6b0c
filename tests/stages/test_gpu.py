"""A GPU against the CPU. Without one, test_mixed_precision.py and the twins' tests stand in."""

import pytest
import torch

import framesem_allennlp
from framesem_allennlp.cli.main import main

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

NEURAL = ["target_id", "frame_id", "baseline", "scaffold", "dependency", "phrase", "accurate"]
NEURAL += ["accurate-open", "accurate-arguments", "fast"]
TEXTS = [
    "Nora handed the ladder to Bob.",
    "The board fired the manager after he lied about the company's debts.",
    "We bought a house, sold the car and moved to Spain last year.",
    "Hello",
    "The theatre refunded our tickets.",
]


def loss_and_gradient(model, batch, use_amp=False):
    with torch.autocast("cuda", enabled=use_amp):
        loss = model(**batch)["loss"]
    parameters = [each for each in model.parameters() if each.requires_grad]
    gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
    return loss.item(), torch.cat([*map(torch.ravel, gradients)]).cpu()


def scores_of(model, device):
    scores = {}
    for parse in framesem_allennlp.load(model, device=device).pipe(TEXTS):
        for frame in parse.to_json()["frames"]:
            key = (parse.text, frame["text"], frame["frame"])
            scores[key] = frame["score"]
            scores |= {(*key, x["role"], x["text"]): x["score"] for x in frame["arguments"]}
    return scores


@pytest.mark.parametrize("name", NEURAL)
def test_the_loss_and_the_gradient_are_the_cpus(name, build, small_config, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", "exact")
    trainer = build(small_config(name))
    # Outside training there is no dropout, and the scores are also decoded.
    model, batch = trainer.model.eval(), next(iter(trainer.data_loader))
    loss, gradient = loss_and_gradient(model, batch)

    found_loss, found_gradient = loss_and_gradient(model.cuda(), batch)
    half_loss, half_gradient = loss_and_gradient(model, batch, use_amp=True)

    assert found_loss == pytest.approx(loss, rel=1e-3)
    # cuDNN multiplies in TensorFloat-32, which keeps ten bits.
    assert (found_gradient - gradient).norm() < 0.02 * gradient.norm()
    assert half_loss == pytest.approx(loss, rel=0.01)
    assert torch.cosine_similarity(half_gradient, gradient, dim=0) > 0.95


@pytest.mark.parametrize("name", NEURAL)
def test_a_config_trains_on_a_gpu(name, build, small_config):
    trainer = build(small_config(name, "cuda_device: 0, epochs: 2"))
    before = [each.detach().clone() for each in trainer.model.parameters()]

    trainer.train()

    after = list(trainer.model.parameters())
    assert all(each.is_cuda and each.isfinite().all() for each in after)
    assert not all(map(torch.equal, before, after))


def test_fast_gives_the_same_parses():
    expected = scores_of("fast", "cpu")

    assert len(expected) > 20
    assert scores_of("fast", "cuda") == pytest.approx(expected, abs=0.02)


def test_an_adapted_model_gives_the_same_parses(root, tmp_path):
    refunds, model = root / "fixtures/refunds", tmp_path / "shop.tar.gz"
    data = ["--train", refunds / "train.jsonl", "--dev", refunds / "train.jsonl"]
    arguments = ["adapt", "fast", *data, "--lexicon", refunds / "lexicon.json", "-o", model]
    assert main(list(map(str, arguments))) == 0
    expected = scores_of(model, "cpu")

    assert (TEXTS[-1], "refunded", "Refunding") in expected
    assert scores_of(model, "cuda") == pytest.approx(expected, abs=0.02)
