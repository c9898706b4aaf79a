"""A batch on a GPU: bounds with a lane for each state, then lassos with a lane for each lasso.

The batch goes in slices, each on a host thread, so that translating one overlaps with the device's work on
another. Between launches the host drops what is decided, which keeps the next launch's warps full.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise

import numpy as np
from numba import uint8, uint16, uint32

from riata.errors import GpuMemoryError
from riata.kernels.batch.bounds import PROVED, bound_as_team
from riata.kernels.batch.lassos import (
    ANY_SAMPLE,
    MOST_POSITIONS,
    NO_SAMPLE,
    REMEMBERED_STATES,
    Walks,
    record_lassos,
    refutes,
)
from riata.kernels.batch.layout import Answers, Batch, Models
from riata.kernels.batch.programs import (
    FIRST_ATOM,
    FIRST_GATE,
    PROBLEM,
    SLOTS,
    STATES,
    assign_lanes,
    translate_problems,
)
from riata.kernels.compilation import Array
from riata.kernels.compositional.solver import BOUNDS, HOLDS, OUTCOME, STAGE
from riata.kernels.gpu import SIMULATED, cuda, cuda_kernel, device_array, to_device
from riata.kernels.warps import LANES
from riata.runtime.cores import HelperThreads

_THREADS = 2 if SIMULATED else 128
_MOST_BLOCKS = 1 if SIMULATED else 2**20
_SLICE_PROBLEMS, _SLICE_NODES = 2**15, 2**24
_SAMPLE_ROUNDS = (4, 32)
"""Lassos for each problem that is still open. The first few refute most of those that any will."""


_INPUTS = "uint32[::1], int32[:, ::1], int64[:, ::1], int64[::1], int32[::1], int32[::1], bool_[::1]"


@cuda_kernel(f"void({_INPUTS}, int32[::1], int16[::1])")
def bound_problems(
    code: Array,
    programs: Array,
    extents: Array,
    indptr: Array,
    indices: Array,
    initial: Array,
    labels: Array,
    owners: Array,
    findings: Array,
) -> None:
    values = cuda.shared.array((SLOTS, _THREADS), uint32)
    models = Models(extents, indptr, indices, initial, labels)
    index = cuda.grid(1)
    while index < len(owners):
        bound_as_team(code, programs, models, owners[index], values, np.uint32(cuda.threadIdx.x), findings)
        index += cuda.gridsize(1)


@cuda_kernel(f"void({_INPUTS}, int32[:, ::1], int64, int64, bool_[::1])")
def sample_lassos(
    code: Array,
    programs: Array,
    extents: Array,
    indptr: Array,
    indices: Array,
    initial: Array,
    labels: Array,
    trials: Array,
    first_sample: int,
    log_samples: int,
    refuted: Array,
) -> None:
    values = cuda.shared.array((SLOTS, _THREADS), uint32)
    paths = cuda.shared.array((MOST_POSITIONS, _THREADS), uint16)
    seen_at = cuda.shared.array((REMEMBERED_STATES, _THREADS), uint8)
    models = Models(extents, indptr, indices, initial, labels)
    walks = Walks(paths, seen_at, np.uint32(cuda.threadIdx.x))
    index = cuda.grid(1)
    while index < len(refuted):
        trial, sample = trials[index >> log_samples], first_sample + (index & ((1 << log_samples) - 1))
        refuted[index] = refutes(code, programs[trial[0]], models, trial[1], sample, walks, values)
        index += cuda.gridsize(1)


def _blocks(threads: int) -> int:
    return min(-(-threads // _THREADS), _MOST_BLOCKS)


def _find_bounds(inputs: tuple, programs: Array) -> Array:
    # Packing loses less than half of each warp.
    owners = np.full(2 * int(np.minimum(programs[:, STATES], LANES).sum()) + LANES, -1, np.int32)
    threads = -(-assign_lanes(programs, LANES, owners) // LANES) * LANES
    findings = device_array(len(programs), np.int16)
    bound_problems.launch(_blocks(threads), _THREADS, *inputs, to_device(owners[:threads]), findings)
    return findings.copy_to_host()


def _find_refutations(inputs: tuple, starts: Array, unsettled: Array, samples: Array) -> None:
    """Put into `samples` the first that refutes each of the `unsettled` programs."""
    first = 0
    for count in _SAMPLE_ROUNDS:
        if not len(unsettled):
            return
        trials = to_device(np.column_stack([unsettled, starts[unsettled]]).astype(np.int32))
        found = device_array(len(unsettled) * count, np.bool_)
        sample_lassos.launch(
            _blocks(len(found)), _THREADS, *inputs, trials, first, count.bit_length() - 1, found
        )
        refuted = found.copy_to_host().reshape(-1, count)
        is_refuted = refuted.any(axis=1)
        samples[unsettled[is_refuted]] = first + refuted[is_refuted].argmax(axis=1)
        unsettled, first = unsettled[~is_refuted], first + count


def _decide_slice(batch: Batch, models: tuple, first: int, last: int, answers: Answers) -> None:
    code, programs = translate_problems(batch, first, last, LANES)
    if not len(programs):
        return
    # The teams of a warp should finish together.
    programs = programs[np.lexsort((programs[:, FIRST_ATOM] - programs[:, FIRST_GATE], programs[:, STATES]))]
    inputs = to_device(code), to_device(programs), *models
    findings = _find_bounds(inputs, programs)
    proved = programs[findings == PROVED, PROBLEM]
    answers.fields[proved, OUTCOME], answers.fields[proved, STAGE] = HOLDS, BOUNDS
    starts, is_false = findings >> 1, findings & 1 == 1
    samples = np.where((starts >= 0) & is_false, ANY_SAMPLE, NO_SAMPLE)
    with suppress(GpuMemoryError):  # the lassos found so far still count
        _find_refutations(inputs, starts, np.flatnonzero((starts >= 0) & ~is_false), samples)
    record_lassos(batch.models, programs, starts, samples, answers)


def decide_on_gpu(batch: Batch, answers: Answers, threads: int) -> None:
    """Fill in the answers that bounds and lassos give, as far as the GPU's memory lasts."""
    try:
        models = tuple(map(to_device, batch.models))
    except GpuMemoryError:
        return

    def decide(problems: tuple[int, int]) -> None:
        with suppress(GpuMemoryError):
            _decide_slice(batch, models, *problems, answers)

    by_nodes = np.searchsorted(batch.node_ends, np.arange(0, batch.node_ends[-1], _SLICE_NODES))
    cuts = {*by_nodes.tolist(), *range(0, len(batch.model_of), _SLICE_PROBLEMS), len(batch.model_of)}
    slices = list(pairwise(sorted(cuts)))
    if threads == 1 or len(slices) == 1:
        list(map(decide, slices))
    else:
        with HelperThreads(threads) as pool:
            list(pool.map(decide, slices))
