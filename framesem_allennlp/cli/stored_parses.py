"""The file of parses that `search` and `summarize` read, and what they say of its faults."""

import argparse
import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from framesem_allennlp.analysis.conditions import Condition
from framesem_allennlp.analysis.search import FrameNames
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli import views
from framesem_allennlp.cli.progress import progress
from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.formats import sources
from framesem_allennlp.formats.skimming import skim_line
from framesem_allennlp.lexicon import Lexicon

logger = logging.getLogger(__name__)

_HOW = "This command reads the JSONL that `framesem parse FILE -o parses.jsonl` writes."


class StoredParses:
    """Opens the input, and notes what would make the results mislead."""

    def __init__(self, arguments: argparse.Namespace, stack: ExitStack) -> None:
        self.wanted = views.frame_filter(arguments)
        self.conditions = [Condition(written) for written in arguments.where]
        self.lexicon: Lexicon | None = None
        if arguments.lexicon is not None:
            # It imports NumPy, which a search does not otherwise wait for.
            from framesem_allennlp.pipeline.lexicons import open_lexicon

            self.lexicon = open_lexicon(arguments.lexicon)
        self._names = FrameNames(self.wanted, self.lexicon)
        self._stack = stack
        self._first_damage: Failure | None = None
        self._damaged = self._parsed = self._unparsed = self.errors = 0
        if Path(arguments.parses).is_dir() and not sources.is_corpus(arguments.parses):
            raise CorpusError(
                f"{arguments.parses} is a folder. {_HOW} "
                "To read several such files, join them with `cat`, and pipe them in."
            )
        self.source = stack.enter_context(
            sources.open_parses(arguments.parses, self._note_damage, skim_line)
        )
        if self.source.typed:
            raise FramesemError(f"Name a file of parses. {_HOW}")

    def items(self, *, show_progress: bool = True) -> Iterator[Record | Failure]:
        """One for each line that is not blank. A Failure stands for any that is not a parse."""
        watched = self._names.watch(self._counted(self.source.items))
        shown = progress(watched, self.source.share_read, show=show_progress)
        return self._stack.enter_context(shown)

    def report(self, *, errors_are_shown: bool = False) -> int:
        """Logs what was passed over, and gives the exit status."""
        self._names.report(self.source.name)
        if self._unparsed:
            logger.warning("Records with no 'frames', which are not counted: %d.", self._unparsed)
        if self.errors and not errors_are_shown:
            logger.warning("Error records passed over: %d.", self.errors)
        if self._first_damage is None:
            return 0
        logger.error(
            "Lines that cannot be read, and are not counted: %d. The first is line %s of %s: %s",
            self._damaged,
            self._first_damage.line,
            self.source.name,
            self._first_damage.error,
        )
        return 1

    def _note_damage(self, line: Failure) -> None:
        self._damaged += 1
        self._first_damage = self._first_damage or line

    def _counted(self, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
        passed = 0
        for item in items:
            while passed < self._damaged:
                passed += 1
                yield Failure("The line cannot be read.")
            if isinstance(item, Failure):
                self.errors += 1
            elif item.frames is None:
                self._unparsed += 1
                item = Failure("The record is not parsed.")
            else:
                self._parsed += 1
            yield item
        if not self._parsed + self.errors:
            damage = self._first_damage
            cause = "" if damage is None else f" Line {damage.line}: {damage.error}"
            raise CorpusError(f"{self.source.name} holds no parses. {_HOW}{cause}")
