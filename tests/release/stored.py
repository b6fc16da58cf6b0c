"""Reads the stored files, and compares today's results with them."""

import json
from pathlib import Path

import pytest

RELEASE = Path(__file__).parents[2] / "fixtures/release/0.1.0"
# Scores are rounded, and sums in float32 depend a little on the processor.
FLOAT32_TOLERANCE = 0.002


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def stored_records(name):
    return json_lines((RELEASE / name).read_text(encoding="utf-8"))


def assert_holds(today, stored, *, tolerance=0.0, place=""):
    """Everything that is stored is there today. An object may have gained keys."""
    if isinstance(stored, dict):
        assert stored.keys() <= today.keys(), place
        for key, value in stored.items():
            assert_holds(today[key], value, tolerance=tolerance, place=f"{place}.{key}")
    elif isinstance(stored, list):
        assert len(today) == len(stored), place
        for index, (one, other) in enumerate(zip(today, stored, strict=True)):
            assert_holds(one, other, tolerance=tolerance, place=f"{place}[{index}]")
    elif place.endswith(".score"):
        assert today == pytest.approx(stored, abs=tolerance), place
    else:
        assert today == stored, place
