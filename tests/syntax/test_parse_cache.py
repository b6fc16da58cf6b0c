"""The cache of parses."""

import pytest

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.syntax import cache

A, B, C = ("Secret", "plan"), ("Go",), ("Stop",)


@pytest.fixture
def asked():
    return []


@pytest.fixture
def parse(asked):
    def run(sentences):
        asked.extend(sentences)
        return [[len(token) for token in tokens] for tokens in sentences]

    return lambda name, sentences: cache.cached_parses(name, sentences, run, tuple)


def test_each_sentence_is_parsed_once_across_processes(parse, asked):
    assert parse("one", [A, B, A]) == [(6, 4), (2,), (6, 4)]
    cache._recent.clear()

    assert parse("one", [C, A]) == [(4,), (6, 4)]
    assert asked == [A, B, C]


def test_another_parser_does_not_get_these_parses(parse, asked):
    parse("one 1.0", [A])
    parse("one 1.1", [A])

    assert asked == [A, A]


def test_memory_holds_only_the_recent_parses(parse, asked, monkeypatch):
    monkeypatch.setattr(cache, "_REMEMBERED", 2)

    assert parse("one", [A, B, C]) == parse("one", [A, B, C])
    assert len(cache._recent) == 2 and asked == [A, B, C]


def test_the_file_holds_no_text(parse, cache_folder):
    parse("one", [A])

    (file,) = cache_folder.iterdir()
    assert b"[6, 4]" in file.read_bytes() and b"Secret" not in file.read_bytes()


def test_a_damaged_file_says_what_to_do(parse, cache_folder):
    parse("one", [A])
    next(cache_folder.iterdir()).write_bytes(b"not a database" * 100)

    with pytest.raises(FramesemError, match="Delete it, or set FRAMESEM_CACHE"):
        parse("one", [B])
