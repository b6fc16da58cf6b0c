"""FrameNet's XML files, with errors that name the file and line."""

from pathlib import Path
from typing import TypeAlias

from lxml import etree

from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.lines import naming_read_errors, open_input

Element: TypeAlias = etree._Element


def read_xml(path: Path, root_name: str) -> Element:
    """The root of a file. Search it with `{*}name`, so that the namespace is optional."""
    # Dropping the space between elements halves the time.
    parser = etree.XMLParser(
        remove_blank_text=True, remove_comments=True, resolve_entities=False, collect_ids=False
    )
    with open_input(path) as stream, naming_read_errors(str(path)):
        content = stream.read()
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise CorpusError(f"{path} is not well-formed XML: {error.msg}.") from None
    if (name := etree.QName(root).localname) != root_name:
        raise CorpusError(f"{path} holds <{name}>, where FrameNet's <{root_name}> was expected.")
    # An entity is left unresolved, and the text would silently end at it.
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise CorpusError(f"{path} has a DOCTYPE, which FrameNet's files do not. Remove it.")
    return root


def required(element: Element, attribute: str, path: Path) -> str:
    value = element.get(attribute)
    if not value:
        name = etree.QName(element).localname
        raise CorpusError(f"{path}, line {element.sourceline}: <{name}> has no {attribute}.")
    return value


def whole_number(element: Element, attribute: str, path: Path) -> int:
    value = required(element, attribute, path)
    try:
        return int(value)
    except ValueError:
        raise CorpusError(
            f"{path}, line {element.sourceline}: {attribute}={value!r} is not a whole number."
        ) from None
