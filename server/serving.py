"""Runs the application on Waitress, with its workers, until SIGTERM or Ctrl-C."""

from __future__ import annotations

import json
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from riata.errors import InputError
from riata.runtime.worker import Job
from riata.server.app import create_app
from riata.server.pool import Pool
from riata.server.refusals import too_large
from riata.server.settings import CORES, Settings

_SPARE_THREADS = 8
"""For the page, /health and refusals, while every other thread waits for a worker."""
_LEAST_CONNECTIONS = 200
_MEMORY_ALLOWANCE = 2**29
"""What a worker may use beside the engine's own budget, for the model and the compiler."""
_BODIES_READ = 4
"""A client cut off while it sends may miss the refusal, so up to this many times the limit is read."""


def serve(settings: Settings, make_app: Callable[[Settings, Pool], Flask] = create_app) -> None:
    options = settings.options()
    _require_resources(settings)
    listener = _listen(settings)
    _share_cores()
    warm_up = Job("riata.server.tasks.warming:warm_up", (settings,))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    pool = Pool(settings.workers, settings.queue, options.memory_bytes + _MEMORY_ALLOWANCE, warm_up)

    def stop(*_: object) -> NoReturn:
        # Waitress waits for its threads, and they for the workers.
        pool.close()
        sys.exit()

    with closing(pool):
        server = _waitress(make_app(settings, pool), listener, settings)
        for name in (signal.SIGTERM, signal.SIGINT):
            signal.signal(name, stop)
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        print(f"Riata is at http://{host}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", flush=True)
        server.run()


def _require_resources(settings: Settings) -> None:
    if settings.weights is not None:
        from riata.learners.stored import require_weights

        require_weights("approximate", Path(settings.weights))
    if settings.device == "cuda":
        from riata.kernels.devices import choose_device

        choose_device(settings.device, large=True)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(f"cannot listen on {settings.host}, port {settings.port}: {cause}") from None


def _share_cores() -> None:
    """Workers inherit these, so that one query's threads leave half the cores to the others."""
    for name in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, str(max(1, CORES // 2)))
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def _waitress(app: Flask, listener: socket.socket, settings: Settings) -> Any:
    class JsonErrorTask(ErrorTask):
        """What Waitress refuses by itself is JSON too."""

        def execute(self) -> None:
            error = self.request.error
            body = json.dumps({"error": too_large(settings) if error.code == 413 else error.body}).encode()
            self.status = f"{error.code} {error.reason}"
            self.response_headers.append(("Content-Type", "application/json"))
            self.set_close_on_finish()
            self.content_length = len(body)
            self.write(body)

    threads = settings.workers + settings.queue + _SPARE_THREADS
    connections = max(4 * threads, _LEAST_CONNECTIONS)

    class Channel(HTTPChannel):
        error_task_class = JsonErrorTask

        def __init__(self, server: Any, *arguments: Any, **keywords: Any) -> None:
            """At its limit Waitress would accept nobody, so the longest silent client makes room."""
            if len(server.active_channels) >= connections:
                others = server.active_channels.values()
                idle = [other for other in others if not other.requests]
                if idle:
                    min(
                        idle, key=lambda other: (other.total_outbufs_len > 0, other.last_activity)
                    ).handle_close()
            super().__init__(server, *arguments, **keywords)

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=threads,
        connection_limit=connections + _SPARE_THREADS,
        asyncore_use_poll=True,
        channel_request_lookahead=1,  # So that it notices a client going away.
        max_request_body_size=_BODIES_READ * settings.max_body,
        ident="riata",
    )
    server.channel_class = Channel
    return server
