"""Shrinks a refinement by merging nodes with equal state, label and classes of predecessors.

That is backward bisimulation, by signature refinement (Blom and Orzan 2005); by successors nothing
would merge. A state gets at most `budget` classes. Any partition that respects state and truth keeps every
true run, because a class has all its members' edges and only their common eventualities. So the budget
and the hashed signatures can let false runs in, but never make a formula hold.
"""

from __future__ import annotations

from riata.kernels.atomics import stop_requested
from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.fairness import DEAD
from riata.kernels.compositional.refinement import EVENTUALITIES, NODES, Refinement, size_without_edges, view
from riata.kernels.compositional.workspace import power_of_two_above, scramble, take, take_filled

_HASH = 2**61 - 1


@subroutine
def merging_size(graph: Refinement) -> int:
    states, nodes = len(graph.first) - 1, len(graph.state)
    return 15 * nodes + 3 * states + 16 + size_without_edges(states, nodes) + graph.start[nodes]


@subroutine
def _split_classes(block: Array, signature: Array, low: int, count: int, budget: int, free: Array) -> tuple:
    """Split one state's classes, which are numbered from `low`, by their nodes' signatures.

    Returns the new number of classes, and whether the budget held any split back.
    """
    mask = power_of_two_above(2 * len(block)) - 1
    slots, free = take_filled(free, mask + 1, -1)
    claimed, free = take_filled(free, count, 0)
    keys, free = take(free, len(block))
    held_back = False
    for node in range(len(block)):
        old = block[node]
        if old < 0:
            continue
        keys[node] = old
        slot = ((signature[node] ^ scramble(old)) >> 17) & mask
        while slots[slot] >= 0 and (keys[slots[slot]] != old or signature[slots[slot]] != signature[node]):
            slot = (slot + 1) & mask
        if slots[slot] >= 0:
            block[node] = block[slots[slot]]
            continue
        slots[slot] = node
        if not claimed[old - low]:
            claimed[old - low] = 1
        elif count < budget:
            block[node] = low + count
            count += 1
        else:
            held_back = True
    return count, held_back


@subroutine
def _partition(
    model: Refinement, graph: Refinement, block: Array, counts: Array, budget: int, free: Array, stop: Array
) -> bool:
    """Refine the classes in `block` until stable. Return whether the budget held any split back."""
    states, nodes = len(counts), len(graph.state)
    seen_by, free = take_filled(free, nodes, -1)
    signature, free = take(free, nodes)
    changed_at, free = take_filled(free, states, 1)
    checked_at, free = take_filled(free, states, 0)
    for state in range(states):
        low, high = graph.first[state], graph.first[state + 1]
        for node in range(low, high):
            signature[node] = graph.label[node] & 1
        counts[state], _ = _split_classes(block[low:high], signature[low:high], low, 1, 2, free)
    time, visit, sweep = 1, 0, 0
    held_back, changed = False, True
    while (changed or sweep < 2) and not stop_requested(stop):
        changed = False
        for state in range(states):
            low, high = graph.first[state], graph.first[state + 1]
            stale = sweep < 2
            for edge in range(model.start[state], model.start[state + 1]):
                stale |= changed_at[model.predecessors[edge]] > checked_at[state]
            if not stale or counts[state] == high - low or (held_back and counts[state] == budget):
                continue
            for node in range(low, high):
                label = graph.label[node]
                total = scramble(label >> 32) ^ (scramble((label >> 1) & 0x7FFFFFFF) >> 1)
                if sweep and block[node] >= 0:
                    for edge in range(graph.start[node], graph.start[node + 1]):
                        source = block[graph.predecessors[edge]]
                        if seen_by[source] != visit:
                            seen_by[source] = visit
                            total = (total + scramble(source)) & _HASH
                    visit += 1
                signature[node] = total
            checked_at[state] = time
            count, held = _split_classes(
                block[low:high], signature[low:high], low, counts[state], budget, free
            )
            held_back |= held
            if count > counts[state]:
                time += 1
                counts[state], changed_at[state], changed = count, time, True
        sweep += 1
    return held_back


@subroutine
def _quotient(model: Refinement, graph: Refinement, block: Array, merged: Refinement, free: Array) -> None:
    """Fill in `merged`, whose `first` is set."""
    nodes, classes = len(graph.state), len(merged.state)
    head, free = take_filled(free, classes, -1)
    seen_by, free = take_filled(free, classes, -1)
    following, free = take(free, nodes)
    cursor, free = take(free, nodes)
    for node in range(nodes):
        if block[node] >= 0:
            state = graph.state[node]
            own = block[node] = block[node] - graph.first[state] + merged.first[state]
            label = graph.label[node]
            merged.state[own], merged.label[own] = (
                state,
                label if head[own] < 0 else label & merged.label[own],
            )
            following[node], head[own], cursor[node] = head[own], node, graph.start[node]
    edges = 0
    for own in range(classes):
        merged.start[own] = edges
        state = merged.state[own]
        # Going by the model's predecessors keeps the list ordered by state.
        for model_edge in range(model.start[state], model.start[state + 1]):
            high = graph.first[model.predecessors[model_edge] + 1]
            node = head[own]
            while node >= 0:
                edge = cursor[node]
                while edge < graph.start[node + 1] and graph.predecessors[edge] < high:
                    source = block[graph.predecessors[edge]]
                    if seen_by[source] != own:
                        seen_by[source], merged.predecessors[edges] = own, source
                        edges += 1
                    edge += 1
                cursor[node] = edge
                node = following[node]
    merged.start[classes] = edges


@subroutine
def merge(
    model: Refinement, graph: Refinement, component: Array, budget: int, free: Array, stop: Array
) -> tuple:
    """Merge the nodes that are not dead. Return where in `free` the result starts, and if the budget bit."""
    states, nodes, room = len(model.state), len(graph.state), len(free)
    block, free = take(free, nodes)
    counts, free = take(free, states)
    for node in range(nodes):
        block[node] = -1 if component[node] == DEAD else graph.first[graph.state[node]]
    held_back = _partition(model, graph, block, counts, budget, free, stop)
    classes = 0
    for count in counts:
        classes += count
    scratch, free = take(free, 2 * classes + 2 * nodes)
    free[NODES], free[EVENTUALITIES] = classes, graph.header[EVENTUALITIES]
    merged = view(free, states)
    merged.first[0] = 0
    for state in range(states):
        merged.first[state + 1] = merged.first[state] + counts[state]
    _quotient(model, graph, block, merged, scratch)
    return room - len(free), held_back
