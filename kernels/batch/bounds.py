"""The bounds of `kernels.compositional.bounds` on a GPU, with the lanes of a warp as the model's states.

A problem's lanes are its team. A small model takes one for each state, and its warp holds other teams too. A
larger one has a whole warp, in which lane `i` has the states `i`, `i + LANES`, and so on. "All successors" is
a ballot for up to two states a lane. With more, the lanes exchange their values through shared memory.

A value has a bit for each of the lane's states in its low half, set if the gate is true on all paths from
there, and one in its high half for false on all paths. On each trip round the main loop every team takes one
step of its own gate, so no team waits for another's fixpoint.
"""

from __future__ import annotations

from typing import Any

from numpy import int32, int64, uint32, uint64

from riata.kernels.batch.layout import ATOMS, EDGES, INITIAL, LABELS, ROWS, Models
from riata.kernels.batch.programs import (
    END,
    FIRST_ATOM,
    FIRST_GATE,
    MODEL,
    ROOT,
    SLOTS,
    STATES,
    STATES_PER_LANE,
)
from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.circuit import AND, NEXT, UNTIL, XOR
from riata.kernels.compositional.workspace import ONE
from riata.kernels.warps import ALL_LANES, LANES, ballot, sync_warp

PROVED, UNFINISHED = -1, -2
"""Any other finding is twice an initial state that is not proved, plus one if it is known to be false."""

_HALF = STATES_PER_LANE
_TRUE, _FALSE, _HIGH = uint32(1), uint32(1 << _HALF), uint32(0xFFFF << _HALF)
_BOTH = _TRUE | _FALSE
_MOST_EDGE_VISITS = 2**24


@subroutine
def _not(value: Any) -> Any:
    return uint32(uint32(value << uint32(_HALF)) | value >> uint32(_HALF))


@subroutine
def _and(left: Any, right: Any) -> Any:
    return uint32(left & right | (left | right) & _HIGH)


@subroutine
def _or(left: Any, right: Any) -> Any:
    return uint32(left & right | (left | right) & ~_HIGH)


@subroutine
def _read(values: Array, thread: Any, literal: Any) -> Any:
    value = values[literal >> 1 & (SLOTS - 1), thread]
    return _not(value) if literal & 1 else value


@subroutine
def _load_atoms(code: Array, program: Array, models: Models, rank: Any, values: Array, thread: Any) -> None:
    extent = models.extents[uint64(program[MODEL])]
    first, count = program[FIRST_ATOM], program[END] - program[FIRST_ATOM]
    state, bit, own = rank, _TRUE, uint32(0)
    while state < program[STATES]:
        labels = extent[LABELS] + state * extent[ATOMS]
        for index in range(count):
            slot = uint32(SLOTS - 1 - index)
            value = bit if models.labels[uint64(labels + code[uint64(first + index)])] else _not(bit)
            values[slot, thread] = value | values[slot, thread] if own else value
        state, bit, own = state + LANES, uint32(bit << uint32(1)), uint32(own | bit)
    values[0, thread] = _not(own)


@subroutine
def _successors(models: Models, extent: Array, state: Any) -> Any:
    """As the bits of one word."""
    found, place = int64(0), extent[ROWS] + state
    edge, last = models.indptr[uint64(place)], models.indptr[uint64(place + 1)]
    while edge < last:
        found, edge = found | ONE << models.indices[uint64(extent[EDGES] + edge)], edge + 1
    return found


@subroutine
def _lacking(lanes: Any, value: Any) -> Any:
    """The states whose bit is not set, where each lane has two."""
    return int64(ballot(lanes, not value & 1)) | int64(ballot(lanes, not value & 2)) << LANES


@subroutine
def _avoids(not_true: Any, not_false: Any) -> Any:
    """A state's bits for NEXT, given its successors that are not known to be true, and to be false."""
    return uint32((uint32(0) if not_true else _TRUE) | (uint32(0) if not_false else _FALSE))


@subroutine
def _at_state(row: Array, leader: Any, state: Any) -> Any:
    """One state's bits, from the lane that has them."""
    return uint32(row[uint32(leader + state % LANES)] >> uint32(state // LANES) & _BOTH)


@subroutine
def _next_by_exchange(models: Models, extent: Array, wanted: Any, row: Array, leader: Any, rank: Any) -> Any:
    """Those of the `wanted` bits that are set in `row` for all successors."""
    found, shift, edges = uint32(0), uint32(0), extent[EDGES]
    while wanted:
        every = uint32(wanted & _BOTH)
        if every:
            place = extent[ROWS] + rank + shift * LANES
            edge, last = models.indptr[uint64(place)], models.indptr[uint64(place + 1)]
            while (every != 0) & (edge < last):
                target = uint32(models.indices[uint64(edges + edge)])
                every, edge = uint32(every & _at_state(row, leader, target)), edge + 1
        found = uint32(found | every << shift)
        wanted, shift = uint32((wanted & ~_BOTH) >> uint32(1)), uint32(shift + 1)
    return found


@subroutine
def _finding(models: Models, model: Any, root: int, values: Array, leader: Any) -> int:
    found = PROVED
    for index in range(models.extents[model, INITIAL], models.extents[model + 1, INITIAL]):
        state: Any = uint32(models.initial[uint64(index)])
        value = _at_state(values[uint32(root >> 1)], leader, state)
        value = _not(value) if root & 1 else value
        if value & _FALSE:
            return 2 * state + 1
        if found == PROVED and not value & _TRUE:
            found = 2 * state
    return found


@subroutine
def bound_as_team(
    code: Array, programs: Array, models: Models, owner: int, values: Array, thread: Any, findings: Array
) -> None:
    """One lane's part. All of a warp call this, with their `owner` from `assign_lanes`.

    `values` is shared memory, with a row for each slot and a column for each `thread` of the block.
    """
    occupied = ballot(ALL_LANES, owner >= 0)
    if owner < 0:
        return
    number, rank = uint32(owner) // LANES, uint32(owner) % LANES
    program = programs[number]
    model, states, leader = uint32(program[MODEL]), program[STATES], uint32(thread - rank)
    extent = models.extents[model]
    team = uint32(((1 << min(states, LANES)) - 1) << leader % LANES)
    _load_atoms(code, program, models, rank, values, thread)
    successors = upper_successors = int64(0)
    if states <= 2 * LANES:
        successors = _successors(models, extent, rank) << int64(leader % LANES)
        if rank + LANES < states:
            upper_successors = _successors(models, extent, rank + LANES)

    index, end, visits, is_fresh = uint32(program[FIRST_GATE]), uint32(program[FIRST_ATOM]), int32(0), True
    gate = left = right = value = uint32(0)
    lanes = ballot(occupied, index < end)
    while index < end:
        if is_fresh:
            gate = code[index]
            left, right = _read(values, thread, gate), _read(values, thread, gate >> 8)
            value = right
        op, slot = gate >> 24, gate >> 16 & (SLOTS - 1)
        following = uint32(0)
        is_temporal = (op == NEXT) | (op == UNTIL)
        if states <= LANES:
            not_true, not_false = ballot(lanes, not value & _TRUE), ballot(lanes, not value & _FALSE)
            following = _avoids(uint32(successors & not_true), uint32(successors & not_false))
        elif is_temporal and states <= 2 * LANES:
            not_true, not_false = _lacking(lanes, value), _lacking(lanes, value >> uint32(_HALF))
            lower = _avoids(successors & not_true, successors & not_false)
            upper = _avoids(upper_successors & not_true, upper_successors & not_false)
            following = uint32(lower | upper << uint32(1) if upper_successors else lower)
        elif is_temporal:
            values[slot, thread] = value
            sync_warp(lanes)
            # UNTIL only needs the states that may yet become true, and those that may cease to be false.
            kept, wanted = uint32(value & ~_HIGH), uint32(left & ~value & ~_HIGH | value & ~left & _HIGH)
            if op == NEXT:
                kept, wanted = uint32(0), uint32(left | _not(left))
            following = uint32(kept | _next_by_exchange(models, extent, wanted, values[slot], leader, rank))
            sync_warp(lanes)
            visits = int32(visits + models.extents[model + 1, EDGES] - extent[EDGES])
            if visits > _MOST_EDGE_VISITS:
                break
        previous, value = value, _and(left, right if op == AND else following)
        value = _or(right, value) if op == UNTIL else value
        if op == XOR:
            value = _or(_and(left, _not(right)), _and(_not(left), right))
        is_fresh = not uint32(ballot(lanes, (op == UNTIL) & (value != previous)) & team)
        if is_fresh:
            values[slot, thread], index = value, uint32(index + 1)
        lanes = ballot(lanes, index < end)

    sync_warp(occupied)
    if rank == 0:
        is_done = index == end
        findings[number] = _finding(models, model, program[ROOT], values, leader) if is_done else UNFINISHED
    sync_warp(occupied)
