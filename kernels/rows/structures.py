"""Small Kripke structures from the documents and digit strings of rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, allocating_subroutine, inlined, subroutine
from riata.kernels.names import add_name, find_name, new_names
from riata.kernels.rows.tape import (
    ARRAY,
    END,
    INTEGER,
    KIND,
    NEXT,
    OBJECT,
    SIZE,
    START,
    STRING,
    word_number,
    word_table,
)

MOST_CELLS = 10_000
"""The most transitions, states, and states × atoms of a structure that is packed."""
LONGEST_DOCUMENT = 40 * MOST_CELLS
"""In bytes."""

SIZES, EDGES, INITIAL, LABELS, NAMES, ATOMS = range(6)
"""The fields of `Structures`, as positions in the array that counts how much of each is `used`."""

DIGIT_NAMES = "0123456789pqr"
"""The text must start with these, the states and atoms of every digit string."""

_MOST_ATOMS = 256
_DIGIT_ATOMS = 3
_KEYS = word_table("states", "initial", "transitions")
_ZERO, _COLON = map(ord, "0:")


class Structures(NamedTuple):
    """Outlines end to end. `sizes` has a row of (states, transitions, initial states, atoms) for each.

    `names` and `atoms` have a row of (start, end) in some text for each state and each atom.
    """

    sizes: Array
    edges: Array
    initial: Array
    labels: Array
    names: Array
    atoms: Array


def starts_of(structures: Structures) -> Array:
    """Where each structure starts in each field."""
    states, transitions, initial, atoms = structures.sizes.T
    sizes = np.stack([np.ones_like(states), 2 * transitions, initial, states * atoms, states, atoms], axis=1)
    return np.cumsum(sizes, axis=0) - sizes


def room_for_structures(rows: int, characters: int) -> Structures:
    """Enough for all that rows of so many characters can hold. Most of it is never touched."""
    return Structures(
        np.empty((rows, 4), np.int64),
        np.empty(characters, np.int32),
        np.empty(characters, np.int32),
        np.empty(min(rows * MOST_CELLS, 12 * characters), np.bool_),
        np.empty((characters // 2, 2), np.int32),
        np.empty((characters // 2 + rows * _DIGIT_ATOMS, 2), np.int32),
    )


@subroutine
def _keep(into: Structures, used: Array, states: int, transitions: int, initial: int, atoms: int) -> int:
    sizes = into.sizes[used[SIZES]]
    sizes[0], sizes[1], sizes[2], sizes[3] = states, transitions, initial, atoms
    used[SIZES] += 1
    used[EDGES] += 2 * transitions
    used[INITIAL] += initial
    used[LABELS] += states * atoms
    used[NAMES] += states
    used[ATOMS] += atoms
    return used[SIZES] - 1


@subroutine
def read_digits(digits: Array, states: int, into: Structures, used: Array) -> int:
    """Append the structure and return its number, or else -1."""
    bits = _DIGIT_ATOMS * states
    if not 1 <= states <= 10 or not 0 <= len(digits) - bits <= 2 * MOST_CELLS or (len(digits) - bits) % 2:
        return -1
    for position in range(len(digits)):
        digit = digits[position] - _ZERO
        if not 0 <= digit < (2 if position < bits else states):
            return -1
        if position < bits:
            into.labels[used[LABELS] + position] = digit == 1
        else:
            into.edges[used[EDGES] + position - bits] = digit
    for state in range(states):
        into.names[used[NAMES] + state, 0], into.names[used[NAMES] + state, 1] = state, state + 1
    for atom in range(_DIGIT_ATOMS):
        into.atoms[used[ATOMS] + atom, 0], into.atoms[used[ATOMS] + atom, 1] = 10 + atom, 11 + atom
    into.initial[used[INITIAL]] = 0
    return _keep(into, used, states, (len(digits) - bits) // 2, 1, _DIGIT_ATOMS)


@inlined
def _precedes(text: Array, start: int, end: int, other: int, other_end: int) -> bool:
    while start < end and other < other_end and text[start] == text[other]:
        start, other = start + 1, other + 1
    return other < other_end and (start == end or text[start] < text[other])


@inlined
def _read_names(text: Array, tape: Array, mapping: int, tables: tuple, names: Array, atoms: Array) -> bool:
    """Number the states in their order, and the atoms as they come. `atoms` gets them sorted."""
    state_table, atom_table = tables
    key = mapping + 1
    for state in range(tape[mapping, SIZE] // 2):
        names[state, 0], names[state, 1] = tape[key, START], tape[key, END]
        if add_name(state_table, text, names[state, 0], names[state, 1]) != state:
            return False
        if tape[key + 1, KIND] != ARRAY:
            return False
        for label in range(key + 2, tape[key + 1, NEXT]):
            start, end, place = tape[label, START], tape[label, END], np.int64(atom_table[3][0])
            if tape[label, KIND] != STRING or place == _MOST_ATOMS:
                return False
            if add_name(atom_table, text, start, end) == place:
                while place and _precedes(text, start, end, atoms[place - 1, 0], atoms[place - 1, 1]):
                    atoms[place, 0], atoms[place, 1] = atoms[place - 1, 0], atoms[place - 1, 1]
                    place -= 1
                atoms[place, 0], atoms[place, 1] = start, end
        key = tape[key + 1, NEXT]
    # Python gives a name with a colon no outline, and a row must read the same both ways.
    for characters, ends, _, size in tables:
        for position in range(ends[size[0]]):
            if characters[position] == _COLON:
                return False
    return True


@inlined
def _state(text: Array, tape: Array, value: int, table: tuple) -> int:
    is_name = tape[value, KIND] == STRING or tape[value, KIND] == INTEGER
    return find_name(table, text, tape[value, START], tape[value, END]) if is_name else -1


@inlined
def _read_edges(text: Array, tape: Array, transitions: int, table: tuple, edges: Array) -> bool:
    for edge in range(tape[transitions, SIZE]):
        pair = transitions + 1 + 3 * edge
        if tape[pair, KIND] != ARRAY or tape[pair, SIZE] != 2:
            return False
        for end in range(2):
            edges[2 * edge + end] = _state(text, tape, pair + 1 + end, table)
            if edges[2 * edge + end] < 0:
                return False
    return True


@subroutine
def _read_initial(text: Array, tape: Array, value: int, table: tuple, initial: Array) -> int:
    """Their number, or 0. `initial` has an entry for each state, and gets them sorted and distinct."""
    for state in range(len(initial)):
        initial[state] = 0
    for name in range(value + (tape[value, KIND] == ARRAY), tape[value, NEXT]):
        state = _state(text, tape, name, table)
        if state < 0:
            return 0
        initial[state] = 1
    count = 0
    for state in range(len(initial)):
        if initial[state]:
            initial[count] = state
            count += 1
    return count


@subroutine
def _read_labels(text: Array, tape: Array, mapping: int, table: tuple, atoms: int, labels: Array) -> None:
    for cell in range(len(labels)):
        labels[cell] = False
    key = mapping + 1
    for state in range(tape[mapping, SIZE] // 2):
        for label in range(key + 2, tape[key + 1, NEXT]):
            labels[state * atoms + find_name(table, text, tape[label, START], tape[label, END])] = True
        key = tape[key + 1, NEXT]


@subroutine
def _members(text: Array, tape: Array, document: int) -> tuple[int, int, int]:
    """The rows of the states, the initial states and the transitions. One that is missing gets 0."""
    states = initial = transitions = 0
    key = document + 1
    for _ in range(len(_KEYS) if tape[document, SIZE] == 2 * len(_KEYS) else 0):
        word = word_number(text, tape[key, START], tape[key, END], _KEYS)
        states = key + 1 if word == 0 else states
        initial = key + 1 if word == 1 else initial
        transitions = key + 1 if word == 2 else transitions
        key = tape[key + 1, NEXT]
    return states, initial, transitions


@allocating_subroutine
def read_document(text: Array, tape: Array, document: int, into: Structures, used: Array) -> int:
    """Append the structure and return its number, or else -1."""
    mapping, initial, transitions = _members(text, tape, document)
    if not (mapping and initial and transitions):
        return -1
    if tape[mapping, KIND] != OBJECT or tape[transitions, KIND] != ARRAY:
        return -1
    states, values = tape[mapping, SIZE] // 2, tape[mapping, NEXT] - mapping
    characters = tape[mapping + values - 1, END] - tape[mapping, START]
    state_table, atom_table = new_names(2 * states, characters), new_names(values, characters)
    atoms = into.atoms[used[ATOMS] :]
    if not _read_names(text, tape, mapping, (state_table, atom_table), into.names[used[NAMES] :], atoms):
        return -1
    count = int(np.int64(atom_table[3][0]))
    if max(states * count, states, tape[transitions, SIZE]) > MOST_CELLS:
        return -1
    starts = _read_initial(text, tape, initial, state_table, into.initial[used[INITIAL] :][:states])
    if not starts or not _read_edges(text, tape, transitions, state_table, into.edges[used[EDGES] :]):
        return -1
    columns = new_names(2 * count, characters)
    for atom in range(count):
        add_name(columns, text, atoms[atom, 0], atoms[atom, 1])
    _read_labels(text, tape, mapping, columns, count, into.labels[used[LABELS] :][: states * count])
    return _keep(into, used, states, tape[transitions, SIZE], starts, count)
