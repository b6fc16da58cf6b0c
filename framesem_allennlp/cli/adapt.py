"""Teach a model your own corrections, words and frames, and keep what it knows."""

import argparse
import json
import logging
import os
import re
from pathlib import Path

from framesem_allennlp.cli.input_options import add_encoding_argument
from framesem_allennlp.cli.model_options import add_trust_argument
from framesem_allennlp.cli.output import check_output
from framesem_allennlp.display.controls import harmless
from framesem_allennlp.pipeline.shipped import SHIPPED, find_model

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="fast, accurate, or a joint model's archive")
    parser.add_argument(
        "--train",
        action="append",
        required=True,
        metavar="RECORDS",
        help="your examples: JSONL records, or a table that `parse` wrote and you corrected. "
        "Give it again for more files",
    )
    parser.add_argument("--lexicon", metavar="EXTRA", help="a JSON lexicon of only what is new")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="ARCHIVE",
        help="the new model, such as mine.tar.gz. Its AllenNLP config goes to mine.config.json",
    )
    measuring = parser.add_mutually_exclusive_group()
    measuring.add_argument("--dev", metavar="RECORDS", help="other examples, to measure on")
    measuring.add_argument(
        "--folds",
        type=_fold_count,
        default=3,
        metavar="N",
        help="or else hold the examples out in this many parts (default: 3; 0 is quickest)",
    )
    add_encoding_argument(parser)
    add_trust_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.formats.corpus import corpus_paths

    model = find_model(arguments.model)
    output = arguments.output / "model.tar.gz" if arguments.output.is_dir() else arguments.output
    stem = re.sub(r"(?i)\.(tar\.gz|tgz)$", "", output.name)
    config_path = output.with_name(f"{stem}.config.json")
    files = filter(None, [*arguments.train, arguments.dev, arguments.lexicon])
    inputs = [model, *(path for spec in files for path in corpus_paths(spec))]
    for path in (output, config_path):
        check_output(path, inputs)

    from framesem_allennlp.training.adapting.running import adaptation_config, run_adaptation

    config = adaptation_config(
        archive=arguments.model if arguments.model in SHIPPED else os.fspath(model),
        train_data_path=arguments.train,
        lexicon=arguments.lexicon,
        validation_data_path=arguments.dev,
        folds=arguments.folds,
        encoding=arguments.encoding,
        trust_archive=arguments.trust_archive or None,
    )
    report = run_adaptation(config, output)
    config_path.write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
    for line in report.lines():
        print(harmless(line))
    logger.info("Wrote %s, and its config %s.", output, config_path)
    return 0


def _fold_count(value: str) -> int:
    if not value.isdecimal() or int(value) == 1:
        raise argparse.ArgumentTypeError(f"{value!r} is neither 0 nor a whole number from 2 up")
    return int(value)
