"""Shows the characters that would otherwise command a terminal or reorder a line."""

import re

# C0 and C1 controls, bidirectional embeddings, overrides and isolates, and lone surrogates.
_COMMANDS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("[\t\n\r\x0b\x0c\x85\u2028\u2029]")


def harmless(text: str) -> str:
    """`text` on one line, with each control character spelled as its escape, such as `\\x1b`."""
    if text.isprintable():
        return text
    return _COMMANDS.sub(lambda match: ascii(match.group())[1:-1], _BREAKS.sub(" ", text))


def harmless_lines(text: str) -> str:
    """Like `harmless`, for a message that has several lines on purpose."""
    return "\n".join(harmless(line) for line in text.split("\n"))
