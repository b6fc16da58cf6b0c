"""What three corrections of a word do to that sense of it, and to its others."""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Record
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.lexicon import NO_FRAME

from adapting.measures import adapt, frames_found
from common.support import ROOT

CORRECTIONS, LEAST_OF_A_SENSE, WORDS = 3, 15, 40
SEED = 1


class Case(NamedTuple):
    """Sentences of one word, each with that one target."""

    frame: str
    shown: list[Record]
    same: list[Record]
    others: list[Record]


def measure(model: str, cases: Sequence[Case], folder: Path) -> dict[str, float]:
    """The words are taught in one run. A use of another sense counts if it had another frame."""
    before = framesem_allennlp.load(model)
    new = sorted({case.frame for case in cases} - {NO_FRAME, *before.lexicon.frames})
    (folder / "own.json").write_text(json.dumps({"frames": [{"name": name} for name in new]}))
    train = [
        Record(x.text, frames=(Frame(x.frames[0].target, case.frame),))
        for case in cases
        for x in case.shown
    ]
    output = folder / "corrected.tar.gz"
    adapt(model, train, output, lexicon=str(folder / "own.json"), seed=SEED)
    after = framesem_allennlp.load(output)

    def outcomes(use: str) -> Iterator[tuple[str, str, str]]:
        taught, records = zip(*((x.frame, y) for x in cases for y in getattr(x, use)), strict=True)
        found = ([x or NO_FRAME for x in frames_found(each, records)] for each in (before, after))
        return zip(taught, *found, strict=True)

    same = list(outcomes("same"))
    kept = [was == now for taught, was, now in outcomes("others") if was != taught]
    return {
        "words": len(cases),
        "same_sense_before": sum(was == taught for taught, was, _ in same) / len(same),
        "same_sense_after": sum(now == taught for taught, _, now in same) / len(same),
        "other_senses_kept": sum(kept) / len(kept),
    }


def everyday(split: str) -> list[Case]:
    """The model-labelled sentences of fixtures/corrections.tsv."""
    cases: dict[str, Case] = {}
    with (ROOT / "fixtures/corrections.tsv").open(encoding="utf-8") as file:
        for row in (x for x in csv.DictReader(file, delimiter="\t") if x["split"] == split):
            case = cases.setdefault(row["word"], Case(row["frame"], [], [], []))
            marked = row["sentence"]
            target = ((marked.index("["), marked.index("]") - 1),)
            record = Record(marked.replace("[", "").replace("]", ""), frames=(Frame(target),))
            uses = {"correction": case.shown, "same": case.same, "other": case.others}
            uses[row["use"]].append(record)
    return list(cases.values())


def from_exemplars(model: str, release: str, split: str) -> dict[str, list[Case]]:
    """A sense is given a frame of its own, or none, or is one that the model often gets wrong.

    Of the other senses, only the exemplars that the model has right are kept.
    """
    words, parser, chance = _two_senses(release), framesem_allennlp.load(model), random.Random(SEED)
    shuffled = random.Random(SEED).sample(sorted(words), 2 * WORDS)
    parsed = [
        [list(zip(sense, frames_found(parser, sense), strict=True)) for sense in words[unit]]
        for unit in (shuffled[:WORDS] if split == "dev" else shuffled[WORDS:])
    ]
    cases = defaultdict(list)
    for kind in ("new_frame", NO_FRAME, "mistake"):
        for number, senses in enumerate(parsed):
            errors = [[x for x, name in each if name != x.frames[0].frame] for each in senses]
            chosen = chance.randrange(len(senses))
            shown = chance.sample([x for x, _ in senses[chosen]], CORRECTIONS)
            frame = f"Own_{number}" if kind == "new_frame" else NO_FRAME
            if kind == "mistake":
                chosen = max(range(len(senses)), key=lambda sense: len(errors[sense]))
                if len(errors[chosen]) < 2 * CORRECTIONS:
                    continue
                shown = chance.sample(errors[chosen], CORRECTIONS)
                frame = shown[0].frames[0].frame
            same = [x for x, _ in senses[chosen] if x not in shown]
            others = (x for each in senses if each is not senses[chosen] for x in each)
            right = [x for x, name in others if name == x.frames[0].frame]
            cases[kind].append(Case(frame, shown, same, right))
    return cases


def _two_senses(release: str) -> dict[str, list[list[Record]]]:
    """For each unit that has enough exemplars in two frames or more, those of each frame."""
    by_sense = defaultdict(list)
    sample = {"exemplars_per_unit": 20, "max_exemplar_tokens": 32}
    for record in read_corpus(f"{release}@exemplars", **sample):
        by_sense[record.frames[0].lexical_unit, record.frames[0].frame].append(record)
    by_unit = defaultdict(list)
    for (unit, _), records in sorted(by_sense.items()):
        if len(records) >= LEAST_OF_A_SENSE and " " not in unit and unit.endswith((".v", ".n")):
            by_unit[unit].append(records)
    return {unit: senses for unit, senses in by_unit.items() if len(senses) > 1}
