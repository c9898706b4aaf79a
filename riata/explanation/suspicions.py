"""The ways in which a formula's form lets it be true for the wrong reason, each with a formula to check.

That a part does not affect the verdict (Kupferman and Vardi 2003) is no sign of a mistake by itself: sound
properties list cases that do not arise, and promise what would also come unasked. So the suspects are only
conditions that are never met, and promises that are met in every state.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from riata.explanation.phrases import Phrases
from riata.logic.formula import UNBOUNDED, Counted, Formula, FormulaBuilder, Op, applied, temporal_nodes
from riata.logic.intervals import add_counted
from riata.logic.parts import Parts
from riata.runtime.deadline import Deadline

_LISTED = 4
_CONSTANTS = (Op.TRUE, Op.FALSE)
_EVERYWHERE = (Op.AND, Op.NEXT, Op.ALWAYS, Op.HISTORICALLY, Op.YESTERDAY, Op.WEAK_YESTERDAY)
"""These ask for their operands, where others offer a choice of operands or of steps."""
_KEPT_BY_LAST = (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE, Op.ONCE, Op.SINCE)
"""Each is true everywhere if its last operand is."""


class Suspicion(NamedTuple):
    """If `formula` holds too, the warning is true. `trigger` is a node that then never occurs."""

    formula: Formula
    warning: str
    trigger: int | None = None


class _Place(NamedTuple):
    """One occurrence of a node: the operand on this `side` of the one `above`, or else the root."""

    node: int
    above: _Place | None = None
    side: int = 0
    positive: bool = True
    is_asked: bool = True
    """The formula needs it wherever it speaks of it."""


class Suspicions:
    def __init__(self, parts: Parts, logic: str, deadline: Deadline) -> None:
        self._parts, self._logic, self._deadline = parts, logic, deadline
        self._phrases, self._temporal = Phrases(parts), temporal_nodes(parts.formula)
        self._pending = deque([_Place(parts.formula.root)])
        self._inner: list[_Place] = []

    def __iter__(self) -> Iterator[Iterator[Suspicion]]:
        """For each part, largest first, those about it."""
        while self._pending:
            place = self._pending.popleft()
            node, self._inner = self._parts.written(place.node), self._operands(place)
            if node.op in (Op.XOR, Op.IFF):
                continue  # Their operands count both for and against.
            if node.op is Op.IMPLIES and place.positive:
                yield self._of_clause(place, [self._inner[0].node], self._inner[1:])
                del self._inner[:1]
            elif node.op is (Op.OR if place.positive else Op.AND):
                self._inner = self._chain(place)
                yield (
                    self._of_disjunction(place) if place.positive else self._of_exclusion(place, self._inner)
                )
            self._pending += self._inner

    def confirm(self) -> None:
        """The last suspicion was right, so the parts inside are not tried."""
        self._inner = []

    def _of_disjunction(self, place: _Place) -> Iterator[Suspicion]:
        """`!a | b` is `a -> b`, and `!a | !b` is `!(a & b)`."""
        negations = [each for each in self._inner if self._parts.written(each.node).op is Op.NOT]
        promises = [each for each in self._inner if self._parts.written(each.node).op is not Op.NOT]
        conditions = [self._operands(each)[0] for each in negations]
        if not promises:
            return self._of_exclusion(place, conditions)
        self._inner = promises
        return (
            self._of_clause(place, [each.node for each in conditions], promises) if conditions else iter(())
        )

    def _of_clause(
        self, place: _Place, conditions: Sequence[int], promises: Sequence[_Place]
    ) -> Iterator[Suspicion]:
        if any(self._parts.written(n).op in _CONSTANTS for n in [*conditions, *(p.node for p in promises)]):
            return
        asked = self._listed(" with ", conditions)
        promised = self._listed(" or ", [each.node for each in promises])
        if place.is_asked:
            warning = f"{asked} never occurs where it would matter, so {promised} is never tested"
        else:
            whole = self._quoted(place.node)
            warning = f"{promised} is never tested: it is enough that {whole} is true where {asked} is false"
        trigger = conditions[0] if len(conditions) == 1 else None
        yield Suspicion(self._with_false(place, conditions), warning, trigger)
        for goal in (self._goal(each.node) for each in promises):
            if goal is not None:
                warning = f"{self._quoted(goal)} is always true, so {asked} makes no difference"
                yield Suspicion(self._everywhere(goal, True), warning)

    def _of_exclusion(self, place: _Place, members: Sequence[_Place]) -> Iterator[Suspicion]:
        """`members` may not all be true at once."""
        for member in (each.node for each in members):
            if not self._temporal[member] and self._parts.written(member).op not in _CONSTANTS:
                warning = f"{self._quoted(member)} is never true, so the rest of {self._quoted(place.node)}"
                yield Suspicion(self._everywhere(member, False), f"{warning} is never tested", member)

    def _operands(self, place: _Place) -> list[_Place]:
        self._deadline.check()
        node, found = self._parts.written(place.node), []
        for side, operand in enumerate(node.operands):
            flips = node.op is Op.NOT or (node.op is Op.IMPLIES and side == 0)
            is_asked = place.is_asked and self._asks(place, side)
            found.append(_Place(operand, place, side, place.positive != flips, is_asked))
        return found

    def _asks(self, place: _Place, side: int) -> bool:
        node = self._parts.written(place.node)
        op = UNBOUNDED.get(node.op, node.op)
        if (
            isinstance(node, Counted)
            and node.quantifier
            and (node.quantifier is Op.ALL_PATHS) != place.positive
        ):
            return False
        if not place.positive:
            return op in (Op.NOT, Op.OR, Op.IMPLIES, Op.NEXT, Op.EVENTUALLY)
        guards = {(Op.UNTIL, 0), (Op.WEAK_UNTIL, 0), (Op.RELEASE, 1), (Op.IMPLIES, 1), (Op.NOT, 0)}
        return op in _EVERYWHERE or (op, side) in guards

    def _chain(self, place: _Place) -> list[_Place]:
        """The operands of `a | b | c` or of `a & b & c`, however that is bracketed."""
        op, pending, found = self._parts.written(place.node).op, [place], []
        while pending:
            if self._parts.written((each := pending.pop()).node).op is op:
                pending += reversed(self._operands(each))
            else:
                found.append(each)
        return found

    def _goal(self, number: int) -> int | None:
        """The proposition that a promise comes down to: `ack` in `X F ack`."""
        while self._temporal[number]:
            node = self._parts.written(number)
            if UNBOUNDED.get(node.op, node.op) not in _KEPT_BY_LAST:
                return None
            number = node.operands[-1]
        return None if self._parts.written(number).op in _CONSTANTS else number

    def _everywhere(self, number: int, value: bool) -> Formula:
        formula = self._parts.formula.subformula(number)
        formula = formula if value else formula.negated()
        if self._logic == "INVAR":
            return formula
        always = applied(Op.ALWAYS, formula)
        return applied(Op.ALL_PATHS, always) if self._logic == "CTL" else always

    def _with_false(self, place: _Place, conditions: Sequence[int]) -> Formula:
        """The formula with false for the promises of this one occurrence of a clause."""
        builder = FormulaBuilder()
        copies = builder.copies(self._parts.formula)
        changed = builder.add(Op.NOT, builder.join(Op.AND, [copies[each] for each in conditions]))
        while place.above is not None:
            node = self._parts.written(place.above.node)
            operands = [changed if side == place.side else copies[n] for side, n in enumerate(node.operands)]
            if isinstance(node, Counted):
                changed = add_counted(builder, node.op, operands, node.low, node.high, node.quantifier)
            else:
                changed = builder.add(node.op, operands[0], operands[1] if operands[1:] else -1, node.bound)
            place = place.above
        return builder.build(changed)

    def _listed(self, word: str, nodes: Sequence[int]) -> str:
        return word.join([*map(self._quoted, nodes[:_LISTED]), *["…"] * (len(nodes) > _LISTED)])

    def _quoted(self, number: int) -> str:
        return f"'{self._phrases[number]}'"
