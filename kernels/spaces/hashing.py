"""Keys and the slots of the hash table, which is probed linearly. One body serves the CPU and CUDA.

A key's first word is handled apart from the loop over the others, since most keys have no others.
"""

from __future__ import annotations

from numpy import uint64

from riata.kernels.compilation import Array, subroutine

_LOW_BITS = 2**31 - 1


@subroutine
def _mix(hashed: int, word: int) -> int:
    """No product overflows, so the simulator's integers agree with the machine's."""
    wide = ((word ^ hashed) & _LOW_BITS) * 0x4F1BBCDD + ((word >> 31) & _LOW_BITS) * 0x2C1B3C6D
    wide = ((wide ^ (wide >> 31)) & _LOW_BITS) * 0x5BD1E995
    return (wide ^ (wide >> 29)) & _LOW_BITS


@subroutine
def hash_key(keys: Array, key: int) -> int:
    """A hash of 31 bits."""
    hashed = _mix(0, keys[uint64(key), 0])
    for word in range(1, keys.shape[1]):
        hashed = _mix(hashed, keys[uint64(key), uint64(word)])
    return hashed


@subroutine
def same_key(left: Array, left_row: int, right: Array, right_row: int) -> bool:
    word = 0
    while left[uint64(left_row), uint64(word)] == right[uint64(right_row), uint64(word)]:
        word += 1
        if word == left.shape[1]:
            return True
    return False


@subroutine
def copy_key(source: Array, source_row: int, target: Array, target_row: int) -> None:
    target[uint64(target_row), 0] = source[uint64(source_row), 0]
    for word in range(1, source.shape[1]):
        target[uint64(target_row), uint64(word)] = source[uint64(source_row), uint64(word)]


@subroutine
def table_entry(hashed: int, number: int) -> int:
    """A slot holds a state's hash beside its number, so a collision seldom reads the state. 0 is empty."""
    return (hashed << 32) | (number + 1)


@subroutine
def entry_number(entry: int) -> int:
    return (entry & 0xFFFFFFFF) - 1
