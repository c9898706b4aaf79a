"""An SMV program as a Riata model."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from riata import limits
from riata.errors import InputError, LimitReached
from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.expression_parser import parse_formula
from riata.frontends.smv.linear import quantifiers
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification, condition, specification
from riata.frontends.smv.syntax import Source
from riata.frontends.smv.validation import require_defined
from riata.models.model import Model, Property
from riata.options import Options
from riata.results import Counterexample, ModelInfo
from riata.runtime.deadline import Deadline, clock
from riata.system.interpreter import Interpreter
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import state_name
from riata.system.types import BOOLEAN

if TYPE_CHECKING:
    from riata.kernels.compilation import Array
    from riata.logic.formula import Formula
    from riata.models.kripke import Kripke


class SmvModel(Model):
    kind = "smv"

    def __init__(self, elaborator: Elaborator, specifications: Sequence[Specification]) -> None:
        self._elaborator, self._specifications = elaborator, specifications
        self._hints: dict[str, int] = {}
        self.terms, self.system = elaborator.terms, elaborator.system
        self.remote = Remote(self.terms, self.system)
        self.lock = threading.RLock()
        """Held while terms are added or the worker is used."""

    def properties(self, options: Options) -> Sequence[Property]:
        for written in self._specifications:
            self._require_usable_hints(written, options)
        return self._specifications

    def parse_property(self, text: str, options: Options) -> Property:
        limits.require_at_most(len(text), limits.FORMULA_CHARACTERS, "characters", "formula")
        with self.lock:
            self._elaborator.reset()
            node, main = parse_formula(Source(text, "formula")), self._elaborator.hierarchy.main
            parsed = specification(self._elaborator, node, main, options.logic.upper(), text)
            require_defined(self._elaborator, parsed.obligations)
            self._require_usable_hints(parsed, options)
        return parsed

    def hint(self, text: str) -> int:
        """A condition on a move, in the names of `main`."""
        with self.lock:
            if text not in self._hints:
                self._elaborator.reset()
                node = parse_formula(Source(text, "hint"))
                term = condition(self._elaborator, node, self._elaborator.hierarchy.main, "a hint")
                require_defined(self._elaborator, [term])
                self._hints[text] = term
        return self._hints[text]

    def warnings(self, prop: Property) -> Sequence[str]:
        ignored = self.system.compassion and prop.logic == "CTL"
        return ["CTL ignores COMPASSION constraints, as in NuSMV; LTL obeys them"] if ignored else []

    def require_finite(self) -> None:
        if not self.system.is_finite:
            name = next(variable.name for variable in self.system.variables if variable.type.unbounded)
            raise LimitReached(f"{name} is unbounded, so only checking with --engine smt takes this model")

    def info(self, options: Options, deadline: Deadline) -> ModelInfo:
        with clock.paused():
            from riata.engines.bdd.enumeration import count
        self.require_finite()
        with self.lock:
            return self.remote.call(options.memory_bytes, deadline, count)

    def to_kripke(self, options: Options, deadline: Deadline) -> Kripke:
        with clock.paused():
            from riata.frontends.smv.kripke_view import whole_kripke
        self.require_finite()
        with self.lock:
            return whole_kripke(self.remote, self._boolean_defines(), options, deadline)

    def ltl_problem(self, prop: Property, options: Options, deadline: Deadline) -> tuple[Kripke, Formula]:
        with clock.paused():
            from riata.frontends.smv.kripke_view import ltl_view
        assert isinstance(prop, Specification)
        self.require_finite()
        with self.lock:
            return ltl_view(self.remote, prop, options, deadline)[:2]

    def state_name(self, values: Mapping[str, Any]) -> str:
        """The name that `to_kripke` gives to the state of a trace's step."""
        return state_name({v.name: values[v.name] for v in self.system.variables if not v.is_input})

    def lasso_word(self, prop: Property, counterexample: Counterexample) -> tuple[Formula, Array] | None:
        """An LTL specification with no past as a formula, and its atoms' truth at each step of a lasso."""
        import numpy as np

        from riata.frontends.smv.kripke_view import core_formula

        if not isinstance(prop, Specification) or prop.logic != "LTL" or counterexample.loop is None:
            return None
        assert prop.term is not None
        try:
            formula, atoms = core_formula(self.terms, prop.term, prop.wording)
        except LimitReached:
            return None
        variables, interpreter = self.system.variables, Interpreter(self.terms, self.system.variables, atoms)
        rows = [step.values or {} for step in counterexample.steps]
        steps = [
            [Fraction(row[v.name]) if v.type.kind == "real" else row[v.name] for v in variables]
            for row in rows
        ]
        truths = map(interpreter.evaluate, steps, [*steps[1:], steps[counterexample.loop]])
        return formula, np.array([[truth[atom] for atom in atoms] for truth in truths], np.bool_)

    def _boolean_defines(self) -> dict[str, int]:
        aliases = self._elaborator.hierarchy.aliases.items()
        values = {name: self._elaborator.value(a.node, a.scope) for name, a in aliases if not a.is_parameter}
        scalars = {name: value for name, value in values.items() if isinstance(value, int)}
        return {
            n: t
            for n, t in scalars.items()
            if self.terms[t].type == BOOLEAN and not self.terms[t].uses & (INPUT | NEXT)
        }

    def _require_usable_hints(self, asked: Specification, options: Options) -> None:
        for text in options.hint:
            self.hint(text)
        is_global = options.hint_mode == "global" and (options.hint or options.hints == "auto")
        if is_global and asked.term is not None and len(quantifiers(self.terms, asked.term)) > 1:
            raise InputError(
                f"global hints need a formula in ACTL or ECTL, but {asked.text[:200]} mixes universal and "
                "existential path quantifiers, so a restricted model bounds it neither way; "
                "use --hint-mode local"
            )
