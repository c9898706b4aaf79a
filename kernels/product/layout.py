"""How a product is laid out in arrays.

A vertex is a pair of an automaton state and a model state, and its key holds them in its high and low
half. For every transition whose guard has the model state's letter, it has an edge to the transition's
target paired with each successor of the model state. Edges are computed when needed.
"""

from __future__ import annotations

from typing import NamedTuple

from riata.kernels.compilation import inlined
from riata.kernels.graphs.steps import Graph, Int32s, Int64s, Words, wide

ALL_MARKS = 2**32 - 1
"""Marks come in words of 32. A cycle is accepting if its edges together have every bit of every word."""


class Automaton(NamedTuple):
    """State 0 to `core_states` - 1 are those in accepting components of the automaton."""

    first_transitions: Int64s
    """Row pointers from states to transitions."""
    first_leaving: Int64s
    """For each state, its first transition that is not inside an accepting component. Those come last."""
    targets: Int32s
    guards: Int64s
    """For each transition, where its set of letters starts in `letter_sets`."""
    first_missing: Int64s
    """Row pointers from transitions to the acceptance marks that they lack on some letters."""
    missing_marks: Int32s
    missing_guards: Int64s
    """The letters on which the transition lacks that mark."""
    letter_sets: Words
    initial: int
    core_states: int
    mark_words: int
    sink: int
    """The state that accepts every word, or -1."""


class Product(NamedTuple):
    graph: Graph
    letters: Int32s
    """The letter of each model state."""
    automaton: Automaton


@inlined
def has_letter(automaton: Automaton, guard: int, letter: int) -> bool:
    return (wide(automaton.letter_sets[guard + (letter >> 5)]) >> (wide(letter) & 31)) & 1 == 1


@inlined
def marks_of(automaton: Automaton, transition: int, letter: int, word: int) -> int:
    marks = ALL_MARKS
    for entry in range(automaton.first_missing[transition], automaton.first_missing[transition + 1]):
        mark = wide(automaton.missing_marks[entry])
        if mark >> 5 == word and has_letter(automaton, automaton.missing_guards[entry], letter):
            marks &= ~(1 << (mark & 31))
    return marks


@inlined
def key_of(automaton_state: int, model_state: int) -> int:
    return wide(automaton_state) << 32 | wide(model_state)
