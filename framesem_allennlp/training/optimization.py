"""The optimizer and the learning rate schedule of our configs."""

from typing import Any, Optional

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler, PolynomialDecay
from allennlp.training.optimizers import Optimizer, make_parameter_groups
from overrides import overrides


@Optimizer.register("framesem_adam")
class FusedAdam(Optimizer, torch.optim.AdamW):
    """Adam in one pass over memory, with decoupled weight decay. AllenNLP's has no `fused`."""

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: Optional[list[tuple[list[str], dict[str, Any]]]] = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        groups = make_parameter_groups(model_parameters, parameter_groups)
        super().__init__(groups, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, fused=True)

    @overrides(check_signature=False)
    def step(self, closure: Any = None) -> Any:
        # The moments of rare words decay into subnormal numbers, on which Intel's cores are slow.
        torch.set_flush_denormal(True)
        try:
            return super().step(closure)
        finally:
            torch.set_flush_denormal(False)


@LearningRateScheduler.register("framesem_hold_then_decay")
class HoldThenDecay(PolynomialDecay):
    """Keeps the learning rate, then takes it to zero over the last `decay_fraction` of the run.

    Over the first `warmup_fraction` it rises from zero, which a pretrained encoder needs.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        decay_fraction: float = 0.5,
        warmup_fraction: float = 0.0,
    ) -> None:
        self.decay_fraction = decay_fraction
        self.warmup_fraction = warmup_fraction
        super().__init__(optimizer, num_epochs, num_steps_per_epoch)

    @overrides
    def get_values(self) -> list[float]:
        left = max(0.0, 1 - self.steps / self.total_steps)
        factor = 1.0 if left >= self.decay_fraction else left / self.decay_fraction
        if self.warmup_fraction:
            factor *= min(1.0, (self.steps + 1) / (self.warmup_fraction * self.total_steps))
        return [factor * rate for rate in self.base_values]
