"""Large graphs of several shapes, and labels under which three properties hold on each, for measurements.

Only a property that holds makes every checker visit the whole product. This needs only NumPy.
"""

from collections.abc import Callable
from math import isqrt

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs.steps import Graph

PROPERTIES = {"safety": "G (p -> X !r)", "response": "G (p -> F q)", "strong fairness": "G F r -> G F s"}
_COMPONENT = 4


def _graph(successors: Array) -> Graph:
    states, degree = successors.shape
    return Graph(np.arange(states + 1) * degree, successors.astype(np.int32).ravel())


def random(states: int, rng: np.random.Generator) -> Graph:
    """Four successors for each state: anywhere for half of the states, and anywhere later for the rest."""
    state = np.arange(states, dtype=np.int32)
    least = np.where(rng.random(states) < 0.5, 0, np.minimum(state + 1, states - 1))
    return _graph(rng.integers(least[:, None], states, (states, 4), np.int32))


def chain(states: int, rng: np.random.Generator) -> Graph:
    """One cycle through all the states, so every level of a search has one state."""
    return _graph((np.arange(states)[:, None] + 1) % states)


def grid(states: int, rng: np.random.Generator) -> Graph:
    """A torus, with steps to the right and down."""
    return _graph((np.arange(states)[:, None] + [1, isqrt(states)]) % states)


def small_components(states: int, rng: np.random.Generator) -> Graph:
    """Cycles of four states. Each state also leads to the next cycle, and to a random later state."""
    state = np.arange(states)
    first = state - state % _COMPONENT
    onward = np.minimum(first + _COMPONENT, states - 1)
    around = np.minimum(first + (state + 1) % _COMPONENT, states - 1)
    return _graph(np.column_stack([around, onward, rng.integers(onward, states)]))


SHAPES: dict[str, Callable[[int, np.random.Generator], Graph]] = {
    "random": random,
    "deep chain": chain,
    "grid": grid,
    "small components": small_components,
}


def path(states: int, rng: np.random.Generator) -> Graph:
    """A chain that ends in a loop."""
    return _graph(np.minimum(np.arange(states)[:, None] + 1, states - 1))


def ring_with_sinks(states: int, rng: np.random.Generator) -> Graph:
    """Half of the states form a cycle, and each of them can also fall into a sink of its own."""
    ring = states // 2
    state = np.arange(ring)
    successors = np.column_stack([(state + 1) % ring, ring + state]).ravel()
    indptr = np.r_[0 : 2 * ring : 2, 2 * ring : 3 * ring + 1]
    return Graph(indptr, np.r_[successors, ring + state].astype(np.int32))


def chain_of_cycles(states: int, rng: np.random.Generator) -> Graph:
    """As `small_components`, without the random edges."""
    return _graph(small_components(states, rng).indices.reshape(states, -1)[:, :2])


def shuffled(graph: Graph, rng: np.random.Generator) -> Graph:
    """The same graph, with its states numbered at random."""
    degrees = np.diff(graph.indptr)
    numbers = rng.permutation(len(degrees)).astype(np.int32)
    order = np.argsort(np.repeat(numbers, degrees), kind="stable")
    return Graph(np.r_[0, np.cumsum(degrees[numbers.argsort()])], numbers[graph.indices[order]])


COMPONENT_SHAPES = {
    "ring with sinks": ring_with_sinks,
    "ring": chain,
    "chain": path,
    "chain of cycles": chain_of_cycles,
    "grid": grid,
    "random": random,
    "small components": small_components,
}
"""For the search for components alone: `labels` does not fit them all."""


def labels(graph: Graph, rng: np.random.Generator) -> dict[str, Array]:
    """A state has q if a successor is no later than itself, so every cycle meets q.

    No successor of a state with p has r, and every successor of a state with r has s. Cycles without s
    remain, so trimming alone does not prove strong fairness.
    """
    states = len(graph.indptr) - 1
    successors = graph.indices.reshape(states, -1)
    r, s = rng.random(states) < 0.05, np.zeros(states, np.bool_)
    s[successors[r]] = True
    p = (rng.random(states) < 0.5) & ~r[successors].any(axis=1)
    return {"p": p, "q": successors.min(axis=1) <= np.arange(states), "r": r, "s": s}
