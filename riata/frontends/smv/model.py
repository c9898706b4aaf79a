"""An SMV program as a model: its system, and its names for formulas and hints that are given later."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence

from riata import limits
from riata.errors import InputError
from riata.frontends.smv.elaboration import Elaborator, Value
from riata.frontends.smv.given_formulas import IN_OTHER_WORDS, parse_formula
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.parts import parts_of
from riata.frontends.smv.psl import parse_psl
from riata.frontends.smv.specifications import condition, scope_of, specification
from riata.frontends.smv.syntax import SPECIFICATIONS, Node, Source
from riata.frontends.smv.validation import require_defined
from riata.logic.parts import Parts
from riata.logic.polarity import quantifiers
from riata.models.model import Property
from riata.models.notices import cut_short
from riata.models.systems import SystemModel
from riata.options import Options
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import SELECTOR
from riata.system.types import BOOLEAN


class SmvModel(SystemModel):
    kind = "smv"
    unreserved = frozenset[str]()

    def __init__(self, elaborator: Elaborator, specifications: Sequence[Property]) -> None:
        super().__init__(elaborator.system)
        self._elaborator, self._specifications = elaborator, specifications
        self._hints: dict[str, int] = {}
        self._lock = threading.RLock()
        """Held while terms are added."""

    def properties(self, options: Options) -> Sequence[Property]:
        for written in self._specifications:
            self._require_usable_hints(written, options)
        return self._specifications

    def parse_property(self, text: str, options: Options) -> Property:
        limits.require_at_most(len(text), limits.FORMULA_CHARACTERS, "characters", "formula")
        with self._lock:
            node, scope = self._parse(text, "formula")
            parsed, obligations = specification(self._elaborator, node, scope, options.logic.upper(), text)
            require_defined(self._elaborator, obligations)
            self._require_usable_hints(parsed, options)
        return parsed

    def formula_names(self) -> Iterable[str]:
        hierarchy = self._elaborator.hierarchy
        yield from sorted(hierarchy.constants)
        yield from (variable.name for variable in self.system.variables if variable.name != SELECTOR)
        yield from self.definitions()
        yield from (f"{process}.running" for process in hierarchy.processes)

    def hint(self, text: str, role: str = "hint") -> int:
        with self._lock:
            if text not in self._hints:
                term = condition(self._elaborator, *self._parse(text, role), f"a {role}")
                require_defined(self._elaborator, [term])
                self._hints[text] = term
        return self._hints[text]

    def parts(self, prop: Property, deep: bool = False) -> Parts | None:
        if prop.formula is None:
            return None
        with self._lock:
            return parts_of(self._elaborator, *self._syntax(prop), self.taken_words(), deep)

    def labels(self) -> dict[str, int]:
        """The Boolean DEFINEs that read only the state."""
        terms = self.system.terms
        scalars = {name: value for name, value in self._defined().items() if isinstance(value, int)}
        return {
            n: t
            for n, t in scalars.items()
            if terms[t].type == BOOLEAN and not terms[t].uses & (INPUT | NEXT)
        }

    def waveform_terms(self) -> dict[str, int]:
        """All DEFINEs, with arrays taken apart."""
        return dict(pair for name, value in self._defined().items() for pair in _elements(name, value))

    def definitions(self) -> list[str]:
        return [name for name, alias in self._elaborator.hierarchy.aliases.items() if not alias.is_parameter]

    def warnings(self, prop: Property) -> Sequence[str]:
        ignored = self.system.compassion and prop.logic in ("CTL", "COMPUTE")
        return (
            [f"{prop.logic} ignores COMPASSION constraints, as in NuSMV; LTL obeys them"] if ignored else []
        )

    def taken_words(self) -> set[str]:
        """The model's names that would otherwise be operators in a formula."""
        hierarchy = self._elaborator.hierarchy
        names = hierarchy.declared, hierarchy.constants, hierarchy.prefixes
        return {word for word in IN_OTHER_WORDS if any(word in each for each in names)}

    def _defined(self) -> dict[str, Value]:
        aliases = self._elaborator.hierarchy.aliases.items()
        with self._lock:
            return {
                name: self._elaborator.value(a.node, a.scope) for name, a in aliases if not a.is_parameter
            }

    def _parse(self, text: str, name: str) -> tuple[Node, Instance]:
        self._elaborator.reset()
        node, context = parse_formula(Source(text, name, self.unreserved), self.taken_words())
        return node, scope_of(self._elaborator, context, self._elaborator.hierarchy.main)

    def _syntax(self, prop: Property) -> tuple[Node, Instance]:
        """Properties do not keep it, since a batch has millions of them."""
        elaborator = self._elaborator
        items = (placed for placed in elaborator.hierarchy.items if placed[0].keyword in SPECIFICATIONS)
        for written, (item, module) in zip(self._specifications, items, strict=True):
            if written.formula is prop.formula:
                scope, is_psl = scope_of(elaborator, item.context, module), item.keyword == "PSLSPEC"
                return (parse_psl(elaborator, item.body, scope) if is_psl else item.body), scope
        return self._parse(prop.text, "formula")

    def _require_usable_hints(self, asked: Property, options: Options) -> None:
        for text in options.hint:
            self.hint(text)
        is_global = options.hint_mode == "global" and (options.hint or options.hints == "auto")
        if is_global and asked.formula is not None and len(quantifiers(asked.formula)) > 1:
            raise InputError(
                f"global hints need a formula in ACTL or ECTL, but {cut_short(asked.text)} mixes universal "
                "and existential path quantifiers, so a restricted model bounds it neither way; "
                "use --hint-mode local"
            )


def _elements(name: str, value: Value) -> Iterator[tuple[str, int]]:
    if isinstance(value, int):
        yield name, value
    else:
        for index, element in enumerate(value.elements, value.low):
            yield from _elements(f"{name}[{index}]", element)
