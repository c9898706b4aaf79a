"""The terminal sets of a state space: the components that no transition leaves, and their labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import atomic_min
from riata.kernels.compilation import Array
from riata.kernels.graphs.bfs import UNREACHED, reach
from riata.kernels.graphs.components import components_unless_acyclic
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import Graph, Int32s, Int64s, step
from riata.kernels.graphs.trimming import stand_alone
from riata.kernels.spaces.cycles import Cycle, Marked, accepting_cycle, all_marks, graph_of
from riata.kernels.spaces.store import Transitions
from riata.kernels.spaces.successors import ERROR

TRANSITION_BYTES = 12
"""What is needed at most, beside two copies of the transitions."""
_LEFT = -1


class TerminalSets(NamedTuple):
    """They are numbered in the order of their first states. Each pair of a set and a label is listed once."""

    first_states: Array
    sets: Array
    labels: Array

    def how_many(self, chosen: Array) -> Array:
        """How many of the chosen labels each set has."""
        return np.bincount(self.sets[chosen[self.labels]], minlength=len(self.first_states))


class Future(NamedTuple):
    """What can happen from a state on."""

    labels: Array
    """For each label, whether it can."""
    can_fail: bool
    cycle: Cycle | None


class _Sets(NamedTuple):
    graph: Graph
    members: Int32s
    least: Int32s
    """For the member that names a component: its least state, or `_LEFT`."""
    ranks: Int64s
    """For each state, how many terminal sets have their first state before it."""


@step
def _loop_errors(state: int, graph: Graph, targets: Int32s) -> None:
    for edge in range(graph.indptr[state], graph.indptr[state + 1]):
        targets[edge] = state if graph.indices[edge] == ERROR else graph.indices[edge]


@step
def _look_for_exits(state: int, sets: _Sets) -> None:
    (indptr, indices), component, least = sets.graph, sets.members[state], state
    for edge in range(indptr[state], indptr[state + 1] if sets.least[component] != _LEFT else 0):
        if indices[edge] == ERROR or sets.members[indices[edge]] != component:
            least = _LEFT
    if least < sets.least[component]:
        atomic_min(sets.least, component, least)


@step
def _count_first(state: int, sets: _Sets) -> None:
    sets.ranks[state + 1] = 1 if sets.least[sets.members[state]] == state else 0


@step
def _list_pairs(state: int, sets: _Sets, labels: Int32s, width: int, firsts: Int64s, pairs: Int64s) -> None:
    """A pair goes to a place of its own if there is one for each, and otherwise to that of its edge."""
    first = sets.least[sets.members[state]]
    if first == state:
        firsts[sets.ranks[first]] = first
    for edge in range(sets.graph.indptr[state], sets.graph.indptr[state + 1] if first != _LEFT else 0):
        pair = sets.ranks[first] * width + labels[edge]
        place = pair if len(pairs) == len(firsts) * width else edge
        if pairs[place] != pair:
            pairs[place] = pair


@step
def _look_ahead(
    state: int, records: Int64s, graph: Graph, labels: Int32s, met: Int32s, inside: Int32s
) -> None:
    """The last entry of `met` is for the error state."""
    inside[state] = 0 if records[state] == UNREACHED else 1
    for edge in range(graph.indptr[state], graph.indptr[state + 1] if inside[state] else 0):
        place = len(met) - 1 if graph.indices[edge] == ERROR else labels[edge]
        if not met[place]:
            met[place] = 1


@step
def _mark(edge: int, labels: Int32s, marks_of: Int32s, marks: Int32s) -> None:
    marks[edge] = marks_of[labels[edge]]


def _graphs(machine: Machine, transitions: Transitions) -> tuple[Graph, Graph]:
    """The second has a loop for each transition into the error state, as the graph kernels need."""
    states = len(transitions.degrees)
    graph = graph_of(machine, transitions, states, states)
    machine.run(_loop_errors, states, graph, targets := machine.empty(len(graph.indices), np.int32))
    return graph, Graph(graph.indptr, targets)


def terminal_sets(machine: Machine, transitions: Transitions, width: int) -> TerminalSets:
    """Labels are below `width`."""
    (graph, looped), states = _graphs(machine, transitions), len(transitions.degrees)
    if (members := components_unless_acyclic(machine, looped)) is None:
        machine.run(stand_alone, states, members := machine.empty(states, np.int32))
    del looped
    sets = _Sets(
        graph, members, machine.full(states, states, np.int32), machine.full(states + 1, 0, np.int64)
    )
    machine.run(_look_for_exits, states, sets)
    machine.run(_count_first, states, sets)
    firsts = machine.empty(machine.accumulate(sets.ranks), np.int64)
    pairs = machine.full(min(len(firsts) * width, len(graph.indices)), -1, np.int64)
    machine.run(_list_pairs, states, sets, transitions.labels, width, firsts, pairs)
    found = machine.download(pairs)
    return TerminalSets(machine.download(firsts), *np.divmod(np.unique(found[found >= 0]), width))


def future_of(machine: Machine, transitions: Transitions, entrance: int, marks_of: Array) -> Future:
    """By a plain search from a state of a terminal set. The cycle has a label that `marks_of` marks."""
    (graph, looped), states = _graphs(machine, transitions), len(transitions.degrees)
    records, _ = reach(machine, looped, machine.upload(np.array([entrance], np.int32)))
    met, inside = machine.full(len(marks_of) + 1, 0, np.int32), machine.empty(states, np.int32)
    machine.run(_look_ahead, states, records, graph, transitions.labels, met, inside)
    found = machine.download(met) != 0
    if found[-1] or not (found[:-1] & (marks_of != 0)).any():
        return Future(found[:-1], bool(found[-1]), None)
    marks = machine.empty(len(looped.indices), np.int32)
    machine.run(_mark, len(marks), transitions.labels, machine.upload(marks_of), marks)
    marked = Marked(looped, marks, inside, machine.empty(0, np.int32), all_marks(1))
    return Future(found[:-1], False, accepting_cycle(machine, marked, entrance))
