"""A BDD manager with one variable for each bit of the system, and its next-state twin right below it.

A variable is known by its index, which stays the same when the order changes.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from oxidd.bcdd import BCDDFunction, BCDDManager

from riata.encodings.bdd.reordering import Reordering
from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.gates import Bit
from riata.errors import LimitReached
from riata.runtime.deadline import Deadline
from riata.system import limits
from riata.system.transition_system import System

Bdd = BCDDFunction
NODE_BYTES = 48
_FIRST_COLLECTION = 1 << 20


class Part(NamedTuple):
    bdd: Bdd
    support: int
    """A bit for each index that the BDD may depend on."""


class TooMuchWork(Exception):
    """A space has made more nodes than its `allowance`."""


class Space:
    def __init__(
        self, system: System, blaster: Blaster, order: Sequence[Bit], memory_bytes: int, deadline: Deadline
    ) -> None:
        self.system, self.blaster, self.memory_bytes, self.deadline = system, blaster, memory_bytes, deadline
        nodes = min(max(memory_bytes // NODE_BYTES, 1024), 2**31)
        self.manager = BCDDManager(nodes, min(1 << min(20, 10 + len(order) // 2), nodes // 2), 1)
        self.true, self.false = self.manager.true(), self.manager.false()
        self.indices: dict[Bit, int] = {}
        self.states = self.inputs = 0
        """The indices of the current state and of the inputs. The next state is `states << 1`."""
        self._nodes, self._collect_at = nodes, min(_FIRST_COLLECTION, nodes // 2)
        self._gates: dict[int, Part] = {}
        self._freed = self.steps = 0
        self.allowance = math.inf
        """Of nodes, for a trial of the order, during which that stays as it is."""
        self.reordering = Reordering(self.manager)
        self.in_use: Callable[[], Iterable[Bdd]] = tuple
        """The BDDs that the order should suit, besides those of the operation at hand."""
        self.extend(order)

    @property
    def work(self) -> int:
        """The nodes made so far: a measure of effort that, unlike time, is the same in every run."""
        return self._freed + self.manager.approx_num_inner_nodes()

    @property
    def order(self) -> list[Bit]:
        return sorted(self.indices, key=lambda bit: self.level(self.indices[bit]))

    def level(self, index: int) -> int:
        return self.manager.var_to_level(index)

    def extend(self, bits: Iterable[Bit]) -> None:
        """Add at the bottom those bits that are not here yet."""
        manager = self.manager
        fresh = {bit: self.blaster.variable(bit.variable).is_input for bit in bits if bit not in self.indices}
        if (levels := manager.num_vars() + 2 * len(fresh) - sum(fresh.values())) > limits.BDD_LEVELS:
            raise LimitReached(f"BDDs would have {levels:,} levels, and the limit is {limits.BDD_LEVELS:,}")
        for bit, is_input in fresh.items():
            added = manager.add_vars(1 if is_input else 2)
            index = self.indices[bit] = added.start
            self.inputs |= is_input << index
            self.states |= (not is_input) << index
            self.reordering.keys += [(bit.variable, index)] * len(added)
        self._forwards, self._backwards = self.renaming(self.states, 0, 1), self.renaming(self.states, 1, 0)
        self._all_false = self.cube((1 << manager.num_vars()) - 1, [False] * manager.num_vars())

    def renaming(self, states: int, old: int, new: int) -> Any:
        """The substitution for these bits that moves from one instant, 0 or 1, to the other."""
        return Bdd.make_substitution(
            (index + old, self.manager.var(index + new)) for index in indices_of(states)
        )

    def tick(self, *operands: Bdd) -> None:
        """Called between operations: keeps to the deadline, frees dead nodes and improves the order."""
        self.deadline.check()
        self.steps += 1
        nodes = self.manager.approx_num_inner_nodes()
        if self._freed + nodes > self.allowance:
            raise TooMuchWork
        if nodes > self._collect_at:
            self._freed += self.manager.gc()
            live = self.manager.num_inner_nodes()
            self._collect_at = min(max(_FIRST_COLLECTION, 3 * live), (self._nodes + live) // 2)
        if operands and self.allowance == math.inf and self.reordering.is_due(operands, self._freed + nodes):
            self._freed += self.manager.gc()
            gates = (part.bdd for part in self._gates.values())
            self.reordering.improve([*operands, *gates, *self.in_use()], self.deadline)

    def parts(self, literals: Sequence[int]) -> list[Part]:
        """A gate's BDD is dropped after its last use."""
        circuit, nodes = self.blaster.circuit, self.blaster.circuit.cone(literals)
        uses = Counter(
            literal >> 1 for gate in (literals, *map(circuit.gates.__getitem__, nodes)) for literal in gate
        )
        gates = self._gates = {0: Part(self.false, 0)}

        def take(literal: int) -> Part:
            uses[literal >> 1] -= 1
            part = gates[literal >> 1] if uses[literal >> 1] else gates.pop(literal >> 1)
            return Part(~part.bdd, part.support) if literal & 1 else part

        for node in filter(None, nodes):
            if gate := circuit.gates[node]:
                test, then, otherwise = map(take, gate)
                bdd = test.bdd.ite(then.bdd, otherwise.bdd)
                self.tick(bdd)
                gates[node] = Part(bdd, test.support | then.support | otherwise.support)
            else:
                variable, position, shifted = circuit.leaves[node]
                index = self.indices[Bit(variable, position)] + shifted
                gates[node] = Part(self.manager.var(index), 1 << index)
        return list(map(take, literals))

    def conjuncts(self, terms: Iterable[int]) -> list[Part]:
        return self.parts(self.blaster.circuit.conjuncts(map(self.blaster.value, terms)))

    def of(self, term: int) -> Bdd:
        return self.each([term])[0]

    def each(self, terms: Iterable[int]) -> list[Bdd]:
        return [part.bdd for part in self.parts(list(map(self.blaster.value, terms)))]

    def conjunction(self, parts: Iterable[Part]) -> Bdd:
        product = self.true
        for part in sorted(parts, key=lambda part: -(part.bdd.node_level() or 0)):
            product &= part.bdd
            self.tick(product)
        return product

    def to_next(self, states: Bdd) -> Bdd:
        return states.substitute(self._forwards)

    def to_current(self, states: Bdd) -> Bdd:
        return states.substitute(self._backwards)

    def cube(self, indices: int, values: Sequence[Any] | Mapping[int, Any] | None = None) -> Bdd:
        """The conjunction that gives these indices their values, or makes them all true."""
        product, manager = self.true, self.manager
        for index in sorted(indices_of(indices), key=manager.var_to_level, reverse=True):
            product &= manager.var(index) if values is None or values[index] else manager.not_var(index)
        return product

    def assignment(self, bdd: Bdd) -> list[bool | None]:
        """One way to make a BDD true, by index, with false wherever there is a choice."""
        values = bdd.pick_cube_dd_set(self._all_false).pick_cube()
        assert values is not None
        return values

    def values(self, bdd: Bdd) -> list[Any]:
        """The value of each of the system's variables in one member of a set."""
        bits, decoded = self.assignment(bdd), []
        for number in range(len(self.system.variables)):
            code = self.blaster.code(number)
            decoded.append(
                code.decode([bits[self.indices[Bit(number, place)]] for place in range(code.width)])
            )
        return decoded

    def bits_of(self, variables: Iterable[int]) -> int:
        """Their indices in the current state."""
        bits = (
            Bit(number, place) for number in variables for place in range(self.blaster.code(number).width)
        )
        return sum(1 << self.indices[bit] for bit in bits)

    def count(self, bdd: Bdd, indices: int) -> int:
        """The assignments to these indices, which include all that the BDD depends on."""
        variables = self.manager.num_vars()
        return bdd.sat_count(variables) >> variables - indices.bit_count()


def indices_of(mask: int) -> Iterable[int]:
    return (index for index, digit in enumerate(reversed(f"{mask:b}")) if digit == "1")
