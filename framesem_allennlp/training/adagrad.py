"""The optimizer of the log-linear models, whose features range from constant to seen once."""

import torch
from allennlp.training.optimizers import Optimizer, make_parameter_groups


@Optimizer.register("framesem_adagrad")
class FusedAdagrad(Optimizer, torch.optim.Adagrad):
    """AdaGrad in one pass over memory. AllenNLP's has no `fused`.

    # Parameters

    weight_decay : The L2 penalty, at each step.
    initial_accumulator_value : Above zero, a weight's first small gradient gives a small step.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        lr: float,
        weight_decay: float = 0.0,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        super().__init__(
            make_parameter_groups(model_parameters),
            lr=lr,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
            # The older of the releases of torch that we allow fuse it only on the CPU.
            fused=all(parameter.is_cpu for _, parameter in model_parameters),
        )
