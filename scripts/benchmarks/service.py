"""A bounded load test of the web service on loopback, beside an empty Flask route on the same server.

The clients run on the same cores as the server. Every answer is compared with the known one.
"""

import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from scripts.measuring import ROOT, print_row

CLIENTS = 8
RUNAWAY = {
    "model": "000010100110" + "".join(f"{source}{target}" for source in range(4) for target in range(4)),
    "states": 4,
    "formula": f"G (p <-> {'X ' * 40}q) -> G (p -> {'X ' * 40}q)",
    "engine": "explicit",
}
"""Its automaton has to remember the last 40 values of p."""
_WARM_UP_SECONDS = 600
_SERVER = """
from riata.server import app, serving, settings

def with_empty_route(*arguments):
    application = app.create_app(*arguments)
    application.post("/empty")(lambda: {})
    return application

serving.serve(settings.Settings(port=0), with_empty_route)
"""
Query = tuple[bytes, dict[str, Any]]
"""A body, and members that its answer must have."""


class Load(NamedTuple):
    rate: float
    median_ms: float
    p99_ms: float
    errors: int


def run(quick: bool) -> None:
    seconds = 1.0 if quick else 10.0
    short, long = _queries("paper-25", "exact"), _queries("paper-500", "approximate")
    with warm_server() as port:
        _load(port, "/api/check", short + long, 1.0)
        empty = _load(port, "/empty", [(body, {}) for body, _ in short], seconds)
        print(f"\nThe service: {CLIENTS} clients on loopback, {seconds:g} s for each row\n")
        print_row("load", "per second", "of empty", "median", "99th", "errors", "target", header=True)

        def row(name: str, load: Load, target: str) -> None:
            times = f"{load.median_ms:.1f} ms", f"{load.p99_ms:.1f} ms"
            print_row(name, f"{load.rate:.0f}", f"{load.rate / empty.rate:.2f}", *times, load.errors, target)

        row("empty Flask route", empty, "")
        row("paper-25", _load(port, "/api/check", short, seconds), "300 per second, no error")
        row("paper-500", _load(port, "/api/check", long, seconds), "no error")
        row("paper-25 beside a runaway", _beside_runaway(port, short, seconds), "99th under 100 ms")


def _queries(family: str, route: str) -> list[Query]:
    rows = map(json.loads, (ROOT / f"tests/data/{family}.jsonl").read_text().splitlines())
    return [
        (
            json.dumps({"model": row["model"], "formula": row["formula"]}).encode(),
            {"verdict": "holds" if row["holds"] else "violated", "exact": True, "route": route},
        )
        for row in rows
    ]


@contextmanager
def warm_server() -> Iterator[int]:
    with subprocess.Popen(
        [sys.executable, "-c", _SERVER], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
            give_up = time.monotonic() + _WARM_UP_SECONDS
            while (health := _once(port, "/health"))["ready"] < health["workers"]:
                if time.monotonic() > give_up:
                    raise RuntimeError(f"the workers did not get warm: {health}")
                time.sleep(0.5)
            yield port
        finally:
            server.terminate()


def _load(port: int, path: str, queries: Sequence[Query], seconds: float) -> Load:
    def client(number: int) -> list[tuple[float, bool]]:
        samples = []
        with closing(_connect(port)) as connection:
            for body, expected in cycle(queries[number::CLIENTS]):
                if (sent := time.perf_counter()) > start + seconds:
                    break
                status, answer = _ask(connection, path, body)
                samples.append(
                    (time.perf_counter() - sent, status == 200 and expected.items() <= answer.items())
                )
        return samples

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        waits, right = np.concatenate(list(clients.map(client, range(CLIENTS)))).T
    median, p99 = np.percentile(waits, [50, 99]) * 1000
    return Load(len(waits) / (time.perf_counter() - start), median, p99, int((right == 0).sum()))


def _beside_runaway(port: int, queries: Sequence[Query], seconds: float) -> Load:
    runaway = RUNAWAY | {"timeout": seconds + 2}
    with ThreadPoolExecutor(1) as background:
        running = background.submit(_once, port, "/api/check", json.dumps(runaway).encode())
        time.sleep(0.5)
        load = _load(port, "/api/check", queries, seconds)
        if running.done():
            raise RuntimeError(f"the runaway ended before the measurement did: {running.result()}")
    return load


def _connect(port: int) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port, timeout=120)


def _ask(connection: http.client.HTTPConnection, path: str, body: bytes | None) -> tuple[int, dict[str, Any]]:
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def _once(port: int, path: str, body: bytes | None = None) -> dict[str, Any]:
    with closing(_connect(port)) as connection:
        return _ask(connection, path, body)[1]
