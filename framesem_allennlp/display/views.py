"""The table of formats, with the writers for people to read."""

from collections.abc import Callable
from typing import Any

from framesem_allennlp.formats import registry
from framesem_allennlp.formats.interface import Output, Writer, lazy


def _writer(name: str, options: Callable[[Output], dict[str, Any]] = lambda _: {}) -> Writer:
    """A function of this folder that takes the content, a stream, and options by keyword."""
    return lambda content, output: lazy(f"display.{name}", **options(output))(
        content, output.stream
    )


def _page(output: Output) -> dict[str, Any]:
    return {"title": output.title}


def _sheet_writers(delimiter: str) -> dict[str, Writer]:
    def sheet(output: Output) -> dict[str, Any]:
        return {"delimiter": delimiter, "for_excel": output.into_file}

    return {
        "records": _writer("spreadsheet:write_parses", lambda x: {**sheet(x), "kept": x.keys}),
        "summary": _writer("spreadsheet:write_summary", sheet),
        "events": _writer("spreadsheet:write_events", sheet),
    }


FORMATS = registry.FORMATS.with_writers(
    {
        "text": {
            "records": _writer("terminal:write_parses"),
            "summary": _writer("summary_text:write_summary"),
            "events": _writer("concordance:write_text"),
        },
        "html": {
            "records": _writer("html:write_page", _page),
            "summary": _writer("html:write_summary_page", _page),
            "events": _writer("concordance:write_page", _page),
        },
        "jsonl": {
            "summary": _writer("json_lines:write_summary"),
            "events": _writer("json_lines:write_events"),
        },
        "csv": _sheet_writers(","),
        "tsv": _sheet_writers("\t"),
    }
)
