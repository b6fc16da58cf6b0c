import shutil
from pathlib import Path

from framesem_allennlp.cli.main import main
from framesem_allennlp.formats.corpus import read_corpus

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_a_converted_split_reads_back_the_same(tmp_path, capsys):
    spec, output = f"{FIXTURES}/framenet@dev", tmp_path / "dev.jsonl"
    assert main(["convert", spec, "--to", "jsonl", "-o", str(output)]) == 0
    assert list(read_corpus(output)) == list(read_corpus(spec))
    assert "kept 8 sentences" in capsys.readouterr().err
    assert main(["convert", str(output), "--to", "jsonl"]) == 0
    assert capsys.readouterr().out == output.read_text()


def test_a_mistake_destroys_nothing(tmp_path, capsys):
    path = shutil.copy(FIXTURES / "input.jsonl", tmp_path)
    assert main(["convert", path, "--to", "jsonl", "-o", path]) == 2
    assert main(["convert", f"{FIXTURES}/framenet", "--to", "jsonl", "-o", path]) == 2
    assert "needs a split" in capsys.readouterr().err
    assert Path(path).read_bytes() == (FIXTURES / "input.jsonl").read_bytes()


def test_a_file_that_was_not_named_is_not_replaced(root, tmp_path, capsys):
    (tmp_path / "dev.tokenized").write_text("mine")
    corpus = f"{root}/fixtures/framenet@dev"

    assert main(["convert", corpus, "--to", "semafor", "-o", str(tmp_path / "dev.fe")]) == 2

    assert "would replace" in capsys.readouterr().err
    assert (tmp_path / "dev.tokenized").read_text() == "mine"
