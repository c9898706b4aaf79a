"""What a single path can show of a CTL formula's failure, as an LTL formula for that path.

A path can show that an E formula is true or an A formula false. Dropping those quantifiers, and reading
the other quantified subformulas as atoms, gives a formula whose every path is a linear counterexample
(Clarke and Draghicescu 1988). There may be no such path: the failure of `AF AG p` can need a branch at
every step. So a second formula follows just one thread of the failure, and always has a path.
"""

from __future__ import annotations

from riata.engines.ctl.labelling import Labelling
from riata.logic.formula import CONNECTIVES, QUANTIFIERS, Formula, FormulaBuilder, Node, Op

Claim = tuple[int, bool]
"""A node, and the truth value that it is said to have."""

# For a temporal operator and its truth value, the operand that is asked of one position only.
_GOALS = {(Op.NEXT, True): 0, (Op.NEXT, False): 0}
_GOALS |= {(op, True): 0 for op in (Op.EVENTUALLY, Op.BOUNDED_EVENTUALLY, Op.RELEASE, Op.STRONG_RELEASE)}
_GOALS |= {(op, False): 0 for op in (Op.ALWAYS, Op.BOUNDED_ALWAYS, Op.UNTIL, Op.BOUNDED_UNTIL, Op.WEAK_UNTIL)}
_GOALS |= {(op, True): 1 for op in (Op.UNTIL, Op.BOUNDED_UNTIL, Op.WEAK_UNTIL)}
_GOALS |= {(op, False): 1 for op in (Op.RELEASE, Op.STRONG_RELEASE)}


def _cases(node: Node, value: bool) -> list[list[Claim]]:
    """A connective has the value just when all the claims of one case are right."""
    if node.op is Op.NOT:
        return [[(node.left, not value)]]
    if node.op in (Op.IFF, Op.XOR):
        agree = value == (node.op is Op.IFF)
        return [[(node.left, left), (node.right, left == agree)] for left in (True, False)]
    claims = [(node.left, value != (node.op is Op.IMPLIES)), (node.right, value)]
    return [claims] if value == (node.op is Op.AND) else [[claim] for claim in claims]


class LinearParts:
    """LTL formulas for claims. An atom is named by the number of the node whose CTL truth it has."""

    def __init__(self, formula: Formula, labelling: Labelling, *, one_thread: bool) -> None:
        self._nodes, self._labelling, self._one_thread = formula.nodes, labelling, one_thread
        self._builder = FormulaBuilder()
        self._paths: dict[Claim, int] = {}
        for number, node in enumerate(self._nodes):
            for value in (True, False):
                if node.op in QUANTIFIERS and value == (node.op is Op.SOME_PATH):
                    self._paths[number, value] = self._temporal(self._nodes[node.left], value)
                elif node.op in CONNECTIVES:
                    cases = _cases(node, value)
                    if any(claim in self._paths for case in cases for claim in case):
                        self._paths[number, value] = self._builder.join(Op.OR, map(self._all, cases))

    def of_failure(self, state: int) -> Formula | None:
        """A formula for the paths from `state` that show the failure, or None if no path adds anything."""
        shown: dict[Claim, int] = {}
        for number, node in enumerate(self._nodes):
            if node.op not in QUANTIFIERS and node.op not in CONNECTIVES:
                continue
            claim = number, self._labelling.holds(number, state)
            if claim not in self._paths:
                continue
            if node.op in QUANTIFIERS:
                shown[claim] = self._paths[claim]
                continue
            choices = []
            for case in _cases(node, claim[1]):
                parts = [shown[part] for part in case if part in shown]
                if parts and all(self._labelling.holds(operand, state) == value for operand, value in case):
                    choices.append(self._builder.join(Op.AND, parts[:1] if self._one_thread else parts))
            if choices:
                shown[claim] = self._builder.join(Op.OR, choices)
        failure = len(self._nodes) - 1, False
        return self._builder.build(shown[failure]) if failure in shown else None

    def _temporal(self, path: Node, value: bool) -> int:
        operands = [
            self._signed(self._show((operand, value), _GOALS.get((path.op, value)) == place), value)
            for place, operand in enumerate(path.operands)
        ]
        left, right, *_ = *operands, -1
        return self._signed(self._builder.add(path.op, left, right, path.bound), value)

    def _all(self, claims: list[Claim]) -> int:
        thread = next((claim for claim in claims if claim in self._paths), None)
        return self._builder.join(Op.AND, [self._show(claim, claim == thread) for claim in claims])

    def _show(self, claim: Claim, on_thread: bool) -> int:
        if claim in self._paths and (on_thread or not self._one_thread):
            return self._paths[claim]
        return self._signed(self._builder.atom(str(claim[0])), claim[1])

    def _signed(self, node: int, value: bool) -> int:
        return node if value else self._builder.add(Op.NOT, node)
