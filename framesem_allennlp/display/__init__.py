"""Parses as people read them: on a terminal, in a page, in a spreadsheet."""
