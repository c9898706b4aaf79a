"""Where each gate's truth is still unsettled and matters to the root. Splitting skips everything else."""

from __future__ import annotations

from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.circuit import ATOM, NEXT, UNTIL
from riata.kernels.compositional.problem import Circuit, LabelledGraph, bounds_of
from riata.kernels.compositional.workspace import has, include, is_empty


@subroutine
def drop_settled(circuit: Circuit, gate: int, states: Array) -> None:
    words = circuit.words
    for word in range(words):
        states[word] &= ~(
            circuit.known[2 * gate * words + word] | circuit.known[(2 * gate + 1) * words + word]
        )


@subroutine
def _close_under_waiting(
    model: LabelledGraph, circuit: Circuit, gate: int, states: Array, stack: Array
) -> None:
    """Add the states at which an `U` may still be waiting after it started in one of `states`."""
    never_waits, _ = bounds_of(circuit, circuit.gates[3 * gate + 1] ^ 1)
    true, false = bounds_of(circuit, 2 * gate)
    size = 0
    for state in range(len(model.indptr) - 1):
        if has(states, state):
            stack[size] = state
            size += 1
    while size:
        size -= 1
        state = stack[size]
        if has(never_waits, state):
            continue
        for edge in range(model.indptr[state], model.indptr[state + 1]):
            target = model.indices[edge]
            if not (has(states, target) | has(true, target) | has(false, target)):
                include(states, target)
                stack[size] = target
                size += 1


@subroutine
def spread_demand(
    model: LabelledGraph, circuit: Circuit, demand: Array, last_use: Array, stack: Array
) -> None:
    """Pass the sets of states in the rows of `demand` down to the operands, less what is settled.

    `last_use`, which starts at zero, gets the last gate that reads each gate.
    """
    gates, words = circuit.gates, circuit.words
    for gate in range(len(last_use) - 1, -1, -1):
        states = demand[gate * words : (gate + 1) * words]
        drop_settled(circuit, gate, states)
        op, left, right = gates[3 * gate], gates[3 * gate + 1] >> 1, gates[3 * gate + 2] >> 1
        if op <= ATOM or is_empty(states):
            continue
        last_use[left], last_use[right] = max(last_use[left], gate), max(last_use[right], gate)
        if op == NEXT:
            operand = demand[left * words : (left + 1) * words]
            for state in range(len(model.indptr) - 1):
                if has(states, state):
                    for edge in range(model.indptr[state], model.indptr[state + 1]):
                        include(operand, model.indices[edge])
            continue
        if op == UNTIL:
            _close_under_waiting(model, circuit, gate, states, stack)
        for word in range(words):
            demand[left * words + word] |= states[word]
            demand[right * words + word] |= states[word]
