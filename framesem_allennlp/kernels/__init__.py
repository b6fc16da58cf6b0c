"""The compiled kernels, each with a twin in plain torch.

Model code calls functions and layers on tensors, and those choose between the twins. The modules
that only kernels may import are listed in `pyproject.toml`.
"""
