from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Frame, Record
from framesem_allennlp.text.alignment import segment, to_sentences
from framesem_allennlp.text.layout import trim

PIECES = [
    "ab",
    "I",
    " ",
    "-\n",
    "&amp;",
    "&nbsp;",
    "&#39;",
    "\x1b[0m",
    ". ",
    ".",
    "12",
    "👍",
    "\u200b",
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(texts, st.integers(0, 30), st.integers(1, 10))
def test_any_visible_span_can_be_a_target(text, start, length):
    span = (start, start + length)
    if span[1] <= len(text) and trim(text, span):
        record = segment(Record(text, frames=(Frame(target=(span,)),)))
        assert sum(len(sentence.frames) for sentence in to_sentences(record)) == 1


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(texts)
def test_our_tokens_can_be_given_back_without_their_spans(text):
    record = segment(Record(text))
    assert segment(replace(record, token_spans=None)) == record


@pytest.mark.parametrize(
    ("text", "role", "argument"),
    [
        ("I loved it. 👍 Bob hated it.", "Experiencer", "Bob"),
        ("I loved it. :) Bob hated it.", "Experiencer", "Bob"),
        ("I loved it. — Bob hated it.", "Experiencer", "Bob"),
        ("**Nora sold the boat.** Bob bought a car.", "Buyer", "Bob"),
        ("Nora sold the boat.¹ Bob bought a car.", "Goods", "the boat"),
        ("We chose plan B. Nora chose the other.", "Cognizer", "Nora"),
        ("The com-\npany pur-\nchased the mill.", "Buyer", "The com-\npany"),
        ("Tom &amp; Ana sold it.", "Seller", "Tom &amp; Ana"),
        ("\x1b[32mI\x1b[0m bought a car.", "Buyer", "I"),
    ],
)
def test_arguments_in_untidy_text(fast, text, role, argument):
    found = [(x.role, x.text) for frame in fast(text).frames for x in frame.arguments]
    assert (role, argument) in found
