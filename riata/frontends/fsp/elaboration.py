"""From definitions to processes: primitives are unfolded, and composites become lists of components.

A composite that is only a parallel composition joins the one that uses it, so that its states are never
listed on their own. One with priority, hiding or a reduction is composed first.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from riata.errors import LimitReached
from riata.frontends.fsp import limits, syntax
from riata.frontends.fsp.composites import Component, Composite, joint_alphabet
from riata.frontends.fsp.declarations import Declarations
from riata.frontends.fsp.evaluation import Scope, did_you_mean
from riata.frontends.fsp.formulas import monitored
from riata.frontends.fsp.monitors import monitor_process
from riata.frontends.fsp.primitives import Unfolding
from riata.frontends.fsp.syntax import Word
from riata.models.networks.fluents import Fluent
from riata.models.networks.lts import TAU_NAME, Lts, Renaming, by_prefix, matching
from riata.models.notices import listing
from riata.options import Options
from riata.runtime.deadline import in_force

Definition = syntax.Process | syntax.Composite | syntax.Monitor
Unit = list[Component]
"""The components of one named process. A relabelling cannot make them synchronise with one another."""

_REDUCTIONS = {
    "property": ("deterministic", "property"),
    "deterministic": ("deterministic",),
    "minimal": ("bypass", "minimal"),
}
"""What a composite's modifier asks for. The first that it has counts."""


class Elaborator:
    def __init__(self, declarations: Declarations, fluents: Mapping[str, Fluent]) -> None:
        self._declarations, self._fluents = declarations, fluents
        self._evaluator = declarations.evaluator
        self._units: dict[tuple[object, ...], Unit] = {}
        self._deadline = in_force().within(limits.SEQUENTIAL_SECONDS)
        self.undefined: dict[str, None] = {}
        """The local processes that were named but not defined, and so are ERROR."""

    def target(self, definition: Definition, call: syntax.Call) -> Composite:
        """The process to check. Its hiding and reductions are kept apart, so that checks see past them."""
        if isinstance(definition, syntax.Monitor):
            return Composite(self._unit(call, {}))
        parameters = self._declarations.bind(definition, call, {})
        with self._declarations.using(definition, parameters, definition.name):
            if isinstance(definition, syntax.Composite):
                return self._composite(definition, parameters, as_target=True)
            if definition.modifiers - {"compose"}:
                return Composite([self._primitive(definition, parameters)])
            whole = Composite([self._primitive(replace(definition, hiding=None), parameters)])
            return replace(whole, hidden=self._hidden(definition.hiding, whole.alphabet, parameters))

    def _unit(self, call: syntax.Call, scope: Scope) -> Unit:
        definition = self._definition(call.name)
        parameters = self._declarations.bind(definition, call, scope)
        key = type(definition), call.name.text, *parameters.values()
        if key not in self._units:
            with self._declarations.using(definition, parameters, call.name):
                if isinstance(definition, syntax.Process):
                    self._units[key] = [self._primitive(definition, parameters)]
                elif isinstance(definition, syntax.Monitor):
                    self._units[key] = [self._monitor(definition, parameters)]
                elif definition.modifiers or definition.priority or definition.hiding:
                    composite = self._composite(definition, parameters)
                    self._units[key] = [Component.of(_title(definition, parameters), composite)]
                else:
                    self._units[key] = self._components(definition, parameters)
        return self._units[key]

    def _definition(self, name: Word) -> Definition:
        find = self._declarations.find
        if found := find(syntax.Process, name.text) or find(syntax.Composite, name.text):
            return found
        if monitor := find(syntax.Monitor, name.text):
            return monitor
        if find(syntax.Imported, name.text):
            raise name.error(f"{name.text} is made by import, which Riata does not support")
        if find(syntax.Assertion, name.text):
            raise name.error(
                f"{name.text} is an assert, which is checked on a process and is not part of one;"
                " a constraint or an ltl_property can be"
            )
        hint = did_you_mean(name.text, self._declarations.names(*get_args(Definition)))
        raise name.error(f"no process is called {name.text}{hint}")

    def _primitive(self, process: syntax.Process, parameters: Scope) -> Component:
        unfolding, title = Unfolding(self._evaluator, self._sequential), _title(process, parameters)
        system = unfolding.unfold(process, parameters)
        self.undefined |= {f"{local} in {title}": None for local in unfolding.undefined}
        if process.relabels:
            renaming = by_prefix(system.alphabet[1:], self._evaluator.renaming(process.relabels, parameters))
            self._evaluator.spend(system.size_when_renamed(renaming), process.name)
            system = system.renamed(renaming)
        system = system.hiding(self._hidden(process.hiding, system.alphabet[1:], parameters))
        if "property" in process.modifiers:
            if not system.is_deterministic():
                raise process.name.error(f"the property {title} must be deterministic, and hide no action")
            self._evaluator.spend(system.states * len(system.alphabet), process.name)
            system = system.as_property()
        reductions = [word for word in ("minimal", "deterministic") if word in process.modifiers]
        component = Component.of(title, system)
        return Component.of(title, Composite([component], reductions=reductions)) if reductions else component

    def _monitor(self, monitor: syntax.Monitor, parameters: Scope) -> Component:
        assertion, alphabet = monitored(monitor, parameters, self._declarations, self._fluents)
        system = monitor_process(monitor, assertion, alphabet, self._evaluator)
        title = _title(monitor, parameters)
        return Component.of(title, Composite([Component.of(title, system)], reductions=["minimal"]))

    def _sequential(self, call: syntax.Call, scope: Scope) -> Lts:
        unit = self._unit(call, scope)
        if not unit:
            raise call.name.error(f"{call.name.text} has no process in it")
        is_primitive = self._declarations.find(syntax.Process, call.name.text)
        source = unit[0].source if is_primitive else Composite(unit)
        try:
            return source if isinstance(source, Lts) else source.system(Options(device="cpu"), self._deadline)
        except LimitReached as limit:
            in_force().check()  # the user's own limit is no fault of the model
            raise call.name.error(f"{call.name.text} is too large to stand before ';': {limit}") from None

    def _hidden(
        self, hiding: syntax.Selection | None, alphabet: Sequence[str], scope: Scope
    ) -> frozenset[str]:
        if hiding is None:
            return frozenset()
        named = matching(alphabet, self._evaluator.actions(hiding.prefixes, scope))
        return frozenset(alphabet) - named if hiding.operator == "@" else named

    def _composite(
        self, definition: syntax.Composite, parameters: Scope, as_target: bool = False
    ) -> Composite:
        components = self._components(definition, parameters)
        if not components:
            raise definition.name.error(f"{_title(definition, parameters)} has no process in it")
        alphabet, yielding = joint_alphabet(components), frozenset[str]()
        if priority := definition.priority:
            named = matching(alphabet, self._evaluator.actions(priority.prefixes, parameters))
            yielding = named if priority.operator == ">>" else frozenset([TAU_NAME, *alphabet]) - named
        reductions = next((steps for word, steps in _REDUCTIONS.items() if word in definition.modifiers), ())
        composite = Composite(
            components, yielding, self._hidden(definition.hiding, alphabet, parameters), reductions
        )
        if as_target and "property" in definition.modifiers:  # its errors appear only once it is finished
            return Composite([Component.of(_title(definition, parameters), composite)])
        return composite

    def _components(self, definition: syntax.Composite, parameters: Scope) -> Unit:
        return [component for unit in self._body(definition.body, parameters) for component in unit]

    def _body(self, body: syntax.Body | None, scope: Scope) -> list[Unit]:
        while isinstance(body, syntax.ConditionalBody):
            body = body.then if self._evaluator.integer(body.condition, scope, body.place) else body.otherwise
        if body is None:
            return []
        if isinstance(body, syntax.Group):
            return self._group(body, scope)
        scopes = self._evaluator.expand(body.ranges, scope)
        return _gathered((self._body(body.body, bound) for _, bound in scopes), body.ranges.place)

    def _group(self, group: syntax.Group, scope: Scope) -> list[Unit]:
        if group.labels is None:
            units = self._members(group, scope)
        else:
            labelled = (
                [
                    self._prefixed(unit, [label], f"{label}:", group.place)
                    for unit in self._members(group, bound)
                ]
                for label, bound in self._evaluator.expand(group.labels, scope)
            )
            units = _gathered(labelled, group.place)
        if group.sharers and (sharers := self._evaluator.actions(group.sharers, scope)):
            title = f"{{{listing(sharers, len(sharers))}}}::"
            units = [self._prefixed(unit, sharers, title, group.place) for unit in units]
        if group.relabels:
            new_prefixes = self._evaluator.renaming(group.relabels, scope)
            units = [self._relabelled(unit, new_prefixes, group.place) for unit in units]
        return units

    def _members(self, group: syntax.Group, scope: Scope) -> list[Unit]:
        if isinstance(group.members, syntax.Call):
            return [self._unit(group.members, scope)]
        return _gathered((self._body(body, scope) for body in group.members), group.place)

    def _prefixed(self, unit: Unit, prefixes: list[str], title: str, place: Word) -> Unit:
        self._evaluator.spend(len(prefixes) * sum(len(each.alphabet) + 1 for each in unit), place)
        renaming = {action: [f"{prefix}.{action}" for prefix in prefixes] for action in joint_alphabet(unit)}
        return [component.renamed(renaming, title + component.name) for component in unit]

    def _relabelled(self, unit: Unit, new_prefixes: Renaming, place: Word) -> Unit:
        alphabet = joint_alphabet(unit)
        renaming = by_prefix(alphabet, new_prefixes)
        self._evaluator.spend(len(unit) + sum(map(len, renaming.values())), place)
        names = [new for action in alphabet for new in renaming.get(action, (action,))]
        if len(unit) > 1 and len(set(names)) < len(names):
            title = listing((component.name for component in unit), len(unit))
            unit = [Component.of(f"({title})", Composite(unit))]
        return [component.renamed(renaming) for component in unit]


def _gathered(parts: Iterable[list[Unit]], place: Word) -> list[Unit]:
    units: list[Unit] = []
    size = 0
    for part in parts:
        units += part
        size += sum(map(len, part))
        if size > limits.PROCESSES:
            raise place.error(f"this composes more than the limit of {limits.PROCESSES:,} processes")
    return units


def _title(definition: Definition, parameters: Scope) -> str:
    values = ",".join(map(str, parameters.values()))
    return f"{definition.name.text}({values})" if values else definition.name.text
