"""Pushing lemmas to later frames. A frame that is left with none of its own is an inductive invariant.

A push that fails leaves a witness (Suda 2013), and is not tried again until a lemma excludes that state.
"""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.lemmas import add_lemma, compact, cube_of, has_room_for_lemma
from riata.kernels.ic3.queries import blocked_up_to, focus_on, is_blocked, keep_core
from riata.kernels.ic3.state import (
    CUBE,
    FIRST_GATE,
    FIRST_LATCH,
    IS_INTERRUPTED,
    LEMMAS,
    SERIAL,
    TOP,
    State,
    row,
    witness_words,
)
from riata.kernels.pointers import offset
from riata.kernels.sat.store import CLOSED, HEADER, NONE, SIZE, Solver

_MOST_NEWER = 4096
"""Lemmas against which a witness is tested, beyond which a query is cheaper."""


@subroutine
def push_lemmas(s: Solver, t: State) -> int:
    """The frame that has become inductive, or NONE."""
    cube = row(t, CUBE)
    compact(s, t)
    for frame in range(1, t.counters[TOP]):
        for lemma in range(t.counters[LEMMAS]):
            if t.frames[lemma] != frame:
                continue
            witness = offset(t.witnesses, lemma * witness_words(t))
            if _still_stops(s, t, witness, frame):
                continue
            size = cube_of(s, lemma, cube)
            focus_on(s, t, cube, size, frame + 1)
            t.counters[IS_INTERRUPTED] |= not has_room_for_lemma(t)
            if not t.counters[IS_INTERRUPTED] and is_blocked(s, t, cube, size):
                add_lemma(s, t, cube, keep_core(s, t, cube, size), blocked_up_to(s, t))
            elif t.counters[IS_INTERRUPTED]:
                return NONE
            else:
                _record(s, t, witness)
        left = 0
        for lemma in range(t.counters[LEMMAS]):
            left += t.frames[lemma] == frame
        if not left:
            return frame
    return NONE


@subroutine
def _record(s: Solver, t: State, witness: Array) -> None:
    """A latch outside the domain takes the value of its unit lemma, if it has one."""
    witness[0] = t.counters[SERIAL]
    for word in range(1, witness_words(t)):
        witness[word] = 0
    for latch in range(t.counters[FIRST_GATE] - t.counters[FIRST_LATCH]):
        literal = 2 * (t.counters[FIRST_LATCH] + latch)
        is_open = s.values[literal] != CLOSED
        bit = s.values[literal] > 0 if is_open else s.unit_frames[literal] > s.unit_frames[literal + 1]
        witness[1 + (latch >> 6)] |= int64(bit) << (latch & 63)


@subroutine
def _still_stops(s: Solver, t: State, witness: Array, frame: int) -> bool:
    if witness[0] == NONE or t.counters[SERIAL] - witness[0] > _MOST_NEWER:
        return False
    lemma = t.counters[LEMMAS] - 1
    while lemma >= 0 and t.serials[lemma] > witness[0]:
        if t.frames[lemma] >= frame:
            clause = offset(s.clauses, s.places[lemma])
            k, end = HEADER, HEADER + clause[SIZE]
            while k < end:
                latch = (clause[k] >> 1) - t.counters[FIRST_LATCH]
                if (witness[1 + (latch >> 6)] >> (latch & 63) ^ clause[k]) & 1:
                    break
                k += 1
            if k == end:
                return False
        lemma -= 1
    witness[0] = t.counters[SERIAL]
    return True
