"""Exploration in CUDA, a slice of the frontier at a time. The host reads only counters and dead ends.

Every successor claims a slot of the hash table under a provisional number, its place in the slice. Where
keys are equal the least number wins, by an atomic minimum, so no thread waits for another. The winners
are then numbered in order, which gives each state the number that it gets on the CPU.
"""

from __future__ import annotations

import functools
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from riata.kernels.atomics import atomic_add, atomic_min, compare_and_swap
from riata.kernels.compilation import Array, inlined
from riata.kernels.gpu import SIMULATED, THREADS_PER_BLOCK, Kernel, cuda
from riata.kernels.graphs.cuda import Gpu
from riata.kernels.graphs.steps import NONE, Int32s, Int64Rows, Int64s, Step, step, wide
from riata.kernels.signatures import annotated_types
from riata.kernels.spaces.hashing import copy_key, entry_number, hash_key, same_key, table_entry
from riata.kernels.spaces.store import NO_PARENT, Batch, Store, Transitions
from riata.kernels.spaces.successors import ERROR, Room, Successors

MACHINE = Gpu
_SLICE_STATES = 2**22
_MOST_THREADS = 2 if SIMULATED else 2**18
_SHARING_THREADS = min(THREADS_PER_BLOCK, 32)
"""In a block, where a thread takes many states. Small blocks spread the few threads over the processors."""
_DEAD_ENDS, _FAILING = range(2)


class Slice(NamedTuple):
    """The states from `first` on are being expanded, and so many were `known` before."""

    table: Int64s
    states: Int64Rows
    keys: Int64Rows
    starts: Int64s
    """Row pointers from the expanded states to the keys."""
    slots: Int32s
    first: int
    known: int


@functools.cache
def listing_kernel(expand: Step, tables: Any, block: int) -> Kernel:
    def kernel(tables: Any, states: Int64Rows, first: int, rows: int, room: Room, scratch: Int64Rows) -> None:
        thread, threads = cuda.grid(1), scratch.shape[1]
        if thread < threads:  # a column each, so that a warp's accesses lie side by side
            for row in range(thread * block, rows, threads * block):
                expand(tables, states, first + row, min(block, rows - row), room, row, scratch[:, thread])

    kernel.__name__ = kernel.__qualname__ = f"{expand.__name__}_kernel"
    kernel.__annotations__["tables"] = tables
    return Kernel(kernel, numba.void(*annotated_types(kernel)))


@step
def _claim(key: int, work: Slice) -> None:
    table, states, keys, _, slots, _, count = work
    hashed, mask = hash_key(keys, key), len(table) - 1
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


@inlined
def _wins(key: int, work: Slice) -> bool:
    return work.slots[key] != ERROR and entry_number(work.table[work.slots[key]]) == work.known + key


@step
def _count_winners(row: int, work: Slice, winners: Int64s, degrees: Int32s, findings: Int64s) -> None:
    found, start, end = 0, work.starts[row], work.starts[row + 1]
    for key in range(start, end):
        found += 1 if _wins(key, work) else 0
        if work.slots[key] == ERROR and work.first + row < findings[_FAILING]:
            atomic_min(findings, _FAILING, work.first + row)
    if start == end:
        atomic_add(findings, _DEAD_ENDS, 1)
    winners[row + 1], degrees[row] = found, end - start


@step
def _number_winners(row: int, work: Slice, winners: Int64s, parents: Int32s) -> None:
    """A final number is at most the winner's provisional one, so no loser can take it for its own."""
    number = work.known + winners[row]
    for key in range(work.starts[row], work.starts[row + 1] if winners[row + 1] > winners[row] else 0):
        if _wins(key, work):
            copy_key(work.keys, key, work.states, number)
            work.table[work.slots[key]] = table_entry(work.table[work.slots[key]] >> 32, number)
            parents[number] = work.first + row
            number += 1


@step
def _slot_to_target(key: int, table: Int64s, slots: Int32s) -> None:
    if slots[key] != ERROR:
        slots[key] = entry_number(table[slots[key]])


@step
def _list_dead_end(row: int, first: int, degrees: Int32s, findings: Int64s, dead_ends: Int64s) -> None:
    if degrees[row] == 0:
        dead_ends[atomic_add(findings, _DEAD_ENDS, -1) - 1] = first + row


@step
def _enter(number: int, table: Int64s, states: Int64Rows) -> None:
    hashed, mask = hash_key(states, number), len(table) - 1
    slot = hashed & mask
    while compare_and_swap(table, slot, 0, table_entry(hashed, number)) != 0:
        slot = (slot + 1) & mask


@step
def _copy_state(number: int, states: Int64Rows, larger: Int64Rows) -> None:
    copy_key(states, number, larger, number)


@step
def _copy_number(item: int, source: Int32s, start: int, target: Int32s) -> None:
    target[start + item] = source[item]


@step
def _rewind(row: int, starts: Int64s, cursors: Int64s) -> None:
    cursors[row] = starts[row]


@step
def _gather(item: int, states: Int64Rows, numbers: Int64s, keys: Int64Rows) -> None:
    copy_key(states, numbers[item], keys, item)


@step
def _retrace(_: int, state: int, parents: Int32s, path: Int64s) -> None:
    """Write the path's length and then, as far as there is room, the path from its end."""
    length = 0
    while state != NO_PARENT:
        length += 1
        if length < len(path):
            path[length] = state
        state = wide(parents[state])
    path[0] = length


class _Explorer:
    def __init__(self, successors: Successors, store: Store, machine: Gpu) -> None:
        self.successors, self.store, self.machine = successors, store, machine
        self.tables = machine.upload_all(successors.tables)
        self.table = machine.empty(0, np.int64)
        self.keys = machine.empty((0, store.words), np.int64)
        self.labels = self.slots = machine.empty(0, np.int32)
        self.scratch = machine.empty((successors.scratch, 0), np.int64)

    def _reserve(self, more: int) -> None:
        """If the GPU fills up, the store is still whole."""
        store, machine = self.store, self.machine
        slots, capacity = store.size_for(more)
        if slots > store.slots or len(store.parents) < capacity:
            self.table = machine.empty(0, np.int64)  # freed before the arrays grow
            states, parents = (
                machine.empty((capacity, store.words), np.int64),
                machine.empty(capacity, np.int32),
            )
            machine.run(_copy_state, store.count, store.states, states)
            machine.run(_copy_number, store.count, store.parents, 0, parents)
            store.states, store.parents, store.slots = states, parents, slots
        if len(self.table) != slots:
            self.table = machine.full(slots, 0, np.int64)
            machine.run(_enter, store.count, self.table, store.states)
        if len(self.keys) < more:
            del self.keys, self.labels, self.slots
            self.keys = machine.empty((room := more + more // 2, store.words), np.int64)
            self.labels, self.slots = machine.empty(room, np.int32), machine.empty(room, np.int32)

    def _list(self, rows: int, cursors: Array, limits: Array) -> None:
        store, (expand, tables, block, words) = self.store, self.successors
        affordable = max(1, store.memory_bytes // 4 // max(1, 8 * words))
        threads = min(-(-rows // block), _MOST_THREADS, affordable)
        if self.scratch.shape[1] < threads:
            del self.scratch
            self.scratch = self.machine.empty((words, min(2 * threads, _MOST_THREADS, affordable)), np.int64)
        room = Room(cursors, limits, self.keys, self.labels, store.memory_bytes // (8 * store.words))
        size = THREADS_PER_BLOCK if block == 1 else _SHARING_THREADS
        self.machine.deadline.check()
        listing_kernel(expand, tables.__class__, block).launch(
            -(-threads // size), size, self.tables, store.states, store.expanded, rows, room, self.scratch
        )

    def step(self) -> Batch:
        store, machine = self.store, self.machine
        rows = min(store.count - store.expanded, _SLICE_STATES)
        starts, cursors = machine.full(rows + 1, 0, np.int64), machine.full(rows, 0, np.int64)
        self._list(rows, starts[1:], cursors)
        end, most_keys = machine.accumulate(starts), store.memory_bytes // (64 * (store.words + 4))
        while end > most_keys and rows > 1:
            rows = max(1, rows * most_keys // (2 * end))
            end = machine.read(starts, rows)
        self._reserve(end)
        machine.run(_rewind, rows, starts, cursors)
        self._list(rows, cursors, starts[1:])
        work = Slice(self.table, store.states, self.keys, starts, self.slots, store.expanded, store.count)
        winners, degrees = machine.full(rows + 1, 0, np.int64), machine.empty(rows, np.int32)
        findings = machine.upload(np.array([0, NONE], np.int64))
        machine.run(_claim, end, work)
        machine.run(_count_winners, rows, work, winners, degrees, findings)
        found = machine.accumulate(winners)
        machine.run(_number_winners, rows, work, winners, store.parents)
        machine.run(_slot_to_target, end, self.table, self.slots)
        dead, failing = machine.download(findings).tolist()
        dead_ends = np.empty(0, np.int64)
        if dead:
            machine.run(_list_dead_end, rows, store.expanded, degrees, findings, cursors)
            dead_ends = np.sort(machine.download(cursors[:dead]))
        store.count, store.expanded = store.count + found, store.expanded + rows
        transitions = Transitions(degrees, self.labels[:end], self.slots[:end])
        return Batch(transitions, dead_ends, None if failing == NONE else failing)


def explore(successors: Successors, store: Store, machine: Gpu) -> Generator[Batch, None, None]:
    """Expand the store's states in order, until none is left."""
    explorer = _Explorer(successors, store, machine)
    while store.expanded < store.count:
        yield explorer.step()


def joined(machine: Gpu, parts: Sequence[Array]) -> Array:
    whole, start = machine.empty(sum(map(len, parts)), np.int32), 0
    for part in parts:
        machine.run(_copy_number, len(part), part, start, whole)
        start += len(part)
    return whole


def keys_of(machine: Gpu, store: Store, states: Array) -> Array:
    keys = machine.empty((len(states), store.words), np.int64)
    machine.run(_gather, len(states), store.states, machine.upload(states), keys)
    return machine.download(keys)


def path_to(machine: Gpu, store: Store, state: int) -> list[int]:
    machine.run(_retrace, 1, state, store.parents, length := machine.empty(1, np.int64))
    path = machine.empty(1 + machine.read(length, 0), np.int64)
    machine.run(_retrace, 1, state, store.parents, path)
    return list(machine.download(path)[:0:-1].tolist())
