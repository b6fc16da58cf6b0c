"""The options with which `parse` and `parse-folder` say how their files are read."""

import argparse
from pathlib import Path
from typing import get_args

from framesem_allennlp.formats.interface import ReadOptions, Split
from framesem_allennlp.formats.registry import FORMATS


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument(
        "--input-format", choices=FORMATS.readable(), help="default: by each file's suffix"
    )
    group.add_argument("--column", metavar="C", help="a table's column of text (default: text)")
    group.add_argument(
        "--split",
        choices=get_args(Split),
        help="what one record of a document is (default: files, but lines for standard input "
        "and for one .txt or .md file by itself)",
    )
    add_metadata_argument(group)
    add_encoding_argument(group)


def add_encoding_argument(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--encoding", type=_encoding, metavar="NAME", help="such as cp1252 (default: UTF-8)"
    )


def add_metadata_argument(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--metadata",
        type=Path,
        metavar="TABLE",
        help="add this table's columns to the records, by its column `file`",
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        arguments.input_format, arguments.column, arguments.split, arguments.encoding
    )


def _encoding(name: str) -> str:
    try:
        "text".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(
            f"{name!r} is not an encoding, such as cp1252, mac-roman or utf-16"
        ) from None
    return name
