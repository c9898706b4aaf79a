"""Drawing successors in constant time, by Walker's alias method as Vose (1991) builds its tables.

Random numbers are SplitMix64 (Steele, Lea and Flood 2014) of a counter: each depends on the seed, the
run's number and the step alone. All arithmetic on them is on integers. So a run is the same whichever
thread or device makes it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR, _SECOND_FACTOR = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_THRESHOLD, _OWN = 0, 1


class Sampler(NamedTuple):
    """A chain's alias tables. One more row, after those of the states, draws an initial state."""

    indptr: Array
    cells: Array
    """For each transition: a threshold, its own target, and the target for draws past the threshold."""
    bits: int
    """The random bits in a draw: as many as can be multiplied by a row's length in 63."""

    @classmethod
    def of(cls, indptr: Array, indices: Array, probabilities: Array, initial: Array) -> Sampler:
        indptr = np.append(indptr, indptr[-1] + len(initial))
        degrees = np.diff(indptr)
        shares = np.append(probabilities * np.repeat(degrees[:-1], degrees[:-1]), np.ones(len(initial)))
        targets, aliases = np.append(indices, initial), np.arange(len(shares))
        _pair_small_with_large(indptr, shares, aliases, np.empty(degrees.max(), np.int64))
        bits = 62 - int(degrees.max()).bit_length()
        thresholds = np.ldexp(np.minimum(shares, 1), bits).astype(np.int64)
        return cls(indptr, np.stack([thresholds, targets, targets[aliases]], axis=1), bits)


@compiled(allocates=False)
def _pair_small_with_large(indptr: Array, shares: Array, aliases: Array, stacks: Array) -> None:
    """Fill up each cell whose share is under one from a cell whose share is over it."""
    for row in range(len(indptr) - 1):
        small, large = 0, len(stacks)
        for cell in range(indptr[row], indptr[row + 1]):
            if shares[cell] < 1:
                stacks[small] = cell
                small += 1
            else:
                large -= 1
                stacks[large] = cell
        while small and large < len(stacks):
            taker, giver = stacks[small - 1], stacks[large]
            aliases[taker] = giver
            shares[giver] = (shares[giver] + shares[taker]) - 1
            if shares[giver] < 1:
                stacks[small - 1] = giver
                large += 1
            else:
                small -= 1


@subroutine
def _scramble(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(30))) * _FIRST_FACTOR
    value = (value ^ (value >> np.uint64(27))) * _SECOND_FACTOR
    return value ^ (value >> np.uint64(31))


@subroutine
def stream_of(seed: int, run: int) -> np.uint64:
    return _scramble(_scramble(np.uint64(seed) + _GAMMA) + np.uint64(run) * _GAMMA)


@subroutine
def random_word(stream: np.uint64, index: int) -> np.int64:
    """64 random bits."""
    return np.int64(_scramble(stream + np.uint64(np.int64(index)) * _GAMMA))


@subroutine
def draw(indptr: Array, cells: Array, bits: int, stream: np.uint64, step: int, state: int) -> int:
    """The run's state at `step`, given the one before. Before step 0 that is the sampler's last row."""
    random = np.int64(_scramble(stream + np.uint64(step) * _GAMMA) >> np.uint64(64 - bits))
    # Unsigned indices spare the test for a negative one, which is a good part of a step's cost.
    first = indptr[np.uint64(state)]
    scaled = random * (indptr[np.uint64(state + 1)] - first)
    cell = np.uint64(first + (scaled >> bits))
    past_threshold = (scaled & ((1 << bits) - 1)) >= cells[cell, _THRESHOLD]
    return cells[cell, np.uint64(_OWN + past_threshold)]


def sample_path(sampler: Sampler, seed: int, run: int, steps: int) -> Array:
    """The states of the numbered run."""
    path = np.empty(steps + 1, np.int64)
    _fill_path(*sampler, seed, run, path)
    return path


@compiled(allocates=False)
def _fill_path(indptr: Array, cells: Array, bits: int, seed: int, run: int, path: Array) -> None:
    stream, state = stream_of(seed, run), len(indptr) - 2
    for step in range(len(path)):
        state = path[step] = draw(indptr, cells, bits, stream, step, state)
