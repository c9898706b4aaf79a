"""A BDD manager with one variable for each bit of the model, and its next-state twin right below it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from oxidd.bcdd import BCDDFunction, BCDDManager

from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.gates import ZERO, Bit
from riata.runtime.deadline import Deadline
from riata.system.transition_system import System

Bdd = BCDDFunction
NODE_BYTES = 48
_FIRST_COLLECTION = 1 << 20


class Part(NamedTuple):
    bdd: Bdd
    support: int
    """A bit for each level that the BDD may depend on."""


class TooMuchWork(Exception):
    """A space has made more nodes than its `allowance`."""


class Space:
    def __init__(
        self, system: System, blaster: Blaster, order: Sequence[Bit], memory_bytes: int, deadline: Deadline
    ) -> None:
        self.system, self.blaster, self.memory_bytes, self.deadline = system, blaster, memory_bytes, deadline
        nodes = min(max(memory_bytes // NODE_BYTES, 1024), 2**31)
        cache = min(1 << min(20, 10 + len(order) // 2), nodes // 2)
        self.manager = BCDDManager(nodes, cache, 1)
        self.true, self.false = self.manager.true(), self.manager.false()
        self.levels: dict[Bit, int] = {}
        self.states = self.inputs = 0
        """The levels of the current state and of the inputs. The next state is `states << 1`."""
        self._nodes, self._collect_at = nodes, min(_FIRST_COLLECTION, nodes // 2)
        self._gates = {0: Part(self.false, 0)}
        self._freed = self.steps = 0
        self.allowance = math.inf
        self.extend(order)

    @property
    def work(self) -> int:
        """The nodes made so far: a measure of effort that, unlike time, is the same in every run."""
        return self._freed + self.manager.num_inner_nodes()

    def extend(self, bits: Iterable[Bit]) -> None:
        """Add at the bottom those bits that are not here yet."""
        manager = self.manager
        for bit in bits:
            if bit not in self.levels:
                is_input = self.blaster.variable(bit.variable).is_input
                level = self.levels[bit] = manager.add_vars(1 if is_input else 2).start
                self.inputs |= is_input << level
                self.states |= (not is_input) << level
        current = list(levels_of(self.states))
        self._forwards = Bdd.make_substitution((level, manager.var(level + 1)) for level in current)
        self._backwards = Bdd.make_substitution((level + 1, manager.var(level)) for level in current)
        self._all_false = self.cube((1 << manager.num_vars()) - 1, [False] * manager.num_vars())

    def tick(self) -> None:
        """Called between operations: keeps to the deadline, and frees dead nodes."""
        self.deadline.check()
        self.steps += 1
        nodes = self.manager.approx_num_inner_nodes()
        if self._freed + nodes > self.allowance:
            raise TooMuchWork
        if nodes > self._collect_at:
            self._freed += self.manager.gc()
            live = self.manager.num_inner_nodes()
            self._collect_at = min(max(_FIRST_COLLECTION, 3 * live), (self._nodes + live) // 2)

    def parts(self, literals: Sequence[int]) -> list[Part]:
        circuit, gates = self.blaster.circuit, self._gates
        for node in circuit.cone(literals, gates):
            if gate := circuit.gates[node]:
                self.tick()
                test, then, otherwise = map(self._part, gate)
                bdd = test.bdd & then.bdd if gate[2] == ZERO else test.bdd.ite(then.bdd, otherwise.bdd)
                gates[node] = Part(bdd, test.support | then.support | otherwise.support)
            else:
                variable, position, shifted = circuit.leaves[node]
                level = self.levels[Bit(variable, position)] + shifted
                gates[node] = Part(self.manager.var(level), 1 << level)
        return [self._part(literal) for literal in literals]

    def conjuncts(self, terms: Iterable[int]) -> list[Part]:
        return self.parts(self.blaster.circuit.conjuncts(map(self.blaster.value, terms)))

    def of(self, term: int) -> Bdd:
        return self.parts([self.blaster.value(term)])[0].bdd

    def forget_gates(self) -> None:
        """Let the BDDs of the circuit's inner gates be freed."""
        self._gates = {0: Part(self.false, 0)}

    def conjunction(self, parts: Iterable[Part]) -> Bdd:
        product = self.true
        for part in sorted(parts, key=lambda part: -(part.support & -part.support)):
            self.tick()
            product &= part.bdd
        return product

    def to_next(self, states: Bdd) -> Bdd:
        return states.substitute(self._forwards)

    def to_current(self, states: Bdd) -> Bdd:
        return states.substitute(self._backwards)

    def cube(self, levels: int, values: Sequence[Any] | Mapping[int, Any] | None = None) -> Bdd:
        """The conjunction that gives these levels their values, or makes them all true."""
        product, manager = self.true, self.manager
        for level in reversed(list(levels_of(levels))):
            product &= manager.var(level) if values is None or values[level] else manager.not_var(level)
        return product

    def assignment(self, bdd: Bdd) -> list[bool | None]:
        """One way to make a BDD true, by level, with false wherever there is a choice."""
        values = bdd.pick_cube_dd_set(self._all_false).pick_cube()
        assert values is not None
        return values

    def values(self, bdd: Bdd) -> list[Any]:
        """The value of each of the model's variables in one member of a set."""
        bits, decoded = self.assignment(bdd), []
        for number in range(len(self.system.variables)):
            code = self.blaster.code(number)
            levels = (self.levels[Bit(number, position)] for position in range(code.width))
            decoded.append(code.decode([bits[level] for level in levels]))
        return decoded

    def count(self, bdd: Bdd, levels: int) -> int:
        """The assignments to these levels, which include all that the BDD depends on."""
        variables = self.manager.num_vars()
        return bdd.sat_count(variables) >> variables - levels.bit_count()

    def _part(self, literal: int) -> Part:
        part = self._gates[literal >> 1]
        return Part(~part.bdd, part.support) if literal & 1 else part


def levels_of(mask: int) -> Iterable[int]:
    return (level for level, digit in enumerate(reversed(f"{mask:b}")) if digit == "1")
