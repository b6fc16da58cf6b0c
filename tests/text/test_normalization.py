import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.text.normalization import UNREADABLE, normalize_token


@pytest.mark.parametrize(
    ("form", "spellings"),
    [
        ('"', ['"', "``", "''", "“", "”", "„", "«", "»", "″", "’’"]),
        ("'", ["'", "`", "‘", "’", "´"]),
        ("n't", ["n’t", "nʼt", "n´t"]),
        ("--", ["--", "---", "—", "–", "——", "\ufe58"]),
        ("-", ["-", "‐", "−"]),
        ("1990-95", ["1990–95", "1990‑95"]),
        ("...", ["…", "..", "....", ". . ."]),
        ("(", ["-LRB-", "-lrb-", "（"]),
        ("]", ["-RSB-"]),
        ("1/2", ["1\\/2"]),
        ("a\\b", ["a\\b"]),
        ("Zoë", ["Zoe\u0308", "Ｚｏë"]),
        ("fine", ["ﬁne", "fi\u00adne", "\ufefffi\u200bne", "fi\0ne", " fine\t"]),
        ("New York", ["New\u00a0York", "New\r\nYork"]),
        ("NASA", ["NASA"]),
        (UNREADABLE, ["", " ", "\u200b", "\0", "\ud800"]),
    ],
)
def test_spellings_share_one_form(form, spellings):
    assert {normalize_token(spelling) for spelling in spellings} == {form}


def test_a_long_token_is_normalised_whole():
    assert normalize_token("ﬁ’" * 1000) == "fi'" * 1000


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("`'’.-—\\/ \u200b")))
def test_a_form_is_final_and_fits_on_a_line_of_a_vocabulary_file(token):
    form = normalize_token(token)
    assert normalize_token(form) == form == form.strip()
    assert len(form.encode().decode().splitlines()) == 1
