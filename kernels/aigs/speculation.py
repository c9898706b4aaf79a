"""Some steps of a circuit, written out as if its classes were right (Mony, Baumgartner and others 2005).

Every gate reads the leaders of its operands, so most members come out the same as their leaders by hashing.
That the others equal them is assumed in the earlier steps, and is left to prove in the last.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import int64

from riata.kernels.aigs.layout import Circuit, read_by
from riata.kernels.compilation import Array, compiled, inlined, subroutine
from riata.kernels.pointers import pointers


class Unrolling(NamedTuple):
    """A graph with no latches. Its inputs are the first step's latches, and then each step's inputs."""

    first_gate: int
    gates: Array
    state: Array
    """By latch: its literal in the first step."""
    assumed: Array
    """Literals that are true if the constraints and the classes hold in all steps but the last."""
    goals: Array
    """Rows of a node, its leader, and their two literals in the last step, which should be equal."""


class _Graph(NamedTuple):
    counters: Array
    """The number of nodes."""
    operands: Array
    """By literal: one of its gate's operands."""
    table: Array
    mask: int

    @classmethod
    def of(cls, first_gate: int, room: int) -> _Graph:
        """With no gates yet, and room for so many nodes."""
        slots, count = 2 << room.bit_length(), np.array([first_gate], np.int64)
        return cls(count, np.zeros(2 * room, np.int32), np.zeros(slots, np.int32), slots - 1)

    def gates(self, first_gate: int) -> Array:
        return self.operands[2 * first_gate : 2 * self.counters[0]].reshape(-1, 2)


class Copies:
    """Copies of some gates in one graph with no latches, with constants folded and equal gates shared."""

    def __init__(self, first_gate: int, most_gates: int) -> None:
        self._first_gate, self._graph = first_gate, _Graph.of(first_gate, first_gate + most_gates)

    @property
    def gates(self) -> Array:
        return self._graph.gates(self._first_gate)

    def add(self, gates: Array, leaves: Array, representatives: Array) -> Array:
        """By node: its literal in one more copy, given those of the nodes before the gates."""
        nodes = len(representatives)
        own, images = np.empty(nodes, np.int32), np.zeros(nodes, np.int32)
        own[: len(leaves)] = leaves
        _write_step(self._graph, gates, representatives, own, images, nodes, own, nodes)
        return images


def unrolled(circuit: Circuit, representatives: Array, earlier_steps: int, from_reset: bool) -> Unrolling:
    nodes, latches, steps = len(representatives), len(circuit.next), earlier_steps + 1
    first_gate = 1 + latches + steps * circuit.inputs
    members = np.flatnonzero(representatives >> 1 != np.arange(nodes))
    room = first_gate + steps * len(circuit.gates) + 3 * earlier_steps * len(members)
    graph = _Graph.of(first_gate, room)
    state = 2 * np.arange(1, 1 + latches, dtype=np.int32)
    state = np.where(circuit.reset <= 1, circuit.reset, state) if from_reset else state
    images, own, assumed = np.zeros(nodes, np.int32), np.zeros(nodes, np.int32), [np.ones(1, np.int32)]
    latch_nodes = slice(1 + circuit.inputs, 1 + circuit.inputs + latches)
    own[latch_nodes] = state
    for step in range(steps):
        own[1 : 1 + circuit.inputs] = 2 * (1 + latches + step * circuit.inputs + np.arange(circuit.inputs))
        is_last = step == earlier_steps
        is_free = not (step or from_reset)  # such latches can simply be their leaders
        first_assumed = nodes if is_last else latch_nodes.stop if is_free else 1
        agreed, end = np.ones(nodes, np.int32), members.max(initial=0) + 1 if is_last else nodes
        _write_step(graph, circuit.gates, representatives, own, images, first_assumed, agreed, end)
        if is_free:
            state = images[latch_nodes].copy()
        if not is_last:
            assumed += [agreed[agreed != 1], images[circuit.constraints >> 1] ^ circuit.constraints & 1]
            own[latch_nodes] = images[circuit.next >> 1] ^ circuit.next & 1
    members = members[own[members] != images[members]]
    goals = np.stack([members, representatives[members] >> 1, own[members], images[members]], axis=1)
    return _trimmed(graph, first_gate, state, np.unique(np.concatenate(assumed)), goals.astype(np.int32))


def _trimmed(graph: _Graph, first_gate: int, state: Array, assumed: Array, goals: Array) -> Unrolling:
    gates = graph.gates(first_gate)
    is_kept = read_by(gates, int(graph.counters[0]), np.concatenate([assumed, goals[:, 2:].ravel()]))
    is_kept[:first_gate] = True
    table = np.repeat(2 * np.cumsum(is_kept, dtype=np.int32) - 2, 2)
    table[1::2] += 1
    goals[:, 2:] = table[goals[:, 2:]]
    return Unrolling(first_gate, table[gates[is_kept[first_gate:]]], state, table[assumed], goals)


@compiled(allocates=False)
def _write_step(
    graph: _Graph,
    gates: Array,
    representatives: Array,
    own: Array,
    images: Array,
    first_assumed: int,
    agreed: Array,
    end: int,
) -> None:
    """`own` has what each node computes, and is given for inputs and latches. Its readers see its image."""
    g, first_gate = pointers(graph), len(own) - len(gates)
    for node in range(1, end):
        if node >= first_gate:
            left, right = gates[node - first_gate, 0], gates[node - first_gate, 1]
            own[node] = _both(g, _image(images, left), _image(images, right))
        mine = image = int64(own[node])
        if representatives[node] != 2 * node:
            image = _image(images, representatives[node])
        images[node] = image
        if node >= first_assumed and mine != image:
            agreed[node] = _both(g, _both(g, mine, image ^ 1) ^ 1, _both(g, mine ^ 1, image) ^ 1)


@inlined
def _image(images: Array, literal: int) -> int:
    return int64(images[literal >> 1] ^ literal & 1)


@subroutine
def _both(g: _Graph, left: int, right: int) -> int:
    low, high = min(left, right), max(left, right)
    if low == 0 or low ^ high == 1:
        return 0
    if low in (1, high):
        return high
    slot = (low * 741457 + high * 12582917) >> 4
    while g.table[slot & g.mask]:
        known = int64(g.table[slot & g.mask])
        if g.operands[known] == low and g.operands[known + 1] == high:
            return known
        slot += 1
    fresh = g.table[slot & g.mask] = 2 * g.counters[0]
    g.operands[fresh], g.operands[fresh + 1] = low, high
    g.counters[0] += 1
    return fresh
