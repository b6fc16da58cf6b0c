"""The `framesem` command: finds the subcommand, and turns a user's mistake into one message."""

import argparse
import atexit
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from framesem_allennlp import __version__
from framesem_allennlp.cli.output import use_utf8
from framesem_allennlp.display.controls import harmless_lines
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.serving.garbage_collection import tune_garbage_collection

# Each is a module of this package, with `add_arguments` and `run`. Its docstring is its help.
COMMANDS = (
    "frames",
    "parse",
    "parse-folder",
    "serve",
    "search",
    "summarize",
    "score",
    "compare",
    "convert",
    "adapt",
    "download",
    "bundle",
    "ensemble",
)

USER_ERROR = 2
# What a shell reports for a program that SIGINT or SIGPIPE has ended.
INTERRUPTED = 130
CLOSED_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """With no `argv`, it is the whole of its process."""
    if argv is not None:
        return _run(argv)
    statuses: list[int] = []
    # Registered first, so that it runs after the clean-up that other modules register.
    atexit.register(_exit_at_once, statuses)
    tune_garbage_collection()
    statuses.append(_run(sys.argv[1:]))
    return statuses[0]


def _exit_at_once(statuses: list[int]) -> None:
    """To take torch and a model apart, object by object, would add a tenth to a short parse."""
    if statuses and "torch" in sys.modules:
        logging.shutdown()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(statuses[0])


def _run(argv: Sequence[str]) -> int:
    use_utf8(sys.stdout)
    use_utf8(sys.stderr)
    try:
        arguments = build_parser().parse_args(argv)
        with _logs_on_standard_error():
            status: int = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        _abandon_standard_output()
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except (FramesemError, OSError) as error:
        if os.environ.get("FRAMESEM_TRACEBACK", "0") not in ("", "0"):
            raise
        print(f"framesem: error: {harmless_lines(_describe(error))}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _abandon_standard_output()
        return USER_ERROR


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="framesem",
        description="Find the FrameNet frames in English text, and who or what fills their roles.",
        epilog='Try: framesem parse --text "Nora handed the ladder to Bob."',
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"framesem_allennlp.cli.{name.replace('-', '_')}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(
            USER_ERROR, f"{self.prog}: error: {harmless_lines(message)}\nSee {self.prog} --help.\n"
        )


class _MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        level = "warning: " if record.levelno == logging.WARNING else ""
        # tqdm moves any progress bar out of the way.
        tqdm.write(f"framesem: {level}{harmless_lines(record.getMessage())}", file=sys.stderr)


@contextmanager
def _logs_on_standard_error() -> Iterator[None]:
    """Shows our own reports. Other libraries keep Python's default: warnings only."""
    logger = logging.getLogger("framesem_allennlp")
    handler = _MessageHandler()
    level, propagate = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        place = "" if error.filename is None else f"{error.filename}: "
        return f"{place}{error.strerror}."
    return str(error)


def _abandon_standard_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    sys.exit(main())
