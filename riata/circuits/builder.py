"""Builds an and-inverter graph, or adds a monitor to one. Nodes come in any order, and are sorted later."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from riata.circuits.aig import FALSE, TRUE, Aig, Literals, literals

_INPUT, _LATCH, _GATE = range(3)


class Builder:
    """The literals of `base` stay valid here. New inputs, latches and gates each follow those of `base`."""

    def __init__(self, base: Aig | None = None) -> None:
        self._base = base or Aig(0, literals(), literals(), literals().reshape(0, 2))
        self._first = self._base.nodes
        self._kinds: list[int] = []
        self._gates: dict[tuple[int, int], int] = {}
        self._reset: dict[int, int] = {}
        self.next: dict[int, int] = {}
        """By the literal of a new latch. It keeps its value unless this is changed."""

    def input(self) -> int:
        return self._node(_INPUT)

    def latch(self, reset: int | None = FALSE) -> int:
        """None leaves it uninitialised."""
        literal = self._node(_LATCH)
        self.next[literal], self._reset[literal] = literal, literal if reset is None else reset
        return literal

    def both(self, left: int, right: int) -> int:
        left, right = (left, right) if left > right else (right, left)
        if right == FALSE or left ^ right == 1:
            return FALSE
        if right in (TRUE, left):
            return left
        if (left, right) not in self._gates:
            self._gates[left, right] = self._node(_GATE)
        return self._gates[left, right]

    def either(self, left: int, right: int) -> int:
        return self.both(left ^ 1, right ^ 1) ^ 1

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        if then == otherwise:
            return then
        return self.either(self.both(condition, then), self.both(condition ^ 1, otherwise))

    def same(self, left: int, right: int) -> int:
        return self.choose(left, right, right ^ 1)

    def all(self, parts: Iterable[int]) -> int:
        layer = [int(part) for part in parts] or [TRUE]
        while len(layer) > 1:
            layer = [*map(self.both, layer[::2], layer[1::2]), *layer[len(layer) & ~1 :]]
        return layer[0]

    def any(self, parts: Iterable[int]) -> int:
        return self.all(part ^ 1 for part in parts) ^ 1

    def renumbered(self, old: Iterable[int]) -> Literals:
        """What these literals are in the finished circuit, if no node is added from here on."""
        return self._table()[old if isinstance(old, np.ndarray) else literals(old)]

    def finish(
        self,
        *,
        bad: Iterable[int] = (),
        constraints: Iterable[int] = (),
        justice: Sequence[Iterable[int]] = (),
        fairness: Iterable[int] = (),
    ) -> Aig:
        """The circuit has just these properties and constraints, whatever `base` had."""
        base, table = self._base, self._table()
        gates = np.array(list(self._gates), np.int32).reshape(-1, 2)
        return Aig(
            base.inputs + self._kinds.count(_INPUT),
            table[np.concatenate([base.next, literals(self.next.values())])],
            table[np.concatenate([base.reset, literals(self._reset.values())])],
            table[np.concatenate([base.gates, gates])],
            table[literals(bad)],
            table[literals(constraints)],
            tuple(table[literals(recurring)] for recurring in justice),
            table[literals(fairness)],
        )

    def _node(self, kind: int) -> int:
        self._kinds.append(kind)
        return 2 * (self._first + len(self._kinds) - 1)

    def _table(self) -> Literals:
        base = self._base
        old = np.repeat([_INPUT, _LATCH, _GATE], [1 + base.inputs, base.latches, len(base.gates)])
        order = np.argsort(np.concatenate([old, literals(self._kinds)]), kind="stable")
        table = np.empty((len(order), 2), np.int32)
        table[order] = np.arange(table.size).reshape(-1, 2)
        return table.ravel()
