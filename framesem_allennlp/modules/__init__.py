"""The configurable parts of the models."""
