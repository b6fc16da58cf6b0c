import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.text import tokenizer
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.text.tokenizer import tokenize


def words(text, **options):
    return [text[start:end] for start, end in tokenize(text, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"I can\'t  go," Ada said.', '" I ca n\'t go , " Ada said .'),
        ("We cannot, won't and DON'T.", "We can not , wo n't and DO N'T ."),
        ("Bob's and the dogs' bowls", "Bob 's and the dogs ' bowls"),
        ("Zoë paid ₹40 for {tea} ~ 😀 * twice.", "Zoë paid ₹40 for { tea } ~ 😀 * twice ."),
        ("a well-known dual-use X-ray", "a well-known dual-use X-ray"),
        ("$1,000.50 (10%) at 9:30 on 12/7/92.", "$1,000.50 ( 10% ) at 9:30 on 12/7/92 ."),
        ("buy/sell and/or km/h", "buy / sell and/or km/h"),
        ("Dr. J. Roe of the U.S., etc.", "Dr. J. Roe of the U.S. , etc."),
        ("It was Bob's—no, Ada's--really...", "It was Bob 's — no , Ada 's -- really ..."),
        ("They won.[1]", "They won . [ 1 ]"),
        ("They wed at 5pm in the '90s; id is ok.", "They wed at 5pm in the '90s ; id is ok ."),
        ("(https://a.org/x?y=1,2), a.b@c.org.", "( https://a.org/x?y=1,2 ) , a.b@c.org ."),
        ("``Wait?!'' yes👍🏽", "`` Wait ?! '' yes 👍🏽"),
    ],
)
def test_natural_and_spaced_out_text_give_the_same_tokens(text, expected):
    assert words(text) == words(expected) == expected.split()


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text + "\t",
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "\r\n"),
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("'", "ʼ"),
        lambda text: text.replace("'", "`"),
        lambda text: text.replace("'", "&#39;").replace(" ", "&nbsp;"),
        lambda text: text.replace("'", "&amp;#x27;"),
        lambda text: "\x1b[1;32m" + text.replace(" ", "\x1b[0m \x1b[38;5;9m") + "\x1b(B\x1b[m",
        lambda text: text.replace("map", "\x1b]8;;file:a\x1b\\m\x1b[Kap\x1b]8;;\x07"),
        lambda text: text.replace("-", "-\n"),
        lambda text: text.replace("-", "‑"),
        lambda text: text.replace("a", "a\u00ad").replace(" ", " \u200b "),
    ],
)
def test_typography_changes_no_token(respell):
    text = "We can't say it's Ada's well-known map."
    assert [normalize_token(word) for word in words(respell(text))] == words(text)


@pytest.mark.parametrize(
    ("text", "written", "read"),
    [
        (
            "The com-\npany pur- \r\n  chased.",
            "The|com-\npany|pur- \r\n  chased|.",
            "The company purchased .",
        ),
        ("with-\nout a son-in-\nlaw", "with-\nout|a|son-in-\nlaw", "without a son-in-law"),
        ("Zan\xad\nzibar car-\npet", "Zan\xad\nzibar|car-\npet", "Zanzibar carpet"),
        (
            "pre-\nand post-\n\nwar 2-\nway",
            "pre|-|and|post|-|war|2-|way",
            "pre - and post - war 2- way",
        ),
        ("Tom &amp; Ana, R&amp;D &lt;3", "Tom|&amp;|Ana|,|R&amp;D|&lt;3", "Tom & Ana , R&D <3"),
        ("AT&T; &nosuch; caf&eacute;", "AT&T|;|&nosuch|;|caf&eacute;", "AT&T ; &nosuch ; café"),
        ("\x1b[32mI\x1b[0m won\x1b[0m.", "I|won|.", "I won ."),
        ("I don`t use `s`", "I|do|n`t|use|`|s|`", "I do n't use ' s '"),
        (
            "a boat.¹ A car.12 It.3 is",
            "a|boat|.|¹|A|car|.|12|It.3|is",
            "a boat . 1 A car . 12 It.3 is",
        ),
    ],
)
def test_tokens_point_at_what_is_written_and_models_see_what_is_meant(text, written, read):
    assert words(text) == written.split("|")
    assert [normalize_token(word) for word in words(text)] == read.split()


def test_a_boundary_can_cut_through_markup():
    assert words("com-\npany", boundaries=[5]) == ["com", "-", "pany"]
    assert words("&amp; &amp;", boundaries=[4, 6, 11]) == ["&amp", ";", "&amp;"]
    assert words("\x1b[32mI", boundaries=[2]) == ["[", "32mI"]


def test_boundaries_cut_only_the_tokens_that_hold_them():
    assert words("anti-war dual-use", boundaries=[5, 8]) == ["anti", "-", "war", "dual-use"]


def test_a_long_address_is_one_token():
    address = "https://example.org/" + "some-page/" * 30
    assert words(f"({address}).") == ["(", address, ")", "."]


@pytest.mark.parametrize("unit", ["a", ".", "(", "([\"'", "a,", "a.b'"])
def test_the_rules_never_get_a_long_chunk(unit, monkeypatch):
    """Their affix loop is quadratic in the length of a chunk."""
    lengths = []
    split = tokenizer._split_by_rules
    monkeypatch.setattr(
        tokenizer, "_split_by_rules", lambda chunk: lengths.append(len(chunk)) or split(chunk)
    )
    text = unit * 5000
    assert "".join(words(text)) == text
    assert max(lengths, default=0) <= 80


@pytest.fixture(scope="module")
def spacy_tokenizer():
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    rules = tokenizer._rules()
    return Tokenizer(
        Vocab(),
        {text: [{"ORTH": x} for x in tokens] for text, tokens in rules.special_cases.items()},
        rules.prefix.search,
        rules.suffix.search,
        rules.infix.finditer,
        url_match=rules.address.match,
    )


PIECES = "a I s ' ` . , - ( ) / : ; \" ! n't 's Mr. U.S. e.g. can not ca 3 The <3 :) _ 😀 www. o.O"


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=7).map("".join))
def test_the_rules_split_as_spacy_does(spacy_tokenizer, chunk):
    assert tokenizer._rules().split(chunk) == [token.text for token in spacy_tokenizer(chunk)]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.text(st.characters(exclude_categories=()) | st.sampled_from("aIs'’`.,-(/ \n\u200b")),
    st.sets(st.integers(0, 20)),
)
def test_tokens_hold_each_visible_character_once_and_no_boundary(text, boundaries):
    def visible(text):
        return tokenizer._INVISIBLE.sub("", "".join(text.split()))

    spans = tokenize(text, boundaries=boundaries)
    assert visible("".join(text[start:end] for start, end in spans)) == visible(text)
    for start, end in spans:
        assert text[start:end].split() == [text[start:end]]
        assert not any(start < boundary < end for boundary in boundaries)
