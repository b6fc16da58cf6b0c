import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.release.stored import RELEASE


@contextmanager
def serving(model):
    """The real command, on a free port of loopback."""
    program = Path(sys.executable).parent / "framesem"
    command = [program, "serve", "--port", "0", "--model", model, "--queue", "40"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            announcement = next((line for line in process.stderr if "Compiling" not in line), "")
            found = re.search(r"Serving at (http://127\.0\.0\.1:(\d+))/", announcement)
            assert found, announcement
            with httpx.Client(base_url=found[1], timeout=120, trust_env=False) as client:
                yield SimpleNamespace(
                    url=found[1], port=int(found[2]), process=process, client=client
                )
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="session")
def served_model():
    """A small model that needs no training."""
    return RELEASE / "archives/bundle.tar.gz"


@pytest.fixture(scope="session")
def server(served_model):
    with serving(served_model) as running:
        yield running


def start_post(server, header):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(f"POST /parse HTTP/1.1\r\nHost: test\r\n{header}\r\n\r\n".encode())
    return connection


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


def wait_for_requests(server, count):
    wait_until(lambda: server.client.get("/health").json()["requests"] == count)


def worker_of(server):
    pid = server.process.pid
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for task in tasks for child in task.read_text().split()]
    (worker,) = (x for x in children if b"spawn_main" in Path(f"/proc/{x}/cmdline").read_bytes())
    return int(worker)


needs_proc = pytest.mark.skipif(
    not Path("/proc/self/task").exists(), reason="it finds the worker in /proc"
)
