"""Parse a folder of JSONL, Parquet or documents on Ray, on this machine or a cluster."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from framesem_allennlp.cli import views
from framesem_allennlp.cli.input_options import add_input_arguments, read_options
from framesem_allennlp.cli.model_options import (
    add_keep_argument,
    add_model_arguments,
    at_least_one,
    load_options,
    parse_options,
)
from framesem_allennlp.cli.run_notes import RunNote
from framesem_allennlp.errors import FramesemError, require_extra

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="a folder, which gets each file's parses under the same name",
    )
    parser.add_argument("--address", help="of a Ray cluster, or auto (default: start a local Ray)")
    parser.add_argument(
        "--workers", type=at_least_one, metavar="N", help="default: one for each CPU, or each GPU"
    )
    parser.add_argument(
        "--documents",
        action="store_true",
        help="also take every other file that parse reads, and write it as NAME.jsonl",
    )
    add_input_arguments(parser)
    add_model_arguments(parser)
    add_keep_argument(parser)
    views.add_filter_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    require_extra("ray", "framesem parse-folder", ray="'ray[data]'", pyarrow="pyarrow")
    from tqdm import tqdm

    from framesem_allennlp.formats.metadata import Metadata
    from framesem_allennlp.serving import cluster
    from framesem_allennlp.serving.folders import FolderJob

    cluster.check_device(arguments.device)
    options = parse_options(arguments)
    tables = [path.resolve() for path in (arguments.metadata, arguments.words) if path]
    job = FolderJob(
        arguments.folder.resolve(),
        arguments.output.resolve(),
        options,
        read_options(arguments),
        arguments.documents or bool(arguments.split or arguments.input_format),
    )
    loading = load_options(arguments).with_absolute_paths()
    every = [name for name in job.files() if job.source / name not in tables]
    if arguments.metadata is not None:
        job = replace(job, metadata=Metadata(arguments.metadata, arguments.encoding).pair(every))
    names = [name for name in every if not job.is_done(name)]
    note = RunNote(job.output, arguments)
    if done := len(every) - len(names):
        note.check(anew="choose another output")
        logger.info("%d of %d files are in %s already.", done, len(every), arguments.output)
    if not names:
        return 0
    job.output.mkdir(parents=True, exist_ok=True)
    if not done:
        note.write()
    status = unwritten = 0
    with cluster.connected(arguments.address):
        may_grow = arguments.address not in (None, "local")
        outcomes = cluster.parse_files(job, names, loading, arguments.workers, may_grow=may_grow)
        for name, outcome in tqdm(outcomes, total=len(names), unit=" files", disable=None):
            if isinstance(outcome, str):
                logger.error("%s", outcome)
                unwritten += 1
            else:
                status = max(status, outcome.report(name))
    if unwritten:
        raise FramesemError(
            f"{unwritten} of {len(names)} files were not parsed. Mend them, and give the same "
            "command again."
        )
    return status
