"""What a file declares, by kind and name. Constants, ranges and sets get their values in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from riata.frontends.fsp import limits, syntax
from riata.frontends.fsp.evaluation import Evaluator, Scope, Value
from riata.frontends.fsp.syntax import Word

Kind = TypeVar("Kind", bound=syntax.Declaration)


@contextmanager
def refusing_depth(place: Word) -> Iterator[None]:
    """Brackets and calls have limits of their own. This is for hundreds of prefix operators in a row."""
    try:
        yield
    except RecursionError:
        raise place.error(f"{place.text or 'this'} is nested too deeply") from None


class Declarations:
    def __init__(self, declarations: Sequence[syntax.Declaration]) -> None:
        self.evaluator = Evaluator()
        self._declared: dict[tuple[type, str], syntax.Declaration] = {}
        self._defaults: dict[tuple[type, str], dict[str, Value]] = {}
        self._in_use: list[tuple[object, ...]] = []
        for declaration in declarations:
            key = type(declaration), declaration.name.text
            if (first := self._declared.setdefault(key, declaration)) is not declaration:
                raise declaration.name.error(
                    f"{first.name.text} is already defined on line {first.name.line}"
                )
            with refusing_depth(declaration.name):
                self._evaluate(declaration)

    def _evaluate(self, declaration: syntax.Declaration) -> None:
        evaluator, name = self.evaluator, declaration.name
        match declaration:
            case syntax.Constant(value=value):
                evaluator.constants[name.text] = evaluator.value(value, {})
            case syntax.Range(interval=syntax.Interval(low, high)):
                first, last = evaluator.integer(low, {}, name), evaluator.integer(high, {}, name)
                evaluator.ranges[name.text] = range(first, last + 1)
            case syntax.Set(members=members):
                evaluator.sets[name.text] = evaluator.actions(members, {})
            case syntax.Parameterised(parameters=parameters):
                defaults = self._defaults[type(declaration), name.text] = {}
                for parameter, value in parameters:
                    if parameter.text in defaults:
                        raise parameter.error(f"{name.text} has two parameters called {parameter.text}")
                    defaults[parameter.text] = evaluator.value(value, {})

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [found for found in self._declared.values() if isinstance(found, kind)]

    def names(self, *kinds: type[syntax.Declaration]) -> list[str]:
        return list(dict.fromkeys(name for kind, name in self._declared if kind in kinds))

    def find(self, kind: type[Kind], name: str) -> Kind | None:
        found = self._declared.get((kind, name))
        return found if isinstance(found, kind) else None

    def composed(self) -> set[str]:
        """The names that stand in the body of any composite."""
        names = set()
        pending: list[syntax.Body | syntax.Call | None] = [found.body for found in self.all(syntax.Composite)]
        while pending:
            match pending.pop():
                case syntax.Call(name=name):
                    names.add(name.text)
                case syntax.Group(members=members):
                    pending += members if isinstance(members, list) else [members]
                case syntax.Replication(body=body):
                    pending.append(body)
                case syntax.ConditionalBody(then=then, otherwise=otherwise):
                    pending += [then, otherwise]
        return names

    def bind(self, definition: syntax.Parameterised, call: syntax.Call, scope: Scope) -> Scope:
        """The values of a definition's parameters in a call that is made from `scope`."""
        defaults = self._defaults[type(definition), definition.name.text]
        if not call.arguments:
            return defaults
        if len(call.arguments) != len(defaults):
            counts = f"{len(defaults)} parameter{'s' * (len(defaults) != 1)}, not {len(call.arguments)}"
            raise call.name.error(f"{call.name.text} has {counts}")
        values = [self.evaluator.value(argument, scope) for argument in call.arguments]
        return dict(zip(defaults, values, strict=True))

    @contextmanager
    def using(self, definition: syntax.Parameterised, parameters: Scope, place: Word) -> Iterator[None]:
        """Mark a definition as being unfolded, and refuse a recursion that does not end."""
        key = type(definition), definition.name.text, *parameters.values()
        if key in self._in_use:
            raise place.error(f"{place.text} is defined in terms of itself")
        if len(self._in_use) >= limits.DEFINITION_DEPTH:
            raise place.error(f"definitions use one another more than {limits.DEFINITION_DEPTH} deep")
        self._in_use.append(key)
        try:
            with refusing_depth(place):
                yield
        finally:
            self._in_use.pop()
