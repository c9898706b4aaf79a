"""A formula as a circuit of AND, XOR, NEXT and UNTIL gates with negation on the wires.

As in an and-inverter graph, a literal is twice a gate's number, plus one if it is negated. Equal gates
are shared and constants folded. Gate `g` is (operator, left, right) at `gates[3 * g]`; gate 0 is false.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, inlined, subroutine
from riata.kernels.compositional.workspace import power_of_two_above, take_filled
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op

FALSE, TRUE = 0, 1
CONSTANT, ATOM, NEXT, AND, XOR, UNTIL = (
    op.value for op in (Op.FALSE, Op.ATOM, Op.NEXT, Op.AND, Op.XOR, Op.UNTIL)
)


@subroutine
def most_gates(nodes: int) -> int:
    return 2 * nodes + 1


@inlined
def _gate(gates: Array, slots: Array, op: int, left: int, right: int) -> int:
    """The literal of this gate, which is added if it is new. `slots[0]` counts the gates."""
    # Unsigned indices spare Numba's test for negative ones.
    mask = len(slots) - 2
    slot = ((left * 0x9E3779B1 + right * 0x7FEB352D + op * 0x1B873593) >> 12) & mask
    while slots[np.uint64(slot + 1)]:
        gate = slots[np.uint64(slot + 1)]
        found = gates[np.uint64(3 * gate)] == op
        if found & (gates[np.uint64(3 * gate + 1)] == left) & (gates[np.uint64(3 * gate + 2)] == right):
            return 2 * gate
        slot = (slot + 1) & mask
    gate = slots[0]
    gates[np.uint64(3 * gate)], gates[np.uint64(3 * gate + 1)], gates[np.uint64(3 * gate + 2)] = (
        op,
        left,
        right,
    )
    slots[np.uint64(slot + 1)], slots[0] = gate, gate + 1
    return 2 * gate


@inlined
def _and(gates: Array, slots: Array, left: int, right: int) -> int:
    low, high = min(left, right), max(left, right)
    if low == FALSE or low == high ^ 1:
        return FALSE
    return high if low in (TRUE, high) else _gate(gates, slots, AND, low, high)


@subroutine
def _xor(gates: Array, slots: Array, left: int, right: int) -> int:
    low, high = min(left, right) & ~1, max(left, right) & ~1
    sign = (left ^ right) & 1
    if low in (FALSE, high):
        return low ^ high ^ sign
    return _gate(gates, slots, XOR, low, high) ^ sign


@inlined
def _until(gates: Array, slots: Array, left: int, right: int) -> int:
    if right <= TRUE or left in (FALSE, right):
        return right
    if left == right ^ 1:
        left = TRUE
    inner = 3 * (right >> 1)
    if right & 1 == 0 and gates[inner] == UNTIL and gates[inner + 1] in (TRUE, left):
        return right
    return _gate(gates, slots, UNTIL, left, right)


@inlined
def _translate(gates: Array, slots: Array, op: int, left: int, right: int) -> int:
    if op == Op.NOT.value:
        return left ^ 1
    if op == NEXT:
        return left if left <= TRUE else _gate(gates, slots, NEXT, left & ~1, FALSE) ^ (left & 1)
    if op in (XOR, Op.IFF.value):
        return _xor(gates, slots, left, right) ^ int(op != XOR)
    if op in (AND, Op.OR.value, Op.IMPLIES.value):
        dual = int(op != AND)
        return _and(gates, slots, left ^ int(op == Op.OR.value), right ^ dual) ^ dual
    # G, R and W are the duals of F, U and M, and `a M b` is `b U (a & b)`.
    dual = int(op in (Op.ALWAYS.value, Op.RELEASE.value, Op.WEAK_UNTIL.value))
    left, right = left ^ dual, right ^ dual
    if op < FIRST_BINARY:
        left, right = TRUE, left
    elif op in (Op.WEAK_UNTIL.value, Op.STRONG_RELEASE.value):
        left, right = right, _and(gates, slots, left, right)
    return _until(gates, slots, left, right) ^ dual


@subroutine
def build_circuit(nodes: Array, atoms: int, literals: Array, gates: Array, free: Array) -> int:
    """Fill `gates`, and `literals` with each node's. Return the number of gates.

    The nodes are LTL without bounds. An atom numbered `atoms` or more is false.
    """
    slots, free = take_filled(free, power_of_two_above(most_gates(len(nodes))) + 1, 0)
    gates[0], gates[1], gates[2], slots[0] = CONSTANT, FALSE, FALSE, 1
    for node in range(len(nodes)):
        op, left = nodes[node, OPERATOR], nodes[node, LEFT]
        if op >= FIRST_UNARY:
            right = literals[np.uint64(nodes[node, RIGHT])] if op >= FIRST_BINARY else FALSE
            literals[node] = _translate(gates, slots, int(op), literals[np.uint64(left)], right)
        elif op == ATOM and left < atoms:
            literals[node] = _gate(gates, slots, ATOM, int(left), FALSE)
        else:
            literals[node] = int(op == Op.TRUE.value)
    return slots[0]
