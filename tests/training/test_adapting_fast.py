"""The shipped `fast` learns a user's corrections and frames. The labels are model-labelled."""

import csv
import json

import pytest

import framesem_allennlp
from framesem_allennlp.cli.main import main


def unmarked(sentence):
    return sentence.replace("[", "").replace("]", "")


def frame_of(parser, sentence):
    start = sentence.index("[")
    frames = parser(unmarked(sentence)).frames
    return next((x.frame for x in frames if x.target[0][0] == start), "none")


def write_examples(path, examples):
    records = ({"text": unmarked(x), "frames": [{"frame": y, "text": x}]} for x, y in examples)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def rows(root):
    """For 24 words: three corrections, more sentences of that sense, and some of other senses."""
    with (root / "fixtures/corrections.tsv").open(encoding="utf-8") as file:
        return [row[2:] for row in csv.reader(file, delimiter="\t") if row[0] == "dev"]


@pytest.fixture(scope="module")
def archive(root, rows, fast, tmp_path_factory):
    """Each word has its own lessons, so one run serves all the tests."""
    folder, refunds = tmp_path_factory.mktemp("adapted"), root / "fixtures/refunds"
    corrections = [(sentence, frame) for use, frame, sentence in rows if use == "correction"]
    write_examples(folder / "corrections.jsonl", corrections)
    lexicon = json.loads((refunds / "lexicon.json").read_text())
    new = {frame for _, frame, _ in rows} - {"none", *fast.lexicon.frames}
    lexicon["frames"] += [{"name": name} for name in sorted(new)]
    # No sentence of this frame has an adjective that "close" could replace.
    lexicon["frames"].append({"name": "Contacting", "lexical_units": ["close.a"]})
    (folder / "lexicon.json").write_text(json.dumps(lexicon))
    files = ["--train", folder / "corrections.jsonl", "--train", refunds / "train.jsonl"]
    files += ["--lexicon", folder / "lexicon.json", "-o", folder / "mine.tar.gz"]
    assert main(["adapt", "fast", "--folds", "0", *map(str, files)]) == 0
    return folder / "mine.tar.gz"


@pytest.fixture(scope="module")
def adapted(archive):
    return framesem_allennlp.load(archive)


def test_three_corrections_mostly_change_one_sense_and_leave_the_others(rows, fast, adapted):
    """Three examples do not settle every sentence. docs/results.md has the rates on other data."""
    mended, kept = [], []
    for use, frame, sentence in rows:
        before, after = frame_of(fast, sentence), frame_of(adapted, sentence)
        if use == "correction":
            assert after == frame, sentence
        elif before != frame:
            (mended if use == "same" else kept).append(
                after == (frame if use == "same" else before)
            )

    assert len(mended) > 70 and sum(mended) >= 0.82 * len(mended)
    assert len(kept) > 70 and sum(kept) >= 0.78 * len(kept)


def test_a_use_that_does_not_take_the_taught_sense_keeps_its_frame(rows, fast, adapted):
    uses = [(taught, sentence) for use, taught, sentence in rows if use != "correction"]

    strays = [x for taught, x in uses if frame_of(adapted, x) not in (taught, frame_of(fast, x))]

    # The only way for one to stray is that it is now taken for another part of speech.
    assert len(strays) <= 0.02 * len(uses), strays


def test_a_listed_sense_with_nothing_to_learn_from_takes_no_other(fast, adapted):
    sentence = "The school is [close] to the park."

    assert frame_of(adapted, sentence) == frame_of(fast, sentence) != "none"


def test_mending_a_spill_does_not_undo_the_first_corrections(rows, archive, tmp_path):
    first = [(x, frame) for use, frame, x in rows if use == "correction" and "[crash" in x]
    texts = ["The drone [crashed] twice.", "My bike [crashes] daily.", "A jet [crashed] at noon."]
    later = [(text, "Impact") for text in texts]
    files = ["--train", write_examples(tmp_path / "more.jsonl", later), "-o", tmp_path / "b.tar.gz"]

    assert main(["adapt", *map(str, [archive, *files, "--folds", 0])]) == 0

    parser = framesem_allennlp.load(tmp_path / "b.tar.gz")
    assert [(text, frame_of(parser, text)) for text, _ in first + later] == first + later


def test_it_learns_a_new_frame_and_keeps_the_rest(fast, adapted):
    parse = adapted("The theatre refunded the money to us.")
    (frame,) = [each for each in parse.frames if each.text == "refunded"]

    assert frame.frame == "Refunding"
    assert {each.role: each.text for each in frame.arguments} == {
        "Seller": "The theatre",
        "Money": "the money",
        "Customer": "to us",
    }
    old, new = (x("Nora handed the ladder to Bob.").frames for x in (fast, adapted))
    assert old and [(x.frame, x.arguments) for x in new] == [(x.frame, x.arguments) for x in old]
