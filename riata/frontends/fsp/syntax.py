"""The syntax tree of FSP. Names and operators are `Word`s, which know where they stand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from riata.errors import InputError


class Source(NamedTuple):
    text: str
    name: str | None


class Word(NamedTuple):
    text: str
    offset: int
    source: Source

    def error(self, message: str) -> InputError:
        return InputError.at(message, self.source.text, self.offset, self.source.name)

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1


# Expressions


@dataclass(slots=True)
class Signed:
    operator: Word
    operand: Expression


@dataclass(slots=True)
class Chain:
    """Operators of one precedence, applied from the left."""

    first: Expression
    rest: list[tuple[Word, Expression]]


@dataclass(slots=True)
class Quoted:
    label: Label


@dataclass(slots=True)
class Size:
    """`#S`."""

    label: Label


@dataclass(slots=True)
class Member:
    """`@(S, i)`."""

    label: Label
    index: Expression


Expression = int | Word | Signed | Chain | Quoted | Size | Member


# Labels


@dataclass(slots=True)
class Single:
    value: Expression


@dataclass(slots=True)
class Interval:
    low: Expression
    high: Expression


@dataclass(slots=True)
class Declared:
    """A set or a range, by name."""

    name: Word
    is_set: bool


@dataclass(slots=True)
class Braces:
    labels: list[Label]


@dataclass(slots=True)
class Difference:
    left: Domain
    right: Domain


Domain = str | Single | Interval | Declared | Braces | Difference


class Part(NamedTuple):
    domain: Domain
    variable: str | None = None


@dataclass(slots=True)
class Label:
    """Stands for each way to pick one value from every part, joined by dots."""

    parts: list[Part]
    place: Word


@dataclass(slots=True)
class Renaming:
    new: Label
    old: Label


@dataclass(slots=True)
class Renamings:
    ranges: Label
    body: list[Renaming | Renamings]


class Selection(NamedTuple):
    """Hiding, an interface or a priority: the operator, and the prefixes that it takes."""

    operator: str
    prefixes: Label


# Processes


@dataclass(slots=True)
class Call:
    name: Word
    arguments: list[Expression]


@dataclass(slots=True)
class Reference:
    """A local process, after the sequential processes that run first."""

    before: list[Call]
    name: Word
    indices: list[Expression]


@dataclass(slots=True)
class Branch:
    guard: Expression | None
    labels: list[Label]
    then: Behaviour


@dataclass(slots=True)
class Choice:
    branches: list[Branch]


@dataclass(slots=True)
class Conditional:
    condition: Expression
    then: Behaviour
    otherwise: Behaviour | None
    place: Word


Behaviour = Reference | Choice | Conditional


class Local(NamedTuple):
    name: Word
    indices: Label | None
    behaviour: Behaviour


@dataclass(slots=True)
class Group:
    """`sharers::labels:members/relabels`."""

    sharers: Label | None
    labels: Label | None
    members: Call | list[Body]
    relabels: list[Renaming | Renamings] | None
    place: Word


@dataclass(slots=True)
class Replication:
    ranges: Label
    body: Body


@dataclass(slots=True)
class ConditionalBody:
    condition: Expression
    then: Body
    otherwise: Body | None
    place: Word


Body = Group | Replication | ConditionalBody


# Formulas


@dataclass(slots=True)
class Applied:
    operator: Word
    operand: Temporal


@dataclass(slots=True)
class Connected:
    operator: Word
    operands: list[Temporal]


@dataclass(slots=True)
class Quantified:
    quantifier: Word
    ranges: Label
    operand: Temporal


@dataclass(slots=True)
class Rigid:
    value: Expression
    place: Word


@dataclass(slots=True)
class IndexedFluent:
    name: Word
    indices: Label


Temporal = Applied | Connected | Quantified | Rigid | IndexedFluent | Call | Label


# Declarations


@dataclass(slots=True)
class Declaration:
    name: Word


@dataclass(slots=True)
class Constant(Declaration):
    value: Expression


@dataclass(slots=True)
class Range(Declaration):
    interval: Interval


@dataclass(slots=True)
class Set(Declaration):
    members: Label


@dataclass(slots=True)
class Parameterised(Declaration):
    parameters: list[tuple[Word, Expression]]


@dataclass(slots=True)
class Process(Parameterised):
    modifiers: frozenset[str]
    locals: list[Local]
    extension: Label | None
    relabels: list[Renaming | Renamings] | None
    hiding: Selection | None


@dataclass(slots=True)
class Composite(Parameterised):
    modifiers: frozenset[str]
    body: Body
    priority: Selection | None
    hiding: Selection | None


@dataclass(slots=True)
class Imported(Declaration):
    """A process from another file, which Riata refuses where it is used."""


@dataclass(slots=True)
class Progress(Declaration):
    ranges: Label | None
    condition: Label | None
    actions: Label


@dataclass(slots=True)
class Fluent(Declaration):
    ranges: Label | None
    initiating: Label
    terminating: Label
    initially: Expression | None


@dataclass(slots=True)
class Assertion(Parameterised):
    formula: Temporal
    text: str


@dataclass(slots=True)
class Monitor(Parameterised):
    """A process that a formula defines."""

    keyword: str
    """`constraint` or `ltl_property`."""
    formula: Temporal
    text: str
    extension: Label | None
