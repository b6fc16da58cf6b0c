"""Write a corpus in another format."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from framesem_allennlp.annotations import Record
from framesem_allennlp.cli.output import open_output
from framesem_allennlp.corpora.records import write_records

WRITERS: dict[str, Callable[[Iterable[Record], TextIO], None]] = {"jsonl": write_records}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        help="RELEASE@train, @dev, @test or @exemplars, a full-text XML file, or a JSONL file",
    )
    parser.add_argument("--to", required=True, choices=WRITERS, help="the format to write")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="the default is standard output"
    )


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from framesem_allennlp.corpora.corpus import read_corpus, split_spec

    path, _ = split_spec(arguments.corpus)
    with open_output(arguments.output, [path]) as output:
        records = read_corpus(arguments.corpus)
        # `disable=None` shows the bar on a terminal only.
        quiet = output.isatty() or None
        with tqdm(records, unit=" records", delay=2, leave=False, disable=quiet) as progress:
            WRITERS[arguments.to](progress, output)
    return 0
