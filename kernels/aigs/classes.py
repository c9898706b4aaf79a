"""Classes of nodes that no simulated step has told apart, up to negation. They only ever split."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import int64

from riata.kernels.aigs.layout import Circuit
from riata.kernels.aigs.walks import AGE, EFFORT, STARTED, TICK, advance, column_words, ticks_within
from riata.kernels.compilation import Array, compiled, inlined, subroutine
from riata.kernels.pointers import pointers

MEMBERS, SPLITS, WORK = range(3)
"""Places in `Classes.counters`. A unit of work is to simulate one node for one step."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
ENDLESS = 2**62
_SHORT_RUN, _LEAST_STEPS, _MOST_STEPS = 16, 16, 2048


class Classes(NamedTuple):
    counters: Array
    leaders: Array
    """By node: the first node of its class."""
    phases: Array
    """By node: -1 if it is true in one step of reference, else 0."""
    members: Array
    """In order: all nodes that have an earlier leader, and some that no longer do."""
    table: Array
    """By hash, for one split: its number, a node that left its class, and the leader that it left."""
    mask: int

    @classmethod
    def of(cls, nodes: int, candidates: int) -> Classes:
        """The first `candidates` nodes are in one class."""
        leaders, slots = np.arange(nodes, dtype=np.int32), 2 << candidates.bit_length()
        leaders[:candidates] = 0
        members, table = np.arange(1, candidates, dtype=np.int32), np.zeros(3 * slots, np.int32)
        counters = np.array([len(members), 0, 0], np.int64)
        return cls(counters, leaders, np.zeros(nodes, np.int8), members, table, slots - 1)

    def representatives(self) -> Array:
        """By node: the literal of its leader that it equals."""
        return 2 * self.leaders + ((self.phases ^ self.phases[self.leaders]) & 1)


def simulated(circuit: Circuit, candidates: int, effort: int) -> tuple[Classes, Array]:
    """The classes after short runs from reset and a long one, and its column. `circuit.bad` is false."""
    nodes = 1 + circuit.inputs + len(circuit.next) + len(circuit.gates)
    classes, column = Classes.of(nodes, candidates), np.zeros(column_words(circuit), np.int64)
    steps = min(max(_LEAST_STEPS, ticks_within(circuit, effort)), _MOST_STEPS)
    walk(circuit, classes, column, _SHORT_RUN, steps // 3, steps)
    walk(circuit, classes, column, ENDLESS, steps, steps)
    return classes, column


@compiled(allocates=False)
def walk(circuit: Circuit, classes: Classes, column: Array, length: int, steps: int, patience: int) -> None:
    """Split by runs of that length, for so many steps or until `patience` in a row have split nothing."""
    idle, effort = 0, column[EFFORT]
    for _ in range(steps):
        advance(circuit, column, int64(1), int64(0), length, column[TICK] + 1)
        for node in range(len(classes.phases) if column[TICK] == 1 else 0):
            classes.phases[node] = -(column[node] & 1)
        lanes = int64(-1) if column[AGE] == 1 else column[STARTED]
        idle = 0 if split(pointers(classes), pointers(column), lanes) else idle + 1
        if idle == patience:
            break
    classes.counters[WORK] += column[EFFORT] - effort


@subroutine
def split(c: Classes, values: Array, lanes: int) -> bool:
    """Part the nodes that differ in these lanes. Returns whether any did."""
    kept, number = 0, c.counters[SPLITS] + 1
    for place in range(c.counters[MEMBERS]):
        node = c.members[place]
        leader, word = c.leaders[node], _normal(c, values, node, lanes)
        if word != _normal(c, values, leader, lanes):
            c.counters[SPLITS] = number
            slot = int64((np.uint64(word ^ word >> 32) + np.uint64(leader)) * _MULTIPLIER >> np.uint64(32))
            while True:
                entry = 3 * (slot & c.mask)
                if c.table[entry] != number:
                    c.table[entry], c.table[entry + 1], c.table[entry + 2] = number, node, leader
                if c.table[entry + 2] == leader and _normal(c, values, c.table[entry + 1], lanes) == word:
                    break
                slot += 1
            c.leaders[node] = c.table[entry + 1]
        c.members[kept] = node
        kept += c.leaders[node] != node
    c.counters[MEMBERS] = kept
    return bool(c.counters[SPLITS] == number)


@inlined
def _normal(c: Classes, values: Array, node: int, lanes: int) -> int:
    return int((values[node] ^ c.phases[node]) & lanes)
