"""Moves the frozen linear layers of an encoder to 8-bit integers."""

from collections.abc import Callable
from typing import Any

import torch

from framesem_allennlp.kernels.int8_linear import Int8Linear

SAMPLE = (
    "After the storm had passed , the mayor said that 1,200 homes in the valley would need new "
    'roofs , and asked : " Who is going to pay for them ? " Nobody knew .',
    "She cut the bread slowly with an old knife .",
)
"""Any text would do: an encoder's large channels are the same for all."""


def to_int8(transformer: torch.nn.Module, run_sample: Callable[[], object]) -> None:
    """In place. `run_sample` runs the transformer once. Unmerged adapters stay trainable."""
    converted: dict[torch.nn.Module, torch.nn.Module] = {}

    def convert(layer: Any, inputs: tuple[torch.Tensor]) -> None:
        frozen = Int8Linear(getattr(layer, "base_layer", layer), inputs[0])
        converted[layer] = frozen if getattr(layer, "merged", True) else _Adapted(layer, frozen)

    places = _linear_layers(transformer)
    hooks = [getattr(parent, name).register_forward_pre_hook(convert) for parent, name in places]
    was_training = transformer.training
    transformer.eval()
    with torch.no_grad():
        run_sample()
    for (parent, name), hook in zip(places, hooks, strict=True):
        hook.remove()
        layer = getattr(parent, name)
        setattr(parent, name, converted.get(layer, layer))
    transformer.train(was_training)


def _linear_layers(parent: torch.nn.Module) -> list[tuple[torch.nn.Module, str]]:
    """The parent and the name of each, whether plain or with peft's adapter."""
    places = []
    for name, child in parent.named_children():
        is_linear = isinstance(getattr(child, "base_layer", child), torch.nn.Linear)
        places += [(parent, name)] if is_linear else _linear_layers(child)
    return places


class _Adapted(torch.nn.Module):
    """Keeps the names of peft's layer, so that checkpoints are the same with and without it."""

    def __init__(self, layer: Any, frozen: Int8Linear) -> None:
        super().__init__()
        self.base_layer, self.lora_A, self.lora_B = layer.base_layer, layer.lora_A, layer.lora_B
        self.frozen = frozen

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        # Our adapters have the scale 1.
        return self.frozen(inputs, self.lora_A["default"].weight, self.lora_B["default"].weight)
