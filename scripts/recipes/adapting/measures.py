"""Scores of adapted models, on sentences that they were not adapted with."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Record
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.pipeline.parser import Parser
from framesem_allennlp.scoring.scorer import Scorer
from framesem_allennlp.training.adapting.report import AdaptingReport
from framesem_allennlp.training.adapting.running import adaptation_config, run_adaptation

from adapting.hidden_frames import write_records

LEAST_OF_A_SENSE = 15
CORRECTIONS = 3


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


def two_senses(release: str) -> dict[str, list[list[Record]]]:
    """For each unit that has enough exemplars in two frames or more, those of each frame."""
    by_sense = defaultdict(list)
    for record in read_corpus(
        f"{release}@exemplars", exemplars_per_unit=20, max_exemplar_tokens=32
    ):
        by_sense[record.frames[0].lexical_unit, record.frames[0].frame].append(record)
    by_unit = defaultdict(list)
    for (unit, _), records in sorted(by_sense.items()):
        if len(records) >= LEAST_OF_A_SENSE and " " not in unit and unit.endswith((".v", ".n")):
            by_unit[unit].append(records)
    return {unit: senses for unit, senses in by_unit.items() if len(senses) > 1}


def corrections(
    model: str, words: dict[str, list[list[Record]]], folder: Path, seed: int, **settings: Any
) -> dict[str, dict[str, float]]:
    """Three examples of one sense of each word, which are taught together but learned apart.

    The sense is given a frame of its own, or `none`, or is one that the model often gets wrong.
    """
    before = framesem_allennlp.load(model)
    chance = random.Random(seed)
    parsed = {
        unit: [list(zip(sense, frames_found(before, sense), strict=True)) for sense in senses]
        for unit, senses in words.items()
    }
    results = {}
    for kind in ("new_frame", "none", "mistake"):
        train, same, others, frames = [], [], [], []
        for number, senses in enumerate(parsed.values()):
            errors = [[x for x, name in each if name != x.frames[0].frame] for each in senses]
            chosen = chance.randrange(len(senses))
            shown = chance.sample([x for x, _ in senses[chosen]], CORRECTIONS)
            name = {"new_frame": f"Own_{number}", "none": "none"}.get(kind)
            if kind == "mistake":
                chosen = max(range(len(senses)), key=lambda sense: len(errors[sense]))
                if len(errors[chosen]) < 2 * CORRECTIONS:
                    continue
                shown = chance.sample(errors[chosen], CORRECTIONS)
                name = shown[0].frames[0].frame
            frames += [{"name": name}] * (kind == "new_frame")
            train += [Record(x.text, frames=(Frame(x.frames[0].target, name),)) for x in shown]
            wanted = None if kind == "none" else name
            same += [(x, was, wanted) for x, was in senses[chosen] if x not in shown]
            others += [x for each in senses if each is not senses[chosen] for x in each]
        (folder / "own.json").write_text(json.dumps({"frames": frames}))
        output = folder / "corrected.tar.gz"
        adapt(model, train, output, lexicon=str(folder / "own.json"), seed=seed, **settings)
        after = framesem_allennlp.load(output)
        counts: Counter[str] = Counter()
        for (_, was, wanted), now in zip(
            same, frames_found(after, [x[0] for x in same]), strict=True
        ):
            counts.update(before=was == wanted, after=now == wanted)
        right = [record for record, was in others if was == record.frames[0].frame]
        kept = sum(
            now == x.frames[0].frame
            for x, now in zip(right, frames_found(after, right), strict=True)
        )
        results[kind] = {
            "words": len(train) // CORRECTIONS,
            "same_sense_before": counts["before"] / len(same),
            "same_sense_after": counts["after"] / len(same),
            "other_senses_kept": kept / len(right),
        }
    return results
