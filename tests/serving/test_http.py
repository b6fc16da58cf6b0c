"""`framesem serve`, as a program meets it."""

import asyncio
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import framesem_allennlp
from framesem_allennlp.annotations import Record
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import WorkerError
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving import schemas
from framesem_allennlp.serving.batcher import Batcher
from tests.serving.conftest import needs_proc, start_post, wait_for_requests, worker_of

NORA = {"id": 7, "text": "Nora handed the ladder to Bob."}


def test_a_record_is_parsed_as_the_library_parses_it(server, served_model):
    answer = server.client.post("/parse", json=NORA).json()

    assert answer == framesem_allennlp.load(served_model)(NORA).to_json()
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
    assert frames(frames="Departing") == frames(exclude_frames="Giving+") == []
    assert frames(only="events") == ["Giving"]


def test_an_option_may_be_spelled_as_on_the_command_line(server):
    def ask(query):
        return server.client.post(f"/parse?{query}", json=NORA)

    assert ask("min-score=1").json() == ask("min_score=1").json() != ask("").json()
    assert "warning" not in ask("min-score=1&keep=frames&").headers
    both = ask("min_score=0&min-score=1")
    assert both.json() == ask("").json() and "'min-score' was ignored" in both.headers["warning"]


@pytest.mark.parametrize("body", [NORA, [NORA]], ids=["record", "list"])
def test_an_unknown_option_is_ignored_with_a_warning(server, body):
    answer = server.client.post("/parse?frame=Departing&model=x&caf%C3%A9%22%0A", json=body)

    assert answer.json() == server.client.post("/parse", json=body).json()
    frame, model, odd = answer.headers.get_list("warning")
    assert frame.startswith(
        "299 framesem \"The parameter 'frame' was ignored. Did you mean 'frames'"
    )
    assert "'model'" in model and "'caf%C3%A9%22%0A'" in odd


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
        (b'{"text": "a"}', "?frames=Giving+,+Departing&exclude_frames=givng+", 422, "'givng'"),
        (b'{"text": "a"}', "?frames=,", 422, "names no frame"),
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


@needs_proc
def test_health_answers_while_the_worker_is_stuck_and_a_dead_one_is_replaced(server):
    worker = worker_of(server)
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

    def annotate(items, **options):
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
