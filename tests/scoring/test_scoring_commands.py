import io
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from framesem_allennlp import FramesemError, Parse, score
from framesem_allennlp.cli.main import main
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.framenet.lexicon_files import write_lexicon


def frame(name, target, **roles):
    arguments = [{"role": role, "spans": [span]} for role, span in roles.items()]
    return {"frame": name, "target": [target], "arguments": arguments}


def walked(**roles):
    return {"text": "Ann walked today", "frames": [frame("Walking", [4, 10], **roles)]}


GOLD = [walked(Walker=[0, 3], Time=[11, 16]), {"text": "Hm.", "frames": []}, walked(Walker=[0, 3])]
PREDICTED = [walked(Walker=[0, 3]), GOLD[1], walked(Time=[0, 3])]
SCORE = ("score", "gold.jsonl", "pred.jsonl")
COMPARE = ("compare", "gold.jsonl", "pred.jsonl", "gold.jsonl")


def write(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, travel_lexicon):
    monkeypatch.chdir(tmp_path)
    write_lexicon(travel_lexicon, Path("lexicon.json"))
    write("gold.jsonl", GOLD)
    write("pred.jsonl", PREDICTED)

    def run(*arguments, status=0, lexicon=("--framenet", "lexicon.json")):
        assert main([*arguments, *lexicon]) == status
        captured = capsys.readouterr()
        assert status == 0 or captured.out == ""
        return captured

    return run


def rows(table):
    return [" ".join(line.split()) for line in table.splitlines()]


def test_json_is_one_flat_object(run):
    scores = json.loads(run(*SCORE, "--json").out)
    assert len(scores) == 10 * 3 + 2
    assert (scores["arguments_recall"], scores["arguments_f1"]) == (0.4, 0.5)


def test_the_table(run):
    table = rows(run(*SCORE).out)
    assert "arguments 66.67 40.00 50.00 2.5 1.5" in table
    assert table[-2:] == ["frame_accuracy 100.00 2", "frame_accuracy_ambiguous - 0"]


def test_predictions_from_standard_input_as_windows_saves_them(run, monkeypatch):
    saved = b"\xef\xbb\xbf" + Path("pred.jsonl").read_bytes().strip().replace(b"\n", b"\r\n\r\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(saved))))
    assert run("score", "gold.jsonl", "-").out == run(*SCORE).out


def test_a_closed_standard_input_is_one_message(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert "Standard input is closed" in run("score", "gold.jsonl", "-", status=2).err


def test_a_document_is_scored_by_the_golds_sentences(run):
    text = "Ann walked. Bob ate. Cy flew."
    first = frame("Walking", [4, 10], Walker=[0, 3])
    sentences = [[0, 11], [12, 20], [21, 29]]
    gold = [first, frame("Eating", [16, 19])]
    predicted = [frame("Flying", [24, 28]), frame("Eating", [16, 19], Eater=[12, 15]), first]
    write("gold.jsonl", [{"text": text, "sentences": sentences, "frames": gold}])
    write("pred.jsonl", [{"text": text, "sentences": [[0, 29]], "frames": predicted}])
    scores = json.loads(run(*SCORE, "--json").out)
    assert scores["arguments_precision"] == scores["targets_precision"] == 1
    assert scores["arguments_strict_precision"] == 0.5


def test_predictions_of_targets_alone(run):
    targets = {"text": "Ann walked today", "frames": [{"target": [[4, 10]]}]}
    write("pred.jsonl", [targets, GOLD[1], targets])
    scores = json.loads(run(*SCORE, "--json").out)
    assert (scores["targets_f1"], scores["frame_accuracy"]) == (1, 0)


@pytest.mark.parametrize("command", [SCORE, COMPARE, (*SCORE, "--by", "role")])
@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([], "pred.jsonl ends after 0 records, with nothing to pair with gold.jsonl, line 1"),
        (GOLD[:2], "pred.jsonl ends after 2 records, with nothing to pair with gold.jsonl, line 3"),
        (GOLD * 2, "gold.jsonl ends after 3 records, with nothing to pair with pred.jsonl, line 4"),
        (
            [GOLD[0], {"text": "Hm?", "frames": []}],
            "character 2: gold.jsonl, line 2 has 'Hm.', but pred.jsonl, line 2 has 'Hm?'",
        ),
        ([GOLD[0], {"id": 1, "line": 9, "error": "Too long."}], "record 2 (line 9) cannot be"),
        ([GOLD[0], 7], "pred.jsonl, line 2 cannot be scored"),
        ([{"text": "Ann walked today"}], 'pred.jsonl, line 1 has no "frames"'),
        (
            [{**GOLD[0], "frames": [frame("walking", [4, 10])]}],
            "line 1: the frame 'walking' is not in the lexicon travel. Did you mean 'Walking'",
        ),
    ],
)
def test_predictions_that_do_not_fit(run, command, predicted, message):
    write("pred.jsonl", predicted)
    assert message in run(*command, status=2).err


def test_texts_that_differ_only_in_unicode_form(run):
    write("gold.jsonl", [{"text": "Zo\u00eb", "frames": []}])
    write("pred.jsonl", [{"text": "Zoe\u0308", "frames": []}])
    assert "at character 2, in their Unicode form" in run(*SCORE, status=2).err


def test_gold_with_nothing_to_score(run):
    for name in ("gold.jsonl", "pred.jsonl"):
        write(name, [GOLD[1]])
    assert "gold.jsonl has no annotated target" in run(*SCORE, status=2).err


def test_an_unknown_role_is_reported_and_weighs_half(run):
    write("pred.jsonl", [walked(Walker=[0, 3]), GOLD[1], walked(Walkr=[0, 3])])
    result = run(*SCORE, "--json")
    assert json.loads(result.out)["arguments_precision"] == 1 / 1.5
    assert "pred.jsonl, line 3: the frame 'Walking' has no role 'Walkr'" in result.err
    assert "Did you mean 'Walker'" in result.err
    assert "Walking.Walkr (1)" in result.err


def test_unknown_frames_can_be_allowed(run):
    write("pred.jsonl", [*GOLD[:2], {**GOLD[2], "frames": [frame("Strolling", [4, 10])]}])
    result = run(*SCORE, "--json", "--allow-unknown-frames")
    assert json.loads(result.out)["frame_accuracy"] == 0.5
    assert "Strolling (1)" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("score", "gold.jsonl", "absent.jsonl"), "absent.jsonl"),
        ((*SCORE, "--plot", "out.png"), "--plot goes with --by"),
        ((*SCORE, "--metric", "spans"), "--metric goes with --by"),
        ((*SCORE, "--by", "role", "--plot", "out.txt"), "must end in .png, .svg or .pdf"),
        ((*COMPARE, "--metric", "argument_f1"), "Did you mean 'arguments_f1'"),
        ((*COMPARE, "--samples", "0"), "--samples must be"),
        ((*COMPARE, "--seed", "-1"), "--seed must be"),
        (("compare", "gold.jsonl", "-", "-"), "Only one"),
    ],
)
def test_mistaken_options(run, arguments, message):
    assert message in run(*arguments, status=2).err


def test_a_file_of_gold_needs_a_lexicon(run):
    assert "Pass --framenet" in run(*SCORE, status=2, lexicon=()).err


def test_compare(run):
    result = run(*COMPARE, "--samples", "200", "--metric", "arguments_recall", "--json")
    comparison = json.loads(result.out)
    assert (comparison["a"], comparison["b"], comparison["difference"]) == (0.4, 1, 0.6)
    assert comparison["interval"] == pytest.approx([1 / 3, 1])
    assert "only 2 sentences" in result.err
    assert "B - A +50.00" in rows(run(*COMPARE, "--samples", "200").out)


def test_breakdown_tables(run):
    assert rows(run(*SCORE, "--by", "role").out)[2:] == [
        "Walker 100.00 50.00 66.67 2.0 1.0",
        "Time 0.00 0.00 0.00 0.5 0.5",
        "all (arguments) 66.67 40.00 50.00 2.5 1.5",
    ]
    assert rows(run(*SCORE, "--by", "error").out)[2:] == [
        "correct 1.0 40.00 1.0 66.67",
        "wrong role 1.0 40.00 0.5 33.33",
        "missed argument 0.5 20.00 0.0 0.00",
        "all (arguments) 2.5 100.00 1.5 100.00",
    ]


def test_breakdown_json_has_the_metrics_total(run):
    breakdown = json.loads(run(*SCORE, "--by", "length", "--metric", "full_exact_f1", "--json").out)
    assert [row["name"] for row in breakdown["rows"]] == ["1"]
    expected = json.loads(run(*SCORE, "--json").out)["full_exact_f1"]
    assert breakdown["total"]["f1"] == pytest.approx(expected)


def test_names_stay_text_in_the_table_and_the_plot(run):
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    write("pred.jsonl", [walked(**{"$\\bad{$ <b>\x1b[0m": [0, 3]}), *GOLD[1:]])
    result = run(*SCORE, "--by", "role", "--plot", "roles.svg")
    shown = "$\\bad{$ <b>\\x1b[0m"
    assert shown in result.out
    assert "\x1b" not in result.out + result.err
    assert shown in "".join(ElementTree.parse("roles.svg").getroot().itertext())


def test_a_plot_of_no_errors(run):
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    run("score", "gold.jsonl", "gold.jsonl", "--by", "error", "--plot", "errors.PNG")
    assert Path("errors.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_failure_leaves_an_earlier_plot_and_the_inputs(run):
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    Path("old.png").write_text("earlier")
    Path("link.png").symlink_to("gold.jsonl")
    write("pred.jsonl", GOLD[:1])
    run(*SCORE, "--by", "role", "--plot", "old.png", status=2)
    assert Path("old.png").read_text() == "earlier"
    assert "same file" in run(*SCORE, "--by", "role", "--plot", "link.png", status=2).err


def test_a_plot_without_matplotlib(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run(*SCORE, "--by", "role", "--plot", "roles.png", status=2)
    assert "pip install matplotlib" in result.err


def test_the_python_call_gives_the_commands_figures_from_paths_dicts_and_parses(
    run, travel_lexicon
):
    expected = json.loads(run(*SCORE, "--json").out)
    parses = (Parse.of(record) for record in read_corpus("pred.jsonl"))

    assert score("gold.jsonl", Path("pred.jsonl"), lexicon="lexicon.json") == expected
    assert score(GOLD, PREDICTED, lexicon=travel_lexicon) == expected
    assert score(Path("gold.jsonl"), parses, lexicon=Path("lexicon.json")) == expected
    assert score(GOLD[0], PREDICTED[0], lexicon=travel_lexicon)["arguments_recall"] == 1 / 1.5


def test_the_python_call_takes_the_lexicon_of_the_golds_release(root):
    dev = f"{root}/fixtures/framenet@dev"

    assert score(dev, dev)["full_exact_f1"] == 1
    with pytest.raises(FramesemError, match=r"lexicon=parser\.lexicon"):
        score(GOLD, PREDICTED)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (PREDICTED[:2], "`predictions` ends after 2 records"),
        (PREDICTED[1:], "`gold`, record 1 has 'Ann walked today', but `predictions`, record 1"),
        ([{"text": "Ann walked today"}], 'record 1 has no "frames"'),
        (["Ann walked today"], "`predictions`, record 1 cannot be scored"),
        (None, "`predictions` must be a path, or parses or records as dicts, not NoneType"),
    ],
)
def test_the_python_call_names_what_cannot_be_scored(predictions, message, travel_lexicon):
    with pytest.raises(FramesemError, match=message):
        score(GOLD, predictions, lexicon=travel_lexicon)


def test_the_python_call_scores_an_unknown_frame_only_if_asked(travel_lexicon):
    hopped = {"text": "Ann walked today", "frames": [frame("Hopping", [4, 10])]}

    with pytest.raises(FramesemError, match="`allow_unknown_frames`"):
        score(GOLD[0], hopped, lexicon=travel_lexicon)
    scores = score(GOLD[0], hopped, lexicon=travel_lexicon, allow_unknown_frames=True)
    assert (scores["targets_f1"], scores["frame_accuracy"]) == (1, 0)
