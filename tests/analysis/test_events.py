"""The sentences and their labels are model-written."""

import json

import pytest

from framesem_allennlp import RecordError, events
from framesem_allennlp.formats.jsonl import record_from_line
from framesem_allennlp.formats.skimming import skim_line

ATTACK = "[Assailant Rebels] [T attacked] [Victim the town]."


# fmt: off
@pytest.mark.parametrize(
    ("sentence", "frame", "unit", "doer", "undergoer"),
    [
        (ATTACK, "Attack", "attack.v", "Rebels", "the town"),
        ("[Victim The town] was [T attacked] [Assailant by rebels].", "Attack", "attack.v",
         "by rebels", "The town"),
        ("[Victim The town] was [T attacked] [Time at dawn].", "Attack", "attack.v",
         None, "The town"),
        ("the [T attack] [Victim on the town] [Assailant by rebels]", "Attack", "attack.n",
         "by rebels", "on the town"),
        ("[Destroyer Rome's] [T destruction] [Patient of Carthage]", "Destroying", "destruction.n",
         "Rome's", "of Carthage"),
        ("[Patient Carthage's] [T destruction]", "Destroying", "destruction.n",
         None, "Carthage's"),
        ("[Assailant Bots] [T swarmbombed] [Victim the site].", "Attack", "swarmbomb.v",
         "Bots", "the site"),
        ("[Donor Ada] [T gave] [Recipient Bob] [Theme the keys].", "Giving", "give.v",
         "Ada", "the keys"),
        ('[Message "It is over,"] [T said] [Speaker the mayor].', "Statement", "say.v",
         "the mayor", '"It is over,"'),
        ("[Agent She] [T tried] [Goal to swim].", "Attempt", "try.v", "She", "to swim"),
        ("[Time Today] [Self_mover we] [T walked] [Goal to the pier].", "Self_motion", "walk.v",
         "we", None),
        ("[Victim the town] [Assailant they] [T attacked]", "Attack", "attack.v",
         "they", "the town"),
        ("[Figure A cat] [T in] [Ground a box]", "Interior_profile_relation", "in.prep",
         None, None),
        ("[Pilot Ada] [T ditched] [Craft the glider].", "Ditching", "ditch.v", "Ada", "the glider"),
        ("[Craft It] was [T ditched] [Pilot by Ada].", "Ditching", "ditch.v", "by Ada", "It"),
    ],
)
def test_the_doer_and_the_undergoer(marked, sentence, frame, unit, doer, undergoer):
    (row,) = events(marked(sentence, frame, unit))
    assert (row["doer"], row["undergoer"]) == (doer, undergoer)
# fmt: on


@pytest.mark.parametrize(
    ("sentence", "unit", "marks"),
    [
        ("[Assailant They] didn’t [T attack].", "attack.v", "negated"),
        ("[Assailant They] wo n't ever [T attack].", "attack.v", "negated modal"),
        ("[Assailant They] CANNOT [T attack].", "attack.v", "negated modal"),
        ("Why didnt [Assailant the rebels] [T attack]?", "attack.v", "negated"),
        ("[Assailant They] did not want to [T attack].", "attack.v", ""),
        ("[Assailant They] chose not to [T attack].", "attack.v", "negated"),
        ("[Assailant They] not only [T attacked] but won.", "attack.v", ""),
        ("[Assailant They] may march north and [T attack].", "attack.v", "modal"),
        ("[Assailant They]'d [T attacked] before.", "attack.v", ""),
        ("[Assailant They]'d [T attack] at once.", "attack.v", "modal"),
        ("[Assailant They] were [T attacking].", "attack.v", ""),
        ("[Victim It] could not have been [T attacked].", "attack.v", "negated modal passive"),
        ("[Victim It] got badly [T hit].", "hit.v", "passive"),
        ("Was [Victim the fort] [T attacked]?", "attack.v", "passive"),
        ("[Victim A town] [T attacked] [Assailant by rebels] fell.", "attack.v", "passive"),
        ("[Victim It] was surrounded and [T attacked].", "attack.v", "passive"),
        ("There was no [T attack].", "attack.n", "negated"),
    ],
)
def test_negation_modals_and_the_passive(marked, sentence, unit, marks):
    (row,) = events(marked(sentence, "Attack", unit))
    assert [key for key in ("negated", "modal", "passive") if row[key]] == marks.split()


@pytest.mark.parametrize(
    ("sentence", "frame", "unit", "passive"),
    [
        ("[Cognizer We] were [T supposed] [Opinion to leave].", "Opinion", "suppose.v", False),
        ("It was [T supposed] [Opinion that we had left].", "Opinion", "suppose.v", True),
        ("[Experiencer Ada] was [T worried].", "Emotion_directed", "worried.a", False),
        ("[Experiencer Ada] was [T worried] [Stimulus by it].", "Emotion_directed", "worried.a",
         True),
    ],
)  # fmt: skip
def test_a_passive_form_in_which_nothing_is_done(marked, sentence, frame, unit, passive):
    (row,) = events(marked(sentence, frame, unit))
    assert row["passive"] is passive


def test_a_row_has_plain_values_and_the_users_keys(marked):
    record = marked(f"We did not. {ATTACK}", "Attack", "attack.v", id=[7], score="high")
    record["sentences"] = [[0, 11], [12, 37]]

    assert list(events([{"line": 1, "error": "Bad."}, record])) == [
        {
            "record": 2,
            "sentence": "Rebels attacked the town.",
            "frame": "Attack",
            "lexical_unit": "attack.v",
            "target": "attacked",
            "target_spans": [[19, 27]],
            "score": 0.9,
            "doer": "Rebels",
            "doer_role": "Assailant",
            "doer_spans": [[12, 18]],
            "undergoer": "the town",
            "undergoer_role": "Victim",
            "undergoer_spans": [[28, 36]],
            "negated": False,
            "modal": False,
            "passive": False,
            "roles": {"Assailant": "Rebels", "Victim": "the town"},
            "id": [7],
            "input_score": "high",
        }
    ]


def test_a_users_frame_takes_its_roles_functions_from_its_parent(marked, tmp_path):
    frames = [
        {"name": "Attack", "roles": [{"name": "Assailant"}, {"name": "Victim"}]},
        {"name": "Hacking", "roles": [{"name": "Hacker"}, {"name": "Host"}]},
    ]
    link = {"type": "Inheritance", "parent": "Attack", "child": "Hacking"}
    link["roles"] = [["Assailant", "Hacker"], ["Victim", "Host"]]
    (tmp_path / "own.json").write_text(json.dumps({"frames": frames, "relations": [link]}))
    record = marked("[Host the bank's] [T breach]", "Hacking", "breach.n")

    (alone,) = events(record)
    (row,) = events(record, lexicon=tmp_path / "own.json", frames="Attack+")

    assert (alone["doer"], row["doer"], row["undergoer"]) == ("the bank's", None, "the bank's")


def test_a_parsers_results_give_the_rows_of_their_file(fast, tmp_path):
    parses = list(fast.pipe(["The thief was not arrested by the police.", "We left."]))
    path = tmp_path / "parses.jsonl"
    path.write_text("".join(json.dumps(parse.to_json()) + "\n" for parse in parses))

    rows = list(events(parses))

    assert rows == list(events(path)) == list(events(path, lexicon="fast"))
    (arrest,) = [row for row in rows if row["frame"] == "Arrest"]
    assert (arrest["doer"], arrest["undergoer"]) == ("by the police", "The thief")


@pytest.mark.parametrize(
    ("item", "cause"),
    [("We left.", "is a string"), ({"text": "We left."}, "Parse it"), ({"txt": ""}, "index 0")],
)
def test_what_is_not_a_parse_is_refused(item, cause):
    with pytest.raises(RecordError, match=cause):
        list(events([item]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("[7, 15]", "[7, 99]"),
        ("[7, 15]", "[15, 7]"),
        ("[7, 15]", "[true, 15]"),
        ("[[7, 15]]", "[]"),
        ("[[0, 25]]", "[[0, 9], [3, 25]]"),
        ("Victim", "Assailant"),
        ("Victim", ""),
        ("0.9", "NaN"),
        ('"id": 1', '"id": "\\ud800"'),
        ('"id": 1', '"id": 123456789012345678901234567890'),
        ('"text"', '"sentence"'),
    ],
)
def test_skimming_a_line_gives_what_reading_it_does(marked, old, new):
    line = json.dumps(marked(ATTACK, "Attack", "attack.v", id=1)).replace(old, new)
    skimmed, read = skim_line(line, 1), record_from_line(line, 1)

    assert getattr(skimmed, "error", None) == getattr(read, "error", None)
    assert list(events([skimmed])) == list(events([read]))


def test_a_text_that_was_edited_after_its_parse_is_refused():
    frames = [{"frame": "Departing", "target": [[3, 7]], "text": "left"}]
    parse = {"tokens": ["We", "left"], "token_spans": [[0, 2], [3, 7]], "frames": frames}
    line = json.dumps({"text": "<b>We left</b>", "sentences": [[0, 7]], **parse})

    assert "tokens[0]" in skim_line(line, 1).error
