"""What `framesem bundle` and `framesem ensemble` share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from framesem_allennlp.cli.model_options import add_trust_argument
from framesem_allennlp.cli.output import check_output


def add_joining_arguments(parser: argparse.ArgumentParser, archives_help: str) -> None:
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help=archives_help)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="the new .tar.gz"
    )
    parser.add_argument("--half", action="store_true", help="store the weights in 16 bits")
    add_trust_argument(parser)


def find_archives(arguments: argparse.Namespace, other_inputs: Sequence[Path] = ()) -> list[Path]:
    """The archives to join, once it is known that the output harms no input."""
    from framesem_allennlp.pipeline.shipped import find_model

    paths = [find_model(name) for name in arguments.archives]
    if arguments.output.is_dir():
        arguments.output /= "model.tar.gz"
    check_output(arguments.output, [*paths, *other_inputs])
    return paths
