"""Whether a property can have a certificate, as far as that shows without making its circuit."""

from __future__ import annotations

from riata.logic.formula import Formula
from riata.logic.fragments import is_linear
from riata.models.circuits import CircuitProperty
from riata.models.kripke import Kripke
from riata.models.model import Model, Property
from riata.models.systems import SystemModel
from riata.portfolio.graph_as_system import MOST_TRANSITIONS
from riata.portfolio.whole_circuit import WholeCircuit
from riata.system.propositions import with_atom_terms
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN


def is_certifiable(model: Model, prop: Property) -> bool:
    """A process may still prove to be too large for a circuit, or to reach ERROR."""
    if isinstance(prop, CircuitProperty):
        return not prop.is_justice
    if prop.formula is None:
        return prop.logic in ("deadlock", "safety")
    logic = "LTL" if model.form == "network" else prop.logic
    if not is_linear(prop.formula, logic):
        return False
    if isinstance(model, SystemModel):
        is_finite = model.system.is_finite
        return is_finite and (logic == "INVAR" or _is_safety(model.system, prop.formula, logic))
    if isinstance(model, Kripke) and len(model.total.indices) > MOST_TRANSITIONS:
        return False
    # Every path of a graph goes on for ever, so only the formula matters.
    free = System(variables=[Variable(atom, BOOLEAN) for atom in prop.formula.atoms])
    atoms = [free.read(number) for number in range(len(free.variables))]
    return _is_safety(free, with_atom_terms(prop.formula, atoms), logic)


def _is_safety(system: System, formula: Formula, logic: str) -> bool:
    return WholeCircuit(system).question(formula, logic).is_safety
