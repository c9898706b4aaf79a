"""Module instances, expanded depth-first from the top module, with every declaration under its full name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from riata.errors import InputError
from riata.frontends.smv import limits
from riata.frontends.smv.recursion import Call, run
from riata.frontends.smv.syntax import Item, Module, Node, Source
from riata.models.notices import listing


@dataclass(frozen=True, eq=False)
class Instance:
    path: str
    """Empty for `main`."""
    process: str
    """The path of the process that this instance moves with."""

    def qualify(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else name


class Alias(NamedTuple):
    """A DEFINE or an actual parameter: an expression, and the instance in which its names are read."""

    node: Node
    scope: Instance
    is_parameter: bool = False


class Hierarchy:
    def __init__(self, modules: dict[str, Module], source: Source, main: str = "main") -> None:
        self._modules = modules
        self._open: set[str] = set()
        self.main = Instance("", "")
        self.instances = {"": self.main}
        self.aliases: dict[str, Alias] = {}
        self.processes: list[str] = []
        self.items: list[tuple[Item, Instance]] = []
        """All but the declarations of instances, in source order."""
        self.constants: set[str] = set()
        self.declared: set[str] = set()
        self.prefixes: set[str] = set()
        """What comes before a dot or a bracket in a declared name."""
        if main not in modules:
            message = f"there is no MODULE {main}"
            if modules:
                message += f"; --main names the top module, and there are {listing(modules, len(modules))}"
            raise InputError.at(message, source.text, 0, source.name, "main" if modules else None)
        if modules[main].parameters:
            raise modules[main].parameters[0].error(f"the top module {main} cannot have parameters")
        self.start = modules[main].name
        self._instance_names: list[Node] = []
        run(self._expand(modules[main], self.main, self.start))
        for name in self._instance_names:
            self.require_no_constant(name)

    def require_no_constant(self, name: Node) -> None:
        if name.op == "name" and name.value in self.constants:
            raise name.error(f"{name.value} is declared twice: it is also an enumeration's constant")

    def declare(self, name: str, node: Node) -> None:
        if name in self.declared:
            raise node.error(f"{name} is declared twice")
        self.declared.add(name)
        if node.op != "name":
            self.prefixes.update(name[:end] for end, sign in enumerate(name) if sign in ".[")

    def _expand(self, module: Module, instance: Instance, use: Node) -> Call[None]:
        if module.name.value in self._open:
            raise use.error(f"the module {module.name.value} contains itself")
        self._open.add(module.name.value)
        for item in module.items:
            if item.keyword == "ISA":
                yield self._expand(self._module(item.body, 0), instance, item.body)
            elif item.subject is not None and self._is_instance(item.body):
                if item.keyword != "VAR":
                    raise item.body.error(f"a module can be instantiated in VAR, but not in {item.keyword}")
                inner = self._instantiate(item.subject, item.body, instance)
                yield self._expand(self._modules[item.body.value], inner, item.body)
            else:
                self._add(item, instance)
        self._open.remove(module.name.value)

    def _add(self, item: Item, instance: Instance) -> None:
        self.items.append((item, instance))
        self.constants.update(_constants(item))
        if len(self.items) > limits.TERMS:
            raise item.body.error(f"the model expands to more than the limit of {limits.TERMS:,} items")

    def _is_instance(self, declared: Node) -> bool:
        is_builtin = declared.value in ("integer", "real") and declared.value not in self._modules
        return declared.op == "process" or (declared.op == "instance" and not is_builtin)

    def _module(self, use: Node, arguments: int) -> Module:
        if use.value not in self._modules:
            raise use.error(f"there is no module or type called {use.value}")
        module = self._modules[use.value]
        if len(module.parameters) != arguments:
            raise use.error(
                f"the module {use.value} takes {len(module.parameters)} arguments, not {arguments}"
            )
        return module

    def _instantiate(self, subject: Node, use: Node, outer: Instance) -> Instance:
        module, path = self._module(use, len(use.args)), outer.qualify(written_name(subject))
        if len(self.instances) > limits.INSTANCES:
            raise use.error(f"the model has more than the limit of {limits.INSTANCES:,} instances")
        self.declare(path, subject)
        self._instance_names.append(subject)
        instance = self.instances[path] = Instance(path, path if use.op == "process" else outer.process)
        if use.op == "process":
            self.processes.append(path)
        for formal, actual in zip(module.parameters, use.args, strict=True):
            self.declare(instance.qualify(formal.value), formal)
            self.aliases[instance.qualify(formal.value)] = Alias(actual, outer, is_parameter=True)
        return instance


def written_name(node: Node) -> str:
    """A declared name, which may have fields and numeric indices, as the output of flatteners does."""
    suffixes = []
    while node.op in (".", "[]"):
        index = node.args[-1]
        digits = index.args[0] if index.op == "neg" else index
        if node.op == "[]" and digits.op != "number":
            raise index.error("an index in a declared name must be a number")
        suffixes.append(
            f".{node.value}" if node.op == "." else f"[{'-' * (digits is not index)}{digits.value}]"
        )
        node = node.args[0]
    if node.op != "name":
        raise node.error("expected a name")
    return node.value + "".join(reversed(suffixes))


def _constants(item: Item) -> Iterator[str]:
    declared = item.body
    if item.keyword == "CONSTANTS":
        yield written_name(declared)
    elif item.keyword.endswith("VAR") and item.subject is not None:
        while declared.op == "array":
            declared = declared.args[1]
        if declared.op == "enumeration":
            yield from (member.value for member in declared.args if member.op == "name")
