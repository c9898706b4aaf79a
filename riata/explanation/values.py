"""A transition system's run: the truth of atoms along it, and the values that settle them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from riata.evidence.kleene import FALSE, OPEN, TRUE
from riata.kernels.compilation import Array
from riata.results import Counterexample
from riata.runtime.deadline import in_force
from riata.system import arrays
from riata.system.interpreter import Failure, Interpreter
from riata.system.rows import states_of
from riata.system.terms import INPUT, NEXT, Term
from riata.system.transition_system import System, show
from riata.system.types import BOOLEAN

_SETTLING = {"&": (False, False), "|": (True, True), "->": (False, True)}
"""For each operand of a connective, the value with which it alone decides."""


class SystemRun:
    """`names` has the definitions, by term, whose values are worth giving beside those of variables."""

    def __init__(self, system: System, trace: Counterexample, names: Mapping[int, str]) -> None:
        self._system, self._loop, self._names = system, trace.loop, names
        self.states = []
        for state in states_of(system.variables, trace.steps):
            in_force().check()
            self.states.append(state)

    def word(self, atoms: Sequence[int]) -> Array:
        """By step and atom. One that has no value, or reads a move that the run does not make, is open."""
        letters: dict[Any, int] = {True: TRUE, False: FALSE}
        steps = self._values(atoms, range(len(self.states)))
        return np.array([[letters.get(values.get(a), OPEN) for a in atoms] for values in steps], np.uint8)

    def settling(self, roots: Sequence[int], steps: Sequence[int]) -> dict[str, str]:
        """Values that alone give the terms theirs in each of the steps. There are none if they change."""
        found: dict[str, str] | None = None
        for values in self._values(roots, steps):
            here = dict(self._reads([root for root in roots if root in values], values))
            if found not in (None, here):
                return {}
            found = here
        return found or {}

    def _values(self, roots: Sequence[int], steps: Iterable[int]) -> Iterator[dict[int, Any]]:
        terms, variables, states = self._system.terms, self._system.variables, self.states
        on_moves = Interpreter(terms, variables, roots)
        for step in steps:
            in_force().check()
            if self._loop is not None and step > self._loop:  # a timeline may write out further turns
                step = self._loop + (step - self._loop) % (len(states) - self._loop)
            if (following := step + 1 if step + 1 < len(states) else self._loop) is not None:
                yield on_moves.evaluate(states[step], states[following])
            else:
                missing = NEXT | INPUT * (None in states[step])
                known = [root for root in roots if not terms[root].uses & missing]
                yield Interpreter(terms, variables, known).evaluate(states[step])

    def _reads(self, roots: Sequence[int], values: Mapping[int, Any]) -> Iterator[tuple[str, str]]:
        terms, pending, seen = self._system.terms, list(roots)[::-1], set[int]()
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                name = self._name(number, values)
                if name and not isinstance(values[number], Failure | arrays.Array | list):
                    yield name, show(values[number])
                pending += reversed(_deciding(terms[number], values))

    def _name(self, number: int, values: Mapping[int, Any]) -> str | None:
        terms, variables = self._system.terms, self._system.variables
        term = terms[number]
        if term.op in ("var", "next"):
            return ("{}" if term.op == "var" else "next({})").format(variables[term.value].name)
        if term.op == "read" and terms[term.args[0]].op == "var":
            return f"{variables[terms[term.args[0]].value].name}[{values[term.args[1]]}]"
        return self._names.get(number)


def _deciding(term: Term, values: Mapping[int, Any]) -> Sequence[int]:
    """The operands without which the term might have another value."""
    args = term.args
    if term.op in _SETTLING and term.type == BOOLEAN:
        enough = zip(args, _SETTLING[term.op], strict=True)
        return next(([operand] for operand, value in enough if values[operand] is value), args)
    if term.op == "case":
        taken = next((place for place in range(0, len(args), 2) if values[args[place]] is True), None)
        return args[::2] if taken is None else [*args[: taken + 1 : 2], args[taken + 1]]
    if term.op == "[]" and values[args[0]] in range(term.value, term.value + len(args) - 1):
        return args[0], args[1 + values[args[0]] - term.value]
    return args
