"""What FrameNet 1.7's annotation shows of its frames, and no lexicon records.

`scripts/recipes/learn-usage` writes the file. It ships with the package, so that stored parses and
old archives get the same answers, and no model has to be loaded.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypedDict

USAGE_FILE = Path(__file__).with_name("usage.json")

Counts = Sequence[int]
"""How often something was the doer, the undergoer, and neither."""


class FrameUsage(TypedDict):
    parents: list[str]
    """The frames that it inherits from."""
    event_classes: list[str]
    """Which of `n` and `a` name an event or a state in this frame, as a rule."""
    nouns: dict[str, bool]
    """Whether each of its listed nouns names an event, where the rules would say otherwise."""
    roles: dict[str, dict[str, Counts]]
    """By role: for a lexical unit, and for all the frame's units of a word class."""


class Usage(TypedDict):
    frames: dict[str, FrameUsage]
    thing_endings: list[str]
    """Nouns with these endings name a participant, even in the frame of an event."""
    role_names: dict[str, Counts]
    """For all the verbs of all the frames that have a role of that name."""
    cues: dict[str, Mapping[str, Counts]]
    """For each construction, how arguments are placed and marked."""
    participles: list[str]
    """The past participles that do not end in -ed, and those that are listed as adjectives."""
    past_tenses: list[str]
    """The past tenses that cannot be participles."""


@cache
def framenet_usage() -> Usage:
    return json.loads(USAGE_FILE.read_bytes())
