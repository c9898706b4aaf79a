"""Runs a circuit gate by gate. No engine uses this simulator, so it can judge their traces.

A short run is interpreted, as loading Numba would take longer. A long one runs the same function compiled.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import Aig, Literals
from riata.circuits.evidence import Stimulus
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

INTERPRETED_NODES = 2_000_000
"""Over all steps."""
_NODES_BETWEEN_POLLS = 500_000


def simulate(aig: Aig, stimulus: Stimulus, watched: Literals, deadline: Deadline) -> NDArray[np.uint8]:
    """The values of the watched literals, by step."""
    steps, work = len(stimulus.inputs), aig.nodes + len(watched)
    is_compiled = steps * work > INTERPRETED_NODES
    run = resolve("riata.evidence.compiled_gates:run_steps") if is_compiled else run_steps
    seen, values = np.zeros((steps, len(watched)), np.uint8), np.zeros(2 * aig.nodes, np.uint8)
    wiring = [np.array(part, np.int32) for part in (*aig.gates.T, aig.next, watched)]
    state, stride = np.array(stimulus.initial, np.uint8), 1 + _NODES_BETWEEN_POLLS // work
    for start in range(0, steps, stride):
        deadline.check()
        inputs = np.array(stimulus.inputs[start : start + stride], np.uint8, order="C")
        arrays: list[Any] = [*wiring, state, values, inputs.ravel(), seen[start : start + stride].reshape(-1)]
        run(len(inputs), *(arrays if is_compiled else (array.data for array in arrays)))
    return seen


def run_steps(
    steps: int,
    left: Any,
    right: Any,
    following: Any,
    watched: Any,
    state: Any,
    values: Any,
    given: Any,
    seen: Any,
) -> None:
    """`values` go by literal. `given` has the inputs of each step, and `seen` gets its watched values."""
    inputs = len(given) // steps
    values[1] = 1
    for step in range(steps):
        literal = 2
        for value in given[step * inputs : (step + 1) * inputs]:
            values[literal], values[literal + 1] = value, value ^ 1
            literal += 2
        for value in state:
            values[literal], values[literal + 1] = value, value ^ 1
            literal += 2
        for gate in range(len(left)):
            value = values[left[gate]] & values[right[gate]]
            values[literal], values[literal + 1] = value, value ^ 1
            literal += 2
        for place in range(len(watched)):
            seen[step * len(watched) + place] = values[watched[place]]
        for latch in range(len(state)):
            state[latch] = values[following[latch]]
