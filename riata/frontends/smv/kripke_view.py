"""An SMV model with few reachable states as a Kripke structure, and its LTL in Riata's own formulas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from riata.encodings.circuit.codes import code_of
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.enumeration import StateList, fill_inputs, write_out
from riata.errors import LimitReached
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.linear import as_ltl
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification
from riata.frontends.smv.syntax import PAST_OPERATORS, Node
from riata.kernels.compilation import Array
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system import limits
from riata.system.terms import FALSE, INPUT, NEXT, TEMPORAL, TRUE, Terms, skeleton
from riata.system.transition_system import Trace, show, state_name

_OPS = {"!": Op.NOT, "&": Op.AND, "|": Op.OR, "xor": Op.XOR, "->": Op.IMPLIES, "<->": Op.IFF, "xnor": Op.IFF}
_OPS |= {"X": Op.NEXT, "F": Op.EVENTUALLY, "G": Op.ALWAYS, "U": Op.UNTIL, "V": Op.RELEASE}
_LABELLED_VALUES = 64


class LtlView(NamedTuple):
    kripke: Kripke
    formula: Formula
    graph: StateList


def core_formula(terms: Terms, formula: int, wording: Mapping[int, Node]) -> tuple[Formula, list[int]]:
    """The formula with atoms named by their source text, and the term of each atom."""
    builder, copies, named = FormulaBuilder(), dict[int, int](), dict[str, int]()
    for number in skeleton(terms, formula):
        term = terms[number]
        if term.op in PAST_OPERATORS:
            raise LimitReached("this engine takes no past operators; use --engine bdd")
        if term.uses & TEMPORAL:
            copies[number] = builder.add(_OPS[term.op], *(copies[operand] for operand in term.args))
        elif number in (FALSE, TRUE):
            copies[number] = builder.constant(number == TRUE)
        else:
            name = _unbracketed(text_of(wording[number])) if number in wording else "condition"
            name += f" #{len(named)}" * (name in named)
            named[name], copies[number] = number, builder.atom(name)
    built = builder.build(copies[formula])
    return built, [named[name] for name in built.atoms]


def ltl_view(
    remote: Remote,
    specification: Specification,
    options: Options,
    deadline: Deadline,
    most: tuple[int, int] = (limits.KRIPKE_STATES, limits.KRIPKE_TRANSITIONS),
) -> LtlView:
    """States off every fair path are left out, and the fairness constraints become the formula's premise."""
    terms, is_invariant = remote.terms, specification.logic == "INVAR"
    formula = as_ltl(terms, specification)
    if terms[formula].uses & (NEXT | INPUT * is_invariant):
        raise LimitReached("this engine takes no next, and no inputs in an INVARSPEC; use --engine bdd")
    if not is_invariant:
        formula = _under_fairness(remote, formula, compassion=specification.logic == "LTL")
    core, atoms = core_formula(terms, formula, specification.wording)
    graph = remote.call(options.memory_bytes, deadline, write_out, atoms, not is_invariant, *most)
    if not len(graph.initial):
        builder = FormulaBuilder()
        return LtlView(Kripke([0, 1], [0], [0], {}), builder.build(builder.constant(True)), graph)
    return LtlView(
        Kripke.from_edges(len(graph.bits), graph.edges, graph.initial, graph.labels, core.atoms), core, graph
    )


def trace_along(
    remote: Remote, graph: StateList, states: Array, loop: int, options: Options, deadline: Deadline
) -> Trace:
    return Trace(
        remote.call(options.memory_bytes, deadline, fill_inputs, graph.columns, graph.bits[states], loop),
        loop,
    )


def whole_kripke(remote: Remote, defines: Mapping[str, int], options: Options, deadline: Deadline) -> Kripke:
    """All reachable states, labelled with Boolean variables and DEFINEs, and `x=v` for other variables."""
    most = limits.KRIPKE_STATES, limits.KRIPKE_TRANSITIONS
    graph = remote.call(options.memory_bytes, deadline, write_out, list(defines.values()), False, *most)
    if not len(graph.initial):
        raise LimitReached("the model has no initial state, and a Kripke structure needs one")
    labels, parts = dict(zip(defines, graph.labels.T, strict=True)), []
    column_of = {bit: column for column, bit in enumerate(graph.columns)}
    for number, variable in enumerate(remote.system.variables):
        if variable.is_input:
            continue
        deadline.check()
        code = code_of(variable)
        patterns, which = _distinct_rows(
            graph.bits[:, [column_of[Bit(number, k)] for k in range(code.width)]]
        )
        values = [code.decode(pattern) for pattern in patterns]
        parts.append(np.array([state_name({variable.name: value}) for value in values], object)[which])
        if variable.type.kind == "boolean":
            labels[variable.name] = np.array(values)[which]
        elif len(values) <= _LABELLED_VALUES and len(labels) < limits.KRIPKE_ATOMS:
            labels |= {f"{variable.name}={show(value)}": which == k for k, value in enumerate(values)}
    names = [", ".join(row) for row in zip(*parts, strict=True)] or [state_name({})]
    return Kripke.from_edges(len(names), graph.edges, graph.initial, labels, names=names)


def _distinct_rows(bits: Array) -> tuple[Sequence[Any], Array]:
    packed = np.packbits(np.column_stack([bits, np.ones(len(bits), np.bool_)]), axis=1)
    keys = np.ascontiguousarray(packed).view(f"S{packed.shape[1]}").ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return bits[first].tolist(), which


def _under_fairness(remote: Remote, formula: int, compassion: bool) -> int:
    terms, system = remote.terms, remote.system

    def often(term: int) -> int:
        return terms.logic("G", terms.logic("F", term))

    premises = [often(constraint) for constraint in system.justice]
    premises += [terms.logic("->", often(p), often(q)) for p, q in system.compassion if compassion]
    return terms.logic("->", terms.join("&", premises), formula) if premises else formula


def _unbracketed(text: str) -> str:
    return text[1:-1].strip() if text.startswith("(") and text.find(")") == len(text) - 1 else text
