"""The lassos of `kernels.compositional.sampling` on a GPU, with each lane on a lasso of its own.

A lasso depends only on its start and its sample number. So no path is downloaded: a lane says whether its
lasso refutes the formula, and the host walks that one again.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy import int64, uint32, uint64

from riata.kernels.batch.layout import ATOMS, EDGES, LABELS, ROWS, Answers, Models
from riata.kernels.batch.programs import END, FIRST_ATOM, FIRST_GATE, MODEL, PROBLEM, ROOT, SLOTS, STATES
from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.compositional.circuit import AND, NEXT, UNTIL
from riata.kernels.compositional.sampling import below, next_random
from riata.kernels.compositional.solver import BOUNDS, LASSO_SIZE, LASSOS, LOOP, OUTCOME, STAGE, VIOLATED
from riata.kernels.compositional.workspace import power_of_two_above

MOST_POSITIONS = 31
"""The 32nd bit of a value takes the carry."""
REMEMBERED_STATES = 32
_LONGEST_DETOUR = 8

ANY_SAMPLE, NO_SAMPLE = -1, -2
"""In place of a refuting sample's number: the bounds show that all refute, or none has been found."""


class Walks(NamedTuple):
    """Arrays with a column for each thread, of which `thread` is this one's.

    `seen_at` hashes a state to its last position. It has a power of two of rows, and may start with any
    unsigned values. A collision only makes a walk miss that a state has recurred.
    """

    paths: Array
    seen_at: Array
    thread: Any


@subroutine
def _walk(models: Models, extent: Array, start: int, sample: int, walks: Walks) -> tuple[int, int]:
    """Walk a few steps, more for later samples, and on until a state recurs. Return the size and loop.

    The size is 0 if the path does not fit.
    """
    paths, seen_at, thread = walks
    least, seed = min(sample, _LONGEST_DETOUR), (sample + 1) * 0x4F1BBCDD & 0x7FFFFFFF
    size, state, rows, edges = 0, uint32(start), extent[ROWS], extent[EDGES]
    while size < len(paths):
        paths[uint32(size), thread], seen_at[state & (len(seen_at) - 1), thread] = state, size
        size, seed = size + 1, next_random(seed)
        first = models.indptr[uint64(rows + state)]
        degree = models.indptr[uint64(rows + state + 1)] - first
        state = uint32(models.indices[uint64(edges + first + below(seed, degree))])
        loop = int64(seen_at[state & (len(seen_at) - 1), thread])
        if size >= least and loop < size and paths[loop, thread] == state:
            return size, int(loop)
    return 0, 0


@subroutine
def _read(values: Array, thread: Any, literal: Any) -> Any:
    value = values[literal >> 1 & (SLOTS - 1), thread]
    return uint32(~value) if literal & 1 else value


@subroutine
def _carries(generate: Any, either: Any, carry: Any) -> Any:
    return uint32(uint32(int64(either) + generate + carry ^ either ^ generate) >> uint32(1))


@subroutine
def refutes(
    code: Array, program: Array, models: Models, start: int, sample: int, walks: Walks, values: Array
) -> bool:
    """Whether the formula is false on this sample. `values` has a row for each slot."""
    extent, thread = models.extents[uint64(program[MODEL])], walks.thread
    size, loop = _walk(models, extent, start, sample, walks)
    if not size:
        return False
    first_atom, labels, atoms = uint32(program[FIRST_ATOM]), extent[LABELS], extent[ATOMS]
    start_bit, loop_bit = uint32(1 << size - 1), uint32(1 << size - 1 - loop)
    values[0, thread] = 0
    for index in range(program[END] - program[FIRST_ATOM]):
        value, bit, position, column = uint32(0), start_bit, 0, labels + code[uint64(first_atom + index)]
        while bit:
            if models.labels[uint64(column + walks.paths[uint32(position), thread] * atoms)]:
                value = uint32(value | bit)
            bit, position = uint32(bit >> uint32(1)), position + 1
        values[uint32(SLOTS - 1 - index), thread] = value
    place = uint32(program[FIRST_GATE])
    while place < first_atom:
        gate, place = code[place], uint32(place + 1)
        op, left, right = gate >> 24, _read(values, thread, gate), _read(values, thread, gate >> 8)
        if op == UNTIL:
            # The last position is followed by the loop's first, whose value needs no carry from the end.
            either = uint32(left | right)
            value = _carries(right, either, int64(uint32(_carries(right, either, 0) & loop_bit) != 0))
        elif op == NEXT:
            value = uint32(right << uint32(1) | int64(uint32(right & loop_bit) != 0))
        else:
            value = uint32(left & right if op == AND else left ^ right)
        values[gate >> 16 & (SLOTS - 1), thread] = value
    return not _read(values, thread, program[ROOT]) & start_bit


@compiled
def record_lassos(models: Models, programs: Array, starts: Array, samples: Array, answers: Answers) -> None:
    """Answer each program that has a refuting sample with that lasso."""
    seen_at = np.zeros((power_of_two_above(max(programs[:, STATES].max(), REMEMBERED_STATES)), 1), np.uint16)
    paths = answers.paths.reshape(-1, 1)
    for index in range(len(programs)):
        sample, problem = samples[index], programs[index, PROBLEM]
        if sample == NO_SAMPLE:
            continue
        path = paths[answers.path_starts[problem] : answers.path_starts[problem + 1]]
        walks = Walks(path, seen_at if sample == ANY_SAMPLE else seen_at[:REMEMBERED_STATES], 0)
        size, loop = _walk(
            models, models.extents[programs[index, MODEL]], starts[index], max(sample, 0), walks
        )
        if size:
            fields = answers.fields[problem]
            fields[OUTCOME], fields[STAGE] = VIOLATED, BOUNDS if sample == ANY_SAMPLE else LASSOS
            fields[LASSO_SIZE], fields[LOOP] = size, loop
