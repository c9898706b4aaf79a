"""Parallel composition: the dining philosophers, from arrays."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from riata.kernels.networks.search import Search
from riata.kernels.networks.tables import Process
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts.gpu_checks import Comparison
from scripts.measuring import best_of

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


def _findings(search: Search) -> tuple[int, bytes, bytes]:
    store = search.store
    return search.transitions, store.states[: store.count].tobytes(), store.parents[: store.count].tobytes()


def run(tiny: bool) -> Iterator[Comparison]:
    for count in (3,) if tiny else (11, 13):
        cpu, expected = best_of(partial(compose, count, "cpu"), 1 if tiny else 2)
        gpu, found = best_of(partial(compose, count, "cuda"), 1 if tiny else 2)
        size = f"{count} philosophers, {expected.states:,} states"
        yield Comparison("composition", size, _findings(found) == _findings(expected), cpu, gpu)
