"""The routes for people. They load no script, style or font from elsewhere."""

import asyncio
import secrets
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import HTMLResponse

from framesem_allennlp.annotations import Failure
from framesem_allennlp.display import html
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.batches import count_characters
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving.admission import unless_abandoned
from framesem_allennlp.serving.api import read_batches
from framesem_allennlp.serving.batcher import Batcher

# A picture has some hundred bytes for each character.
MAX_DRAWN_CHARACTERS = 20_000


def page_routes(batcher: Batcher, lexicon: Lexicon) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def home() -> HTMLResponse:
        return _page("try.html", title="Find the frames", lexicon=lexicon.name)

    @router.get("/docs")
    async def docs(request: Request) -> HTMLResponse:
        return _page("api.html", title="The HTTP interface", api=request.app.openapi())

    @router.post("/picture")
    async def picture(request: Request) -> HTMLResponse:
        batch = await read_batches(request)
        if not isinstance(batch, list) or count_characters(batch) > MAX_DRAWN_CHARACTERS:
            raise HTTPException(
                422,
                f"This page draws one text of up to {MAX_DRAWN_CHARACTERS:,} characters. "
                "For more, use `framesem parse FILE -o frames.html`.",
            )
        (parse,) = await unless_abandoned(request, batcher.parse(ParseOptions(), batch))
        assert not isinstance(parse, str)
        if isinstance(parse, Failure):
            raise HTTPException(422, parse.error)
        return HTMLResponse(await asyncio.to_thread(html.fragment, parse))

    return router


def _page(template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(html.render(template, nonce=secrets.token_urlsafe(), **values))
