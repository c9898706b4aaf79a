"""Questions on a GPU: each block claims one after the other, and its threads share the search.

The structure stays on the device. Automata and programs go up, and verdicts and lassos come back.
"""

from __future__ import annotations

from typing import Any

import numba
from numba.extending import overload

from riata.errors import GpuMemoryError
from riata.kernels.atomics import atomic_add
from riata.kernels.gpu import (
    SIMULATED,
    Kernel,
    cuda,
    device_array,
    free_bytes,
    synchronize,
    to_device,
)
from riata.kernels.graphs.steps import Int64s, wide
from riata.kernels.patterns.layout import (
    Answers,
    Questions,
    Structure,
    Workspaces,
    workspace_bytes,
    workspaces,
)
from riata.kernels.patterns.product import QUESTION
from riata.kernels.patterns.search import decide
from riata.kernels.patterns.team import Team, agreed, block_barrier
from riata.kernels.signatures import annotated_types
from riata.runtime.deadline import Deadline

_LANES = 2 if SIMULATED else 64
_MOST_TEAMS = 2 if SIMULATED else 2048
_QUESTIONS_PER_TEAM = 8
"""In one launch, which nothing can interrupt."""

if not SIMULATED:
    overload(block_barrier, target="cuda")(lambda: lambda: cuda.syncthreads())


def _decide_claimed(
    first: int,
    last: int,
    effort: int,
    claimed: Int64s,
    structure: Structure,
    questions: Questions,
    answers: Answers,
    spaces: Workspaces,
) -> None:
    team, space = Team(wide(cuda.threadIdx.x), wide(cuda.blockDim.x)), wide(cuda.blockIdx.x)
    if first == 0:
        for index in range(team.lane, spaces.marks.shape[1], team.lanes):
            spaces.marks[space, index] = 0
    while True:
        if team.lane == 0:
            spaces.counters[space, QUESTION] = first + atomic_add(claimed, 0, 1)
        number = agreed(team, spaces.counters[space], QUESTION)
        if number >= last:
            return
        decide(team, number, effort, structure, questions, answers, spaces, space)


decide_claimed = Kernel(_decide_claimed, numba.void(*annotated_types(_decide_claimed)))


def upload(arrays: Any) -> Any:
    """A named tuple of arrays."""
    return arrays._make(map(to_device, arrays))


def decide_on_gpu(
    structure: Structure,
    questions: Questions,
    answers: Answers,
    vertices: int,
    effort: int,
    memory: int,
    deadline: Deadline,
) -> None:
    """The structure is on the device already. `GpuMemoryError` leaves the answers as they were."""
    count, states = len(questions.spans), len(structure.indptr) - 1
    room = min(memory, free_bytes() // 2)
    teams = min(count, _MOST_TEAMS, room // workspace_bytes(states, vertices))
    if not teams:
        raise GpuMemoryError("the GPU has no room for a product")
    asked = upload(questions)
    fields, used = to_device(answers.fields), to_device(answers.used)
    lassos = device_array(len(answers.lassos), answers.lassos.dtype)
    found = Answers(fields, lassos, used)
    spaces = workspaces(device_array, teams, states, vertices)
    for first in range(0, count, teams * _QUESTIONS_PER_TEAM):
        deadline.check()
        last, claimed = min(count, first + teams * _QUESTIONS_PER_TEAM), to_device(0 * answers.used)
        decide_claimed.launch(teams, _LANES, first, last, effort, claimed, structure, asked, found, spaces)
        synchronize()
    fields.copy_to_host(answers.fields)
    used.copy_to_host(answers.used)
    if size := min(int(answers.used[0]), len(answers.lassos)):
        lassos[:size].copy_to_host(answers.lassos[:size])
