"""An SMV model or a circuit, and its runs, as the page shows them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from riata.circuits.waveform import Waveform
from riata.errors import LimitReached
from riata.explanation.counterexamples import on_system
from riata.explanation.phrases import read_as
from riata.models.circuits import CircuitModel
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.models.systems import SystemModel
from riata.options import Options
from riata.results import Counterexample
from riata.server.tasks import pictures
from riata.server.tasks.state_lines import read_by, state_lines
from riata.system.transition_system import show_count

_DRAWN_LATCHES, _DRAWN_GATES = 16, 1_000


def bracketed(model: SystemModel, prop: Property) -> str | None:
    return None if (parts := model.parts(prop)) is None else read_as(parts)


def picture(
    model: SystemModel, trace: Counterexample | None, options: Options, prop: Property | None = None
) -> dict[str, Any]:
    if trace is None:
        return pictures.picture(_diagram(model, _states_of(model, options), []))
    pictures.require_drawable(len(trace.steps))
    first = read_by(model, prop)
    # A trace takes arrays apart, so its steps could not be found among the states.
    if _is_large(model) or any(variable.type.shape for variable in model.system.variables):
        return _run_alone(model, trace, first)
    try:
        graph = _states_of(model, options)
    except LimitReached:
        return _run_alone(model, trace, first)
    numbers = {graph.name(state): state for state in range(graph.states)}
    run = [numbers[model.state_name(step.values or {})] for step in trace.steps]
    return pictures.picture(_diagram(model, graph, first), run, trace.loop)


def timeline(
    model: SystemModel, prop: Property, trace: Counterexample, options: Options
) -> dict[str, Any] | None:
    return on_system(model, prop, trace, options)


def _is_large(model: SystemModel) -> bool:
    sizes = model.sizes()
    return sizes is not None and (sizes.latches > _DRAWN_LATCHES or sizes.gates > _DRAWN_GATES)


def _states_of(model: SystemModel, options: Options) -> Kripke:
    if _is_large(model):
        raise LimitReached(
            f"only circuits of up to {_DRAWN_LATCHES} latches and {_DRAWN_GATES:,} gates are drawn"
        )
    with pictures.exploring() as deadline:
        if (states := model.info(options, deadline).states) is None:
            raise LimitReached("the model's states could not be counted in time")
        if states > pictures.MAX_EXPLORED_STATES:
            raise LimitReached(f"the model has {show_count(states)} reachable states")
        return model.to_kripke(options, deadline)


def _run_alone(model: SystemModel, trace: Counterexample, first: list[str]) -> dict[str, Any]:
    steps = trace.steps
    if isinstance(steps, Waveform):
        bits = dict(zip(steps.names, steps.values.T.view(np.bool_), strict=True))
        lines = state_lines(_state_variables(model), lambda name: bits[name].tolist(), first)
    else:
        rows = [step.values or {} for step in steps]
        known = set(_state_variables(model))
        names = [name for name in rows[0] if name in known or name.rpartition("[")[0] in known]
        lines = state_lines(names, lambda name: [row[name] for row in rows], first)
    return pictures.run_alone(lambda place: [f"step {place}", *lines(place)], len(steps), trace.loop)


def _diagram(model: SystemModel, graph: Kripke, first: list[str]) -> pictures.Diagram:
    names = _state_variables(model)
    rows = [_values(graph.name(state), names) for state in range(graph.states)]
    lines = state_lines(names, dict(zip(names, zip(*rows, strict=True), strict=True)).__getitem__, first)
    return pictures.Diagram(
        range(graph.states),
        graph.initial.tolist(),
        lambda state: [*lines(state), *["(deadlock)"] * (not len(graph.successors(state)))],
        lambda state: [(target, "") for target in graph.successors(state).tolist()],
        graph.name,
    )


def _state_variables(model: SystemModel) -> list[str]:
    if isinstance(model, CircuitModel) and _is_large(model):  # its terms would cost much
        return model.names[model.aig.inputs :]
    return [variable.name for variable in model.system.variables if not variable.is_input]


def _values(state_name: str, names: Sequence[str]) -> list[str]:
    """A circuit's names may themselves hold commas, which no value does."""
    values = []
    for name in names:
        value, _, state_name = state_name.removeprefix(f"{name} = ").partition(", ")
        values.append(value)
    return values
