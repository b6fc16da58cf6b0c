"""Penn Treebank brackets."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from framesem_allennlp.annotations import Phrase, Sentence
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.files.lines import format_suffix, numbered_lines
from framesem_allennlp.files.report import Report
from framesem_allennlp.trees.penn import penn_tag, unescape

if TYPE_CHECKING:
    from nltk import Tree

logger = logging.getLogger(__name__)

MAX_TREE_DEPTH = 200
SUFFIXES = (".mrg", ".tree", ".trees", ".parse", ".penn", ".ptb", ".txt")

_EXAMPLE = "A tree looks like (S (NP (PRP We)) (VP (VBD left)))."
_NOTICES = ("readme", "license", "licence", "copying")
# Traces, markup, and the marks between the units of a transcript.
_NOT_WORDS = frozenset({"-NONE-", "CODE", "SU", "-DFL-"})
_NOT_PHRASES = frozenset({"", "TOP", "ROOT", "EDITED"})
_TRACE = re.compile(r"\*([A-Z?]+\*)?(-\d+)?")
_CATEGORY = re.compile(r"-[A-Z]+-|[^-=|]*")
_OTHER_SPACE = re.compile(r"[^\S\x00-\x7f]")
_BRACKET = re.compile(r"[()]")


class _BrokenTreeError(Exception):
    """One tree is unusable. The message is a plural noun phrase, for the report."""


def read_treebank(path: str | Path, report: Report | None = None) -> Iterator[Sentence]:
    """The trees of a file, or of every treebank file under a folder, in order of name."""
    counts = report or Report(str(path))
    files = _files(Path(path), counts)

    def sentences() -> Iterator[Sentence]:
        for file in files:
            yield from _read_file(file, counts)
        if report is None:
            counts.log()

    return sentences()


def read_tree(text: str, place: str) -> Sentence:
    """The one tree of a string in a record."""
    try:
        trees = [_sentence(tree) for tree in _trees(text, place)] if "(" in text else []
    except CorpusError as error:
        raise RecordError(str(error)) from None
    except _BrokenTreeError as fault:
        raise RecordError(f"{place} has {fault}. {_EXAMPLE}") from None
    if len(trees) != 1:
        raise RecordError(f"{place} must hold one tree, and holds {len(trees)}. {_EXAMPLE}")
    return trees[0]


def _files(path: Path, report: Report) -> list[Path]:
    if not path.exists():
        raise CorpusError(f"The treebank {path} does not exist.")
    if not path.is_dir():
        return [path]
    files = []
    for file in sorted(path.rglob("*")):
        if not file.is_file() or any(part[0] == "." for part in file.relative_to(path).parts):
            continue
        if format_suffix(file) in SUFFIXES and not file.name.lower().startswith(_NOTICES):
            files.append(file)
        else:
            report.skip("files that are not named as treebank files")
    if not files:
        raise CorpusError(
            f"{path} holds no treebank file. Their names end in {', '.join(SUFFIXES)}."
        )
    return files


def _read_file(path: Path, report: Report) -> Iterator[Sentence]:
    kept, first_fault = 0, ""
    for line, block in _blocks(path, report):
        place = f"{path}, line {line}"
        try:
            sentences = [_sentence(tree) for tree in _trees(block, place)]
        except _BrokenTreeError as fault:
            logger.warning("%s: skipped a tree with %s.", place, fault)
            report.skip(f"trees with {fault}")
            first_fault = first_fault or f" The tree at line {line} has {fault}."
            continue
        for sentence in sentences:
            if sentence.tokens:
                kept += 1
                report.keep("trees")
                yield sentence
            else:
                report.skip("trees with no words")
    if not kept:
        raise CorpusError(f"{path} holds no usable tree.{first_fault} {_EXAMPLE}")


def _blocks(path: Path, report: Report) -> Iterator[tuple[int, str]]:
    """The lines of each tree, with the first one's number.

    Layout ends a block, not the count of brackets, so that a broken tree cannot swallow the next:
    a bracket at the margin opens a new one, as does a bracket after a whole tree and a blank line.
    """
    block: list[str] = []
    first = depth = 0
    margin: int | None = None
    for number, line in numbered_lines(path):
        content = line.lstrip()
        indent = len(line) - len(content)
        opens = content.startswith("(")
        if opens and (margin is None or indent < margin):
            margin = indent
        if depth <= 0 and content and not content.startswith(("(", ")")):
            report.skip("lines of text between trees")
            continue
        if block and ((opens and indent == margin) or (depth <= 0 and not content)):
            yield first, "\n".join(block)
            block, depth = [], 0
        if content:
            first = first if block else number
            block.append(content)
            depth += content.count("(") - content.count(")")
    if block:
        yield first, "\n".join(block)


def _trees(block: str, place: str) -> Iterator["Tree"]:
    from nltk import Tree

    # NLTK would take the `\)` of `(SYM \)` for an escaped bracket.
    block = block.replace("\\)", "\\ )")
    # It would also split a word at a thin space, and CRAFT's gene names have those.
    block = _OTHER_SPACE.sub("", block)
    brackets = list(_BRACKET.finditer(block))
    depths = list(accumulate(1 if bracket[0] == "(" else -1 for bracket in brackets))
    if max(depths) > MAX_TREE_DEPTH:
        raise CorpusError(f"{place}: the tree is nested more than {MAX_TREE_DEPTH} levels deep.")
    if min(depths) < 0 or depths[-1] != 0:
        raise _BrokenTreeError("unbalanced brackets")
    ends = [bracket.end() for bracket, depth in zip(brackets, depths, strict=True) if depth == 0]
    for start, end in zip([0, *ends[:-1]], [*ends[:-1], len(block)], strict=True):
        try:
            yield Tree.fromstring(block[start:end])
        except ValueError:
            raise _BrokenTreeError("text outside the brackets") from None


def _sentence(tree: "Tree") -> Sentence:
    tokens: list[str] = []
    tags: list[str] = []
    phrases: list[Phrase] = []

    def visit(node: "Tree") -> None:
        category = _category(node.label())
        if category in _NOT_WORDS:
            return
        if len(node) == 0:
            raise _BrokenTreeError("an empty pair of brackets")
        if len(node) == 1 and isinstance(node[0], str):
            # MASC has a trace with no tag of its own: (NP-SBJ *PRO*-1).
            if not (category == "NP" and _TRACE.fullmatch(node[0])):
                tokens.append(unescape(node[0]))
                tags.append(penn_tag(category, tokens[-1]))
            return
        start, place = len(tokens), len(phrases)
        for child in node:
            if isinstance(child, str):
                raise _BrokenTreeError("a word that has no tag")
            visit(child)
        if len(tokens) > start and category not in _NOT_PHRASES:
            phrases.insert(place, Phrase(category, start, len(tokens)))

    visit(tree)
    spans = frozenset((start, end) for _, start, end in phrases)
    return Sentence(tuple(tokens), tags=tuple(tags), constituents=spans, phrases=tuple(phrases))


def _category(label: str) -> str:
    """A label without its function tags, index or second choice: NP for NP-SBJ-1."""
    found = _CATEGORY.match(label)
    return found[0] if found and found[0] else label
