"""The compiled kernels, each with a twin in plain torch."""
