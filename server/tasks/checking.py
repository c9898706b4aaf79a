"""Checking one property."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from riata import api, limits
from riata.batch.rows import own_properties
from riata.frontends import json_format
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.properties import selected
from riata.portfolio.routing import route
from riata.results import Result
from riata.server.queries import Listing, Selection
from riata.server.settings import Settings
from riata.server.tasks.loading import load_model, load_property


def check(query: Selection, options: Options, settings: Settings) -> dict[str, Any]:
    model = load_model(query, settings)
    return routed_result(model, load_property(model, query, options), options).to_dict()


def chosen_properties(query: Listing, options: Options, settings: Settings) -> dict[int, dict[str, Any]]:
    """The model's own properties that the query picks, by their index among them all."""
    row = json_format.decode(bytes(query.others).decode(errors="replace")) | {"property": query.property}
    patterns = own_properties(row).patterns
    written = list(api.properties(load_model(query, settings), None, options))
    chosen = set(map(id, written if patterns is None else selected(written, patterns)))
    limits.require_at_most(len(chosen), settings.max_batch, "properties", "model")
    return {index: asked(prop) for index, prop in enumerate(written) if id(prop) in chosen}


def asked(prop: Property) -> dict[str, Any]:
    """The members of a result that say what was asked."""
    return {"name": prop.name, "formula": prop.text, "logic": prop.logic, "length": prop.length}


def routed_result(model: Model, prop: Property, options: Options) -> Result:
    result = api.check_property(model, prop, options)
    return result if result.route else replace(result, route=route(prop, options))
