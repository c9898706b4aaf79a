"""An SMV model or a circuit, and its runs, as the page shows them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from riata.errors import LimitReached
from riata.explanation.counterexamples import on_system
from riata.explanation.phrases import read_as
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.models.systems import SystemModel
from riata.options import Options
from riata.results import Counterexample
from riata.runtime.deadline import Deadline
from riata.server.tasks import pictures
from riata.system.transition_system import show_count

_DRAWN_LATCHES, _DRAWN_GATES = 16, 1_000


def bracketed(model: SystemModel, prop: Property) -> str | None:
    return None if (parts := model.parts(prop)) is None else read_as(parts)


def picture(model: SystemModel, trace: Counterexample | None, options: Options) -> dict[str, Any]:
    if (sizes := model.sizes()) and (sizes.latches > _DRAWN_LATCHES or sizes.gates > _DRAWN_GATES):
        raise LimitReached(
            f"only circuits of up to {_DRAWN_LATCHES} latches and {_DRAWN_GATES:,} gates are drawn"
        )
    if trace is None:
        return pictures.picture(_diagram(_states_of(model, options)))
    visited = [model.state_name(step.values or {}) for step in trace.steps]
    try:
        graph, extent = _states_of(model, options), dict[str, None]()
    except LimitReached:
        graph, extent = _run_alone(visited, trace.loop), {"states": None}
    numbers = {graph.name(state): state for state in range(graph.states)}
    return pictures.picture(_diagram(graph), [numbers[name] for name in visited], trace.loop) | extent


def timeline(
    model: SystemModel, prop: Property, trace: Counterexample, options: Options
) -> dict[str, Any] | None:
    return on_system(model, prop, trace, options)


def _states_of(model: SystemModel, options: Options) -> Kripke:
    deadline = Deadline(pictures.SECONDS)
    if (states := model.info(options, deadline).states) is None:
        raise LimitReached("the model's states could not be counted in time")
    if states > pictures.MAX_EXPLORED_STATES:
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
