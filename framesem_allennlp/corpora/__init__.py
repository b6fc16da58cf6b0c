"""Corpora, lexicons and records, as files."""
