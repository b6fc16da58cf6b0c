"""Small cases whose scores are worked out by arithmetic. Tallies are (credit, gold, predicted)."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.annotations import Argument, Frame, Record
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.lexicon import FrameEntry, Lexicon, Relation, Role
from framesem_allennlp.scoring import matching
from framesem_allennlp.scoring.breakdown import Breakdown
from framesem_allennlp.scoring.relations import PartialCredit
from framesem_allennlp.scoring.scorer import NAMES, Scorer, split_metric

TEXT = "a b c d e f g h"
A, B, C, D, E, F, G, H = ((start, start + 1) for start in range(0, 16, 2))


def frame(name, *target, unit=None, **roles):
    arguments = tuple(Argument(role, tuple(spans)) for role, spans in roles.items())
    return Frame(target or (A,), name, unit, arguments)


def tally(lexicon, name, gold, predicted):
    scorer = Scorer(lexicon, [name])
    scorer.add(gold, predicted)
    return pytest.approx(tuple(scorer.tally(name)))


def test_only_core_roles_weigh_one(travel_lexicon):
    scorer = Scorer(travel_lexicon, ["arguments"])
    scorer.add(
        [frame("Moving", Mover=[B], Time=[C], Cause=[D])],
        [frame("Moving", Mover=[B], Undefined=[C])],
    )
    assert scorer.metrics() == pytest.approx(
        {"arguments_precision": 1 / 1.5, "arguments_recall": 1 / 2, "arguments_f1": 4 / 7}
    )


@pytest.mark.parametrize(
    ("name", "no_argument", "no_target"),
    [
        ("arguments", (0, 0, 0), (0, 0, 0)),
        ("arguments_strict", (0, 0, 0.5), (0, 0, 0.5)),
        ("spans", (0, 0, 0.5), (0, 0, 0.5)),
        ("full_exact", (1, 1, 1.5), (0, 0, 0)),
        ("full_partial", (1, 1, 1.5), (0, 0, 0)),
        ("frames_exact", (1, 1, 1), (0, 0, 0)),
        ("frames_partial", (1, 1, 1), (0, 0, 0)),
        ("targets", (1, 1, 1), (0, 0, 0)),
        ("end_to_end", (0, 0, 1), (0, 0, 0)),
        ("end_to_end_framed", (0, 0, 1), (0, 0, 0)),
        ("frame_accuracy", (1, 1, 1), (0, 0, 0)),
    ],
)
def test_which_sentences_each_metric_leaves_out(travel_lexicon, name, no_argument, no_target):
    predicted = [frame("Moving", Time=[B])]
    assert tally(travel_lexicon, name, [frame("Moving")], predicted) == no_argument
    assert tally(travel_lexicon, name, [], predicted) == no_target


@pytest.mark.parametrize(
    ("role", "predicted", "official", "spans"),
    [
        ("Mover", [C, B], (1, 1, 1), (2, 2, 2)),
        ("Mover", [B], (0, 1, 1), (1, 2, 1)),
        ("Mover", [(B[0], C[1])], (0, 1, 1), (0, 2, 1)),
        ("Mover", [B, C, C], (0, 1, 1), (2, 2, 2)),
        ("Path", [B], (1, 2, 1), (1, 2, 1)),
        ("Path", [B, C, C], (2, 2, 2), (2, 2, 2)),
    ],
)
def test_pieces(travel_lexicon, role, predicted, official, spans):
    sides = [frame("Moving", **{role: [B, C]})], [frame("Moving", **{role: predicted})]
    assert tally(travel_lexicon, "arguments", *sides) == official
    assert tally(travel_lexicon, "spans", *sides) == spans


def test_end_to_end_framed_counts_each_piece_of_a_right_frame_as_one(travel_lexicon):
    gold = [frame("Moving", Mover=[B, C], Time=[D])]
    predicted = [frame("Moving", Mover=[B], Time=[D]), frame("Eating", C, Time=[D], Eater=[B])]
    assert tally(travel_lexicon, "end_to_end_framed", gold, predicted) == (2, 3, 4)


def test_a_role_listed_twice_is_one_argument(travel_lexicon):
    predicted = Frame((A,), "Moving", arguments=(Argument("Mover", (C,)), Argument("Mover", (B,))))
    gold = frame("Moving", Mover=[B, C])
    assert tally(travel_lexicon, "arguments", [gold], [predicted]) == (1, 1, 1)


def test_a_target_is_its_unordered_and_unmerged_pieces(travel_lexicon):
    gold = [frame("Moving", (0, 1), (1, 2))]
    assert tally(travel_lexicon, "targets", gold, [frame("Eating", (1, 2), (0, 1))]) == (1, 1, 1)
    assert tally(travel_lexicon, "targets", gold, [frame("Moving", (0, 2))]) == (0, 1, 1)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("arguments", (0, 1.5, 1.5)),
        ("spans", (0, 1.5, 1.5)),
        ("full_exact", (0, 2.5, 2.5)),
        ("frames_exact", (0, 1, 1)),
        ("frames_partial", (0.8, 1, 1)),
        ("full_partial", (0.8 + 0.8 + 0.5 * 0.8, 2.5, 2.5)),
        ("end_to_end", (1, 2, 2)),
        ("end_to_end_framed", (0, 2, 2)),
    ],
)
def test_a_related_frame(travel_lexicon, name, expected):
    gold, predicted = frame("Moving", Mover=[B], Time=[C]), frame("Walking", Walker=[B], Time=[C])
    assert tally(travel_lexicon, name, [gold], [predicted]) == expected


@pytest.mark.parametrize(
    ("gold", "predicted", "credit"),
    [
        (frame("Walking", Walker=[B]), frame("Flying", Flier=[B]), 0.64 + 0.64),
        (frame("Moving", Mover=[B]), frame("Eating", Eater=[B]), 0),
        (frame("Moving", Mover=[B]), frame("Walking", Walker=[C]), 0.8),
        (frame("Moving", Mover=[B]), frame("Walking", Time=[B]), 0.8),
        (frame("Moving", Path=[B]), frame("Flying", Time=[B]), 0.8 + 0.5 * 0.8),
        (frame("Flying", Time=[B]), frame("Moving", Path=[B]), 0.8 + 1 * 0.8),
        (frame("Moving", A, Mover=[B]), frame("Walking", C, Walker=[B]), 0),
    ],
)
def test_partial_credit(travel_lexicon, gold, predicted, credit):
    scorer = Scorer(travel_lexicon)
    scorer.add([gold], [predicted])
    assert scorer.tally("full_partial").credit == pytest.approx(credit)


def link(parent, child, *roles):
    return Relation("Using", parent, child, tuple(tuple(pair) for pair in roles))


def test_distance_stops_at_nine():
    credit = PartialCredit([link(str(step), str(step + 1), "xx") for step in range(10)])
    assert credit.of_frame("0", "9") == pytest.approx(0.8**9)
    assert credit.of_role(("9", "x"), ("0", "x")) == pytest.approx(0.8**9)
    assert credit.of_frame("0", "10") == 0


def test_a_role_needs_the_distance_of_its_frames():
    credit = PartialCredit([link("P", "Q"), link("P", "R", "xx"), link("R", "Q", "xx")])
    assert credit.of_role(("P", "x"), ("Q", "x")) == 0


def test_paths_are_the_edges_into_the_predicted_node():
    credit = PartialCredit([link("P", "Q", "xx"), link("P", "Q"), link("Q", "R", "xx")])
    assert credit.of_role(("P", "x"), ("R", "x")) == pytest.approx(0.64)
    assert credit.of_role(("R", "x"), ("P", "x")) == pytest.approx(0.64 / 2)


def test_more_role_paths_than_frame_paths_earn_no_more():
    credit = PartialCredit([link("P", "Q", "xy", "xz"), link("Q", "R", "yx", "zx")])
    assert credit.of_role(("P", "x"), ("R", "x")) == pytest.approx(0.64)


@pytest.mark.parametrize("order", [1, -1])
def test_roles_on_one_span_get_the_best_pairing(order):
    lexicon = Lexicon(
        "shared",
        [FrameEntry("P", (Role("a"), Role("b"))), FrameEntry("Q", (Role("x"), Role("y", "")))],
        [link("P", "Q", "ax", "ay", "bx")],
    )
    gold = frame("P", **{role: [B] for role in "ab"[::order]})
    # Giving x to a would leave b with nothing.
    expected = (0.8 + 0.5 * 0.8 + 0.8, 3, 2.5)
    assert tally(lexicon, "full_partial", [gold], [frame("Q", x=[B], y=[B])]) == expected


def test_a_later_frame_on_a_target_replaces_the_earlier(travel_lexicon):
    same = [frame("Moving", Mover=[B]), frame("Moving", Time=[C])]
    assert tally(travel_lexicon, "full_exact", same, same[1:]) == (1.5, 1.5, 1.5)
    other = [frame("Moving", Mover=[B]), frame("Walking", Time=[C])]
    assert tally(travel_lexicon, "full_partial", other, other) == (1.5, 2.5, 2.5)


def test_targets_without_frames(travel_lexicon):
    scorer = Scorer(travel_lexicon)
    scorer.add([frame("Moving", A, Mover=[B]), frame("Eating", C)], [frame(None, A)])
    assert {key: value for key, value in scorer.metrics().items() if value} == pytest.approx(
        {"targets_precision": 1, "targets_recall": 1 / 2, "targets_f1": 2 / 3}
    )
    assert tally(travel_lexicon, "frames_partial", [frame(None)], [frame(None)]) == (0, 0, 0)


def test_frame_accuracy_is_over_gold_targets(travel_lexicon):
    scorer = Scorer(travel_lexicon, ["frame_accuracy"])
    gold = [
        frame("Moving", A, unit="go.v"),
        frame("Moving", B, unit="go.v"),
        frame("Walking", C, unit="go.v"),
        frame("Eating", D, unit="eat.v"),
        frame("Eating", E),
    ]
    names = {A: "Moving", B: "Walking", D: "Eating", E: "Eating", F: "Eating"}
    scorer.add(gold, [frame(name, target, unit="go.v") for target, name in names.items()])
    assert scorer.metrics() == {"frame_accuracy": 3 / 5, "frame_accuracy_ambiguous": 1 / 3}


def test_counts_add_up_across_scorers_and_reset(travel_lexicon):
    whole, *parts = (Scorer(travel_lexicon) for _ in range(3))
    empty = dict(whole.counts)
    gold = [frame("Moving", Mover=[B], Time=[C])]
    for part, predicted in zip(parts, (gold, [frame("Moving", Time=[D])]), strict=True):
        part.add(gold, predicted)
        whole.add(gold, predicted)
    summed = Counter(parts[0].counts)
    summed.update(parts[1].counts)
    assert parts[0].metrics(summed) == whole.metrics()
    assert list(whole.counts) == list(empty)
    whole.reset()
    assert whole.counts == empty
    assert set(whole.metrics().values()) == {0}


def test_exact_metrics_build_no_graph(travel_lexicon, monkeypatch):
    monkeypatch.delattr(matching, "PartialCredit")
    scorer = Scorer(travel_lexicon, [name for name in NAMES if "partial" not in name])
    scorer.add([frame("Moving", Mover=[B])], [frame("Walking", Walker=[B])])
    assert scorer.tally("arguments") == (0, 1, 1)


def test_metric_names(travel_lexicon):
    for key in Scorer(travel_lexicon).metrics():
        assert split_metric(key)[0] in NAMES
    assert split_metric("arguments_strict") == ("arguments_strict", "f1")
    with pytest.raises(FramesemError, match="Did you mean 'spans'"):
        Scorer(travel_lexicon, ["span"])


@pytest.mark.parametrize(
    ("predicted", "gold_kind", "predicted_kind"),
    [
        (frame("Moving", Mover=[B, C]), "correct", "correct"),
        (frame("Moving", H, Mover=[B, C]), "missed target", "extra target"),
        (frame("Walking", Walker=[B, C]), "wrong frame", "wrong frame"),
        (frame("Moving", Time=[B, C]), "wrong role", "wrong role"),
        (frame("Moving", Mover=[(2, 5)]), "same words, other pieces", "same words, other pieces"),
        (frame("Moving", Mover=[(2, 7)]), "wrong boundary", "wrong boundary"),
        (frame("Moving", Time=[(4, 7)]), "wrong role and boundary", "wrong role and boundary"),
        (frame("Moving", Mover=[G]), "missed argument", "extra argument"),
    ],
)
def test_kinds_of_error(travel_lexicon, predicted, gold_kind, predicted_kind):
    breakdown = Breakdown(travel_lexicon, "arguments", by="error")
    breakdown.add(Record(TEXT), [frame("Moving", Mover=[B, C])], [predicted])
    assert [kind for kind, row in breakdown.rows().items() if row.gold] == [gold_kind]
    assert [kind for kind, row in breakdown.rows().items() if row.predicted] == [predicted_kind]


def test_partial_credit_is_shown_in_both_rows(travel_lexicon):
    breakdown = Breakdown(travel_lexicon, "frames_partial", by="frame")
    breakdown.add(Record(TEXT), [frame("Moving")], [frame("Walking")])
    rows = breakdown.rows()
    assert (rows["Moving"].recall, rows["Moving"].predicted) == (0.8, 0)
    assert (rows["Walking"].precision, rows["Walking"].gold) == (0.8, 0)


def test_length_counts_gold_tokens_or_else_words(travel_lexicon):
    frames = [frame("Moving", Mover=[(2, 7), (10, 11)])]
    for token_spans, length in ((None, "4-5"), ((A, (2, 5), D, E, F), "3")):
        breakdown = Breakdown(travel_lexicon, "arguments", by="length")
        breakdown.add(Record(TEXT, token_spans=token_spans), frames, frames)
        assert list(breakdown.rows()) == [length]


pieces = st.lists(st.sampled_from([B, C, (2, 5), D]), min_size=1, max_size=2).map(tuple)
roles = st.sampled_from(["Mover", "Walker", "Flier", "Time", "Path"])
sentences = st.lists(
    st.builds(
        Frame,
        target=st.sampled_from([(A,), (A, B), (H,)]),
        frame=st.sampled_from(["Moving", "Walking", "Flying", "Eating", None]),
        lexical_unit=st.sampled_from(["go.v", None]),
        arguments=st.lists(st.builds(Argument, roles, pieces), max_size=3).map(tuple),
    ),
    max_size=3,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(gold=sentences, predicted=sentences)
def test_every_breakdown_adds_up_to_its_metric(travel_lexicon, gold, predicted):
    scorer = Scorer(travel_lexicon)
    scorer.add(gold, predicted)
    for name in NAMES:
        expected = scorer.tally(name)
        assert expected.credit <= expected.predicted + 1e-9
        for by in ("frame", "role", "length", "error"):
            breakdown = Breakdown(travel_lexicon, name, by=by)
            breakdown.add(Record(TEXT), gold, predicted)
            sums = [
                sum(getattr(row, field) for row in breakdown.rows().values())
                for field in ("predicted_credit", "gold_credit", "gold", "predicted")
            ]
            assert sums == pytest.approx([expected.credit, *expected])
            assert breakdown.total.f1 == pytest.approx(expected.f1)
    assert scorer.tally("full_partial").credit >= scorer.tally("full_exact").credit
