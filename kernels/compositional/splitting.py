"""One gate's refinement from its operands' (after Courcoubetis and Yannakakis 1995).

The operands' refinements are joined over equal model states. Where the gate's truth depends on the next
position, a node splits into a false and a true copy, and a successor's predecessor is the copy that
guessed it right. A true `U` that still waits for its right operand has a new pending eventuality.
"""

from __future__ import annotations

from riata.kernels.atomics import stop_requested
from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.circuit import AND, NEXT, UNTIL, XOR
from riata.kernels.compositional.problem import Circuit, bounds_of
from riata.kernels.compositional.refinement import (
    EVENTUALITIES,
    MOST_EVENTUALITIES,
    NODES,
    Refinement,
    size_without_edges,
    view,
)
from riata.kernels.compositional.workspace import ONE, has, take

_SPLIT, _TRUTH, _LEFT_TRUTH, _NODE_SHIFT = 1, 2, 4, 3
"""The fields of a pair's entry; above them is the number of its first node."""


@subroutine
def _classify_pairs(
    circuit: Circuit, gate: int, unsettled: Array, left: Refinement, right: Refinement, pairs: Array
) -> int:
    """Fill in each pair's entry, and return the number of nodes."""
    op, left_literal, right_literal = (
        circuit.gates[3 * gate],
        circuit.gates[3 * gate + 1],
        circuit.gates[3 * gate + 2],
    )
    left_known, _ = bounds_of(circuit, left_literal & ~1)
    right_known, _ = bounds_of(circuit, right_literal & ~1)
    known, _ = bounds_of(circuit, 2 * gate)
    pair = nodes = 0
    for state in range(len(left.first) - 1):
        is_open = has(unsettled, state)
        for left_node in range(left.first[state], left.first[state + 1]):
            a = ((left.label[left_node] | has(left_known, state)) ^ left_literal) & 1
            for right_node in range(right.first[state], right.first[state + 1]):
                b = ((right.label[right_node] | has(right_known, state)) ^ right_literal) & 1
                if not is_open:
                    split, truth = 0, has(known, state)
                elif op == AND:
                    split, truth = 0, a & b
                elif op == XOR:
                    split, truth = 0, a ^ b
                elif op == NEXT:
                    split, truth = 1, 0
                else:
                    split, truth = a & (b ^ 1), b
                pairs[pair] = (nodes << _NODE_SHIFT) | a * _LEFT_TRUTH | truth * _TRUTH | split
                pair, nodes = pair + 1, nodes + 1 + split
    return nodes


@subroutine
def _link_pair(
    left: Refinement, right: Refinement, a: int, b: int, first_pair: Array, pairs: Array, found: Array
) -> int:
    """Write the entries of the pairs before (a, b) into `found`. Return their number, or -1 if too many."""
    count = 0
    group, right_end = right.start[b], right.start[b + 1]
    for left_edge in range(left.start[a], left.start[a + 1]):
        left_source = left.predecessors[left_edge]
        state = left.state[left_source]
        low, high = right.first[state], right.first[state + 1]
        while group < right_end and right.predecessors[group] < low:
            group += 1
        if count + high - low > len(found):
            return -1
        base = first_pair[state] + (left_source - left.first[state]) * (high - low) - low
        right_edge = group
        while right_edge < right_end and right.predecessors[right_edge] < high:
            found[count] = pairs[base + right.predecessors[right_edge]]
            count, right_edge = count + 1, right_edge + 1
    return count


@subroutine
def split(
    circuit: Circuit,
    gate: int,
    unsettled: Array,
    left: Refinement,
    right: Refinement,
    free: Array,
    stop: Array,
) -> int:
    """Build the gate's refinement and return where in `free` it starts, or -1 if it does not fit.

    Outside the `unsettled` states the gate takes its known value, or false where nobody reads it.
    """
    states, room = len(left.first) - 1, len(free)
    if room <= states:
        return -1
    first_pair, free = take(free, states)
    pair_count = 0
    for state in range(states):
        first_pair[state] = pair_count
        pair_count += (left.first[state + 1] - left.first[state]) * (
            right.first[state + 1] - right.first[state]
        )
    if len(free) < pair_count + size_without_edges(states, 2 * pair_count):
        return -1
    pairs, free = take(free, pair_count)
    op, shift = circuit.gates[3 * gate], left.header[EVENTUALITIES]
    # Eventualities that do not fit in a label are forgotten, which only lets more runs be fair.
    eventualities = min(shift + right.header[EVENTUALITIES] + int(op == UNTIL), MOST_EVENTUALITIES)
    right_pending = (ONE << (eventualities - shift)) - 1
    new_eventuality = (
        ONE << eventualities if op == UNTIL and eventualities > shift + right.header[EVENTUALITIES] else 0
    )
    free[NODES] = _classify_pairs(circuit, gate, unsettled, left, right, pairs)
    free[EVENTUALITIES] = eventualities
    joined = view(free, states)
    pair = node = edges = 0
    for state in range(states):
        joined.first[state] = node
        for a in range(left.first[state], left.first[state + 1]):
            if stop_requested(stop):
                return -1
            for b in range(right.first[state], right.first[state + 1]):
                entry = pairs[pair]
                pending = (left.label[a] & ~1) | (((right.label[b] >> 1) & right_pending) << (shift + 1))
                count = _link_pair(left, right, a, b, first_pair, pairs, joined.predecessors[edges:])
                if count < 0 or edges + 2 * count > len(joined.predecessors):
                    return -1
                # The true copy goes first, as the false one overwrites the entries that both read.
                for copy in range(entry & _SPLIT, -1, -1):
                    truth = copy | int(entry & _TRUTH != 0)
                    told = int(entry & _LEFT_TRUTH != 0) if op == NEXT else truth
                    own = edges + copy * count
                    joined.state[node + copy], joined.start[node + copy] = state, own
                    joined.label[node + copy] = pending | truth | copy * new_eventuality
                    for edge in range(count):
                        source = joined.predecessors[edges + edge]
                        joined.predecessors[own + edge] = (source >> _NODE_SHIFT) + (source & told)
                copies = 1 + (entry & _SPLIT)
                pair, node, edges = pair + 1, node + copies, edges + copies * count
    joined.first[states], joined.start[node] = node, edges
    return room - len(free)
