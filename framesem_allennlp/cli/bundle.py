"""Join trained stages into one model archive."""

import argparse
import logging
from pathlib import Path

from framesem_allennlp.cli.joining import add_joining_arguments, find_archives

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_joining_arguments(parser, "archives that find targets, frames or arguments, in any order")
    parser.add_argument(
        "--calibrate",
        metavar="CORPUS",
        help="scale the scores so that they match how often they are right on this dev set",
    )


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.training.bundling import write_bundle

    corpus = arguments.calibrate
    paths = find_archives(arguments, [Path(corpus)] if corpus else [])
    stages = write_bundle(
        paths,
        arguments.output,
        half=arguments.half,
        calibrate_on=corpus,
        trusted=arguments.trust_archive,
    )
    logger.info("Wrote %s, which finds %s.", arguments.output, ", ".join(stages))
    return 0
