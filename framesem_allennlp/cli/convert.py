"""Write a corpus, or the parser's output, in another format."""

import argparse
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli import views
from framesem_allennlp.cli.input_options import add_metadata_argument
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.formats.interface import Output
from framesem_allennlp.formats.losses import Losses

logger = logging.getLogger(__name__)

FORMATS = (*views.FORMATS.writing("records"), *views.FORMATS.writing("corpus"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        help="RELEASE@train, @dev, @test or @exemplars; a .jsonl, .csv, .xml, .conll or "
        ".frame.elements file; or - for JSONL on standard input",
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
    add_metadata_argument(parser)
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
    from framesem_allennlp.formats.inputs import with_metadata
    from framesem_allennlp.formats.metadata import Metadata
    from framesem_allennlp.formats.sources import open_parses

    inputs = [*corpus_paths(arguments.corpus), *filter(None, [arguments.metadata])]
    for option in ("framenet", "gold"):
        if (given := getattr(arguments, option)) is not None:
            if arguments.to != "semeval":
                raise FramesemError(f"--{option} goes with --to semeval.")
            inputs += corpus_paths(given)
    with ExitStack() as stack:
        source = stack.enter_context(open_parses(arguments.corpus))
        if arguments.metadata is not None:
            source = with_metadata(source, Metadata(arguments.metadata, None))
        losses = Losses(source.name)
        title = f"Frames in {Path(source.name).name}"
        output = stack.enter_context(
            views.open_destination(arguments.output, inputs, title=title, losses=losses)
        )
        # `disable=None` shows the bar on a terminal only.
        quiet = output.stream.isatty() or None
        with tqdm(source.items, unit=" records", delay=2, leave=False, disable=quiet) as items:
            if arguments.to == "semeval":
                _write_semeval(arguments, items, output)
            elif "corpus" in views.FORMATS[arguments.to].writers:
                views.write("corpus", items, arguments.to, output)
            else:
                views.write("records", _counted(items, losses), arguments.to, output)
    losses.log()
    return 1 if losses.error_records else 0


def _counted(items: Iterable[Record | Failure], losses: Losses) -> Iterator[Record | Failure]:
    for item in items:
        losses.enter(item)
        losses.add("Error records, copied", isinstance(item, Failure))
        losses.written["records"] += 1
        yield item


def _write_semeval(
    arguments: argparse.Namespace, items: Iterable[Record | Failure], output: Output
) -> None:
    """With what its two options add."""
    from framesem_allennlp.formats import semeval
    from framesem_allennlp.formats.corpus import read_corpus, split_spec
    from framesem_allennlp.framenet.lexicon_files import read_lexicon

    path = output.path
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
        names = (output.losses.source, arguments.gold)
        items = semeval.with_sentences_of(items, read_corpus(arguments.gold), names=names)
    with ExitStack() as stack:
        streams = [stack.enter_context(output.open_beside(other)) for other in companions]
        views.write("corpus", items, "semeval", output)
        for stream, content in zip(streams, companions.values(), strict=True):
            stream.write(content)
    if companions:
        logger.info("The frames and their relations are in %s and %s.", *companions)
    elif arguments.gold is None:
        logger.info("For the script's frames and relations files, add --framenet and -o.")
