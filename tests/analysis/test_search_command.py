import csv
import json
import subprocess
import sys

import pytest
from lxml import html

from framesem_allennlp.cli.main import main


@pytest.fixture
def records(marked):
    return [
        marked(
            "[Assailant Police] [T attacked] [Victim the Protesters].", "Attack", "attack.v", id=1
        ),
        {"id": 2, "line": 2, "error": "Bad."},
        marked(
            "[Victim A protester] was [T killed].", "Killing", "kill.v", id=10, outlet="Daily Post"
        ),
        marked("on [T Monday]", "Calendric_unit", "Monday.n", id=11),
    ]


def numbers(output):
    return [json.loads(line)["record"] for line in output.splitlines()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [1, 3, 4]),
        ("--only events", [1, 3]),
        ("--frames Transitive_action+ --exclude-frames Killing", [1]),
        ("--where undergoer=protester", [1, 3]),
        ("--where undergoer=tester", []),
        ("--where Victim=protester --where doer=", [3]),
        ("--where doer=army|police", [1]),
        ("--where lexical_unit=kill", [3]),
        ("--where passive=true", [3]),
        ("--where id=1", [1]),
        ("--where outlet=post", [3]),
        ("--where Buyer=(", []),
    ],
)
def test_rows_are_chosen(framesem, records, options, expected):
    status, output, messages = framesem("search", records, *options.split())
    assert (status, numbers(output)) == (0, expected)
    assert "Error records passed over: 1" in messages
    assert ("No frame in" in messages) == (not expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--where police", "KEY=TEXT"),
        ("--where victim=x", "Did you mean 'Victim'"),
        ("--lexicon missing.json", "missing.json"),
    ],
)
def test_a_mistake_is_named_and_the_earlier_output_stays(
    framesem, records, tmp_path, options, cause
):
    (tmp_path / "out.csv").write_text("earlier")
    status, _, messages = framesem("search", records, "-o", "out.csv", *options.split())
    assert (status, cause in messages, (tmp_path / "out.csv").read_text()) == (2, True, "earlier")


@pytest.mark.parametrize(
    ("condition", "counts", "words"),
    [
        ("undergoer=protester", {"Attack": 1, "Killing": 1}, 10),
        ("Assailant=police", {"Attack": 1}, 10),
        ("outlet=post", {"Killing": 1}, 4),
        ("outlet=", {"Attack": 1, "Calendric_unit": 1}, 6),
    ],
)
def test_a_summary_counts_what_a_search_finds(framesem, records, condition, counts, words):
    options = ["--where", condition, "--format", "jsonl", "--examples", "1"]
    _, output, messages = framesem("summarize", records, *options)
    rows = [json.loads(line) for line in output.splitlines()]

    assert {row["frame"]: row["count"] for row in rows} == counts
    assert {row["group_words"] for row in rows} == {words}
    assert sorted(row["examples"][0]["record"] for row in rows) == numbers(
        framesem("search", records, "--where", condition)[1]
    )
    assert "Error records passed over: 1" in messages


@pytest.mark.parametrize(
    ("condition", "cause"),
    [("outlets=post", "Did you mean 'outlet'"), ("outlet=herald", "No record meets")],
)
def test_a_summary_of_no_record_names_the_cause(framesem, records, condition, cause):
    status, output, messages = framesem("summarize", records, "--by", "id", "--where", condition)
    assert (status, output, cause in messages) == (2, "", True)


def test_a_folder_is_not_taken_for_parses(tmp_path, capsys):
    assert main(["search", str(tmp_path)]) == 2
    assert "framesem parse" in capsys.readouterr().err


def test_a_misspelled_frame_is_pointed_out(framesem, records):
    assert "Did you mean 'Killing'" in framesem("search", records, "--frames", "Kiling+")[2]


def test_a_damaged_line_is_reported_and_keeps_its_number(framesem, records):
    status, output, messages = framesem("search", ['{"text": "We', *records])
    assert (status, numbers(output), "line 1 of" in messages) == (1, [2, 4, 5], True)


def test_a_sheet_has_every_key_of_every_record(framesem, records, tmp_path):
    framesem("search", [records[0]] * 300 + records[1:], "-o", "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig", newline="")))

    assert [(x["doer"], x["passive"], x["outlet"]) for x in (rows[0], rows[300])] == [
        ("Police", "false", ""),
        ("", "true", "Daily Post"),
    ]
    assert json.loads(rows[300]["roles"]) == {"Victim": "A protester"}


def test_a_concordance_lines_up_its_targets(framesem, records):
    lines = framesem("search", records, "--format", "text")[1].splitlines()
    assert lines[0].index("attacked") == lines[2].index("killed") == lines[4].index("Monday")
    assert lines[3].split() == ["Killing", "(passive)", "undergoer:", "A", "protester"]


def test_a_concordance_names_the_file(framesem, records):
    record = {**records[2], "file": "deep/" * 40 + "a.txt"}
    line = framesem("search", [record], "--format", "text")[1].splitlines()[1]
    assert line.endswith("/deep/a.txt)")
    assert "undergoer: A protester  (…" in line


@pytest.mark.parametrize("command", ["search", "summarize"])
def test_users_text_stays_text(framesem, marked, command):
    attack = "=1+1<script>x</script>\x1b\u202e"
    sentence = f"[Assailant {attack}] [T attacked] {attack}"
    records = [
        marked(sentence, name, "attack.v", by=attack + name, file=attack, **{attack: attack})
        for name in ("Attack", attack)
    ]
    options = ["--by", "by", "--examples", "1"] if command == "summarize" else []

    def written(name):
        return framesem(command, records, *options, "--format", name)[1]

    for name in ("text", "jsonl", "html"):
        assert "1+1" in written(name)
        assert not {"\x1b", "\u202e"} & set(written(name))
    assert not html.fromstring(written("html")).xpath("//script")
    cells = [
        cell for row in csv.reader(written("csv").lstrip("\ufeff").splitlines()) for cell in row
    ]
    assert any(cell.startswith("'=1+1") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_the_first_releases_parses_are_searched_without_torch(root):
    program = (
        "import sys; from framesem_allennlp.cli.main import main;"
        "main(['search', sys.argv[1], '--lexicon', 'fast']); assert 'torch' not in sys.modules"
    )
    path = root / "fixtures/release/0.1.0/records/parsed.jsonl"
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, check=True)
    stored = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert len(done.stdout.splitlines()) == sum(len(x.get("frames", ())) for x in stored) > 0
