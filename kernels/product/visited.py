"""The set of product vertices that have been reached: one bit for each, in words of 32.

Where the whole bitmap fits, a key's word has a fixed place. Otherwise only the words in use are kept, in
a hash table with linear probing, in which threads claim a slot by compare-and-swap.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import compare_and_swap
from riata.kernels.compilation import inlined
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, Int64s, Words, wide

SLOT_BYTES = 12
_FREE = 0


class Visited(NamedTuple):
    words: Words
    tags: Int64s
    """For each slot of the hash table, the last key of its word. Empty for a whole bitmap."""
    row_words: int
    """The words of one automaton state in a whole bitmap."""


def whole_bitmap(machine: Machine, automaton_states: int, model_states: int) -> Visited:
    row_words = -(-model_states // 32)
    return Visited(
        machine.full(automaton_states * row_words, 0, np.uint32), machine.empty(0, np.int64), row_words
    )


def hashed_bitmap(machine: Machine, slots: int) -> Visited:
    """`slots` is a power of two, up to 2^31."""
    return Visited(machine.full(slots, 0, np.uint32), machine.full(slots, _FREE, np.int64), 0)


@inlined
def bit_of(key: int) -> int:
    return 1 << (wide(key) & 31)


@inlined
def _home(tag: int) -> int:
    mixed = (((tag & LOW_HALF) >> 5) * 0x4F1BBCDD + (tag >> 32) * 0x2545F491) & LOW_HALF
    return ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) >> 20


@inlined
def word_of(visited: Visited, key: int, claim: bool) -> int:
    """Where the key's bit is. In a hash table that is -1 if it has no slot and cannot `claim` one."""
    tags = visited.tags
    if len(tags) == 0:
        return (key >> 32) * visited.row_words + ((key & LOW_HALF) >> 5)
    tag = wide(key) | 31
    home = _home(tag)
    for probe in range(len(tags)):
        slot = (home + probe) & (len(tags) - 1)
        found = tags[slot]
        if found == _FREE:
            if not claim:
                return -1
            found = compare_and_swap(tags, slot, _FREE, tag)
        if found == tag or found == _FREE:  # noqa: SIM109
            return slot
    return -1


@inlined
def first_key_of(visited: Visited, word: int) -> int:
    if len(visited.tags):
        return visited.tags[word] & ~31
    return (word // visited.row_words) << 32 | (word % visited.row_words) << 5


@inlined
def count_bits(word: int) -> int:
    word -= (word >> 1) & 0x55555555
    word = (word & 0x33333333) + ((word >> 2) & 0x33333333)
    return ((((word + (word >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF
