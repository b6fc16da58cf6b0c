"""scripts/recipes/write-teaching-data on the fixtures, and the files in teaching/."""

import re

from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.lexical.sense_evidence import SenseEvidence


def targets(record):
    return [(frame.text, frame.lexical_unit, frame.frame) for frame in record.frames]


def test_semcor_gives_frames_by_the_table_and_none_for_a_name(teaching_data):
    split, joined = read_corpus(teaching_data / "semcor.jsonl")

    assert targets(split) == [("picked up", "pick up.v", "Getting"), ("Hand", "hand.n", "none")]
    assert split.pos_tags == ("NNP", "NNP", "VB", "DT", "NN", "RP", ".")
    assert targets(joined) == [
        ("gave up", "give up.v", "Activity_stop"),
        ("sold", "sell.v", "none"),
    ]


def test_labelled_sentences_and_wordnets_examples_become_records(teaching_data):
    sentences = list(read_corpus(teaching_data / "sentences.jsonl"))
    (example,) = read_corpus(teaching_data / "wordnet.jsonl")

    assert targets(sentences[3])[0] == ("gave up", "give up.v", "Activity_stop")
    assert sentences[3].pos_tags == ("NNP", "VB", "X", "NN", "RP", "X")
    assert targets(example) == [("cease", "cease.v", "Activity_stop")]


def test_the_evidence_has_the_table_its_neighbours_and_the_counts(teaching_data):
    evidence = SenseEvidence.load(teaching_data / "sense-evidence.json")

    assert evidence.frames_of("donate.v") == {"Giving": [1, 0, 0, 1]}
    assert evidence.frames_of("devour.v") == {"Ingestion": [0, 1, 0, 1]}
    assert evidence.frames_of("roll.v")["none"] == [0, 0, 0, 3]


def test_every_label_in_teaching_is_a_frame_of_the_shipped_lexicon(root, fast):
    folder = root / "teaching"
    rows = [x for path in folder.glob("*.tsv") for x in path.read_text("utf-8").splitlines()[1:]]
    names = {row.split("\t")[1] for row in rows}
    for path in folder.glob("sentences/*.txt"):
        names.update(re.findall(r"/[nva]:(\S+)", path.read_text("utf-8")))

    assert len(names) > 900 and names - fast.lexicon.frames.keys() == {"none"}
