import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Frame, Sentence, join_adjacent, positions
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.lexical.patterns import target_pattern
from framesem_allennlp.lexical.target_index import Candidate, TargetIndex
from framesem_allennlp.lexicon import FrameEntry, Lexeme, LexicalUnit, Lexicon

ROOT = Path(__file__).parents[2]


def index_of(*units, patterns=(), inflect=True):
    units = tuple(LexicalUnit.from_name(unit) if isinstance(unit, str) else unit for unit in units)
    lexicon = Lexicon("tiny", [FrameEntry("Any", (), units)])
    return TargetIndex.build(lexicon, patterns, inflect=inflect)


def marked(text):
    """The tokens, and the target that stars mark: "*gave it *up"."""
    words = text.split()
    target = join_adjacent((at, at + 1) for at, word in enumerate(words) if word[0] == "*")
    return tuple(word.lstrip("*") for word in words), target


def pattern(text, unit):
    tokens, target = marked(text)
    return target_pattern(Sentence(tokens), Frame(target, lexical_unit=unit))


def assert_finds_only(index, text, unit):
    tokens, target = marked(text)
    assert index.candidates(tokens) == ([Candidate(target, unit)] if target else [])


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        ("hand.v", "Nora *HANDED it over"),
        ("get.v", "We queued to *get tickets"),
        ("give up.v", "She *gave *up"),
        ("give up.v", "She *gave the plan *up"),
        ("give up.v", "She *gave a b c d e *up"),
        ("give up.v", "She gave a b c d e f up"),
        ("give up.v", "She gave ; up he went"),
        ("give up.v", "She gave -- up he went"),
        ("take place.v", "They took her place"),
        ("there be.v", "*There *'s time"),
        ("kick the bucket.idio", "He *kicked *the *bucket"),
        ("hold (one's) tongue.idio", "He *held his *tongue"),
        ("lose one's way.v", "They *lost *their *way"),
        ("carry oneself.v", "She *carries *herself well"),
        ("come to a end.v", "It *came *to *an *end"),
        ("course of action.n", "two *courses *of *action"),
        ("police_officer.n", "two *police *officers"),
        ("can [container].n", "two *cans"),
        ("theater [of war].n", "two *theatres"),
        ("charm_((count)).n", "two *charms"),
        ("in_(time).prep", "*in May"),
        ("machine-gun.n", "two *machine-guns"),
        ("machine-gun.n", "two *machine *- *guns"),
        ("machine-gun.n", "two *machine *guns"),
        ("e-mail.v", "I *emailed"),
        ("cooperate.v", "We *co-operated"),
        ("cafe.n", "two *cafés"),
        ("child's play.n", "mere *child *’s *play"),
        ("child's play.n", "mere *child's *play"),
        ("twenty-five.num", "*25 cats"),
        ("two hundred.num", "*200 cats"),
        ("thousand.num", "*1,000 cats"),
        ("nineteenth.a", "the *19th"),
        ("second.n", "the 2nd"),
        ("hello there.intj", "*Hello *there"),
    ],
)
def test_a_unit_is_found_from_its_name(unit, text):
    assert_finds_only(index_of(unit), text, unit)


@pytest.mark.parametrize(
    ("name", "lexemes", "text"),
    [
        ("take captive.v", [("take", "v"), ("captive", "a", True)], "*took him *captive"),
        ("deep fry.v", [("deep", "a"), ("fry", "v")], "*deep *fried"),
        ("hem and haw.v", [("hem", "v"), ("and", "c"), ("haw", "v")], "*hemmed *and *hawed"),
        ("call name.v", [("call", "v"), ("name", "n", True)], "*called me *names"),
        ("sleep_event.n", [("sleep", "n")], "a long *sleep"),
        ("oeuvre.n", [("oeurve", "n")], "her *oeuvre"),
    ],
)
def test_lexemes_and_name_both_count(name, lexemes, text):
    unit = LexicalUnit(name, tuple(Lexeme(*lexeme) for lexeme in lexemes))
    assert_finds_only(index_of(unit), text, name)


def test_overlapping_candidates_all_come_from_left_to_right():
    index = index_of("up.prep", "plan.v", "plan.n", "give up.v", "give.v")
    assert index.candidates(["gave", "plans", "up"]) == [
        Candidate(((0, 1),), "give.v"),
        Candidate(((0, 1), (2, 3)), "give up.v"),
        Candidate(((1, 2),), "plan.n"),
        Candidate(((1, 2),), "plan.v"),
        Candidate(((2, 3),), "up.prep"),
    ]


def test_a_given_target_may_have_any_gap():
    index = index_of("take place.v", "plan.v", "plan.n")
    assert index.units_of(*marked("*took a b c ; d e f *place")) == ("take place.v",)
    assert index.units_of(*marked("*Plans")) == ("plan.n", "plan.v")
    assert index.units_of(*marked("He *yeeted it")) == ()


@pytest.mark.parametrize(
    ("unit", "seen", "text"),
    [
        ("kilometer.n", ["5 *km"], "9 *KM"),
        ("there be.v", ["*is *there time"], "*were *there cats"),
        ("toy car.n", ["a *toy or real *car"], "*toy and model *cars"),
        ("talk to.v", ["we *talk to her"], "he *talked again"),
        # Slips: a part of a unit that is also marked whole, and a unit on a function word.
        ("carry out.v", ["*carry *out", "*carry out"], "they carry bags"),
        ("raise.v", ["raise *the roof"], "the cat"),
    ],
)
def test_training_targets_are_generalised(unit, seen, text):
    index = index_of(unit, patterns=[pattern(one, unit) for one in seen])
    assert_finds_only(index, text, unit)


def test_a_training_unit_outside_the_lexicon_is_inflected():
    index = index_of(patterns=[pattern("He *yeeted it", "yeet.v")])
    assert_finds_only(index, "stop *yeeting", "yeet.v")


def test_other_languages_get_no_english_rules():
    patterns = [pattern("hon *gav inte *upp", "ge upp.v"), pattern("*is", "frysa.v")]
    index = index_of("ge upp.v", "bil.n", "far.n", "frysa.v", patterns=patterns, inflect=False)
    assert_finds_only(index, "han *gav aldrig *upp", "ge upp.v")
    assert_finds_only(index, "han *gav a b c d e f g h *upp", "ge upp.v")
    assert_finds_only(index, "en *Bil bils får", "bil.n")
    assert_finds_only(index, "*is", "frysa.v")


def test_a_frame_without_a_unit_has_no_pattern():
    assert pattern("*left", None) is None


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text(max_size=6), min_size=1, max_size=4), st.text(min_size=1, max_size=9))
def test_any_training_target_makes_one_printable_line_and_is_found_again(words, unit):
    tokens, target = ("x", *words, "x"), ((0, len(words) + 2),)
    line = target_pattern(Sentence(tokens), Frame(target, lexical_unit=unit))
    assert line.isascii() and line.isprintable()
    assert unit in index_of(patterns=[line], inflect=False).units_of(tokens, target)


@pytest.fixture(scope="module")
def index():
    return index_of("give up.v", "give.v", "up.prep", "give-up.n", "up and up.a")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["gave", "give", "Up", "and", "-", "", ".", "give-up", "\n"])))
def test_candidates_are_distinct_and_agree_with_units_of(index, tokens):
    found = index.candidates(tokens)
    assert len(set(found)) == len(found)
    for candidate in found:
        assert candidate.target == join_adjacent(candidate.target)
        assert candidate.lexical_unit in index.units_of(tokens, candidate.target)


def test_no_candidate_reaches_far_in_a_long_sentence(index):
    found = index.candidates(["gave", "up"] * 1000)
    assert max(len(positions(one.target)) for one in found) == 2
    assert max(one.target[-1][1] - one.target[0][0] for one in found) == 6


def test_saving_ignores_order_and_repeats(tmp_path):
    units = ["give up.v", "plan.n", "plan.v"]
    patterns = [pattern("*up he *gave", "give up.v"), pattern("*plán", "plan.n")]
    built = index_of(*units, patterns=patterns)
    built.save(tmp_path / "one.json")
    index_of(*reversed(units), patterns=patterns[::-1] * 2).save(tmp_path / "two.json")
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    tokens = ["up", "she", "gives", "plans", "plán", "up"]
    assert TargetIndex.load(tmp_path / "one.json").candidates(tokens) == built.candidates(tokens)


def test_a_loaded_index_needs_no_heavy_library(index, tmp_path):
    index.save(tmp_path / "index.json")
    script = (
        "import sys; from framesem_allennlp.lexical.target_index import TargetIndex;"
        "assert TargetIndex.load(sys.argv[1]).candidates(['gave']);"
        "print({'lemminflect', 'spacy', 'torch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, tmp_path / "index.json"]
    assert subprocess.check_output(command, cwd=ROOT, text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b'{"format": 1, "for', "damaged"),
        (b"[]", "damaged"),
        (b"\xff", "damaged"),
        (b'{"format": 1, "inflect": true, "forms": 3}', "damaged"),
        (b'{"format": 2}', "Upgrade"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    path = tmp_path / "index.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ArchiveError, match=message) as caught:
        TargetIndex.load(path)
    assert str(path) in str(caught.value)
