"""A BTOR2 design as a model: its system, and what witnesses and formulas need to know of the file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from riata.logic.formula import Formula
from riata.logic.parts import Parts
from riata.models.model import Property
from riata.models.systems import SystemModel, SystemProperty
from riata.options import Options
from riata.results import CircuitSizes
from riata.runtime.loading import resolve
from riata.system.propositions import atom_terms, negated_atom, propositions
from riata.system.terms import INPUT
from riata.system.transition_system import System
from riata.system.types import BOOLEAN


class Design(NamedTuple):
    inputs: list[int]
    """Their numbers as variables, in the order of the file."""
    states: list[int]
    initial: dict[int, int]
    """The term of each state that has an `init`, after those that it reads."""
    next: dict[int, int]
    constraints: list[int]
    names: dict[str, int]
    """The terms of the variables, the outputs and the other lines with a symbol."""
    gates: int


@dataclass(frozen=True, kw_only=True)
class Btor2Property(SystemProperty):
    """Its text is what a witness calls it, as in `b0` or `j1`."""

    conditions: tuple[int, ...]
    """The bad state, or what a justice property must not see again and again."""


class Btor2Model(SystemModel):
    kind = "btor2"

    def __init__(
        self, system: System, design: Design, written: Sequence[Btor2Property], warnings: Sequence[str]
    ) -> None:
        super().__init__(system)
        self.design, self.written, self._warnings = design, written, warnings

    def properties(self, options: Options) -> Sequence[Property]:
        for text in options.hint:
            self.hint(text)
        return self.written

    def parse_property(self, text: str, options: Options) -> Property:
        return self._formulas.parse_property(text, options)

    def formula_names(self) -> Iterable[str]:
        spelt = resolve("riata.frontends.btor2.formulas:spelt")
        return (spelt(name) for name in self.design.names if '"' not in name)

    def hint(self, text: str, role: str = "hint") -> int:
        return self._formulas.hint(text, role)

    def parts(self, prop: Property, deep: bool = False) -> Parts | None:
        if not isinstance(prop, Btor2Property):
            return self._formulas.parts(prop, deep)
        formula, names = self._shown(prop), {term: name for name, term in self.waveform_terms().items()}
        return Parts(formula, self.kind, terms=propositions(formula, self.system.terms), names=names)

    def labels(self) -> dict[str, int]:
        """The named signals of one bit that read only the state."""
        terms, names = self.system.terms, self.design.names.items()
        return {name: t for name, t in names if terms[t].type == BOOLEAN and not terms[t].uses & INPUT}

    def waveform_terms(self) -> dict[str, int]:
        terms, names = self.system.terms, self.design.names
        return {name: names[name] for name in self.definitions() if not terms[names[name]].type.shape}

    def sizes(self) -> CircuitSizes:
        design, bad = self.design, sum(prop.logic == "INVAR" for prop in self.written)
        properties = bad, len(design.constraints), len(self.written) - bad, len(self.system.justice)
        return CircuitSizes(len(design.inputs), len(design.states), design.gates, *properties)

    def definitions(self) -> list[str]:
        variables = {variable.name for variable in self.system.variables}
        return [name for name in self.design.names if name not in variables]

    def warnings(self, prop: Property) -> Sequence[str]:
        return self._warnings

    def _shown(self, prop: Btor2Property) -> Formula:
        """With a bad state as the file has it, which engines get as a condition on a move."""
        assert prop.formula is not None
        if prop.logic != "INVAR":
            return prop.formula
        is_taken = self.design.names.get(prop.text, prop.conditions[0]) != prop.conditions[0]
        return negated_atom(prop.text + "#bad" * is_taken, prop.conditions[0])

    @cached_property
    def _formulas(self) -> SystemModel:
        """Formulas may also name the conditions of the file's properties, as in `b0` and `j0.1`."""
        claims = map(self._shown, self.written)
        names = {str(a): t for f in claims for a, t in zip(f.atoms, atom_terms(f), strict=True)}
        names |= self.design.names
        reader: SystemModel = resolve("riata.frontends.btor2.formulas:reader")(self.system, names)
        return reader
