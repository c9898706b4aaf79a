"""Composition in CUDA, a slice of the frontier at a time.

Every successor claims a slot of the hash table under a provisional number, its place in the slice. Where
keys are equal the least number wins, by an atomic minimum, so no thread waits for another. The winners
are then numbered in order, which gives each state the number that it gets on the CPU.
"""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from riata.kernels.atomics import atomic_min, compare_and_swap
from riata.kernels.compilation import Array
from riata.kernels.gpu import cuda, cuda_kernel, device_array, to_device
from riata.kernels.networks.hashing import copy_key, entry_number, hash_key, same_key, table_entry
from riata.kernels.networks.store import Batch, Store
from riata.kernels.networks.successors import list_successors
from riata.kernels.networks.tables import ERROR, Tables

_SLICE_STATES = 2**20
_TABLES = "int64[:, ::1], int64[::1], int32[:, ::1], int64[::1], int64[:, ::1], int32[::1], int32[::1]"
_KEYS, _LONGS, _INTS = "int64[:, ::1]", "int64[::1]", "int32[::1]"


@cuda_kernel(f"void({_TABLES}, {_KEYS}, int64, int64, {_LONGS}, {_KEYS}, {_INTS}, boolean)")
def _expand(
    leaders: Array,
    move_rows: Array,
    moves: Array,
    follower_rows: Array,
    followers: Array,
    replies: Array,
    choices: Array,
    states: Array,
    first: int,
    rows: int,
    starts: Array,
    keys: Array,
    actions: Array,
    counting: bool,
) -> None:
    """Write each state's degree to `starts`, or else its successors from its start."""
    tables = (leaders, move_rows, moves, follower_rows, followers, replies, choices)
    for row in range(cuda.grid(1), rows, cuda.gridsize(1)):
        start, end = (0, 0) if counting else (starts[row], starts[row + 1])
        degree = list_successors(tables, states[first + row], keys, actions, start, end)
        if counting:
            starts[row] = degree


@cuda_kernel(f"void({_LONGS}, {_KEYS}, int64, {_KEYS}, int64, {_INTS})")
def _claim(table: Array, states: Array, count: int, keys: Array, end: int, slots: Array) -> None:
    mask = len(table) - 1
    for key in range(cuda.grid(1), end, cuda.gridsize(1)):
        hashed = hash_key(keys, key)
        claim = table_entry(hashed, count + key)
        slot = ERROR if keys[key, 0] == ERROR else hashed & mask
        while slot != ERROR:
            entry = table[slot]
            if entry == 0:
                entry = compare_and_swap(table, slot, 0, claim)
            if entry == 0:
                break
            if entry >> 32 == hashed:
                number = entry_number(entry)
                if number < count and same_key(states, number, keys, key):
                    break
                if number >= count and same_key(keys, number - count, keys, key):
                    atomic_min(table, slot, claim)
                    break
            slot = (slot + 1) & mask
        slots[key] = slot


@cuda_kernel(f"void({_LONGS}, int64, int64, {_LONGS}, {_INTS}, {_LONGS})")
def _count_winners(table: Array, count: int, rows: int, starts: Array, slots: Array, winners: Array) -> None:
    for row in range(cuda.grid(1), rows, cuda.gridsize(1)):
        found = 0
        for key in range(starts[row], starts[row + 1]):
            if slots[key] != ERROR and entry_number(table[slots[key]]) == count + key:
                found += 1
        winners[row] = found


@cuda_kernel(f"void({_LONGS}, {_KEYS}, int64, int64, {_LONGS}, {_KEYS}, {_INTS}, {_LONGS})")
def _number_winners(
    table: Array,
    states: Array,
    count: int,
    rows: int,
    starts: Array,
    keys: Array,
    slots: Array,
    before: Array,
) -> None:
    """A final number is at most the winner's provisional one, so no loser can take it for its own."""
    for row in range(cuda.grid(1), rows, cuda.gridsize(1)):
        number = count + before[row]
        for key in range(starts[row], starts[row + 1]):
            slot = slots[key]
            if slot != ERROR and entry_number(table[slot]) == count + key:
                copy_key(keys, key, states, number)
                table[slot] = table_entry(table[slot] >> 32, number)
                number += 1


@cuda_kernel(f"void({_LONGS}, int64, {_INTS})")
def _slots_to_targets(table: Array, end: int, slots: Array) -> None:
    for key in range(cuda.grid(1), end, cuda.gridsize(1)):
        if slots[key] != ERROR:
            slots[key] = entry_number(table[slots[key]])


@cuda_kernel(f"void({_LONGS})")
def _clear(table: Array) -> None:
    for slot in range(cuda.grid(1), len(table), cuda.gridsize(1)):
        table[slot] = 0


@cuda_kernel(f"void({_LONGS}, {_KEYS}, int64)")
def _fill(table: Array, states: Array, count: int) -> None:
    mask = len(table) - 1
    for number in range(cuda.grid(1), count, cuda.gridsize(1)):
        hashed = hash_key(states, number)
        slot = hashed & mask
        while compare_and_swap(table, slot, 0, table_entry(hashed, number)) != 0:
            slot = (slot + 1) & mask


class _Explorer:
    def __init__(self, tables: Tables, store: Store) -> None:
        self.store = store
        self.tables = [to_device(array) for array in tables]
        self.table = self.states = device_array(0, np.int64)
        self.keys = device_array((1, store.words), np.int64)
        self.actions, self.slots = device_array(1, np.int32), device_array(1, np.int32)
        self.counts = device_array(_SLICE_STATES, np.int64)
        self._reserve(0)

    def _reserve(self, more: int) -> None:
        store = self.store
        store.reserve(more)
        if len(self.table) != store.slots:
            del self.table, self.states  # freed first, since both are filled again from the store
            self.table = device_array(store.slots, np.int64)
            self.states = device_array(store.states.shape, np.int64)
            self.states[: store.count].copy_to_device(store.states[: store.count])
            _clear.over(store.slots, self.table)
            _fill.over(store.count, self.table, self.states, store.count)
        if len(self.keys) < more:
            del self.keys, self.actions, self.slots
            self.keys = device_array((2 * more, store.words), np.int64)
            self.actions, self.slots = (device_array(2 * more, np.int32) for _ in range(2))

    def _expand(self, rows: int, starts: Array, counting: bool) -> None:
        frontier = self.states, self.store.expanded, rows
        _expand.over(rows, *self.tables, *frontier, starts, self.keys, self.actions, counting)

    def _running_sums(self, rows: int) -> Array:
        return np.concatenate([[0], self.counts[:rows].copy_to_host().cumsum()])

    def step(self) -> Batch:
        store = self.store
        rows = min(store.count - store.expanded, _SLICE_STATES)
        self._expand(rows, self.counts, counting=True)
        sums = self._running_sums(rows)
        most_keys = store.memory_bytes // (64 * (store.words + 4))
        rows = max(1, int(np.searchsorted(sums, most_keys, side="right")) - 1)
        end, degrees = int(sums[rows]), np.diff(sums[: rows + 1]).astype(np.int32)
        actions = targets = np.empty(0, np.int32)
        if end:
            self._reserve(end)
            self._enter(rows, end, to_device(sums[: rows + 1]))
            actions, targets = self.actions[:end].copy_to_host(), self.slots[:end].copy_to_host()
        store.expanded += rows
        return Batch(degrees, actions, targets)

    def _enter(self, rows: int, end: int, starts: Array) -> None:
        store, table, count = self.store, self.table, self.store.count
        self._expand(rows, starts, counting=False)
        _claim.over(end, table, self.states, count, self.keys, end, self.slots)
        _count_winners.over(rows, table, count, rows, starts, self.slots, self.counts)
        sums = self._running_sums(rows)
        before = to_device(sums)
        _number_winners.over(rows, table, self.states, count, rows, starts, self.keys, self.slots, before)
        _slots_to_targets.over(end, table, end, self.slots)
        if found := int(sums[-1]):
            fresh = slice(count, count + found)
            store.states[fresh] = self.states[fresh].copy_to_host()
            store.parents[fresh] = np.repeat(np.arange(store.expanded, store.expanded + rows), np.diff(sums))
            store.count += found


def explore(tables: Tables, store: Store) -> Generator[Batch, None, None]:
    """Expand the store's states in order, until none is left."""
    explorer = _Explorer(tables, store)
    while store.expanded < store.count:
        yield explorer.step()
