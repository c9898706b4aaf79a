"""Snapshots of 64 random runs, and what can be counted in them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.circuits.aig import Literals
from riata.kernels.aigs.cpu import Snapshots
from riata.kernels.compilation import Array
from riata.learners.probes.measures import share

_SEED = 0
"""For NumPy's `RandomState`, whose numbers are the same in every version."""
_RAREST = 2.0**-14


class Runs(NamedTuple):
    """Snapshots in which some lane met the constraints. Each row of `values` is zero in all other lanes."""

    ticks: Array
    values: Array
    legal: Array

    @classmethod
    def of(cls, ticks: list[int], taken: Snapshots) -> Runs:
        rows = np.flatnonzero(taken.legal)
        values = taken.values if len(rows) == len(taken.legal) else taken.values[rows]
        values &= taken.legal[rows, None]
        return cls(np.array(ticks)[rows], values.view(np.uint64), taken.legal[rows].view(np.uint64))

    @property
    def samples(self) -> int:
        return int(np.bitwise_count(self.legal).sum())

    def rows(self, chosen: slice) -> Runs:
        return Runs(self.ticks[chosen], self.values[chosen], self.legal[chosen])

    def words(self, chosen: Literals) -> Array:
        """By snapshot and literal."""
        return self.values[:, chosen >> 1] ^ self.legal[:, None] * (chosen & 1).astype(np.uint64)


def rarity(frequency: float) -> float:
    """In bits."""
    return -float(np.log2(max(frequency, _RAREST)))


def ones(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=0, dtype=np.int32)


def true_shares(runs: Runs) -> Array:
    return ones(runs.values) / max(1, runs.samples)


def toggle_rates(runs: Runs) -> Array:
    both = runs.legal[1:] & runs.legal[:-1]
    return ones((runs.values[1:] ^ runs.values[:-1]) & both[:, None]) / max(1, int(ones(both)))


def unchanged_snapshots(runs: Runs) -> Array:
    """By node: how many passed before it had had both values."""
    nodes = runs.values.shape[1]
    was_true, was_false, count = (
        np.zeros(nodes, np.bool_),
        np.zeros(nodes, np.bool_),
        np.zeros(nodes, np.uint8),
    )
    for values, legal in zip(runs.values, runs.legal, strict=True):
        was_true |= values != 0
        was_false |= values != legal
        count += ~(was_true & was_false)
    return count


def lanes(words: Array) -> Array:
    """With one more axis, of 64 bits."""
    return np.unpackbits(words.astype("<u8")[..., None].view(np.uint8), axis=-1, bitorder="little")


def new_states(runs: Runs, latches: slice) -> float:
    """A state's hash has 32 parities, each of a random half of the latches."""
    words = np.ascontiguousarray(runs.values[:, latches].T)
    halves = np.random.RandomState(_SEED).rand(32, len(words)) < 0.5
    parities = np.array([np.bitwise_xor.reduce(words[half], axis=0) for half in halves])
    hashes = (lanes(parities).astype(np.int64) << np.arange(32)[:, None, None]).sum(axis=0)
    hashes = hashes[lanes(runs.legal) > 0]
    early = 3 * len(hashes) // 4
    return share((np.unique(hashes, return_index=True)[1] >= early).sum(), len(hashes) - early)


def node_hashes(runs: Runs) -> Array:
    """Up to negation, which turns a node's hash `h` into that of the legal lanes less `h`."""
    weights = np.random.RandomState(_SEED).randint(2**62, size=len(runs.legal), dtype=np.uint64) * 2 + 1
    hashes = np.einsum("i,ij->j", weights, runs.values)
    return np.minimum(hashes, (weights * runs.legal).sum(keepdims=True) - hashes)


def distinct(values: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values))))
