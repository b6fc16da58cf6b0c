"""The routes for people. They load no script, style or font from elsewhere."""

import asyncio
import json
import re
import secrets
import shlex
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import HTMLResponse

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.display import html
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.batches import count_characters
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving.admission import unless_abandoned
from framesem_allennlp.serving.api import EXAMPLE, read_batches
from framesem_allennlp.serving.batcher import Batcher

# A picture has some hundred bytes for each character.
MAX_DRAWN_CHARACTERS = 20_000
_TOO_LONG = (
    f"This page draws one text of up to {MAX_DRAWN_CHARACTERS:,} characters. "
    "For more, use `framesem parse FILE -o frames.html`."
)


def page_routes(batcher: Batcher, lexicon: Lexicon, example: Record | Failure) -> APIRouter:
    """`example` is the model's answer to EXAMPLE."""
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def home() -> HTMLResponse:
        return _page(
            "try.html",
            title="Find the frames",
            lexicon=lexicon.name,
            limit=MAX_DRAWN_CHARACTERS,
            too_long=_TOO_LONG,
        )

    @router.get("/docs")
    async def docs(request: Request) -> HTMLResponse:
        command = ["curl", str(request.url_for("parse")), "-d", json.dumps(EXAMPLE)]
        return _page(
            "api.html",
            title="The HTTP interface",
            api=request.app.openapi(),
            command=shlex.join(command),
            answer=_indented(example),
        )

    @router.post("/picture")
    async def picture(request: Request) -> HTMLResponse:
        batch = await read_batches(request)
        if not isinstance(batch, list) or count_characters(batch) > MAX_DRAWN_CHARACTERS:
            raise HTTPException(422, _TOO_LONG)
        (parse,) = await unless_abandoned(request, batcher.parse(ParseOptions(), batch))
        assert not isinstance(parse, str)
        if isinstance(parse, Failure):
            raise HTTPException(422, parse.error)
        return HTMLResponse(await asyncio.to_thread(html.fragment, parse))

    return router


def _indented(answer: Record | Failure) -> str:
    """As JSON, with each list of numbers or words on one line."""
    lines = json.dumps(answer.to_json(), indent=2)
    return re.sub(r"\[[^{}:]*\]", lambda found: json.dumps(json.loads(found[0])), lines)


def _page(template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(html.render(template, nonce=secrets.token_urlsafe(), **values))
