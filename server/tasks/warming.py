"""What a new worker does before it takes queries: small ones, which load the code that most will need."""

from __future__ import annotations

import gc
import json
import logging

from riata.kernels.graphs.interpreter import Interpreter
from riata.server.example_menu import examples
from riata.server.queries import Selection, read
from riata.server.settings import Settings
from riata.server.tasks.explaining import explain

_REHEARSALS = [
    ("request-grant", "explicit"),
    ("request-grant", "compositional"),
    ("digits-25", "auto"),
    ("digits-500", "auto"),
]
_log = logging.getLogger(__name__)


def warm_up(settings: Settings) -> None:
    Interpreter.seconds_left = 0  # a worker will need the machine code, and no query should wait for it
    for name, engine in _REHEARSALS:
        example = examples()[name]
        for formula in example["formulas"]:
            body = {"model": example["model"], "formula": formula, "engine": engine, "explain": True}
            query = read(json.dumps(body).encode(), Selection)
            try:
                explain(query, query.options(settings), settings)
            except Exception:
                # One broken engine must not keep the others from serving.
                _log.exception("warming up on %s failed", name)
    gc.freeze()  # Numba's many objects would otherwise be scanned in the middle of some query.
