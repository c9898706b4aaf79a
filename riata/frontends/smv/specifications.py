"""Conditions and specifications, with the rules on what each section and logic may mention."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.expression_parser import ExpressionParser
from riata.frontends.smv.formulas import formula_of, logical_parts, temporal_parts
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.lexer import END, Tokens, text_of
from riata.frontends.smv.syntax import CTL_OPERATORS, LTL_OPERATORS, TEMPORAL_OPERATORS, Node
from riata.models.systems import DelayProperty, SystemProperty
from riata.system.propositions import atom_terms
from riata.system.terms import INPUT, NEXT, PARTIAL, STATE
from riata.system.types import BOOLEAN

_FORBIDDEN = dict.fromkeys(["CTL", "COMPUTE", "INIT", "INVAR"], INPUT | NEXT)
_FORBIDDEN |= dict.fromkeys(["FAIRNESS", "JUSTICE", "COMPASSION"], NEXT)
_OPERATORS = {"CTL": CTL_OPERATORS, "COMPUTE": CTL_OPERATORS, "LTL": LTL_OPERATORS}
_ASKED = ("CTL", "LTL", "INVARSPEC")
_TRIGGERS = 20


def condition(elaborator: Elaborator, node: Node, scope: Instance, where: str) -> int:
    """The term of a Boolean expression that stands in the section `where`."""
    _require_own_operators(logical_parts(node), where)
    term = elaborator.term(node, scope)
    _require_allowed(elaborator, [term], node, where)
    return term


def scope_of(elaborator: Elaborator, context: Node | None, scope: Instance) -> Instance:
    """The instance in which a specification is read. `context` is what follows its `IN`."""
    if context is None:
        return scope
    path = elaborator.path(context, scope)
    if path not in elaborator.hierarchy.instances:
        raise context.error(f"{text_of(context)} is not a module instance")
    return elaborator.hierarchy.instances[path]


def specification(
    elaborator: Elaborator, node: Node, scope: Instance, logic: str, text: str, name: str | None = None
) -> tuple[SystemProperty, list[int]]:
    """The property, and the terms in it that must have a value everywhere."""
    terms, parts, where = (
        elaborator.terms,
        list(logical_parts(node)),
        "INVARSPEC" if logic == "INVAR" else logic,
    )
    _require_own_operators(parts, where)
    if not (temporal := temporal_parts(parts)):
        _require_allowed(elaborator, [elaborator.term(node, scope)], node, where)
    formula = formula_of(elaborator, scope, parts, temporal)
    _require_allowed(elaborator, atom_terms(formula), node, where)
    obligations = [atom for atom in atom_terms(formula) if terms[atom].uses & PARTIAL]
    if obligations and logic == "LTL":  # in NuSMV's LTL an implication masks no failure
        sides = (side for part in parts if part.op == "->" for side in part.args if side not in temporal)
        obligations += [elaborator.term(side, scope) for side in sides]
    guards = [(g, elaborator.term(g, scope)) for g in _guards(node, logic == "INVAR") if g not in temporal]
    triggers = [(text_of(guard), t) for guard, t in guards if terms[t].uses & ~PARTIAL == STATE]
    written = SystemProperty(
        text=text,
        logic=logic,
        length=len(parts),
        name=name,
        formula=formula,
        triggers=tuple(triggers[:_TRIGGERS]),
    )
    return written, obligations


def delay(
    elaborator: Elaborator, unread: Node, scope: Instance, text: str, name: str | None
) -> tuple[DelayProperty, list[int]]:
    """The same for a COMPUTE."""
    node = _parse_delay(Tokens(unread.source, unread.start, unread.end))
    ends, obligations = specification(elaborator, replace(node, op="and"), scope, "COMPUTE", text)
    assert ends.formula is not None
    written = DelayProperty(
        text=text, length=ends.length, name=name, ends=ends.formula, is_maximum=node.op == "MAX"
    )
    return written, obligations


def _parse_delay(tokens: Tokens) -> Node:
    """`MIN [start, final]` or `MAX [start, final]`."""
    start, parse = tokens.start, ExpressionParser(tokens).parse
    if tokens.kind not in ("MIN", "MAX"):
        raise tokens.unexpected("MIN or MAX")
    word, _, first, _ = tokens.take(), tokens.expect("["), parse(), tokens.expect(",")
    second, _ = parse(), tokens.expect("]")
    if tokens.kind != END:
        raise tokens.unexpected("the next section")
    return tokens.node(word, start, first, second)


def _require_own_operators(parts: Iterable[Node], where: str) -> None:
    for part in parts:
        if part.op in TEMPORAL_OPERATORS and part.op not in _OPERATORS.get(where, ()):
            logic = "LTL" if part.op in LTL_OPERATORS else "CTL"
            advice = f"; use {logic}SPEC, or --logic {logic.lower()} with -f" if where in _ASKED else ""
            raise part.error(f"{part.op} is an operator of {logic} and cannot stand in {where}{advice}")


def _require_allowed(elaborator: Elaborator, conditions: Iterable[int], node: Node, where: str) -> None:
    for term in map(elaborator.terms.__getitem__, conditions):
        if term.type != BOOLEAN:
            raise node.error(f"{where} takes a boolean, not {term.type}")
        if forbidden := term.uses & _FORBIDDEN.get(where, 0):
            what = "next" if forbidden & NEXT else "an input variable or running"
            raise node.error(f"{where} cannot mention {what}, even through a DEFINE")


def _guards(node: Node, always: bool) -> Iterator[Node]:
    pending = [(node, always)]
    while pending:
        part, always = pending.pop()
        if part.op in ("G", "AG", "&"):
            pending += [(operand, always or part.op != "&") for operand in reversed(part.args)]
        elif part.op == "->":
            yield from part.args[:always]
            pending.append((part.args[1], always))
