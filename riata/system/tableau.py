"""LTL as extra state bits and constraints (Kesten, Pnueli and Raviv 1998).

A future monitor claims that a subformula of the negation normal form holds from here, and a past monitor
that it held one step ago. Claims are checked on the move that leaves the state, so atoms may read inputs
and `next`. The fair paths of the model with its monitors are the paths that violate the formula.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from riata.frontends.smv.linear import Signed, is_conjunction, polarities, signed_operands
from riata.system.terms import FALSE, TEMPORAL, TRUE, Term, Terms
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN

_DUALS = {
    "X": "X",
    "U": "V",
    "V": "U",
    "F": "G",
    "G": "F",
    "Y": "Z",
    "Z": "Y",
    "S": "T",
    "T": "S",
    "O": "H",
    "H": "O",
}
_AS_BINARY = {"F": ("U", TRUE), "G": ("V", FALSE), "O": ("S", TRUE), "H": ("T", FALSE)}


class Tableau(NamedTuple):
    monitors: range
    """Their numbers as variables, which follow the model's."""
    initial: list[int]
    transition: list[int]
    justice: list[int]
    settled: int
    """No claim about the future is open: every way to go on violates the formula."""
    is_cosafe: bool
    """Every violating path has a run that gets to `settled`."""

    def product(self, system: System) -> System:
        return replace(
            system,
            variables=system.variables + [Variable("monitor", BOOLEAN)] * len(self.monitors),
            initial=system.initial + self.initial,
            transition=system.transition + self.transition,
            justice=system.justice + self.justice,
        )


def violations(terms: Terms, system: System, formula: int, compassion: Sequence[tuple[int, int]]) -> Tableau:
    builder = _Builder(terms, system)
    meaning: dict[Signed, int] = {}
    for number, positive in polarities(terms, formula, positive=False):
        term = terms[number]
        if term.uses & TEMPORAL:
            operands = [meaning[signed] for signed in signed_operands(term, positive)]
            meaning[number, positive] = builder.expand(term, positive, operands)
        else:
            meaning[number, positive] = number if positive else terms.negation(number)
    root = builder.claim(meaning[formula, False])[0]
    for request, response in compassion:
        builder.oblige(request, response)
    claims = [now for now, _ in builder.claims.values()]
    initial = [*builder.initial, *(now if now == root else terms.negation(now) for now in claims)]
    settled = terms.negation(terms.join("|", claims))
    monitors = range(len(system.variables), len(builder.product.variables))
    return Tableau(monitors, initial, builder.transition, builder.justice, settled, builder.is_cosafe)


class _Builder:
    def __init__(self, terms: Terms, system: System) -> None:
        self._terms, self._logic = terms, terms.logic
        self.product = System(list(system.variables))
        self.initial: list[int] = []
        self.transition: list[int] = []
        self.justice: list[int] = []
        self.claims: dict[int, tuple[int, int]] = {}
        self.is_cosafe = True

    def expand(self, term: Term, positive: bool, operands: list[int]) -> int:
        """A condition on one move under which the term holds with this sign."""
        op, logic = term.op, self._logic
        if op == "!":
            return operands[0]
        if op in ("&", "|", "->"):
            return logic("&" if is_conjunction(op, positive) else "|", *operands)
        if op in ("xor", "xnor", "<->"):
            left, not_left, *right = operands
            alike, unlike = right if (op != "xor") == positive else right[::-1]
            return logic("|", logic("&", left, alike), logic("&", not_left, unlike))
        op = op if positive else _DUALS[op]
        if op == "X":
            return self.claim(operands[0])[1]
        if op in _AS_BINARY:
            op, operands = _AS_BINARY[op][0], [_AS_BINARY[op][1], *operands]
        return self._future(op, *operands) if op in "UV" else self._past(op, operands)

    def claim(self, meaning: int) -> tuple[int, int]:
        """The monitor, now and next, that claims this condition."""
        return self.claims.get(meaning) or self._bind(meaning, self._monitor())

    def oblige(self, request: int, response: int) -> None:
        """Compassion as justice: either the response recurs, or the requests stop for good."""
        (stopped, later), logic = self._monitor(), self._logic
        self.initial.append(logic("!", stopped))
        self.transition.append(logic("->", stopped, logic("&", later, logic("!", request))))
        self.justice.append(logic("|", stopped, response))

    def _future(self, op: str, left: int, right: int) -> int:
        now, later = monitor = self._monitor()
        meaning = self._unfolded(op == "U", left, right, later)
        self._bind(meaning, monitor)
        if op == "U":
            self.justice.append(self._logic("->", now, right))
        self.is_cosafe &= op == "U"
        return meaning

    def _past(self, op: str, operands: list[int]) -> int:
        before, remembered = self._monitor()
        self.initial.append(before if op in "ZT" else self._logic("!", before))
        meaning = before if op in "YZ" else self._unfolded(op == "S", operands[0], operands[1], before)
        self.transition.append(self._logic("->", remembered, operands[0] if op in "YZ" else meaning))
        return meaning

    def _unfolded(self, is_least: bool, left: int, right: int, again: int) -> int:
        outer, inner = "|&" if is_least else "&|"
        return self._logic(outer, right, self._logic(inner, left, again))

    def _bind(self, meaning: int, monitor: tuple[int, int]) -> tuple[int, int]:
        self.transition.append(self._logic("->", monitor[0], meaning))
        self.claims[meaning] = monitor
        return monitor

    def _monitor(self) -> tuple[int, int]:
        number = len(self.product.variables)
        self.product.variables.append(Variable("monitor", BOOLEAN))
        return self.product.read(self._terms, number), self.product.read(self._terms, number, shifted=True)
