"""A table of facts about files, which `--metadata` joins to their records."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.option_tables import table_rows

logger = logging.getLogger(__name__)

_MOST_NAMED = 5


class Metadata:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self._rows: dict[PurePosixPath, Mapping[str, Any]] = {}
        for row in table_rows(path, "file", "--metadata joins by that column.", encoding):
            self._add(row.text, row.extra, row.line)
        self.columns = list({key: None for row in self._rows.values() for key in row})

    def row(self, name: str) -> Mapping[str, Any]:
        """The row that has exactly this name, if any."""
        return self._rows.get(_as_path(name), {})

    def pair(self, names: Iterable[str], *, exactly: bool = False) -> dict[str, Mapping[str, Any]]:
        """Each file's row. Reports the files and the rows that find no partner.

        A row may give more or fewer of the folders above a file, if that leaves no doubt.
        """
        paths = {name: _as_path(name) for name in names}
        partners = {name: path for name, path in paths.items() if path in self._rows}
        if not exactly:
            free = self._rows.keys() - partners.values()
            partners |= _by_endings({n: p for n, p in paths.items() if n not in partners}, free)
        unused = self._rows.keys() - partners.values()
        _warn(f"Files with no row in {self.path}", [x for x in paths if x not in partners])
        _warn(f"Rows of {self.path} with no file", [str(x) for x in self._rows if x in unused])
        return {name: self._rows[path] for name, path in partners.items()}

    def _add(self, name: str, values: Mapping[str, Any], line: int | None) -> None:
        if not name.strip():
            logger.warning("%s: line %s names no file, and is passed over.", self.path, line)
        elif self._rows.setdefault(_as_path(name), values) != values:
            raise CorpusError(f"{self.path}, line {line}: {name!r} has another row. Keep one.")


def _as_path(name: str) -> PurePosixPath:
    """Windows parts folders by backslashes, and macOS decomposes the accents in a name."""
    return PurePosixPath(unicodedata.normalize("NFKC", name.strip().replace("\\", "/")))


def _by_endings(
    files: Mapping[str, PurePosixPath], rows: Iterable[PurePosixPath]
) -> dict[str, PurePosixPath]:
    by_name = defaultdict(list)
    for row in rows:
        by_name[row.name].append(row)
    claims = defaultdict(list)
    for name, path in files.items():
        fitting = [
            row
            for row in by_name[path.name]
            if all(a == b for a, b in zip(row.parts[::-1], path.parts[::-1], strict=False))
        ]
        if len(fitting) == 1:
            claims[fitting[0]].append(name)
    return {names[0]: row for row, names in claims.items() if len(names) == 1}


def _warn(what: str, names: Collection[str]) -> None:
    if names:
        listed = ", ".join(list(names)[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
        logger.warning("%s: %s (%s).", what, f"{len(names):,}", listed)
