"""From expressions to terms: names are resolved, parameters passed by name, and arrays taken apart."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar, cast

from riata.errors import InputError
from riata.frontends.smv import limits
from riata.frontends.smv.hierarchy import Hierarchy, Instance
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.recursion import Call, run
from riata.frontends.smv.syntax import CONNECTIVES, TEMPORAL_OPERATORS, Node
from riata.frontends.smv.typing_rules import NUSMV_WORD_BITS, SHOWN, TypedTerms, WideNumber
from riata.models.notices import nearest
from riata.system import types
from riata.system.terms import FALSE, INPUT, TRUE
from riata.system.transition_system import System

_REFERENCES = frozenset(["name", "self", ".", "[]"])
T = TypeVar("T")


class ArrayValue(NamedTuple):
    low: int
    elements: tuple[Value, ...]
    depth: int
    size: int


Value = int | ArrayValue


class Elaborator:
    def __init__(self, hierarchy: Hierarchy, system: System) -> None:
        self.hierarchy, self.terms, self.system = hierarchy, system.terms, system
        self.rules = TypedTerms(system.terms)
        self.values: dict[str, Value] = {}
        """Variables, their arrays and `running`, by full name."""
        self.has_widened = False
        """Whether any expression so far needed true integers."""
        self._caches: dict[tuple[bool, bool], dict[tuple[Node | str, Instance, bool], Value]] = {}
        """For each way of reading integers, since one DEFINE may be read in several."""
        self._known = self._caches.setdefault((True, False), {})
        """By node, but a plain name by its text: most of a large file is the same few names."""
        self._open: set[tuple[str, str]] = set()

    def set_wrapping(self, wraps: bool, skips_wide_words: bool = False) -> None:
        self.rules.wraps, self.rules.skips_wide_words = wraps, skips_wide_words
        self._known = self._caches.setdefault((wraps, skips_wide_words), {})

    def value(self, node: Node, scope: Instance, where: str = "here") -> Value:
        """`where` names the place for the error if a temporal operator stands in it."""
        known = self._known.get((node.value if node.op == "name" else node, scope, False))
        return self._run(lambda: self._value(node, scope, False, where)) if known is None else known

    def term(self, node: Node, scope: Instance) -> int:
        return _scalar(self.value(node, scope), node)

    def integer(self, node: Node, scope: Instance) -> int:
        return self.rules.integer(self.term(node, scope), node)

    def path(self, node: Node, scope: Instance) -> str | None:
        """The full name that a reference stands for, declared or not; None for any other expression."""
        return self._run(lambda: self._path(node, scope))

    def array(self, low: int, elements: Sequence[Value], node: Node) -> ArrayValue:
        depth = 1 + max(element.depth if isinstance(element, ArrayValue) else 0 for element in elements)
        self.require_shallow(depth, node)
        size = sum(element.size if isinstance(element, ArrayValue) else 1 for element in elements)
        if size > limits.VARIABLES:
            raise node.error(f"an array has at most {limits.VARIABLES:,} elements")
        return ArrayValue(low, tuple(elements), depth, size)

    @staticmethod
    def require_shallow(depth: int, node: Node) -> None:
        if depth > limits.ARRAY_DEPTH:
            raise node.error(f"arrays nest at most {limits.ARRAY_DEPTH} deep")

    def elementwise(self, values: Sequence[Value], combine: Callable[[list[int]], int], node: Node) -> Value:
        """Combine scalars, or the corresponding elements of arrays of one shape."""
        if not (arrays := [value for value in values if isinstance(value, ArrayValue)]):
            return combine([_scalar(value, node) for value in values])
        if len(arrays) < len(values) or len({(array.low, len(array.elements)) for array in arrays}) > 1:
            raise node.error("an array goes only with an array of the same bounds")
        columns = zip(*(array.elements for array in arrays), strict=True)
        return self.array(
            arrays[0].low, [self.elementwise(column, combine, node) for column in columns], node
        )

    def _run(self, start: Callable[[], Call[T]]) -> T:
        """Nothing wraps in an expression with a wide number, so meeting one starts the work again."""
        with suppress(WideNumber):
            return run(start())
        # NuSMV takes `toint` of a wide word behind a guard that is never true, and wraps all around it.
        # A guard that is only so because it wraps does not count.
        with suppress(WideNumber, InputError):
            wrapped = self._run_as(start, True, skips_wide_words=True)
            if isinstance(wrapped, int | ArrayValue):
                from riata.frontends.smv.validation import require_defined  # which imports this module

                exact = cast(Value, self._run_as(start, False, skips_wide_words=True))
                require_defined(self, [*scalars(wrapped), *scalars(exact)])
                return wrapped
        self.has_widened = True
        return self._run_as(start, False)

    def _run_as(self, start: Callable[[], Call[T]], wraps: bool, skips_wide_words: bool = False) -> T:
        self._open.clear()
        self.set_wrapping(wraps, skips_wide_words)
        try:
            return run(start())
        finally:
            self.set_wrapping(True)

    def _value(self, node: Node, scope: Instance, shifted: bool, where: str) -> Call[Value]:
        """`shifted` is true inside `next`."""
        key = (node.value if node.op == "name" else node, scope, shifted)
        if (value := self._known.get(key)) is not None:
            return value
        if node.op in _REFERENCES:
            value = yield self._reference(node, scope, shifted)
        elif not node.args:
            value = TRUE if node.op == "TRUE" else FALSE if node.op == "FALSE" else self.rules.literal(node)
        elif node.op == "next":
            if shifted:
                raise node.error("next cannot stand inside next")
            value = yield self._value(node.args[0], scope, True, "inside next")
        elif node.op in TEMPORAL_OPERATORS:
            raise node.error(f"a temporal operator cannot stand {where}")
        else:
            operands, where = [], where if node.op in CONNECTIVES else f"inside {SHOWN.get(node.op, node.op)}"
            for operand in node.args:
                known = self._known.get((operand.value, scope, shifted)) if operand.op == "name" else None
                operands.append(
                    (yield self._value(operand, scope, shifted, where)) if known is None else known
                )
            value = self._apply(node, operands)
        self._known[key] = value
        return value

    def _apply(self, node: Node, operands: list[Value]) -> Value:
        op = node.op
        if op in ("case", "?"):
            parts = operands if op == "case" else [operands[0], operands[1], TRUE, operands[2]]
            return self._case([_scalar(guard, node) for guard in parts[::2]], parts[1::2], node)
        if op == "array":
            return self.array(0, operands, node)
        if op in ("READ", "WRITE", "CONSTARRAY", "typeof"):
            return self._on_array(node, operands)
        if op in ("=", "!=") and isinstance(operands[0], ArrayValue):
            equal = self.elementwise(operands, lambda pair: self.rules.apply("=", pair, node), node)
            same = self.terms.join("&", scalars(equal))
            return same if op == "=" else self.terms.negation(same)
        args = [_scalar(operand, place) for operand, place in zip(operands, node.args, strict=True)]
        return self.rules.apply(op, args, node)

    def _case(self, guards: list[int], arms: Sequence[Value], node: Node) -> Value:
        def choose(results: list[int]) -> int:
            return self.rules.apply(
                "case", [t for arm in zip(guards, results, strict=True) for t in arm], node
            )

        return self.elementwise(arms, choose, node)

    def _on_array(self, node: Node, operands: list[Value]) -> Value:
        array = operands[0]
        if not isinstance(array, ArrayValue):
            raise node.error(f"{node.op} takes an array")
        if node.op == "typeof":
            return array
        if node.op == "CONSTARRAY":
            return self.array(array.low, [operands[1]] * len(array.elements), node)
        index = self._index(_scalar(operands[1], node), node)
        if node.op == "READ":
            return self._select(array, index, node)
        hits = [
            self.terms.add("=", [index, self.terms.constant(array.low + k)])
            for k in range(len(array.elements))
        ]
        pairs = zip(hits, array.elements, strict=True)
        return self.array(
            array.low, [self._case([hit, TRUE], [operands[2], old], node) for hit, old in pairs], node
        )

    def _index(self, index: int, node: Node) -> int:
        type = self.terms[index].type
        if type.kind not in ("integer", "word") or type.is_set:
            raise node.error(f"an index is an integer or a word, not {type}")
        return self.rules.as_integer(index)

    def _subscript(self, array: ArrayValue, index: int, node: Node) -> Value:
        """NuSMV reads a negative word as unsigned here. Where that is out of bounds, the sign counts."""
        type, number = self.terms[index].type, self._index(index, node)
        if self.rules.wraps and type.signed and type.width < NUSMV_WORD_BITS:
            span, known = 1 << type.width, self.rules.known_integer(number)
            elements = dict(enumerate(array.elements, array.low))
            if known is not None and known % span in elements:
                return elements[known % span]
            moved = (elements.get(k + span, own) if type.low <= k < 0 else own for k, own in elements.items())
            array = array._replace(elements=tuple(moved))
        return self._select(array, number, node)

    def _select(self, array: ArrayValue, index: int, node: Node) -> Value:
        high, type = array.low + len(array.elements) - 1, self.terms[index].type
        if (known := self.rules.known_integer(index)) is not None:
            if array.low <= known <= high:
                return array.elements[known - array.low]
            if not self.terms[index].uses:  # NuSMV lets no guard excuse a constant in a model
                raise node.error(f"the index {known} is outside {array.low}..{high}")
        fails = type.unbounded or type.low < array.low or type.high > high

        def select(elements: list[int]) -> int:
            if (common := types.common(self.terms[element].type for element in elements)) is None:
                raise node.error("the elements of this array have different types")
            return self.rules.partial(node, "[]", [index, *elements], common, fails, array.low)

        return self.elementwise(array.elements, select, node)

    def _reference(self, node: Node, scope: Instance, shifted: bool) -> Call[Value]:
        hierarchy = self.hierarchy
        if node.op == "name" and node.value in hierarchy.constants:
            if scope.qualify(node.value) in hierarchy.aliases:
                raise node.error(
                    f"{node.value} is ambiguous: it is a parameter and an enumeration's constant"
                )
            return self.terms.constant(node.value)
        name = yield self._path(node, scope)
        if name in self.values:
            return self._shift(self.values[name], node) if shifted else self.values[name]
        if name in hierarchy.aliases:
            alias = hierarchy.aliases[name]
            self._enter("value", name, node)
            value = yield self._value(alias.node, alias.scope, shifted, "in a DEFINE or an argument")
            self._open.remove(("value", name))
            return value
        if name in hierarchy.processes or (hierarchy.processes and name == "main"):
            return self.terms.constant(name)  # a value of _process_selector_
        if name in hierarchy.instances:
            raise node.error(f"{text_of(node)} is a module instance, which has no value")
        if node.op == "." and text_of(node).strip("() ") in hierarchy.constants:
            return self.terms.constant(text_of(node).strip("() "))
        if node.op != "[]" or (name and name.rpartition("[")[0] in hierarchy.prefixes):
            raise node.error(self._undefined(node, name, scope))
        array = yield self._value(node.args[0], scope, shifted, "in an array")
        if not isinstance(array, ArrayValue):
            raise node.error(f"{text_of(node.args[0])} is not an array; a word's bits are w[high:low]")
        index = _scalar((yield self._value(node.args[1], scope, shifted, "in an index")), node)
        return self._subscript(array, index, node)

    def _path(self, node: Node, scope: Instance) -> Call[str | None]:
        if node.op not in _REFERENCES or node.op == "self":
            return scope.path if node.op == "self" else None
        if node.op == "name":
            name = scope.qualify(node.value)
        elif (base := (yield self._path(node.args[0], scope))) is None:
            return None
        elif node.op == ".":
            name = f"{base}.{node.value}" if base else node.value
        else:
            term = _scalar((yield self._value(node.args[1], scope, False, "in an index")), node)
            index = self.rules.known_integer(term)
            if index is None or (index < 0 and self.terms[term].type.signed and self.rules.wraps):
                return None
            name = f"{base}[{index}]"
        if (alias := self.hierarchy.aliases.get(name)) is None or not alias.is_parameter:
            return name
        self._enter("path", name, node)
        actual = yield self._path(alias.node, alias.scope)
        self._open.remove(("path", name))
        is_known = actual == "" or actual in self.hierarchy.declared or actual in self.hierarchy.prefixes
        return actual if is_known else name

    def _enter(self, purpose: str, name: str, node: Node) -> None:
        if (purpose, name) in self._open:
            raise node.error(f"{name} is defined in terms of itself")
        self._open.add((purpose, name))

    def reset(self) -> None:
        """Forget the work that an error in a formula cut short."""
        self._open.clear()

    def _shift(self, value: Value, node: Node) -> Value:
        def shift(terms: list[int]) -> int:
            if self.terms[terms[0]].uses & INPUT:
                raise node.error(f"{text_of(node)} is an input, which has no next value")
            return self.system.read(self.terms[terms[0]].value, shifted=True)

        return self.elementwise([value], shift, node)

    def _undefined(self, node: Node, name: str | None, scope: Instance) -> str:
        written = text_of(node).strip("() ")
        if name in self.hierarchy.declared:
            return f"{written} is a variable, but a constant is needed here"
        if written in ("true", "false", "True", "False"):
            return f"{written} is undefined; write {written.upper()}"
        if written.endswith("running"):
            return f"{written} is undefined: only a process has it, and main if there are processes"
        if "-" in written and written.partition("-")[0] + "-" not in "".join(self.hierarchy.declared):
            return f"{written} is undefined; a - continues a name, so put a space before the operator"
        prefix = scope.qualify("")
        local = [known.removeprefix(prefix) for known in self.hierarchy.declared if known.startswith(prefix)]
        guess = nearest(written, sorted([*local, *self.hierarchy.constants]), 0.7)
        return f"{written} is undefined" + (f"; did you mean {guess}?" if guess else "")


def scalars(value: Value) -> list[int]:
    return [value] if isinstance(value, int) else [t for element in value.elements for t in scalars(element)]


def _scalar(value: Value, node: Node) -> int:
    if isinstance(value, ArrayValue):
        raise node.error("a whole array cannot stand here")
    return value
