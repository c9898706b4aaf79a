"""Parallel composition: the dining philosophers, from arrays."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.networks.search import Search
from riata.kernels.networks.tables import Process
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts.gpu_checks import Check, Scale

_STEPS = 5  # take one fork, take the other, eat, put down the left, put down the right


def philosophers(count: int) -> list[Process]:
    """The last philosopher takes the forks in the other order, so there is no deadlock."""
    processes = []
    for seat in range(count):
        left_get, right_get, eat, left_put, right_put = 1 + _STEPS * seat + np.arange(_STEPS)
        gets = [right_get, left_get] if seat == count - 1 else [left_get, right_get]
        cycle = np.array([*gets, eat, left_put, right_put])
        processes.append(Process(np.arange(_STEPS + 1), cycle, np.roll(np.arange(_STEPS), -1), cycle))
        neighbour = 1 + _STEPS * ((seat + 1) % count)
        uses = np.array([*sorted([right_get, neighbour]), *sorted([right_put, neighbour + 3])])
        processes.append(Process(np.array([0, 2, 4]), uses, np.array([1, 1, 0, 0]), uses))
    return processes


def compose(count: int, device: str) -> Search:
    options, yields = Options(device=device), np.zeros(1 + _STEPS * count, np.bool_)
    return Search(philosophers(count), yields, options, keep_transitions=False).run(options, Deadline())


def _findings(count: int, device: str) -> tuple[int, Array, Array]:
    search = compose(count, device)
    store = search.store
    return search.transitions, store.states[: store.count], store.parents[: store.count]


def run(scale: Scale) -> Iterator[Check]:
    for count in scale.pick([3], [7], [11, 13]):
        yield Check("composition", f"{count} philosophers", partial(_findings, count))
