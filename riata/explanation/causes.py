"""A chain of causes, from a formula's value on a run down to the place that settles it.

It follows one branch of the causes of Beer, Ben-David, Chockler, Orni and Trefler (2009): the nearest
position that decides each temporal operator, and the operand that decides each connective.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from riata.evidence.kleene import FALSE, TRUE
from riata.explanation.phrases import Phrases
from riata.kernels.compilation import Array
from riata.logic.formula import PAST, UNBOUNDED, Formula, Op
from riata.logic.intervals import SINGLE_STEPS, interval_of

_CONNECTIVES = (Op.AND, Op.OR, Op.IMPLIES, Op.XOR, Op.IFF)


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
    """`truth[node, position]` is as for `truth_on_prefix`. A finite run has its length for `loop`."""

    def __init__(self, formula: Formula, truth: Array, loop: int) -> None:
        self._nodes = [formula.as_written(number) for number in range(formula.length)]
        self._truth, self._loop = truth, loop
        self._steps = truth.shape[1]
        self._temporal: list[bool] = []
        for node in self._nodes:
            is_temporal = node.op > Op.NOT and node.op not in _CONNECTIVES
            self._temporal.append(is_temporal or any(self._temporal[operand] for operand in node.operands))

    def chain(self) -> Iterator[Cause]:
        """Each cause explains the one before it. The first is the whole formula at step 0."""
        cause: Cause | None = self._at(len(self._nodes) - 1, 0)
        while cause is not None:
            yield cause
            cause = self._behind(cause) if cause.span == 1 else self._recurring(cause)

    def future(self, position: int) -> Array:
        """The steps from this one on, each once, in the order in which the run meets them."""
        return np.concatenate([np.arange(position, self._steps), np.arange(self._loop, position)])

    def sentence(self, cause: Cause, phrases: Phrases) -> str:
        """The cause in words, with subformulas between backticks."""

        def fact(node: int, value: bool) -> str:
            return f"`{phrases[node].replace('`', chr(39))}` is {'true' if value else 'false'}"

        if self._lasts(cause):
            when = f"from step {cause.position} on, for ever"
        elif cause.span > 1:
            when = f"at step {cause.position} and for {cause.span - 1} more"
        else:
            when = f"at step {cause.position}" + (", each time round the loop" if cause.recurs else "")
        beside = f", where {fact(*cause.beside)}" if cause.beside else ""
        return f"{fact(cause.node, cause.value)} {when}{beside}"

    def _at(self, node: int, position: int, span: int = 1, beside: int | None = None) -> Cause:
        other = None if beside is None else (beside, bool(self._is(beside, position, True)))
        return Cause(node, int(position), bool(self._is(node, position, True)), span, other)

    def _is(self, node: int, positions: int | Array, value: bool) -> Array:
        return np.asarray(self._truth[node, positions] == (TRUE if value else FALSE))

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
            return self._at(node.operands[0], cause.position)
        return self._deciding_operand(cause) if node.op in _CONNECTIVES else self._deciding_step(cause)

    def _deciding_operand(self, cause: Cause) -> Cause:
        op, (left, right) = self._nodes[cause.node].op, self._nodes[cause.node].operands
        enough = {Op.AND: (False, False), Op.OR: (True, True), Op.IMPLIES: (False, True)}.get(op, ())
        for operand, value in zip((left, right), enough, strict=False):
            if self._is(operand, cause.position, value):
                return self._at(operand, cause.position)
        # Both operands are needed. The one that looks ahead has more to tell.
        if self._temporal[left] and not self._temporal[right]:
            left, right = right, left
        return self._at(right, cause.position, beside=left)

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
