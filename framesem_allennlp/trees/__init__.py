"""Dependency and phrase-structure trees, and their files."""
