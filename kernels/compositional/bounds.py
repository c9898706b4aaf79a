"""Stage 1: for each gate, states from which it is true on all paths, and false on all paths.

Temporal gates are fixpoints of "all successors", as in CTL. The sets are sound but not complete: they
miss that `a | b` can hold on all paths while neither operand does.
"""

from __future__ import annotations

from riata.kernels.atomics import stop_requested
from riata.kernels.compilation import Array, inlined, subroutine
from riata.kernels.compositional.circuit import AND, ATOM, NEXT, UNTIL, XOR
from riata.kernels.compositional.problem import Circuit, LabelledGraph, bounds_of
from riata.kernels.compositional.refinement import Refinement
from riata.kernels.compositional.workspace import ONE, has, include, take, take_filled

_MOST_TABULATED = 8


@subroutine
def _tabulate(successors: Array, table: Array) -> None:
    """For every set of states, those whose successors all lie in it."""
    for states in range(len(table)):
        table[states] = 0
    for state in range(len(successors) if len(table) else 0):
        for states in range(len(table)):
            table[states] |= int(successors[state] & ~states == 0) << state


@inlined
def _all_successors_in(successors: Array, table: Array, states: int) -> int:
    if len(table):
        return table[states & (len(table) - 1)]
    found = 0
    for state in range(len(successors)):
        found |= (ONE & int(successors[state] & ~states == 0)) << state
    return found


@inlined
def _temporal_in_one_word(op: int, left: int, right: int, gate: int, known: Array, graph: tuple) -> None:
    """For at most 64 states. `graph` has each state's successors as one word, and `_tabulate`'s table."""
    successors, table = graph
    if op == NEXT:
        known[2 * gate] = _all_successors_in(successors, table, known[left])
        known[2 * gate + 1] = _all_successors_in(successors, table, known[left ^ 1])
        return
    true, false = known[right], known[right ^ 1]
    while True:
        grown = true | (known[left] & _all_successors_in(successors, table, true))
        shrunk = false & (known[left ^ 1] | _all_successors_in(successors, table, false))
        if grown == true and shrunk == false:
            break
        true, false = grown, shrunk
    known[2 * gate], known[2 * gate + 1] = true, false


@subroutine
def _next(model: LabelledGraph, operand: Array, found: Array) -> None:
    for state in range(len(model.indptr) - 1):
        every = 1
        for edge in range(model.indptr[state], model.indptr[state + 1]):
            every &= has(operand, model.indices[edge])
        found[state >> 6] |= (ONE & every) << (state & 63)


@subroutine
def _until(graph: Refinement, left: Array, right: Array, every: bool, found: Array, free: Array) -> None:
    """The states of A[left U right] if `every`, and else of E[left U right]."""
    states = len(graph.state)
    waiting_for, free = take_filled(free, states, 0 if every else 1)
    queue, free = take(free, states)
    if every:
        for edge in range(graph.start[states]):
            waiting_for[graph.predecessors[edge]] += 1
    size = 0
    for state in range(states):
        queue[size] = state
        size += has(right, state)
    for word in range(len(found)):
        found[word] = right[word]
    while size:
        size -= 1
        state = queue[size]
        for edge in range(graph.start[state], graph.start[state + 1]):
            source = graph.predecessors[edge]
            waiting_for[source] -= 1
            if waiting_for[source] == 0 and has(left, source) and not has(found, source):
                include(found, source)
                queue[size] = source
                size += 1


@subroutine
def _temporal(model: LabelledGraph, graph: Refinement, circuit: Circuit, gate: int, free: Array) -> None:
    words = circuit.words
    left_true, left_false = bounds_of(circuit, circuit.gates[3 * gate + 1])
    right_true, right_false = bounds_of(circuit, circuit.gates[3 * gate + 2])
    true, false = bounds_of(circuit, 2 * gate)
    if circuit.gates[3 * gate] == NEXT:
        _next(model, left_true, true)
        _next(model, left_false, false)
        return
    maybe_left, free = take(free, words)
    maybe_right, free = take(free, words)
    for word in range(words):
        maybe_left[word], maybe_right[word] = ~left_false[word], ~right_false[word]
    _until(graph, left_true, right_true, True, true, free)
    _until(graph, maybe_left, maybe_right, False, false, free)
    for word in range(words):
        false[word] = ~false[word]


@subroutine
def compute_bounds(
    model: LabelledGraph, graph: Refinement, circuit: Circuit, free: Array, stop: Array
) -> None:
    """Fill `circuit.known`, which starts empty. Bits past the last state mean nothing."""
    gates, known, words = circuit.gates, circuit.known, circuit.words
    states = len(graph.state)
    successors, free = take_filled(free, states if words == 1 else 0, 0)
    for state in range(len(successors)):
        for edge in range(model.indptr[state], model.indptr[state + 1]):
            successors[state] |= ONE << model.indices[edge]
    is_worth_a_table = states <= _MOST_TABULATED and 1 << states <= min(len(gates), len(free))
    table = free[: 1 << states if is_worth_a_table else 0]
    _tabulate(successors, table)
    for gate in range(len(gates) // 3):
        op, left, right = gates[3 * gate], gates[3 * gate + 1], gates[3 * gate + 2]
        true, false = 2 * gate * words, (2 * gate + 1) * words
        if op in (NEXT, UNTIL) and words == 1:
            _temporal_in_one_word(op, left, right, gate, known, (successors, table))
        elif op in (NEXT, UNTIL):
            if stop_requested(stop):
                return
            _temporal(model, graph, circuit, gate, free)
        elif op == AND and words == 1:
            known[true], known[false] = known[left] & known[right], known[left ^ 1] | known[right ^ 1]
        elif op in (AND, XOR):
            for word in range(words):
                left_true, left_false = known[left * words + word], known[(left ^ 1) * words + word]
                right_true, right_false = known[right * words + word], known[(right ^ 1) * words + word]
                if op == AND:
                    known[true + word], known[false + word] = left_true & right_true, left_false | right_false
                else:
                    known[true + word] = (left_true & right_false) | (left_false & right_true)
                    known[false + word] = (left_true & right_true) | (left_false & right_false)
        else:
            for state in range(states if op == ATOM else 0):
                if model.labels[state * model.atoms + left]:
                    known[true + (state >> 6)] |= ONE << (state & 63)
            for word in range(words):
                known[false + word] = ~known[true + word]
