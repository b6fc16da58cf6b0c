"""A FrameNet frame-semantic parser."""

__version__ = "0.1.0"
