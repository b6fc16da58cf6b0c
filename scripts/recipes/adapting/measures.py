"""Scores of adapted models, on sentences that they were not adapted with."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import framesem_allennlp
from framesem_allennlp.annotations import Record
from framesem_allennlp.pipeline.parser import Parser
from framesem_allennlp.scoring.scorer import Scorer
from framesem_allennlp.training.adapting.report import AdaptingReport
from framesem_allennlp.training.adapting.running import adaptation_config, run_adaptation

from adapting.hidden_frames import write_records


def adapt(
    model: str | Path, records: Sequence[Record], output: Path, **settings: Any
) -> AdaptingReport:
    path = output.with_name("examples.jsonl")
    write_records(path, records)
    config = adaptation_config(archive=str(model), train_data_path=str(path), folds=0, **settings)
    return run_adaptation(config, output)


def drawn(records: Sequence[Record], count: int, seed: int) -> list[Record]:
    """So many of each frame, without their units, which a user would not type."""
    by_frame = defaultdict(list)
    for record in records:
        by_frame[record.frames[0].frame].append(_typed(record))
    return [x for own in by_frame.values() for x in random.Random(seed).sample(own, count)]


def _typed(record: Record) -> Record:
    return Record(record.text, frames=tuple(replace(x, lexical_unit=None) for x in record.frames))


def frames_found(parser: Parser, gold: Sequence[Record]) -> list[str | None]:
    """From raw text, the frame on exactly each exemplar's target."""
    return [
        next((x.frame for x in parse.frames if x.target == record.frames[0].target), None)
        for record, parse in zip(gold, parser.pipe(x.text for x in gold), strict=True)
    ]


def on_exemplars(parser: Parser, gold: Sequence[Record]) -> dict[str, float]:
    """`spans_f1` is of the arguments, given the gold frames."""
    found = frames_found(parser, gold)
    right = sum(name == record.frames[0].frame for name, record in zip(found, gold, strict=True))
    scorer = Scorer(parser.lexicon, ["spans"])
    for record, parse in zip(gold, parser.pipe(gold), strict=True):
        scorer.add(record.frames, parse.frames)
    return {"found": right / len(gold), "spans_f1": scorer.tally("spans").f1}


def on_full_text(
    archive: Path, gold: Sequence[Record], hidden: Collection[str]
) -> dict[str, float]:
    """`end_to_end_framed_f1`, without the targets of the hidden frames, which could only gain."""
    parser = framesem_allennlp.load(archive)
    scores = {}
    for name, listed_only in (("listed_only", True), ("default", False)):
        scorer = Scorer(parser.lexicon, ["end_to_end_framed"])
        parses = parser.annotate(gold, keep="nothing", listed_only=listed_only)
        for record, parse in zip(gold, parses, strict=True):
            left_out = {x.target for x in record.frames if x.frame in hidden}
            scorer.add(
                *([x for x in y.frames if x.target not in left_out] for y in (record, parse))
            )
        scores[name] = scorer.tally("end_to_end_framed").f1
    return scores
