"""What `use_amp` does on a GPU, as nearly as a CPU can: the plain twins, under autocast."""

import pytest
import torch

NEURAL = ["target_id", "frame_id", "baseline", "scaffold", "dependency", "phrase", "accurate"]


@pytest.mark.parametrize("name", NEURAL)
def test_in_float16_a_model_has_nearly_the_same_loss_and_gradient(
    name, build, small_config, monkeypatch
):
    monkeypatch.setenv("FRAMESEM_KERNELS", "plain")
    trainer = build(small_config(name))
    # Outside training there is no dropout, and the scores are also decoded.
    model, batch = trainer.model.eval(), next(iter(trainer.data_loader))
    parameters = [each for each in model.parameters() if each.requires_grad]

    def loss_and_gradient(use_amp):
        with torch.autocast("cpu", torch.float16, enabled=use_amp):
            loss = model(**batch)["loss"]
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
        return loss, torch.cat([*map(torch.ravel, gradients)])

    (near_loss, near_gradient), (loss, gradient) = map(loss_and_gradient, (True, False))

    assert near_loss.item() == pytest.approx(loss.item(), rel=0.01)
    # Rounding may turn a rectified unit off, which moves the gradient of so small a batch.
    assert torch.cosine_similarity(near_gradient, gradient, dim=0) > 0.95
