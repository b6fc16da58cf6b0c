"""Dependency and phrase-structure trees: their files, their paths and their features."""
