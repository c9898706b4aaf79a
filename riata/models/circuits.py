"""A circuit as a model. Its own properties need only the graph; terms are built for all else, on demand."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from riata.circuits.aig import Aig, literals
from riata.circuits.evidence import Stimulus
from riata.circuits.names import signal_literals, variable_names
from riata.circuits.symbols import Symbols
from riata.circuits.waveform import Waveform
from riata.errors import InputError
from riata.logic.formula import Formula, FormulaBuilder, Op, TermAtom, temporal_nodes
from riata.logic.parts import Parts
from riata.models.circuit_system import CircuitSystem
from riata.models.model import Property
from riata.models.systems import SystemModel, SystemProperty
from riata.options import Options
from riata.results import CircuitSizes, Counterexample
from riata.runtime.loading import resolve
from riata.system.propositions import atom_terms, negated_atom, propositions, with_atom_terms
from riata.system.terms import INPUT
from riata.system.transition_system import System


@dataclass(frozen=True, kw_only=True)
class CircuitProperty(Property):
    """A bad state, whose logic is INVAR, or a justice property, whose logic is LTL. It has no formula."""

    number: int
    """Among those of its kind, from zero."""
    literals: tuple[int, ...]

    @property
    def is_justice(self) -> bool:
        return self.logic == "LTL"


class CircuitModel(SystemModel):
    kind = "circuit"

    def __init__(self, aig: Aig, symbols: Symbols | None = None) -> None:
        self.aig, self.symbols = aig, symbols or Symbols()
        self._built: CircuitSystem | None = None
        self._lock = threading.RLock()
        """Held while terms are added."""

    @property
    def system(self) -> System:  # type: ignore[override]
        return self._as_system().system

    @cached_property
    def names(self) -> list[str]:
        """Of the inputs, then the latches, as traces show them."""
        return variable_names(self.aig, self.symbols)

    @cached_property
    def signals(self) -> dict[str, int]:
        """The literal of each name that a formula may use. If a symbol takes `b0`, that is `b0#bad`."""
        found, bad = signal_literals(self.aig, self.symbols), enumerate(self.aig.bad.tolist())
        return {f"b{n}#bad": literal for n, literal in bad if found[f"b{n}"] != literal} | found

    def sizes(self) -> CircuitSizes:
        aig = self.aig
        conditions = len(aig.bad), len(aig.constraints), len(aig.justice), len(aig.fairness)
        return CircuitSizes(aig.inputs, aig.latches, len(aig.gates), *conditions)

    def properties(self, options: Options) -> Sequence[CircuitProperty]:
        for text in options.hint:
            self.hint(text)
        return self._properties

    def circuit_for(self, prop: CircuitProperty) -> Aig:
        """The circuit with this as its only property."""
        if prop.is_justice:
            return self.aig.with_justice(literals(prop.literals))
        return self.aig.with_bad(*prop.literals)

    def with_terms(self, prop: CircuitProperty) -> SystemProperty:
        """The same property, about `system`."""
        builder = FormulaBuilder()
        with self._lock:
            built = self._as_system()
            terms, conditions = built.system.terms, built.terms(prop.literals)
            if not prop.is_justice:
                conditions = [terms.join("&", [*conditions, *built.terms(self.aig.constraints.tolist())])]
        names = self._condition_names(prop) if prop.is_justice else [prop.text]
        parts = [*map(builder.atom, map(TermAtom, names, conditions))] or [builder.constant(True)]
        if prop.is_justice:
            parts = [builder.add(Op.ALWAYS, builder.add(Op.EVENTUALLY, part)) for part in parts]
        formula = builder.build(builder.add(Op.NOT, builder.join(Op.AND, parts)))
        return SystemProperty(
            text=prop.text, alias=prop.alias, logic=prop.logic, length=prop.length, formula=formula
        )

    def parse_property(self, text: str, options: Options) -> Property:
        formula = self._formula(text, options.logic, "formula")
        for atom, term in zip(formula.atoms, atom_terms(formula), strict=True):
            if options.logic == "ctl" and self.system.terms[term].uses & INPUT:
                raise InputError(f"CTL speaks of states, but {atom[:200]!r} depends on an input", "formula")
        for hint in options.hint:
            self.hint(hint)
        return SystemProperty(
            text=text, logic=options.logic.upper(), length=formula.written_length, formula=formula
        )

    def formula_names(self) -> Iterable[str]:
        """Those that traces show; a signal may have others."""
        spelt = resolve("riata.models.circuit_formulas:spelt")
        return (spelt(name) for name in dict.fromkeys([*self.definitions(), *self.names]))

    def parts(self, prop: Property, deep: bool = False) -> Parts | None:
        """A bad state is an atom, as is each condition of a justice property."""
        formula = prop.formula
        with self._lock:
            if isinstance(prop, CircuitProperty) and not prop.is_justice:
                names = (name for name in (prop.name, prop.text) if name)
                name = next((n for n in names if self.signals.get(n) == prop.literals[0]), f"{prop.text}#bad")
                formula = negated_atom(name, self._as_system().term(prop.literals[0]))
            elif isinstance(prop, CircuitProperty):
                formula = self.with_terms(prop).formula
            if formula is None:
                return None
            return Parts(formula, self.kind, self.signals, terms=propositions(formula, self.system.terms))

    def hint(self, text: str, role: str = "hint") -> int:
        if any(temporal_nodes(formula := self._formula(text, "ltl", role))):
            raise InputError(f"a {role} has no temporal operator", role)
        with self._lock:
            return propositions(formula, self.system.terms)[formula.root]

    def labels(self) -> dict[str, int]:
        """The outputs and bad states that read only the latches."""
        with self._lock:
            found = {name: self._as_system().term(self.signals[name]) for name in self.definitions()}
        return {name: term for name, term in found.items() if not self.system.terms[term].uses & INPUT}

    def definitions(self) -> list[str]:
        symbols = self.symbols
        names = [symbols.outputs.get(n, f"o{n}") for n in range(len(symbols.output_literals))]
        names += [symbols.bad.get(n, f"b{n}") for n in range(len(self.aig.bad))]
        return [name for name in dict.fromkeys(names) if name in self.signals]

    def stimulus(self, counterexample: Counterexample) -> Stimulus:
        """What settles the run. An input that the last step leaves open is zero."""
        if isinstance(steps := counterexample.steps, Waveform):
            values = steps.values
        else:
            rows = [step.values or {} for step in steps]
            values = np.array([[row.get(name, False) for name in self.names] for row in rows], np.uint8)
        return Stimulus(values[0, self.aig.inputs :], values[:, : self.aig.inputs], counterexample.loop)

    @cached_property
    def _properties(self) -> list[CircuitProperty]:
        """Their text is what AIGER's witnesses call them."""
        kinds = (
            ("b", "INVAR", self.symbols.bad, self.aig.bad[:, None]),
            ("j", "LTL", self.symbols.justice, self.aig.justice),
        )
        return [
            CircuitProperty(
                text=f"{letter}{number}",
                alias=f"{letter}{number}",
                logic=logic,
                length=1,
                name=names.get(number),
                number=number,
                literals=tuple(row.tolist()),
            )
            for letter, logic, names, rows in kinds
            for number, row in enumerate(rows)
        ]

    def _condition_names(self, prop: CircuitProperty) -> list[str]:
        """As in `j0.1`, with a mark if a symbol has taken that name."""
        places = ((f"{prop.text}.{number}", literal) for number, literal in enumerate(prop.literals))
        return [name if self.signals[name] == literal else f"{name}#justice" for name, literal in places]

    def _as_system(self) -> CircuitSystem:
        with self._lock:
            self._built = self._built or CircuitSystem(self.aig, self.names)
        return self._built

    def _formula(self, text: str, logic: str, source: str) -> Formula:
        parse_over = resolve("riata.models.circuit_formulas:parse_over")  # the parser needs Numba
        formula = parse_over(self.signals, text, logic, source)
        with self._lock:
            return with_atom_terms(formula, self._as_system().terms(self.signals[a] for a in formula.atoms))
