"""The tables that drive a composition, built from each process's arrays.

A state of the composition is a vector of local states, packed into 62-bit words. An action needs every
process that has it in its alphabet. One of them *leads* it: its moves are listed by local state. The
others *follow*: each has a dense row of replies, one for each of its local states. The leader is the
process that offers the action least often, so that few moves are tried in vain.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.graphs.steps import Int32Rows, Int32s, Int64Rows, Int64s
from riata.kernels.spaces.successors import WORD_BITS

TAU = 0
"""The action that never synchronises."""
BLOCKED = -2
FIRST_CHOICE = -3
"""The reply `FIRST_CHOICE - i` says that `choices[i]` targets follow `choices[i]`."""
WORD, SHIFT, MASK, START = range(4)
RANKS = 2

_ALWAYS_LEADS = 2**14  # with more states than this, dense rows of replies would be large
_BYTES_PER_TRANSITION = 32  # with the scratch arrays that building takes


class Process(NamedTuple):
    """State 0 is initial. Each row of transitions is sorted by action, and the alphabet lacks `TAU`."""

    indptr: Array
    actions: Array
    targets: Array
    alphabet: Array

    @property
    def states(self) -> int:
        return len(self.indptr) - 1

    def sources(self) -> Array:
        return np.repeat(np.arange(self.states), np.diff(self.indptr))


class Tables(NamedTuple):
    leaders: Int64Rows
    """Rows of word, shift, mask, and where the process starts in `move_rows`."""
    move_rows: Int64s
    """The stretch of `moves` for each local state and rank of priority."""
    moves: Int32Rows
    """Rows of action and target."""
    follower_rows: Int64s
    """The stretch of `followers` for each action."""
    followers: Int64Rows
    """Rows of word, shift, mask, and where the row starts in `replies`."""
    replies: Int32s
    choices: Int32s


def pack_fields(processes: Sequence[Process]) -> Array:
    """The word, shift and mask of each process's local state."""
    fields, word, shift = [], 0, 0
    for process in processes:
        bits = (process.states - 1).bit_length()
        if shift + bits > WORD_BITS:
            word, shift = word + 1, 0
        fields.append((word, shift, (1 << bits) - 1))
        shift += bits
    return np.array(fields, np.int64)


def build_tables(processes: Sequence[Process], fields: Array, yields: Array, memory_bytes: int) -> Tables:
    """An action for which `yields` is true happens only in states where no other kind can."""
    leader_of = _choose_leaders(processes, len(yields))
    followed = [process.alphabet[leader_of[process.alphabet] != n] for n, process in enumerate(processes)]
    cells = sum(process.states * len(actions) for process, actions in zip(processes, followed, strict=True))
    transitions = sum(len(process.actions) for process in processes)
    if 8 * cells + _BYTES_PER_TRANSITION * transitions > memory_bytes:
        raise LimitReached(f"the tables for {transitions:,} transitions do not fit the memory limit")
    return Tables(
        *_leading_tables(processes, fields, leader_of, yields),
        *_following_tables(processes, fields, followed, len(yields)),
    )


def _choose_leaders(processes: Sequence[Process], actions: int) -> Array:
    leader_of, least_cost = np.full(actions, -1), np.full(actions, np.inf)
    for number, process in enumerate(processes):
        cost = np.bincount(process.actions, minlength=actions)[process.alphabet] / process.states
        if process.states > _ALWAYS_LEADS:
            cost[:] = -process.states
        better = cost < least_cost[process.alphabet]
        leader_of[process.alphabet[better]] = number
        least_cost[process.alphabet[better]] = cost[better]
    return leader_of


def _leading_tables(
    processes: Sequence[Process], fields: Array, leader_of: Array, yields: Array
) -> tuple[Array, Array, Array]:
    leaders, sizes, moves = [], [np.zeros(1, np.int64)], [np.empty((0, 2), np.int32)]
    start = 0
    for number, process in enumerate(processes):
        led = (leader_of == number)[process.actions] | (process.actions == TAU)
        if led.any():
            rows = (RANKS * process.sources() + yields[process.actions])[led]
            pairs = np.stack([process.actions[led], process.targets[led]], axis=1, dtype=np.int32)
            moves.append(pairs[np.argsort(rows, kind="stable")] if yields.any() else pairs)
            sizes.append(np.bincount(rows, minlength=RANKS * process.states))
            leaders.append((*fields[number], start))
            start += RANKS * process.states
    return np.array(leaders, np.int64).reshape(-1, 4), np.concatenate(sizes).cumsum(), np.concatenate(moves)


def _following_tables(
    processes: Sequence[Process], fields: Array, followed: Sequence[Array], actions: int
) -> tuple[Array, Array, Array, Array]:
    followers, replies, choices = [], [], []
    start = first_choice = 0
    for process, field, its_actions in zip(processes, fields, followed, strict=True):
        starts = start + process.states * np.arange(len(its_actions))
        followers.append(np.column_stack([np.tile(field, (len(starts), 1)), starts]))
        its_replies, its_choices = _replies(process, its_actions, actions, first_choice)
        replies.append(its_replies)
        choices.append(its_choices)
        start, first_choice = start + len(its_replies), first_choice + len(its_choices)
    action_of = np.concatenate(followed)
    order = np.argsort(action_of, kind="stable")
    rows = np.searchsorted(action_of[order], np.arange(actions + 1))
    return rows, np.concatenate(followers)[order], np.concatenate(replies), np.concatenate(choices)


def _replies(process: Process, followed: Array, actions: int, first_choice: int) -> tuple[Array, Array]:
    replies = np.full(len(followed) * process.states, BLOCKED, np.int32)
    if not len(followed):
        return replies, np.empty(0, np.int32)
    row_of = np.full(actions, -1)
    row_of[followed] = np.arange(len(followed))
    follows = row_of[process.actions] >= 0
    cells = (row_of[process.actions] * process.states + process.sources())[follows]
    targets = process.targets[follows].astype(np.int32)
    replies[cells] = targets
    firsts = np.flatnonzero(np.diff(cells, prepend=-1))
    sizes = np.diff(firsts, append=len(cells))
    several = sizes > 1
    before = sizes[several].cumsum() - sizes[several]
    replies[cells[firsts[several]]] = FIRST_CHOICE - (first_choice + before + np.arange(len(before)))
    return replies, np.insert(targets[np.repeat(several, sizes)], before, sizes[several])
