"""An FSP process and its runs, as the page shows them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from riata.errors import InputError, LimitReached
from riata.explanation import stepping
from riata.explanation.phrases import read_as
from riata.explanation.timeline import timeline as run_timeline
from riata.frontends.fsp.model import FspModel
from riata.logic.parts import Parts
from riata.models.model import Property
from riata.models.networks.properties import Assertion
from riata.options import Options
from riata.results import Counterexample
from riata.runtime.deadline import Deadline
from riata.server.queries import Walk
from riata.server.settings import Settings
from riata.server.tasks import pictures
from riata.server.tasks.loading import load_model

_ERROR = -1
Arrows = dict[int, list[tuple[int, str]]]


def bracketed(model: FspModel, prop: Assertion) -> str:
    return read_as(Parts(prop.formula, model.kind))


def picture(model: FspModel, trace: Counterexample | None, options: Options) -> dict[str, Any]:
    graph = stepping.process_graph(model, options, Deadline(pictures.SECONDS), pictures.MAX_EXPLORED_STATES)
    if graph is None:
        raise LimitReached(f"{model.target} has more than {pictures.MAX_EXPLORED_STATES:,} states")
    arrows: Arrows = {state: [] for state in range(_ERROR, graph.states)}
    for source, action, target in graph.transitions:
        arrows[source].append((target, action))
    names = dict.fromkeys(graph.ends, "END") | {_ERROR: "ERROR"}
    fails = any(target == _ERROR for *_, target in graph.transitions)
    states = range(_ERROR if fails else 0, graph.states)
    diagram = pictures.Diagram(states, [0], lambda state: [names.get(state, str(state))], arrows.__getitem__)
    if trace is None:
        return pictures.picture(diagram)
    run = _states_along(arrows, [str(step.action) for step in trace.steps], trace.loop)
    return pictures.picture(diagram, run, None if trace.loop is None or not run else trace.loop + 1)


def timeline(
    model: FspModel, prop: Property, trace: Counterexample, options: Options
) -> dict[str, Any] | None:
    if not isinstance(prop, Assertion):
        return None
    return run_timeline(Parts(prop.formula, model.kind), prop.word(trace.steps), trace.loop)


def walk(query: Walk, options: Options, settings: Settings) -> dict[str, Any]:
    model = load_model(query, settings)
    if not isinstance(model, FspModel):
        raise InputError("only an FSP process has actions to choose")
    place = stepping.walk(
        model, query.choices, options, Deadline(options.timeout), pictures.MAX_EXPLORED_STATES
    )
    return {
        "actions": [step.action for step in place.steps],
        "enabled": place.enabled,
        "fluents": place.fluents if model.fluents else None,
        "status": place.status,
        "state": place.state,
    }


def _states_along(arrows: Arrows, actions: list[str], loop: int | None) -> list[int]:
    """The start and the state after each action, on some path that closes its loop or ends as the trace does.

    A trace names only actions, and one action may lead to several states.
    """
    if loop is None:
        layers = _layers(arrows, 0, actions)
        ends = sorted(layers[-1], key=lambda state: (bool(arrows[state]), state))
        return _path(layers, ends[0]) if ends else []
    prefix = _layers(arrows, 0, actions[: loop + 1])
    for entry in prefix[-1]:
        cycle = _layers(arrows, entry, [*actions[loop + 1 :], actions[loop]])
        if entry in cycle[-1]:
            return _path(prefix, entry) + _path(cycle, entry)[1:-1]
    return []


def _layers(arrows: Arrows, start: int, actions: Sequence[str]) -> list[dict[int, int]]:
    """The states that each number of the actions can reach, each with one before it. An ended run stays."""
    layers = [{start: start}]
    for action in actions:
        moves = ((state, arrows[state] or [(state, "tau")]) for state in layers[-1])
        layers.append({target: state for state, out in moves for target, label in out if label == action})
    return layers


def _path(layers: list[dict[int, int]], end: int) -> list[int]:
    path = [end]
    for layer in reversed(layers[1:]):
        path.append(layer[path[-1]])
    return path[::-1]
