"""Finds the nodes of a refinement that have a fair future, and forgets eventualities that do not matter.

A run ends inside one strongly connected component (Tarjan 1972), so each component may number its
eventualities afresh. Outside the fair components every eventuality is pending.
"""

from __future__ import annotations

from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.refinement import EVENTUALITIES, MOST_EVENTUALITIES, Refinement
from riata.kernels.compositional.workspace import ONE, take, take_filled

DEAD, PASSING = -2, -1
"""In place of a fair component's number: a node with no fair future, and one on the way to it."""

_FINISHED = 2**62
_EVERYTHING = 2 ** (MOST_EVENTUALITIES + 1) - 2


@subroutine
def fairness_size(nodes: int) -> int:
    return 5 * nodes + MOST_EVENTUALITIES + 1


@subroutine
def _components(graph: Refinement, component: Array, members: Array, free: Array) -> None:
    """List the nodes by component, predecessors first. A component's number is its start in that list."""
    nodes = len(graph.state)
    lowlink, free = take_filled(free, nodes, -1)
    cursor, free = take(free, nodes)
    path, free = take(free, nodes)
    stack, free = take(free, nodes)
    listed = 0
    for root in range(nodes):
        if lowlink[root] >= 0:
            continue
        lowlink[root], cursor[0], path[0], stack[0] = 0, graph.start[root], root, root
        depth, height = 0, 1
        while depth >= 0:
            node, edge = path[depth], cursor[depth]
            low, end = lowlink[node], graph.start[node + 1]
            while edge < end and lowlink[graph.predecessors[edge]] >= 0:
                low = min(low, lowlink[graph.predecessors[edge]])
                edge += 1
            lowlink[node], cursor[depth] = low, edge
            if edge < end:
                fresh = graph.predecessors[edge]
                depth += 1
                lowlink[fresh], cursor[depth], path[depth], stack[height] = (
                    height,
                    graph.start[fresh],
                    fresh,
                    fresh,
                )
                height += 1
                continue
            depth -= 1
            if stack[low] == node:
                for place in range(low, height):
                    members[listed + place - low] = stack[place]
                    component[stack[place]], lowlink[stack[place]] = listed, _FINISHED
                listed, height = listed + height - low, low


@subroutine
def _drop_implied_eventualities(label: Array, members: Array, eventualities: int, pending_with: Array) -> int:
    """Renumber a fair component's eventualities, without those that others imply. Return how many stay."""
    pending = 0
    for bit in range(1, eventualities + 1):
        pending_with[bit] = _EVERYTHING
    for node in members:
        pending |= label[node]
        for bit in range(1, eventualities + 1):
            pending_with[bit] &= label[node] | (((label[node] >> bit) & 1) - 1)
    kept = 0
    for bit in range(1, eventualities + 1):
        if (pending >> bit) & 1 and pending_with[bit] & pending & ~(ONE << bit):
            pending &= ~(ONE << bit)
        elif (pending >> bit) & 1:
            pending_with[kept] = bit
            kept += 1
    for node in members:
        packed = label[node] & 1
        for place in range(kept):
            packed |= ((label[node] >> pending_with[place]) & 1) << (place + 1)
        label[node] = packed
    return kept


@subroutine
def _has_self_loop(graph: Refinement, node: int) -> bool:
    found = False
    for edge in range(graph.start[node], graph.start[node + 1]):
        found |= graph.predecessors[edge] == node
    return found


@subroutine
def find_fair_futures(graph: Refinement, component: Array, free: Array) -> None:
    """Give each node its fair component, `PASSING` or `DEAD`, and rewrite its eventualities."""
    nodes = len(graph.state)
    members, free = take(free, nodes)
    _components(graph, component, members, free)
    alive, free = take_filled(free, nodes, 0)
    eventualities, end = 0, nodes
    while end:
        start = component[members[end - 1]]
        group, end = members[start:end], start
        always_owed, reaches_fair = _EVERYTHING, 0
        for node in group:
            always_owed &= graph.label[node]
            reaches_fair |= alive[node]
        cyclic = len(group) > 1 or _has_self_loop(graph, group[0])
        if cyclic and not always_owed:
            kept = _drop_implied_eventualities(graph.label, group, graph.header[EVENTUALITIES], free)
            eventualities, reaches_fair = max(eventualities, kept), 1
        else:
            eventualities = max(eventualities, reaches_fair if cyclic else 0)
            for node in group:
                graph.label[node] |= _EVERYTHING
                component[node] = PASSING if reaches_fair else DEAD
        if reaches_fair:
            for node in group:
                for edge in range(graph.start[node], graph.start[node + 1]):
                    alive[graph.predecessors[edge]] = 1
    graph.header[EVENTUALITIES] = eventualities
    for node in range(nodes):
        graph.label[node] &= (ONE << (eventualities + 1)) - 1
