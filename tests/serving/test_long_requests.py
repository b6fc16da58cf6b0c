"""No request holds the server: long ones take turns, abandoned ones stop, and all are answered."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest

import framesem_allennlp
from framesem_allennlp.annotations import Record, Sentence
from framesem_allennlp.errors import WorkerError
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving import admission, batcher, turns
from framesem_allennlp.serving.server import Server
from framesem_allennlp.stages.batching import annotate_in_batches, between_batches
from tests.release.stored import RELEASE
from tests.serving.conftest import (
    needs_proc,
    serving,
    start_post,
    wait_for_requests,
    wait_until,
    worker_of,
)

LONG = batcher.LONG_CHARACTERS + 1


class EchoWorker:
    """Stands for a worker and its model. It notes a text's first letter for each batch of it."""

    is_alive = True
    lexicon = Lexicon("none", [])

    def __init__(self, batches_of_long_text=3):
        self.batches = ""
        self._count = batches_of_long_text

    def call(self, task):
        return task(self)

    def annotate(self, items, **options):
        for item in items:
            count = self._count if len(item.text) >= LONG else 1
            annotate_in_batches(self._note, [Sentence((item.text[0],))] * count, tokens=1)
            yield item

    def _note(self, batch):
        self.batches += batch[0].tokens[0]
        return batch


@pytest.fixture
def run(monkeypatch):
    """Runs a scenario against a batcher whose every turn ends at the next batch."""
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)

    async def run_with(worker, scenario):
        shared = batcher.Batcher([worker])
        async with shared.running(), asyncio.timeout(300):
            await scenario(
                lambda text: asyncio.create_task(shared.parse(ParseOptions(), [Record(text)]))
            )

    return lambda worker, scenario: asyncio.run(run_with(worker, scenario))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


def test_long_texts_take_turns_and_a_short_one_passes_them(run):
    worker = EchoWorker()
    texts = ["a" * LONG, "b" * LONG, "s"]

    async def scenario(parse):
        assert await asyncio.gather(*map(parse, texts)) == [[Record(text)] for text in texts]

    run(worker, scenario)

    assert worker.batches == "saababb"


def test_a_worker_begins_only_as_much_as_it_has_room_for(run, monkeypatch):
    monkeypatch.setattr(batcher, "BEGUN_CHARACTERS", 3 * LONG)
    worker = EchoWorker()

    async def scenario(parse):
        await asyncio.gather(*map(parse, ["a" * 2 * LONG, "b" * 4 * LONG, "c" * LONG]))

    run(worker, scenario)

    assert worker.batches == "aacaccbbb"


def test_abandoned_work_stops(run):
    worker = EchoWorker(100_000)

    async def scenario(parse):
        request = parse("a" * LONG)
        await until(lambda: worker.batches)
        request.cancel()
        await parse("s")
        await parse("t")

    run(worker, scenario)

    assert worker.batches.endswith("ast") and len(worker.batches) < 100_000
    assert not turns._unfinished


def test_a_text_that_a_dead_worker_had_begun_fails_alone(run):
    worker = EchoWorker(100_000)

    def call_new_worker(task):
        for key in list(turns._unfinished):
            turns.abandon(key, worker)
        return task(worker)

    async def scenario(parse):
        request = parse("a" * LONG)
        await until(lambda: worker.batches)
        worker.call = call_new_worker
        with pytest.raises(WorkerError, match="has died"):
            await request
        assert await parse("s") == [Record("s")]

    run(worker, scenario)


def test_there_is_no_pause_inside_a_batch():
    steps = []

    def inner(batch):
        steps.append("batch")
        return batch

    with between_batches(lambda: steps.append("pause")):
        annotate_in_batches(
            lambda batch: annotate_in_batches(inner, batch, tokens=1),
            [Sentence(("a",))] * 3,
            tokens=2,
        )

    assert steps == ["pause", "batch", "batch", "pause", "batch"]


def test_a_joint_model_keeps_apart_the_texts_that_take_turns(run, monkeypatch):
    # The archive names its encoder by a relative path.
    monkeypatch.chdir(RELEASE)
    parser = framesem_allennlp.load("archives/joint-tuned.tar.gz")
    worker = SimpleNamespace(is_alive=True, call=lambda task: task(parser))
    texts = ["Nora handed the ladder to Bob and " * 160, "Ada bought three pears. " * 220]

    async def scenario(parse):
        assert await asyncio.gather(*map(parse, texts)) == [[parser(text)] for text in texts]

    run(worker, scenario)


def test_texts_that_take_turns_are_parsed_as_the_library_parses_them(server, served_model):
    texts = [
        "Nora handed the ladder to Bob and " * 200,
        "Ada bought three pears. " * 250,
        "We left.",
    ]

    with ThreadPoolExecutor() as clients:
        answers = list(clients.map(lambda x: server.client.post("/parse", json={"text": x}), texts))

    parser = framesem_allennlp.load(served_model)
    assert [answer.json() for answer in answers] == [parser(text).to_json() for text in texts]


@pytest.mark.parametrize("is_list", [False, True])
def test_a_client_that_never_reads_loses_its_place(monkeypatch, is_list):
    monkeypatch.setattr(admission, "UNREAD_SECONDS", 0.3)
    worker = EchoWorker()
    pool = SimpleNamespace(workers=[worker], call_each=lambda task: [task(worker)], close=list)
    server = Server(pool, 1)
    record = {"text": "a" * 900_000}
    body = json.dumps([record] if is_list else record).encode()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Otherwise the system's buffers would take the whole answer.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**14)
        port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)
        running = SimpleNamespace(port=port, client=client)
        try:
            with client, start_post(running, f"Content-Length: {len(body)}") as idle:
                idle.sendall(body)
                wait_until(lambda: "a" in worker.batches)
                wait_for_requests(running, 0)

                received = idle.makefile("rb").read()
                monkeypatch.undo()
                assert received.startswith(b"HTTP/1.1 200") and len(received) < len(body)
                assert client.post("/parse", json=record).json() == record
        finally:
            server.should_exit = True
            thread.join()


@needs_proc
def test_sigterm_answers_every_request_and_leaves_no_worker(served_model):
    record = {"id": 7, "text": "We left."}
    with serving(served_model) as server, ThreadPoolExecutor() as clients:
        worker = worker_of(server)
        # It now holds its requests, as a very long text would.
        os.kill(worker, signal.SIGSTOP)
        one, listed = (
            clients.submit(server.client.post, "/parse", json=body) for body in (record, [record])
        )
        with start_post(server, "Content-Length: 10") as unsent:
            wait_for_requests(server, 3)

            server.process.terminate()

            assert unsent.recv(100).startswith(b"HTTP/1.1 503")
        assert server.process.wait(60) == -signal.SIGTERM
        assert one.result().status_code == 503 and "stopping" in one.result().json()["error"]
        (failure,) = listed.result().json()
        assert failure["id"] == 7 and "stopping" in failure["error"]
        assert not os.path.exists(f"/proc/{worker}")


def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    script = tmp_path / "parent.py"
    script.write_text(
        "import time, types\n"
        "from framesem_allennlp.serving.workers import Worker\n"
        "def work(parser): print('busy', flush=True); time.sleep(120)\n"
        "if __name__ == '__main__': Worker(types.SimpleNamespace(load=dict), set()).call(work)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"busy\n"

        parent.kill()

        # The pipe ends only when the worker, which shares it, has gone too.
        assert parent.communicate(timeout=60)[0] == b""
