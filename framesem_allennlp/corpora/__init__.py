"""Corpora as the sentences to learn from, less those of dev and test."""
