"""Clauses for an and-inverter graph, with no variable for a gate that one other gate can absorb.

Each gate has a cover of cubes for either value. A gate with one reader is multiplied into that reader's
covers when this adds no clauses (Jackson and Sheridan 2004), which finds multiplexers, XORs and wide ANDs.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import int64

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.pointers import pointers

END = -1
"""Follows each cube."""
_LARGEST = 160
"""Entries in the two covers of a gate that is absorbed, or in one product of covers."""


class Definitions(NamedTuple):
    """The constant, inputs and latches keep their numbers as variables. A gate follows its operands."""

    variable_of: Array
    """By node; -1 for a gate that was absorbed."""
    starts: Array
    """By literal: where the cubes that imply it start. They end where those of the next literal start."""
    cubes: Array
    operand_starts: Array
    """By variable."""
    operands: Array
    """The variables in its cubes, each once."""

    @property
    def variables(self) -> int:
        return len(self.operand_starts) - 1

    def literals(self, of_nodes: Array) -> Array:
        return 2 * self.variable_of[of_nodes >> 1] + (of_nodes & 1)


def definitions(first_gate: int, gates: Array, roots: Array) -> Definitions:
    """The nodes of the literals in `roots` are sure to get a variable."""
    nodes = first_gate + len(gates)
    readers = np.bincount(gates.ravel() >> 1, minlength=nodes)
    readers[:first_gate] = readers[roots >> 1] = 2
    spans, is_kept = np.zeros((2 * nodes, 3), np.int64), np.ones(nodes, np.bool_)
    covers, room = np.empty(0, np.int32), 16 * nodes + 8 * _LARGEST
    while not _cover(first_gate, np.ascontiguousarray(gates, np.int32), readers, is_kept, spans, covers):
        covers, room = np.empty(room, np.int32), 4 * room
    kept = np.flatnonzero(is_kept)
    variable_of = np.full(nodes, -1, np.int32)
    variable_of[kept] = np.arange(len(kept))
    begins, ends, _ = spans.reshape(nodes, 2, 3)[kept].reshape(-1, 3).T
    starts = np.concatenate([[0], np.cumsum(ends - begins)])
    cubes = covers[np.repeat(begins - starts[:-1], ends - begins) + np.arange(starts[-1])]
    is_literal = cubes != END
    cubes[is_literal] = 2 * variable_of[cubes[is_literal] >> 1] + (cubes[is_literal] & 1)
    owners = np.repeat(np.arange(len(kept)), np.diff(starts[::2]))
    pairs = np.sort(owners[is_literal] << 32 | cubes[is_literal] >> 1)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    operand_starts = np.searchsorted(pairs >> 32, np.arange(len(kept) + 1)).astype(np.int32)
    return Definitions(variable_of, starts, cubes, operand_starts, pairs.astype(np.int32))


@compiled(allocates=False)
def _cover(first_gate: int, gates: Array, readers: Array, is_kept: Array, spans: Array, room: Array) -> bool:
    """Fill in each literal's start, end and number of cubes. False if there is too little room."""
    covers, top = pointers(room), 0
    for node in range(first_gate, len(readers)):
        if top + 8 * _LARGEST > len(room):
            return False
        left, right = int64(gates[node - first_gate, 0]), int64(gates[node - first_gate, 1])
        best, least = 0, 1 << 30
        for choice in range(4):
            cost, product, length = 0, 1, 0
            for side in range(2):
                operand = right if side else left
                on, off = spans[operand, 2], spans[operand ^ 1, 2]
                size = spans[operand | 1, 1] - spans[operand & ~1, 0]
                if choice >> side & 1:
                    cost += off if readers[operand >> 1] == 1 and size <= _LARGEST else 1 << 30
                    length = length * on + product * (spans[operand, 1] - spans[operand, 0])
                    product *= on
                else:
                    cost += on + off + 2
                    length += 2 * product
            if cost + product < least and length <= _LARGEST:
                best, least = choice, cost + product
        is_kept[left >> 1], is_kept[right >> 1] = not best & 1, not best & 2
        for place, literal in enumerate((left, left ^ 1, right, right ^ 1)):
            covers[top + 2 * place], covers[top + 2 * place + 1] = literal, END
        a, b = (spans[left, 0], spans[left, 1]) if best & 1 else (top, top + 2)
        c, d = (spans[left ^ 1, 0], spans[left ^ 1, 1]) if best & 1 else (top + 2, top + 4)
        e, f = (spans[right, 0], spans[right, 1]) if best & 2 else (top + 4, top + 6)
        g, h = (spans[right ^ 1, 0], spans[right ^ 1, 1]) if best & 2 else (top + 6, top + 8)
        start = top + 8
        middle = top = _multiply(covers, a, b, e, f, start)
        for place in range(d - c + h - g):
            covers[top] = covers[c + place if place < d - c else g + place - (d - c)]
            top += 1
        for literal, begin, end in ((2 * node, start, middle), (2 * node + 1, middle, top)):
            spans[literal, 0], spans[literal, 1], spans[literal, 2] = begin, end, 0
            for place in range(begin, end):
                spans[literal, 2] += covers[place] == END
    return True


@subroutine
def _multiply(covers: Array, left: int, left_end: int, right: int, right_end: int, top: int) -> int:
    """Write the product of two covers at `top`, less its contradictory cubes, and return its end."""
    while left < left_end:
        size = 0
        while covers[left + size] != END:
            size += 1
        place = right
        while place < right_end:
            for k in range(size):
                covers[top + k] = covers[left + k]
            end, clashes = top + size, False
            while covers[place] != END:
                is_new = True
                for k in range(size):
                    is_new &= covers[left + k] != covers[place]
                    clashes |= covers[left + k] == covers[place] ^ 1
                covers[end] = covers[place]
                end, place = end + is_new, place + 1
            covers[end], place = END, place + 1
            top = top if clashes else end + 1
        left += size + 1
    return top
