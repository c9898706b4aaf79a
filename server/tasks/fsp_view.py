"""An FSP process and its runs, as the page shows them."""

from __future__ import annotations

from itertools import chain, cycle, islice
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
_NAMES = {"deadlock": "STOP", "end": "END", "error": "ERROR"}


def bracketed(model: FspModel, prop: Assertion) -> str:
    return read_as(Parts(prop.formula, model.kind))


def picture(
    model: FspModel, trace: Counterexample | None, options: Options, prop: Property | None = None
) -> dict[str, Any]:
    if trace is None:
        return pictures.picture(_diagram(_graph(model, options)))
    network = model.network(options, Deadline(options.timeout))
    moves = islice(chain(trace.evidence.prefix, cycle(trace.evidence.cycle)), len(trace.steps))
    vectors = [network.start, *(move.target for move in moves)]  # an action alone may lead to several states
    actions = [str(step.action) for step in trace.steps]
    actions += [] if trace.loop is None else [actions[trace.loop]]
    loop = None if trace.loop is None else trace.loop + 1  # the start stands before the first action
    try:
        graph = _graph(model, options)
    except LimitReached:
        ending = _NAMES.get(stepping.status(network, vectors[-1]))

        def lines(place: int) -> list[str]:
            is_ended = ending and vectors[place] == vectors[-1]
            return [str(ending) if is_ended else f"after {place - 1}" if place else "start"]

        return pictures.run_alone(lines, len(vectors), loop, actions)
    run = [_ERROR if _ERROR in vector else graph.numbers[vector] for vector in vectors]
    return pictures.picture(_diagram(graph, None if loop is None else run[-1]), run, loop, actions)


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


def _graph(model: FspModel, options: Options) -> stepping.ProcessGraph:
    with pictures.exploring() as deadline:
        graph = stepping.process_graph(model, options, deadline, pictures.MAX_EXPLORED_STATES)
    if graph is None:
        raise LimitReached(f"{model.target} has more than {pictures.MAX_EXPLORED_STATES:,} states")
    return graph


def _diagram(graph: stepping.ProcessGraph, in_loop: int | None = None) -> pictures.Diagram:
    """A run that loops in a dead end does so by silent steps, which are drawn for it."""
    arrows: dict[int, list[tuple[int, str]]] = {state: [] for state in range(_ERROR, graph.states)}
    for source, action, target in graph.transitions:
        arrows[source].append((target, action))
    names = {state: _NAMES["deadlock"] for state, out in arrows.items() if not out}
    names |= dict.fromkeys(graph.ends, _NAMES["end"]) | {_ERROR: _NAMES["error"]}
    if in_loop in names:
        arrows[in_loop].append((in_loop, "tau"))
    fails = any(target == _ERROR for *_, target in graph.transitions)
    states = range(_ERROR if fails else 0, graph.states)
    return pictures.Diagram(states, [0], lambda state: [names.get(state, str(state))], arrows.__getitem__)
