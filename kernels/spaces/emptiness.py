"""The search of a state space for a shortest path to the error state, or for an accepting lasso.

A large space is tested for an accepting cycle while it grows, so that a near one does not wait for the whole.
Each test takes a fixed number of states, so the lasso is the same on every device.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs.machine import Machine
from riata.kernels.spaces import cycles
from riata.kernels.spaces.search import Search
from riata.kernels.spaces.store import Transitions
from riata.options import Options
from riata.runtime.deadline import Deadline

T = TypeVar("T")
FIRST_TEST = 2**12
_GROWTH = 8


class Path(NamedTuple):
    """With a `loop`, the last state is the one at that place again."""

    states: list[int]
    loop: int | None = None
    marks: Array | None = None
    """Those that each move must have."""


def path_to_error(
    search: Search, options: Options, deadline: Deadline, within: float = math.inf
) -> Path | None:
    """A shortest path to a state that fails, if that is one of the first states."""
    search.run(options, deadline, until=lambda: search.failing is not None or search.expanded >= within)
    if search.failing is None or search.failing >= within:
        return None
    return Path(search.path_to(search.failing))


def accepted_path(search: Search, marks: int, options: Options, deadline: Deadline) -> Path | None:
    """A path to a state that fails, or a lasso whose loop has each of so many marks."""
    within = FIRST_TEST
    while (path := path_to_error(search, options, deadline, within)) is None:
        tested = min(within, search.states)
        if cycle := _on_accepting(cycles.accepting_cycle, search, tested, marks, deadline):
            return lasso_of(search, cycle)
        if search.states <= within:
            return None
        within *= _GROWTH
    return path


def lasso_of(search: Search, cycle: cycles.Cycle) -> Path:
    prefix = search.path_to(cycle.states[0])[:-1]
    marks = np.array([0] * len(prefix) + cycle.marks)
    return Path([*prefix, *cycle.states, cycle.states[0]], len(prefix), marks)


def unfair_initial_state(search: Search, marks: int, options: Options, deadline: Deadline) -> int | None:
    """The first that begins no accepting path, in a space that has some accepting path."""

    def first(machine: Machine, marked: cycles.Marked, entry: int) -> int | None:
        return cycles.first_unfair(machine, marked, entry, search.initial)

    return _on_accepting(first, search, search.run(options, deadline).states, marks, deadline)


def _on_accepting(
    work: Callable[[Machine, cycles.Marked, int], T],
    search: Search,
    tested: int,
    marks: int,
    deadline: Deadline,
) -> T | None:
    """The work's result, if there is an accepting component among the first `tested` states."""

    def on_transitions(machine: Machine, transitions: Transitions) -> T | None:
        search.store.require(cycles.VERTEX_BYTES * search.states)
        graph = cycles.graph_of(machine, transitions, tested, search.states)
        found = cycles.accepting_components(machine, graph, transitions.labels, marks)
        return None if found is None else work(machine, *found)

    deadline.report(f"looking for a fair cycle among {tested:,} states")
    return search.examine(on_transitions, deadline) if tested else None
