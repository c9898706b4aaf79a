"""A Kripke structure and its runs, as the page shows them."""

from __future__ import annotations

from typing import Any

import numpy as np

from riata.explanation.counterexamples import on_graph
from riata.explanation.phrases import read_as
from riata.logic.parts import Parts
from riata.logic.printer import format_formula
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.options import Options
from riata.results import Counterexample
from riata.rounding import probability_text
from riata.server.tasks import pictures


def bracketed(model: Kripke | None, prop: Property) -> str | None:
    if prop.formula is not None and prop.logic == "CTL":
        return read_as(Parts(prop.formula, labels=model.atoms if model else ()))
    return None if prop.formula is None else format_formula(prop.formula, bracketed=True)


def picture(
    model: Kripke, trace: Counterexample | None, options: Options, prop: Property | None = None
) -> dict[str, Any]:
    if trace is None:
        return pictures.picture(diagram(model))
    return pictures.picture(diagram(model), _states(model, trace), trace.loop)


def timeline(model: Kripke, prop: Property, trace: Counterexample, options: Options) -> dict[str, Any] | None:
    return on_graph(model, prop, np.array(_states(model, trace)), trace.loop, options)


def diagram(model: Kripke) -> pictures.Diagram:
    def lines(state: int) -> list[str]:
        return [model.name(state), "{" + ", ".join(model.step(state).labels or ()) + "}"]

    def arrows(state: int) -> list[tuple[int, str]]:
        targets = model.successors(state).tolist()
        if not targets:
            return [(state, "dead end")]
        if model.probabilities is None:
            return [(target, "") for target in targets]
        chances: dict[int, float] = {}
        for edge, target in enumerate(targets, model.indptr[state]):
            chances[target] = chances.get(target, 0.0) + model.probabilities[edge]
        is_certain = sum(chance > 0 for chance in chances.values()) == 1
        return [(to, probability_text(chance, is_certain or not chance, 3)) for to, chance in chances.items()]

    return pictures.Diagram(range(model.states), model.initial.tolist(), lines, arrows)


def _states(model: Kripke, trace: Counterexample) -> list[int]:
    numbers = {model.name(state): state for state in range(model.states)}
    return [numbers[str(step.state)] for step in trace.steps]
