"""The prose of Markdown, without its front matter, code blocks and addresses."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.formats.documents.html import html_paragraphs
from framesem_allennlp.formats.documents.prose import prose_records
from framesem_allennlp.formats.interface import Input

# Text that is nested deeper than `maxNesting` is dropped, and the default is only 20.
_MARKDOWN = (
    MarkdownIt("commonmark", {"maxNesting": 100})
    .enable(["table", "strikethrough"])
    .use(front_matter_plugin)
    .use(footnote_plugin)
    .use(tasklists_plugin)
)


def read_markdown(given: Input) -> Iterator[Record | Failure]:
    return prose_records(html_paragraphs(_MARKDOWN.render(given.text()), given.name), given)
