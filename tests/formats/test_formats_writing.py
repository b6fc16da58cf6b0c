import io
import json
import sys
from pathlib import Path

import pytest
from lxml import etree

from framesem_allennlp.cli.main import main
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.framenet.lexicon_files import read_lexicon

RELEASE = Path(__file__).parents[2] / "fixtures" / "framenet"

PARSE = {
    "id": "a",
    "text": "Hm.  Ada gave it up.",
    "tokens": ["Hm", ".", "Ada", "gave", "it", "up", "."],
    "sentences": [[0, 3], [5, 20]],
    "frames": [
        {
            "frame": "Activity_stop",
            "lexical_unit": "give up.v",
            "target": [[9, 13], [17, 19]],
            "score": 0.5,
            "arguments": [
                {"role": "Agent", "spans": [[5, 8]]},
                {"role": "Activity", "spans": [[14, 16], [17, 20]]},
            ],
        }
    ],
}
ERROR = {"id": "b", "line": 9, "error": "The text is null."}


def annotated(text, *arguments, tokens=None, **frame):
    """A record whose one target is its first two characters."""
    roles = [{"role": role, "spans": [span]} for role, span in arguments]
    frames = [{"frame": "Motion", "target": [[0, 2]], "arguments": roles, **frame}]
    return {"text": text, "tokens": tokens or text.split(), "frames": frames}


@pytest.fixture
def convert(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(records, *options, status=0):
        Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        assert main(["convert", "in.jsonl", "--to", *options]) == status
        return capsys.readouterr()

    return run


def annotation(record):
    return record.text, [
        (frame.frame, frame.lexical_unit, frame.target, frame.arguments) for frame in record.frames
    ]


def labels(sentence):
    return [tuple(label.attrib.values()) for label in sentence.iter("label")]


@pytest.mark.parametrize("split", ["train", "dev", "test"])
@pytest.mark.parametrize(("to", "name"), [("conll", "a.conll.gz"), ("semafor", "a.frame.elements")])
def test_round_trip(tmp_path, split, to, name):
    spec, path = f"{RELEASE}@{split}", tmp_path / name
    assert main(["convert", spec, "--to", to, "-o", str(path)]) == 0
    records = [record for record in read_corpus(spec) if record.frames or to == "semafor"]
    again = list(read_corpus(path))
    assert list(map(annotation, again)) == list(map(annotation, records))
    if to == "conll":
        assert [record.pos_tags for record in again] == [record.pos_tags for record in records]


def test_conll(convert):
    out, err = convert(
        [{**PARSE, "pos_tags": ["UH", ".", "NNP", "VBD", "PRP", "RP", "."]}], "conll"
    )
    assert out.replace("\t", "|") == (
        "1|Ada|_|Ada|NNP|NNP|1|_|_|_|_|_|_|_|S-Agent\n"
        "2|gave|_|give|VBD|VBD|1|_|_|_|_|_|give up.v|Activity_stop|O\n"
        "3|it|_|it|PRP|PRP|1|_|_|_|_|_|_|_|S-Activity\n"
        "4|up|_|up|RP|RP|1|_|_|_|_|_|give up.v|Activity_stop|B-Activity\n"
        "5|.|_|.|.|.|1|_|_|_|_|_|_|_|I-Activity\n\n"
    )
    assert "Sentences with no target, left out: 1 (first: in.jsonl, line 1)" in err
    assert "no place for these keys: id, score." in err


def test_parses_that_are_dropped_are_named(convert):
    parses = {"dependencies": {"heads": [-1], "labels": ["ROOT"]}, "phrases": ["(VP (VB Go))"]}
    _, err = convert([annotated("Go") | parses], "conll")
    assert "no place for these keys: dependencies, phrases." in err


def test_frame_elements(convert):
    convert([PARSE], "semafor", "-o", "a.frame.elements")
    assert Path("a.tokenized").read_text() == "Hm .\nAda gave it up .\n"
    row = "1|0.5|4|Activity_stop|give up.v|1_3|gave up|1|Agent|0|Activity|2|Activity|3:4\n"
    assert Path("a.frame.elements").read_text() == row.replace("|", "\t")
    out, err = convert([PARSE], "semafor")
    assert out == row.replace("|", "\t")
    assert "The sentences were not written" in err


def test_semafor_json(convert):
    def named(name, *spans):
        keys = ("start", "end", "text")
        return {"name": name, "spans": [dict(zip(keys, span, strict=True)) for span in spans]}

    out, _ = convert([PARSE], "semafor-json")
    roles = [named("Agent", (0, 1, "Ada")), named("Activity", (2, 3, "it"), (3, 5, "up ."))]
    frame = {
        "target": named("Activity_stop", (1, 2, "gave"), (3, 4, "up")),
        "annotationSets": [{"rank": 0, "score": 0.5, "frameElements": roles}],
    }
    assert list(map(json.loads, out.splitlines())) == [
        {"frames": [], "tokens": ["Hm", "."]},
        {"frames": [frame], "tokens": ["Ada", "gave", "it", "up", "."]},
    ]
    convert([PARSE], "semafor", "-o", "a.json")
    assert Path("a.json").read_text() == out


def test_semeval(convert):
    root = etree.fromstring(convert([PARSE, {"text": ""}], "semeval").out.encode())
    path = "/corpus/documents/document/paragraphs/paragraph/sentences/sentence"
    sentences = root.xpath(path)
    assert [sentence[0].text for sentence in sentences] == ["Hm.  ", "Ada gave it up.", None]
    layers = "annotationSets/annotationSet[@frameName='Activity_stop']/layers/layer"
    target, roles = sentences[1].xpath(layers)
    assert (target.get("name"), roles.get("name")) == ("Target", "FE")
    assert labels(target[0]) == [("Target", "4", "7"), ("Target", "12", "13")]
    assert labels(roles) == [("Agent", "0", "2"), ("Activity", "9", "10"), ("Activity", "12", "14")]
    # The official script finds a first child only after whitespace.
    assert all(element.text.isspace() for element in root.iter() if len(element))


def test_the_frames_and_relations_of_a_release(tmp_path):
    assert main(["convert", f"{RELEASE}@dev", "--to", "semeval", "-o", f"{tmp_path}/a.xml"]) == 0
    lexicon = read_lexicon(RELEASE)
    frames = etree.parse(tmp_path / "a.frames.xml")
    assert frames.xpath("frame/@name") == list(lexicon.frames)
    assert frames.xpath("frame[@name='Giving']/fes/fe[@name='Donor']/@coreType") == ["Core"]
    path = "frame-relation-type/frame-relations/frame-relation"
    written = [
        (
            element.xpath("../../@name")[0],
            element.get("superFrameName"),
            element.get("subFrameName"),
            tuple((pair.get("superFEName"), pair.get("subFEName")) for pair in element),
        )
        for element in etree.parse(tmp_path / "a.relations.xml").xpath(path)
    ]
    expected = [(item.type, item.parent, item.child, item.roles) for item in lexicon.relations]
    assert written
    assert sorted(written) == sorted(expected)


def test_xml_keeps_markup_as_text_and_offsets_in_place(convert):
    text = "Go \x01 <b>&\r 😀"
    out, err = convert([annotated(text, ("Goal", [11, 12]))], "semeval")
    root = etree.fromstring(out.encode())
    assert root.findtext(".//text") == text.replace("\x01", "\ufffd")
    assert labels(root) == [("Target", "0", "1"), ("Goal", "11", "11")]
    assert "Characters that XML forbids, written as U+FFFD: 1 (first: in.jsonl, line 1)" in err


def test_predictions_are_cut_as_the_gold_is(convert):
    Path("gold.jsonl").write_text(json.dumps({"text": PARSE["text"], "frames": []}))
    options = ("semeval", "--gold", "gold.jsonl")
    (sentence,) = etree.fromstring(convert([PARSE], *options).out.encode()).iter("sentence")
    assert labels(sentence)[0] == ("Target", "9", "12")
    assert "different texts" in convert([{"text": "Hm."}], *options, status=2).err
    assert "gold.jsonl ends before record 2" in convert([PARSE, PARSE], *options, status=2).err


def test_overlapping_arguments_are_counted_in_conll_and_kept_by_semafor(convert):
    records = [PARSE, annotated("Go far away", ("Goal", [3, 11]), ("Distance", [3, 6]))]
    out, err = convert(records, "conll")
    assert [line.split("\t")[-1] for line in out.splitlines()[-4:-1]] == ["O", "B-Goal", "I-Goal"]
    assert "overlap an earlier one, left out: 1 (first: in.jsonl, line 2)" in err
    assert convert(records, "semafor").out.endswith("\tGoal\t1:2\tDistance\t1\n")


@pytest.mark.parametrize(("to", "name"), [("conll", "a.conll"), ("semafor", "a.fe")])
def test_tokens_that_would_break_a_column(convert, to, name):
    tokens = ["Go", "\t", "New\tYork City", "a\0b", "_"]
    record = annotated(" ".join(tokens), ("Goal", [5, 18]), ("Time", [23, 24]), tokens=tokens)
    _, err = convert([record], to, "-o", name)
    (again,) = read_corpus(name)
    assert again.tokens == ("Go", "New", "York", "City", "a\ufffdb", "_")
    assert [argument.text for argument in again.frames[0].arguments] == ["New York City", "_"]
    assert again.frames[0].lexical_unit is None
    assert "split at their spaces: 1" in err
    assert "nothing visible, left out: 1" in err


def test_a_record_with_no_tokens_is_tokenised(convert):
    record = {**annotated("Go home, Ada. We ate.", ("Goal", [3, 7])), "tokens": None}
    convert([{"text": ""}, record], "semafor", "-o", "a.fe")
    assert Path("a.tokenized").read_text() == "\nGo home , Ada .\nWe ate .\n"
    assert Path("a.fe").read_text() == "1\t0.0\t2\tMotion\t_\t0\tGo\t1\tGoal\t1\n"


def test_a_target_with_no_frame(convert):
    records = [annotated("Go", frame=None, lexical_unit="go")]
    convert(records, "conll", "-o", "a.conll")
    (frame,) = next(read_corpus("a.conll")).frames
    assert (frame.frame, frame.lexical_unit, frame.text) == (None, "go", "Go")
    for to in ("semafor", "semeval"):
        assert "Targets with no frame, left out: 1" in convert(records, to).err


def test_error_records_are_counted_or_refused(convert):
    records = [annotated("Go"), ERROR, annotated("Up")]
    assert json.loads(convert(records, "jsonl", status=1).out.splitlines()[1]) == ERROR
    for to in ("conll", "semafor", "semafor-json"):
        err = convert(records, to, "-o", "a.fe", status=1).err
        assert "Error records, left out: 1 (first: in.jsonl, record 2)" in err
    assert Path("a.tokenized").read_text() == "Go\n\nUp\n"
    assert "record 2: This is an error record" in convert(records, "semeval", status=2).err


@pytest.mark.parametrize(
    ("record", "to", "message"),
    [
        (annotated("Go on", ("Go\tal", [3, 5])), "conll", "line 1: The name 'Go\\tal'"),
        (annotated("Go", frame="A\x01"), "semeval", "line 1: The name 'A\\x01'"),
        (annotated("Gone"), "semafor", "line 1: The target [0, 2] ('Go') does not start and end"),
        ({"text": 7}, "jsonl", "line 1: text must be a string"),
        ({"tokens": ["Hm"]}, "conll", "has no target"),
    ],
)
def test_a_refusal_names_the_place_and_spares_the_output(convert, record, to, message):
    Path("out").write_text("earlier")
    assert message in convert([record], to, "-o", "out", status=2).err
    assert Path("out").read_text() == "earlier"


def test_no_output_replaces_the_sentences_of_the_input(convert, capsys):
    convert([PARSE], "semafor", "-o", "a.frame.elements")
    for to, name in (("semafor", "a.fe"), ("jsonl", "a.tokenized")):
        assert main(["convert", "a.frame.elements", "--to", to, "-o", name]) == 2
        assert "a.tokenized. Choose another output" in capsys.readouterr().err
    assert Path("a.tokenized").read_text() == "Hm .\nAda gave it up .\n"


def test_options_that_do_not_apply(convert):
    assert "goes with" in convert([PARSE], "conll", "--framenet", str(RELEASE), status=2).err
    assert "needs -o" in convert([PARSE], "semeval", "--framenet", str(RELEASE), status=2).err


def test_standard_input(convert, capsys, monkeypatch):
    expected = convert([PARSE], "semafor-json").out
    piped = io.BufferedReader(io.BytesIO(json.dumps(PARSE).encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert main(["convert", "-", "--to", "semafor-json"]) == 0
    assert capsys.readouterr().out == expected


def test_a_converted_corpus_is_gold_for_score(tmp_path, capsys):
    gold, predicted = str(tmp_path / "a.fe"), str(tmp_path / "a.jsonl")
    assert main(["convert", f"{RELEASE}@dev", "--to", "semafor", "-o", gold]) == 0
    assert main(["convert", f"{RELEASE}@dev", "--to", "jsonl", "-o", predicted]) == 0
    assert main(["score", gold, predicted, "--framenet", str(RELEASE), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["full_exact_f1"] == 1
