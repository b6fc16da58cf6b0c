"""Syntactic parsers, all optional, and what the models read from their parses."""
