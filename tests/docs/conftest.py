import re

import pytest


class Page:
    """Just enough Markdown to hold a page against the code."""

    def __init__(self, text):
        self.text = text

    def blocks(self, language):
        found = re.findall(r"^```(\w*)\n(.*?)^```", self.text, re.S | re.M)
        return [code for kind, code in found if kind == language]

    def sections(self):
        """Each heading of the third level, with what stands under it."""
        found = re.findall(r"^### (.*)\n((?:(?!##).*\n)*)", self.text, re.M)
        return {heading: Page(text) for heading, text in found}

    def rows(self):
        """The other cells of each row, by each name in backquotes in its first cell."""
        rows = [line.split("|")[1:-1] for line in self.text.splitlines() if line.startswith("| `")]
        return {
            name: [cell.strip() for cell in rest]
            for first, *rest in rows
            for name in re.findall(r"`(.+?)`", first)
        }


@pytest.fixture(scope="session")
def page(root):
    return lambda name: Page((root / "docs" / name).read_text(encoding="utf-8"))
