"""Packing, 8-bit integers and byte dropout against the plain ways that they stand in for."""

import pickle

import pytest
import torch
from torch.testing import assert_close

from framesem_allennlp.encoders import hugging_face, pretrained_encoder
from framesem_allennlp.encoders.dropout import ByteDropout
from framesem_allennlp.encoders.pretrained_encoder import PretrainedEncoder
from framesem_allennlp.encoders.window_batches import encode_windows
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.kernels.int8_linear import Int8Linear

SENTENCES = [("Nora", "handed", "the", "ladder", "to", "Bob"), ("We", "left"), ("We", "ate")]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=["compiled", "plain"])
def kernels(request, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", request.param)


def error(found, exact):
    return ((found - exact).norm() / exact.norm()).item()


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert", "mpnet"])
def test_windows_together_have_the_states_that_each_has_alone(kind):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=30, num_hidden_layers=2, **sizes)
    transformer = AutoModel.from_config(config).eval()
    windows = [torch.randint(3, 30, (length,)).tolist() for length in (3, 3, 9, 1, 3)]
    alone = [transformer(torch.tensor([each])).last_hidden_state[0] for each in windows]

    assert_close(encode_windows(transformer, windows), torch.cat(alone))


def test_int8_products_and_gradients_are_near_the_exact_ones(kernels):
    layer = torch.nn.Linear(70, 45)
    inputs = [torch.randn(x, requires_grad=True) for x in [(2, 9, 70), (4, 70), (45, 4)]]
    values, down, up = inputs[0], 0.1 * inputs[1], 0.1 * inputs[2]
    exact = layer(values) + values @ down.T @ up.T
    pull = torch.randn_like(exact)

    found = Int8Linear(layer, values.detach())(values, down, up)

    assert 0 < error(found, exact) < 0.02
    gradients = (torch.autograd.grad(x, inputs, pull, retain_graph=True) for x in (found, exact))
    assert all(error(*pair) < 0.02 for pair in zip(*gradients, strict=True))


def test_a_large_channel_does_not_take_a_rows_precision(kernels):
    layer, ordinary = torch.nn.Linear(128, 40), torch.randn(30, 128)
    values = ordinary.clone()
    values[:, 5] *= 100
    layer.weight.data[:, 5] /= 100

    aware, unaware = (
        error(Int8Linear(layer, x)(values), layer(values)) for x in (values, ordinary)
    )

    assert aware < 0.03 < unaware / 3


def test_a_row_in_int8_is_the_same_in_any_batch_and_nan_shows(kernels):
    layer, values = torch.nn.Linear(33, 20), torch.randn(4, 33)
    int8 = Int8Linear(layer, values)
    values[1], values[2, 7], values[3] = 0, torch.nan, 1000

    found = int8(values)

    assert found[0].equal(int8(values[:1])[0])
    assert found[1].equal(layer.bias) and found[2].isnan().all()


@pytest.mark.parametrize("use", ["training", "parsing"])
def test_an_encoder_in_int8_keeps_its_adapters(tiny_encoder, monkeypatch, use):
    monkeypatch.setattr(pretrained_encoder, "has_fast_int8", lambda: True)
    encoder = PretrainedEncoder(str(tiny_encoder()), 4, **{f"int8_{use}": True}).eval()
    untuned = encoder(SENTENCES)
    for parameter in encoder.parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter, std=0.3)
    exact, saved = encoder(SENTENCES), encoder.state_dict()

    if use == "training":
        encoder.train()(SENTENCES)
        assert_close(encoder.state_dict(), saved)
    else:
        encoder.prepare_for_parsing()
        with pytest.raises(FramesemError, match="Load the archive again"):
            encoder.state_dict()

    assert 0 < error(encoder.eval()(SENTENCES), exact) < 0.05 < error(untuned, exact)


def test_a_processor_without_fast_int8_parses_in_float32(tiny_encoder, monkeypatch):
    monkeypatch.setattr(pretrained_encoder, "has_fast_int8", lambda: False)
    encoder = PretrainedEncoder(str(tiny_encoder()), 4, int8_parsing=True).eval()
    exact = encoder(SENTENCES)

    encoder.prepare_for_parsing()

    assert_close(encoder(SENTENCES), exact)
    assert any("lora_" in name for name in encoder.state_dict())


def test_an_encoder_works_in_a_process_that_it_was_pickled_into(tiny_encoder, monkeypatch):
    from transformers import AttentionInterface

    encoder = PretrainedEncoder(str(tiny_encoder()), 4, int8_parsing=True).eval()
    encoder.prepare_for_parsing()
    states = encoder(SENTENCES)
    monkeypatch.delitem(AttentionInterface._global_mapping, "framesem_packed")

    assert pickle.loads(pickle.dumps(encoder))(SENTENCES).equal(states)


def test_byte_dropout_drops_its_share_at_every_place_and_keeps_the_mean():
    dropout, ones = ByteDropout(0.1), torch.ones(20_000, 8)

    dropped = dropout(ones)

    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.1] * 8, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
    assert dropout.eval()(ones).equal(ones)


def test_an_encoder_counts_as_downloaded_only_when_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    copy = tmp_path / "models--some--encoder"
    for folder in ("refs", "snapshots/abc"):
        (copy / folder).mkdir(parents=True)
    (copy / "refs/main").write_text("abc")
    states = []

    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (copy / "snapshots/abc" / name).touch()
        states.append(hugging_face._is_downloaded("some/encoder"))

    assert states == [False, False, True]
