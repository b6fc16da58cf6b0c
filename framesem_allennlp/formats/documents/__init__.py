"""Readers of the prose in documents. Each finds paragraphs, and `prose.py` makes records."""
