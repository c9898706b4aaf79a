"""A table that numbers names, for compiled code: open addressing over slices of code points."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, allocating_subroutine, inlined, subroutine

_LONG_NAME = 64


@allocating_subroutine
def new_names(most_names: int, most_characters: int) -> tuple[Array, Array, Array, Array]:
    """An empty table: its characters, where each name ends in them, its slots and its size."""
    slots = 8
    while slots <= most_names:
        slots *= 2
    ends = np.empty(most_names + 1, np.int32)
    ends[0] = 0
    return np.empty(most_characters, np.int32), ends, np.zeros(slots, np.int32), np.zeros(1, np.int32)


@inlined
def _slot(names: tuple, text: Array, start: int, end: int) -> int:
    """The slot that holds this name, or the empty one where it belongs."""
    characters, ends, slots, _ = names
    slot = end - start
    # Hashing only the end of a long word keeps a run of `XXXX…` linear.
    for position in range(max(start, end - _LONG_NAME), end):
        slot = (slot * 1_000_003 + text[position]) & 0xFFFFFFFF
    slot = (slot * 0x2545F491 >> 20) & (len(slots) - 1)
    while slots[slot]:
        stored = ends[slots[slot] - 1]
        if ends[slots[slot]] - stored == end - start:
            matched = 0
            while matched < end - start and characters[stored + matched] == text[start + matched]:
                matched += 1
            if matched == end - start:
                break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@subroutine
def find_name(names: tuple, text: Array, start: int, end: int) -> int:
    """The number of the name `text[start:end]`, or -1."""
    return names[2][_slot(names, text, start, end)] - 1


@subroutine
def add_name(names: tuple, text: Array, start: int, end: int) -> int:
    """The number of the name `text[start:end]`, which is added if it is new."""
    characters, ends, slots, size = names
    slot = _slot(names, text, start, end)
    if not slots[slot]:
        for offset in range(end - start):
            characters[ends[size[0]] + offset] = text[start + offset]
        size[0] += 1
        ends[size[0]] = ends[size[0] - 1] + end - start
        slots[slot] = size[0]
    return slots[slot] - 1
