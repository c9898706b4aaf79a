"""Subformulas as text that is short enough for a sentence or a table row.

Text without an ellipsis parses back to its subformula in the model's own grammar. The grammars differ in
precedence, so nested operators are always bracketed.
"""

from __future__ import annotations

import re

from riata.explanation.notation import IN_SMV, atom_text, operator_text
from riata.logic.formula import Counted, Formula, Node, Op
from riata.logic.parts import Parts, as_parts
from riata.models.notices import cut_short

WRITTEN_OUT = 200
"""A `longest` that shows most formulas whole. Expanded quantifiers can make one far longer than its text."""


class Phrases:
    """A subformula of up to length `longest` is written out."""

    def __init__(self, formula: Formula | Parts, longest: int = 26) -> None:
        self._parts, self._longest = as_parts(formula), longest
        self.lengths: list[int] = []
        for number in range(self._parts.formula.length):
            self.lengths.append(1 + sum(self.lengths[each] for each in self._parts.written(number).operands))

    def __getitem__(self, number: int) -> str:
        """The subformula. Of a longer one it gives the top, with ellipses for the rest."""
        return self._text(
            number, self._longest if self.lengths[number] <= self._longest else self._longest // 2
        )

    def _text(self, number: int, room: int) -> str:
        """At most `room` operators and atoms, which also bounds the depth of the recursion."""
        node = self._parts.written(number)
        if node.op is Op.ATOM:
            return cut_short(atom_text(self._atom(number), self._parts.kind))
        before, between, after = operator_text(node, self._parts)
        if len(node.operands) < 2:
            return before + "".join(self._operand(node, 0, room - 1) for _ in node.operands)
        first, last = node.operands
        left_room = min(self.lengths[first], max(room // 2, room - 1 - self.lengths[last]))
        left, right = self._operand(node, 0, left_room), self._operand(node, 1, room - 1 - left_room)
        return f"{before}{left}{between}{right}{after}"

    def _atom(self, number: int) -> str:
        formula = self._parts.formula
        return formula.atoms[formula.nodes[number].left]

    def _operand(self, parent: Node | Counted, side: int, room: int) -> str:
        number = parent.operands[side]
        if room < min(self.lengths[number], 2):
            return "…"
        node, text = self._parts.written(number), self._text(number, room)
        if node.op is Op.ATOM:
            is_expression = self._parts.kind in IN_SMV and " " in text and len(parent.operands) == 1
            is_open = is_expression or self._atom(number) in self._parts.loose or text.endswith("…")
        else:
            is_chain = side == 0 and node.op is parent.op and node.op in (Op.AND, Op.OR)
            is_closed = isinstance(node, Counted) and node.quantifier
            is_open = len(node.operands) == 2 and not is_chain and not is_closed
        return f"({text})" if is_open else text


def read_as(parts: Parts) -> str:
    """The whole formula, with the brackets that show how it was read."""
    return Phrases(parts, WRITTEN_OUT)[parts.formula.root]


def as_code(text: str) -> str:
    """Between backticks. As in Markdown, there are more of them than the text has in a row."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{text}{fence}"
