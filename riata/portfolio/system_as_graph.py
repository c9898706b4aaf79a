"""A system with few reachable states for the engines that take graphs. BDDs write the states out."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from riata.engines.notices import NOT_LINEAR
from riata.engines.protocol import GraphProblem, Outcome, SystemProblem
from riata.errors import LimitReached
from riata.logic.formula import PAST, Formula, FormulaBuilder, Op, TermAtom, uses
from riata.logic.fragments import as_ltl
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from riata.options import Options
from riata.portfolio import graphs
from riata.portfolio.workers import call
from riata.runtime.deadline import Deadline
from riata.system import limits
from riata.system.cone import Cone
from riata.system.propositions import atom_terms
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import Trace

if TYPE_CHECKING:
    from riata.engines.bdd.enumeration import StateList

ENUMERATION = "riata.engines.bdd.enumeration"
MOST = (limits.KRIPKE_STATES, limits.KRIPKE_TRANSITIONS)
_SMALL_MODEL = (20_000, 200_000)
"""The most states and transitions for which `exact` goes this way."""


class Listed(NamedTuple):
    problem: GraphProblem
    states: StateList


def solve(problem: SystemProblem, cone: Cone, name: str, options: Options, deadline: Deadline) -> Outcome:
    if name == "exact" and uses(problem.formula, PAST):
        raise LimitReached("past operators are left to the symbolic engines")
    most = _SMALL_MODEL if name == "exact" and options.device != "cuda" else MOST
    on_graph, states = listed(problem, cone, options, deadline, most)
    if (outcome := graphs.solve(on_graph, name, options, deadline)).holds is None:
        return outcome
    if (path := outcome.evidence) is not None:
        along = states.columns, states.bits[path.states], path.loop
        trace = Trace(
            call("bdd", f"{ENUMERATION}:fill_inputs", problem, cone, options, deadline, *along), path.loop
        )
        if problem.logic == "INVAR":  # the one atom is the invariant, unless that is plain FALSE
            variables = [problem.system.variables[number] for number in cone.variables]
            length = 1 + int(states.labels[path.states].any(axis=1).argmin())
            trace = replace(problem.system, variables=variables).cut(trace, length)
        outcome = replace(outcome, evidence=trace)
    return outcome


def listed(
    problem: SystemProblem, cone: Cone, options: Options, deadline: Deadline, most: tuple[int, int] = MOST
) -> Listed:
    """States off every fair path are left out, and the fairness constraints become the formula's premise."""
    is_invariant = problem.logic == "INVAR"
    formula = unroll_bounds(problem.formula) if problem.logic == "CTL" else problem.formula
    if (linear := as_ltl(formula, problem.logic)) is None:
        raise LimitReached(NOT_LINEAR)
    if any(problem.system.terms[atom].uses & (NEXT | INPUT * is_invariant) for atom in atom_terms(linear)):
        raise LimitReached("this engine takes no next, and no inputs in an INVARSPEC; use --engine bdd")
    formula = under_fairness(linear, cone.justice, cone.compassion if problem.logic == "LTL" else ())
    asked = replace(problem, formula=formula)
    states: StateList = call(
        "bdd", f"{ENUMERATION}:write_out", asked, cone, options, deadline, not is_invariant, *most
    )
    if not len(states.initial):
        builder = FormulaBuilder()
        return Listed(
            GraphProblem(Kripke([0, 1], [0], [0], {}), builder.build(builder.constant(True))), states
        )
    kripke = Kripke.from_edges(len(states.bits), states.edges, states.initial, states.labels, formula.atoms)
    return Listed(GraphProblem(kripke, formula), states)


def under_fairness(
    formula: Formula, justice: tuple[int, ...], compassion: tuple[tuple[int, int], ...]
) -> Formula:
    if not justice and not compassion:
        return formula
    builder = FormulaBuilder()
    conclusion = builder.include(formula)

    def often(term: int) -> int:
        return builder.add(Op.ALWAYS, builder.add(Op.EVENTUALLY, builder.atom(TermAtom("fairness", term))))

    premises = [*map(often, justice), *(builder.add(Op.IMPLIES, often(p), often(q)) for p, q in compassion)]
    return builder.build(builder.add(Op.IMPLIES, builder.join(Op.AND, premises), conclusion))
