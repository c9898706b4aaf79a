"""From fluent LTL as written to a `Formula`: quantifiers, ranges and other asserts are written out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from riata.frontends.fsp import syntax
from riata.frontends.fsp.complaints import NO_PAST, PAST_PREFIXES
from riata.frontends.fsp.declarations import Declarations
from riata.frontends.fsp.evaluation import Scope, did_you_mean
from riata.frontends.fsp.limits import FORMULA_NODE_COST
from riata.frontends.fsp.syntax import Word
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.polarity import is_safety
from riata.logic.projection import projected
from riata.models.networks.fluents import Fluent
from riata.models.networks.properties import Assertion, Meaning
from riata.models.notices import listing

T = TypeVar("T")

_OPERATORS = {"!": Op.NOT, "X": Op.NEXT, "<>": Op.EVENTUALLY, "[]": Op.ALWAYS, "&&": Op.AND, "||": Op.OR}
_OPERATORS |= {"->": Op.IMPLIES, "<->": Op.IFF, "U": Op.UNTIL, "W": Op.WEAK_UNTIL}
_OPERATORS |= {"forall": Op.AND, "exists": Op.OR}
_OTHER_SPELLINGS = {"G": "[]", "F": "<>", "True": "rigid(1)", "False": "rigid(0)"}


def declared_assertions(
    declarations: Declarations, fluents: Mapping[str, Fluent], target: str
) -> list[Assertion]:
    """The asserts, and each `ltl_property` that is no target and in no composite: nothing else checks it."""
    found, composed = [], {target, *declarations.composed()}
    written: list[syntax.Assertion | syntax.Monitor] = [*declarations.all(syntax.Assertion)]
    written += [
        monitor
        for monitor in declarations.all(syntax.Monitor)
        if monitor.keyword == "ltl_property" and monitor.name.text not in composed
    ]
    for declared in sorted(written, key=lambda each: each.name.offset):
        expansion = _Expansion(declarations, fluents)
        root = expansion.called(declared, syntax.Call(declared.name, []), {})
        found.append(expansion.finish(root, declared.formula, declared.text, declared.name.text))
    return found


def given_assertion(
    formula: syntax.Temporal, text: str, declarations: Declarations, fluents: Mapping[str, Fluent]
) -> Assertion:
    """A formula from outside the file, which may name the file's fluents and asserts."""
    expansion = _Expansion(declarations, fluents)
    return expansion.finish(expansion.node(formula, {}), formula, text, None)


def monitored(
    monitor: syntax.Monitor, parameters: Scope, declarations: Declarations, fluents: Mapping[str, Fluent]
) -> tuple[Assertion, list[str]]:
    """The formula of a `constraint` or an `ltl_property`, and the alphabet on whose actions it is read."""
    expansion = _Expansion(declarations, fluents)
    root = expansion.node(monitor.formula, parameters)
    assertion = expansion.finish(root, monitor.formula, monitor.text, monitor.name.text)
    extension = declarations.evaluator.actions(monitor.extension, parameters) if monitor.extension else []
    if not (alphabet := sorted(assertion.mentioned.union(extension))):
        raise monitor.name.error(f"the {monitor.keyword} {monitor.name.text} names no action and no fluent")
    return assertion, alphabet


class _Expansion:
    def __init__(self, declarations: Declarations, fluents: Mapping[str, Fluent]) -> None:
        self._declarations, self._evaluator, self._fluents = declarations, declarations.evaluator, fluents
        self._builder = FormulaBuilder()
        self._meanings: dict[str, Meaning] = {}
        self._calls: dict[tuple[object, ...], int] = {}
        self._projections: dict[int, tuple[Formula, str]] = {}

    def finish(self, root: int, written: syntax.Temporal, text: str, name: str | None) -> Assertion:
        formula = self._builder.build(root)
        meanings = {atom: self._meanings[atom] for atom in formula.atoms}
        return Assertion(
            name=name,
            text=text,
            logic="FLTL",
            length=_length(written),
            formula=formula,
            meanings=meanings,
            projection=self._projections.get(root),
        )

    def node(self, formula: syntax.Temporal, scope: Scope) -> int:
        builder, evaluator = self._builder, self._evaluator
        match formula:
            case syntax.Applied(operator, operand):
                evaluator.spend(FORMULA_NODE_COST, operator)
                return builder.add(_OPERATORS[operator.text], self.node(operand, scope))
            case syntax.Connected(operator, operands):
                evaluator.spend(FORMULA_NODE_COST * len(operands), operator)
                return builder.join(_OPERATORS[operator.text], [self.node(each, scope) for each in operands])
            case syntax.Quantified(quantifier, ranges, operand):
                scopes = _filled(evaluator.expand(ranges, scope), ranges)
                evaluator.spend(FORMULA_NODE_COST * len(scopes), quantifier)
                nodes = [self.node(operand, bound) for _, bound in scopes]
                return builder.join(_OPERATORS[quantifier.text], dict.fromkeys(nodes))
            case syntax.Rigid(value, place):
                return builder.constant(evaluator.integer(value, scope, place) > 0)
            case syntax.IndexedFluent(name, indices):
                instances = _filled(evaluator.instances(name, indices, scope), indices)
                return builder.join(Op.OR, [self._fluent(instance, name) for instance, _ in instances])
            case syntax.Call():
                return self._named(formula, scope)
        return self._actions(_filled(evaluator.actions(formula, scope), formula))

    def called(self, declared: syntax.Assertion | syntax.Monitor, call: syntax.Call, scope: Scope) -> int:
        parameters = self._declarations.bind(declared, call, scope)
        key = type(declared), declared.name.text, *parameters.values()
        if key not in self._calls:
            with self._declarations.using(declared, parameters, call.name):
                if isinstance(declared, syntax.Monitor):
                    self._calls[key] = self._monitor(declared, parameters)
                else:
                    self._calls[key] = self.node(declared.formula, parameters)
        return self._calls[key]

    def _monitor(self, monitor: syntax.Monitor, parameters: Scope) -> int:
        """A safety formula is read as its process would read it, which sees only its own alphabet."""
        assertion, alphabet = monitored(monitor, parameters, self._declarations, self._fluents)
        self._evaluator.spend(FORMULA_NODE_COST * assertion.formula.length, monitor.name)
        self._meanings |= assertion.meanings
        if not is_safety(assertion.formula):
            return self._builder.include(assertion.formula)
        atom = self._action_atom(alphabet)
        root = self._builder.include(projected(assertion.formula, atom))
        self._projections[root] = assertion.formula, atom
        return root

    def _named(self, call: syntax.Call, scope: Scope) -> int:
        name = call.name.text
        if name in self._fluents and not call.arguments:
            return self._fluent(name, call.name)
        if declared := self._declarations.find(syntax.Assertion, name):
            return self.called(declared, call, scope)
        if name in self._evaluator.sets and not call.arguments:
            return self._actions(self._evaluator.sets[name])
        if monitor := self._declarations.find(syntax.Monitor, name):
            return self.called(monitor, call, scope)
        raise call.name.error(self._no_such(name))

    def _fluent(self, instance: str, place: Word) -> int:
        if instance not in self._fluents:
            raise place.error(self._no_such(instance))
        self._meanings[instance] = self._fluents[instance]
        return self._builder.atom(instance)

    def _actions(self, actions: list[str]) -> int:
        return self._builder.atom(self._action_atom(actions))

    def _action_atom(self, actions: list[str]) -> str:
        atom = actions[0] if len(actions) == 1 else f"{{{', '.join(sorted(actions))}}}"
        self._meanings[atom] = frozenset(actions)
        return atom

    def _no_such(self, name: str) -> str:
        if name in _OTHER_SPELLINGS:
            return f"no fluent or assert is called {name}; in FSP, write {_OTHER_SPELLINGS[name]}"
        if name in PAST_PREFIXES:
            return f"no fluent or assert is called {name}, and {NO_PAST}"
        family = name.partition(".")[0]
        if kin := [fluent for fluent in self._fluents if fluent.partition(".")[0] == family]:
            return f"there is no fluent {name}; that name has {listing(kin, len(kin))}"
        hint = did_you_mean(
            name, [*self._fluents, *self._declarations.names(syntax.Assertion, syntax.Monitor)]
        )
        return f"no fluent or assert is called {name}{hint}"


def _filled(members: list[T], label: syntax.Label) -> list[T]:
    if not members:
        raise label.place.error("this range or set is empty")
    return members


def _length(formula: syntax.Temporal) -> int:
    """The operators and atoms as written."""
    length, pending = 0, [formula]
    while pending:
        match pending.pop():
            case syntax.Connected(operands=operands):
                length += len(operands) - 1
                pending += operands
            case syntax.Applied(operand=operand) | syntax.Quantified(operand=operand):
                length += 1
                pending.append(operand)
            case _:
                length += 1
    return length
