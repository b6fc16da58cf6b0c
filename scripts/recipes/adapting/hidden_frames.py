"""The data and configs of two small models: one never sees ten of the frames, and one does."""

import json
import random
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import torch

from framesem_allennlp.annotations import Record, Sentence
from framesem_allennlp.encoders.label_knowledge import frame_labels, role_labels
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.formats.jsonl import record_to_line
from framesem_allennlp.framenet.lexicon_files import read_lexicon, write_lexicon
from framesem_allennlp.framenet.lexicon_json import lexicon_to_json
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.lexicon import NO_FRAME, Lexicon
from framesem_allennlp.pipeline.loading import unpacked
from framesem_allennlp.pipeline.shipped import find_model
from framesem_allennlp.stages.archive_format import RESOURCES, write_manifest
from framesem_allennlp.training.adapting.shipped_text import LABELLED, read_labelled, write_labelled

from common.support import ROOT

FRAMES = 10
EXEMPLARS_PER_UNIT, LONGEST = 20, 32
MID_SIZED = range(140, 261)
"""Exemplars of a frame, at that many for each unit."""
PARTS = {"test": 40, "dev": 25, "train": 50}
TEACHING = ("sentences", "examples", "wordnet")
SETTINGS = {
    "taught": None,
    "imitation_weight": 0,
    "encoded_words": 0,
    "encoder_size": 96,
    "max_vectors": 50000,
    "epochs": 3,
    "exemplars_per_batch": 32,
    "exemplar_epochs": None,
    "learning_rate": 0.004,
    "max_width": 24,
    "temperature": 1,
    "listed_bonus": 0,
    "verb_thresholds": {"listed": 0.1, "new_sense": 0.5, "new_word": 0.15},
    "other_thresholds": {"listed": 0.4, "new_sense": 0.6, "new_word": 0.7},
    "open_calibration": {},
}
"""Where they differ from those of `fast`: no teacher, a few minutes of training, and no tuning."""


def write_records(path: Path, records: Iterable[Record]) -> None:
    path.write_text("".join(record_to_line(x) + "\n" for x in records), encoding="utf-8")


def prepare(folder: Path, release: str, teaching: Path, lender: str) -> None:
    """`lender` is a model that has vectors of definitions, which take minutes to make again."""
    sample = {"exemplars_per_unit": EXEMPLARS_PER_UNIT, "max_exemplar_tokens": LONGEST}
    exemplars = list(read_corpus(f"{release}@exemplars", **sample))
    by_frame = defaultdict(list)
    for record in exemplars:
        by_frame[record.frames[0].frame].append(record)
    chance = random.Random(1)
    hidden = sorted(
        chance.sample(sorted(x for x in by_frame if len(by_frame[x]) in MID_SIZED), FRAMES)
    )
    lexicon = read_lexicon(release)
    parts = defaultdict(list)
    for name in hidden:
        roles = {role.name for role in lexicon.frames[name].roles}
        sound = [x for x in by_frame[name] if all(y.role in roles for y in x.frames[0].arguments)]
        chance.shuffle(sound)
        for part, size in PARTS.items():
            parts[part] += sound[:size]
            del sound[:size]
    folder.mkdir(parents=True, exist_ok=True)
    for part, records in parts.items():
        write_records(folder / f"{part}.jsonl", records)
    _write_additions(folder / "additions.json", lexicon, hidden)
    _write_replay(folder / "replay.tsv.gz", hidden)

    held_out = {record.text for record in parts["test"] + parts["dev"]}
    corpora = {
        "exemplars": _thinned(x for x in exemplars if x.text not in held_out),
        **{name: list(read_corpus(f"{release}@{name}")) for name in ("train", "dev")},
        **{name: list(read_corpus(teaching / f"{name}.jsonl")) for name in TEACHING},
    }
    for data, unseen in ((folder / "always", []), (folder / "hidden", hidden)):
        _write_resources(data, lender, teaching, unseen)
        for name, records in corpora.items():
            kept = (
                _without(x, unseen, name in TEACHING) for x in records if x.text not in held_out
            )
            write_records(data / f"{name}.jsonl", (record for record in kept if record.frames))
        _write_config(data, release)


def _thinned(exemplars: Iterable[Record]) -> list[Record]:
    """A short run has time for a third of each unit's."""
    counts: dict[object, Iterator[int]] = defaultdict(count)
    return [
        x for x in exemplars if next(counts[x.frames[0].lexical_unit, x.frames[0].frame]) % 3 == 0
    ]


def _without(record: Record, hidden: Collection[str], is_open: bool) -> Record:
    """Where every word is labelled, one whose frame does not exist evokes nothing."""
    frames = [replace(x, frame=NO_FRAME) if x.frame in hidden else x for x in record.frames]
    return replace(record, frames=tuple(x for x in frames if is_open or x.frame != NO_FRAME))


def _write_additions(path: Path, lexicon: Lexicon, hidden: Collection[str]) -> None:
    """What a user would write: the frames, and their links to their parents."""
    links = [x for x in lexicon.relations if x.child in hidden and x.type == "Inheritance"]
    additions = Lexicon("Additions", (lexicon.frames[name] for name in hidden), links)
    path.write_text(json.dumps(lexicon_to_json(additions), indent=1), encoding="utf-8")


def _write_replay(path: Path, hidden: Collection[str]) -> None:
    """The package's sentences know the hidden frames, which they never know of a user's."""
    sentences = []
    for labels in read_labelled(LABELLED):
        examples = [
            replace(x.example(1), frame=NO_FRAME if x.frame in hidden else x.frame) for x in labels
        ]
        sentences.append(Sentence(examples[0].tokens, tuple(x.as_frame() for x in examples)))
    write_labelled(sentences, path)


def _write_resources(data: Path, lender: str, teaching: Path, hidden: Collection[str]) -> None:
    """`data` becomes an earlier run with no weights, from which training takes these files."""
    resources = data / RESOURCES
    resources.mkdir(parents=True, exist_ok=True)
    with unpacked(find_model(lender)) as source:
        whole = read_lexicon(source / RESOURCES / "lexicon.json")
        definitions = WordVectors.load(source / RESOURCES / "definitions.npy")
        shutil.copy(source / RESOURCES / "tagger.crfsuite.xz", resources)
    lexicon = Lexicon(
        whole.name,
        (frame for frame in whole.frames.values() if frame.name not in hidden),
        (x for x in whole.relations if x.parent not in hidden and x.child not in hidden),
    )
    write_lexicon(lexicon, resources / "lexicon.json")
    table = (definitions.levels * definitions.scales)[1:]
    rows = table[[x[0] not in hidden for x in frame_labels(whole) + role_labels(whole)]]
    WordVectors.of({str(x): row for x, row in enumerate(rows)}).save(resources / "definitions.npy")

    evidence = json.loads((teaching / "sense-evidence.json").read_bytes())
    for by_frame in evidence["units"].values():
        for name in by_frame.keys() & hidden:
            table_share, neighbours, _, open_uses = by_frame.pop(name)
            moved = zip(
                by_frame.get(NO_FRAME, [0] * 4),
                (table_share, neighbours, 0, open_uses),
                strict=True,
            )
            by_frame[NO_FRAME] = [sum(pair) for pair in moved]
    (resources / "sense_evidence.json").write_text(json.dumps(evidence))
    write_manifest(data)
    torch.save({}, data / "weights.th")


def _write_config(data: Path, release: str) -> None:
    settings = SETTINGS | {
        "release": release,
        "teacher": str(data),
        "teaching": str(data),
        "lexicon": str(data / RESOURCES / "lexicon.json"),
        "train": str(data / "train.jsonl"),
        "dev": str(data / "dev.jsonl"),
    }
    exemplars = {"data_path": str(data / "exemplars.jsonl")}
    (data / "config.jsonnet").write_text(
        f"(import {json.dumps(str(ROOT / 'training_config/fast.jsonnet'))}) {{\n"
        f"  settings+: {json.dumps(settings)},\n"
        "  model+: { targets+: { listed_share: 1 } },\n"
        f"  data_loader+: {{ helpers+: {{ exemplars+: {json.dumps(exemplars)} + "
        "{ reader+: { has_all_targets: false, held_out: [] } } } },\n}\n"
    )
