"""The routes for programs."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from framesem_allennlp.analysis.filters import FrameFilter
from framesem_allennlp.annotations import Failure
from framesem_allennlp.display.definitions import without_lead_ins
from framesem_allennlp.errors import FramesemError, RecordError, WorkerError
from framesem_allennlp.files.json_values import parse_json
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.batches import Batch, in_batches
from framesem_allennlp.pipeline.options import ParseOptions, Result, to_line
from framesem_allennlp.serving import schemas
from framesem_allennlp.serving.admission import Places, read_body, unless_abandoned
from framesem_allennlp.serving.batcher import Batcher

EXAMPLE = {"id": 7, "text": "Nora handed the ladder to Bob."}

_JSON = "application/json"
# A larger body is read in a thread, so that other requests are answered meanwhile.
_SMALL_BYTES = 2**14
_PLUS_AFTER_NAME = re.compile(r"\+(?=,|%2[Cc]|&|$)")
_RECORD = {"$ref": "#/components/schemas/Record"}
_BODY = {
    "required": True,
    "content": {
        _JSON: {
            "schema": {"anyOf": [_RECORD, {"type": "array", "items": _RECORD}]},
            "example": EXAMPLE,
        }
    },
}
_REFUSALS = {
    400: "The body is not JSON in UTF-8",
    408: "The body was too slow to arrive",
    413: "The body is over 16 MB",
    422: "The one record is malformed, or an option is",
    503: "The queue is full, a worker died, or the server is stopping. See Retry-After",
}


def api_routes(batcher: Batcher, lexicon: Lexicon, places: Places) -> APIRouter:
    router = APIRouter()

    @router.post(
        "/parse",
        response_model=schemas.Record | list[schemas.Error | schemas.Record],
        response_description="The record or the list, parsed",
        responses=_documented(_REFUSALS),
        openapi_extra={"requestBody": _BODY},
    )
    async def parse(
        request: Request,
        keep: Annotated[
            Literal["nothing", "targets", "frames"],
            Query(description="How much of a record's own annotation to start from"),
        ] = "frames",
        frames: Annotated[
            list[str] | None,
            Query(
                description="Keep only these, such as Giving,Commerce_buy. Giving+ adds its heirs"
            ),
        ] = None,
        exclude_frames: Annotated[
            list[str] | None, Query(description="Leave out these, named in the same way")
        ] = None,
        only: Annotated[
            Literal["events"] | None, Query(description="Keep only events and states")
        ] = None,
        min_score: Annotated[
            float, Query(ge=0, le=1, description="Drop frames and arguments that are less likely")
        ] = 0.0,
        listed_only: Annotated[
            bool | None, Query(description="Only the words and senses that the lexicon lists")
        ] = None,
    ) -> Response:
        """Parses a record, or a list of them. In a list, a bad one gives an error in its place."""
        try:
            wanted = FrameFilter.of(
                _with_plus_signs(request, "frames", frames),
                _with_plus_signs(request, "exclude_frames", exclude_frames),
                only,
                min_score,
            )
        except FramesemError as error:
            raise HTTPException(422, str(error)) from None
        wanted.check(lexicon)
        options = ParseOptions(keep, wanted, as_lines=True, listed_only=listed_only)
        content = await read_batches(request)
        if isinstance(content, Iterator):
            return StreamingResponse(_list_of_parses(batcher, options, content), media_type=_JSON)
        (result,) = await unless_abandoned(request, batcher.parse(options, content))
        status = 422 if isinstance(result, Failure) else 200
        return Response(to_line(result), status, media_type=_JSON)

    @router.get("/health", response_description="The server is up")
    async def health() -> schemas.Health:
        """Answers at once, whatever is being parsed."""
        return schemas.Health(status="ok", lexicon=lexicon.name, requests=places.taken)

    @router.get(
        "/frames/{name:path}",
        response_description="The frame",
        responses=_documented({"4XX": "There is no such frame (404)"}),
    )
    async def define(name: str) -> schemas.Definition:
        """A frame's definition, with its roles and the words that evoke it."""
        try:
            entry = lexicon.frame(name)
        except RecordError as error:
            raise HTTPException(404, str(error)) from None
        return schemas.Definition(
            name=entry.name,
            definition=without_lead_ins(entry.definition),
            roles=[
                schemas.Role(
                    name=role.name,
                    core_type=role.core_type,
                    definition=without_lead_ins(role.definition),
                )
                for role in entry.roles
            ],
            lexical_units=[unit.name for unit in entry.lexical_units],
        )

    return router


def _with_plus_signs(request: Request, key: str, names: list[str] | None) -> list[str] | None:
    """In a URL, a bare + stands for a space. Whoever types `?frames=Giving+` means a plus."""
    if names is None:
        return None
    query = _PLUS_AFTER_NAME.sub("%2B", request.url.query)
    return parse_qs(query, keep_blank_values=True)[key]


async def read_batches(request: Request) -> Batch | Iterator[Batch]:
    """A batch of the one record that was sent, or else the batches of a list."""
    body = await read_body(request)
    return _decode(body) if len(body) < _SMALL_BYTES else await asyncio.to_thread(_decode, body)


def _decode(body: bytearray) -> Batch | Iterator[Batch]:
    try:
        value = parse_json(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8, at byte {error.start}.") from None
    except json.JSONDecodeError as error:
        message = f'The body is not JSON: {error}. Send a record, such as {{"text": "We left."}}.'
        raise HTTPException(400, message) from None
    except ValueError as error:
        raise HTTPException(400, str(error)) from None
    if not isinstance(value, list):
        return [record_or_failure(value)]
    return in_batches(record_or_failure(item, number) for number, item in enumerate(value, 1))


async def _list_of_parses(
    batcher: Batcher, options: ParseOptions, batches: Iterator[Batch]
) -> AsyncIterator[str]:
    """One batch at a time, so that a long list takes turns with other requests."""
    yield "["
    separator = ""
    while batch := await asyncio.to_thread(next, batches, None):
        results: list[Result]
        try:
            results = await batcher.parse(options, batch)
        except WorkerError as error:
            # It is too late for another status.
            results = [Failure(f"{error} Send this record again.", x.line, x.extra) for x in batch]
        yield separator + ",".join(map(to_line, results))
        separator = ","
    yield "]"


def _documented(refusals: dict[Any, str]) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": schemas.Error, "description": why} for code, why in refusals.items()}
