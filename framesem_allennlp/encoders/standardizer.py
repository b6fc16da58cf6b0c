"""Gives each channel of an encoder's states the mean 0 and the variance 1."""

import torch


class Standardizer(torch.nn.Module):
    """A few channels of a pretrained encoder are far larger than the rest, and would drown them.

    The statistics are running means over the batches of training. Unlike batch normalisation, it
    uses those in training too, so a batch may hold a single word.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.mean: torch.Tensor
        self.square: torch.Tensor
        self.batches: torch.Tensor
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("square", torch.ones(size))
        self.register_buffer("batches", torch.tensor(0))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Shape: (words, size)"""
        if self.training and len(states):
            self.batches += 1
            share = max(1 / self.batches.item(), 0.002)
            values = states.detach().float()
            self.mean.lerp_(values.mean(dim=0), share)
            self.square.lerp_(values.square().mean(dim=0), share)
        variance = (self.square - self.mean.square()).clamp(min=0)
        # The floor bounds the channels that hardly vary, and the rounding of stored statistics.
        return (states - self.mean) * (variance + 0.01 * self.square + 1e-4).rsqrt()
