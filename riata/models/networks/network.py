"""Processes that run in parallel over one alphabet: what a search explores and a trace is replayed on."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.networks.composition import Composition
from riata.kernels.networks.tables import TAU, Process
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.lts import Lts
from riata.options import Options

_STATES_KEPT = 2**18
Vector = tuple[int, ...]
"""The local state of each process."""


class Move(NamedTuple):
    action: int
    target: Vector

    @property
    def fails(self) -> bool:
        return ERROR in self.target


class Run(NamedTuple):
    """The moves of `prefix`, and then those of `cycle` for ever if there are any."""

    prefix: Sequence[Move]
    cycle: Sequence[Move] = ()


class Member(NamedTuple):
    """A process in a network. Its system is numbered by the network's alphabet, of which it has a part."""

    name: str
    system: Lts
    actions: frozenset[int]


class Network:
    """The actions in `yielding` happen only in states where no other can."""

    def __init__(self, members: Sequence[Member], yielding: Collection[str] = ()) -> None:
        self.members = members
        self.alphabet = members[0].system.alphabet
        self.yields = members[0].system.among(yielding)
        self.start: Vector = (0,) * len(members)
        self._allowed: set[tuple[Vector, Move]] = set()
        self._takers: dict[int, list[int]] = {}
        for number, member in enumerate(members):
            for action in member.actions:
                self._takers.setdefault(action, []).append(number)
        # As in LTSA, a process that is END from the start does not count as one that ends.
        ending = [member.actions for member in members if member.system.end]
        self._can_end = bool(ending) and len(frozenset().union(*ending)) == len(self._takers)

    @property
    def can_fail(self) -> bool:
        return any(member.system.can_fail for member in self.members)

    def search(self, options: Options, *, keep_transitions: bool) -> Composition:
        """A search that has not yet begun."""
        processes = [
            Process(system.indptr, system.actions, system.targets, np.array(sorted(actions), np.int64))
            for _, system, actions in self.members
        ]
        return Composition(processes, self.yields, options, keep_transitions=keep_transitions)

    def at_end(self, search: Composition, dead_ends: Array) -> Array:
        """Which dead ends are END and no deadlock: those where each process that has an END is there."""
        ended = np.full(len(dead_ends), self._can_end)
        for number, member in enumerate(self.members):
            if self._can_end and member.system.end is not None:
                ended &= search.local_states(number, dead_ends) == member.system.end
        return ended

    def is_end(self, dead_end: Vector) -> bool:
        """`at_end` for one vector."""
        pairs = zip(self.members, dead_end, strict=True)
        return self._can_end and all(member.system.end in (None, state) for member, state in pairs)

    def offers(self, vector: Vector) -> dict[int, dict[int, list[int]]]:
        """For each action that can happen, the targets of each process that takes part.

        This is the definition of composition, and shares nothing with the kernel. A tau takes only one of
        its processes.
        """
        offers: dict[int, dict[int, list[int]]] = {}
        for number, (member, state) in enumerate(zip(self.members, vector, strict=True)):
            for action, target in member.system.row(state):
                offers.setdefault(action, {}).setdefault(number, []).append(target)
        agreed = [a for a in sorted(offers) if a == TAU or len(offers[a]) == len(self._takers[a])]
        urgent = [action for action in agreed if not self.yields[action]]
        return {action: offers[action] for action in urgent or agreed}

    def allows(self, vector: Vector, move: Move) -> bool:
        """The runs that refute many formulas share few moves, so those are remembered."""
        if (vector, move) in self._allowed:
            return True
        if (is_allowed := self._allows(vector, move)) and len(self._allowed) * len(vector) < _STATES_KEPT:
            self._allowed.add((vector, move))
        return is_allowed

    def _allows(self, vector: Vector, move: Move) -> bool:
        targets = self.offers(vector).get(move.action, {})
        changed = {number for number, state in enumerate(vector) if move.target[number] != state}
        agreeing = {number for number, options in targets.items() if move.target[number] in options}
        if move.action == TAU:
            return bool(agreeing) and len(changed) <= 1 and changed <= agreeing
        return bool(agreeing) and len(agreeing) == len(targets) and changed <= agreeing

    def moves(self, vector: Vector) -> Iterator[Move]:
        for action, targets in self.offers(vector).items():
            for takers in [[number] for number in targets] if action == TAU else [list(targets)]:
                for chosen in product(*(targets[number] for number in takers)):
                    after = list(vector)
                    for number, target in zip(takers, chosen, strict=True):
                        after[number] = target
                    yield Move(action, tuple(after))
