"""Latches that keep their reset value whatever the inputs are, by simulation with a third value, unknown."""

from __future__ import annotations

import numpy as np

from riata.kernels.aigs.layout import Circuit
from riata.kernels.compilation import Array, compiled


def constant_latches(circuit: Circuit, most_passes: int) -> Array:
    """A mask of latches that keep each other constant. It is empty if the passes do not settle that."""
    is_constant = circuit.reset <= 1
    may_hold = np.ones(2 * (1 + circuit.inputs + len(circuit.next) + len(circuit.gates)), np.bool_)
    return is_constant & _settle(circuit, is_constant, may_hold, most_passes)


@compiled(allocates=False)
def _settle(circuit: Circuit, is_constant: Array, may_hold: Array, most_passes: int) -> bool:
    """`may_hold` is by literal, so a node is unknown if both of its literals may."""
    gates, first_latch = circuit.gates, 1 + circuit.inputs
    may_hold[0] = False
    for _ in range(most_passes):
        for latch in range(len(is_constant)):
            if circuit.reset[latch] <= 1:
                may_hold[2 * (first_latch + latch) + circuit.reset[latch]] = not is_constant[latch]
        for gate in range(len(gates)):
            own, left, right = 2 * (first_latch + len(is_constant) + gate), gates[gate, 0], gates[gate, 1]
            may_hold[own] = may_hold[left] & may_hold[right]
            may_hold[own + 1] = may_hold[left ^ 1] | may_hold[right ^ 1]
        is_settled = True
        for latch in range(len(is_constant)):
            if is_constant[latch] and may_hold[circuit.next[latch] ^ circuit.reset[latch]]:
                is_constant[latch] = is_settled = False
        if is_settled:
            return True
    return False
