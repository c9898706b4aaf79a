"""An SMV model and its runs, as the page shows them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from riata.errors import LimitReached
from riata.explanation.phrases import WRITTEN_OUT, Phrases
from riata.explanation.timeline import timeline as run_timeline
from riata.frontends.smv.kripke_view import core_formula
from riata.frontends.smv.model import SmvModel
from riata.frontends.smv.specifications import Specification
from riata.models.kripke import Kripke
from riata.options import Options
from riata.results import Counterexample
from riata.runtime.deadline import Deadline
from riata.server.tasks import pictures
from riata.system.transition_system import show_count


def bracketed(model: SmvModel, prop: Specification) -> str | None:
    if prop.logic == "LTL" and prop.term is not None:
        with suppress(LimitReached):
            formula, _ = core_formula(model.terms, prop.term, prop.wording)
            return Phrases(formula, model.kind, WRITTEN_OUT)[formula.root]
    return None


def picture(model: SmvModel, trace: Counterexample | None, options: Options) -> dict[str, Any]:
    if trace is None:
        return pictures.picture(_diagram(_states_of(model, options)))
    visited = [model.state_name(step.values or {}) for step in trace.steps]
    try:
        graph, extent = _states_of(model, options), dict[str, None]()
    except LimitReached:
        graph, extent = _run_alone(visited, trace.loop), {"states": None}
    numbers = {graph.name(state): state for state in range(graph.states)}
    return pictures.picture(_diagram(graph), [numbers[name] for name in visited], trace.loop) | extent


def timeline(model: SmvModel, prop: Specification, trace: Counterexample) -> dict[str, Any] | None:
    found = model.lasso_word(prop, trace)
    return None if found is None else run_timeline(*found, trace.loop, model.kind)


def _states_of(model: SmvModel, options: Options) -> Kripke:
    deadline = Deadline(pictures.SECONDS)
    if (states := model.info(options, deadline).states) > pictures.MAX_EXPLORED_STATES:
        raise LimitReached(f"the model has {show_count(states)} reachable states")
    return model.to_kripke(options, deadline)


def _run_alone(visited: Sequence[str], loop: int | None) -> Kripke:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(visited))}
    path = [numbers[name] for name in [*visited, *([] if loop is None else [visited[loop]])]]
    return Kripke.from_edges(len(numbers), list(pairwise(path)), [0], {}, names=numbers)


def _diagram(graph: Kripke) -> pictures.Diagram:
    """A state shows only the variables that ever change."""
    equations = [graph.name(state).split(", ") for state in range(graph.states)]
    constant = set(equations[0]).intersection(*equations) if graph.states > 1 else set()
    return pictures.Diagram(
        range(graph.states),
        graph.initial.tolist(),
        lambda state: [equation for equation in equations[state] if equation not in constant],
        lambda state: [(target, "") for target in graph.successors(state).tolist()],
    )
