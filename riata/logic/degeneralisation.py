"""From many acceptance marks to one, in the layout of `riata.kernels.patterns.layout`.

A state also holds the mark that it waits for. A transition passes over all the marks that it has, and is
accepting when it passes the last (Gastin and Oddoux 2001).
"""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.patterns.layout import BOUNDS, HEADER
from riata.logic.buchi import Buchi

State = tuple[int, int]
Moves = list[tuple[State, int]]
"""Targets, each with its set of letters."""


def degeneralised(automaton: Buchi) -> Array:
    """Its letters are all the valuations of some variables."""
    initial, marks = (automaton.initial, 0), automaton.marks
    rows: dict[State, tuple[Moves, Moves, Moves]] = {}
    pending = [initial]
    while pending:
        if (state := pending.pop()) not in rows:
            rows[state] = _moves(automaton, state, marks) if automaton.core_states else ([], [], [])
            pending += [target for moves in rows[state] for target, _ in moves]

    order = sorted(rows, key=lambda state: (state[0] < automaton.core_states, state[0] == automaton.sink))
    numbers = {state: number for number, state in enumerate(order)}
    first_core = sum(state >= automaton.core_states for state, _ in order)
    sink = sum(state != automaton.sink for state, _ in order)
    header = [len(order), automaton.letters.bit_length() - 1, numbers[initial], first_core, sink]

    first_move, words = HEADER + BOUNDS * len(order), -(-automaton.letters // 32)
    first_guard = first_move + 2 * sum(len(moves) for row in rows.values() for moves in row)
    bounds: list[int] = []
    pairs: list[int] = []
    guards: dict[int, int] = {}
    for state in order:
        bounds.append(first_move + len(pairs))
        for moves in rows[state]:
            for target, letters in moves:
                pairs += numbers[target], guards.setdefault(letters, first_guard + words * len(guards))
            bounds.append(first_move + len(pairs))
    sets = b"".join(letters.to_bytes(4 * words, "little") for letters in guards)
    return np.concatenate([np.array(header + bounds + pairs, np.int32), np.frombuffer(sets, "<i4")])


def _moves(automaton: Buchi, state: State, marks: int) -> tuple[Moves, Moves, Moves]:
    """The accepting ones, the others inside an accepting component, and the rest."""
    accepting: Moves = []
    inner: Moves = []
    leaving: Moves = []
    for target, letters, missing in automaton.transitions[state[0]]:
        if missing is None:
            leaving.append(((target, 0), letters))
            continue
        for mark in range(state[1], marks):
            if waiting := letters & missing.get(mark, 0):
                inner.append(((target, mark), waiting))
                letters &= ~waiting
        if letters:
            accepting.append(((target, 0), letters))
    return accepting, inner, leaving
