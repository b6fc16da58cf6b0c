"""`framesem serve`, as a program meets it."""

import asyncio
import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

import framesem_allennlp
from framesem_allennlp.annotations import Record
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import WorkerError
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving import schemas
from framesem_allennlp.serving.batcher import Batcher

NORA = {"id": 7, "text": "Nora handed the ladder to Bob."}


def start_post(server, header):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(f"POST /parse HTTP/1.1\r\nHost: test\r\n{header}\r\n\r\n".encode())
    return connection


def wait_for_requests(server, count):
    for _ in range(2000):
        if server.client.get("/health").json()["requests"] == count:
            return
        time.sleep(0.01)
    pytest.fail(f"The server never had {count} requests in hand.")


def test_a_record_is_parsed_as_the_library_parses_it(server, bundle):
    answer = server.client.post("/parse", json=NORA).json()

    assert answer == framesem_allennlp.load(bundle)(NORA).to_json()
    documented = schemas.Record.model_validate(answer)
    (frame,) = documented.frames
    assert documented.model_extra == {"id": 7}
    assert not frame.model_extra and not frame.arguments[0].model_extra


def test_a_list_keeps_its_order_with_errors_in_place(server):
    records = [{"id": n, "text": 5 if n == 300 else f"Ada left {n}."} for n in range(520)]

    answers = server.client.post("/parse", json=records).json()

    assert [answer["id"] for answer in answers] == list(range(520))
    assert [answer["line"] for answer in answers if "error" in answer] == [301]
    assert server.client.post("/parse", json=[]).json() == []


def test_options_filter_the_frames(server):
    def frames(**options):
        answer = server.client.post("/parse", json=NORA, params=options).json()
        return [frame["frame"] for frame in answer["frames"]]

    assert frames(frames="Departing,Giving") == ["Giving"]
    assert frames(frames="Departing") == []


@pytest.mark.parametrize(
    ("body", "query", "status", "cause"),
    [
        (b"", "", 400, "not JSON"),
        (b'{"text": ', "", 400, "column 10"),
        (b'{"text": "caf\xe9"}', "", 400, "not UTF-8"),
        (b"[" * 100_000, "", 400, "nested"),
        (b'"We left."', "", 422, "must be an object"),
        (b'{"text": 7}', "", 422, "must be a string"),
        (b'{"text": "a", "n": NaN}', "", 422, "NaN"),
        (rb'{"text": "\ud800"}', "", 422, "surrogate"),
        (b'{"text": "a"}', "?min_score=2", 422, "min_score"),
        (b'{"text": "a"}', "?min_score=nan", 422, "min_score"),
        (b'{"text": "a"}', "?keep=all", 422, "keep"),
        (b'{"text": "a"}', "?frames=giving", 422, "Did you mean 'Giving'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_its_fault(server, body, query, status, cause):
    answer = server.client.post(f"/parse{query}", content=body)

    assert answer.status_code == status and cause in answer.json()["error"]


def test_a_body_as_windows_saves_it_is_read(server):
    answer = server.client.post("/parse", content=json.dumps(NORA).encode("utf-8-sig") + b"\r\n")

    assert answer.json()["text"] == NORA["text"]


def test_an_oversized_body_is_refused_before_it_ends(server):
    with start_post(server, f"Content-Length: {16 * 2**20 + 1}") as announced:
        assert announced.recv(100).startswith(b"HTTP/1.1 413")
    with start_post(server, "Transfer-Encoding: chunked") as chunked:
        chunked.sendall(b"%x\r\n" % 2**30 + b" " * (16 * 2**20 + 1))
        assert chunked.recv(100).startswith(b"HTTP/1.1 413")


def test_a_full_queue_says_when_to_retry_and_recovers(server):
    with ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(start_post(server, "Content-Length: 10"))
        wait_for_requests(server, 40)

        refused = server.client.post("/parse", json=NORA)

    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    wait_for_requests(server, 0)
    assert server.client.post("/parse", json=NORA).status_code == 200


def test_32_clients_each_get_their_own_answers(server):
    def ask(number):
        record = {"id": number, "text": f"Ada bought {number} pears."}
        options = {"frames": "Departing"} if number % 2 else {}
        answer = server.client.post("/parse", json=record, params=options).json()
        return {key: answer[key] for key in record} == record, bool(answer["frames"])

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(ask, range(200))) == [(True, True), (True, False)] * 100


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it finds the worker in /proc")
def test_health_answers_while_the_worker_is_stuck_and_a_dead_one_is_replaced(server):
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    (worker,) = (
        int(x) for x in children if b"spawn_main" in Path(f"/proc/{x}/cmdline").read_bytes()
    )
    os.kill(worker, signal.SIGSTOP)
    with ThreadPoolExecutor() as clients:
        try:
            stuck = clients.submit(server.client.post, "/parse", json=NORA)
            wait_for_requests(server, 1)
            assert server.client.get("/health").json()["status"] == "ok"
            # A client that gives up frees its place, although no worker is free.
            with start_post(server, "Content-Length: 13") as impatient:
                impatient.sendall(b'{"text": "a"}')
                wait_for_requests(server, 2)
            wait_for_requests(server, 1)
        finally:
            os.kill(worker, signal.SIGKILL)

    assert stuck.result().status_code == 503 and "SIGKILL" in stuck.result().json()["error"]
    assert server.client.post("/parse", json=NORA).json()["frames"][0]["frame"] == "Giving"


def test_waiting_requests_are_parsed_as_one_batch_and_fail_together():
    batches = []

    def annotate(items, keep):
        batches.append([item.text for item in items])
        if len(batches) == 2:
            raise WorkerError("It died.")
        return items

    worker = SimpleNamespace(
        is_alive=True, call=lambda task: task(SimpleNamespace(annotate=annotate))
    )

    async def run():
        batcher = Batcher([worker])
        async with batcher.running():
            return [
                await asyncio.gather(
                    *(batcher.parse(ParseOptions(), [Record(text)]) for text in texts),
                    return_exceptions=True,
                )
                for texts in ("abc", "de", "f")
            ]

    first, second, third = asyncio.run(run())

    assert batches == [["a", "b", "c"], ["d", "e"], ["f"]]
    assert first + third == [[Record(text)] for text in "abcf"]
    assert [type(each) for each in second] == [WorkerError] * 2


def test_the_interface_and_the_lexicon_are_described(server):
    api = server.client.get("/openapi.json").json()

    assert set(api["paths"]) == {"/parse", "/health", "/frames/{name}"}
    assert "POST /parse" in server.client.get("/docs").text
    assert "hand.v" in server.client.get("/frames/Giving").json()["lexical_units"]
    assert server.client.get("/frames/Gifts").status_code == 404


def test_a_port_in_use_is_one_message(server, capsys):
    assert main(["serve", "--port", str(server.port)]) == 2
    assert f"port {server.port}: Address already in use" in capsys.readouterr().err
