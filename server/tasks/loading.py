"""From a query to its model and property."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from riata import api, limits
from riata.errors import InputError
from riata.frontends import formats, json_format
from riata.models.kripke import Kripke
from riata.models.model import Model, Property, Reading
from riata.options import Options
from riata.server.queries import Problem, Selection
from riata.server.settings import Settings


def load_model(query: Problem, settings: Settings) -> Model:
    return _load(
        bytes(query.model),
        Reading(states=query.states, target=query.target, main=query.main),
        settings.max_states,
    )


def load_property(model: Model, query: Selection, options: Options) -> Property:
    if query.formula is not None:
        return model.parse_property(query.formula, options)
    written = api.properties(model, None, options)
    if query.index >= len(written):
        raise InputError(f"the model states only {len(written)} properties")
    return written[query.index]


@functools.lru_cache(maxsize=1)
def _load(encoded: bytes, reading: Reading, max_states: int) -> Model:
    """The last model is kept, as each property and each keystroke is a job of its own."""
    try:
        value = json_format.decode(encoded.decode(), "model")
    except UnicodeDecodeError:
        raise InputError("the body is not UTF-8 text", "request") from None
    if formats.is_path(value):
        raise InputError("the service opens no files; send the model itself, or a digit string", "model")
    if isinstance(value, Mapping) and isinstance(value.get("states"), Mapping):
        limits.require_at_most(len(value["states"]), max_states, "states", "model")
    model = formats.from_value(value, reading)
    if isinstance(model, Kripke):
        limits.require_at_most(model.states, max_states, "states", "model")
    return model
