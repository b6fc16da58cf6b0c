"""Puts the routes together, and gives every refusal the same shape."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from framesem_allennlp import __version__
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import FramesemError, WorkerError
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.serving.admission import Admission, Places, unavailable
from framesem_allennlp.serving.api import api_routes
from framesem_allennlp.serving.batcher import Batcher
from framesem_allennlp.serving.pages import page_routes
from framesem_allennlp.serving.query import QueryNames


def make_app(
    batcher: Batcher, lexicon: Lexicon, example: Record | Failure, queue_size: int
) -> FastAPI:
    places = Places(queue_size)
    app = FastAPI(
        title="framesem",
        summary="Finds the frames in text, and the words that fill their roles.",
        version=__version__,
        lifespan=lambda _: batcher.running(),
        # FastAPI's own two pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    app.include_router(api_routes(batcher, lexicon, places))
    app.include_router(page_routes(batcher, lexicon, example))
    app.add_middleware(QueryNames)
    app.add_middleware(Admission, places=places)
    for kind in (HTTPException, RequestValidationError, FramesemError):
        app.add_exception_handler(kind, _refuse)
    return app


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        return JSONResponse({"error": " ".join(faults)}, 422)
    if isinstance(error, WorkerError):
        return unavailable(str(error))
    return JSONResponse({"error": str(error)}, 422)
