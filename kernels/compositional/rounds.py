"""Stage 3: one bottom-up round of state splitting under a budget of nodes per state.

Each gate in demand gets a refinement. Where all of a state's nodes agree, the gate's bounds grow, and
they stay for later rounds. A gate that is settled everywhere goes back to the model itself.
"""

from __future__ import annotations

from riata.kernels.atomics import stop_requested
from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.demand import drop_settled, spread_demand
from riata.kernels.compositional.fairness import DEAD, fairness_size, find_fair_futures
from riata.kernels.compositional.merging import merge, merging_size
from riata.kernels.compositional.problem import Circuit, LabelledGraph, bounds_of
from riata.kernels.compositional.refinement import (
    EVENTUALITIES,
    MOST_EVENTUALITIES,
    Refinement,
    block_size,
    view,
)
from riata.kernels.compositional.splitting import split
from riata.kernels.compositional.workspace import has, include, is_empty, take, take_filled

EXACT, COARSE, FORGETFUL, OUT_OF_SPACE, OUT_OF_EFFORT = range(5)
"""How a round ended. The budget made it `COARSE`; too many eventualities, and only that, `FORGETFUL`."""

_STEP_EFFORT = 64


@subroutine
def _learn_bounds(circuit: Circuit, gate: int, graph: Refinement, component: Array, unsettled: Array) -> None:
    for state in range(len(graph.first) - 1):
        if has(unsettled, state):
            values = 0
            for node in range(graph.first[state], graph.first[state + 1]):
                if component[node] != DEAD:
                    values |= 1 << (graph.label[node] & 1)
            if values != 3:
                include(bounds_of(circuit, 2 * gate + (values & 1))[0], state)
    drop_settled(circuit, gate, unsettled)


@subroutine
def run_round(
    model: LabelledGraph,
    base: Refinement,
    circuit: Circuit,
    demand: Array,
    budget: int,
    effort: int,
    free: Array,
    stop: Array,
) -> tuple[int, int, int]:
    """Return how the round ended, the effort left, and where in `free` the last gate's refinement is.

    That one is left unmerged, and is followed by its nodes' components. `demand` has a row for each gate.
    """
    states, gates, room = len(base.state), len(demand) // circuit.words, len(free)
    last_use, free = take_filled(free, gates, 0)
    place, free = take_filled(free, gates, -1)
    stored, store = take(free, gates)
    spread_demand(model, circuit, demand, last_use, store)
    coarse = forgetful = False
    top = count = joined_at = 0
    for gate in range(gates):
        unsettled = demand[gate * circuit.words : (gate + 1) * circuit.words]
        if is_empty(unsettled):
            continue
        left_at, right_at = place[circuit.gates[3 * gate + 1] >> 1], place[circuit.gates[3 * gate + 2] >> 1]
        left = base if left_at < 0 else view(store[left_at:], states)
        right = base if right_at < 0 else view(store[right_at:], states)
        offset = split(circuit, gate, unsettled, left, right, store[top:], stop)
        if offset < 0:
            return OUT_OF_SPACE, effort, 0
        joined_at = top + offset
        joined = view(store[joined_at:], states)
        forgetful |= joined.header[EVENTUALITIES] == MOST_EVENTUALITIES
        nodes, spare = len(joined.state), store[joined_at + block_size(joined) :]
        effort -= block_size(joined) + _STEP_EFFORT
        if effort < 0 or stop_requested(stop):
            return OUT_OF_EFFORT, effort, 0
        if len(spare) < nodes + max(fairness_size(nodes), merging_size(joined)):
            return OUT_OF_SPACE, effort, 0
        component, spare = take(spare, nodes)
        find_fair_futures(joined, component, spare)
        _learn_bounds(circuit, gate, joined, component, unsettled)
        while count and last_use[stored[count - 1]] <= gate:
            count -= 1
            top = place[stored[count]]
        if last_use[gate] and not is_empty(unsettled):
            offset, held_back = merge(base, joined, component, budget, spare, stop)
            coarse |= held_back
            size = block_size(view(spare[offset:], states))
            for index in range(size):
                store[top + index] = spare[offset + index]
            place[gate], stored[count] = top, gate
            top, count = top + size, count + 1
    return COARSE if coarse else FORGETFUL if forgetful else EXACT, effort, room - len(store) + joined_at
