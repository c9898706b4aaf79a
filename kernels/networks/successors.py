"""The successors of a packed state. One body serves the CPU and CUDA.

Indices are made unsigned in the inner loops, which spares Numba's test for negative ones.
"""

from __future__ import annotations

from typing import Any

from numpy import uint64

from riata.kernels.compilation import Array, inlined, subroutine
from riata.kernels.networks.tables import BLOCKED, FIRST_CHOICE, MASK, RANKS, SHIFT, START, WORD
from riata.kernels.spaces.successors import ERROR, Room

_MOST_WAYS = 2**30  # more than any buffer holds; the cap keeps products from overflowing


@subroutine
def _local_state(state: Array, fields: Array, field: int) -> int:
    row = uint64(field)
    return (state[uint64(fields[row, WORD])] >> fields[row, SHIFT]) & fields[row, MASK]


@subroutine
def _move_to(key: Array, fields: Array, field: int, target: int) -> None:
    row = uint64(field)
    word, shift = uint64(fields[row, WORD]), fields[row, SHIFT]
    key[word] = (key[word] & ~(fields[row, MASK] << shift)) | (target << shift)


@inlined
def expand_composition(
    tables: Any, states: Array, first: int, _: int, room: Room, row: int, __: Array
) -> None:
    start, limit = room.cursors[uint64(row)], room.limits[uint64(row)]
    room.cursors[uint64(row)] += list_successors(tables, states[first], room.keys, room.labels, start, limit)


@subroutine
def list_successors(tables: Any, state: Array, keys: Array, actions: Array, first: int, room: int) -> int:
    """Count the transitions of a state, and write them from row `first`, as far as row `room`.

    A transition into the error state gets a key whose first word is `ERROR`. The common move has a key of
    one word and one target in each process. It is written before it is known to be enabled, and kept by
    advancing `end`, since a branch on that would often be mispredicted.
    """
    leaders, move_rows, moves, follower_rows, followers, replies, _ = tables
    end, is_wide = first, len(state) > 1
    for rank in range(RANKS):
        for leader in range(len(leaders)):
            local = _local_state(state, leaders, leader)
            row = leaders[leader, START] + RANKS * local + rank
            for move in range(move_rows[uint64(row)], move_rows[uint64(row + 1)]):
                action, target = moves[uint64(move), 0], moves[uint64(move), 1]
                key = state[0] ^ ((local ^ target) << leaders[leader, SHIFT])
                enabled, unusual = True, is_wide | (target < 0)
                for follower in range(follower_rows[uint64(action)], follower_rows[uint64(action + 1)]):
                    before = _local_state(state, followers, follower)
                    reply = replies[uint64(followers[uint64(follower), START] + before)]
                    key ^= (before ^ reply) << followers[uint64(follower), SHIFT]
                    enabled &= reply != BLOCKED
                    unusual |= reply < 0
                if enabled & unusual:
                    end += _list_ways(tables, state, leader, move, keys, actions, end, room)
                    continue
                if end < room:
                    keys[uint64(end), 0], actions[uint64(end)] = key, action
                end += int(enabled)
        if end > first:
            break
    return end - first


@subroutine
def _list_ways(
    tables: Any, state: Array, leader: int, move: int, keys: Array, actions: Array, first: int, room: int
) -> int:
    """Count and write every way in which the followers can answer an enabled move."""
    leaders, _, moves, follower_rows, followers, replies, choices = tables
    action, target, ways = moves[move, 0], moves[move, 1], 1
    for follower in range(follower_rows[action], follower_rows[action + 1]):
        reply = replies[followers[follower, START] + _local_state(state, followers, follower)]
        if reply <= FIRST_CHOICE:
            ways = min(ways * int(choices[FIRST_CHOICE - reply]), _MOST_WAYS)
    for row in range(first, min(first + ways, room)):
        key, way, fails = keys[row], row - first, target == ERROR
        for word in range(len(state)):
            key[word] = state[word]
        _move_to(key, leaders, leader, target)
        for follower in range(follower_rows[action], follower_rows[action + 1]):
            reply = replies[followers[follower, START] + _local_state(state, followers, follower)]
            if reply <= FIRST_CHOICE:
                options = choices[FIRST_CHOICE - reply]
                reply, way = choices[FIRST_CHOICE - reply + 1 + way % options], way // options
            fails |= reply == ERROR
            _move_to(key, followers, follower, reply)
        if fails:
            key[0] = ERROR
        actions[row] = action
    return ways
