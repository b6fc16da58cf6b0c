"""Bounds the requests in hand, how much of each is read, and how long a client may take."""

import asyncio
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from framesem_allennlp.files.lines import MAX_LINE_BYTES
from framesem_allennlp.serving.batcher import STOPPING

BODY_SECONDS = 60
# A client that takes longer than this over one piece of its answer has stopped reading.
UNREAD_SECONDS = 30
_PIECE_BYTES = 2**16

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
            refusal = unavailable(f"The queue is full, with {self.places.limit} requests.")
            await refusal(scope, receive, send)
        else:
            self.places.taken += 1
            try:
                await self._answer(scope, receive, send)
            finally:
                self.places.taken -= 1

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_started = False

        async def send_while_read(message: Message) -> None:
            nonlocal has_started
            for piece in _in_pieces(message):
                deadline.reschedule(asyncio.get_running_loop().time() + UNREAD_SECONDS)
                await send(piece)
                has_started = True
            deadline.reschedule(None)

        try:
            async with asyncio.timeout(None) as deadline:
                await self.app(scope, receive, send_while_read)
        except TimeoutError:
            # Otherwise the answer is left unfinished, and uvicorn closes the connection.
            if not deadline.expired():
                raise
        except asyncio.CancelledError:
            # uvicorn is stopping, and would answer with a plain-text 500 and log a traceback.
            if not has_started:
                await unavailable(STOPPING)(scope, receive, send)


def unavailable(cause: str) -> JSONResponse:
    return JSONResponse({"error": f"{cause} Try again soon."}, 503, {"Retry-After": "1"})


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


def _in_pieces(message: Message) -> Iterator[Message]:
    """uvicorn takes a body of any size at once, so only pieces tell a slow reader from none."""
    body = message.get("body", b"")
    if len(body) <= _PIECE_BYTES:
        yield message
        return
    for start in range(0, len(body), _PIECE_BYTES):
        yield {**message, "body": body[start : start + _PIECE_BYTES], "more_body": True}
    yield {**message, "body": b""}


def _check_size(size: int) -> None:
    if size > MAX_LINE_BYTES:
        raise HTTPException(413, "The body is over 16 MB. Send fewer records at a time.", _CLOSE)
