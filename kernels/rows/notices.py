"""What the warnings of each row rest on. Few such notices differ, so Python words each of them once."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.names import add_name, new_names
from riata.kernels.operators import LEFT, OPERATOR, Op
from riata.kernels.rows.structures import ATOMS, EDGES, LABELS, NAMES, Structures
from riata.kernels.rows.text import put_byte, put_natural, put_string

NONE, TOO_LONG = -1, -2
"""In place of a notice's number."""

_LONGEST = 1024
_OPEN, _CLOSE, _COMMA = map(ord, "[],")


@subroutine
def _put_name(out: Array, at: int, text: Array, start: int, end: int) -> int:
    """Add to a list. Its comma is mended by `_close`."""
    return put_byte(out, put_string(out, at, text[start:end]), _COMMA)


@subroutine
def _close(out: Array, at: int) -> int:
    return put_byte(out, at - (at <= len(out) and out[at - 1] == _COMMA), _CLOSE)


@subroutine
def _next_list(out: Array, at: int) -> int:
    return put_byte(out, put_byte(out, _close(out, at), _COMMA), _OPEN)


@subroutine
def _mark(structures: Structures, start: Array, sizes: Array, is_unused: Array, is_dead_end: Array) -> tuple:
    """Returns whether some atom labels no state, and whether there is a dead end."""
    states, transitions, _, atoms = sizes[0], sizes[1], sizes[2], sizes[3]
    some_unused = some_dead_end = False
    for atom in range(atoms):
        state = 0
        while state < states and not structures.labels[start[LABELS] + state * atoms + atom]:
            state += 1
        is_unused[atom] = state == states
        some_unused |= state == states
    for state in range(states):
        is_dead_end[state] = True
    for edge in range(transitions):
        is_dead_end[structures.edges[start[EDGES] + 2 * edge]] = False
    for state in range(states):
        some_dead_end |= is_dead_end[state]
    return some_unused, some_dead_end


@compiled
def notices_of(text: Array, structures: Structures, starts: Array, model_of: Array, formulas: tuple) -> tuple:
    """The number of each problem's notice, and the notices end to end with their ends.

    A notice is a JSON list of: whether a word was split, the formula's atoms that label no state, all the
    model's atoms, and its dead ends. `formulas` is what `riata.logic.grammar.parse_many` returns.
    """
    nodes, node_ends, splits_a_word, unknown_ends, spelling_ends, spellings = formulas
    numbers, out = np.empty(len(model_of), np.int64), np.empty(_LONGEST, np.uint8)
    table = new_names(2 * len(model_of), _LONGEST * len(model_of))
    is_unused, is_dead_end = (
        np.empty(len(structures.atoms), np.bool_),
        np.empty(len(structures.names), np.bool_),
    )
    listed_for = np.zeros(len(structures.atoms), np.int64)
    marked, some_unused, some_dead_end = -1, False, False
    for problem in range(len(model_of)):
        start, sizes = starts[model_of[problem]], structures.sizes[model_of[problem]]
        if marked != model_of[problem]:
            some_unused, some_dead_end = _mark(structures, start, sizes, is_unused, is_dead_end)
            marked = model_of[problem]
        atoms, names = structures.atoms[start[ATOMS] :][: sizes[3]], structures.names[start[NAMES] :]
        at = put_natural(out, put_byte(out, 0, _OPEN), int(splits_a_word[problem]))
        at = empty = put_byte(out, put_byte(out, at, _COMMA), _OPEN)
        unknown = unknown_ends[problem]
        if some_unused or unknown < unknown_ends[problem + 1]:
            for node in range(node_ends[problem], node_ends[problem + 1]):
                atom = nodes[node, LEFT] if nodes[node, OPERATOR] == Op.ATOM.value else -1
                if atom == len(atoms) + unknown - unknown_ends[problem]:
                    at = _put_name(out, at, spellings, spelling_ends[unknown], spelling_ends[unknown + 1])
                    unknown += 1
                elif (
                    some_unused and 0 <= atom < len(atoms) and is_unused[atom] and listed_for[atom] <= problem
                ):
                    at, listed_for[atom] = (
                        _put_name(out, at, text, atoms[atom, 0], atoms[atom, 1]),
                        problem + 1,
                    )
        needs_atoms = at > empty or splits_a_word[problem]
        if not (needs_atoms or some_dead_end):
            numbers[problem] = NONE
            continue
        at = _next_list(out, at)
        for atom in range(len(atoms) if needs_atoms else 0):
            at = _put_name(out, at, text, atoms[atom, 0], atoms[atom, 1])
        at = _next_list(out, at)
        for state in range(sizes[0] if some_dead_end else 0):
            if is_dead_end[state]:
                at = _put_name(out, at, text, names[state, 0], names[state, 1])
        at = _close(out, _close(out, at))
        numbers[problem] = add_name(table, out, 0, at) if at < len(out) else TOO_LONG
    return numbers, table[0], table[1][: table[3][0] + 1]
