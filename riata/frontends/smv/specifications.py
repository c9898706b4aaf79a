"""Specifications as terms, with the rules on what each logic may mention."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.syntax import CONNECTIVES, CTL_OPERATORS, LTL_OPERATORS, TEMPORAL_OPERATORS, Node
from riata.models.model import Property
from riata.system.terms import INPUT, NEXT, PARTIAL, STATE, TEMPORAL, atoms
from riata.system.types import BOOLEAN

_FORBIDDEN = {"CTL": INPUT | NEXT, "INIT": INPUT | NEXT, "INVAR": INPUT | NEXT}
_FORBIDDEN |= dict.fromkeys(["FAIRNESS", "JUSTICE", "COMPASSION"], NEXT)
_OPERATORS = {"CTL": CTL_OPERATORS, "LTL": LTL_OPERATORS}
_TRIGGERS = 20


@dataclass(frozen=True, kw_only=True)
class Specification(Property):
    term: int | None = None
    """None for a kind that Riata does not check."""
    triggers: tuple[tuple[str, int], ...] = ()
    """The text and term of each `p` in `G (p -> ...)`. If it never holds, that part is vacuous."""
    obligations: tuple[int, ...] = ()
    """The terms that must have a value everywhere."""
    wording: Mapping[int, Node] = field(default_factory=dict, compare=False, repr=False)
    """Where the terms of its parts were written."""


def condition(elaborator: Elaborator, node: Node, scope: Instance, where: str) -> int:
    """The term of a Boolean expression that stands in the section or logic `where`."""
    for part in _logical_parts(node):
        if part.op in TEMPORAL_OPERATORS and part.op not in _OPERATORS.get(where, ()):
            logic = "LTL" if part.op in LTL_OPERATORS else "CTL"
            advice = f"; use {logic}SPEC, or --logic {logic.lower()} with -f" if where in _OPERATORS else ""
            raise part.error(f"{part.op} is an operator of {logic} and cannot stand in {where}{advice}")
    number = elaborator.term(node, scope)
    term = elaborator.terms[number]
    if term.type != BOOLEAN:
        raise node.error(f"{where} takes a boolean, not {term.type}")
    if forbidden := term.uses & _FORBIDDEN.get(where, 0):
        what = "next" if forbidden & NEXT else "an input variable or running"
        raise node.error(f"{where} cannot mention {what}, even through a DEFINE")
    return number


def specification(
    elaborator: Elaborator, node: Node, scope: Instance, logic: str, text: str, name: str | None = None
) -> Specification:
    terms = elaborator.terms
    term = condition(elaborator, node, scope, "INVARSPEC" if logic == "INVAR" else logic)
    parts = list(_logical_parts(node))
    obligations = atoms(terms, term) if terms[term].uses & PARTIAL else []
    if obligations and logic == "LTL":  # NuSMV takes an implication apart here, so it masks no failure
        sides = [elaborator.term(side, scope) for part in parts if part.op == "->" for side in part.args]
        obligations += [side for side in sides if not terms[side].uses & TEMPORAL]
    guards = [(guard, elaborator.term(guard, scope)) for guard in _guards(node, logic == "INVAR")]
    triggers = [(text_of(guard), t) for guard, t in guards if terms[t].uses & ~PARTIAL == STATE]
    return Specification(
        text=text,
        logic=logic,
        length=len(parts),
        name=name,
        term=term,
        triggers=tuple(triggers[:_TRIGGERS]),
        obligations=tuple(obligations),
        wording={elaborator.term(part, scope): part for part in parts},
    )


def _logical_parts(node: Node) -> Iterator[Node]:
    """The connectives, the temporal operators, and the atoms under them."""
    pending = [node]
    while pending:
        part = pending.pop()
        yield part
        if part.op in CONNECTIVES or part.op in TEMPORAL_OPERATORS:
            pending += reversed(part.args)


def _guards(node: Node, always: bool) -> Iterator[Node]:
    pending = [(node, always)]
    while pending:
        part, always = pending.pop()
        if part.op in ("G", "AG", "&"):
            pending += [(operand, always or part.op != "&") for operand in reversed(part.args)]
        elif part.op == "->":
            yield from part.args[:always]
            pending.append((part.args[1], always))
