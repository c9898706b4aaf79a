"""The values of expressions, and the actions that labels stand for. Arithmetic is Java's, on 32 bits."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence

from riata.frontends.fsp import limits, syntax
from riata.frontends.fsp.syntax import Label, Word
from riata.models.notices import nearest
from riata.runtime.deadline import POLL_EVERY, in_force

Value = int | str
Scope = Mapping[str, Value]
"""The parameters and the index variables in force."""


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "<<": lambda left, right: left << (right & 31),
    ">>": lambda left, right: left >> (right & 31),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": operator.and_,
    "^": operator.xor,
    "|": operator.or_,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}


def _wrapped(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def _as_value(label: Value) -> Value:
    """A label that is just a number, as in the set `{[3]}`, is that number."""
    return int(label) if isinstance(label, str) and label.removeprefix("-").isdecimal() else label


def _characters(values: Sequence[Value]) -> int:
    return sum([len(value) for value in values if type(value) is str])


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    similar = nearest(name, list(candidates), cutoff=0.6)
    return f"; did you mean {similar}?" if similar else ""


class Evaluator:
    """Holds a model's constants, ranges and sets, and keeps count of how far the model has unfolded."""

    def __init__(self) -> None:
        self.constants: dict[str, Value] = {}
        self.ranges: dict[str, range] = {}
        self.sets: dict[str, list[str]] = {}
        self.empty_labels: dict[int, Word] = {}
        """The labels that stood for nothing, by their place."""
        self.spent = 0

    def spend(self, amount: int, place: Word) -> None:
        if (self.spent + amount) // POLL_EVERY > self.spent // POLL_EVERY:
            in_force().check()
        self.spent += amount
        if self.spent > limits.EXPANSION:
            raise place.error(f"the model unfolds to more than the limit of {limits.EXPANSION:,} labels")

    def value(self, expression: syntax.Expression, scope: Scope) -> Value:
        match expression:
            case int():
                return expression
            case Word():
                return self._look_up(expression, scope)
            case syntax.Chain():
                return self._chain(expression, scope)
            case syntax.Signed(sign, operand):
                number = self.integer(operand, scope, sign)
                # LTSA takes a negative number for false here, though for true in a guard.
                return (
                    int(number <= 0)
                    if sign.text == "!"
                    else _wrapped(-number if sign.text == "-" else number)
                )
            case syntax.Size(label):
                return len(self.actions(label, scope))
            case syntax.Quoted(label):
                members = self.actions(label, scope)
                if len(members) != 1:
                    raise label.place.error("a quoted label is one label, not a set or a range")
                return _as_value(members[0])
        members = self.actions(expression.label, scope)
        index = self.integer(expression.index, scope, expression.label.place)
        if not 0 <= index < len(members):
            raise expression.label.place.error(
                f"this set has members 0 to {len(members) - 1}, but not {index}"
            )
        return _as_value(members[index])

    def integer(self, expression: syntax.Expression, scope: Scope, place: Word) -> int:
        value = self.value(expression, scope)
        if isinstance(value, str):
            place = expression if isinstance(expression, Word) else place
            raise place.error(f"a number is needed here, but this is the label {value}")
        return value

    def _look_up(self, name: Word, scope: Scope) -> Value:
        value = scope.get(name.text)
        if value is None and (value := self.constants.get(name.text)) is None:
            if name.text in self.ranges or name.text in self.sets:
                raise name.error(f"one value is needed here, but {name.text} is a range or a set")
            hint = did_you_mean(name.text, [*scope, *self.constants, *self.ranges, *self.sets])
            if name.text[0].isupper():
                raise name.error(f"no constant or parameter is called {name.text}{hint}")
            hint = hint or f"; the label itself is written '{name.text}"
            raise name.error(f"no index variable is called {name.text}{hint}")
        return value

    def _chain(self, chain: syntax.Chain, scope: Scope) -> Value:
        left = self.value(chain.first, scope)
        for sign, operand in chain.rest:
            if sign.text in ("==", "!="):
                left = int((left == self.value(operand, scope)) == (sign.text == "=="))
                continue
            if isinstance(left, str):
                raise sign.error(f"{sign.text} takes numbers, but its left side is the label {left}")
            if sign.text == ("||" if left else "&&"):
                return int(left != 0)
            right = self.integer(operand, scope, sign)
            if right == 0 and sign.text in ("/", "%"):
                raise sign.error("division by zero")
            left = _wrapped(_OPERATIONS[sign.text](left, right))
        return left

    def expand(self, label: Label, scope: Scope) -> list[tuple[str, Scope]]:
        """Each name that the label stands for, with the scope that its index variables then make."""
        found: list[tuple[str, Scope]] = [("", scope)]
        dot = ""
        for domain, variable in label.parts:
            domains, size, characters = [], 0, 0
            for name, bound in found:
                domains.append(values := self.domain(domain, bound, label.place))
                size += len(values)
                if size > limits.LABELS:
                    raise label.place.error(
                        f"this stands for more than the limit of {limits.LABELS:,} labels"
                    )
                characters += len(name) * len(values) + (type(values) is not range and _characters(values))
            # Labels made of labels can double in length with each definition.
            if characters > limits.LABEL_CHARACTERS * size:
                self.spend(characters // limits.LABEL_CHARACTERS, label.place)
            found = [
                (f"{name}{dot}{value}", bound if variable is None else {**bound, variable: _as_value(value)})
                for (name, bound), values in zip(found, domains, strict=True)
                for value in values
            ]
            dot = "."
        self.spend(len(found) or 1, label.place)
        if not found:
            self.empty_labels[label.place.offset] = label.place
        return found

    def actions(self, label: Label, scope: Scope) -> list[str]:
        return [name for name, _ in self.expand(label, scope)]

    def instances(self, name: Word, indices: Label | None, scope: Scope) -> list[tuple[str, Scope]]:
        """The names, like `F.1`, and the scopes of what is written with indices or without."""
        if indices is None:
            return [(name.text, scope)]
        return [(f"{name.text}.{index}", bound) for index, bound in self.expand(indices, scope)]

    def domain(self, domain: syntax.Domain, scope: Scope, place: Word) -> Sequence[Value]:
        match domain:
            case "tau":
                raise place.error("tau is the hidden action, and cannot be written")
            case str():
                return (domain,)
            case syntax.Single(expression):
                return (self.value(expression, scope),)
            case syntax.Interval(low, high):
                return range(self.integer(low, scope, place), self.integer(high, scope, place) + 1)
            case syntax.Declared(name, is_set):
                declared = self.sets if is_set else self.ranges
                if name.text not in declared:
                    raise name.error(f"{name.text} is used in its own definition")
                return declared[name.text]
            case syntax.Braces(labels):
                return list(dict.fromkeys(name for label in labels for name in self.actions(label, scope)))
        assert isinstance(domain, syntax.Difference)
        dropped = set(self.domain(domain.right, scope, place))
        return [name for name in self.domain(domain.left, scope, place) if name not in dropped]

    def renaming(
        self, rules: Sequence[syntax.Renaming | syntax.Renamings], scope: Scope
    ) -> dict[str, list[str]]:
        """The new prefixes for each old one."""
        renaming: dict[str, list[str]] = {}
        pending = [(rule, scope) for rule in reversed(rules)]
        while pending:
            rule, outer = pending.pop()
            if isinstance(rule, syntax.Renamings):
                inner = [(each, bound) for _, bound in self.expand(rule.ranges, outer) for each in rule.body]
                pending += reversed(inner)
                continue
            for new, bound in self.expand(rule.new, outer):
                for old in self.actions(rule.old, bound):
                    renaming.setdefault(old, []).append(new)
        return renaming
