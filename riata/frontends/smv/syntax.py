"""An SMV program as it was written, before names and types are resolved."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from riata.errors import InputError


class Source(NamedTuple):
    """A model's text or a formula's, and the name to give it in errors."""

    text: str
    name: str | None
    unreserved: frozenset[str] = frozenset()
    """Reserved words that are names here."""
    values: tuple[tuple[str, str], ...] = ()
    """In one copy of the text under PSL's `forall`: each variable, and its value as text."""


@dataclass(slots=True, eq=False)
class Node:
    """An expression or a type. `op` is the operator as written, and `value` a name, number or bound."""

    op: str
    args: tuple[Node, ...]
    source: Source
    start: int
    end: int
    at: int
    """The offset of the operator, where errors point."""
    value: Any = None

    def error(self, message: str) -> InputError:
        return InputError.at(message, self.source.text, self.at, self.source.name)

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.at) + 1


class Item(NamedTuple):
    """One declaration, assignment, constraint or specification."""

    keyword: str
    """The section, or `init`, `next` or `:=` for an assignment."""
    subject: Node | None
    """What is declared, assigned or named."""
    body: Node
    context: Node | None = None
    """The instance after a specification's `IN`."""


@dataclass
class Module:
    name: Node
    parameters: list[Node]
    items: list[Item] = field(default_factory=list)


CONNECTIVES = frozenset(["!", "&", "|", "xor", "xnor", "->", "<->"])
LTL_PREFIXES = frozenset("XFGYZHO")
LTL_INFIXES = frozenset("UVST")
LTL_OPERATORS = LTL_PREFIXES | LTL_INFIXES | {"W", "R", "M"}
CTL_PREFIXES = frozenset(["EX", "AX", "EF", "AF", "EG", "AG", "EBF", "ABF", "EBG", "ABG"])
CTL_OPERATORS = CTL_PREFIXES | {quantifier + op for quantifier in "AE" for op in "UVWRM"}
TEMPORAL_OPERATORS = LTL_OPERATORS | CTL_OPERATORS
UNWRITTEN = frozenset(["not", "and", "or"])
"""Connectives that another operator stands for. They have no text, so they are never part of an atom."""

LOGICS = {"SPEC": "CTL", "CTLSPEC": "CTL", "LTLSPEC": "LTL", "INVARSPEC": "INVAR"}
SPECIFICATIONS = frozenset([*LOGICS, "PSLSPEC", "COMPUTE"])
