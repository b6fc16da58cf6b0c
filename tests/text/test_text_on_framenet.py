"""The tokenizer and the splitter against FrameNet 1.5 dev. `pytest -s` prints the rates."""

from pathlib import Path

import pytest

from framesem_allennlp.annotations import Record
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.text.alignment import segment

RELEASE = Path(__file__).parents[2] / "data" / "fndata-1.5"

pytestmark = pytest.mark.skipif(
    not RELEASE.is_dir(), reason="needs data/fndata-1.5, which is not in the repository"
)


def test_dev_text_comes_out_as_framenet_has_it():
    pairs = [(gold, segment(Record(gold.text))) for gold in read_corpus(f"{RELEASE}@dev")]
    found = sum(len(set(gold.token_spans) & set(ours.token_spans)) for gold, ours in pairs)
    tokens = found / sum(len(gold.tokens) for gold, _ in pairs)
    whole = sum(len(ours.sentences) == 1 for _, ours in pairs) / len(pairs)
    print(f"\n{tokens:.2%} of tokens reproduced, {whole:.2%} of {len(pairs)} sentences kept whole")
    assert tokens > 0.99
    assert whole > 0.99
