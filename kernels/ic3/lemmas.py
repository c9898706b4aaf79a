"""The table of lemmas. Their literals are in the solver's clauses, whose handles are the rows here."""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.cubes import mark
from riata.kernels.ic3.state import LEMMAS, MOST_LEMMAS, NEGATED, SERIAL, State, copy, row, witness_words
from riata.kernels.pointers import offset
from riata.kernels.sat.search import keep_open, unfocus
from riata.kernels.sat.store import DELETED, HEADER, NONE, SIZE, TAG, Solver, delete, store


@subroutine
def has_room_for_lemma(t: State) -> bool:
    return t.counters[LEMMAS] + 2 < t.counters[MOST_LEMMAS]


@subroutine
def cube_of(s: Solver, lemma: int, cube: Array) -> int:
    clause = offset(s.clauses, s.places[lemma])
    for k in range(clause[SIZE]):
        cube[k] = clause[HEADER + k] ^ 1
    return int64(clause[SIZE])


@subroutine
def best_blocker(s: Solver, t: State, cube: Array, size: int, frame: int) -> int:
    """The lemma with the highest frame, from this one up, that blocks the cube as it stands; or NONE."""
    outside, best = ~mark(t, cube, size, 1), int64(NONE)
    for lemma in range(t.counters[LEMMAS]):
        if not t.signatures[lemma] & outside and t.frames[lemma] >= frame:
            clause = offset(s.clauses, s.places[lemma])
            if _marked(t, clause) == clause[SIZE]:
                best, frame = lemma, t.frames[lemma] + 1
    mark(t, cube, size, 0)
    return best


@subroutine
def add_lemma(s: Solver, t: State, cube: Array, size: int, frame: int) -> None:
    """It takes the place of the lemmas that it subsumes."""
    unfocus(s)
    signature, new = mark(t, cube, size, 1), t.counters[LEMMAS]
    for lemma in range(new):
        if (
            not signature & ~t.signatures[lemma]
            and DELETED < t.frames[lemma] <= frame
            and _marked(t, offset(s.clauses, s.places[lemma])) == size
        ):
            delete(s, int64(s.places[lemma]))
            t.frames[lemma] = DELETED
    mark(t, cube, size, 0)
    clause = row(t, NEGATED)
    for k in range(size):
        clause[k] = cube[k] ^ 1
    keep_open(s, clause, size if size > 1 else 0)
    store(s, clause, size, frame, new)
    t.counters[LEMMAS] += 1
    t.counters[SERIAL] += 1
    t.frames[new], t.signatures[new], t.serials[new] = frame, signature, t.counters[SERIAL]
    t.witnesses[new * witness_words(t)] = NONE


@subroutine
def compact(s: Solver, t: State) -> None:
    """Drop the rows of deleted lemmas."""
    kept, words = 0, witness_words(t)
    for lemma in range(t.counters[LEMMAS]):
        if t.frames[lemma] != DELETED:
            if kept < lemma:
                t.frames[kept], t.signatures[kept] = t.frames[lemma], t.signatures[lemma]
                t.serials[kept], s.places[kept] = t.serials[lemma], s.places[lemma]
                s.clauses[s.places[kept] + TAG] = kept
                copy(offset(t.witnesses, lemma * words), offset(t.witnesses, kept * words), words)
            kept += 1
    t.counters[LEMMAS] = kept


@subroutine
def _marked(t: State, clause: Array) -> int:
    """How many literals of the lemma's cube are marked."""
    found = 0
    for k in range(HEADER, HEADER + clause[SIZE]):
        found += t.marks[clause[k] ^ 1]
    return found
