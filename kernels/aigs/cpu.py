"""Random runs on one core, and the recording of the run that hit a bad state on either device."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.aigs.layout import Circuit
from riata.kernels.aigs.walks import AGE, EFFORT, HITS, LEGAL, TICK, advance, column_words, ticks_within
from riata.kernels.compilation import Array, compiled
from riata.runtime.deadline import Deadline

_EFFORT_PER_STRETCH = 2**22
_LONGEST_RUN, _MOST_RECORDED_BYTES = 2**23, 2**27


class Hit(NamedTuple):
    """A column that stands at a bad step. Hits sort by their length."""

    age: int
    number: int
    tick: int
    lanes: int


def run_lengths(circuit: Circuit) -> Array:
    """Columns take these in turn, so shallow and deep search get equal time."""
    longest = min(_LONGEST_RUN, _MOST_RECORDED_BYTES // (1 + circuit.inputs))
    return np.minimum([2**5, 2**8, 2**12, longest], max(1, longest)).astype(np.int64)


def shortest_hit(status: Array) -> Hit | None:
    """Given the last words of the columns, by word and then by column."""
    numbers = np.flatnonzero(status[HITS]).tolist()
    return min(
        (Hit(int(status[AGE, k]), k, int(status[TICK, k]), int(status[HITS, k])) for k in numbers),
        default=None,
    )


class CpuColumns:
    def __init__(self, circuit: Circuit, seed: int, count: int = 4) -> None:
        self._circuit, self._seed, self._lengths = circuit, seed, run_lengths(circuit)
        self._columns = np.zeros((count, column_words(circuit)), np.int64)
        self.stretch = ticks_within(circuit, _EFFORT_PER_STRETCH)
        """Ticks that take some milliseconds."""

    def advance(self, ticks: int) -> Hit | None:
        nothing = np.empty((0, 0), np.uint8)
        for number, column in enumerate(self._columns):
            length, end = self._lengths[number % len(self._lengths)], column[TICK] + ticks
            _advance(self._circuit, column, self._seed, number, length, end, 0, nothing)
        return shortest_hit(self._columns[:, AGE:].T)


def recorded(circuit: Circuit, seed: int, hit: Hit, deadline: Deadline) -> tuple[Array, Array]:
    """The first state and the inputs of one of its lanes, without the steps that were taken back."""
    column, lane = np.zeros(column_words(circuit), np.int64), (hit.lanes & -hit.lanes).bit_length() - 1
    column[TICK] = hit.tick - hit.age
    steps, stretch = (
        np.empty((hit.age, 1 + circuit.inputs), np.uint8),
        ticks_within(circuit, _EFFORT_PER_STRETCH),
    )
    _advance(circuit, column, seed, hit.number, hit.age, column[TICK] + 1, lane, steps)
    initial = (column[1 + circuit.inputs :][: len(circuit.next)] >> lane & 1).astype(np.uint8)
    for end in range(column[TICK], hit.tick, stretch):
        deadline.check()
        _advance(circuit, column, seed, hit.number, hit.age, min(end + stretch, hit.tick), lane, steps)
    is_legal = steps[:, 0].astype(np.bool_)
    return initial, steps[is_legal & np.append(is_legal[1:], True), 1:]


class Snapshots(NamedTuple):
    values: Array
    """By snapshot and node."""
    legal: Array
    """By snapshot: the lanes that met the constraints."""
    hit: int | None
    """The first step in which a lane was bad, with a snapshot or without."""


def snapshots(circuit: Circuit, seed: int, ticks: list[int], most_effort: int) -> Snapshots:
    """Of one column's runs after these numbers of steps, or the first of them that the effort allows."""
    nodes = 1 + circuit.inputs + len(circuit.next) + len(circuit.gates)
    column, nothing = np.zeros(column_words(circuit), np.int64), np.empty((0, 0), np.uint8)
    values, legal, hit = np.empty((len(ticks), nodes), np.int64), list[int](), None
    for row, tick in zip(values, ticks, strict=True):
        _advance(circuit, column, seed, 0, ticks[-1], tick, 0, nothing)
        if column[HITS]:
            hit, column[HITS], circuit = int(column[AGE]) - 1, 0, circuit._replace(bad=0)
            _advance(circuit, column, seed, 0, ticks[-1], tick, 0, nothing)
        row[:] = column[:nodes]
        legal.append(column[LEGAL])
        if column[EFFORT] > most_effort:
            break
    return Snapshots(values[: len(legal)], np.array(legal, np.int64), hit)


@compiled(allocates=False)
def _advance(
    circuit: Circuit, column: Array, seed: int, number: int, length: int, end: int, lane: int, steps: Array
) -> None:
    """If `steps` has rows, each gets whether the lane met the constraints, and then its inputs."""
    while column[TICK] < end and not column[HITS]:
        advance(circuit, column, seed, number, length, column[TICK] + 1 if len(steps) else end)
        if len(steps):
            steps[column[AGE] - 1, 0] = column[LEGAL] >> lane & 1
            for node in range(1, 1 + circuit.inputs):
                steps[column[AGE] - 1, node] = column[node] >> lane & 1
