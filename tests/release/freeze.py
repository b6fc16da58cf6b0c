"""Trains the tiny archives of a release, and stores them with what that release makes of them.

    python -m tests.release.freeze fixtures/release/VERSION

Run it at the release's commit. The folder must have the inputs that fixtures/release/README.md
lists.
"""

import json
import logging
import os
import re
import shutil
import string
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import torch
from allennlp.commands.train import train_model_from_file
from transformers import BertConfig, BertModel, BertTokenizer

from tests.release import surface
from tests.release.stored import json_lines
from tests.release.surface import run
from tests.release.test_stored_files import lexicon_as_a_run_stores_it

SMALL = """
    dependency_parser: {type: 'conllu', files: ['parses.conllu']},
    phrase_parser: {type: 'brackets', files: ['parses.mrg']},
    word_size: 8, tag_size: 4, token_size: 8, span_size: 8, hidden_size: 16, unit_size: 8,
    target_size: 8, frame_size: 8, role_size: 8, token_layers: 1, path_size: 8, epochs: 15,
    learning_rate: 0.02,
"""
SEMAFOR = "hash_bits: 12, learning_rate: 0.3, epochs: 4"
JOINT = """
    encoder: 'encoder', definition_size: 8, lineage_size: 8, epochs: 15, exemplars_per_batch: 0,
    encoder_learning_rate: 0.005,
"""
ALL = ("nothing", "targets", "frames")
# Each archive's config, its settings, and the values of `keep` that need no other model
TRAINED = {
    "targets": ("target_id", "ending_size: 4, token_layers: 2", ["nothing"]),
    "frames": ("frame_id", "", ["targets"]),
    "segrnn": ("baseline", "distance: {type: 'linear'}, cost: {type: 'log_loss'}", ["frames"]),
    "scaffold": ("scaffold", "token_layers: 2", ["frames"]),
    "dependency": ("dependency", "", ["frames"]),
    "phrase": ("phrase", "", ["frames"]),
    "semafor-targets": ("semafor_targets", SEMAFOR, ["nothing"]),
    "semafor-frames": ("semafor_frames", SEMAFOR, ["targets"]),
    "semafor-arguments": ("semafor_arguments", SEMAFOR, ["frames"]),
    "joint-adapters": ("accurate", f"{JOINT} adapter_rank: 4, definition_encoder: 'encoder'", ALL),
    "joint-tuned": (
        "accurate",
        f"{JOINT} adapter_rank: null, definition_encoder: null, scaffold: true",
        ALL,
    ),
}
JOINED = {"bundle": ALL, "ensemble": ["targets"]}
# Constructors take these from the model that builds them, and not from a config.
SUPPLIED = re.compile(
    r"\.(vocab|serialization_dir|embedder|shared)\b"
    r"|^Model.*\.input_size"
    r"|(labels|token_features\[\w+\])\.resources"
    r"|\.scorer\.(lexicon|token_size)"
    r"|(scaffold|segrnn\]\.scorer)\.span_size"
    r"|arguments\.scorer\.(frame|role)_size"
)
DOCUMENTED_ATTRIBUTES = {
    "Parse": "text sentences tokens token_spans frames extra to_json _repr_html_",
    "Frame": "frame lexical_unit target text score outside_lexicon arguments extra",
    "Argument": "role spans text core score extra",
}


def write_encoder(folder, vectors):
    words = [line.split()[0] for line in vectors.read_text(encoding="utf-8").splitlines()]
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words])
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=34,
    )
    BertTokenizer({piece: id_ for id_, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)


def train(name, config, settings):
    Path(f"{name}.jsonnet").write_text(
        f"(import 'training_config/{config}.jsonnet') + (import 'fixtures/small.libsonnet')"
        f" + {{settings+: {{{SMALL}}} + {{{settings}}}, trainer+: {{callbacks: []}}}}"
    )
    train_model_from_file(f"{name}.jsonnet", name)
    # AllenNLP would go on logging to the run, which is soon deleted.
    logging.getLogger().handlers.clear()
    return f"{name}/model.tar.gz"


def write_archives(checkout, release):
    archives = release / "archives"
    archives.mkdir()
    write_encoder(release / "encoder", checkout / "fixtures/vectors.txt")
    # Configs hold relative paths, which lead to the same files from the release's folder.
    with tempfile.TemporaryDirectory() as work, chdir(work):
        for name in ("parses.conllu", "parses.mrg"):
            Path(name).symlink_to(
                shutil.copyfile(checkout / "fixtures/syntax" / name, release / name)
            )
        for source in (checkout / "fixtures", checkout / "training_config", release / "encoder"):
            Path(source.name).symlink_to(source)
        for name, (config, settings, _) in TRAINED.items():
            shutil.copyfile(train(name, config, settings), archives / f"{name}.tar.gz")
        stages = [archives / f"{name}.tar.gz" for name in ("targets", "frames", "scaffold")]
        calibration = ("--calibrate", "fixtures/framenet@dev")
        run("bundle", *stages, "--half", *calibration, "-o", archives / "bundle.tar.gz")
        other_seed = train("other", "frame_id", "seed: 2")
        run("ensemble", stages[1], other_seed, "-o", archives / "ensemble.tar.gz")


def write_predictions(checkout):
    corpus = checkout / "fixtures/framenet"
    train, dev, test = (
        run("convert", f"{corpus}@{split}", "--to", "jsonl").splitlines(keepends=True)
        for split in ("train", "dev", "test")
    )
    Path("inputs.jsonl").write_text("".join(train[::5] + dev + test), encoding="utf-8")
    Path("predictions").mkdir(exist_ok=True)
    for name, keeps in ({name: row[2] for name, row in TRAINED.items()} | JOINED).items():
        for keep in keeps:
            model = f"archives/{name}.tar.gz"
            parses = json_lines(run("parse", "inputs.jsonl", "--model", model, "--keep", keep))
            lines = (json.dumps({"frames": parse["frames"]}) + "\n" for parse in parses)
            Path(f"predictions/{name}.{keep}.jsonl").write_text("".join(lines))


def write_records():
    model = ("--model", "archives/bundle.tar.gz")
    run("parse", "records/given.jsonl", *model, "-o", "records/parsed.jsonl", status=1)
    for output in ("records/table.parsed.csv", "records/table.parsed.jsonl"):
        run("parse", "records/table.csv", *model, "--column", "body", "-o", output)
    with tempfile.TemporaryDirectory() as work:
        written = lexicon_as_a_run_stores_it(Path("records/lexicon.json"), Path(work))
        shutil.copyfile(written, "records/lexicon.written.json")


def is_documented(name):
    kind, dot, attribute = name.partition(".")
    return not dot or attribute in DOCUMENTED_ATTRIBUTES[kind].split()


def write_surface(checkout, release, folder):
    bundle = release / "archives/bundle.tar.gz"
    lists = {
        "config-keys": (key for key in surface.config_keys() if not SUPPLIED.search(key)),
        "settings": surface.settings(checkout / "training_config"),
        "options": surface.options(),
        "choices": surface.choices(),
        "metrics": surface.metrics(release),
        "python": filter(is_documented, surface.python_names(bundle)),
        "routes": surface.routes(bundle),
    }
    folder.mkdir(exist_ok=True)
    for name, lines in lists.items():
        (folder / f"{name}.txt").write_text("".join(f"{x}\n" for x in sorted(set(lines))))


if __name__ == "__main__":
    checkout, release = Path(__file__).resolve().parents[2], Path(sys.argv[1]).resolve()
    os.environ["FRAMESEM_KERNELS"] = "plain"
    if not (release / "archives").exists():
        write_archives(checkout, release)
    with chdir(release):
        write_predictions(checkout)
        write_records()
        write_surface(checkout, release, release / "surface")
