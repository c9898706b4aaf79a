"""The properties that a command was asked about, and the circuits on which evidence about them is judged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from riata.models.circuits import CircuitModel, CircuitProperty
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.model_as_circuit import circuit_of
from riata.portfolio.properties import name_of
from riata.runtime.deadline import Deadline


class Questions(NamedTuple):
    model: Model
    asked: Sequence[Property]
    is_chosen: bool
    """Otherwise they are all those of the model."""
    options: Options

    @property
    def are_on_the_file(self) -> bool:
        """Whether they are an AIGER file's own."""
        return all(isinstance(prop, CircuitProperty) for prop in self.asked)

    def safety_circuit(self, prop: Property, deadline: Deadline) -> CircuitModel | None:
        """What `convert` writes for this property alone, if that has a bad state."""
        with deadline.enforced():
            aig, symbols, *_ = circuit_of(self.model, [prop], self.options, deadline)
        return CircuitModel(aig, symbols) if len(aig.bad) else None

    def circuit(
        self, liveness: bool, deadline: Deadline
    ) -> tuple[CircuitModel, list[tuple[CircuitProperty, Property]]]:
        """An AIGER file itself, or else what `convert` writes. Each property has the model's beside it.

        For `liveness` the properties count as chosen, as `convert` may otherwise leave that kind out.
        """
        if isinstance(self.model, CircuitModel) and self.are_on_the_file:
            return self.model, [(prop, prop) for prop in self.model.properties(self.options)]
        with deadline.enforced():
            aig, symbols, _, sources = circuit_of(
                self.model, self.asked, self.options, deadline, liveness or self.is_chosen
            )
        circuit = CircuitModel(aig, symbols)
        return circuit, list(zip(circuit.properties(Options()), sources, strict=True))


def title(prop: Property) -> str:
    return name_of(prop) or " ".join(prop.text.split())
