import pytest

from framesem_allennlp.text.sentences import split_sentences
from framesem_allennlp.text.tokenizer import tokenize


def sentences(text, **options):
    return [text[start:end] for start, end in split_sentences(text, tokenize(text), **options)]


@pytest.mark.parametrize(
    "marked",
    [
        "We left. |They ate! |Why? |Nobody knows.",
        '"Stop!" she said. |"Why?" Ada asked. |"Go." |Bob went.',
        "“We left.” |“They stayed.” |‘Who?’ |Nobody knew.",
        "He said , `` Go . '' |`` No , '' I said .",
        'He said , " Go . " |" No , " I said .',
        "Dr. Roe met Mr. J. K. Poe of the U.S. Army at 3 p.m. on Monday.",
        "Now , Mr . Holmes , sit down .",
        "We left the U.S. |The trip cost $5. |$3 was tax.",
        "He said no. |No. 5 won.",
        "It rained. |(We stayed in.) |Then it cleared.",
        "It rained. (Reuters, 2006) |It cleared.[1] |We left.",
        "It rained. |(a) We left.",
        "Well... maybe. |I... I think so... |Then go.",
        "Yahoo! is big. |iPhones sell.",
        "hey there. |are you in? |call me",
        "A title\n\n|The text\r\n \r\n|more text\u2029|and more",
        "A line that was\nwrapped at age\r\n12. |It has a pause\n- like this one.",
        "Buy:\n|- tea\n|- milk\n|1. Go home\n|2. Eat.",
        "== * ==",
        "7 .",
    ],
)
def test_breaks(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_no_break_falls_inside_an_unbroken_span():
    text = "We ate. We left.\n\nWe ran. We hid."
    assert sentences(text, unbroken=[(11, 20)]) == ["We ate.", "We left.\n\nWe ran.", "We hid."]
    assert len(sentences(text, unbroken=[(0, 8), (8, 16)])) == 4


def test_a_long_document():
    assert sentences("Nora left early. " * 2000) == ["Nora left early."] * 2000
