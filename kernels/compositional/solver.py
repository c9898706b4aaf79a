"""The three stages on one problem. Each is exact, and the first that decides ends the work.

Splitting starts with two nodes per state. If it leaves a false node at an initial state, a fair lasso from
there either refutes the formula or is an artefact of the budget, which then doubles.
More lassos are sampled before every round.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.atomics import stop_requested
from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.compositional import rounds
from riata.kernels.compositional.bounds import compute_bounds
from riata.kernels.compositional.circuit import build_circuit, most_gates
from riata.kernels.compositional.fairness import DEAD
from riata.kernels.compositional.problem import Circuit, LabelledGraph, bounds_of
from riata.kernels.compositional.refinement import (
    Refinement,
    block_size,
    lift_model,
    size_without_edges,
    view,
)
from riata.kernels.compositional.sampling import (
    below,
    evaluation_size,
    next_random,
    random_lasso,
    true_on_lasso,
)
from riata.kernels.compositional.witness import fair_lasso, witness_size
from riata.kernels.compositional.workspace import has, include, take, take_filled, words_for

HOLDS, VIOLATED, OUT_OF_SPACE, OUT_OF_EFFORT, TOO_MANY_EVENTUALITIES = range(5)
BOUNDS, LASSOS, SPLITTING = range(3)
STAGES = ("bounds", "lassos", "splitting")

OUTCOME, STAGE, LASSO_SIZE, LOOP, GATES, ANSWER = range(6)
"""The workspace starts with these fields. At `ANSWER` follows the lasso, or else see `solve`."""

SAMPLES, FIRST_BUDGET, EFFORT, EVERYWHERE = range(4)
"""The settings: lassos to sample, nodes per state, words that splitting may write, and see `solve`."""

UNLIMITED = 2**60
_LONGEST_DETOUR = 16


def make_settings(
    samples: int = 16, first_budget: int = 2, effort: int = UNLIMITED, everywhere: bool = False
) -> Array:
    return np.array([samples, first_budget, effort, everywhere], np.int64)


@subroutine
def least_workspace(nodes: int, states: int, edges: int, gates: int) -> int:
    """The words that the first two stages need, for a circuit of `gates` gates."""
    words = words_for(states)
    fixed = ANSWER + nodes + 6 * gates + size_without_edges(states, states) + edges + 3 * gates * words
    sampling = 2 * states + _LONGEST_DETOUR + evaluation_size(gates, states + _LONGEST_DETOUR)
    return fixed + max(sampling + 2 * words, 5 * most_gates(nodes) + 8)


@subroutine
def _finish(work: Array, outcome: int, stage: int, path: Array, loop: int) -> None:
    work[OUTCOME], work[STAGE], work[LASSO_SIZE], work[LOOP] = outcome, stage, len(path), loop
    for position in range(len(path)):
        work[ANSWER + position] = path[position]


@subroutine
def _open_start(model: LabelledGraph, circuit: Circuit) -> int:
    """An initial state where the root is known to be false, or else one where it is open, or else -1."""
    true, false = bounds_of(circuit, circuit.root)
    found = -1
    for index in range(len(model.initial)):
        state = model.initial[index]
        if has(false, state):
            return state
        if found < 0 and not has(true, state):
            found = state
    return found


@subroutine
def _settle(
    model: LabelledGraph,
    circuit: Circuit,
    stage: int,
    tries: tuple,
    seed: int,
    work: Array,
    free: Array,
    stop: Array,
) -> bool:
    """Finish if the bounds decide, or if a random lasso refutes the formula.

    `tries` has the least number of lassos to sample, and an effort to spend on more.
    """
    start = _open_start(model, circuit)
    if start < 0:
        _finish(work, HOLDS, stage, free[:0], 0)
        return True
    states = len(model.indptr) - 1
    seen_at, free = take_filled(free, states, 0)
    path, free = take(free, states + _LONGEST_DETOUR)
    doomed = has(bounds_of(circuit, circuit.root ^ 1)[0], start)
    (samples, allowance), sample = tries, 0
    while doomed or (samples and (sample < samples or allowance > 0) and not stop_requested(stop)):
        size, loop, seed = random_lasso(model, start, sample // 2 % _LONGEST_DETOUR, seed, path, seen_at)
        if doomed or not true_on_lasso(model, circuit, path[:size], loop, free):
            _finish(work, VIOLATED, stage if doomed else LASSOS, path[:size], loop)
            return True
        allowance -= size + evaluation_size(len(circuit.gates) // 3, size)
        sample, seed = sample + 1, next_random(seed)
        start = model.initial[below(seed, len(model.initial))]
    return False


@subroutine
def _is_decided(model: LabelledGraph, circuit: Circuit) -> bool:
    start = _open_start(model, circuit)
    return start < 0 or has(bounds_of(circuit, circuit.root ^ 1)[0], start) == 1


@subroutine
def _refute(model: LabelledGraph, circuit: Circuit, block: Array, work: Array) -> bool:
    """Finish if a fair lasso from a false initial node of the root's refinement refutes the formula."""
    graph = view(block, len(model.indptr) - 1)
    component, free = take(block[block_size(graph) :], len(graph.state))
    node = graph.first[_open_start(model, circuit)]
    while component[node] == DEAD or (graph.label[node] ^ circuit.root) & 1:
        node += 1
    size = place = loop = 0
    if len(free) >= witness_size(len(graph.state)):
        place, size, loop = fair_lasso(graph, component, node, free)
    path, free = take(free[place:], size)
    if not size or len(free) < evaluation_size(len(circuit.gates) // 3, size):
        _finish(work, OUT_OF_SPACE, SPLITTING, free[:0], 0)
        return True
    if true_on_lasso(model, circuit, path, loop, free):
        return False
    _finish(work, VIOLATED, SPLITTING, path, loop)
    return True


@subroutine
def _demand_answer(
    model: LabelledGraph, circuit: Circuit, everywhere: int, free: Array
) -> tuple[Array, Array]:
    """The rows of demand for the root at the initial states, or for everything, and the rest of `free`."""
    gates = len(circuit.gates) // 3 if everywhere else (circuit.root >> 1) + 1
    demand, free = take_filled(free, gates * circuit.words, 0)
    for gate in range(0 if everywhere else gates - 1, gates):
        for index in range(len(model.indptr) - 1 if everywhere else len(model.initial)):
            include(
                demand[gate * circuit.words : (gate + 1) * circuit.words],
                index if everywhere else model.initial[index],
            )
    return demand, free


@subroutine
def _growth(cost: int, previous_cost: int) -> int:
    """The budget doubles, and doubles again while rounds hardly get dearer: few steps meet it by then."""
    return 8 if cost < 2 * previous_cost else 4 if cost < 4 * previous_cost else 2


@subroutine
def _sample_and_split(
    model: LabelledGraph,
    base: Refinement,
    circuit: Circuit,
    settings: Array,
    work: Array,
    free: Array,
    stop: Array,
) -> int:
    """Alternate the last two stages. Return an outcome that is still to be written, or -1."""
    everywhere, budget, effort = settings[EVERYWHERE], settings[FIRST_BUDGET], settings[EFFORT]
    stage, spent = BOUNDS, len(circuit.gates) * len(model.indices) // 2
    while True:
        # Sampling is far cheaper by the word, so it gets as many words as the last round wrote.
        tries = settings[SAMPLES], min(spent, effort)
        if not everywhere and _settle(model, circuit, stage, tries, budget % 65521, work, free, stop):
            return -1
        if not effort:
            return OUT_OF_EFFORT
        demand, spare = _demand_answer(model, circuit, everywhere, free)
        ending, left, root_at = rounds.run_round(model, base, circuit, demand, budget, effort, spare, stop)
        budget *= _growth(effort - left, spent if stage == SPLITTING else (effort - left) // 2)
        stage, spent, effort = SPLITTING, effort - left, left
        if ending in (rounds.OUT_OF_SPACE, rounds.OUT_OF_EFFORT):
            return OUT_OF_SPACE if ending == rounds.OUT_OF_SPACE else OUT_OF_EFFORT
        if not everywhere and _is_decided(model, circuit):
            continue
        if not everywhere and _refute(model, circuit, spare[root_at:], work):
            return -1
        if ending != rounds.COARSE:
            return HOLDS if everywhere and ending == rounds.EXACT else TOO_MANY_EVENTUALITIES


@subroutine
def solve(nodes: Array, model: LabelledGraph, settings: Array, work: Array, stop: Array) -> None:
    """Decide a formula without bounds on a model, and put the answer at the start of `work`.

    With the setting `EVERYWHERE`, make the bounds of every node exact at every state instead. `HOLDS` then
    means done, and at `ANSWER` follow the nodes' literals, the gates, and the rows of `Circuit.known`.
    """
    states, edges, words = len(model.indptr) - 1, len(model.indices), words_for(len(model.indptr) - 1)
    work[OUTCOME], work[STAGE], work[LASSO_SIZE], work[LOOP] = OUT_OF_SPACE, BOUNDS, 0, 0
    if len(work) < ANSWER + len(nodes) + 5 * most_gates(len(nodes)) + 8:
        return
    literals, free = take(work[ANSWER:], len(nodes))
    count = work[GATES] = build_circuit(
        nodes, model.atoms, literals, free, free[3 * most_gates(len(nodes)) :]
    )
    if len(work) < least_workspace(len(nodes), states, edges, count):
        return
    gates, free = take(free, 3 * count)
    known, free = take_filled(free, 2 * count * words, 0)
    circuit = Circuit(gates, literals[len(nodes) - 1], known, words)
    size = lift_model(model, free)
    base, free = view(free[:size], states), free[size:]
    compute_bounds(model, base, circuit, free, stop)
    outcome = OUT_OF_EFFORT
    if not stop_requested(stop):
        outcome = _sample_and_split(model, base, circuit, settings, work, free, stop)
    if outcome >= 0:
        _finish(work, outcome, SPLITTING, free[:0], 0)


solve_on_cpu = compiled(allocates=False)(solve)
