"""A chain of causes, from a formula's value on a run down to the place that settles it.

It follows one branch of the causes of Beer, Ben-David, Chockler, Orni and Trefler (2009): the nearest
position that decides each temporal operator, and the operand that decides each connective.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from riata.evidence.kleene import FALSE, OPEN, TRUE
from riata.explanation.phrases import Phrases, as_code
from riata.kernels.compilation import Array
from riata.logic.formula import PAST, UNBOUNDED, Formula, Op, temporal_nodes
from riata.logic.intervals import SINGLE_STEPS, interval_of
from riata.logic.parts import Parts, as_parts
from riata.logic.printer import format_atom
from riata.models.notices import cut_short
from riata.runtime.deadline import in_force

_CONNECTIVES = (Op.AND, Op.OR, Op.IMPLIES, Op.XOR, Op.IFF)
_MOST_VALUES = 8
Settling = Callable[[Sequence[int], Sequence[int]], dict[str, str]]
"""By name: the values that give some nodes their truth in each of some steps."""


class Cause(NamedTuple):
    """Subformula `node` has the value `value` at step `position`, or at `span` steps from there."""

    node: int
    position: int
    value: bool
    span: int = 1
    beside: tuple[int, bool] | None = None
    """Another subformula, and its value at that step, without which this one would not decide."""
    recurs: bool = False


class Causes:
    """`truth[node, position]` is as for `truth_on_path`. A finite run has its length for `loop`."""

    def __init__(self, formula: Formula | Parts, truth: Array, loop: int) -> None:
        self.parts, self.truth = as_parts(formula), truth
        self._nodes = [self.parts.written(number) for number in range(self.parts.formula.length)]
        self._temporal = temporal_nodes(self.parts.formula)
        self._loop, self._steps = loop, truth.shape[1]

    def chain(self, start: int = 0) -> Iterator[Cause]:
        """Each cause explains the one before it. The first is the whole formula at the step `start`."""
        cause: Cause | None = self._at(len(self._nodes) - 1, start)
        while cause is not None:
            in_force().check()
            yield cause
            if cause.node in self.parts.bodies:
                cause = cause._replace(node=self.parts.bodies[cause.node], beside=None)
            else:
                cause = self._behind(cause) if cause.span == 1 else self._recurring(cause)

    def future(self, position: int) -> Array:
        """The steps from this one on, each once, in the order in which the run meets them."""
        return np.concatenate([np.arange(position, self._steps), np.arange(self._loop, position)])

    def sentences(self, chain: Sequence[Cause], phrases: Phrases, settling: Settling | None) -> list[str]:
        """The causes in words, with subformulas between backticks."""
        *earlier, last = chain
        values = self._values(chain, phrases, settling) if settling else []
        return [
            *(self._sentence(cause, phrases, []) for cause in earlier),
            self._sentence(last, phrases, values) + self._ending(last, phrases),
        ]

    def _sentence(self, cause: Cause, phrases: Phrases, values: list[str]) -> str:
        def fact(node: int, value: bool) -> str:
            return f"{as_code(phrases[node])} is {'true' if value else 'false'}"

        if self._lasts(cause):
            when = f"from step {cause.position} on, for ever"
        elif cause.span > 1:
            when = f"at step {cause.position} and for {cause.span - 1} more"
        else:
            when = f"at step {cause.position}" + (", each time round the loop" if cause.recurs else "")
        is_news = cause.beside and self._nodes[cause.beside[0]].op not in (Op.TRUE, Op.FALSE)
        besides = [fact(*cause.beside), *values] if cause.beside and is_news else values
        where = " and ".join(filter(None, [", ".join(besides[:-1]), *besides[-1:]]))
        return f"{fact(cause.node, cause.value)} {when}{', where ' * bool(where)}{where}"

    def _values(self, chain: Sequence[Cause], phrases: Phrases, settling: Settling) -> list[str]:
        """Those that settle the last cause, and what was said beside the causes at its step."""
        last = chain[-1]
        there = list(takewhile(lambda c: (c.position, c.span) == (last.position, last.span), reversed(chain)))
        besides = [cause.beside for cause in there if cause.beside and last.span == 1]
        facts = self._implied([*((cause.node, cause.value) for cause in there), *besides])
        said, true = {phrases[node] for node, _ in facts}, {phrases[node] for node, value in facts if value}
        found = settling([last.node, *dict(besides)], self.future(last.position)[: last.span].tolist())
        values = [
            f"{as_code(name)} = {cut_short(value)}"
            for name, value in found.items()
            if said.isdisjoint([name, format_atom(name)]) and f"{name} = {value}" not in true
        ]
        more = len(values) - _MOST_VALUES
        return [*values[:_MOST_VALUES], f"{more:,} more values matter"] if more > 1 else values

    def _implied(self, facts: list[tuple[int, bool]]) -> set[tuple[int, bool]]:
        """With what a reader sees in them at once: that `a & !b` is true gives the values of both."""
        pending, found = list(facts), set(facts)
        while pending:
            number, value = pending.pop()
            node = self._nodes[number]
            if node.op in (Op.NOT, Op.AND if value else Op.OR):
                fresh = {(operand, value != (node.op is Op.NOT)) for operand in node.operands} - found
                found |= fresh
                pending += fresh
        return found

    def _ending(self, cause: Cause, phrases: Phrases) -> str:
        """Why the chain goes no further."""
        looks_back = cause.span == 1 and self._nodes[cause.node].op in PAST
        return ": it speaks of steps before the first" if looks_back else ""

    def _at(self, node: int, position: int, span: int = 1, beside: int | None = None) -> Cause:
        other = None if beside is None else (beside, bool(self._is(beside, position, True)))
        return Cause(node, int(position), bool(self._is(node, position, True)), span, other)

    def _is(self, node: int, positions: int | Array, value: bool) -> Array:
        return np.asarray(self.truth[node, positions] == (TRUE if value else FALSE))

    def _recurring(self, cause: Cause) -> Cause | None:
        """`G p` stays false, or `F p` true, because of a step in the loop."""
        node = self._nodes[cause.node]
        if self._lasts(cause) and node.op is (Op.EVENTUALLY if cause.value else Op.ALWAYS):
            found = self._deciding_step(cause._replace(position=self._loop))
            return found and found._replace(recurs=True)
        return None

    def _lasts(self, cause: Cause) -> bool:
        return cause.span > len(self.future(cause.position))

    def _behind(self, cause: Cause) -> Cause | None:
        node = self._nodes[cause.node]
        if not node.operands:
            return None
        if node.op is Op.NOT:
            operand = node.operands[0]
            return None if self.truth[operand, cause.position] == OPEN else self._at(operand, cause.position)
        return self._deciding_operand(cause) if node.op in _CONNECTIVES else self._deciding_step(cause)

    def _deciding_operand(self, cause: Cause) -> Cause | None:
        op, (left, right) = self._nodes[cause.node].op, self._nodes[cause.node].operands
        enough = {Op.AND: (False, False), Op.OR: (True, True), Op.IMPLIES: (False, True)}.get(op, ())
        sides = zip((left, right), enough, strict=False)
        if deciding := [operand for operand, value in sides if self._is(operand, cause.position, value)]:
            return self._at(self._first_of(deciding, cause.position), cause.position)
        if OPEN in self.truth[[left, right], cause.position]:
            return None
        if self._promise(left, cause.position) > self._promise(right, cause.position):
            left, right = right, left
        return self._at(right, cause.position, beside=left)

    def _first_of(self, operands: list[int], position: int) -> int:
        """Of operands that each decide alone."""
        return operands[0]

    def _promise(self, node: int, position: int) -> int:
        """How much an operand has to tell: most if it looks ahead, and some if it is a definition."""
        return 2 if self._temporal[node] else int(node in self.parts.bodies)

    def _deciding_step(self, cause: Cause) -> Cause | None:
        """Every temporal operator waits for a `goal` to take a value, while a `guard` has the same one.

        There is no cause if a past operator speaks only of steps before the first.
        """
        node = self._nodes[cause.node]
        op, (low, high) = UNBOUNDED.get(node.op, node.op), interval_of(node)
        awaited = op in (Op.EVENTUALLY, Op.UNTIL, Op.WEAK_UNTIL, Op.ONCE, Op.SINCE)
        *guards, goal = node.operands
        steps = np.arange(cause.position, -1, -1) if op in PAST else self._ahead(cause.position, low)
        if guards and (broken := self._is(guards[0], steps[:low], not awaited)).any():
            return self._at(guards[0], steps[broken.argmax()])
        if low >= len(steps):
            return None
        if op in SINGLE_STEPS:
            return self._at(goal, steps[low])
        steps = steps[low:] if op in PAST else self.future(steps[low])
        endless = len(steps) + (op not in PAST)
        window = endless if high is None else min(high - low + 1, endless)
        steps = steps[:window]
        reached = self._is(goal, steps, awaited)
        broken = self._is(guards[0], steps, not awaited) if guards else np.zeros_like(reached)
        if (reached | broken).any():
            first = int((reached | broken).argmax())
            if reached[first]:
                return self._at(goal, steps[first])
            return self._at(guards[0], steps[first], beside=goal)
        kept_for_ever = op in (Op.WEAK_UNTIL, Op.STRONG_RELEASE)
        return self._at(guards[0] if kept_for_ever else goal, steps[-1 if op in PAST else 0], window)

    def _ahead(self, position: int, distance: int) -> Array:
        """The steps from this one to the one at that distance, round the loop as often as it takes."""
        steps, period = np.arange(position, position + distance + 1), self._steps - self._loop
        if not period:
            return steps[steps < self._steps]
        return np.where(steps < self._steps, steps, self._loop + (steps - self._loop) % period)
