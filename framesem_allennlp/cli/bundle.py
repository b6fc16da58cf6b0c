"""Join trained stages into one model archive."""

import argparse
import logging
import os
from pathlib import Path

from framesem_allennlp.cli.output import check_output

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "archives",
        nargs="+",
        metavar="ARCHIVE",
        help="archives that find targets, frames or arguments, in any order",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
    parser.add_argument("--half", action="store_true", help="store the weights in 16 bits")
    parser.add_argument(
        "--calibrate",
        metavar="CORPUS",
        help="scale the scores so that they match how often they are right on this dev set",
    )


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp import plugin  # noqa: F401  (registers the components)
    from framesem_allennlp.archives.bundling import write_bundle
    from framesem_allennlp.pipeline.models import find_model

    paths = [find_model(name) for name in arguments.archives]
    check_output(arguments.output, [*paths, Path(arguments.calibrate or os.devnull)])
    stages = write_bundle(
        paths, arguments.output, half=arguments.half, calibrate_on=arguments.calibrate
    )
    logger.info("Wrote %s, which finds %s.", arguments.output, ", ".join(stages))
    return 0
