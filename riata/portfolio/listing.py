"""Counting the states of a transition system, and writing them out as a Kripke structure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

import numpy as np

from riata.encodings.circuit.codes import code_of, distinct_values
from riata.encodings.circuit.gates import Bit
from riata.engines.protocol import SystemProblem
from riata.errors import LimitReached
from riata.logic.formula import Formula, FormulaBuilder, Op, TermAtom
from riata.models.model import Property
from riata.models.systems import SystemModel
from riata.options import Options
from riata.portfolio.systems import cone_for, require_finite
from riata.portfolio.workers import call
from riata.results import CircuitInfo, ModelInfo
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system import limits
from riata.system.cone import whole
from riata.system.propositions import atom_terms
from riata.system.transition_system import show, state_name

if TYPE_CHECKING:
    from riata.models.kripke import Kripke

_LABELLED_VALUES = 64
_COUNTING_SECONDS = 1.0
_COUNTED_NODES = 2_000


def info(model: SystemModel, options: Options, deadline: Deadline) -> ModelInfo:
    """Few circuits have states that can be counted. Without a time limit, a small one gets a short try."""
    if (sizes := model.sizes()) is None:
        return _count(model, options, deadline)
    is_brief, reason = options.timeout is None, "counting the states takes long; give it a --timeout to try"
    limit = deadline.within(_COUNTING_SECONDS) if is_brief else deadline
    if not is_brief or sizes.inputs + sizes.latches + sizes.gates <= _COUNTED_NODES:
        try:
            with limit.enforced():
                return CircuitInfo(*astuple(_count(model, options, limit)), **sizes._asdict())
        except LimitReached as reached:
            reason = reason if is_brief and limit.expired else str(reached)
    return CircuitInfo(None, None, None, **sizes._asdict(), reason=reason)


def ltl_problem(
    model: SystemModel, prop: Property, options: Options, deadline: Deadline
) -> tuple[Kripke, Formula]:
    """The states are those of the property's cone of influence."""
    if prop.formula is None:
        raise LimitReached(prop.why_unchecked)
    problem = SystemProblem(model.system, prop.formula, prop.logic)
    require_finite(model.system, cone := cone_for(problem))
    on_graph, _ = resolve("riata.portfolio.system_as_graph:listed")(problem, cone, options, deadline)
    return on_graph.kripke, on_graph.formula


def to_kripke(model: SystemModel, options: Options, deadline: Deadline) -> Kripke:
    """All reachable states, with the model's labels, its Boolean variables, and `x=v` for other variables."""
    formula = _naming((named := model.labels()).values())
    most = limits.KRIPKE_STATES, limits.KRIPKE_TRANSITIONS
    graph = _on_whole(model, "write_out", formula, options, deadline, False, *most)
    if not len(graph.initial):
        raise LimitReached("the model has no initial state, and a Kripke structure needs one")
    truths = dict(zip(atom_terms(formula), graph.labels.T, strict=True))
    labels, parts = {name: truths[term] for name, term in named.items()}, []
    column_of = {bit: column for column, bit in enumerate(graph.columns)}
    for number, variable in enumerate(model.system.variables):
        if variable.is_input:
            continue
        deadline.check()
        code = code_of(variable)
        values, which = distinct_values(
            code, graph.bits[:, [column_of[Bit(number, k)] for k in range(code.width)]]
        )
        parts.append(np.array([state_name({variable.name: value}) for value in values], object)[which])
        if variable.type.kind == "boolean":
            labels[variable.name] = np.array(values)[which]
        elif len(values) <= _LABELLED_VALUES and len(labels) < limits.KRIPKE_ATOMS:
            labels |= {f"{variable.name}={show(value)}": which == k for k, value in enumerate(values)}
    names = [", ".join(row) for row in zip(*parts, strict=True)] or [state_name({})]
    kripke = resolve("riata.models.kripke:Kripke")  # it needs Numba, which counting does not
    return kripke.from_edges(len(names), graph.edges, graph.initial, labels, names=names)


def _count(model: SystemModel, options: Options, deadline: Deadline) -> ModelInfo:
    counts: ModelInfo = _on_whole(model, "count", _naming([]), options, deadline)
    return counts


def _naming(terms: Iterable[int]) -> Formula:
    """A formula with these terms as its atoms."""
    builder = FormulaBuilder()
    return builder.build(builder.join(Op.AND, [builder.atom(TermAtom(str(term), term)) for term in terms]))


def _on_whole(
    model: SystemModel, function: str, formula: Formula, options: Options, deadline: Deadline, *more: Any
) -> Any:
    require_finite(model.system, cone := whole(model.system))
    problem = SystemProblem(model.system, formula, "INVAR")
    return call("bdd", f"riata.engines.bdd.enumeration:{function}", problem, cone, options, deadline, *more)
