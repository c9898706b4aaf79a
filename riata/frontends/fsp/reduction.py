"""`minimal` and `deterministic`, with the results that LTSA gives."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

import numpy as np

from riata.frontends.fsp.bisimulation import weak_blocks
from riata.kernels.networks.tables import TAU
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.lts import Lts, spans
from riata.options import Options, require_memory
from riata.runtime.deadline import Deadline, polling

_BYTES_PER_MEMBER = 100  # of a Python set or list of integers
_BYTES_PER_TRANSITION = 300  # in Python's lists and dictionaries


class _Allowance:
    """Time and memory for work on Python's containers."""

    def __init__(self, system: Lts, options: Options, deadline: Deadline) -> None:
        self._options, self._deadline = options, deadline
        self._taken, self._what = 0, f"reducing a process of {system.states:,} states"
        self.take(_BYTES_PER_TRANSITION * len(system.actions))

    def take(self, size: int) -> None:
        self._taken += size
        self._deadline.check()
        require_memory(self._taken, self._options, self._what)


def without_tau_choices(system: Lts, options: Options, deadline: Deadline) -> Lts:
    """Bypass the states that can only take taus. LTSA does so before it minimises a composite."""
    while (system.actions == TAU).any():
        deadline.check()
        system, states = _without_tau_loops(system), system.states
        sources, degrees = system.sources(), np.append(np.diff(system.indptr), 0)  # the last is ERROR's
        bypassed = (degrees > 0) & (np.bincount(sources[system.actions != TAU], minlength=states + 1) == 0)
        bypassed[0] = False
        redirected = bypassed[system.targets] & ~bypassed[sources]
        edges, skipped = system.edges(), system.targets[redirected]
        size = len(edges) + int(degrees[skipped].sum())
        require_memory(_BYTES_PER_MEMBER * size, options, f"reducing a process of {states:,} states")
        onward = np.repeat(edges[redirected], degrees[skipped], axis=0)
        onward[:, 2] = system.targets[spans(system.indptr[skipped], degrees[skipped])]
        edges = np.vstack([edges[~redirected], onward])
        system = Lts.from_edges(system.alphabet, states, edges, system.end).reachable()
        if system.states == states:
            break
    return system


def _without_tau_loops(system: Lts) -> Lts:
    edges = system.edges()
    loops = (edges[:, 1] == TAU) & (edges[:, 0] == edges[:, 2])
    return Lts.from_edges(system.alphabet, system.states, edges[~loops], system.end)


def minimised(system: Lts, options: Options, deadline: Deadline) -> Lts:
    """The quotient by weak bisimilarity, without the taus that stay within a block."""
    allowance = _Allowance(system, options, deadline)
    system = _quotient(system, _tau_cycles(system))
    return _quotient(system, weak_blocks(system, allowance.take))


def _quotient(system: Lts, labels: Iterable[int]) -> Lts:
    numbers: dict[int, int] = {}
    return _without_tau_loops(
        system.merged(np.array([numbers.setdefault(label, len(numbers)) for label in labels]))
    )


def _tau_cycles(system: Lts) -> Iterable[int]:
    """Equal numbers for states that reach one another by taus."""
    silent = (system.actions == TAU) & (system.targets != ERROR)
    if not silent.any():
        return range(system.states)
    from riata.kernels.graphs import strong_components

    indptr = np.concatenate([[0], silent.cumsum()])[system.indptr]
    return strong_components(indptr, system.targets[silent], device="cpu").tolist()


def determinised(system: Lts, options: Options, deadline: Deadline) -> Lts:
    """The least deterministic system with the same traces. An action that may fail, fails.

    A system that is deterministic already is left as it is.
    """
    if system.is_deterministic():
        return system
    allowance = _Allowance(system, options, deadline)
    rows = [system.row(state) for state in polling(range(system.states))]
    subsets = [_closure(rows, [0])]
    if ERROR in subsets[0]:
        return Lts.from_edges(system.alphabet, 1, [(0, TAU, ERROR)])
    numbers, edges, ends = {subsets[0]: 0}, [], []
    for number, subset in enumerate(subsets):
        targets: dict[int, list[int]] = {}
        for action, target in chain.from_iterable(rows[state] for state in subset):
            targets.setdefault(action, []).append(target)
        targets.pop(TAU, None)
        if not targets and [state for state in subset if not rows[state]] == [system.end]:
            ends.append(number)
        for action, reached in targets.items():
            closed = _closure(rows, reached)
            if ERROR not in closed and numbers.setdefault(closed, len(subsets)) == len(subsets):
                subsets.append(closed)
                allowance.take(_BYTES_PER_MEMBER * len(closed))
            edges.append((number, action, numbers.get(closed, ERROR)))
        allowance.take(_BYTES_PER_TRANSITION * len(targets))
    return minimised(Lts.from_edges(system.alphabet, len(subsets), edges).ending_at(ends), options, deadline)


def _closure(rows: list[list[tuple[int, int]]], states: Iterable[int]) -> frozenset[int]:
    closed = set(states)
    pending = list(closed)
    while pending:
        state = pending.pop()
        for action, target in rows[state] if state != ERROR else ():
            if action != TAU:
                break
            if target not in closed:
                closed.add(target)
                pending.append(target)
    return frozenset(closed)
