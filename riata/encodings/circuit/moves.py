"""A finite system's moves as a function: from the state and some choices to the next state.

A defined variable gets the value of its definition, so only inputs, sets and free variables are choices.
All other constraints say whether the outcome is a move. The initial states are such a function too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from riata.encodings.circuit import vectors
from riata.encodings.circuit.blasting import Blaster, Scalar
from riata.encodings.circuit.codes import code_of
from riata.encodings.circuit.failures import admitted
from riata.encodings.circuit.gates import ONE, ZERO, Bit
from riata.encodings.circuit.vectors import Arithmetic, Vector, resized
from riata.system.definitions import INITIAL, INVARIANT, TRANSITION, definitions
from riata.system.terms import subterms
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, Type, interval

INPUT, FREE, SELECTOR = range(3)
"""The kinds of choice, in the order in which they are best made."""
_MOST_AT_ONCE = {INPUT: 256, FREE: 3, SELECTOR: 256}
"""Values in one choice. A constraint rules out values of a free variable sooner bit by bit."""


class Choice(NamedTuple):
    kind: int
    variable: int
    leaves: Vector
    size: int
    """The leaves spell a number below this."""


class Reader(Blaster):
    """Takes the variables' bits from elsewhere."""

    def __init__(self, system: System, circuit: Arithmetic, bits_of: Callable[[int, bool], Vector]) -> None:
        super().__init__(system.terms, system.variables)
        self.circuit, self._bits_of = circuit, bits_of

    def bits(self, number: int, shifted: bool = False) -> Vector:
        return self._bits_of(number, shifted)


class Moves:
    """With `at_start` there is no state to come from, and the next state is an initial one."""

    def __init__(self, system: System, at_start: bool) -> None:
        self.circuit, self.choices = Arithmetic(), list[Choice]()
        self.chosen: dict[int, Vector] = {}
        """By variable: the leaves whose number `chosen_value` turns into its value."""
        self._system, self._later = System(system.terms, list(system.variables)), dict[int, Vector]()
        self._first_selector, self._conditions = len(system.variables), list[int]()
        found = definitions(system)
        defined = [each for layer in (found.at_start if at_start else found.in_moves) for each in layer]
        selector = Variable("selector", BOOLEAN, is_input=True)
        values = [with_selectors(self._system, each.value, selector) for each in defined]
        self.before = Reader(self._system, self.circuit, self._bits)
        """The values of terms on the move."""
        after = Reader(self._system, self.circuit, lambda number, _: self._bits(number, True))
        readers = {INVARIANT: after} | ({INITIAL: after} if at_start else {TRANSITION: self.before})
        for definition, value in zip(defined, values, strict=True):
            self._later[definition.variable] = self._coded(
                readers[definition.kind], definition.variable, value
            )
        self._conditions += [readers[kind].value(term) for kind, term in found.others if kind in readers]
        state = [number for number, variable in enumerate(system.variables) if not variable.is_input]
        self.state = [bit for number in state for bit in self.before.bits(number)]
        self.next_state = [bit for number in state for bit in after.bits(number)]
        self.is_move = self.circuit.all(self._conditions)

    def _bits(self, number: int, shifted: bool) -> Vector:
        variable = self._system.variables[number]
        if not (shifted or variable.is_input):
            return [self.circuit.leaf(Bit(number, place)) for place in range(code_of(variable).width)]
        if number not in self._later:
            kind = SELECTOR if number >= self._first_selector else INPUT if variable.is_input else FREE
            self._later[number] = self._choose(kind, number, variable)
        return self._later[number]

    def _choose(self, kind: int, number: int, variable: Variable) -> Vector:
        circuit, (size, least) = self.circuit, _codes(variable)
        width = code_of(variable).width
        index = self.chosen[number] = [circuit.leaf(Bit(number, place, True)) for place in range(width)]
        if size != 1 << width and size <= _MOST_AT_ONCE[kind]:
            self.choices.append(Choice(kind, number, index, size))
        else:
            self.choices += [Choice(kind, number, [leaf], 2) for leaf in reversed(index)]
            if kind != FREE:  # a condition would make every state branch on it
                return any_value(circuit, variable, index)
            self._conditions.append(circuit.less([*index, ZERO], vectors.constant(size)))
        return circuit.add(index, resized(vectors.constant(least), width))

    def _coded(self, reader: Blaster, number: int, term: int) -> Vector:
        self._conditions.append(fits(reader, number, term))
        return coded(reader, number, term)


def with_selectors(system: System, value: int, selector: Variable, shared: bool = False) -> int:
    """A term for one member of a set. Each set inside it adds a variable like `selector` that picks one.

    Sets of one height never lie inside each other, so only one counts at a time, and it may be `shared`.
    """
    terms, single = system.terms, dict[int, int]()
    heights, selectors = dict[int, int](), dict[tuple[int, Type], int]()

    def select(type: Type) -> int:
        if (key := (heights[number] if shared else number, type)) not in selectors:
            system.variables.append(selector._replace(type=type))
            selectors[key] = system.read(len(system.variables) - 1)
        return selectors[key]

    for number in subterms(terms, [value], enter=lambda term: term.type.is_set):
        op, args, type, parameter, uses = terms[number]
        if not type.is_set:
            continue
        operands, member = [single.get(operand, operand) for operand in args], type._replace(is_set=False)
        heights[number] = 1 + max((heights.get(operand, 0) for operand in args), default=0)
        if op == "..":
            single[number] = select(member)
        elif op == "set":
            single[number] = terms.add("[]", (select(interval(0, len(args) - 1)), *operands), member, 0)
        else:
            single[number] = terms.add(op, operands, member, parameter, uses)
    return single.get(value, value)


def fits(reader: Blaster, number: int, term: int) -> int:
    """Where the term has a value that the variable admits."""
    variable = reader.variable(number)
    if variable.admits_all(reader.terms[term].type):
        return ONE
    return admitted(reader, variable, reader.value(term))


def coded(reader: Blaster, number: int, term: int) -> Vector:
    """The bits that give a variable the term's value, where that fits."""
    circuit, code, value = reader.circuit, reader.code(number), reader.value(term)
    if reader.variable(number).type == BOOLEAN:
        return [value]
    if code.table is None:
        bits, offset = resized(value, code.width), resized(vectors.constant(code.offset), code.width)
        return circuit.subtract(bits, offset) if code.offset else bits
    members = (
        Scalar({m: ONE}, [ZERO], ZERO) if isinstance(m, str) else vectors.constant(m) for m in code.table
    )
    hits = [reader.contains(value, member) for member in members]
    return [circuit.any(hit for k, hit in enumerate(hits) if k >> place & 1) for place in range(code.width)]


def any_value(circuit: Arithmetic, variable: Variable, leaves: Vector) -> Vector:
    """The bits of `chosen_value`, which is one of the variable's values whatever the leaves are."""
    size, least = _codes(variable)
    if size == 1 << len(leaves):
        return leaves
    is_listed = circuit.less([*leaves, ZERO], vectors.constant(size))
    index = [circuit.both(is_listed, leaf) for leaf in leaves]
    return circuit.add(index, resized(vectors.constant(least), len(leaves)))


def _codes(variable: Variable) -> tuple[int, int]:
    """How many codes a variable has, and the first. They follow one another, modulo their width."""
    code, type = code_of(variable), variable.type
    size = type.high - type.low + 1 if code.table is None else len(code.table)
    return size, 0 if code.table is not None or size == 1 << code.width else type.low - code.offset


def chosen_value(variable: Variable, leaves: Sequence[Any]) -> Any:
    size, least = _codes(variable)
    index = sum(1 << place for place, bit in enumerate(leaves) if bit)
    spelled = least + (index if index < size else 0)
    return code_of(variable).decode([spelled >> place & 1 for place in range(len(leaves))])
