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
        "I loved it. 👍 |Bob hated it. :) |Ada slept. — |Tom left! 👍🏽🎉 :-D |Kim stayed. 👍",
        "Nice work :) |We liked it. |I ❤️ New York.",
        "I loved it.\n|👍 Bob hated it.\n|— Why? |- Tea. |-Ada",
        '"Stop!" — she said. |He won! 🎉 and left.',
        "**Nora sold the boat.** |Bob bought a car. |_Ada left._ |**Tom** stayed.",
        "Nora sold the boat.¹ |Bob bought a car.12 |Ada left.3,4 |“Go.”²,³ |We went.5–7",
        "We paid in 2019.² |See Fig.12 Above, or version 2.1 Beta.",
        "We paid in 2019.|They refused. |It broke.|I'm sad at the BBC.|The end.",
        "See example.org or file.txt, Vol.I and ASP.Net in 12.A too.",
        "We chose plan B. |Nora chose Vitamin C. |John B. Smith met the author J. Roe.",
        "The team J. K. Poe led won.",
        "Things we did\n|- Nora sold the boat\n|- Bob bought a car",
        "Steps\r\n|1) Wash it. |Dry the\r\n   lid\r\n|2) Fill it\r\n|◦ slowly",
        "The town (pop. 256,000) heard Op. 46 on Sat. 3 May.",
        "on Sat. we left. |On Sun. we sat. |Then we ran.",
        "The shop was shut. |we went home.",
        "It took 5 min. or so, as the govt. said, at Acme Corp. and elsewhere.",
        "The com-\npany left. |&quot;Why?&quot;&nbsp;Ada asked.",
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


def test_colour_codes_change_no_break():
    text = '\x1b[1m"We left.\x1b[0m"\x1b[0m \x1b[32mThey stayed.\x1b[0m'
    assert sentences(text) == ['"We left.\x1b[0m"', "They stayed."]
