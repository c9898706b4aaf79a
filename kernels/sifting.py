"""Sifting (Rudell 1993) on a copy of some BDDs with complement edges, to find a better variable order.

Each block of neighbouring variables in turn is moved through the order by swaps, and left where the
diagram was smallest. An edge is twice a node's number, plus one if it is complemented. Node 0 is the
terminal, and a node's `HIGH` edge is never complemented.
"""

from __future__ import annotations

from riata.kernels.compilation import Array, compiled, subroutine

VARIABLE, LOW, HIGH, REFERENCES, NEXT = range(5)
"""The columns of a node. `NEXT` links the nodes of one variable, or the free ones, and 0 ends a list."""
FREE, SIZE, WORK = range(3)
"""The counters: the first free node, the live nodes, and the nodes that swaps have visited."""
_GROWTH = 1.2
"""A block turns back once the diagram has grown by this factor."""


@compiled(allocates=False)
def link(nodes: Array, size: int, firsts: Array, counters: Array) -> None:
    """Make the lists, and count the references, of a table whose first `size` rows are nodes."""
    for node in range(size, len(nodes) - 1):
        nodes[node, NEXT] = node + 1
    for node in range(size - 1, 0, -1):
        nodes[node, NEXT], firsts[nodes[node, VARIABLE]] = firsts[nodes[node, VARIABLE]], node
        nodes[nodes[node, LOW] >> 1, REFERENCES] += 1
        nodes[nodes[node, HIGH] >> 1, REFERENCES] += 1
    counters[FREE], counters[SIZE] = size, size


@subroutine
def _slot(nodes: Array, slots: Array, mask: int, low: int, high: int) -> int:
    slot = (low * 0x9E3779B1 + high * 0x85EBCA77) >> 15 & mask
    while slots[slot] and (nodes[slots[slot], LOW] != low or nodes[slots[slot], HIGH] != high):
        slot = (slot + 1) & mask
    return slot


@subroutine
def _swap(nodes: Array, firsts: Array, slots: Array, counters: Array, upper: int, lower: int) -> None:
    """Exchange two neighbouring variables. Each node keeps its function, so nothing above changes."""
    staying = crossing = count = 0
    node = firsts[upper]
    while node:
        following, count = nodes[node, NEXT], count + 1
        if lower in (nodes[nodes[node, LOW] >> 1, VARIABLE], nodes[nodes[node, HIGH] >> 1, VARIABLE]):
            nodes[node, NEXT], crossing = crossing, node
        else:
            nodes[node, NEXT], staying = staying, node
        node = following
    firsts[upper] = staying
    counters[WORK] += count + 1
    if not crossing:
        return
    mask = 3
    while mask < 4 * count:
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        slots[slot] = 0
    while staying:
        slots[_slot(nodes, slots, mask, nodes[staying, LOW], nodes[staying, HIGH])] = staying
        staying = nodes[staying, NEXT]
    while crossing:
        node, crossing = crossing, nodes[crossing, NEXT]
        old_low, old_high = nodes[node, LOW], nodes[node, HIGH]
        for side in range(LOW, HIGH + 1):
            low, high = old_low, old_high
            if nodes[low >> 1, VARIABLE] == lower:
                low = nodes[low >> 1, side] ^ (low & 1)
            if nodes[high >> 1, VARIABLE] == lower:
                high = nodes[high >> 1, side]
            edge = high
            if low != high:
                sign = high & 1
                slot = _slot(nodes, slots, mask, low ^ sign, high ^ sign)
                if not slots[slot]:
                    made = slots[slot] = counters[FREE]
                    counters[FREE], counters[SIZE] = nodes[made, NEXT], counters[SIZE] + 1
                    nodes[made, VARIABLE], nodes[made, LOW], nodes[made, HIGH] = (
                        upper,
                        low ^ sign,
                        high ^ sign,
                    )
                    nodes[made, NEXT], firsts[upper] = firsts[upper], made
                    nodes[low >> 1, REFERENCES] += 1
                    nodes[high >> 1, REFERENCES] += 1
                edge = 2 * slots[slot] + sign
            nodes[node, side] = edge
            nodes[edge >> 1, REFERENCES] += 1
        nodes[old_low >> 1, REFERENCES] -= 1
        nodes[old_high >> 1, REFERENCES] -= 1
        nodes[node, NEXT], staying = staying, node
    # Only nodes of the lower variable can have died: the new nodes hold on to their children.
    node, firsts[lower] = firsts[lower], staying
    while staying:
        nodes[staying, VARIABLE], staying = lower, nodes[staying, NEXT]
    while node:
        following = nodes[node, NEXT]
        counters[WORK] += 2
        if nodes[node, REFERENCES]:
            nodes[node, NEXT], firsts[lower] = firsts[lower], node
        else:
            nodes[nodes[node, LOW] >> 1, REFERENCES] -= 1
            nodes[nodes[node, HIGH] >> 1, REFERENCES] -= 1
            nodes[node, NEXT], counters[FREE], counters[SIZE] = counters[FREE], node, counters[SIZE] - 1
        node = following
    counters[WORK] += 2 * count


@compiled(allocates=False)
def sift(
    nodes: Array, firsts: Array, slots: Array, counters: Array, order: Array, blocks: Array, block: int
) -> bool:
    """Move one block to its best place in `order`. `blocks` has each variable's block.

    Returns false, and leaves the order where it stands, if the table is too small to go on.
    """
    top = 0
    while blocks[order[top]] != block:
        top += 1
    width = 1
    while top + width < len(order) and blocks[order[top + width]] == block:
        width += 1
    best, least, start = top, counters[SIZE], top
    downwards = 2 * top > len(order)
    for leg in range(3):  # to the nearer end, to the other, and back to the best place
        while top != (best if leg == 2 else len(order) - width if downwards else 0):
            passed = blocks[order[top + width if downwards else top - 1]]
            while top + downwards > 0 and top + width * downwards < len(order):
                other = order[top + width if downwards else top - 1]
                if blocks[other] != passed:
                    break
                for offset in range(width):
                    level = top + width - 1 - offset if downwards else top - 1 + offset
                    if 3 * counters[SIZE] >= len(nodes):
                        return False
                    _swap(nodes, firsts, slots, counters, order[level], order[level + 1])
                    order[level], order[level + 1] = order[level + 1], order[level]
                top += 1 if downwards else -1
            if counters[SIZE] < least:
                best, least = top, counters[SIZE]
            if leg < 2 and counters[SIZE] > _GROWTH * least and (top > start) == downwards and top != start:
                break
        downwards = not downwards if leg == 0 else best > top
    return True
