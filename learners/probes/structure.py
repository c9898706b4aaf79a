"""A circuit as a graph in which each node leads to those that it reads, and measures of its shape."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csgraph, csr_array

from riata.circuits.aig import TRUE, Aig, Literals
from riata.kernels.aigs.layout import read_by
from riata.kernels.aigs.levels import logic_levels
from riata.kernels.compilation import Array
from riata.learners.probes.measures import CircuitMeasures, log, share

_GATE_LENGTH = 2.0**-30
"""Against 1 for a latch, so that a distance counts steps."""
_MOST_NODES = 150_000
"""For the measures that search the graph."""


def targets_of(aig: Aig) -> Literals:
    return np.concatenate([aig.bad, *aig.justice])


def reading(aig: Aig, roots: Literals, through: Array | None = None) -> csr_array:
    """For plain resets. One more node reads the roots. With a mask, the nodes outside it read nothing."""
    counts = np.repeat([0, 1, 2, len(roots)], [aig.first_latch, aig.latches, len(aig.gates), 1])
    read = np.concatenate([aig.next, aig.gates.ravel(), roots]) >> 1
    if through is not None:
        is_reader = np.append(through, True)
        read, counts = read[np.repeat(is_reader, counts)], counts * is_reader
    starts, lengths = np.append(0, np.cumsum(counts)).astype(np.int32), np.full(len(read), _GATE_LENGTH)
    lengths[: starts[aig.first_gate]] = 1
    return csr_array((lengths, read.astype(np.int32), starts), shape=(aig.nodes + 1, aig.nodes + 1))


def reached(graph: csr_array) -> Array:
    """By node of the circuit: whether the roots lead to it."""
    is_reached = np.zeros(graph.shape[0], np.bool_)
    is_reached[csgraph.breadth_first_order(graph, len(is_reached) - 1, return_predecessors=False)] = True
    return is_reached[:-1]


def measure_circuit(aig: Aig) -> CircuitMeasures:
    latches, gates, targets = slice(aig.first_latch, aig.first_gate), len(aig.gates), targets_of(aig)
    opposed = _opposed_operands(aig)
    local = CircuitMeasures(
        latches=log(aig.latches),
        gates=log(gates),
        inputs_a_latch=log(aig.inputs) - log(aig.latches),
        constrained=share(read_by(aig.gates, aig.nodes, aig.constraints)[aig.first_gate :].sum(), gates),
        uninitialised=share((aig.reset > TRUE).sum(), aig.latches),
        justice_literals=log(len(targets) - len(aig.bad)),
        exclusive_ors=share((opposed > 1).sum(), gates),
        multiplexers=share((opposed == 1).sum(), gates),
        logic_depth=log(logic_levels(aig.gates, aig.nodes).max()),
    )
    if aig.nodes > _MOST_NODES:
        return local
    graph = reading(aig, np.unique(np.concatenate([targets, aig.constraints]) & ~1))
    components = csgraph.connected_components(graph, connection="strong")[1]
    return local._replace(
        depth_from_property=log(_farthest(graph, np.array([aig.nodes]))),
        depth_from_inputs=log(_farthest(graph.T, np.arange(1, aig.first_latch))),
        largest_component=share(np.bincount(components[latches]).max(initial=0), aig.latches),
        cut_width=log(_cut_width(graph)),
    )


def _opposed_operands(aig: Aig) -> Array:
    """For each `!(a & b) & !(c & d)`: how many of `a` and `b` are the negation of `c` or `d`."""
    gates = aig.gates
    is_negated_gate = (gates & 1 == 1) & (gates >= 2 * aig.first_gate)
    inner = (gates[is_negated_gate[:, 0] & is_negated_gate[:, 1]] >> 1) - aig.first_gate
    left, right = gates[inner[:, 0]], gates[inner[:, 1]] ^ 1
    return np.add.reduce([left[:, one] == right[:, other] for one, other in np.ndindex(2, 2)], dtype=np.int8)


def _farthest(graph: csr_array, sources: Array) -> int:
    if not len(sources):
        return 0
    distances = csgraph.dijkstra(graph, indices=sources, min_only=True)
    return int(distances[np.isfinite(distances)].max())


def _cut_width(graph: csr_array) -> float:
    """A signal crosses the cuts between the first and the last of its node and its readers."""
    nodes = graph.shape[0]
    order = csgraph.depth_first_order(graph, nodes - 1, return_predecessors=False)
    places = np.zeros(nodes, np.int64)
    places[order] = np.arange(len(order))
    first, last, readers = places.copy(), places.copy(), np.repeat(places, np.diff(graph.indptr))
    np.minimum.at(first, graph.indices, readers)
    np.maximum.at(last, graph.indices, readers)
    return float((last - first).mean())
