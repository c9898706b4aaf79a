"""Runs the CPU's loops as plain Python while that is quicker than getting their machine code.

Compiling the explicit engine takes 20 s, and a structure of a few states takes milliseconds without. As in
a tiered JIT compiler, a process that keeps doing such work goes over to machine code.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from riata.kernels.graphs.cpu import Cpu

MOST_EDGES = 500
_MOST_ITEMS = 1000


class Interpreter(Cpu):
    seconds_left = 0.1
    """For the whole process."""

    def form_of(self, make_loop: Callable[[Any], Any], body: Any, items: int) -> Callable[..., None]:
        loop = super().form_of(make_loop, body, items)
        if items > _MOST_ITEMS or Interpreter.seconds_left <= 0:
            return loop

        def interpreted(*arguments: Any) -> None:
            started = time.thread_time()
            getattr(loop, "py_func", loop)(*arguments)
            Interpreter.seconds_left -= time.thread_time() - started

        return interpreted
