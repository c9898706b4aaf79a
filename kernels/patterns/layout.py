"""How one structure, the questions about it and their answers lie in arrays.

An automaton reads letters whose bits are its *variables*. A question is an automaton and a *program*, which
says what each variable means on the structure: propositional formulas in postfix, one after the other.

An automaton is one row of int32, and places in it count from its start. After the header comes a row of
bounds for each state, then pairs of a target state and a guard, then the guards as sets of letters. It has
one acceptance mark, on transitions. The states of accepting components come last, and end with the sink.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs.steps import Int32Rows, Int32s, Int64Rows, Int64s

STATES, VARIABLES, INITIAL, FIRST_CORE, SINK, HEADER = range(6)
"""The header. Without a sink, `SINK` is the number of states."""
FIRST_MOVE, END_OF_ACCEPTING, END_OF_INNER, END_OF_MOVES, BOUNDS = range(5)
"""A state's accepting transitions come first, then the others that stay in an accepting component."""

OPERATOR_BITS = 5
"""An instruction is an operator in so many bits, under the number of an atom."""
STACK_DEPTH = 16
"""The most values that a program holds at once, its results included."""

UNDECIDED, HOLDS, VIOLATED = range(3)
OUTCOME, LASSO_START, LASSO_SIZE, LOOP, FIELDS = range(5)

PARENT, LINK, DEGREE, MARKS = range(4)
"""What the search keeps for each vertex of the product."""
COUNTERS = 8
MOST_VERTICES = 2**29
_QUEUES = 3


class Structure(NamedTuple):
    """It has no dead ends."""

    indptr: Int64s
    indices: Int32s
    initial: Int32s
    columns: Int64Rows
    """For each atom, the states that it labels, as bits."""


class Questions(NamedTuple):
    automata: Int32s
    programs: Int32s
    spans: Int64Rows
    """For each question: the start and end of its automaton, and those of its program."""


class Answers(NamedTuple):
    fields: Int64Rows
    lassos: Int32s
    used: Int64s
    """One number: how much of `lassos` has been claimed, which may be more than there is."""


class Workspaces(NamedTuple):
    """A row of each for every team of threads."""

    counters: Int64Rows
    truth: Int64Rows
    marks: Int64Rows
    queue: Int32Rows


def structure_of(indptr: Array, indices: Array, initial: Array, labels: Array) -> Structure:
    columns = np.zeros((labels.shape[1], 8 * -(-len(labels) // 64)), np.uint8)
    columns[:, : -(-len(labels) // 8)] = np.packbits(labels, axis=0, bitorder="little").T
    return Structure(indptr, indices, initial, columns.view("<i8"))


def blank_answers(questions: int, positions: int) -> Answers:
    return Answers(
        np.zeros((questions, FIELDS), np.int64), np.empty(positions, np.int32), np.zeros(1, np.int64)
    )


def workspace_bytes(states: int, vertices: int) -> int:
    """For one team."""
    return 8 * (COUNTERS + STACK_DEPTH * -(-states // 64)) + (8 * MARKS + 4 * _QUEUES) * vertices


def workspaces(allocate: Callable[[Any, Any], Array], teams: int, states: int, vertices: int) -> Workspaces:
    return Workspaces(
        allocate((teams, COUNTERS), np.int64),
        allocate((teams, STACK_DEPTH * -(-states // 64)), np.int64),
        allocate((teams, MARKS * vertices), np.int64),
        allocate((teams, _QUEUES * vertices), np.int32),
    )
