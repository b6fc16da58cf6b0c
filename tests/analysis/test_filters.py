import re

import pytest

from framesem_allennlp import FramesemError, Parser, events, load
from framesem_allennlp.analysis.event_kinds import is_event
from framesem_allennlp.analysis.filters import FrameFilter, named_frames
from framesem_allennlp.lexicon import FrameEntry, LexicalUnit, Lexicon, Relation

HARBOUR = "On Monday two officers praised the rescue in the old harbour."


def entry(name, *units):
    return FrameEntry(name, (), tuple(map(LexicalUnit.from_name, units)))


OWN = Lexicon(
    "own",
    [
        entry("Attack"),
        entry("Vehicle"),
        entry("Hacking", "breach.n"),
        entry("Phishing", "phish.v"),
        entry("Drone", "drone.n"),
        entry("Patching", "patch.v"),
        entry("Protocol", "protocol.n"),
        entry("Protocol+"),
    ],
    [
        Relation("Inheritance", "Attack", "Hacking"),
        Relation("Inheritance", "Hacking", "Phishing"),
        Relation("Inheritance", "Phishing", "Hacking"),
        Relation("Inheritance", "Vehicle", "Drone"),
        Relation("Using", "Attack", "Patching"),
    ],
)


@pytest.mark.parametrize(
    ("frame", "unit", "expected"),
    [
        ("Attack", "attack.v", True),
        ("Attack", "assault.n", True),
        ("Attack", "attacker.n", False),
        ("Attack", "cyberraid.n", True),
        ("Attack", "spammer.n", False),
        ("Leadership", "officer.n", False),
        ("Catastrophe", "disaster.n", True),
        ("Dead_or_alive", "dead.a", True),
        ("Age", "old.a", False),
        ("Calendric_unit", "Monday.n", False),
        ("Cardinal_numbers", "two.num", False),
        ("Locative_relation", "in.prep", False),
        ("Vehicle", "hoverboard.n", False),
        ("Hacking", "breach.n", True),
        ("Drone", "drone.n", False),
        ("Patching", "fix.n", True),
        ("Protocol", "protocol.n", False),
        ("Attack", None, True),
        ("Vehicle", None, False),
    ],
)
def test_events_are_told_from_things(frame, unit, expected):
    assert is_event(frame, unit, OWN) is expected


def test_a_plus_takes_heirs_at_any_distance_and_no_other_relatives():
    assert named_frames(("Attack+",), OWN) >= {"Attack", "Hacking", "Phishing"}
    assert "Patching" not in named_frames(("Attack+",), OWN)
    assert named_frames(("Attack",), OWN) == {"Attack"}
    assert named_frames(("Protocol+",), OWN) == {"Protocol+"}


def test_the_shipped_table_has_the_inheritance_of_the_shipped_lexicon(fast):
    for name in ("Event+", "Cause_harm+", "Entity+"):
        assert named_frames((name,), None) == named_frames((name,), fast.lexicon)


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(FramesemError, match="Did you mean 'Hacking'"):
        FrameFilter.of(exclude_frames="Attack, hackin+").check(OWN)


@pytest.mark.parametrize(
    "options", [{"only": "verbs"}, {"min_score": 80}, {"frames": []}, {"exclude_frames": 3}]
)
def test_load_refuses_a_bad_filter(options):
    with pytest.raises(FramesemError, match=next(iter(options))):
        load(**options)


def test_the_events_among_given_targets(fast):
    targets = [{"target": [word.span()]} for word in re.finditer(r"(?!the\b)\b\w+", HARBOUR)]
    parse = fast({"text": HARBOUR, "frames": targets})

    assert len(parse.frames) == 9
    assert [row["target"] for row in events(parse, only="events")] == ["praised", "rescue"]


def test_only_wanted_frames_get_arguments_and_they_get_the_same_ones(fast, monkeypatch):
    targets = [{"target": [word.span()]} for word in re.finditer(r"(?!the\b)\b\w+", HARBOUR)]
    targets[5] |= {"frame": "Rescuing", "lexical_unit": "rescue.n"}
    record = {"text": HARBOUR, "frames": targets}
    everything = fast(record)
    stage, seen = fast._stages["arguments"], []
    annotate = stage.annotate

    def watched(sentences):
        seen.extend(frame.lexical_unit for each in sentences for frame in each.frames)
        return annotate(sentences)

    monkeypatch.setattr(stage, "annotate", watched)
    wanted = FrameFilter.of(only="events")
    parse = Parser(fast._model, wanted)(record)

    assert seen == ["praise.v", "rescue.n"]
    assert [frame.text for frame in parse.frames] == ["praised", "rescue"]
    assert [[(a.role, a.spans) for a in frame.arguments] for frame in parse.frames] == [
        [(a.role, a.spans) for a in frame.arguments]
        for frame in wanted.apply(everything, fast.lexicon).frames
    ]


def test_a_frame_at_exactly_the_least_score_keeps_its_arguments(fast):
    for frame in fast(HARBOUR).frames:
        (parse,) = fast.annotate(
            [fast(HARBOUR)], keep="nothing", wanted=FrameFilter(min_score=frame.score)
        )
        (same,) = [each for each in parse.frames if each.target == frame.target]
        assert {a.role for a in same.arguments} >= {
            a.role for a in frame.arguments if a.score > frame.score + 0.01
        }
