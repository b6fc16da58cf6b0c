"""The file formats of other frame parsers, and of the official scoring script."""
