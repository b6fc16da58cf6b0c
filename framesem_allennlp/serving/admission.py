"""Bounds how many requests are in hand, and how much of each is read."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from framesem_allennlp.files.lines import MAX_LINE_BYTES

RETRY_SOON = {"Retry-After": "1"}
BODY_SECONDS = 60

# The rest of the body is never read, so the connection cannot be used again.
_CLOSE = {"Connection": "close"}

_Answer = TypeVar("_Answer")


@dataclass
class Places:
    limit: int
    taken: int = 0


@dataclass
class Admission:
    """Middleware. A POST holds a place from before its body is read until its answer is sent."""

    app: ASGIApp
    places: Places

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            await self.app(scope, receive, send)
        elif self.places.taken >= self.places.limit:
            message = f"The queue is full, with {self.places.limit} requests. Try again soon."
            await JSONResponse({"error": message}, 503, RETRY_SOON)(scope, receive, send)
        else:
            self.places.taken += 1
            try:
                await self.app(scope, receive, send)
            finally:
                self.places.taken -= 1


async def read_body(request: Request) -> bytearray:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                _check_size(len(body) + len(chunk))
                body += chunk
    except (TimeoutError, ClientDisconnect):
        message = f"The body did not arrive within {BODY_SECONDS} seconds."
        raise HTTPException(408, message, _CLOSE) from None
    return body


async def unless_abandoned(request: Request, work: Awaitable[_Answer]) -> _Answer:
    """Cancels the work if the client leaves. Once the body is read, only that can be received."""
    answer, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise HTTPException(408, "The client has left.")
        return answer.result()
    finally:
        answer.cancel()
        leaving.cancel()


def _check_size(size: int) -> None:
    if size > MAX_LINE_BYTES:
        raise HTTPException(413, "The body is over 16 MB. Send fewer records at a time.", _CLOSE)
