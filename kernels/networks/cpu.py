"""Composition on the CPU's cores.

Worker threads list the successors of slices of the frontier, while the calling thread enters the slices
into the hash table in order. States therefore get the numbers that one thread would give them. Keys are
gathered before they are probed, so that their slots can be fetched ahead.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from riata.kernels.atomics import prefetch
from riata.kernels.compilation import Array, compiled
from riata.kernels.devices import cpu_threads
from riata.kernels.networks.hashing import copy_key, entry_number, hash_key, same_key, table_entry
from riata.kernels.networks.store import Batch, Store
from riata.kernels.networks.successors import list_successors
from riata.kernels.networks.tables import ERROR, Tables
from riata.runtime.cores import HelperThreads

_LOOK_AHEAD = 32
_GATHERED_STATES = 128
_LEAST_ROOM = 2**8
_ROOM_WORDS = 2**17
_MOST_WORKERS = 4  # the one thread that inserts cannot keep up with more


class _Buffer(NamedTuple):
    degrees: Array
    keys: Array
    actions: Array
    targets: Array
    """Holds each key's hash until the key is inserted."""

    @classmethod
    def of(cls, room: int, words: int) -> _Buffer:
        keys = np.empty((room, words), np.int64)
        return cls(np.empty(room, np.int32), keys, np.empty(room, np.int32), np.empty(room, np.int32))


@compiled(allocates=False)
def _expand(
    tables: Any, states: Array, first: int, last: int, buffer: Any, row: int, start: int
) -> tuple[int, int]:
    """Append states' successors at `row` of the degrees and `start` of the keys. Returns both, advanced."""
    degrees, keys, actions, hashes = buffer
    end = start
    for state in range(first, min(last, first + len(degrees) - row)):
        degree = list_successors(tables, states[state], keys, actions, end, len(keys))
        if end + degree > len(keys):
            break
        degrees[row] = degree
        row, end = row + 1, end + degree
    for key in range(start, end):
        hashes[uint64(key)] = hash_key(keys, key)
    return row, end


@compiled(allocates=False)
def _insert(known: Any, count: int, buffer: Any, source: int, row: int, start: int, end: int) -> int:
    """Number a stretch of keys, the first of which come from `source` at `row`. Returns the new count."""
    table, states, parents = known
    degrees, keys, _, targets = buffer
    mask, row_end = len(table) - 1, start
    for key in range(start, end):
        if key + _LOOK_AHEAD < end:
            prefetch(table, targets[uint64(key + _LOOK_AHEAD)] & mask)
        if keys[uint64(key), 0] == ERROR:
            targets[uint64(key)] = ERROR
            continue
        hashed = int(targets[uint64(key)])
        slot = hashed & mask
        entry = table[uint64(slot)]
        while entry and not (entry >> 32 == hashed and same_key(states, entry_number(entry), keys, key)):
            slot = (slot + 1) & mask
            entry = table[uint64(slot)]
        if not entry:
            while row_end <= key:
                row_end, row, source = row_end + degrees[row], row + 1, source + 1
            entry = table[uint64(slot)] = table_entry(hashed, count)
            parents[count] = source - 1
            copy_key(keys, key, states, count)
            count += 1
        targets[uint64(key)] = entry_number(entry)
    return count


@compiled(allocates=False)
def _advance(tables: Any, known: Any, count: int, first: int, buffer: Any) -> Any:
    """Expand and insert by turns until the buffer is full, however narrow the frontier."""
    row = end = count - count  # a literal 0 would have the callees compiled a second time for it
    while True:
        source = first + row
        last = min(count, source + _GATHERED_STATES)
        next_row, next_end = _expand(tables, known[1], source, last, buffer, row, end)
        if next_row == row:
            return count, row, end
        count = _insert(known, count, buffer, source, row, end, next_end)
        row, end = next_row, next_end


@compiled(allocates=False)
def _fill(table: Array, states: Array, count: int) -> None:
    mask = len(table) - 1
    for number in range(count):
        if number + _LOOK_AHEAD < count:
            prefetch(table, hash_key(states, number + _LOOK_AHEAD) & mask)
        hashed = hash_key(states, number)
        slot = hashed & mask
        while table[slot] != 0:
            slot = (slot + 1) & mask
        table[slot] = table_entry(hashed, number)


class _Explorer:
    def __init__(self, tables: Tables, store: Store) -> None:
        self.tables, self.store = tables, store
        self.table = np.zeros(0, np.int64)
        self.least_room = _LEAST_ROOM
        self.degree = 1.0

    @property
    def room(self) -> int:
        """The keys in a buffer: few for a small model, whose hash table then stays small."""
        return max(self.least_room, min(self.store.count, _ROOM_WORDS // self.store.words))

    @property
    def slice_states(self) -> int:
        return max(1, int(0.75 * self.room / self.degree))

    def known(self, more: int) -> tuple[Array, Array, Array]:
        store = self.store
        if store.count + more >= len(store.parents):
            self.table = np.zeros(0, np.int64)  # freed before the arrays grow
        store.reserve(more)
        if len(self.table) != store.slots:
            self.table = np.zeros(store.slots, np.int64)
            _fill(self.table, store.states, store.count)
        return self.table, store.states, store.parents

    def alone(self) -> Batch:
        store, room = self.store, self.room
        known, buffer = self.known(room), _Buffer.of(room, store.words)
        store.count, rows, end = _advance(self.tables, known, store.count, store.expanded, buffer)
        if not rows:
            self.least_room = 2 * room  # one state has more successors than the buffer holds
        return self._finish(buffer, rows, end)

    def expand(self, states: Array, first: int, last: int, room: int) -> tuple[_Buffer, int, int]:
        buffer = _Buffer.of(room, states.shape[1])
        return buffer, *_expand(self.tables, states, first, last, buffer, 0, 0)

    def insert(self, buffer: _Buffer, rows: int, end: int) -> Batch:
        store, known = self.store, self.known(end)
        store.count = _insert(known, store.count, buffer, store.expanded, 0, 0, end)
        return self._finish(buffer, rows, end)

    def _finish(self, buffer: _Buffer, rows: int, end: int) -> Batch:
        self.store.expanded += rows
        self.degree = max(1.0, end / rows) if rows else len(buffer.keys)
        return Batch(buffer.degrees[:rows], buffer.actions[:end], buffer.targets[:end])


def explore(tables: Tables, store: Store) -> Generator[Batch, None, None]:
    """Expand the store's states in order, until none is left."""
    explorer = _Explorer(tables, store)
    workers = min(cpu_threads() - 1, _MOST_WORKERS)
    pending: deque[tuple[int, Future[tuple[_Buffer, int, int]]]] = deque()
    with HelperThreads(max(1, workers)) as pool:
        while store.expanded < store.count:
            first, size = pending[-1][0] if pending else store.expanded, explorer.slice_states
            while len(pending) < 3 * workers and size > _GATHERED_STATES and first + size <= store.count:
                work = pool.submit(explorer.expand, store.states, first, first + size, explorer.room)
                first += size
                pending.append((first, work))
            if not pending:
                yield explorer.alone()
                continue
            last, work = pending.popleft()
            yield explorer.insert(*work.result())
            if store.expanded < last:  # the slice overflowed its buffer, so later ones leave a gap
                pending.clear()


def successors(tables: Tables, state: Array) -> tuple[Array, Array]:
    """The actions and the keys of the transitions of one packed state."""
    room, states = _LEAST_ROOM, state.reshape(1, -1)
    while True:
        buffer = _Buffer.of(room, len(state))
        rows, end = _expand(tables, states, 0, 1, buffer, 0, 0)
        if rows:
            return buffer.actions[:end], buffer.keys[:end]
        room *= 4
