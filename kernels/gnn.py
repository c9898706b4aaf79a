"""The message passing of the graph network on a CPU. What is passed comes from the learned weights.

A copy of a state has one of four *inputs*: the signs of its two operands. Its gates depend on that alone,
and a clamp that recurs further along a path changes nothing. So all that a copy hears is decided by the
*order* in which the inputs first occur on its successor's path, and there are only 65 orders.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, compiled, inlined

INPUTS = 4


@compiled
def visiting_order(successor: Array) -> Array:
    """Vertices after their successors. A cycle is listed twice, so that each vertex hears from all of it."""
    waiting = np.zeros(len(successor), np.int32)
    for target in successor:
        waiting[target] += 1
    visits, first = np.empty(2 * len(successor), np.uint32), 2 * len(successor)
    for vertex in range(len(successor)):
        if waiting[vertex] == 0:
            first -= 1
            visits[first] = vertex
    peeled = len(visits)
    while peeled > first:
        peeled -= 1
        target = successor[visits[peeled]]
        waiting[target] -= 1
        if waiting[target] == 0:
            first -= 1
            visits[first] = target
    for start in range(len(successor)):
        vertex = start
        while waiting[vertex] == 1 or waiting[vertex] == -1:
            waiting[vertex] = -1 if waiting[vertex] == 1 else 0
            first -= 1
            visits[first] = vertex
            vertex = int(successor[vertex])
    return visits[first:]


@compiled(allocates=False)
def pass_along_paths(
    outputs: Array,
    prepended: Array,
    ops: Array,
    operands: Array,
    level: tuple[int, int, int],
    successor: Array,
    visits: Array,
    orders: Array,
    signs: Array,
) -> None:
    """Fill the level's rows of `signs`, which has nodes by vertices. `orders` is scratch.

    `outputs[op, input, order]` is the network's sign, and `prepended[input, order]` the vertex's own order.
    """
    start, temporal, end = level
    for node in range(start, end):
        output, sign = outputs[ops[node]], signs[node]
        left, right = signs[operands[node, 0]], signs[operands[node, 1]]
        if node < temporal:
            packed = output[0, 0] | output[1, 0] << 1 | output[2, 0] << 2 | output[3, 0] << 3
            for vertex in range(len(sign)):
                sign[vertex] = np.uint8(packed) >> np.uint8(2 * left[vertex] + right[vertex] & 3) & 1
            continue
        for vertex in range(len(orders)):
            orders[vertex] = 0
        for vertex in visits:
            own, later = np.uint8(2 * left[vertex] + right[vertex]), orders[successor[vertex]]
            sign[vertex], orders[vertex] = output[own, later], prepended[own, later]


@inlined
def _greatest(indptr: Array, indices: Array, values: Array, state: int, channel: int) -> float:
    greatest = values[np.uint32(indices[indptr[state]]), channel]
    for edge in range(indptr[state] + 1, indptr[state + 1]):
        greatest = max(greatest, values[np.uint32(indices[edge]), channel])
    return greatest


@compiled(allocates=False)
def pass_over_graph(
    indptr: Array, indices: Array, sent: Array, before: Array, heard: Array, rounds: int
) -> bool:
    """Take maxima over successors from `before` into `heard`, and say whether the last round changed any.

    `sent` has nodes by states by (one-step channels, lower gates, upper gates), and the other two have
    (one-step channels, travelling channels). They are the same array if there is more than one round.
    """
    channels, unsettled = sent.shape[2] // 3, False
    for node in range(len(sent)):
        gates, source, target, changed = sent[node], before[node], heard[node], False
        for state in range(len(gates)):
            for channel in range(channels):
                target[state, channel] = _greatest(indptr, indices, gates, state, channel)
        for _ in range(rounds):
            changed = False
            for state in range(len(gates) - 1, -1, -1):
                for channel in range(channels, 2 * channels):
                    value = _greatest(indptr, indices, source, state, channel)
                    value = max(min(value, gates[state, channels + channel]), gates[state, channel])
                    changed |= value != target[state, channel]
                    target[state, channel] = value
            if not changed:
                break
        unsettled |= changed
    return unsettled
