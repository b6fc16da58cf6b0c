from pathlib import Path

import pytest

from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexical.target_index import Candidate, TargetIndex
from framesem_allennlp.text.alignment import segment, to_sentences

ROOT = Path(__file__).parents[2]


def test_the_lexicon_alone_recalls_the_dev_targets():
    release = ROOT / "data" / "fndata-1.7"
    if not release.is_dir():
        pytest.skip("FrameNet 1.7 is not in data/")
    index = TargetIndex.build(read_lexicon(release), [])
    found = [
        Candidate(frame.target, frame.lexical_unit) in index.candidates(sentence.tokens)
        for record in read_corpus(f"{release}@dev")
        for sentence in to_sentences(segment(record))
        for frame in sentence.frames or ()
    ]
    assert sum(found) / len(found) > 0.985
