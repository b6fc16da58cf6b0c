"""The options with which commands choose what to show, and in which format."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from framesem_allennlp.analysis.filters import ONLY_CHOICES, FrameFilter
from framesem_allennlp.cli.output import open_output
from framesem_allennlp.display.views import FORMATS
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.files.lines import format_suffix
from framesem_allennlp.formats.interface import Output

# Programs choose by these suffixes, and would call our output damaged.
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".docx", ".pdf", ".png", ".svg", ".xml", ".parquet")


def add_view_arguments(
    parser: argparse.ArgumentParser, formats: Sequence[str], default: str
) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="a file (default: standard output)"
    )
    group.add_argument(
        "--format", choices=formats, help=f"default: by the suffix of OUT, else {default}"
    )
    add_filter_arguments(group)


def add_stored_parses_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parses",
        nargs="?",
        default="-",
        metavar="PARSES",
        help="the JSONL that parse wrote, or an annotated corpus (default: standard input)",
    )
    parser.add_argument(
        "--lexicon",
        metavar="L",
        help="a JSON lexicon or a model archive, for frames of your own (default: FrameNet 1.7)",
    )
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=TEXT",
        help="keep frames whose doer, undergoer, role, lexical_unit or key of your own has "
        "TEXT; may be repeated; 'A|B' is either, and no TEXT asks for what is not said",
    )


def add_filter_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--frames",
        type=_names,
        action="extend",
        metavar="A,B",
        help="keep only these frames, such as Giving,Commerce_buy; "
        "Giving+ also takes the frames that inherit from Giving",
    )
    group.add_argument(
        "--exclude-frames",
        type=_names,
        action="extend",
        metavar="A,B",
        help="leave out these frames, named as for --frames",
    )
    group.add_argument(
        "--only",
        choices=ONLY_CHOICES,
        help="keep only events and states, and leave out things, dates, numbers and prepositions",
    )
    group.add_argument(
        "--min-score",
        type=_probability,
        default=0.0,
        metavar="P",
        help="drop frames and arguments whose probability is below P, from 0 to 1",
    )


def frame_filter(arguments: argparse.Namespace) -> FrameFilter:
    return FrameFilter.of(
        arguments.frames, arguments.exclude_frames, arguments.only, arguments.min_score
    )


def choose_format(arguments: argparse.Namespace, formats: Sequence[str], default: str) -> str:
    if arguments.format is not None:
        return str(arguments.format)
    path = arguments.output or Path("-")
    suffix, entry = format_suffix(path), FORMATS.of(path)
    chosen = entry.name if entry is not None and "records" in entry.writers else default
    if suffix in _OTHER_FORMATS or chosen not in formats:
        raise FramesemError(
            f"This command does not write {suffix} files. The formats are {', '.join(formats)}. "
            "Excel opens a .csv file, and a browser an .html file."
        )
    return chosen


@contextmanager
def open_destination(
    path: Path | None, inputs: Sequence[Path], *, append: bool = False, **known: Any
) -> Iterator[Output]:
    """`open_output`, as a format's writer takes it. `known` has further fields of `Output`."""
    protected = [*inputs, *filter(None, [_as_file(path)])]
    with open_output(path, inputs, append=append) as stream:
        yield Output(
            stream,
            lambda other: open_output(other, protected),
            _as_file(path),
            into_file(path),
            **known,
        )


def write(what: str, content: object, output_format: str, output: Output) -> None:
    """`what` says what the content is, such as "records" or "summary"."""
    FORMATS[output_format].writers[what](content, output)


def on_terminal(output: Path | None) -> bool:
    return _is_standard(output) and sys.stdout.isatty()


def into_file(output: Path | None) -> bool:
    """True too when the shell sends standard output to a file."""
    return not _is_standard(output) or (sys.stdout.seekable() and not sys.stdout.isatty())


def _as_file(output: Path | None) -> Path | None:
    """The output, if other files can go beside it: not standard output, a pipe or a device."""
    if output is None or str(output) == "-" or output.absolute().parent == Path("/dev"):
        return None
    return output if output.is_file() or not output.exists() else None


def _is_standard(output: Path | None) -> bool:
    return output is None or str(output) == "-"


def _names(value: str) -> list[str]:
    names = [name.strip() for name in value.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("name one or more frames, such as Giving,Commerce_buy")
    return names


def _probability(value: str) -> float:
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{value!r} is not a number from 0 to 1, such as 0.8")
