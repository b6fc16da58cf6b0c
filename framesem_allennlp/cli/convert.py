"""Write a corpus, or the parser's output, in another format."""

import argparse
import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli.output import open_output
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.files.lines import format_suffix
from framesem_allennlp.formats.jsonl import write_records
from framesem_allennlp.formats.losses import Losses

logger = logging.getLogger(__name__)

FORMATS = ("jsonl", "conll", "semafor", "semafor-json", "semeval")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        help="RELEASE@train, @dev, @test or @exemplars; a .jsonl, .xml, .conll or .frame.elements "
        "file; or - for JSONL on standard input",
    )
    parser.add_argument(
        "--to",
        required=True,
        choices=FORMATS,
        help="conll is open-sesame's. semafor is frame elements, with NAME.tokenized beside OUT, "
        "or SEMAFOR's JSON if OUT ends in .json. semeval is the official script's XML",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="the default is standard output"
    )
    group = parser.add_argument_group("with --to semeval")
    group.add_argument(
        "--framenet",
        type=Path,
        metavar="RELEASE",
        help="a FrameNet folder or a JSON lexicon, to write as NAME.frames.xml and "
        "NAME.relations.xml beside OUT (default: the release in CORPUS)",
    )
    group.add_argument(
        "--gold",
        metavar="GOLD",
        help="the corpus that these predictions will be scored against: checks their texts "
        "against it, and cuts them into its sentences",
    )


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from framesem_allennlp.formats.corpus import corpus_paths
    from framesem_allennlp.formats.sources import open_annotated

    inputs = corpus_paths(arguments.corpus)
    for option in ("framenet", "gold"):
        if (given := getattr(arguments, option)) is not None:
            if arguments.to != "semeval":
                raise FramesemError(f"--{option} goes with --to semeval.")
            inputs += corpus_paths(given)
    with (
        open_output(arguments.output, inputs) as output,
        open_annotated(arguments.corpus) as source,
    ):
        losses = Losses(source.name)
        # `disable=None` shows the bar on a terminal only.
        quiet = output.isatty() or None
        with tqdm(source.items, unit=" records", delay=2, leave=False, disable=quiet) as items:
            _write(arguments, items, output, losses, inputs)
    losses.log()
    return 1 if losses.error_records else 0


def _write(
    arguments: argparse.Namespace,
    items: Iterable[Record | Failure],
    output: TextIO,
    losses: Losses,
    inputs: Sequence[Path],
) -> None:
    from framesem_allennlp.formats import conll, semafor

    path = _file(arguments.output)
    is_json = path is not None and format_suffix(path) in (".json", ".jsonl")
    if arguments.to == "jsonl":
        for item in items:
            losses.enter(item)
            losses.add("Error records, copied", isinstance(item, Failure))
            losses.written["records"] += 1
            write_records([item], output)
    elif arguments.to == "conll":
        conll.write_conll(items, output, losses)
    elif arguments.to == "semeval":
        _write_semeval(arguments, items, output, losses, inputs)
    elif arguments.to == "semafor-json" or is_json:
        semafor.write_semafor_json(items, output, losses)
    elif path is None:
        semafor.write_frame_elements(items, output, losses, sentences=None)
        logger.warning(
            "The sentences were not written. For both files, add -o NAME.frame.elements."
        )
    else:
        companion = semafor.sentences_path(path)
        if companion.exists() and not path.exists():
            raise FramesemError(
                f"The sentences of {path} would replace {companion}. Choose another output."
            )
        with open_output(companion, [*inputs, path]) as sentences:
            semafor.write_frame_elements(items, output, losses, sentences=sentences)
        logger.info("The sentences are in %s.", companion)


def _write_semeval(
    arguments: argparse.Namespace,
    items: Iterable[Record | Failure],
    output: TextIO,
    losses: Losses,
    inputs: Sequence[Path],
) -> None:
    from framesem_allennlp.formats import semeval
    from framesem_allennlp.formats.corpus import read_corpus, split_spec
    from framesem_allennlp.framenet.lexicon_files import read_lexicon

    path = _file(arguments.output)
    if path is None and arguments.framenet is not None:
        raise FramesemError("--framenet writes two files beside the output, so it needs -o FILE.")
    release, split = split_spec(arguments.corpus)
    lexicon_path = arguments.framenet or (release if split else None)
    companions = {}
    if path is not None and lexicon_path is not None:
        lexicon = read_lexicon(lexicon_path)
        name = re.sub(r"(?i)(\.xml)?(\.gz)?$", "", path.name, count=1)
        companions[path.with_name(f"{name}.frames.xml")] = semeval.frames_xml(lexicon)
        companions[path.with_name(f"{name}.relations.xml")] = semeval.relations_xml(lexicon)
    if arguments.gold is not None:
        names = (losses.source, arguments.gold)
        items = semeval.with_sentences_of(items, read_corpus(arguments.gold), names=names)
    with ExitStack() as stack:
        streams = [stack.enter_context(open_output(other, inputs)) for other in companions]
        semeval.write_semeval(items, output, losses)
        for stream, content in zip(streams, companions.values(), strict=True):
            stream.write(content)
    if companions:
        logger.info("The frames and their relations are in %s and %s.", *companions)
    elif arguments.gold is None:
        logger.info("For the script's frames and relations files, add --framenet and -o.")


def _file(output: Path | None) -> Path | None:
    """The output, if other files can go beside it: not standard output, a pipe or a device."""
    if output is None or str(output) == "-" or output.absolute().parent == Path("/dev"):
        return None
    return output if output.is_file() or not output.exists() else None
