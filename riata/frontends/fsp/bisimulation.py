"""Weak bisimilarity, by refining signatures (Blom and Orzan 2003).

A state's signature has, for each action, the blocks that it can reach by that action with any number of
taus on either side. ERROR, and having ended, count as two more blocks. After a block splits, only the
states that can reach its new parts are looked at again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from graphlib import TopologicalSorter
from sys import getsizeof
from typing import Any

from riata.kernels.networks.tables import TAU
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.lts import Lts
from riata.runtime.deadline import polling

_FAILED, _ENDED, _FIRST_BLOCK = range(3)
_MOST_BITS = 2**16


def weak_blocks(system: Lts, take_bytes: Callable[[int], None]) -> list[int]:
    """Equal numbers for bisimilar states. The system has no cycle of taus. `take_bytes` may raise to stop."""
    refinement = _Refinement(system, take_bytes)
    stale: Iterable[int] = range(system.states)
    while moved := refinement.split(refinement.sign(stale)):
        stale = refinement.observers_of(moved)
    return refinement.blocks


class _Refinement:
    def __init__(self, system: Lts, take_bytes: Callable[[int], None]) -> None:
        self._end, self._take_bytes = system.end, take_bytes
        self._rows = [system.row(state) for state in polling(range(system.states))]
        self._sources: list[list[int]] = [[] for _ in self._rows]
        self._tau_sources: list[list[int]] = [[] for _ in self._rows]
        for source, row in polling(enumerate(self._rows)):
            for action, target in row:
                if target != ERROR:
                    (self._tau_sources if action == TAU else self._sources)[target].append(source)
        order = TopologicalSorter(dict(enumerate(self._tau_sources))).static_order()
        self._rank = {state: -position for position, state in polling(enumerate(order))}
        # Taus make sets of blocks large, which suits the bits of an integer. Both kinds of set have `|`.
        self._as_bits = any(self._tau_sources) and system.states <= _MOST_BITS
        self._signatures: dict[int, dict[int, Any]] = {ERROR: {TAU: self._only(_FAILED)}}
        self._bytes = [0] * system.states
        self.blocks = [_FIRST_BLOCK] * system.states
        self._sizes = {_FIRST_BLOCK: system.states}

    def _only(self, block: int) -> Any:
        return 1 << block if self._as_bits else frozenset([block])

    def sign(self, stale: Iterable[int]) -> list[int]:
        """Renew these states' signatures, each after those that it reaches by a tau."""
        states, signatures = sorted(stale, key=self._rank.__getitem__), self._signatures
        for state in states:
            silently = self._only(self.blocks[state])
            if state == self._end:
                silently |= self._only(_ENDED)
            for action, target in self._rows[state]:
                if action == TAU:
                    silently |= signatures[target][TAU]
            signatures[state] = {TAU: silently}
            self._count_bytes(state)
        for state in states:
            signature = signatures[state]
            for taken, target in self._rows[state]:
                onward = signatures[target].items() if taken == TAU else [(taken, signatures[target][TAU])]
                for action, blocks in onward:
                    signature[action] = signature[action] | blocks if action in signature else blocks
            self._count_bytes(state)
        return states

    def _count_bytes(self, state: int) -> None:
        size = sum(map(getsizeof, self._signatures[state].values()))
        self._take_bytes(size - self._bytes[state])
        self._bytes[state] = size

    def split(self, states: list[int]) -> list[int]:
        """Part the renewed states by signature, and return those that moved to a new block.

        A block's number stays with its other members, or with its largest part if there are none.
        """
        parts: dict[tuple[int, frozenset[Any]], list[int]] = {}
        for state in polling(states):
            parts.setdefault((self.blocks[state], frozenset(self._signatures[state].items())), []).append(
                state
            )
        renewed = Counter(self.blocks[state] for state in states)
        unclaimed = {block for block, count in renewed.items() if count == self._sizes[block]}
        moved = []
        for part in sorted(parts.values(), key=len, reverse=True):
            old, new = self.blocks[part[0]], _FIRST_BLOCK + len(self._sizes)
            if old in unclaimed:
                unclaimed.remove(old)
                continue
            self._sizes[old] -= len(part)
            self._sizes[new] = len(part)
            for state in part:
                self.blocks[state] = new
            moved += part
        return moved

    def observers_of(self, states: list[int]) -> set[int]:
        """The states whose signatures name the blocks of these."""
        silent = self._before_taus(states)
        return self._before_taus(silent.union(*(self._sources[state] for state in silent)))

    def _before_taus(self, states: Iterable[int]) -> set[int]:
        found = set(states)
        pending = list(found)
        while pending:
            fresh = set(self._tau_sources[pending.pop()]) - found
            found |= fresh
            pending += fresh
        return found
