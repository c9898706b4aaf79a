"""The search of a parallel composition, whose states are vectors of local states."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.networks.successors import expand_composition
from riata.kernels.networks.tables import MASK, SHIFT, WORD, Process, build_tables, pack_fields
from riata.kernels.spaces.paths import moves_along
from riata.kernels.spaces.search import Search
from riata.kernels.spaces.successors import ERROR, Successors
from riata.options import Options


class Composition(Search):
    """`yields` has an entry for each action: true if it happens only where no other kind of action can."""

    def __init__(
        self, processes: Sequence[Process], yields: Array, options: Options, *, keep_transitions: bool
    ) -> None:
        self.fields = pack_fields(processes)
        tables = build_tables(processes, self.fields, yields, options.memory_bytes)
        start = np.zeros((1, int(self.fields[-1, WORD]) + 1), np.int64)
        super().__init__(Successors(expand_composition, tables), start, keep_transitions=keep_transitions)

    def local_states(self, process: int, states: Array) -> Array:
        """Where one process is in each of `states`."""
        return self.field_of(process, self.keys_of(states))

    def field_of(self, process: int, keys: Array) -> Array:
        field = self.fields[process]
        return (keys[:, field[WORD]] >> field[SHIFT]) & field[MASK]

    def vectors(self, states: Array) -> Array:
        """The local state of every process (columns) in each of `states` (rows)."""
        return self.unpacked(self.keys_of(states))

    def unpacked(self, keys: Array) -> Array:
        return (keys[:, self.fields[:, WORD]] >> self.fields[:, SHIFT]) & self.fields[:, MASK]

    def actions_along(
        self, path: Sequence[int], marks: Array | None = None, marks_of: Array | None = None
    ) -> list[int]:
        """Actions that lead from each state to the next, which may be `ERROR`, and have these marks."""
        keys = self.keys_of(np.maximum(path, 0))
        keys[np.equal(path, ERROR)] = ERROR
        return list(moves_along(self.successors, keys, self.store.memory_bytes, marks, marks_of)[0].tolist())
