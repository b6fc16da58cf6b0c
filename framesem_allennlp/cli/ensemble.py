"""Join several seeds of one stage into one model archive."""

import argparse
import logging

from framesem_allennlp.cli.joining import add_joining_arguments, find_archives

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_joining_arguments(parser, "archives of one stage, each trained with its own seed")


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.training.ensembling import write_ensemble

    paths = find_archives(arguments)
    stage = write_ensemble(
        paths, arguments.output, half=arguments.half, trusted=arguments.trust_archive
    )
    logger.info("Wrote %s, in which %d models find %s.", arguments.output, len(paths), stage)
    return 0
