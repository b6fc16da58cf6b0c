"""Reads the names in a query as a user of the command line spells them, and reports the rest."""

from dataclasses import dataclass
from urllib.parse import quote, unquote_plus

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from framesem_allennlp.errors import suggest

# A proxy refuses an answer whose headers are over a few kilobytes.
_MOST_NAMED = 10
_LONGEST_NAME = 60


@dataclass
class QueryNames:
    """Middleware. `min-score` is taken as `min_score`, and a `Warning` header names the unknown.

    A route's signature is the one list of its parameters, which the OpenAPI document repeats.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope.get("query_string") or not (known := _parameters(scope)):
            await self.app(scope, receive, send)
            return
        fields = [
            field.partition("=") for field in scope["query_string"].decode("latin-1").split("&")
        ]
        given = {unquote_plus(name) for name, _, _ in fields}
        query = []
        ignored: dict[str, None] = {}
        for written, equals, value in fields:
            name = unquote_plus(written)
            respelled = name.replace("-", "_")
            if respelled in known and respelled not in given:
                written = respelled
            elif name and name not in known:
                ignored[name[:_LONGEST_NAME]] = None
            query.append(written + equals + value)

        async def send_with_warnings(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name in list(ignored)[:_MOST_NAMED]:
                    MutableHeaders(scope=message).append("Warning", _warning(name, known))
            await send(message)

        scope = {**scope, "query_string": "&".join(query).encode("latin-1")}
        await self.app(scope, receive, send_with_warnings)


def _parameters(scope: Scope) -> list[str]:
    operation = scope["app"].openapi()["paths"].get(scope["path"], {}).get(scope["method"].lower())
    return [each["name"] for each in (operation or {}).get("parameters", ())]


def _warning(name: str, known: list[str]) -> str:
    """As RFC 7234 has it: a code, an agent and a quoted text."""
    return f"299 framesem \"The parameter '{quote(name)}' was ignored.{suggest(name, known)}\""
