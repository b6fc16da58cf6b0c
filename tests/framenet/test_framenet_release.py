import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from framesem_allennlp.annotations import Argument
from framesem_allennlp.corpora.held_out import HeldOut
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.corpus import held_out_corpora, read_corpus
from framesem_allennlp.formats.jsonl import record_from_line, record_to_line

ROOT = Path(__file__).parents[2]
RELEASE = ROOT / "fixtures/framenet"


@pytest.fixture
def release(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "me@home" / "renamed")


def by_text(split, report=None, **options):
    return {r.text.strip(): r for r in read_corpus(f"{RELEASE}@{split}", report, **options)}


def document(tmp_path, text, tokens, sets="", layer="PENN"):
    labels = "".join(f'<label start="{a}" end="{b - 1}" name="{tag}"/>' for a, b, tag in tokens)
    path = tmp_path / "one.xml"
    path.write_text(
        f'<fullTextAnnotation><sentence ID="1"><text>{text}</text>\n<annotationSet status="UNANN">'
        f'<layer name="{layer}">{labels}</layer></annotationSet>{sets}</sentence>'
        "</fullTextAnnotation>",
        encoding="utf-8",
    )
    return path


def annotation_set(layers="", frame="Departing", number=2, target='start="3" end="6"'):
    return (
        f'<annotationSet ID="{number}" luName="leave.v" frameName="{frame}" status="MANUAL">'
        f'<layer rank="1" name="Target"><label {target}/></layer>{layers}</annotationSet>'
    )


WE_LEFT = ("We left .", [(0, 2, "PP"), (3, 7, "VVD"), (8, 9, "sent")])


def test_a_sentence_becomes_a_whole_record():
    record = by_text("train")["Nora handed the ladder to Bob ."]
    assert record.extra == {"id": 1001, "doc": "Village__Harbour"}
    assert record.sentences == ((0, 31),)
    assert record.tokens == ("Nora", "handed", "the", "ladder", "to", "Bob", ".")
    assert record.pos_tags == ("NNP", "VBD", "DT", "NN", "TO", "NNP", ".")
    [frame] = record.frames
    assert (frame.frame, frame.lexical_unit) == ("Giving", "hand.v")
    assert (frame.target, frame.text) == (((5, 11),), "handed")
    assert frame.arguments[2] == Argument("Recipient", ((23, 29),), "to Bob")


def test_adjacent_pieces_are_joined_in_targets_but_not_in_arguments():
    records = by_text("train")
    assert records["The cook said that he will give up ."].frames[0].target == ((27, 34),)
    assert records["Bob gave the plan up ."].frames[0].target == ((4, 8), (18, 20))
    [rolled] = records["The ball rolled down the hill under the gate into the river ."].frames
    assert rolled.arguments[1].spans == ((16, 29), (30, 44))


def test_what_is_skipped_is_counted():
    report = Report("train")
    records = by_text("train", report)
    assert records["The harbour was quiet ."].frames == ()
    assert report.summary() == (
        "train: kept 42 sentences; 43 targets; 1 targets whose lexical unit has no file. "
        "Skipped 1 labels off token boundaries; 6 null instantiations; 1 unannotated sets."
    )


def test_unannotated_sets_stay_in_the_test_split():
    assert len(by_text("test")["Bob ate the pears and left ."].frames) == 2


def test_repeated_faulty_and_second_rank_annotation_is_skipped(tmp_path):
    theme = '<layer rank="{}" name="FE"><label start="0" end="1" name="Theme"/></layer>'
    sets = (
        annotation_set(theme.format(2))
        + annotation_set(theme.format(1))
        + annotation_set(frame="Test35")
        + annotation_set(frame="Motion", number=2019791)
    )
    [record] = read_corpus(document(tmp_path, *WE_LEFT, sets))
    assert [(frame.frame, frame.arguments) for frame in record.frames] == [("Departing", ())]


def test_undefined_roles_are_kept_and_counted(release):
    path = release / "frame/Departing.xml"
    path.write_text(path.read_text().replace('name="Manner"', 'name="Style"'))
    report = Report("train")
    assert len(list(read_corpus(f"{release}@train", report))) == 42
    assert report.kept["arguments in the undefined role Departing.Manner"] == 1


@pytest.mark.parametrize(
    ("text", "layer", "tokens", "tags"),
    [
        ('" Go . "', [(2, 4, "VV")], ['"', "Go", ".", '"'], ("``", "VB", ".", "''")),
        ("Go home", [(0, 2, "VV")], ["Go", "home"], None),
        ("Go home", [(1, 3, "VV"), (4, 8, "nn")], ["Go", "home"], None),
        ("Go.", [(0, 2, "VV"), (2, 3, "sent")], ["Go", "."], ("VB", ".")),
        (
            "  é has its ]",
            [(2, 3, "NPS"), (4, 7, "VHZ"), (8, 11, "PP$"), (12, 13, "sym")],
            ["é", "has", "its", "]"],
            ("NNPS", "VBZ", "PRP$", "-RRB-"),
        ),
    ],
)
def test_tokens_cover_the_text_whatever_the_layer_says(tmp_path, text, layer, tokens, tags):
    [record] = read_corpus(document(tmp_path, text, layer))
    assert (record.text, list(record.tokens), record.pos_tags) == (text, tokens, tags)


@pytest.mark.parametrize("split", ["train", "dev", "test", "exemplars"])
def test_records_are_valid_input(split):
    for record in read_corpus(f"{RELEASE}@{split}"):
        assert record_from_line(record_to_line(record), 1) == record


def test_exemplars_leave_out_test_sentences_and_broken_sets():
    report = Report("exemplars")
    records = by_text("exemplars", report)
    assert len(records) == 13
    assert not any("FARMER" in text for text in records)
    assert report.skipped["dev and test sentences"] == 1
    assert report.skipped["sets with a label off token boundaries"] == 1
    record = records["Ada gave the lamp along with the rope to Nora ."]
    assert record.tokens[4:6] == ("along", "with")
    assert record.pos_tags is None
    assert (record.frames[0].frame, record.frames[0].lexical_unit) == ("Giving", "give.v")


def test_a_sample_of_exemplars_is_spread_over_subcorpora():
    records = by_text("exemplars", exemplars_per_unit=2)
    assert {text for text, r in records.items() if r.frames[0].lexical_unit == "give.v"} == {
        "Omar gave the cat some milk .",
        "Ada gave the lamp along with the rope to Nora .",
    }
    assert len(records) == 10


def test_the_length_limit_comes_before_the_sample():
    records = by_text("exemplars", exemplars_per_unit=1, max_exemplar_tokens=5)
    assert list(records) == ["Mia bought a boat ."]


def test_the_folder_can_have_any_name(release):
    (release / "fulltext/._Village__Market.xml").write_bytes(b"\0\5")
    expected = list(read_corpus(f"{RELEASE}@train"))
    assert list(read_corpus(f"{release}@train")) == expected
    assert list(read_corpus(f"{release}/@train")) == expected
    assert held_out_corpora(f"{release}@exemplars") == [f"{release}@dev", f"{release}@test"]
    assert held_out_corpora(f"{release}@dev") == held_out_corpora("a@train.jsonl") == []


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("{release}", r"needs a split.*@train, .*@dev, .*@test, .*@exemplars"),
        ("{release}@valid", r"no split 'valid'.*@dev"),
        (f"{ROOT}/fixtures/treebank-dev.mrg@trees", "is a treebank"),
        (f"{ROOT}/fixtures/treebank@dev_trees", "is a treebank"),
        ("{release}/lu@train", "not a FrameNet release"),
        ("{release}/..@train", "Did you mean .*renamed"),
        ("{release}2@train", "renamed2 does not exist"),
        ("{release}/absent.jsonl", "absent.jsonl does not exist"),
        ("{release}/frame/Giving.xml", "Giving.xml holds <frame>"),
        (f"{ROOT}/fixtures/vectors.txt", r"is not known.*\.jsonl"),
    ],
)
def test_a_bad_spec_is_an_error_at_once(release, spec, message):
    with pytest.raises(CorpusError, match=message):
        read_corpus(spec.format(release=release))


@pytest.mark.parametrize("split", ["train", "dev", "test", "exemplars"])
def test_a_missing_document_is_never_a_smaller_split(release, split):
    (release / "fulltext/Village__Orchard.xml").rename(release / "fulltext/Other.xml")
    with pytest.raises(CorpusError, match=r"test split's documents: Village__Orchard\.xml"):
        read_corpus(f"{release}@{split}")


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ('{"dev": [], "test": []}', "@dev holds no annotated targets"),
        ('{"dev": ["Village__Ferry"], "test": ["Village__Ferry.xml"]}', "twice"),
        ('{"dev": "Village__Ferry", "test": []}', "splits.json must hold"),
        ('{"dev": ', "splits.json is not valid JSON"),
    ],
)
def test_bad_splits(release, splits, message):
    (release / "splits.json").write_text(splits)
    with pytest.raises(CorpusError, match=message):
        read_corpus(f"{release}@dev")


def test_exemplars_need_their_folder_but_full_text_does_not(release):
    shutil.rmtree(release / "lu")
    assert len(list(read_corpus(f"{release}@dev"))) == 8
    with pytest.raises(CorpusError, match="lu is missing or holds no XML file"):
        read_corpus(f"{release}@exemplars")


def test_broken_xml_names_the_file_and_line(tmp_path):
    path = document(tmp_path, *WE_LEFT, annotation_set(target='start="x" end="6"'))
    with pytest.raises(CorpusError, match=r"one\.xml, line 2: start='x'"):
        read_corpus(path)
    path.write_text(path.read_text()[:-30])
    with pytest.raises(CorpusError, match=r"one\.xml is not well-formed.*line 2"):
        read_corpus(path)


def test_entities_are_refused(tmp_path):
    path = document(tmp_path, "We &verb; .", [])
    path.write_text('<!DOCTYPE a [<!ENTITY verb "left">]>' + path.read_text())
    with pytest.raises(CorpusError, match="DOCTYPE"):
        read_corpus(path)


def test_a_jsonl_corpus_is_strict(tmp_path):
    path = tmp_path / "gold.jsonl.gz"
    path.write_bytes(gzip.compress(b'{"text": "a"}\n\n{"text": 3}\n'))
    with pytest.raises(CorpusError, match=r"gold\.jsonl\.gz, line 3: text must be a string"):
        list(read_corpus(path))
    path.write_bytes(gzip.compress(b"\n"))
    with pytest.raises(CorpusError, match="holds no records"):
        read_corpus(path)


LONG = "The old ferry drifted under the bridge and on towards the island"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"I can\'t (yet)," Zoë said.', True),
        ("`` i ca n't -LRB- yet -RRB- , '' ZOE\u0308 said .", True),
        ("“I can’t (yet),” Zoë said", True),
        ("I can't yet, Ada said.", False),
        ("Zoë said.", False),
        ("!", False),
        (f"{LONG}, unseen.", True),
        (LONG.replace("island", "islands"), True),
        (LONG[8:-11], True),
        (LONG[:35] + "ge while we slept in the barn", False),
        ("We left.", True),
    ],
)
def test_held_out_sentences_are_found_in_other_spellings(tmp_path, text, expected):
    records = [
        {"text": '"I can\'t (yet)," Zoë said.'},
        {"text": LONG},
        {"text": "..."},
        {"text": "Hm. We left.", "sentences": [[0, 3], [4, 12]]},
    ]
    path = tmp_path / "dev.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert (text in HeldOut.of([str(path)])) is expected


def real(path):
    if not (ROOT / path).exists():
        pytest.skip(f"{path} is not here")
    return ROOT / path


@pytest.mark.parametrize(
    ("version", "split", "targets"),
    [
        ("1.5", "train", 16621),
        ("1.5", "dev", 2284),
        ("1.5", "test", 4428),
        ("1.7", "train", 19391),
        ("1.7", "dev", 2272),
        ("1.7", "test", 6714),
    ],
)
def test_the_literatures_counts(version, split, targets):
    records = read_corpus(f"{real(f'data/fndata-{version}')}@{split}")
    assert sum(len(record.frames) for record in records) == targets


def test_the_test_set_is_the_one_that_the_official_script_scored():
    records = read_corpus(f"{real('data/fndata-1.5')}@test")
    with gzip.open(real("data/scorer-cases/gold.jsonl.gz")) as lines:
        gold = [record_from_line(line.decode(), 1) for line in lines]

    def essentials(record):
        # The gold file keeps the XML's pieces of a target, so compare the words they cover.
        return record.text, [
            (
                frame.frame,
                [
                    word.span()
                    for start, end in frame.target
                    for word in re.compile(r"\S+").finditer(record.text, start, end)
                ],
                frame.arguments,
            )
            for frame in record.frames
        ]

    assert list(map(essentials, records)) == list(map(essentials, gold))
