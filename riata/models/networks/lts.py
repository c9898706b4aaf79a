"""Labelled transition systems as compressed sparse rows, and FSP's operations on their alphabets."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from riata.kernels.compilation import Array
from riata.kernels.networks.rows import sort_rows
from riata.kernels.networks.tables import TAU
from riata.kernels.spaces.successors import ERROR

TAU_NAME = "tau"
Renaming = Mapping[str, Sequence[str]]
"""The new names of each action; `TAU_NAME` hides it."""


@dataclass(frozen=True, eq=False)
class Lts:
    """State 0 is initial, and a target may be `ERROR`. Rows are sorted and free of repeats."""

    alphabet: tuple[str, ...]
    """The name of each action number, starting with `TAU_NAME`."""
    indptr: Array
    actions: Array
    targets: Array
    end: int | None = None
    """The state END, if it can be reached."""

    @classmethod
    def from_rows(
        cls, alphabet: Iterable[str], indptr: Array, actions: Array, targets: Array, end: int | None = None
    ) -> Lts:
        """From rows in any order. The arrays are sorted in place."""
        size = sort_rows(indptr, actions, targets)
        return cls(tuple(alphabet), indptr, actions[:size], targets[:size], end)

    @classmethod
    def from_edges(
        cls, alphabet: Iterable[str], states: int, edges: ArrayLike, end: int | None = None
    ) -> Lts:
        """From rows of source, action number and target."""
        sources, actions, targets = np.asarray(edges, np.int32).reshape(-1, 3).T
        order = np.argsort(sources, kind="stable")
        indptr = np.searchsorted(sources[order], np.arange(states + 1)).astype(np.int64)
        return cls.from_rows(alphabet, indptr, actions[order], targets[order], end)

    @property
    def states(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.alphabet)}

    @cached_property
    def can_fail(self) -> bool:
        return bool(self.targets.min(initial=0) == ERROR)

    def sources(self) -> Array:
        return np.repeat(np.arange(self.states, dtype=np.int32), np.diff(self.indptr))

    def edges(self) -> Array:
        return np.column_stack([self.sources(), self.actions, self.targets])

    def dead_ends(self) -> Array:
        return np.flatnonzero(self.indptr[1:] == self.indptr[:-1])

    def row(self, state: int) -> list[tuple[int, int]]:
        """The action and target of each transition of a state."""
        edges = slice(self.indptr[state], self.indptr[state + 1])
        return list(zip(self.actions[edges].tolist(), self.targets[edges].tolist(), strict=True))

    def among(self, names: Iterable[str]) -> Array:
        """For each action number, whether it is one of the names."""
        chosen = np.zeros(len(self.alphabet), np.bool_)
        chosen[[self.numbers[name] for name in names if name in self.numbers]] = True
        return chosen

    def is_deterministic(self) -> bool:
        """Whether there is no tau, and no state has two transitions with one action."""
        repeats = (np.diff(self.actions) == 0) & (np.diff(self.sources()) == 0)
        return not repeats.any() and not (self.actions == TAU).any()

    def size_when_renamed(self, renaming: Renaming) -> int:
        """The number of transitions, at most."""
        copies = [len(renaming.get(name, (name,))) for name in self.alphabet]
        return int(np.bincount(self.actions, minlength=len(copies)) @ copies)

    def renamed(self, renaming: Renaming) -> Lts:
        """With each transition copied for each new name of its action."""
        names = chain.from_iterable(renaming.get(name, (name,)) for name in self.alphabet)
        alphabet = tuple(dict.fromkeys(names))
        return self.renumbered(renaming, alphabet, {name: number for number, name in enumerate(alphabet)})

    def renumbered(self, renaming: Renaming, alphabet: tuple[str, ...], numbers: Mapping[str, int]) -> Lts:
        """`renamed`, into an alphabet that is given with the number of each of its actions."""
        images = [renaming.get(name, (name,)) for name in self.alphabet]
        copies = np.array([len(names) for names in images])
        flat = np.array([numbers[name] for names in images for name in names], np.int32)
        if (copies == 1).all():
            return Lts.from_rows(
                alphabet, self.indptr.copy(), flat[self.actions], self.targets.copy(), self.end
            )
        repeats = copies[self.actions]
        actions = flat[spans((copies.cumsum() - copies)[self.actions], repeats)]
        indptr = np.concatenate([[0], repeats.cumsum()])[self.indptr]
        return Lts.from_rows(alphabet, indptr, actions, np.repeat(self.targets, repeats), self.end)

    def hiding(self, hidden: Collection[str]) -> Lts:
        return self.renamed(dict.fromkeys(hidden, (TAU_NAME,))) if hidden else self

    def merged(self, blocks: Array) -> Lts:
        """With each state replaced by its block. State 0 is in block 0, and those in block -1 are dropped."""
        of_target = np.append(blocks, ERROR)
        edges = np.column_stack([blocks[self.sources()], self.actions, of_target[self.targets]])
        end = None if self.end is None or blocks[self.end] < 0 else int(blocks[self.end])
        return Lts.from_edges(self.alphabet, int(blocks.max()) + 1, edges[edges[:, 0] >= 0], end)

    def ending_at(self, ends: ArrayLike) -> Lts:
        """With these dead ends, in rising order, merged into one END."""
        ends = np.asarray(ends)
        if not len(ends):
            return self
        stays = np.ones(self.states, np.bool_)
        stays[ends[1:]] = False
        renumbered = np.append(stays.cumsum() - 1, ERROR).astype(np.int32)
        renumbered[ends] = ends[0]
        indptr = self.indptr[np.append(stays, True)]
        return Lts.from_rows(
            self.alphabet, indptr, self.actions.copy(), renumbered[self.targets], int(ends[0])
        )

    def reachable(self) -> Lts:
        starts, targets = self.indptr.tolist(), self.targets.tolist()
        order, seen = [0], {0, ERROR}
        for state in order:
            for target in targets[starts[state] : starts[state + 1]]:
                if target not in seen:
                    seen.add(target)
                    order.append(target)
        blocks = np.full(self.states, -1)
        blocks[order] = np.arange(len(order))
        return self.merged(blocks)

    def as_property(self) -> Lts:
        """With a transition into ERROR for each action that a state lacks."""
        missing = np.ones((self.states, len(self.alphabet)), np.bool_)
        missing[self.sources(), self.actions] = missing[:, TAU] = False
        sources, actions = np.nonzero(missing)
        failures = np.column_stack([sources, actions, np.full(len(sources), ERROR)])
        return Lts.from_edges(self.alphabet, self.states, np.vstack([self.edges(), failures]))


def spans(starts: Array, sizes: Array) -> Array:
    """The integers of each stretch `start, ..., start + size - 1`, one stretch after another."""
    return np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


def _prefixes(action: str) -> Iterator[str]:
    """The action, and then what is left of it as its parts are dropped from the right."""
    while action:
        yield action
        action = action.rpartition(".")[0]


def matching(alphabet: Iterable[str], prefixes: Iterable[str]) -> frozenset[str]:
    """The actions that start with one of the prefixes, in whole parts."""
    known = set(prefixes)
    return frozenset(action for action in alphabet if not known.isdisjoint(_prefixes(action)))


def by_prefix(alphabet: Iterable[str], new_prefixes: Renaming) -> dict[str, list[str]]:
    """The renaming that replaces the longest listed prefix of each action."""
    renaming = {}
    for action in alphabet:
        if old := next((prefix for prefix in _prefixes(action) if prefix in new_prefixes), None):
            renaming[action] = [new + action[len(old) :] for new in dict.fromkeys(new_prefixes[old])]
    return renaming
