"""Composition, terminal sets and a product with a monitor: the dining philosophers, from arrays."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from riata.kernels.networks.composition import Composition
from riata.kernels.networks.monitored import Monitor, Monitored, expand_monitored
from riata.kernels.networks.tables import Process
from riata.kernels.spaces.emptiness import accepted_path
from riata.kernels.spaces.search import Search
from riata.kernels.spaces.successors import Successors
from riata.kernels.spaces.terminal import future_of, terminal_sets
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts.gpu_checks import Check, Scale

MEMORY = 64
"""GiB."""
_STEPS = 5  # take one fork, take the other, eat, put down the left, put down the right


def philosophers(count: int, deadlocks: bool = False) -> list[Process]:
    """If the last philosopher takes the forks in the other order, there is no deadlock."""
    processes = []
    for seat in range(count):
        left_get, right_get, eat, left_put, right_put = 1 + _STEPS * seat + np.arange(_STEPS)
        gets = [right_get, left_get] if seat == count - 1 and not deadlocks else [left_get, right_get]
        cycle = np.array([*gets, eat, left_put, right_put])
        processes.append(Process(np.arange(_STEPS + 1), cycle, np.roll(np.arange(_STEPS), -1), cycle))
        neighbour = 1 + _STEPS * ((seat + 1) % count)
        uses = np.array([*sorted([right_get, neighbour]), *sorted([right_put, neighbour + 3])])
        processes.append(Process(np.array([0, 2, 4]), uses, np.array([1, 1, 0, 0]), uses))
    return processes


def compose(count: int, device: str, deadlocks: bool = False, keeps: bool = False) -> Composition:
    options, yields = Options(device=device, memory=MEMORY), np.zeros(1 + _STEPS * count, np.bool_)
    search = Composition(philosophers(count, deadlocks), yields, options, keep_transitions=keeps)
    return search.run(options, Deadline())


def _composition(count: int, deadlocks: bool, device: str) -> tuple[Any, ...]:
    """States are numbered alike on every device, so the path to the last one stands for all."""
    search = compose(count, device, deadlocks)
    path = search.path_to(search.states - 1)
    return search.states, search.transitions, search.dead_ends, path, search.keys_of(path)


def _progress(count: int, device: str) -> tuple[Any, ...]:
    search, actions = compose(count, device, keeps=True), np.arange(1 + _STEPS * count, dtype=np.int32)
    sets = partial(terminal_sets, width=len(actions))
    future = partial(future_of, entrance=0, marks_of=(actions == actions[-1]).astype(np.int32))
    return tuple(search.examine(work, Deadline()) for work in (sets, future))


def _ends(device: str) -> Any:
    """Of two processes that take one step each. This graph has no cycle."""
    steps = [Process(np.array([0, 1, 1]), np.array([a]), np.array([1]), np.array([a])) for a in (1, 2)]
    options = Options(device=device)
    search = Composition(steps, np.zeros(3, np.bool_), options, keep_transitions=True)
    return search.run(options, Deadline()).examine(partial(terminal_sets, width=3), Deadline())


def _liveness(count: int, device: str) -> tuple[Any, ...]:
    """Somebody always eats again. The letter says that one just did, and the monitor that none will."""
    options, actions = Options(device=device, memory=MEMORY), np.arange(1 + _STEPS * count)
    network = Composition(philosophers(count), actions < 0, options, keep_transitions=False)
    targets, marks = np.array([[0, 1, 0, 1], [0, 0, 0, 1]], np.int32)
    monitor = Monitor(np.array([0, 2, 3, 4, 4]), targets, marks, 0 * actions, 1 * (actions % _STEPS == 3), 1)
    successors = Successors(expand_monitored, Monitored(network.successors.tables, monitor, 0))
    search = Search(successors, np.zeros((1, network.store.words + 1), np.int64), keep_transitions=True)
    return accepted_path(search, 1, options, Deadline()), search.states, search.transitions


def run(scale: Scale) -> Iterator[Check]:
    for count, deadlocks in scale.pick([(3, True)], [(4, True), (7, False)], [(11, True), (15, False)]):
        work = partial(_composition, count, deadlocks)
        yield Check("composition", f"{count} philosophers", work, target="10" * (count == 15))
    count = scale.pick(2, 5, 12)
    yield Check("terminal sets", f"{count} philosophers", partial(_progress, count))
    yield Check("terminal sets", "no cycle", _ends)
    yield Check("product of a network", f"{count} philosophers", partial(_liveness, count))
