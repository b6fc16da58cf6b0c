import gzip
import json
from dataclasses import replace

import pytest

from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.formats.sources import open_source


def block(rows, number=0):
    """Each row is a word, its tag, and then the last three columns."""
    lines = []
    for index, row in enumerate(rows, start=1):
        word, tag, *last = row.split()
        columns = [index, word, "_", word, tag, "NN", number, *"_____", *last]
        lines.append("\t".join(map(str, columns)) + "\n")
    return "".join(lines) + "\n"


STOP = block(
    [
        "Ada np _ _ S-Agent",
        "gave VVD give_up.v Activity_stop O",
        "the dt _ _ B-Activity",
        "race nn _ _ I-Activity",
        "up rp give_up.v Activity_stop O",
    ],
    4,
)
RACE = block(["Ada np _ _ O", "gave VVD _ _ O", "the dt _ _ O", "race nn race.n _ O"], 4)
RACE = RACE[:-1] + "5\tup\t_\tup\trp\tNN\t4\t_\t_\t_\t_\t_\t_\t_\tO\n\n"
SENTENCES = "Hm .\n\nAda gave the race up\n"
ROW = "1\t0.0\t3\tActivity_stop\tgive up.v\t1_4\tgave up\t2\tAgent\t0\tActivity\t2:3\n"


def summary(record):
    return [
        (frame.frame, frame.text, {argument.role: argument.text for argument in frame.arguments})
        for frame in record.frames
    ]


def conll(folder, content):
    (folder / "a.conll").write_text(content, newline="")
    return folder / "a.conll"


def elements(folder, rows, sentences=SENTENCES):
    (folder / "a.tokenized").write_text(sentences, newline="")
    (folder / "a.frame.elements").write_text(rows, newline="")
    return folder / "a.frame.elements"


STOPPED = ("Activity_stop", "gave up", {"Agent": "Ada", "Activity": "the race"})


def test_the_blocks_of_a_sentence_become_one_record(tmp_path):
    first, second = read_corpus(conll(tmp_path, STOP + RACE + block(["Hm _ _ _ O"], 5)))
    assert (first.text, first.extra, first.line) == ("Ada gave the race up", {"id": 4}, 1)
    assert summary(first) == [STOPPED, (None, "race", {})]
    assert first.frames[0].target == ((4, 8), (18, 20))
    assert first.pos_tags == ("NNP", "VBD", "DT", "NN", "RP")
    assert (second.text, second.frames, second.pos_tags, second.line) == ("Hm", (), None, 13)


def test_words_that_open_sesame_wrote_as_bytes(tmp_path):
    rows = [r"b'Zo\xc3\xab' np _ _ O", 'b"\'s" pos _ _ O', "b'tea' nn tea.n Food O"]
    (record,) = read_corpus(conll(tmp_path, block(rows)))
    assert record.tokens == ("Zoë", "'s", "tea")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip("\n"),
        lambda text: text + "\n \n",
        lambda text: text.replace("\n", "\t\n"),
    ],
)
def test_files_as_editors_save_them(tmp_path, saved):
    clean = list(read_corpus(conll(tmp_path, STOP + RACE)))
    assert list(read_corpus(conll(tmp_path, saved(STOP + RACE)))) == clean
    clean = list(read_corpus(elements(tmp_path, ROW)))
    assert list(read_corpus(elements(tmp_path, saved(ROW), saved(SENTENCES)))) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (STOP.replace("\t", " "), "line 1: .* 15 columns, .* has 1"),
        (STOP[:-10], "line 5: .* has 14"),
        (STOP[:-1] + RACE, "line 6: Token 6 should come next"),
        (STOP + RACE[: RACE.index("5\tup")], "line 10: Sentence 4 stops at token 4"),
        (STOP.replace("\t4\t", "\t_\t"), "line 1: The sentence number"),
        (STOP.replace("rp\tNN\t4", "rp\tNN\t5"), "line 5: .* changes from 4 to 5"),
        (STOP.replace("2\tgave", "2\t"), "line 2: Column 2 is empty"),
        (STOP.replace("B-Activity", "B-Time"), "line 4: I-Activity must follow"),
        (STOP.replace("S-Agent", "A0"), "line 1: The role tag .* 'A0'"),
        (STOP.replace("Activity_stop", "Giving", 1), "line 5: .* already has the target"),
        (block(["Hm uh _ _ O", "Ada np _ _ S-Agent"]), "line 2: .* no target"),
        (STOP.replace("race", "ra\0ce"), "line 4: .* NUL"),
        ("\n", "holds no records"),
    ],
)
def test_a_broken_conll_file_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(CorpusError, match=rf"a\.conll,? {message}"):
        list(read_corpus(conll(tmp_path, content)))


@pytest.mark.parametrize("row", [ROW, ROW.removeprefix("1\t0.0\t"), ROW.replace("gave", "UNK")])
def test_every_line_of_the_sentences_is_a_record(tmp_path, row):
    records = list(read_corpus(elements(tmp_path, row)))
    assert [record.text for record in records] == SENTENCES.splitlines()
    assert [summary(record) for record in records] == [[], [], [STOPPED]]
    assert (records[2].frames[0].lexical_unit, records[2].frames[0].score) == ("give up.v", None)


def test_only_the_best_analysis_of_a_target_is_read(tmp_path):
    rows = ROW + "0\t2.5\t1\tSounds\thm.intj\t0\tHm\t0\n0\t7.5\t1\tQuitting\t_\t1_4\tgave up\t2\n"
    report = Report("a")
    first, _, last = read_corpus(elements(tmp_path, rows), report)
    assert (summary(first), summary(last)) == (
        [("Sounds", "Hm", {})],
        [("Quitting", "gave up", {})],
    )
    assert (last.frames[0].score, last.frames[0].lexical_unit) == (7.5, None)
    assert report.skipped["analyses of a lower rank"] == 1


@pytest.mark.parametrize("words", ["gave the race up", "gave race up"])
def test_a_target_of_which_open_sesame_numbers_only_the_ends(tmp_path, words):
    *_, record = read_corpus(elements(tmp_path, ROW.replace("gave up", words)))
    assert record.frames[0].text == words


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t", " ", "has 1 tab-separated column"),
        ("\t2:3", "", "has 11 tab-separated columns"),
        ("\tActivity\t2:3", "", "says that it has 3 spans, but has 2"),
        ("0.0", "nan", "score must be a finite number"),
        ("2:3", "3:2", "ends before it starts"),
        ("2:3", "-1:3", "start of a span must be a whole number"),
        ("2:3", "2:5", r"no token 5: .* line 3 of .*a\.tokenized"),
        ("1_4", "1_3", "'gave up', but the sentence has 'gave race'"),
        ("up\t2", "up\t3", r"no sentence 3: .*a\.tokenized has 3"),
        ("Agent", "", "Column 9 is empty"),
    ],
)
def test_a_broken_row_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(CorpusError, match=rf"a\.frame\.elements, line 2: .*{message}"):
        list(read_corpus(elements(tmp_path, ROW + ROW.replace(old, new))))


def test_frame_elements_need_rows_and_sentences(tmp_path):
    with pytest.raises(CorpusError, match="holds no frames"):
        read_corpus(elements(tmp_path, "\n"))
    path = elements(tmp_path, ROW)
    (tmp_path / "a.tokenized").unlink()
    with pytest.raises(CorpusError, match=r"must be in .*a\.tokenized, which does not exist"):
        read_corpus(path)
    (tmp_path / "a.tokenized.gz").write_bytes(gzip.compress(SENTENCES.encode()))
    assert len(list(read_corpus(path))) == 3


def test_parse_reads_both_formats_as_corpora(tmp_path):
    for path in (conll(tmp_path, STOP), elements(tmp_path, ROW)):
        with open_source(str(path)) as source:
            assert summary(list(source.items)[-1]) == [STOPPED]
    assert source.paths == [path, tmp_path / "a.tokenized"]


def test_open_sesames_fes_file_is_read(tmp_path):
    path = elements(tmp_path, ROW.replace("gave", "unk")).rename(tmp_path / "a.fes")
    assert summary(list(read_corpus(path))[-1]) == [STOPPED]


def test_semafors_json_is_read_back(tmp_path):
    path = tmp_path / "a.json"
    assert main(["convert", str(conll(tmp_path, STOP)), "--to", "semafor", "-o", str(path)]) == 0
    ((before,),), ((after,),) = (
        [record.frames for record in read_corpus(each)] for each in (conll(tmp_path, STOP), path)
    )
    assert after == replace(before, lexical_unit=None)
    path.write_text(path.read_text().replace('"end":2', '"end":99'))
    with pytest.raises(CorpusError, match=r"line 1: .*SEMAFOR's JSON.* to 99"):
        read_corpus(path)


def test_layers_may_be_named_in_lower_case(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<fullTextAnnotation><sentence ID="1"><text>We left</text>'
        '<annotationSet ID="2" luName="leave.v" frameName="Departing">'
        '<layer name="target"><label start="3" end="6"/></layer>'
        '<layer name="fe"><label start="0" end="1" name="Theme"/></layer>'
        "</annotationSet></sentence></fullTextAnnotation>"
    )
    ((frame,),) = (record.frames for record in read_corpus(tmp_path / "a.xml"))
    assert (frame.text, frame.arguments[0].text) == ("left", "We")


@pytest.mark.parametrize(("word", "status"), [("nora", 0), ("UNK", 0), ("Ada", 2)])
def test_open_sesames_predictions_are_scored_by_token(tmp_path, capsys, word, status):
    lexicon = tmp_path / "lexicon.json"
    lexicon.write_text('{"frames": [{"name": "Departing", "roles": [{"name": "Theme"}]}]}')
    for name, subject in (("gold", "Nora"), ("predicted", word)):
        rows = [f"{subject} NNP _ _ S-Theme", "left VBD leave.v Departing O"]
        (tmp_path / f"{name}.conll").write_text(block(rows))
    files = [str(tmp_path / f"{name}.conll") for name in ("gold", "predicted")]

    assert main(["score", *files, "--framenet", str(lexicon), "--json"]) == status

    output, messages = capsys.readouterr()
    assert "texts differ" in messages if status else json.loads(output)["arguments_f1"] == 1
