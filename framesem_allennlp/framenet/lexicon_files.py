"""Lexicons on disk: a FrameNet release, or a JSON file."""

import json
import os
from pathlib import Path

from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.json_values import line_of, parse_json
from framesem_allennlp.files.lines import format_suffix, read_text
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.lexicon_json import (
    LexiconFormatError,
    lexicon_from_json,
    lexicon_to_json,
)
from framesem_allennlp.lexicon import Lexicon


def read_lexicon(path: str | Path, report: Report | None = None) -> Lexicon:
    path = Path(os.path.expanduser(path))
    counts = report or Report(str(path))
    if path.is_file() or format_suffix(path) == ".json":
        lexicon = _read_json(path)
    else:
        # Loading a model reads only JSON, and should not wait for lxml.
        from framesem_allennlp.framenet.release import Release
        from framesem_allennlp.framenet.release_lexicon import read_release_lexicon

        lexicon = read_release_lexicon(Release(path), counts)
    frames = lexicon.frames.values()
    counts.keep("frames", len(frames))
    counts.keep("roles", sum(len(frame.roles) for frame in frames))
    counts.keep("lexical units", sum(len(frame.lexical_units) for frame in frames))
    counts.keep("relations", len(lexicon.relations))
    if report is None:
        counts.log()
    return lexicon


def read_additions(path: str | Path, base: Lexicon) -> Lexicon:
    """The base, with the frames, roles, units and relations of a JSON file of what is new."""
    return _read_json(Path(os.path.expanduser(path)), base)


def write_lexicon(lexicon: Lexicon, path: str | Path) -> None:
    """Writes JSON that `read_lexicon` reads back exactly. Equal lexicons give equal bytes."""
    content = json.dumps(lexicon_to_json(lexicon), ensure_ascii=False, separators=(",", ":"))
    Path(path).write_bytes(f"{content}\n".encode())


def _read_json(path: Path, base: Lexicon | None = None) -> Lexicon:
    text = read_text(path)
    try:
        return lexicon_from_json(parse_json(text), default_name=path.stem, base=base)
    except json.JSONDecodeError as error:
        raise CorpusError(
            f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON "
            f"({error.msg.removesuffix(' at')}). A lexicon is a JSON file or a release's folder."
        ) from None
    except LexiconFormatError as error:
        raise CorpusError(f"{path}, line {line_of(text, error.path)}: {error}") from None
    except ValueError as error:
        raise CorpusError(f"{path}: {error}") from None
