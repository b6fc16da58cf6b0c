"""Syntactic parsers behind registered interfaces. All are optional."""
