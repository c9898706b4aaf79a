"""Gives each DEFINE its full name, and makes the variables: one for each element of an array."""

from __future__ import annotations

from contextlib import suppress

from riata.errors import InputError
from riata.frontends.smv import limits
from riata.frontends.smv.elaboration import Elaborator, Value
from riata.frontends.smv.hierarchy import Alias, Instance, written_name
from riata.frontends.smv.syntax import Item, Node
from riata.frontends.smv.typing_rules import may_be_wide
from riata.system import types
from riata.system.transition_system import SELECTOR, Variable

_SECTIONS = ("VAR", "IVAR", "FROZENVAR")
_CONSTRAINTS = ("init", "next", ":=", "INIT", "INVAR", "TRANS", "FAIRNESS", "JUSTICE", "COMPASSION")


class Declarations:
    def __init__(self, elaborator: Elaborator) -> None:
        self._elaborator, self._hierarchy = elaborator, elaborator.hierarchy
        self.frozen: set[int] = set()
        self.running: dict[str, int] = {}
        """By process: the term that says it makes this move."""
        variables = [(item, scope) for item, scope in self._hierarchy.items if item.keyword in _SECTIONS]
        elaborator.set_wrapping(not any(_element_type(item.body).op == "instance" for item, _ in variables))
        names = [
            self._declare(scope.qualify(written_name(_subject(item))), item) for item, scope in variables
        ]
        self._declare_defines()
        self._schedule_processes()
        for name, (item, scope) in zip(names, variables, strict=True):
            self._create(name, item, scope)
        if elaborator.rules.wraps and self._has_wide_number():
            elaborator.set_wrapping(False)

    def _has_wide_number(self) -> bool:
        """In a type or a constraint. NuSMV reads no such model, so nothing in it needs to wrap."""
        elaborator, hierarchy = self._elaborator, self._hierarchy
        ranges = (variable.type for variable in elaborator.system.variables if not variable.type.width)
        if elaborator.has_widened or not all(map(types.MACHINE_INTEGER.spans, ranges)):
            return True
        constraints = [(item, scope) for item, scope in hierarchy.items if item.keyword in _CONSTRAINTS]
        roots = {item.body for item, _ in constraints} | {alias.node for alias in hierarchy.aliases.values()}
        if not _may_have_wide_number(roots):
            return False
        for item, scope in constraints:
            for node in item.body.args if item.keyword == "COMPASSION" else [item.body]:
                with suppress(InputError):  # it is raised again in its turn
                    elaborator.value(node, scope)
                elaborator.reset()
                if elaborator.has_widened:
                    return True
        return False

    def _declare(self, name: str, item: Item) -> str:
        subject = _subject(item)
        self._hierarchy.require_no_constant(subject)
        self._hierarchy.declare(name, subject)
        return name

    def _declare_defines(self) -> None:
        """Plain names go first, as the index or the instance in another name may depend on one."""
        defines = [(item, scope) for item, scope in self._hierarchy.items if item.keyword == "DEFINE"]
        for item, scope in sorted(defines, key=lambda define: _subject(define[0]).op != "name"):
            subject = _subject(item)
            name = (
                scope.qualify(subject.value)
                if subject.op == "name"
                else self._elaborator.path(subject, scope)
            )
            if not name:
                raise subject.error("this cannot be defined")
            self._hierarchy.aliases[self._declare(name, item)] = Alias(item.body, scope)

    def _schedule_processes(self) -> None:
        if not self._hierarchy.processes:
            return
        if "running" in self._hierarchy.constants:
            raise self._naming("running").error(
                "running is built in where there are processes, so no enumeration may list it"
            )
        terms, paths = self._elaborator.terms, ["", *self._hierarchy.processes]
        values = tuple(path or "main" for path in paths)
        selector = self._add(Variable(SELECTOR, types.enumeration(values), True, values))
        self._elaborator.values[SELECTOR] = selector
        for path, value in zip(paths, values, strict=True):
            name = self._hierarchy.instances[path].qualify("running")
            self.running[path] = terms.add("=", [selector, terms.constant(value)])
            if name in self._hierarchy.declared:
                raise self._naming("running").error(
                    "running is declared twice: in a model with processes it is built in"
                )
            self._elaborator.values[name] = self.running[path]
            self._hierarchy.declared.add(name)

    def _naming(self, name: str) -> Node:
        """The first place that declares this name, or else the model's start."""
        for item, _ in self._hierarchy.items:
            for node in (item.subject, item.body, *_element_type(item.body).args):
                if node is not None and node.value == name:
                    return node
        return self._hierarchy.start

    def _create(self, name: str, item: Item, scope: Instance) -> None:
        declared, dimensions = item.body, []
        count = 1
        while declared.op == "array":
            index, declared = declared.args
            if index.op not in ("..", "word"):
                raise index.error("an array's indices are a range or a word")
            indices = self._variable(name, index, scope).type
            dimensions.append(range(indices.low, indices.high + 1))
            count *= indices.high - indices.low + 1
            self._elaborator.require_shallow(len(dimensions), index)
        if len(self._elaborator.system.variables) + count > limits.VARIABLES:
            raise item.body.error(f"the model has more than the limit of {limits.VARIABLES:,} variables")
        element = self._variable(name, declared, scope)._replace(is_input=item.keyword == "IVAR")
        self._fill(name, dimensions, element, item)

    def _fill(self, name: str, dimensions: list[range], element: Variable, item: Item) -> Value:
        value: Value
        if dimensions:
            names = [f"{name}[{index}]" for index in dimensions[0]]
            for inner in names:
                if inner in self._hierarchy.declared:
                    raise _subject(item).error(f"{inner} is declared twice")
            self._hierarchy.declared.update(names)
            elements = [self._fill(inner, dimensions[1:], element, item) for inner in names]
            value = self._elaborator.array(dimensions[0].start, elements, item.body)
        else:
            value = self._add(element._replace(name=name))
            if item.keyword == "FROZENVAR":
                self.frozen.add(self._elaborator.terms[value].value)
        self._elaborator.values[name] = value
        return value

    def _add(self, variable: Variable) -> int:
        system = self._elaborator.system
        system.variables.append(variable)
        return system.read(len(system.variables) - 1)

    def _variable(self, name: str, declared: Node, scope: Instance) -> Variable:
        elaborator = self._elaborator
        match declared.op:
            case "boolean":
                return Variable(name, types.BOOLEAN)
            case "word":
                width = elaborator.rules.width(elaborator.integer(declared.args[0], scope), declared)
                return Variable(name, types.word(width, declared.value))
            case "..":
                low, high = (elaborator.integer(bound, scope) for bound in declared.args)
                if low > high:
                    raise declared.error(f"the range {low}..{high} is empty")
                return Variable(name, types.interval(low, high))
            case "enumeration":
                values = tuple(member.value for member in declared.args)
                if len(set(values)) < len(values):
                    raise declared.error("this enumeration lists a value twice")
                elaborator.has_widened |= (
                    types.MACHINE_INTEGER.low in values
                )  # NuSMV cannot read that literal
                return Variable(name, types.enumeration(values), values=values)
            case "instance" if declared.value in ("integer", "real") and not declared.args:
                return Variable(name, types.INTEGER if declared.value == "integer" else types.REAL)
        raise declared.error("an array cannot hold module instances")


def _subject(item: Item) -> Node:
    assert item.subject is not None
    return item.subject


def _may_have_wide_number(roots: set[Node]) -> bool:
    pending = list(roots)
    while pending:
        if may_be_wide(node := pending.pop()):
            return True
        pending += node.args
    return False


def _element_type(declared: Node) -> Node:
    while declared.op == "array":
        declared = declared.args[-1]
    return declared
