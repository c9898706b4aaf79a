"""From the parser's tree to the syntax tree. Each method is named after a rule of `fsp.lark`."""

from __future__ import annotations

import re
from typing import Any

from lark import Token, v_args
from lark.tree import Meta
from lark.visitors import Transformer_NonRecursive

from riata.frontends.fsp import syntax
from riata.frontends.fsp.syntax import Label, Part, Source, Word

_LARGEST_INTEGER = 2**31 - 1
_LONGEST_NUMBER = 20
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)

_inline = v_args(inline=True)
_placed = v_args(inline=True, meta=True)


def _node(kind: Any) -> Any:
    """The method for a rule whose children are the fields of `kind`."""
    return lambda _, children: kind(*children)


def _placed_node(kind: Any) -> Any:
    """Likewise, where the last field is the rule's place."""
    return _placed(lambda builder, meta, *children: kind(*children, builder.place(meta)))


def _list_node(kind: Any) -> Any:
    """The method for a rule whose children make one list."""
    return lambda _, children: kind(children)


class TreeBuilder(Transformer_NonRecursive):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source

    def __default_token__(self, token: Token) -> Word:
        return Word(token.value, token.start_pos or 0, self._source)

    def place(self, meta: Meta) -> Word:
        return Word("", meta.start_pos, self._source)

    parameters = locals = indices = parallel = relabels = _list_node(list)
    parameter = _list_node(tuple)
    choice = _list_node(syntax.Choice)
    braces = _list_node(syntax.Braces)
    constant = _node(syntax.Constant)
    set = _node(syntax.Set)
    local = _node(syntax.Local)
    conditional = _placed_node(syntax.Conditional)
    conditional_body = _placed_node(syntax.ConditionalBody)
    replication = _node(syntax.Replication)
    group = _placed_node(syntax.Group)
    renaming = _node(syntax.Renaming)
    renamings = _node(syntax.Renamings)
    difference = _node(syntax.Difference)
    rigid = _placed_node(syntax.Rigid)
    single = _node(syntax.Single)
    interval = _node(syntax.Interval)
    signed = _node(syntax.Signed)
    quoted = _node(syntax.Quoted)
    size = _node(syntax.Size)
    member = _node(syntax.Member)
    progress = _node(syntax.Progress)
    fluent = _node(syntax.Fluent)
    applied = _node(syntax.Applied)
    quantified = _node(syntax.Quantified)
    indexed_fluent = _node(syntax.IndexedFluent)
    name = _node(lambda word: word)
    word = _node(lambda word: word.text)
    named_set = _node(lambda name: syntax.Declared(name, is_set=True))
    named_range = _node(lambda name: syntax.Declared(name, is_set=False))
    binding = _node(lambda variable, domain: Part(domain, variable.text))
    range = _node(lambda name, low, high: syntax.Range(name, syntax.Interval(low, high)))
    call = _node(lambda name, *arguments: syntax.Call(name, list(arguments)))
    imported = _node(lambda name, _: syntax.Imported(name))
    priority = hiding = _node(lambda operator, prefixes: syntax.Selection(operator.text, prefixes))
    modifiers = _node(lambda *words: frozenset(word.text for word in words))
    ignored = _node(lambda *_: None)
    specification = _node(lambda *declarations: [found for found in declarations if found])
    branch = _node(lambda guard, *rest: syntax.Branch(guard, list(rest[:-1]), rest[-1]))
    reference = _node(lambda *parts: syntax.Reference(list(parts[:-2]), *parts[-2:]))
    assertion = _node(lambda name, parameters, written, *_: syntax.Assertion(name, parameters, *written))

    def monitor(self, children: list[Any]) -> syntax.Monitor:
        keyword, name, parameters, (formula, text), extension = children
        return syntax.Monitor(name, parameters, keyword.text, formula, text, extension)

    def process(self, children: list[Any]) -> syntax.Process:
        modifiers, name, parameters, behaviour, others, *operators = children
        first = syntax.Local(name, None, behaviour)
        return syntax.Process(name, parameters, modifiers, [first, *others], *operators)

    def composite(self, children: list[Any]) -> syntax.Composite:
        modifiers, name, parameters, *rest = children
        return syntax.Composite(name, parameters, modifiers, *rest)

    @_placed
    def label(self, meta: Meta, *parts: Any) -> Label:
        return Label([part if isinstance(part, Part) else Part(part) for part in parts], self.place(meta))

    @_inline
    def number(self, digits: Word) -> int:
        base = 16 if digits.text[:2].lower() == "0x" else 8 if digits.text.startswith("0") else 10
        if base == 8 and digits.text.strip("01234567"):
            raise digits.error("a number that starts with 0 is octal, so it has no 8 or 9")
        if len(digits.text) > _LONGEST_NUMBER or int(digits.text, base) > _LARGEST_INTEGER:
            raise digits.error(f"this number is larger than {_LARGEST_INTEGER:,}")
        return int(digits.text, base)

    def expression(self, children: list[Any]) -> syntax.Chain:
        return syntax.Chain(children[0], list(zip(children[1::2], children[2::2], strict=True)))

    conjunction = bit_or = bit_xor = bit_and = equality = comparison = shift = sum = product = expression

    def formula(self, children: list[Any]) -> syntax.Connected:
        return syntax.Connected(children[1], children[::2])

    binary_formula = and_formula = formula

    @_placed
    def written_formula(self, meta: Meta, formula: syntax.Temporal) -> tuple[syntax.Temporal, str]:
        text = _COMMENT.sub(" ", self._source.text[meta.start_pos : meta.end_pos])
        return formula, " ".join(text.split())
