"""Layers in plain torch, and the compiled kernels that stand in for them on a CPU."""
