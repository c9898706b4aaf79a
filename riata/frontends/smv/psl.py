"""A PSLSPEC as a property of LTL or CTL, or as one that is not checked and says why."""

from __future__ import annotations

from functools import partial
from itertools import islice

from riata.frontends.smv import limits
from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.formulas import logical_parts
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.psl_lexer import PslTokens
from riata.frontends.smv.psl_parser import PslParser
from riata.frontends.smv.specifications import specification
from riata.frontends.smv.syntax import CTL_OPERATORS, LTL_OPERATORS, TEMPORAL_OPERATORS, Node
from riata.models.systems import SystemProperty


def psl_specification(
    elaborator: Elaborator, unread: Node, scope: Instance, text: str, name: str | None
) -> tuple[SystemProperty, list[int]]:
    """The property, and the terms in it that must have a value everywhere."""
    if not (construct := PslTokens(unread.source, unread.start, unread.end).unchecked_construct()):
        node = parse_psl(elaborator, unread, scope)
        if len(parts := list(islice(logical_parts(node), limits.PSL_LENGTH + 1))) > limits.PSL_LENGTH:
            raise unread.error(limits.PSL_TOO_LONG)
        operators = {part.op for part in parts}
        logic = "CTL" if operators & CTL_OPERATORS else "LTL"
        if logic == "CTL" and operators & LTL_OPERATORS:
            construct = "operators of both"
        elif _has_temporal_choice(parts):
            construct = "a temporal operator inside case or ?:"
        else:
            return specification(elaborator, node, scope, logic, text, name)
    reason = f"Riata checks PSL as far as it is LTL or CTL, and this uses {construct}"
    return SystemProperty(text=text, logic="PSLSPEC", length=0, name=name, why_unchecked=reason), []


def parse_psl(elaborator: Elaborator, unread: Node, scope: Instance) -> Node:
    tokens = PslTokens(unread.source, unread.start, unread.end)
    return PslParser(tokens, partial(elaborator.integer, scope=scope)).whole()


def _has_temporal_choice(parts: list[Node]) -> bool:
    pending = list({part for part in parts if part.op in ("case", "?")})
    seen = set(pending)
    while pending:
        if (part := pending.pop()).op in TEMPORAL_OPERATORS:
            return True
        pending += set(part.args) - seen
        seen.update(part.args)
    return False
