"""The options with which `parse`, `parse-folder` and `serve` choose a model and its machine."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from framesem_allennlp.cli.views import frame_filter
from framesem_allennlp.pipeline.load_options import LoadOptions

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.options import ParseOptions


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="fast", help="fast (the default), accurate, or a model archive"
    )
    parser.add_argument("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    parser.add_argument(
        "--listed-only",
        action="store_true",
        help="give frames only to the words and senses that the lexicon lists",
    )
    parser.add_argument(
        "--words",
        type=lambda value: Path(os.path.expanduser(value)),
        metavar="TABLE",
        help="a CSV of word,frame: text.v,Contacting adds a word; battery.n,none silences one",
    )
    add_trust_argument(parser)


def add_trust_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trust-archive",
        action="store_true",
        help="let a model archive do all that AllenNLP allows, which includes running any code",
    )


def load_options(arguments: argparse.Namespace) -> LoadOptions:
    return LoadOptions(
        arguments.model,
        arguments.device,
        arguments.trust_archive,
        arguments.listed_only,
        arguments.words,
    )


def add_keep_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep",
        choices=("nothing", "targets", "frames"),
        default="frames",
        help="how much of the input's own annotation to start from (default: frames)",
    )


def parse_options(arguments: argparse.Namespace, *, as_lines: bool = False) -> "ParseOptions":
    """From --keep and the filters."""
    from framesem_allennlp.pipeline.options import ParseOptions

    return ParseOptions(arguments.keep, frame_filter(arguments), as_lines)


def at_least_one(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of at least 1")
    return int(value)
