"""CoNLL-U's sentences, with their tokens. Its trees are not read as the record's own parse."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import conllu
from conllu.exceptions import ParseException

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import record_or_failure

# The other columns stay unparsed, so that a fault in one of them costs nothing.
_FIELDS = ("id", "form")


def read_conllu(given: Input) -> Iterator[Record | Failure]:
    for is_blank, run in groupby(given.lines(), key=lambda entry: not str(entry[1]).strip()):
        if is_blank:
            continue
        numbers, lines = zip(*run, strict=True)
        if failure := next((line for line in lines if isinstance(line, Failure)), None):
            yield failure
            continue
        try:
            sentence = conllu.parse_token_and_metadata("\n".join(lines), fields=_FIELDS)
        except ParseException as error:
            yield Failure(f"The sentence is not CoNLL-U: {error}", numbers[0])
            continue
        if sentence:
            yield _record(sentence, numbers[0])


def _record(sentence: conllu.TokenList, line: int) -> Record | Failure:
    # A word of several tokens has a range for its ID, and an empty node has a decimal.
    words = [word for word in sentence if isinstance(word["id"], int)]
    extra = {"id": sentence.metadata["sent_id"]} if "sent_id" in sentence.metadata else {}
    if [word["id"] for word in words] != list(range(1, len(words) + 1)):
        reason = (
            "The IDs do not count up from 1. Put a blank line between sentences, and only there."
        )
        return Failure(reason, line, extra)
    fields = {**extra, "tokens": [word.get("form") for word in words]}
    record = record_or_failure({**fields, "text": sentence.metadata.get("text")}, line)
    if isinstance(record, Failure):  # The tokens need not spell the text.
        record = record_or_failure(fields, line)
    if isinstance(record, Failure) or not record.token_spans:
        return record
    return replace(record, sentences=((record.token_spans[0][0], record.token_spans[-1][1]),))
