"""The lexicon of a FrameNet release, from `frame/` and `frRelation.xml`."""

import html
import re
from collections.abc import Container, Iterator
from pathlib import Path

from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.release import Release
from framesem_allennlp.framenet.xml_files import Element, read_xml, required, whole_number
from framesem_allennlp.lexicon import (
    FrameEntry,
    Lexeme,
    LexicalUnit,
    Lexicon,
    Relation,
    Role,
    RoleConstraints,
)

_EXAMPLE_OR_COMMENT = re.compile(r"<ex>.*?</ex>|<!--.*?-->", re.DOTALL)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[.,;:](?: |$))")


def read_release_lexicon(release: Release, report: Report) -> Lexicon:
    frames: dict[str, FrameEntry] = {}
    for path in release.files("frame"):
        frame = _frame(path, release, report)
        if frame.name in frames:
            raise CorpusError(f"{path} defines {frame.name}, and so does another file beside it.")
        frames[frame.name] = frame
    relations = _relations(release.folder / "frRelation.xml", frames, report)
    return Lexicon(release.name, frames.values(), relations)


def _frame(path: Path, release: Release, report: Report) -> FrameEntry:
    root = read_xml(path, "frame")
    roles: dict[str, Role] = {}
    for element in root.iterchildren("{*}FE"):
        name = required(element, "name", path)
        report.skip("repeated roles", int(name in roles))
        roles.setdefault(
            name, Role(name, required(element, "coreType", path), _definition(element))
        )
    units: dict[str, LexicalUnit] = {}
    for element in root.iterchildren("{*}lexUnit"):
        name = required(element, "name", path)
        if name in units:
            report.skip("repeated lexical units")
            continue
        lexemes = _lexemes(element, path)
        units[name] = LexicalUnit(name, lexemes) if lexemes else LexicalUnit.from_name(name)
        report.keep("lexical units with no file", int(release.lacks_unit_file(element.get("ID"))))
    return FrameEntry(
        required(root, "name", path),
        tuple(roles.values()),
        tuple(units.values()),
        _definition(root),
        _constraints(root, roles, path, report),
    )


def _constraints(
    frame: Element, roles: Container[str], path: Path, report: Report
) -> RoleConstraints:
    def named_under(parent: Element, tag: str) -> tuple[str, ...]:
        names = [required(child, "name", path) for child in parent.iterchildren(f"{{*}}{tag}")]
        report.skip("constraints on an undefined role", sum(name not in roles for name in names))
        return tuple(name for name in names if name in roles)

    def pairs(tag: str) -> tuple[tuple[str, str], ...]:
        return tuple(
            (required(role, "name", path), other)
            for role in frame.iterchildren("{*}FE")
            for other in named_under(role, tag)
        )

    core_sets = (named_under(each, "memberFE") for each in frame.iterchildren("{*}FEcoreSet"))
    return RoleConstraints(tuple(filter(None, core_sets)), pairs("requiresFE"), pairs("excludesFE"))


def _lexemes(unit: Element, path: Path) -> tuple[Lexeme, ...]:
    elements = sorted(
        unit.iterchildren("{*}lexeme"),
        key=lambda element: whole_number(element, "order", path) if element.get("order") else 0,
    )
    return tuple(
        Lexeme(
            required(element, "name", path),
            element.get("POS", "").lower(),
            element.get("breakBefore") == "true",
        )
        for element in elements
    )


def _definition(element: Element) -> str:
    """A definition is escaped markup, and not always well formed."""
    markup = element.findtext("{*}definition") or ""
    text = html.unescape(_TAG.sub("", _EXAMPLE_OR_COMMENT.sub(" ", markup)))
    return _SPACE_BEFORE_PUNCTUATION.sub("", " ".join(text.split()))


def _relations(path: Path, frames: dict[str, FrameEntry], report: Report) -> Iterator[Relation]:
    defined = {name: {role.name for role in frame.roles} for name, frame in frames.items()}
    for kind in read_xml(path, "frameRelations").iterchildren("{*}frameRelationType"):
        for element in kind.iterchildren("{*}frameRelation"):
            parent = required(element, "superFrameName", path)
            child = required(element, "subFrameName", path)
            roles = tuple(
                (required(mapping, "superFEName", path), required(mapping, "subFEName", path))
                for mapping in element.iterchildren("{*}FERelation")
            )
            # Only a release that was trimmed or edited has these, and the JSON format refuses them.
            if parent not in defined or child not in defined:
                report.skip("relations with an undefined frame")
                continue
            kept = tuple(
                pair for pair in roles if pair[0] in defined[parent] and pair[1] in defined[child]
            )
            report.skip("role mappings with an undefined role", len(roles) - len(kept))
            yield Relation(required(kind, "name", path), parent, child, kept)
