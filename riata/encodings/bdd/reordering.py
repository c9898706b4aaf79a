"""When to improve the variable order: once BDDs have grown a lot, or work on them has been slow.

Sifting gets about as much time as the work before it, and waits longer each time that it gains little.
"""

from __future__ import annotations

import time
from collections.abc import Sequence

from oxidd.bcdd import BCDDFunction, BCDDManager

from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

_LARGE_NODES = 30_000
_PAUSE_SECONDS = 1.0
"""The first sifting also loads Numba, which takes most of a second."""
_SIZES = range(2_000, 3_000_000)
"""Of the BDDs that are worth sifting."""
_GAIN = 0.8
_BACK_OFF = 4
_NODES_BETWEEN_LOOKS = 20_000
_SECONDS_PER_MOVED_NODE = 4e-6


class Reordering:
    def __init__(self, manager: BCDDManager) -> None:
        self._manager = manager
        self.keys: list[tuple[int, int]] = []
        """For each BDD variable: its system variable and its bit. Neighbours with one key move together."""
        self.has_improved = False
        self._large, self._pause = _LARGE_NODES, _PAUSE_SECONDS
        self._since, self._look_at = time.process_time(), 0
        self._suspended_at: float | None = None

    def suspend(self) -> None:
        """Until `resume`, the process's time goes to other work."""
        self._suspended_at = time.process_time()

    def resume(self) -> None:
        if self._suspended_at is not None:
            self._since += time.process_time() - self._suspended_at
            self._suspended_at = None

    def is_due(self, operands: Sequence[BCDDFunction], work: int) -> bool:
        """`work` counts the nodes made so far. Measuring a BDD takes as long as making it, so it is rare."""
        if work < self._look_at:
            return False
        size = max(operand.node_count() for operand in operands)
        self._look_at = work + max(_NODES_BETWEEN_LOOKS, size)
        waited = (time.process_time() - self._since) / self._pause
        return size in _SIZES and (waited >= 1 or size > self._large * (1 if waited > 1 / 8 else 3))

    def improve(self, roots: Sequence[BCDDFunction], deadline: Deadline) -> None:
        deadline.report("improving the variable order")
        started, groupings = time.process_time(), list(zip(*self.keys, strict=True))
        seconds = max(started - self._since, self._pause)
        sifted = resolve("riata.encodings.bdd.sifting:sifted")
        order, before, after = sifted(self._manager, roots, groupings, seconds, deadline)
        # OxiDD moves every live node, those of the sets of all earlier steps too.
        cost = _SECONDS_PER_MOVED_NODE * self._manager.num_inner_nodes()
        if after * (1 + 2 * cost / seconds) < _GAIN * before:
            self._manager.set_var_order(order)
            self.has_improved = True
            self._large = max(_LARGE_NODES, 2 * after)
            self._pause = max(self._pause, time.process_time() - started)
        else:
            self._large, self._pause = max(_BACK_OFF * self._large, 2 * before), _BACK_OFF * self._pause
        self._since = time.process_time()
