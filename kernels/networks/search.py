"""A breadth-first search of a composition, which can stop at a finding and go on later."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

import numpy as np

from riata.errors import GpuMemoryError, LimitReached
from riata.kernels.compilation import Array
from riata.kernels.devices import choose_device
from riata.kernels.networks import cpu
from riata.kernels.networks.store import Batch, Store
from riata.kernels.networks.tables import ERROR, MASK, SHIFT, WORD, Process, build_tables, pack_fields
from riata.options import Options
from riata.runtime.deadline import Deadline, in_force

_WIDE_FRONTIER = 2**17  # `auto` moves to a GPU when this many states wait
_KEPT_COPIES = 2  # kept transitions are copied once, when they are joined


class Search:
    """States are numbered by distance from the start, alike on every device and for any number of cores.

    `yields` has an entry for each action: true if it happens only where no other kind of action can.
    """

    def __init__(
        self, processes: Sequence[Process], yields: Array, options: Options, *, keep_transitions: bool
    ) -> None:
        self.fields = pack_fields(processes)
        self.tables = build_tables(processes, self.fields, yields, options.memory_bytes)
        self.store = Store(int(self.fields[-1, WORD]) + 1)
        self.store.other_bytes = sum(array.nbytes for array in self.tables)
        self.device = "cpu"
        self.transitions = 0
        """Those found so far, counting equal ones apart."""
        self.dead_ends: list[Array] = []
        """The states without transitions, in runs."""
        self.failing: int | None = None
        """The first state with a transition into the error state."""
        self._kept: list[Batch] | None = [] if keep_transitions else None
        self._recorded = 0
        self._lock = threading.Lock()

    @property
    def states(self) -> int:
        return self.store.count

    @property
    def complete(self) -> bool:
        return self._recorded == self.store.count

    def run(self, options: Options, deadline: Deadline, until: Callable[[], bool] = lambda: False) -> Search:
        """Go on until every state is expanded or `until()` is true. Raises `LimitReached` at a limit."""
        with self._lock, closing(self._batches(options.device)) as batches:
            # An interrupt may have lost the last batch of an earlier run. Expanding it again does no harm.
            self.store.memory_bytes, self.store.expanded = options.memory_bytes, self._recorded
            while not until() and not self.complete:
                try:
                    deadline.check()
                except LimitReached as limit:
                    raise LimitReached(f"{limit} after {self.states:,} states") from None
                self._record(next(batches))
                deadline.report(f"composing: {self.states:,} states")
        return self

    def _batches(self, requested: str) -> Generator[Batch, None, None]:
        store, self.device = self.store, "cpu"
        with closing(cpu.explore(self.tables, store)) as on_cpu:
            while choose_device(requested, large=store.count - store.expanded >= _WIDE_FRONTIER) == "cpu":
                yield next(on_cpu)
        from riata.kernels.networks import cuda

        self.device = "cuda"
        try:
            yield from cuda.explore(self.tables, store)
        except GpuMemoryError:
            if requested != "auto":
                raise
        self.device = "cpu"
        yield from cpu.explore(self.tables, store)

    def _record(self, batch: Batch) -> None:
        first = self._recorded
        if not batch.degrees.all():
            self.dead_ends.append(first + np.flatnonzero(batch.degrees == 0))
            self.store.other_bytes += self.dead_ends[-1].nbytes
        if self.failing is None and batch.targets.min(initial=0) == ERROR:
            self.failing = first + int(
                np.searchsorted(batch.degrees.cumsum(), batch.targets.argmin(), "right")
            )
        if self._kept is not None:
            self._kept.append(Batch(*(array.copy() for array in batch)))
            self.store.other_bytes += _KEPT_COPIES * sum(array.nbytes for array in batch)
        self.transitions, self._recorded = self.transitions + len(batch.targets), self.store.expanded

    def take_transitions(self) -> tuple[Array, Array, Array]:
        """Hand over the `indptr`, actions and targets of a complete search that kept them."""
        assert self._kept is not None and self.complete
        kept, self._kept = self._kept, None
        degrees, actions, targets = map(np.concatenate, zip(*kept, strict=True))
        return np.concatenate([[0], degrees.cumsum(dtype=np.int64)]), actions, targets

    def local_states(self, process: int, states: Array | None = None) -> Array:
        """Where one process is in each of `states`, or in all."""
        field = self.fields[process]
        words = self.store.states[: self.states, field[WORD]]
        return ((words if states is None else words[states]) >> field[SHIFT]) & field[MASK]

    def vectors(self, states: Array) -> Array:
        """The local state of every process (columns) in each of `states` (rows)."""
        words = self.store.states[states][:, self.fields[:, WORD]]
        return (words >> self.fields[:, SHIFT]) & self.fields[:, MASK]

    def path_to(self, state: int) -> list[int]:
        """The states of a shortest path from the start."""
        path = [state]
        while path[-1]:
            path.append(int(self.store.parents[path[-1]]))
        return path[::-1]

    def action_between(self, source: int, target: int) -> int:
        """An action that leads from one state to another, or to `ERROR`. It polls, as traces can be long."""
        in_force().check()
        actions, keys = cpu.successors(self.tables, self.store.states[source])
        matches = keys[:, 0] == ERROR if target == ERROR else (keys == self.store.states[target]).all(axis=1)
        return int(actions[matches.argmax()])
