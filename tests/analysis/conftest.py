import json
import re

import pytest

from framesem_allennlp.cli.main import main

_MARK = re.compile(r"\[(\w+) ([^]]*)\]")


@pytest.fixture(scope="session")
def marked():
    """A record from text such as "[Assailant They] [T attacked]", where T marks the target."""

    def record(sentence, frame, unit, **own_keys):
        text, spans, position = "", {}, 0
        for match in _MARK.finditer(sentence):
            text += sentence[position : match.start()]
            spans.setdefault(match[1], []).append([len(text), len(text) + len(match[2])])
            text, position = text + match[2], match.end()
        text += sentence[position:]
        found = {"frame": frame, "lexical_unit": unit, "target": spans.pop("T"), "score": 0.9}
        found["arguments"] = [{"role": role, "spans": pieces} for role, pieces in spans.items()]
        return {**own_keys, "text": text, "sentences": [[0, len(text)]], "frames": [found]}

    return record


@pytest.fixture
def framesem(capsys, monkeypatch, tmp_path):
    """Runs a command on some records, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(command, records, *options):
        lines = [each if isinstance(each, str) else json.dumps(each) for each in records]
        (tmp_path / "parses.jsonl").write_text("\n".join(lines) + "\n")
        return main([command, "parses.jsonl", *options]), *capsys.readouterr()

    return run
