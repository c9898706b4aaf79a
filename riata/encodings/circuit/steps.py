"""A finite system as latches and inputs, with as few constraints as its definitions allow.

A variable that is defined by the same state is a wire. One that is defined by the last state is a latch.
A free one is an input, unless its initial or next value is read: then it is a latch that an input sets.
Constant initial values are resets. All other constraints are returned as conditions on a step.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from riata.encodings.circuit.gates import Bit
from riata.encodings.circuit.moves import Reader, any_value, coded, fits, with_selectors
from riata.encodings.circuit.vectors import AndArithmetic, Vector
from riata.options import Options
from riata.system.definitions import INITIAL, INVARIANT, TRANSITION, Definition, definitions
from riata.system.terms import NEXT, subterms
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN


class Step:
    """One state, and the move that leaves it. `watched` are the other terms that `now` will be asked for."""

    def __init__(self, system: System, watched: Iterable[int], options: Options | None = None) -> None:
        self.circuit = AndArithmetic(options)
        self.inputs: dict[int, str] = {}
        self.latches: dict[int, str] = {}
        """The names, by literal."""
        self.next: dict[int, int] = {}
        self.reset: dict[int, int] = {}
        """By latch. One that is not here is uninitialised."""
        self.initial: list[int] = []
        self.invariant: list[int] = []
        self.transition: list[int] = []
        found, self._system = definitions(system), System(system.terms, list(system.variables))
        self._others = [[term for kind, term in found.others if kind == each] for each in range(3)]
        starts = [each for layer in found.at_start for each in layer if each.kind == INITIAL]
        defined = [self._single_valued(each) for layer in found.in_moves for each in layer]
        self._bits: dict[tuple[int, bool], Vector] = {}
        self.now = Reader(self._system, self.circuit, lambda *key: self._bits[key])
        ahead = self._read_ahead(defined, watched)
        wires = {each.variable for each in defined if each.kind == INVARIANT}
        self._stored = (ahead | {each.variable for each in (*starts, *defined)}) - wires
        self._declare({each.variable for each in defined})
        self._define(defined, ahead)
        self._initialise(starts)

    def latch(self, name: str, reset: int, next: int) -> int:
        """One more, which belongs to no variable."""
        literal = self.circuit.leaf(Bit(-1, len(self.latches)))
        self.latches[literal], self.reset[literal], self.next[literal] = name, reset, next
        return literal

    def _single_valued(self, definition: Definition) -> Definition:
        name, is_move = self._system.variables[definition.variable].name, definition.kind == TRANSITION
        selector = Variable(f"choice({name})", BOOLEAN, is_input=is_move)
        return definition._replace(
            value=with_selectors(self._system, definition.value, selector, shared=True)
        )

    def _read_ahead(self, defined: Sequence[Definition], watched: Iterable[int]) -> set[int]:
        """The variables whose next values are read, if only through wires."""
        terms, wires = self._system.terms, {d.variable: d.value for d in defined if d.kind == INVARIANT}
        roots = [*watched, *self._others[TRANSITION], *(each.value for each in defined)]
        below = subterms(terms, roots, enter=lambda term: term.uses & NEXT)
        ahead, seen = set[int](), set[int]()
        fresh = {terms[number].value for number in below if terms[number].op == "next"}
        while fresh:
            ahead |= fresh
            seen.update(below := subterms(terms, [wires[n] for n in fresh if n in wires], seen))
            fresh = {terms[number].value for number in below if terms[number].op == "var"} - ahead
        return ahead

    def _declare(self, defined: set[int]) -> None:
        for number, variable in enumerate(self._system.variables):
            if is_latch := number in self._stored:
                self._bits[number, False] = self._leaves(self.latches, variable.name, number, False)
            if number not in defined:
                name = f"next({variable.name})" if is_latch else variable.name
                leaves = self._leaves(self.inputs, name, number, is_latch)
                self._bits[number, is_latch] = any_value(self.circuit, variable, leaves)

    def _leaves(self, names: dict[int, str], name: str, number: int, shifted: bool) -> Vector:
        width = self.now.code(number).width
        leaves = [self.circuit.leaf(Bit(number, place, shifted)) for place in range(width)]
        names.update((leaf, f"{name}[{place}]" if width > 1 else name) for place, leaf in enumerate(leaves))
        return leaves

    def _define(self, defined: Sequence[Definition], ahead: set[int]) -> None:
        now = self.now
        after = Reader(self._system, self.circuit, lambda number, _: self._bits[number, True])
        for kind, _, number, value in defined:
            if kind == INVARIANT:
                self._bits[number, False] = coded(now, number, value)
        for kind, _, number, value in defined:
            if kind == TRANSITION or number in ahead:
                self._bits[number, True] = coded(now if kind == TRANSITION else after, number, value)
            if self._others[kind]:  # only they can excuse a value that does not fit
                (self.transition if kind == TRANSITION else self.invariant).append(fits(now, number, value))
        for number in self._stored:
            self.next.update(zip(self._bits[number, False], self._bits[number, True], strict=True))
        self.invariant += map(now.value, self._others[INVARIANT])
        self.transition += map(now.value, self._others[TRANSITION])

    def _initialise(self, starts: Sequence[Definition]) -> None:
        circuit, reset, terms = self.circuit, self.reset, self._system.terms

        def known(number: int, _: bool) -> Vector:
            return [reset.get(bit, bit) for bit in self._bits[number, False]]

        def require(conditions: Iterable[int]) -> None:
            for part in circuit.conjuncts(conditions):
                if part & ~1 in self.latches and part & ~1 not in reset:
                    reset[part & ~1] = part & 1 ^ 1
                else:
                    self.initial.append(part)

        start = Reader(self._system, circuit, known)
        for _, constraint, number, value in starts:
            if terms[value].type.is_set:
                require([start.value(constraint)])
            else:
                pairs = zip(self._bits[number, False], coded(start, number, value), strict=True)
                require([fits(start, number, value), *(circuit.differ(*pair) ^ 1 for pair in pairs)])
        require(map(start.value, self._others[INITIAL]))
        for number, variable in enumerate(self._system.variables):
            if number in self._stored and variable.type.kind not in ("boolean", "word"):
                self.initial.append(start.domain(number))
