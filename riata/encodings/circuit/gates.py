"""Boolean circuits of if-then-else gates, with constants folded and equal gates shared.

A literal is twice a node's number, plus one if it is negated. Node 0 is the constant false.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import NamedTuple

from riata.errors import LimitReached
from riata.options import Options, require_memory
from riata.runtime.deadline import POLL_EVERY, in_force
from riata.system import limits

ZERO, ONE = 0, 1
_BYTES_PER_GATE = 400


class Bit(NamedTuple):
    """One bit of a variable's code, now or in the next state."""

    variable: int
    position: int
    shifted: bool = False


class Circuit:
    def __init__(self, options: Options | None = None) -> None:
        """With `options` it keeps to their memory. In a worker, the supervisor sees to that."""
        self._options = options
        self.gates: list[tuple[int, ...]] = [()]
        """By node: the literals of condition, then and else. The constant and the leaves have none."""
        self.leaves: dict[int, Bit] = {}
        self._literals: dict[object, int] = {}

    def leaf(self, bit: Bit) -> int:
        key = ("leaf", bit)
        if key not in self._literals:
            self._literals[key] = 2 * len(self.gates)
            self.leaves[len(self.gates)] = bit
            self.gates.append(())
        return self._literals[key]

    def both(self, left: int, right: int) -> int:
        if left > right:
            left, right = right, left
        if left == ZERO or left ^ right == 1:
            return ZERO
        return right if left in (ONE, right) else self._gate(left, right, ZERO)

    def either(self, left: int, right: int) -> int:
        return self.both(left ^ 1, right ^ 1) ^ 1

    def differ(self, left: int, right: int) -> int:
        sign = (left ^ right) & 1
        left, right = sorted((left & ~1, right & ~1))
        if left in (ZERO, right):
            return left ^ right ^ sign
        return self._gate(left, right ^ 1, right) ^ sign

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        if condition & 1:
            condition, then, otherwise = condition ^ 1, otherwise, then
        if condition == ZERO or then == otherwise:
            return otherwise
        if otherwise <= ONE:
            return self.both(condition, then ^ otherwise) ^ otherwise
        if then <= ONE:
            return self.both(condition ^ 1, otherwise ^ then) ^ then
        return self._gate(condition, then, otherwise)

    def all(self, literals: Iterable[int]) -> int:
        """A balanced conjunction, so that few of its parts are large."""
        layer = list(literals) or [ONE]
        while len(layer) > 1:
            layer = [*map(self.both, layer[::2], layer[1::2]), *layer[len(layer) & ~1 :]]
        return layer[0]

    def any(self, literals: Iterable[int]) -> int:
        return self.all(literal ^ 1 for literal in literals) ^ 1

    def conjuncts(self, literals: Iterable[int]) -> list[int]:
        """The same conjunction, split as far as it goes."""
        pending, seen, parts = list(literals)[::-1], {ONE}, []
        while pending:
            if (literal := pending.pop()) not in seen:
                seen.add(literal)
                gate = self.gates[literal >> 1]
                if gate and not literal & 1 and gate[2] == ZERO:
                    pending += (gate[1], gate[0])
                else:
                    parts.append(literal)
        return parts

    def cone(self, literals: Iterable[int], known: Container[int] = ()) -> list[int]:
        """The nodes that the literals depend on, operands first, less the `known`."""
        found = {literal >> 1 for literal in literals if literal >> 1 not in known}
        pending = list(found)
        while pending:
            for operand in self.gates[pending.pop()]:
                if (node := operand >> 1) not in found and node not in known:
                    found.add(node)
                    pending.append(node)
        return sorted(found)

    def _gate(self, *operands: int) -> int:
        literal = self._literals.setdefault(operands, 2 * len(self.gates))
        if literal == 2 * len(self.gates):
            if len(self.gates) >= limits.GATES:
                del self._literals[operands]
                raise LimitReached(f"the model needs more than the limit of {limits.GATES:,} logic gates")
            self.gates.append(operands)
            if not len(self.gates) % POLL_EVERY:
                in_force().check()
                if self._options:
                    size = len(self.gates)
                    require_memory(_BYTES_PER_GATE * size, self._options, f"{size:,} logic gates")
        return literal
