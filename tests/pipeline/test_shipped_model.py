"""The shipped models on the kinds of input that break frame parsers."""

import csv
import io
import json
import re
import shlex

import pytest

from framesem_allennlp.cli.main import main
from framesem_allennlp.pipeline.shipped import SHIPPED


@pytest.fixture(scope="module", params=list(SHIPPED))
def parser(request, shipped):
    return shipped(request.param)


def targets(parse):
    return {frame.text: frame for frame in parse.frames}


def assert_slices_the_text(parse, text):
    assert parse.text == text
    assert [text[start:end] for start, end in parse.token_spans] == list(parse.tokens)
    assert "".join(parse.tokens) == "".join(text.split())
    for frame in parse.frames:
        assert 0 <= frame.score <= 1
        assert len({argument.role for argument in frame.arguments}) == len(frame.arguments)
        for spans, words in [
            (frame.target, frame.text),
            *((x.spans, x.text) for x in frame.arguments),
        ]:
            assert " ".join(text[start:end] for start, end in spans) == words


@pytest.fixture
def parse_file(parser, tmp_path, monkeypatch, capsys):
    """`framesem parse` on a file's bytes, with the model that is already loaded."""
    monkeypatch.setattr("framesem_allennlp.load", lambda **_: parser)

    def run(name, content, *options, status=0):
        (tmp_path / name).write_bytes(content)
        assert main(["parse", str(tmp_path / name), *options]) == status
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(("name", "megabytes"), [("fast", 25), ("accurate", 25)])
def test_the_model_fits_the_package(name, megabytes):
    assert SHIPPED[name].stat().st_size <= megabytes * 1_000_000


def test_a_verb_is_a_target_and_a_name_that_spells_one_is_not(parser):
    found = targets(parser("Nora handed the ladder to Bob."))

    assert found["handed"].frame == "Giving" and "Bob" not in found
    roles = {argument.role: argument.text for argument in found["handed"].arguments}
    assert roles == {"Donor": "Nora", "Theme": "the ladder", "Recipient": "to Bob"}


def test_repeated_words_have_their_own_offsets_and_a_phrasal_verb_is_one_target(parser):
    found = targets(parser("The cook told the cook to give up."))

    spans = {argument.role: argument.spans for argument in found["told"].arguments}
    assert (spans["Speaker"], spans["Addressee"]) == (((0, 8),), ((14, 22),))
    assert found["give up"].target == ((26, 33),) and "give" not in found


def test_a_split_target_has_two_pieces(parser):
    found = targets(parser("They blew the bridge up."))

    assert found["blew up"].target == ((5, 9), (21, 23))
    assert found["blew up"].lexical_unit == "blow up.v"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ('"I can\'t  go," Ada said.', "said"),
        ("“I can’t\u00a0go,” Ada said.", "said"),
        ("Zoë paid ₹40 for {tea} ~ 😀 * twice.", "paid"),
        ("Zoe\u0308 ｐａｉｄ for the tea.", "ｐａｉｄ"),
        ("THEY PAID FOR THE TEA.", "PAID"),
        ("Whoever won, whose turn is it?", "won"),
        ("We queued to get tickets.", "get"),
    ],
)
def test_the_target_is_found_and_every_span_slices_the_text(parser, text, target):
    parse = parser(text)

    assert_slices_the_text(parse, text)
    assert target in targets(parse)


def test_trailing_space_and_the_batch_change_nothing(parser):
    text = "They studied maps."
    longer = "The committee, which met in March, said that it would study the maps again."

    parses = [parser(text + "\t"), *parser.pipe([text, longer, text + "\t"])]

    assert "studied" in targets(parses[0])
    assert parses[0].frames == parses[1].frames == parses[3].frames == parser(text).frames


def test_short_and_empty_texts_keep_their_places(parser):
    texts = ["Hm.", "We left.", "", "We left.", "== * ==", "_", "7 .", "We ate."]

    parses = list(parser.pipe(texts))

    for parse, text in zip(parses, texts, strict=True):
        assert_slices_the_text(parse, text)
    assert parses[1] == parses[3] and "left" in targets(parses[1])
    assert parses[2].frames == parses[4].frames == parses[5].frames == ()
    assert targets(parses[7])["ate"].frame == "Ingestion"


def test_a_unit_outside_the_lexicon_gets_a_frame_and_a_mark(parser):
    (frame,) = parser({"text": "He wore a fedora.", "frames": [{"target": [[10, 16]]}]}).frames

    assert frame.frame in ("Clothing", "Accoutrements") and frame.lexical_unit == "fedora.n"
    assert frame.to_json()["outside_lexicon"] is True
    assert not targets(parser("He threw the ball."))["threw"].outside_lexicon


def test_a_document_is_split_into_sentences(parser):
    text = "Nora handed the ladder to Bob. " * 2000

    parse = parser(text)

    assert len(parse.sentences) == 2000
    assert len(parse.frames) == 2000 * len(parser(text[:30]).frames) > 0
    assert_slices_the_text(parse, text)


def test_a_very_long_sentence_is_parsed_to_its_end(parser):
    text = "We tested " + "xqz-vbn " * 300 + "and then we bought a car"

    parse = parser(text)

    assert len(parse.sentences) == 1
    assert_slices_the_text(parse, text)
    assert {"tested", "bought"} <= targets(parse).keys()
    assert "a car" in [argument.text for argument in targets(parse)["bought"].arguments]


def test_markup_and_formulas_stay_text(parse_file):
    content = b"<script>alert(1)</script> bought it.\n=SUM(A1) bought it.\n"

    page = parse_file("in.txt", content, "--format", "html")
    table = parse_file("in.txt", content, "--format", "csv")

    assert "<script" not in page and "&lt;" in page
    cells = [cell for row in csv.reader(io.StringIO(table)) for cell in row]
    assert any("=SUM(A1)" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_bad_lines_become_error_records_in_place(parse_file):
    lines = b'{"id": "a", "text": null}\n7\n{"text": \n{"id": "d", "text": "We ate."}\n'

    *failures, parse = map(json.loads, parse_file("in.jsonl", lines, status=1).splitlines())

    assert [(each["id"], each["line"]) for each in failures] == [("a", 1), (None, 2), (None, 3)]
    assert parse["id"] == "d" and parse["frames"]


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("in.txt", "We ate.\n\nZoë left.\n"),
        ("in.jsonl", '{"text": "We ate."}\n{"text": ""}\n{"text": "Zoë left."}\n'),
        ("in.csv", "id,text\n1,We ate.\n2,\n3,Zoë left.\n"),
    ],
)
def test_a_file_saved_by_windows_gives_the_same_parses(parse_file, name, clean):
    saved = clean.rstrip("\n").replace("\n", "\r\n").encode("utf-8-sig")

    output = parse_file(name, clean.encode())

    assert [json.loads(line)["text"] for line in output.splitlines()] == [
        "We ate.",
        "",
        "Zoë left.",
    ]
    assert parse_file(name, saved) == output


def test_the_readmes_examples_print_what_it_shows(root, command):
    examples = re.findall(r"```console\n\$ (.*?)\n(.*?)```", (root / "README.md").read_text(), re.S)

    assert examples
    for line, shown in examples:
        result = command(*shlex.split(line))
        messages = re.sub(r"framesem: Compiling the kernels.*\n", "", result.stderr)
        assert (result.stdout.rstrip(), messages) == (shown.rstrip(), "")


def test_arguments_in_text_with_no_full_stops_point_at_the_right_words(parser):
    parse = parser(" and then ".join(["Nora handed the ladder to Bob"] * 40))

    givings = [frame for frame in parse.frames if frame.text == "handed"]
    assert len(parse.sentences) == 1 and len(givings) == 40
    for frame in givings:
        (_, end), roles = frame.target[0], {each.role: each.spans for each in frame.arguments}
        assert roles["Theme"] == ((end + 1, end + len(" the ladder")),)
