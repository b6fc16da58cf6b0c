"""Looks frames up by word, by topic or by name, with no model."""
