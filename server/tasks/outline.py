"""What the page shows as one types: how the model and each formula were read."""

from __future__ import annotations

from itertools import islice
from typing import Any

from riata import limits
from riata.errors import InputError, LimitReached, RiataError
from riata.logic.parser import parse
from riata.models.circuits import CircuitModel
from riata.models.kripke import Kripke
from riata.models.model import Model, Property
from riata.models.systems import SystemModel
from riata.options import Options
from riata.portfolio.routing import route
from riata.server.queries import Draft
from riata.server.refusals import error_body
from riata.server.settings import Settings
from riata.server.tasks.checking import asked
from riata.server.tasks.loading import load_model
from riata.server.tasks.views import view_of

MOST_NAMES = 5_000
_LONGEST_NAME = 200
_MOST_SIGNALS = 50_000
"""Sorting out which of a circuit's names are ambiguous takes a pass over all of them."""


def outline(query: Draft, options: Options, settings: Settings) -> dict[str, Any]:
    model: Model | None
    try:
        model = load_model(query, settings)
        summary = _summary(model, options)
    except RiataError as error:
        model, summary = None, error_body(error)
    return {
        "model": summary,
        "formulas": [_reading(model, text, options, settings) for text in query.formulas],
    }


def _summary(model: Model, options: Options) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "kind": model.kind,
        "properties": [asked(prop) for prop in model.properties(options)],
        "names": _names(model),
    }
    if isinstance(model, Kripke):
        counts = {"states": model.states, "transitions": len(model.indices), "atoms": list(model.atoms[:100])}
        return summary | counts | {"stochastic": model.probabilities is not None}
    if isinstance(model, SystemModel) and (sizes := model.sizes()):
        return summary | {"sizes": sizes._asdict()}
    return summary | {"targets": list(getattr(model, "targets", ()))}


def _names(model: Model) -> list[str]:
    """For completion."""
    if isinstance(model, CircuitModel) and model.aig.inputs + model.aig.latches > _MOST_SIGNALS:
        return []
    return [name for name in islice(model.formula_names(), MOST_NAMES) if len(name) <= _LONGEST_NAME]


def _reading(model: Model | None, text: str, options: Options, settings: Settings) -> dict[str, Any]:
    try:
        limits.require_at_most(len(text), settings.max_formula, "characters", "formula")
        prop = _without_model(text, options) if model is None else model.parse_property(text, options)
    except (InputError, LimitReached) as error:
        return error_body(error)
    return asked(prop) | {
        "route": route(prop, options),
        "bracketed": view_of("kripke" if model is None else model.kind).bracketed(model, prop),
        "warnings": [] if model is None else list(model.warnings(prop)),
    }


def _without_model(text: str, options: Options) -> Property:
    formula = parse(text, (), options.logic)
    return Property(text=text, logic=options.logic.upper(), length=formula.written_length, formula=formula)
