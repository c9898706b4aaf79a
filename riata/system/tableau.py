"""LTL as extra state bits and constraints (Kesten, Pnueli and Raviv 1998).

A future monitor claims that a subformula of the negation normal form holds from here, and a past monitor
that it held one step ago. Claims are checked on the move that leaves the state, so atoms may read inputs
and `next`. The fair paths of the model with its monitors are the paths that violate the formula.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from riata.logic.formula import PAST, Formula, Op
from riata.logic.polarity import DUALS, Signed, is_conjunction, polarities, signed_operands
from riata.system.propositions import propositions
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN

_AS_BINARY = {Op.EVENTUALLY: (Op.UNTIL, TRUE), Op.ALWAYS: (Op.RELEASE, FALSE)}
_AS_BINARY |= {Op.ONCE: (Op.SINCE, TRUE), Op.HISTORICALLY: (Op.TRIGGERED, FALSE)}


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
    claims: list[int]
    """The future monitors, in the next state."""
    memories: list[tuple[int, int]]
    """Each past monitor in the next state, with the condition on the move that it may remember."""

    def product(self, system: System) -> System:
        return replace(
            system,
            variables=system.variables + [Variable("monitor", BOOLEAN)] * len(self.monitors),
            initial=system.initial + self.initial,
            transition=system.transition + self.transition,
            justice=system.justice + self.justice,
        )


def violations(system: System, formula: Formula, compassion: Sequence[tuple[int, int]]) -> Tableau:
    """For an LTL formula with no bounds."""
    terms, builder, plain = system.terms, _Builder(system), propositions(formula, system.terms)
    meaning: dict[Signed, int] = {}
    for number, positive in polarities(formula, positive=False):
        if number in plain:
            meaning[number, positive] = plain[number] if positive else terms.negation(plain[number])
        else:
            node = formula.nodes[number]
            operands = [meaning[signed] for signed in signed_operands(node, positive)]
            meaning[number, positive] = builder.expand(node.op, positive, operands)
    root = builder.claim(meaning[formula.root, False])[0]
    for request, response in compassion:
        builder.oblige(request, response)
    claims = [now for now, _ in builder.claims.values()]
    initial = [*builder.initial, *(now if now == root else terms.negation(now) for now in claims)]
    settled = terms.negation(terms.join("|", claims))
    monitors = range(len(system.variables), len(builder.product.variables))
    guesses = [later for _, later in builder.claims.values()], builder.memories
    return Tableau(
        monitors, initial, builder.transition, builder.justice, settled, builder.is_cosafe, *guesses
    )


class _Builder:
    def __init__(self, system: System) -> None:
        self._logic = system.terms.logic
        self.product = System(system.terms, list(system.variables))
        self.initial: list[int] = []
        self.transition: list[int] = []
        self.justice: list[int] = []
        self.claims: dict[int, tuple[int, int]] = {}
        self.memories: list[tuple[int, int]] = []
        self.is_cosafe = True

    def expand(self, op: Op, positive: bool, operands: list[int]) -> int:
        """A condition on one move under which the operator holds with this sign."""
        logic = self._logic
        if op is Op.NOT:
            return operands[0]
        if op in (Op.AND, Op.OR, Op.IMPLIES):
            return logic("&" if is_conjunction(op, positive) else "|", *operands)
        if op in (Op.XOR, Op.IFF):
            left, not_left, *right = operands
            alike, unlike = right if (op is Op.IFF) == positive else right[::-1]
            return logic("|", logic("&", left, alike), logic("&", not_left, unlike))
        op = op if positive else DUALS[op]
        if op is Op.NEXT:
            return self.claim(operands[0])[1]
        if op in _AS_BINARY:
            op, operands = _AS_BINARY[op][0], [_AS_BINARY[op][1], *operands]
        return self._past(op, operands) if op in PAST else self._future(op, *operands)

    def claim(self, meaning: int) -> tuple[int, int]:
        """The monitor, now and next, that claims this condition."""
        return self.claims.get(meaning) or self._bind(meaning, self._monitor())

    def oblige(self, request: int, response: int) -> None:
        """Compassion as justice: either the response recurs, or the requests stop for good."""
        (stopped, later), logic = self._monitor(), self._logic
        self.initial.append(logic("!", stopped))
        self.transition.append(logic("->", stopped, logic("&", later, logic("!", request))))
        self.justice.append(logic("|", stopped, response))

    def _future(self, op: Op, left: int, right: int) -> int:
        now, later = monitor = self._monitor()
        meaning = self._unfolded(op in (Op.UNTIL, Op.WEAK_UNTIL), left, right, later)
        self._bind(meaning, monitor)
        if is_strong := op in (Op.UNTIL, Op.STRONG_RELEASE):
            goal = right if op is Op.UNTIL else self._logic("&", left, right)
            self.justice.append(self._logic("->", now, goal))
        self.is_cosafe &= is_strong
        return meaning

    def _past(self, op: Op, operands: list[int]) -> int:
        before, remembered = self._monitor()
        self.initial.append(before if op in (Op.WEAK_YESTERDAY, Op.TRIGGERED) else self._logic("!", before))
        is_step = op in (Op.YESTERDAY, Op.WEAK_YESTERDAY)
        meaning = operands[0] if is_step else self._unfolded(op is Op.SINCE, operands[0], operands[1], before)
        self.transition.append(self._logic("->", remembered, meaning))
        self.memories.append((remembered, meaning))
        return before if is_step else meaning

    def _unfolded(self, like_until: bool, left: int, right: int, again: int) -> int:
        outer, inner = "|&" if like_until else "&|"
        return self._logic(outer, right, self._logic(inner, left, again))

    def _bind(self, meaning: int, monitor: tuple[int, int]) -> tuple[int, int]:
        self.transition.append(self._logic("->", monitor[0], meaning))
        self.claims[meaning] = monitor
        return monitor

    def _monitor(self) -> tuple[int, int]:
        number = len(self.product.variables)
        self.product.variables.append(Variable("monitor", BOOLEAN))
        return self.product.read(number), self.product.read(number, shifted=True)
