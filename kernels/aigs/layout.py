"""A circuit as kernels take it. Nodes and literals are numbered as in `riata.circuits.aig`."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled, inlined


class Circuit(NamedTuple):
    inputs: int
    next: Array
    reset: Array
    """By latch: 0, 1, or anything more if it is uninitialised."""
    gates: Array
    constraints: Array
    constraint_cone: Array
    """The gates that the constraints read within one step, as rows of `gates`, in order."""
    bad: int

    @classmethod
    def of(
        cls, inputs: int, following: Array, reset: Array, gates: Array, constraints: Array, bad: int
    ) -> Circuit:
        following, reset, gates, constraints = (
            np.array(a, np.int32, order="C") for a in (following, reset, gates, constraints)
        )
        is_read = read_by(gates, 1 + inputs + len(following) + len(gates), constraints)
        cone = np.flatnonzero(is_read[len(is_read) - len(gates) :]).astype(np.int32)
        return cls(int(inputs), following, reset, gates, constraints, cone, int(bad))


def read_by(gates: Array, nodes: int, literals: Array) -> Array:
    """By node: whether these literals depend on it within one step."""
    is_read = np.zeros(nodes, np.bool_)
    is_read[literals >> 1] = True
    _mark_operands(gates, is_read)
    return is_read


@compiled(allocates=False)
def _mark_operands(gates: Array, is_read: Array) -> None:
    first_gate = len(is_read) - len(gates)
    for gate in range(len(gates) - 1, -1, -1):
        if is_read[first_gate + gate]:
            is_read[gates[gate, 0] >> 1] = is_read[gates[gate, 1] >> 1] = True


@inlined
def word_of(values: Array, literal: Any) -> Any:
    """A literal's 64 values, given those of the nodes."""
    return values[np.uint64(literal >> 1)] ^ -np.int64(literal & 1)


@inlined
def conjunction(values: Array, gates: Array, gate: Any) -> Any:
    return word_of(values, gates[np.uint64(gate), 0]) & word_of(values, gates[np.uint64(gate), 1])
