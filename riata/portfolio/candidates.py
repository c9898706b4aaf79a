"""The engines among which a schedule chooses, for each kind of problem."""

from __future__ import annotations

from riata.logic.fragments import is_linear
from riata.models.circuits import CircuitProperty
from riata.models.model import Model, Property

_FOR_BAD_STATES = ("ic3", "bmc", "ic3 with CTGs", "simulation")
_FOR_FAIR_PATHS = ("ic3", "bmc")
_FOR_SYSTEMS = ("bdd", "bdd backwards")
_FOR_LINEAR_PROPERTIES = (*_FOR_SYSTEMS, "ic3", "bmc", "explicit")
_WITHOUT_MODEL = ("bdd", "bmc", "ic3", "walk")
CANDIDATES = tuple(dict.fromkeys([*_FOR_BAD_STATES, *_FOR_LINEAR_PROPERTIES, *_WITHOUT_MODEL]))
"""All of them. Stored weights rely on this order."""


def candidates(model: Model, prop: Property) -> tuple[str, ...]:
    """Empty where there is no choice to make: for graphs, for networks and for a circuit on words."""
    if isinstance(prop, CircuitProperty):
        return _FOR_FAIR_PATHS if prop.is_justice else _FOR_BAD_STATES
    if model.form == "unconstrained":
        return _WITHOUT_MODEL
    if model.form != "system" or model.kind in ("btor2", "circuit") or prop.formula is None:
        return ()
    return _FOR_LINEAR_PROPERTIES if is_linear(prop.formula, prop.logic) else _FOR_SYSTEMS
