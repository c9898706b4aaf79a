"""Properties of a system whose states are kept as a graph.

What holds on all paths holds on the fair ones. So a formula that is checked by itself gets the fairness
constraints as its premise only once its lasso has proved unfair.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from riata.engines.patterns import MOST_JUSTICE
from riata.engines.protocol import GraphProblem, Outcome, SystemProblem
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.logic.formula import Formula, Op
from riata.logic.fragments import as_ltl, invariant_of
from riata.models.kripke import Kripke, Path
from riata.options import Options
from riata.portfolio import graphs
from riata.portfolio.listed_system import ListedSystem, kept, key_for
from riata.portfolio.many_formulas import Atoms, decide_many
from riata.portfolio.system_as_graph import under_fairness
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system.propositions import atom_terms
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import System, describe_state
from riata.system.valuations import is_connective

_MOST_SECONDS = 10.0
"""For one property, and half of its time at most. The system's own schedule has the rest."""
_OPERATORS = {"!": Op.NOT, "&": Op.AND, "|": Op.OR, "xor": Op.XOR, "->": Op.IMPLIES}
_OPERATORS |= {"<->": Op.IFF, "xnor": Op.IFF}


def solve(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome | None:
    """A decided outcome, if the states that the problem needs are kept."""
    key = key_for(problem.system, problem.formula, problem.logic)
    if not key or not (listed := kept(problem.system, key)):
        return None
    limit = deadline.within(min(_MOST_SECONDS, deadline.remaining / 2))
    try:
        with limit.enforced():
            outcome = _decide(listed, problem, bool(key[1]), options, limit)
            return None if outcome.holds is None else lifted(listed, outcome, problem.logic, problem.triggers)
    except LimitReached:
        return None


def lifted(
    listed: ListedSystem, outcome: Outcome, logic: str, triggers: Sequence[tuple[str, int]]
) -> Outcome:
    """A decided outcome about the graph, as one about the system."""
    trace, details = None, {}
    if (path := outcome.evidence) is not None:
        trace = listed.trace(path.states.tolist(), path.loop)
        if logic == "CTL":
            details["fails_in_initial_state"] = describe_state(listed.system.variables, trace.steps[0])
    warnings = [*outcome.warnings, *listed.warnings(triggers, bool(outcome.holds))]
    return replace(outcome, evidence=trace, warnings=warnings, details=details)


def about_lassos(formula: Formula, logic: str) -> Formula | None:
    """The property in LTL, unless it has no such form, or a finite path would refute it."""
    is_invariant = logic == "INVAR" or (logic == "CTL" and invariant_of(formula) is not None)
    return None if is_invariant else as_ltl(formula, logic)


def _decide(
    listed: ListedSystem, problem: SystemProblem, has_inputs: bool, options: Options, deadline: Deadline
) -> Outcome:
    formula, logic = problem.formula, problem.logic
    safe = formula.root if logic == "INVAR" else invariant_of(formula) if logic == "CTL" else None
    if safe is not None and (node := formula.nodes[safe]).op in (Op.ATOM, Op.TRUE, Op.FALSE):
        term = atom_terms(formula)[node.left] if node.op is Op.ATOM else TRUE if node.op is Op.TRUE else FALSE
        path = listed.shortest_path(~listed.truth(term))
        return Outcome(path is None, Path(np.array(path), None) if path else None, "explicit")
    if logic == "INVAR":
        return Outcome(None)
    if linear := as_ltl(formula, logic):
        outcome = graphs.solve(GraphProblem(listed.labelled(linear), linear), "exact", options, deadline)
        if not _is_unfair(listed, outcome):
            return outcome
        fair = under_fairness(linear, listed.justice, listed.compassion)
        return graphs.solve(GraphProblem(listed.labelled(fair), fair), "exact", options, deadline)
    if has_inputs:  # a vertex that fixes inputs has only some of its state's successors
        return Outcome(None)
    on_graph, justice = (
        GraphProblem(listed.labelled(formula), formula, logic),
        map(listed.truth, listed.justice),
    )
    outcome = resolve("riata.engines.ctl.checker:decide")(on_graph, options, deadline, list(justice))
    return replace(outcome, engine="explicit")


def solve_many(
    listed: ListedSystem, formulas: Sequence[Formula], named: set[int], options: Options, deadline: Deadline
) -> list[Outcome]:
    """For LTL, with a `Path` as evidence. Connectives in atoms are opened, but for the `named` terms."""
    atoms = _atoms(listed.system, listed.truth, named)
    outcomes = decide_many(listed.graph, [(f, atom_terms(f)) for f in formulas], atoms, options, deadline)
    if len(listed.justice) <= MOST_JUSTICE and not listed.compassion:
        return outcomes
    return [Outcome(None) if _is_unfair(listed, outcome) else outcome for outcome in outcomes]


def prepare(system: System, formulas: Sequence[Formula], named: set[int], deadline: Deadline) -> None:
    """Load the kernels and translate the formulas' shapes, by checking them on a single state."""
    atoms, asked = (
        _atoms(system, lambda _: np.ones(1, np.bool_), named),
        [(f, atom_terms(f)) for f in formulas],
    )
    decide_many(Kripke([0, 1], [0], [0], {}), asked, atoms, Options(device="cpu"), deadline)


def _atoms(system: System, truth: Callable[[int], Array], named: set[int]) -> Atoms:
    terms = system.terms

    def opened(term: int) -> tuple[Op, Sequence[int]] | None:
        is_open = is_connective(terms[term]) and term not in named
        return (_OPERATORS[terms[term].op], terms[term].args) if is_open else None

    return Atoms(truth, opened, system.justice[:MOST_JUSTICE])


def _is_unfair(listed: ListedSystem, outcome: Outcome) -> bool:
    return outcome.holds is False and not listed.is_fair(outcome.evidence.states[outcome.evidence.loop :])
