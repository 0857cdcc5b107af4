"""A stopped worker stands for a busy one, so that nothing here depends on speed."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import numpy as np
import pytest
from support import EXAMPLE, ROOT, SAMPLES, Server, as_file, eventually, free_port, require
from websockets.sync.client import connect

LONG = as_file(np.tile(SAMPLES, 200))  # 10 min, 19 MB


@pytest.fixture
def threads():
    with ThreadPoolExecutor(70) as executor:
        yield executor


@contextmanager
def stopped(process):
    process.suspend()
    try:
        yield
    finally:
        if process.is_running():
            process.resume()


def upload(server, audio, share=1.0):
    """A connection that has sent this share of a request."""
    request = httpx.Request("POST", f"{server.url}/v1/analyze", files={"audio": audio})
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    body = request.read()
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    connection.sendall(
        f"POST /v1/analyze HTTP/1.1\r\n{head}\r\n".encode() + body[: int(share * len(body))]
    )
    return connection


def test_64_requests_wait_and_each_gets_its_own_answer(server, threads):
    with stopped(server.workers()[0]):
        waiting = [
            threads.submit(server.analyze, as_file(SAMPLES[: 160 * n])) for n in range(1, 66)
        ]
        eventually(lambda: server.metric("queue_depth") == 64)
        refusal = server.analyze()
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
        assert server.client.get("/health/ready").status_code == 200
    assert [one.result().json()["duration"] for one in waiting] == [n / 100 for n in range(1, 66)]


def test_a_long_job_holds_up_nothing_and_ends_with_its_client():
    with Server(long_queue=1) as server:
        (short,) = server.workers()
        with upload(server, LONG):
            (long,) = eventually(lambda: set(server.workers()) - {short})
            eventually(lambda: long.nice() > short.nice())
            long.suspend()
            assert server.analyze().status_code == 200
            with upload(server, LONG, 0.01), upload(server, LONG, 0.001) as third:
                eventually(lambda: server.metric('errors_total{code="busy"}'))
                assert third.recv(100).startswith(b"HTTP/1.1 503")
        eventually(lambda: server.workers() == [short] and not server.metric("requests_in_flight"))
        assert not list((server.folder / "tmp").iterdir())
        handles = Path(f"/proc/{server.process.pid}/fd").glob("*")
        assert not [path for path in handles if f"{server.folder}/tmp" in str(path.resolve())]
        assert server.analyze(LONG).json()["duration"] == 600


def test_a_waiting_job_is_dropped_when_its_client_goes(server, threads):
    before = server.metric("audio_seconds_total")
    with stopped(server.workers()[0]):
        running = threads.submit(server.analyze)
        eventually(lambda: server.metric("requests_in_flight") == 1)
        with upload(server, EXAMPLE.read_bytes()):
            eventually(lambda: server.metric("queue_depth") == 1)
        eventually(lambda: server.metric("queue_depth") == 0)
    assert running.result().status_code == 200
    assert server.metric("audio_seconds_total") == pytest.approx(before + 3)


def test_a_stalled_upload_times_out():
    with Server(stall_seconds=0.5) as server, upload(server, EXAMPLE.read_bytes(), 0.5) as stalled:
        assert stalled.recv(100).startswith(b"HTTP/1.1 408")


def test_a_killed_worker_is_replaced_and_its_job_is_not_lost(threads):
    with Server() as server:
        (worker,) = server.workers()
        worker.suspend()
        caught = threads.submit(server.analyze)
        eventually(lambda: server.metric("requests_in_flight") == 1)
        worker.kill()
        assert caught.result().status_code == server.analyze().status_code == 200
        assert server.client.get("/health/ready").status_code == 200


def test_sigterm_lets_requests_finish(threads):
    with Server() as server:
        (worker,) = server.workers()
        with stopped(worker):
            caught = [threads.submit(server.analyze) for _ in range(3)]
            eventually(lambda: server.metric("queue_depth") == 2)
            server.process.terminate()
            worker.terminate()
        assert {one.result().status_code for one in caught} == {200}
        assert server.process.wait(30) == 0
        assert not worker.is_running()


def test_nginx_carries_streams_large_uploads_and_the_loss_of_a_replica(tmp_path):
    program, port = require("nginx"), free_port()
    with ExitStack() as stack:
        first, second = stack.enter_context(Server()), stack.enter_context(Server())
        replicas = f"server 127.0.0.1:{first.port} max_fails=0; server 127.0.0.1:{second.port}"
        text = (ROOT / "deploy/nginx.conf").read_text().replace("/tmp/", f"{tmp_path}/")
        text = text.replace("server replica:8000", replicas).replace(
            "listen 8080", f"listen 127.0.0.1:{port}"
        )
        (tmp_path / "nginx.conf").write_text(text)
        options = [
            "-c",
            tmp_path / "nginx.conf",
            "-e",
            "stderr",
            "-g",
            "daemon off; master_process off;",
        ]
        stack.callback(stack.enter_context(subprocess.Popen([program, *options])).terminate)
        eventually((tmp_path / "nginx.pid").exists)
        client = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
        )

        def post(audio):
            return client.post("/v1/analyze", files={"audio": audio})

        with connect(
            f"ws://127.0.0.1:{port}/v1/stream", origin=f"http://127.0.0.1:{port}", proxy=None
        ) as live:
            live.send(bytes(32000))
            live.send("end")
            assert len(list(live)) >= 2
        assert post(LONG).json()["duration"] == 600
        callers = stack.enter_context(ThreadPoolExecutor(16))
        load = [callers.submit(post, EXAMPLE.read_bytes()) for _ in range(300)]
        load[40].result()
        assert first.metric("audio_seconds_total") and second.metric("audio_seconds_total")
        first.process.kill()
        assert {one.result().status_code for one in load} == {200}
        second.process.kill()
        second.process.wait()
        assert client.get("/health/ready").json()["code"] == "not_ready"
