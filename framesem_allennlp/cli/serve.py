"""Answer over HTTP, and show a page that draws the frames of what you type."""

import argparse
import logging
import socket
from contextlib import closing

from framesem_allennlp.cli.model_options import add_model_arguments, at_least_one, load_options
from framesem_allennlp.errors import FramesemError, require_extra

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="0 is any free one (default: 8000)")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; there is no login (default: 127.0.0.1, this machine only)",
    )
    add_model_arguments(parser)
    parser.add_argument(
        "--workers",
        type=at_least_one,
        default=1,
        metavar="N",
        help="how many processes parse (default: 1)",
    )
    parser.add_argument(
        "--queue",
        type=at_least_one,
        default=64,
        metavar="N",
        help="how many requests may be in hand before the next gets 503 (default: 64)",
    )


def run(arguments: argparse.Namespace) -> int:
    require_extra("server", "framesem serve", fastapi="fastapi", uvicorn="uvicorn")
    from framesem_allennlp.serving.server import Server
    from framesem_allennlp.serving.workers import WorkerPool

    with (
        _listen(arguments.host, arguments.port) as listener,
        closing(WorkerPool(arguments.workers, load_options(arguments))) as pool,
    ):
        server = Server(pool, arguments.queue)
        host, port = listener.getsockname()[:2]
        logger.info("Serving at http://%s:%d/", f"[{host}]" if ":" in host else host, port)
        server.run([listener])
    return 0


def _listen(host: str, port: int) -> socket.socket:
    """Before the model loads, so that a port in use is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
        raise FramesemError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
