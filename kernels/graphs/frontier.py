"""Level-by-level traversal, which serves breadth-first search, trimming and the product's exploration.

Every item ever pushed stays in one queue, of which `queue[HEAD:END]` is the current level. Items of a
level are expanded in parallel, and one thread then closes the level. A traversal stops only between
levels, so what it has found does not depend on the order in which threads ran.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from riata.kernels.atomics import atomic_add, prefetch
from riata.kernels.compilation import inlined, subroutine
from riata.kernels.graphs.steps import LOW_HALF, NONE, Int32s, Int64s, Step, compiled_around

HEAD, END, TAIL, LEVEL, FOUND, RUNNING, MOST_ITEMS, MOST_LEVELS = range(8)
FRESH_COUNTERS = (0, 0, 0, -1, NONE, 1, NONE, NONE)

_ITEMS_PER_CALL = 2**18


class Frontier(NamedTuple):
    queue: Int64s
    counters: Int64s
    level_ends: Int32s
    """Where each level ends in the queue, for as many levels as there is room."""
    buffer: Int64s
    """A CPU thread's count of pushed items, then the items. It is empty on a GPU."""


class Traversal(NamedTuple):
    """An item's low half is a vertex of `context.graph`."""

    expand: Step
    """`(item, lane, lanes, level, frontier, context)`: follow every `lanes`-th edge, starting at `lane`."""
    foresee: Step
    """`(item, context)`: prefetch what `expand` will touch at the ends of the edges."""


@inlined
def append(frontier: Frontier, item: int) -> None:
    """Add an item from any thread. A tail past the queue's end tells of an overflow."""
    position = atomic_add(frontier.counters, TAIL, 1)
    if position < len(frontier.queue):
        frontier.queue[position] = item


@subroutine
def _flush(queue: Int64s, counters: Int64s, buffer: Int64s) -> None:
    start = atomic_add(counters, TAIL, buffer[0])
    for offset in range(min(buffer[0], len(queue) - start)):
        queue[start + offset] = buffer[offset + 1]
    buffer[0] = 0


@inlined
def push(frontier: Frontier, item: int) -> None:
    """Add an item from `expand`. CPU threads would fight over the tail, so each gathers a batch."""
    buffer = frontier.buffer
    if len(buffer) == 0:
        append(frontier, item)
        return
    buffer[0] += 1
    buffer[buffer[0]] = item
    if buffer[0] == len(buffer) - 1:
        _flush(frontier.queue, frontier.counters, buffer)


@inlined
def close_level(frontier: Frontier) -> None:
    counters = frontier.counters
    head, tail, level = counters[END], counters[TAIL], counters[LEVEL] + 1
    counters[HEAD], counters[END], counters[LEVEL] = head, tail, level
    if level < len(frontier.level_ends):
        frontier.level_ends[level] = min(tail, len(frontier.queue))
    within_limits = tail <= min(len(frontier.queue), counters[MOST_ITEMS]) and level < counters[MOST_LEVELS]
    counters[RUNNING] = 1 if head < tail and within_limits and counters[FOUND] == NONE else 0


@functools.cache
def cpu_advance(traversal: Traversal) -> Any:
    """The CPU's loop over a traversal.

    It expands `queue[start:stop]`. If `narrow` is not zero, the caller is the only thread: it then closes
    the level, and goes on for a while through levels of fewer than `narrow` items.
    """
    expand, foresee = traversal

    def advance(start: int, stop: int, narrow: int, frontier: Frontier, context: Any) -> None:
        queue, counters = frontier.queue, frontier.counters
        indptr, indices = context.graph
        last = counters[END] + _ITEMS_PER_CALL
        while True:
            level = counters[LEVEL]
            for position in range(start, stop):
                if position + 24 < stop:
                    prefetch(indptr, queue[position + 24] & LOW_HALF)
                    prefetch(indices, indptr[queue[position + 16] & LOW_HALF])
                    foresee(queue[position + 8], context)
                expand(queue[position], 0, 1, level, frontier, context)
            _flush(queue, counters, frontier.buffer)
            if not narrow:
                return
            close_level(frontier)
            start, stop = counters[HEAD], counters[END]
            if not counters[RUNNING] or stop - start >= narrow or start > last:
                return

    return compiled_around(advance, expand)
