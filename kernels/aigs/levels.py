"""The logic level of each node: the most gates on a way to it from an input or a latch."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, compiled


def logic_levels(gates: Array, nodes: int) -> Array:
    levels = np.zeros(nodes, np.int32)
    _fill(np.array(gates, np.int32, order="C"), levels)
    return levels


@compiled(allocates=False)
def _fill(gates: Array, levels: Array) -> None:
    first_gate = len(levels) - len(gates)
    for gate in range(len(gates)):
        levels[first_gate + gate] = 1 + max(levels[gates[gate, 0] >> 1], levels[gates[gate, 1] >> 1])
