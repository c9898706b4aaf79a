"""The ways in which a formula's form lets it be true for the wrong reason, each with a formula to check.

A part does not affect the verdict if the formula also holds with that part at its worst: false where it
counts for the formula, and true where it counts against (Kupferman and Vardi 2003). That alone is weak
evidence of a mistake in a program, whose sound properties list cases that do not arise. There the suspects
are only conditions that are never met, propositions that never change, and waits that end at once.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from riata.explanation.phrases import Phrases
from riata.logic.formula import UNBOUNDED, Counted, Formula, FormulaBuilder, Op, applied, temporal_nodes
from riata.logic.intervals import add_counted, interval_of
from riata.logic.parts import Parts
from riata.runtime.deadline import Deadline

_LISTED = 4
_EVERYWHERE = (Op.AND, Op.NEXT, Op.ALWAYS, Op.HISTORICALLY, Op.YESTERDAY, Op.WEAK_YESTERDAY)
"""These ask for their operands, where others offer a choice of operands or of steps."""
_WAITS = (Op.UNTIL, Op.WEAK_UNTIL, Op.SINCE)
_KEPT_BY_LAST = (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.RELEASE)
"""Each is true everywhere if its last operand is. So are `O` and a wait, unless they skip steps."""


class Suspicion(NamedTuple):
    """If `formula` holds too, the warning is true. `trigger` is a node that then never occurs."""

    formula: Formula
    warning: str
    trigger: int | None = None


class Place(NamedTuple):
    """One occurrence of a node: the operand on this `side` of the one `above`, or else the root."""

    node: int
    above: Place | None = None
    side: int = 0
    positive: bool = True
    is_asked: bool = True
    """The formula needs it wherever it speaks of it."""
    is_tried: bool = False
    """At its worst."""


class Suspicions:
    """With `every_part`, each case of a choice and each side of a temporal operator is tried at its worst."""

    def __init__(self, parts: Parts, logic: str, every_part: bool, deadline: Deadline) -> None:
        self._parts, self._logic, self._every_part, self._deadline = parts, logic, every_part, deadline
        self._phrases, self._temporal = Phrases(parts), temporal_nodes(parts.formula)

    def at(self, place: Place) -> tuple[Iterator[Suspicion], list[Place]]:
        """Those about this part, and the parts to look at next if none of them is right."""
        op, inner = self._op(place.node), self._operands(place)
        found: Iterator[Suspicion] = iter(())
        if op in (Op.XOR, Op.IFF):
            inner = []  # They count both for and against.
        elif op is Op.IMPLIES and place.positive:
            found, inner = self._of_clause(place, [inner[0].node], [inner[1].node]), inner[1:]
        elif op is (Op.OR if place.positive else Op.AND):
            found, inner = self._of_choice(place)
        elif len(inner) == 2 and op not in (Op.AND, Op.OR, Op.IMPLIES):
            inner[0] = inner[0]._replace(is_tried=self._every_part or (place.positive and op in _WAITS))
            inner[1] = inner[1]._replace(is_tried=self._every_part)
        return chain(self._at_worst(place), found), inner

    def _at_worst(self, place: Place) -> Iterator[Suspicion]:
        if place.is_tried and not self._is_constant(place.node):
            builder = FormulaBuilder()
            formula = self._replaced(builder, place, builder.constant(not place.positive))
            yield Suspicion(formula, _never_matters(self._quoted(place.node), place))

    def _of_choice(self, place: Place) -> tuple[Iterator[Suspicion], list[Place]]:
        """`a | b`, or `a & b` where that counts against the formula. `!a | b` is `a -> b`."""
        cases = self._chain(place)
        plain = [each for each in cases if self._op(each.node) is not Op.NOT]
        if place.positive and 0 < len(plain) < len(cases):
            negated = (each.node for each in cases if self._op(each.node) is Op.NOT)
            conditions = [self._parts.written(each).operands[0] for each in negated]
            found, cases = self._of_clause(place, conditions, [each.node for each in plain]), plain
        else:
            found = self._of_cases(place, [each.node for each in cases])
        return found, [each._replace(is_tried=self._every_part and len(cases) > 1) for each in cases]

    def _of_clause(
        self, place: Place, conditions: Sequence[int], promises: Sequence[int]
    ) -> Iterator[Suspicion]:
        if any(map(self._is_constant, [*conditions, *promises])):
            return
        asked, promised = self._listed(" with ", conditions), self._listed(" or ", promises)
        if place.is_asked:
            warning = f"{asked} never occurs where it would matter, so {promised} is never tested"
        else:
            whole = self._quoted(place.node)
            warning = f"{promised} is never tested: it is enough that {whole} is true where {asked} is false"
        builder = FormulaBuilder()
        copies = builder.copies(self._parts.formula)
        unmet = builder.add(Op.NOT, builder.join(Op.AND, [copies[each] for each in conditions]))
        trigger = conditions[0] if len(conditions) == 1 else None
        yield Suspicion(self._replaced(builder, place, unmet), warning, trigger)
        if any(self._temporal[each] for each in conditions):
            return  # One assumption often serves many properties, not all of which need it.
        for goal in map(self._goal, promises):
            if goal is not None:
                warning = f"{self._quoted(goal)} is always true, so {asked} makes no difference"
                yield Suspicion(self._everywhere(goal, True), warning)

    def _of_cases(self, place: Place, cases: Sequence[int]) -> Iterator[Suspicion]:
        """One case may settle the choice in every state."""
        for index, case in reversed(list(enumerate(cases))):
            if not self._temporal[case] and not self._is_constant(case):
                rest = (
                    f"the rest of {self._quoted(place.node)}" if cases[2:] else self._quoted(cases[1 - index])
                )
                number, value = case, place.positive
                if self._op(case) is Op.NOT:
                    number, value = self._parts.written(case).operands[0], not value
                cause = f"since {self._quoted(number)} is {'always' if value else 'never'} true"
                warning = f"{_never_matters(rest, place)}, {cause}"
                yield Suspicion(self._everywhere(number, value), warning, None if value else number)

    def _operands(self, place: Place) -> list[Place]:
        self._deadline.check()
        node, found = self._parts.written(place.node), []
        for side, operand in enumerate(node.operands):
            flips = node.op is Op.NOT or (node.op is Op.IMPLIES and side == 0)
            is_asked = place.is_asked and self._asks(place, side)
            found.append(Place(operand, place, side, place.positive != flips, is_asked))
        return found

    def _asks(self, place: Place, side: int) -> bool:
        node, op = self._parts.written(place.node), self._op(place.node)
        if isinstance(node, Counted) and node.quantifier is (
            Op.SOME_PATH if place.positive else Op.ALL_PATHS
        ):
            return False
        if not place.positive:
            return op in (Op.NOT, Op.OR, Op.IMPLIES, Op.NEXT, Op.EVENTUALLY)
        guards = {(Op.UNTIL, 0), (Op.WEAK_UNTIL, 0), (Op.RELEASE, 1), (Op.IMPLIES, 1), (Op.NOT, 0)}
        return op in _EVERYWHERE or (op, side) in guards

    def _chain(self, place: Place) -> list[Place]:
        """The operands of `a | b | c` or of `a & b & c`, however that is bracketed."""
        op, pending, found = self._op(place.node), [place], []
        while pending:
            if self._op((each := pending.pop()).node) is op:
                pending += reversed(self._operands(each))
            else:
                found.append(each)
        return found

    def _goal(self, number: int) -> int | None:
        """The proposition that a promise comes down to: `ack` in `X F ack`."""
        while self._temporal[number]:
            node, op = self._parts.written(number), self._op(number)
            if op not in _KEPT_BY_LAST and (op not in (*_WAITS, Op.ONCE) or interval_of(node)[0]):
                return None
            number = node.operands[-1]
        return None if self._is_constant(number) else number

    def _everywhere(self, number: int, value: bool) -> Formula:
        formula = self._parts.formula.subformula(number)
        formula = formula if value else formula.negated()
        if self._logic == "INVAR":
            return formula
        always = applied(Op.ALWAYS, formula)
        return applied(Op.ALL_PATHS, always) if self._logic == "CTL" else always

    def _replaced(self, builder: FormulaBuilder, place: Place, changed: int) -> Formula:
        """The formula with the builder's node `changed` for this one occurrence."""
        copies = builder.copies(self._parts.formula)
        while place.above is not None:
            node = self._parts.written(place.above.node)
            operands = [changed if side == place.side else copies[n] for side, n in enumerate(node.operands)]
            if isinstance(node, Counted):
                changed = add_counted(builder, node.op, operands, node.low, node.high, node.quantifier)
            else:
                changed = builder.add(node.op, operands[0], operands[1] if operands[1:] else -1, node.bound)
            place = place.above
        return builder.build(changed)

    def _op(self, number: int) -> Op:
        op = self._parts.written(number).op
        return UNBOUNDED.get(op, op)

    def _is_constant(self, number: int) -> bool:
        return self._op(number) in (Op.TRUE, Op.FALSE)

    def _listed(self, word: str, nodes: Sequence[int]) -> str:
        return word.join([*map(self._quoted, nodes[:_LISTED]), *["…"] * (len(nodes) > _LISTED)])

    def _quoted(self, number: int) -> str:
        return f"'{self._phrases[number]}'"


def _never_matters(part: str, place: Place) -> str:
    return f"{part} never matters; the formula also holds with {str(not place.positive).lower()} in its place"
