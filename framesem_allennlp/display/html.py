"""Draws parses and summaries as HTML that needs no other file."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from framesem_allennlp.analysis.passages import kept_values, passages, quoted
from framesem_allennlp.analysis.summary import Summary, counted
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.display import charts
from framesem_allennlp.display.controls import harmless
from framesem_allennlp.display.layout import lay_out


def fragment(record: Record | Failure) -> str:
    """One record's picture, for a notebook. Its styles touch nothing outside it."""
    return render("fragment.html", item=record)


def write_page(items: Iterable[Record | Failure], stream: TextIO, *, title: str) -> None:
    """Writes each record as it arrives."""
    stream.writelines(generate("parses.html", items=items, title=title))


def write_summary_page(summary: Summary, stream: TextIO, *, title: str) -> None:
    stream.write(render("summary.html", summary=summary, title=title, charts=charts))


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def generate(template: str, **values: object) -> Iterator[str]:
    """The page in pieces, each made when it is asked for."""
    return _environment().get_template(template).generate(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        counted=counted, kept_values=kept_values, lay_out=lay_out, passages=passages, quoted=quoted
    )
    environment.filters["harmless"] = harmless
    environment.tests["failure"] = lambda item: isinstance(item, Failure)
    return environment
