"""The prose of an HTML page, without its scripts, menus and code. Markdown and Word come here."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.transcoding import as_utf8
from framesem_allennlp.formats.documents.prose import prose_records
from framesem_allennlp.formats.interface import MAX_PROSE_BYTES, Input

logger = logging.getLogger(__name__)

_NOT_PROSE = """head title script style noscript template svg math canvas iframe object audio video
    nav aside dialog menu button select textarea pre rt rp del""".split()  # noqa: SIM905
_BLOCKS = """address article blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p section summary table td th
    tr ul pre nav aside""".split()  # noqa: SIM905
_PAGE_FURNITURE = ("navigation", "banner", "contentinfo", "complementary", "search", "dialog")
_HIDDEN_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
# A footnote's mark, the link back from the footnote, or a heading's permanent link.
_MARK = re.compile(r"\[\w{1,3}(?::\d+)?\]|[↑↩¶#§]\ufe0e?")
_CHARSET = re.compile(rb"(?i)<meta[^<>]{0,200}charset=[\"']?([\w-]+)")
_MENU_WORDS = 4
_NUMBER = re.compile(r"\d{1,3}")
_SPACE = re.compile(r"\s+")
_BLANK_LINE = re.compile(r"\n\s*\n")


def read_html(given: Input) -> Iterator[Record]:
    content = given.content(MAX_PROSE_BYTES)
    # A page that was saved again as UTF-8 often still names its old encoding.
    is_utf8 = content.decode(errors="ignore").encode() == content
    encoding = None if is_utf8 else _declared_encoding(content)
    page = replace(given, stream=as_utf8(io.BytesIO(content), encoding, given.name)).text()
    return prose_records(html_paragraphs(page, given.name), given)


def _declared_encoding(content: bytes) -> str | None:
    try:
        found = _CHARSET.search(content)
        name = codecs.lookup(found[1].decode()).name if found else None
        "text".encode(name or "utf-8")
    except (LookupError, ValueError):
        return None
    return "cp1252" if name in ("ascii", "iso8859-1") else name  # As browsers do.


def html_paragraphs(page: str, name: str) -> list[str]:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(page.encode(), parser) if page.strip() else None
    # The parser mends bad markup, but stops without raising at a limit, such as that on depth.
    for error in parser.error_log.filter_from_fatals():
        raise CorpusError(f"{name}, line {error.line}: the HTML cannot be read: {error.message}")
    if root is None:
        return []
    mains = (_text(part) for part in root.iter() if "main" in (part.tag, part.get("role")))
    text = max(mains, key=len, default="").strip() or _text(root)
    preformatted = sum(len(_words(pre)) for pre in root.iter("pre") if pre.find("code") is None)
    if preformatted > len(text):
        logger.warning("Most of %s is in <pre>, which is taken for code and left out.", name)
    return _BLANK_LINE.split(text)


def _text(root: etree._Element) -> str:
    """With a blank line around each block, and a line end for each `<br>`."""
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS:
            pieces.append("\n\n")
        if event == "end":
            pieces.append("" if element is root else _SPACE.sub(" ", element.tail or ""))
        elif _is_prose(element):
            pieces.append("\n" if element.tag == "br" else _SPACE.sub(" ", element.text or ""))
        else:
            walk.skip_subtree()
    return "".join(pieces)


def _is_prose(element: etree._Element) -> bool:
    if element.tag in _NOT_PROSE or element.get("role") in _PAGE_FURNITURE:
        return False
    # A page may hide all of itself until its scripts have run.
    if element.tag not in ("html", "body") and (
        element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", ""))
    ):
        return False
    if element.tag in ("header", "footer"):
        return any(True for _ in element.iterancestors("article", "main", "section", "blockquote"))
    if element.tag == "li" and (link := element.find("a")) is not None:
        # An item that is only a short link belongs to a menu.
        label = _words(link)
        return label != _words(element) or len(label.split()) > _MENU_WORDS or label.endswith(".")
    if element.tag == "a" and "#" in element.get("href", ""):
        label = _words(element)
        is_raised = element.find("sup") is not None or any(
            True for _ in element.iterancestors("sup")
        )
        return not (_MARK.fullmatch(label) or (is_raised and _NUMBER.fullmatch(label)))
    return True


def _words(element: etree._Element) -> str:
    return "".join(map(str, element.itertext())).strip()
