"""SMV's modules, sections and types."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from riata.frontends.smv.expression_parser import ARITHMETIC, ExpressionParser
from riata.frontends.smv.lexer import END, SECTIONS, Tokens
from riata.frontends.smv.syntax import LOGICS, SPECIFICATIONS, Item, Module, Node, Source


def parse_modules(source: Source) -> dict[str, Module]:
    parser, modules = _ModuleParser(Tokens(source)), dict[str, Module]()
    while parser.tokens.kind != END:
        module = parser.module()
        if modules.setdefault(module.name.value, module) is not module:
            raise module.name.error(f"the module {module.name.value} is declared twice")
    return modules


class _ModuleParser(ExpressionParser):
    def module(self) -> Module:
        tokens = self.tokens
        tokens.expect("MODULE")
        module = Module(self.name(), self._arguments(self.name))
        while tokens.kind not in ("MODULE", END):
            if tokens.kind not in SECTIONS:
                raise tokens.unexpected("an operator or a section such as VAR or ASSIGN")
            keyword = tokens.take()
            module.items += self._section("DEFINE" if keyword == "MDEFINE" else keyword)
        return module

    def _section(self, keyword: str) -> Iterator[Item]:
        tokens = self.tokens
        if keyword in ("VAR", "IVAR", "FROZENVAR", "DEFINE", "ASSIGN"):
            while tokens.kind not in SECTIONS and tokens.kind != END:
                yield self._assignment() if keyword == "ASSIGN" else self._declaration(keyword)
                tokens.expect(";")
        elif keyword == "CONSTANTS":
            if tokens.kind != ";":
                yield from (Item(keyword, None, name) for name in self._separated(self.reference))
            tokens.expect(";")
        elif keyword == "ISA":
            yield Item(keyword, None, self.name())
        elif keyword == "COMPASSION":
            start = tokens.start
            pair = tokens.node("pair", start, *self._arguments(self.parse))
            if len(pair.args) != 2:
                raise pair.error("COMPASSION takes two conditions, as in COMPASSION (p, q)")
            yield Item(keyword, None, pair)
            tokens.accept(";")
        elif keyword in SPECIFICATIONS:
            yield self._specification(keyword)
        else:
            yield Item(keyword, None, self.parse())
            tokens.accept(";")

    def _declaration(self, keyword: str) -> Item:
        subject = self.reference()
        self.tokens.expect(":=" if keyword == "DEFINE" else ":")
        return Item(keyword, subject, self.definition() if keyword == "DEFINE" else self._type())

    def _assignment(self) -> Item:
        tokens, time = self.tokens, ":="
        if tokens.kind in ("init", "next"):
            time, _, target, _ = tokens.take(), tokens.expect("("), self.reference(), tokens.expect(")")
        else:
            target = self.reference()
        tokens.expect(":=")
        return Item(time, target, self.parse())

    def _specification(self, keyword: str) -> Item:
        tokens, name = self.tokens, None
        if tokens.accept("NAME"):
            name, _ = self.reference(), tokens.expect(":=")
        body = self.parse() if keyword in LOGICS else self._unread()
        context = self.reference() if tokens.accept("IN") else None
        tokens.accept(";")
        return Item(keyword, name, body, context)

    def _unread(self) -> Node:
        """The text of a PSLSPEC or a COMPUTE. It is read later, where a fault costs only that property."""
        tokens, start = self.tokens, self.tokens.start
        if tokens.kind in {*SECTIONS, "IN", ";", END}:
            raise tokens.unexpected("a specification")
        while (tokens.peek() if tokens.kind == ";" else tokens.kind) not in {*SECTIONS, "IN", END}:
            tokens.take()
        return tokens.node("unread", start)

    def _type(self) -> Node:
        """An element type, wrapped in an `array` node for each index type."""
        tokens, indices = self.tokens, []
        while tokens.kind == "array":
            start, _ = tokens.start, tokens.take()
            indices.append((start, self._element_type()))
            tokens.expect("of")
        declared = self._element_type()
        for start, index in reversed(indices):
            declared = tokens.node("array", start, index, declared)
        return declared

    def _element_type(self) -> Node:
        tokens, start = self.tokens, self.tokens.start
        if tokens.accept("boolean"):
            return tokens.node("boolean", start)
        if {"word", "Word"} & {tokens.kind, tokens.peek() if "signed" in tokens.kind else None}:
            signed = "signed" in tokens.kind and tokens.take() == "signed"
            _, _, width, _ = tokens.take(), tokens.expect("["), self.parse(), tokens.expect("]")
            return tokens.node("word", start, width, value=signed)
        if tokens.accept("{"):
            members = self._separated(self._enumeration_value)
            tokens.expect("}")
            return tokens.node("enumeration", start, *members)
        is_process = tokens.accept("process")
        if is_process or (tokens.kind == "name" and tokens.peek() in ("(", ";", "of", "name", *SECTIONS)):
            name, arguments = self.name(), self._arguments(self.parse)
            return tokens.node("process" if is_process else "instance", start, *arguments, value=name.value)
        low, _, high = self.parse(ARITHMETIC), tokens.expect(".."), self.parse(ARITHMETIC)
        return tokens.node("..", start, low, high)

    def _enumeration_value(self) -> Node:
        tokens, start = self.tokens, self.tokens.start
        if tokens.kind in ("TRUE", "FALSE"):
            raise tokens.error("TRUE and FALSE cannot be in an enumeration; the type is called boolean")
        if tokens.kind not in ("number", "-", "+"):
            return self.name()
        number = self.integer()
        return tokens.node("number", start, value=number)

    def _arguments(self, member: Callable[[], Node]) -> list[Node]:
        if not self.tokens.accept("(") or self.tokens.accept(")"):
            return []
        members = self._separated(member)
        self.tokens.expect(")")
        return members

    def _separated(self, member: Callable[[], Node]) -> list[Node]:
        members = [member()]
        while self.tokens.accept(","):
            members.append(member())
        return members
