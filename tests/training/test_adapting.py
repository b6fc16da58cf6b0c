"""`framesem adapt`, on tiny joint models with the listed heads and with the open ones."""

import json
import tarfile

import pytest
import torch

import framesem_allennlp
from framesem_allennlp.cli.main import main
from framesem_allennlp.framenet.lexicon_files import read_additions, read_lexicon
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.training.adapting import replay
from framesem_allennlp.training.adapting.relatives import find_relatives

# Its names sort before, between and after the old ones, so that every table's rows move.
LENDING = {
    "frames": [
        {
            "name": "Advancing",
            "definition": "A Donor lets a Borrower have a Theme for a while.",
            "roles": ["Donor", "Borrower", "Theme"],
            "lexical_units": ["advance.v", "lend.v"],
        },
    ],
    "relations": [{"type": "Inheritance", "parent": "Giving", "child": "Advancing"}],
}
LOANS = [
    ("Nora", "the ladder", "Bob"),
    ("Ada", "a map", "Omar"),
    ("Mia", "the rope", "Nora"),
    ("Omar", "a lamp", "Ada"),
    ("Bob", "the key", "Mia"),
    ("We", "a cart", "him"),
]
UNSEEN = "Mia lent the boat to Omar."
OTHERS = [
    "Nora handed the ladder to Bob.",
    "Omar gave the plan up.",
    "The ball rolled down the hill.",
    "Mia said that Ada bought the bread.",
]


def example(text, target, frame, **arguments):
    roles = [{"role": role, "text": words} for role, words in arguments.items()]
    return {"text": text, "frames": [{"frame": frame, "text": target, "arguments": roles}]}


def loan(donor, theme, borrower):
    text = f"{donor} lent {theme} to {borrower}."
    return example(text, "lent", "Advancing", Donor=donor, Theme=theme, Borrower=f"to {borrower}")


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def unpacked_with(change, run, folder):
    """A run's archive as a folder, with a change to its config."""
    with tarfile.open(run / "model.tar.gz") as packed:
        packed.extractall(folder / "model", filter="data")
    path = folder / "model/config.json"
    config = json.loads(path.read_text())
    change(config)
    path.write_text(json.dumps(config))
    return folder / "model"


def labels(parse):
    return {x.text: (x.frame, {y.role: y.text for y in x.arguments}) for x in parse.frames}


@pytest.fixture(scope="module", autouse=True)
def less_replay():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "_GENERAL_SENTENCES", 40)
        yield


@pytest.fixture(scope="module", params=["listed", "open"])
def base(request, joint_run):
    is_open = request.param == "open"
    return request.getfixturevalue("open_archive") if is_open else joint_run / "model.tar.gz"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapting")
    (folder / "new.json").write_text(json.dumps(LENDING))
    write(folder / "loans.jsonl", (loan(*each) for each in LOANS))
    return folder


@pytest.fixture(scope="module")
def adapted(base, folder):
    output = folder / f"{base.parent.name}.tar.gz"
    files = ["--train", folder / "loans.jsonl", "--lexicon", folder / "new.json", "-o", output]
    assert main(["adapt", *map(str, [base, *files, "--folds", 0])]) == 0
    return output


@pytest.fixture
def adapt(tmp_path, capsys):
    """Gives the new parser and the report, or else the message of the refusal."""

    def run(model, records, *options, status=0):
        train = records if isinstance(records, str) else write(tmp_path / "train.jsonl", records)
        output = tmp_path / "mine.tar.gz"
        command = ["adapt", model, "--train", train, "-o", output, *options]
        assert main(list(map(str, command))) == status
        printed = capsys.readouterr()
        assert output.exists() == (status == 0)
        return printed.err if status else (framesem_allennlp.load(output), printed.out)

    return run


@pytest.mark.parametrize("listed_only", [False, True])
def test_a_new_frame_is_found_with_its_roles(adapted, listed_only):
    parse = framesem_allennlp.load(adapted, listed_only=listed_only)(UNSEEN)

    roles = {"Donor": "Mia", "Theme": "the boat", "Borrower": "to Omar"}
    assert labels(parse)["lent"] == ("Advancing", roles)
    assert not any(x.outside_lexicon or x.unlisted_sense for x in parse.frames if x.text == "lent")


def test_a_unit_with_no_example_learns_from_those_of_its_frame(adapted):
    parse = framesem_allennlp.load(adapted)("Ada advanced the rope to Bob.")

    assert labels(parse)["advanced"][0] == "Advancing"


def test_every_old_row_keeps_its_meaning(base, adapted):
    old, new = (framesem_allennlp.load(x, listed_only=True) for x in (base, adapted))

    assert all(old(text).frames for text in OTHERS)
    assert [x.to_json() for x in new.pipe(OTHERS)] == [x.to_json() for x in old.pipe(OTHERS)]
    by_default = (map(labels, framesem_allennlp.load(x).pipe(OTHERS)) for x in (base, adapted))
    assert list(next(by_default)) == list(next(by_default))


def test_none_and_an_emptied_sentence_teach_that_a_word_evokes_nothing(base, adapt):
    rolled = [example(f"The {x} rolled.", "rolled", "none") for x in ("ball", "cart", "boat")]
    emptied = [{"text": f"{x} ate the soup.", "frames": []} for x in ("Nora", "Bob", "Ada")]
    texts = ["The key rolled.", "Mia ate the soup.", "Mia drank the tea."]
    before = [labels(parse) for parse in framesem_allennlp.load(base).pipe(texts)]

    parser, _ = adapt(base, rolled + emptied, "--folds", 0)

    (given,) = parser.pipe([{"text": texts[0], "frames": [{"text": "rolled"}]}])
    assert labels(given)["rolled"][0] == "Motion"
    after = [labels(parse) for parse in parser.pipe(texts)]
    assert "rolled" in before[0] and "ate" in before[1] and "drank" in before[2]
    assert "rolled" not in after[0] and "ate" not in after[1]
    assert after[2]["drank"] == before[2]["drank"]


def test_a_corrected_table_changes_roles_and_only_its_own_frames(joint_run, adapt, tmp_path):
    base, table = joint_run / "model.tar.gz", tmp_path / "frames.csv"
    texts = tmp_path / "texts.txt"
    texts.write_text("".join(f"{x} handed {y} to {z}.\n" for x, y, z in LOANS))
    assert main(["parse", str(texts), "--model", str(base), "-o", str(table)]) == 0
    assert b",Recipient," in table.read_bytes()
    table.write_bytes(table.read_bytes().replace(b",Recipient,", b",Place,"))

    parser, _ = adapt(base, str(table), "--folds", 0)

    assert labels(parser("Mia handed the boat to Omar."))["handed"][1]["Place"] == "to Omar"
    assert parser(OTHERS[-1]) == framesem_allennlp.load(base)(OTHERS[-1])


def test_an_example_with_no_arguments_does_not_teach_that_there_are_none(joint_run, adapt):
    texts = [f"{x} sent {y} to {z}." for x, y, z in LOANS[:3]]

    parser, report = adapt(
        joint_run / "model.tar.gz", [example(x, "sent", "Giving") for x in texts]
    )

    assert labels(parser("Mia sent the boat to Omar."))["sent"][1]
    assert "send.v in Giving" in report and "spans_f1" not in report


def test_the_report_has_held_out_scores_and_general_text(joint_run, folder, adapt, tmp_path):
    lone = example("Ada hired the boat.", "hired", "Advancing")
    records = [*(loan(*each) for each in LOANS), lone]
    options = ["--lexicon", folder / "new.json"]

    _, by_folds = adapt(joint_run / "model.tar.gz", records, *options)
    dev = write(tmp_path / "dev.jsonl", [loan("Mia", "the boat", "Omar")])
    _, on_dev = adapt(joint_run / "model.tar.gz", records, *options, "--dev", dev)

    # Without its one example, "hire" would be no word of the frame.
    assert "Frames right 0 of 7 6 of 7" in " ".join(by_folds.split())
    assert "one of 3 folds" in by_folds and "still gets wrong" not in by_folds
    assert "Frames right 0 of 1 1 of 1 Arguments, spans_f1 0.0 100.0" in " ".join(on_dev.split())
    assert "of 200 general sentences: 1\n  I lent him my bicycle" in by_folds


def test_a_word_with_one_correction_is_wrong_in_the_fold_that_lacks_it(base, adapt):
    records = [
        example("Ada bought the bread.", "bought", "none"),
        example("The ball rolled.", "rolled", "none"),
        example("Nora ate the soup.", "ate", "none"),
    ]

    _, report = adapt(base, records)

    assert "Frames right 0 of 3 0 of 3" in " ".join(report.split())
    assert "still gets wrong" not in report


def test_allennlp_trains_the_same_model_from_the_saved_config(adapted, train):
    config = adapted.with_name(adapted.name.replace(".tar.gz", ".config.json"))

    run = train(config)
    # The config inside an archive also has the model's own keys.
    again = train(run / "config.json")

    for each in (run, again):
        ours, theirs = (load_model(x).state_dict() for x in (adapted, each / "model.tar.gz"))
        torch.testing.assert_close(theirs, ours)
    assert json.loads((run / "metrics.json").read_text())["new_frames"] == ["Advancing"]


def test_allennlp_evaluates_the_archive_which_needs_none_of_its_sources(adapted, folder):
    from allennlp.data import DataLoader
    from allennlp.models import load_archive
    from allennlp.training.util import evaluate

    from framesem_allennlp import plugin  # noqa: F401

    gone = {"archive": "gone", "train_data_path": "gone", "model.resources.lexicon": "gone"}
    archive = load_archive(adapted, overrides=gone)
    loader = DataLoader.from_params(
        archive.config["validation_data_loader"],
        reader=archive.validation_dataset_reader,
        data_path=str(folder / "loans.jsonl"),
    )

    assert evaluate(archive.model, loader)["end_to_end_framed_f1"] > 0.9


def test_an_adapted_model_can_be_adapted_again(adapted, adapt, tmp_path):
    extra = {"frames": [{"name": "Adding", "roles": [f"Role_{x}" for x in range(9)]}]}
    (tmp_path / "more.json").write_text(json.dumps(extra))
    added = [example(f"{x} added {y}.", "added", "Adding", Role_8=x) for x, y, _ in LOANS]

    parser, _ = adapt(adapted, added, "--lexicon", tmp_path / "more.json", "--folds", 0)

    assert labels(parser("Mia added the boat."))["added"] == ("Adding", {"Role_8": "Mia"})
    assert labels(parser(UNSEEN))["lent"] == labels(framesem_allennlp.load(adapted)(UNSEEN))["lent"]


def test_a_later_correction_overrules_an_earlier_one(adapted, adapt):
    texts = [f"{x} lent {y} to {z}." for x, y, z in LOANS]

    parser, _ = adapt(adapted, [example(x, "lent", "Giving") for x in texts], "--folds", 0)

    assert {labels(parse)["lent"][0] for parse in parser.pipe(texts)} == {"Giving"}


def test_a_table_of_words_overrules_what_was_taught(adapted, tmp_path):
    (tmp_path / "words.csv").write_text("word,frame\nlend.v,none\nlend.v,Motion\n")

    parser = framesem_allennlp.load(adapted, words=tmp_path / "words.csv")

    assert labels(parser(UNSEEN))["lent"][0] == "Motion"


def test_every_mistake_is_named_with_its_line_before_training(joint_run, adapt):
    records = [
        example("Ada gave it.", "gave", "Giving", Doner="Ada"),
        example("Ada gave it.", "gave", "Giving", Donor="Ada"),
        example("Ada lent it.", "lent", "Lending"),
        {"text": "Ada lent it.", "frames": [{"text": "lent", "lexical_unit": "lend"}]},
        example("Ada gave it.", "gives", "Giving"),
    ]

    lines = adapt(joint_run / "model.tar.gz", records, status=2).splitlines()

    assert len(lines) == 5
    assert "line 1: Giving has no role 'Doner'. Did you mean 'Donor'" in lines[0]
    assert "line 3: The model has no frame 'Lending'" in lines[1] and "--lexicon" in lines[1]
    assert "line 4: The `lexical_unit` 'lend' is not a word with its part of speech" in lines[2]
    assert "line 4: The target 'lent' needs a `frame`" in lines[3]
    assert "line 5" in lines[4] and "'gives'" in lines[4]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": "Ada gave it."}], "has no record with `frames`"),
        ([{"text": "Oh.", "frames": []}], "they teach nothing"),
        ([{"text": " and ".join(OTHERS * 2).replace(".", ""), "frames": []}] * 4, "with a filter"),
    ],
)
def test_records_that_teach_nothing_or_far_too_much_are_refused(joint_run, adapt, records, message):
    assert message in adapt(joint_run / "model.tar.gz", records, status=2)


def test_a_bundle_of_stages_is_told_what_to_do(root, adapt):
    bundle = root / "fixtures/release/0.1.0/archives/bundle.tar.gz"

    message = adapt(bundle, [loan(*LOANS[0])], status=2)

    assert "only a joint model can be adapted" in message and "--words" in message


def test_the_released_joint_archive_can_be_adapted(root, folder, adapt, monkeypatch):
    monkeypatch.chdir(root / "fixtures/release/0.1.0")
    options = ["--lexicon", folder / "new.json", "--folds", 0]

    parser, _ = adapt("archives/joint-tuned.tar.gz", str(folder / "loans.jsonl"), *options)

    assert labels(parser(UNSEEN))["lent"][0] == "Advancing"


def test_a_model_of_another_language_learns_from_the_examples_alone(joint_run, adapt, tmp_path):
    def as_foreign(config):
        config["model"]["resources"]["english"] = False

    texts = [f"{x} skickade {y} till {z}." for x, y, z in LOANS]
    records = [example(text, "skickade", "Giving") for text in texts]

    parser, report = adapt(unpacked_with(as_foreign, joint_run, tmp_path), records, "--folds", 0)

    assert labels(parser("Mia skickade the boat till Omar."))["skickade"][0] == "Giving"
    assert "No general text was parsed" in report


def test_an_untrusted_archive_is_not_trusted_by_being_adapted(joint_run, adapt, tmp_path):
    def as_strange(config):
        config["model"]["labels"]["serialization_dir"] = str(tmp_path)

    strange = unpacked_with(as_strange, joint_run, tmp_path)

    assert "--trust-archive" in adapt(strange, [loan(*LOANS[0])], status=2)


def test_the_output_never_replaces_the_model(joint_run, folder, capsys):
    model = str(joint_run / "model.tar.gz")

    assert main(["adapt", model, "--train", str(folder / "loans.jsonl"), "-o", model]) == 2

    assert "same file" in capsys.readouterr().err


def test_a_new_label_starts_from_its_parent_and_from_its_definition(root, tmp_path):
    old = read_lexicon(root / "fixtures/framenet")
    eating = {"name": "Snack", "definition": old.frames["Ingestion"].definition, "roles": ["Time"]}
    (tmp_path / "new.json").write_text(
        json.dumps(LENDING | {"frames": [*LENDING["frames"], eating]})
    )

    kin = find_relatives(old, read_additions(tmp_path / "new.json", old))

    assert kin["Advancing",]["Giving",] > 0.5 and kin["Advancing", "Donor"]["Giving", "Donor"] > 0.5
    assert next(iter(kin["Snack",])) == ("Ingestion",)
    assert next(iter(kin["Snack", "Time"])) == ("Ingestion", "Time")
