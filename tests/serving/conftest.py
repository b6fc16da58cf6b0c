import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest


@pytest.fixture(scope="session")
def server(bundle):
    """The real command, on a free port of loopback."""
    program = Path(sys.executable).parent / "framesem"
    command = [program, "serve", "--port", "0", "--model", bundle, "--queue", "40"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stderr.readline()
            found = re.search(r"Serving at (http://127\.0\.0\.1:(\d+))/", announcement)
            assert found, announcement
            with httpx.Client(base_url=found[1], timeout=120, trust_env=False) as client:
                yield SimpleNamespace(
                    url=found[1], port=int(found[2]), pid=process.pid, client=client
                )
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
