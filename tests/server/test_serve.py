import signal
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest
import requests


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_server(start_server, eventually, ending):
    with start_server("--workers", 1) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert server.request("GET", "health").json()["status"] in ("warming", "ok")
        parent = psutil.Process(server.process.pid)
        eventually(
            lambda: any("riata.runtime.worker" in " ".join(child.cmdline()) for child in parent.children())
        )
        children = parent.children(recursive=True)
        server.process.send_signal(ending)
        assert server.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
        eventually(lambda: all(map(has_ended, children)), 30)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_port_in_use_is_bad_input(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = cli("serve", "--port", taken.getsockname()[1])
    assert status == 2
    assert "cannot listen on 127.0.0.1" in error


@pytest.mark.parametrize(
    "flags",
    [("--timeout", 0), ("--weights", "/no/such/folder"), ("--weights", "/"), ("--device", "abacus")],
)
def test_a_bad_setting_is_refused_at_the_start(cli, flags):
    status, _, error = cli("serve", "--port", 0, *flags)
    assert status == 2
    assert flags[0].lstrip("-") in error


def test_half_sent_requests_keep_nobody_out(start_server):
    with start_server("--workers", 1, "--queue", 0) as server, ExitStack() as clients:
        for number in range(450):
            client = clients.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 30)
            )
            client.sendall(b"POST /api/check HTTP/1.1\r\nContent-Length: 9\r\n" + b"\r\n{" * (number % 2))
        with requests.Session() as session:
            session.trust_env = False
            assert session.get(server.url + "health", timeout=30).status_code == 200
