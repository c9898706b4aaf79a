"""PSL (Accellera 2003) read as LTL or CTL, with the precedence that NuSMV gives it, which is not SMV's.

Every path is infinite, so the strong and weak forms of `next` are the same.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain

from riata.frontends.smv import limits
from riata.frontends.smv.expression_parser import ExpressionParser
from riata.frontends.smv.lexer import END, text_of
from riata.frontends.smv.psl_lexer import PslTokens
from riata.frontends.smv.recursion import Call
from riata.frontends.smv.syntax import Node

_LEVELS = ["always never G", "-> <->", "next next! eventually!", "before before! before_ before!_"]
_LEVELS += ["until until! until_ until!_", "X X! F AX AF AG EX EF EG", "in union", "?", "||", "&&", "|"]
_LEVELS += ["xor xnor ^", "&", "= == !=", "< <= > >=", "in{", "<< >>", "+ -", "* / mod ::"]
"""`in` before a set in braces, which NuSMV rejects here, binds as it does in SMV."""
_POWER = {sign: power for power, level in enumerate(_LEVELS, 1) for sign in level.split()}
_PREFIXES = {"always": "G", "never": "G", "eventually!": "F"} | dict.fromkeys(["next", "next!", "X!"], "X")
_PREFIXES |= {op: op for op in ("G", "X", "F", "AX", "AF", "AG", "EX", "EF", "EG")}
_INFIXES = {sign: power for sign, power in _POWER.items() if sign not in _PREFIXES}
_SPELLINGS = {"||": "|", "&&": "&", "^": "xor", "==": "=", "until": "W", "until!": "U"}
_SPELLINGS |= {"until_": "V", "until!_": "M", "before": "V", "before!": "M", "before_": "W", "before!_": "U"}
"""The operands are swapped where the word has a `_`, and `before` negates its second."""


class PslParser(ExpressionParser):
    def __init__(self, tokens: PslTokens, integer: Callable[[Node], int]) -> None:
        """`integer` evaluates a constant expression, so a count may be a DEFINE or a parameter."""
        super().__init__(tokens)
        self._integer = integer
        self._values: dict[str, Node] = {}
        """Of the variables of the enclosing `forall`s."""
        self._bound: set[str] = set()
        """The variables of all so far. Outside its `forall`, one is not taken for a name of the model."""
        self._length = 0
        """Of what `forall` and `next_event` have written out."""

    def whole(self) -> Node:
        node = self.parse()
        if self.tokens.kind in ("U", "W"):
            raise self.tokens.error(f"in PSL {self.tokens.kind} stands in brackets: [a {self.tokens.kind} b]")
        if self.tokens.kind != END:
            raise self.tokens.unexpected("an operator")
        return node

    def _expression(self, power: int, until: bool = True) -> Call[Node]:
        tokens, start = self.tokens, self.tokens.start
        left = yield self._primary()
        while (own := _INFIXES.get("in{" if self._at_set() else tokens.kind, -1)) >= power:
            at, word, middle = tokens.start, tokens.take(), []
            if word == "?":
                middle.append((yield self._expression(0)))
                tokens.expect(":")
            right = yield self._expression(own + (word != "?"))
            if word.startswith("before"):
                right = tokens.node("not", start, right, at=at)
            operands = (right, left) if word.endswith("_") else (left, *middle, right)
            left = tokens.node(_SPELLINGS.get(word, word), start, *operands, at=at)
        return left

    def _at_set(self) -> bool:
        return self.tokens.kind == "in" and self.tokens.peek() == "{"

    def _primary(self) -> Call[Node]:
        tokens, start, kind = self.tokens, self.tokens.start, self.tokens.kind
        if kind in _PREFIXES:
            return (yield self._prefix())
        if kind in ("next_a", "next_a!", "next_e", "next_e!"):
            tokens.take()
            bounds = yield self._counts(is_range=True)
            return tokens.node("G" if "_a" in kind else "F", start, (yield self._bracketed()), value=bounds)
        if kind.startswith("next_event"):
            return (yield self._next_event())
        if kind in ("forall", "forany"):
            return (yield self._replicated())
        if kind in ("!", "-", "+"):
            tokens.take()
            operand = yield self._primary()
            return operand if kind == "+" else tokens.node("!" if kind == "!" else "neg", start, operand)
        if tokens.accept("["):
            left, at = (yield self._expression(0)), tokens.start
            op, right = (
                tokens.take() if tokens.kind == "W" else tokens.expect("U"),
                (yield self._expression(0)),
            )
            tokens.expect("]")
            return tokens.node(op, start, left, right, at=at)
        if tokens.word == "select" and tokens.peek() == "(":
            _, _, operands = tokens.take(), tokens.take(), (yield self._list(")"))
            if len(operands) != 3:
                raise tokens.node("[:]", start).error("select takes 3 arguments")
            return tokens.node("[:]", start, *operands)
        if kind == "name" and tokens.word in self._bound:
            if tokens.word not in self._values:
                raise tokens.error(f"the scope of {tokens.word} has ended; put brackets round all of it")
            value = self._values[tokens.take()]
            base = tokens.node(value.op, start, *value.args, value=value.value)
        else:
            base = (yield self._bracketed()) if kind == "(" else self._leaf() or (yield self._operand())
        return (yield self._selections(base, start))

    def _bracketed(self) -> Call[Node]:
        start, _, inner = self.tokens.start, self.tokens.expect("("), (yield self._expression(0))
        self.tokens.expect(")")
        inner.start, inner.end = start, self.tokens.previous_end
        return inner

    def _prefix(self) -> Call[Node]:
        tokens, start = self.tokens, self.tokens.start
        if _PREFIXES[word := tokens.take()] == "X" and self._at_count():
            bounds = yield self._counts(is_range=False)
            return tokens.node("X", start, (yield self._bracketed()), value=bounds)
        operand = yield self._expression(_POWER[word] + 1)
        operand = tokens.node("not", start, operand) if word == "never" else operand
        return tokens.node(_PREFIXES[word], start, operand)

    def _at_count(self) -> bool:
        """Tells `next [2] (a)` from `next [a U b]`."""
        distance, depth = 0, int(self.tokens.kind == "[")
        while depth:
            kind = self.tokens.peek(distance := distance + 1)
            if kind in ("U", "W", END) or kind in _PREFIXES:
                return False
            depth += (kind == "[") - (kind == "]")
        return distance > 0

    def _counts(self, is_range: bool) -> Call[tuple[int, int | None]]:
        tokens, start, _ = self.tokens, self.tokens.start, self.tokens.expect("[")
        low = high = self._integer((yield self._expression(0)))
        is_endless = is_range and tokens.expect(":") and tokens.word == "inf" and tokens.take()
        if is_range and not is_endless:
            high = self._integer((yield self._expression(0)))
        tokens.expect("]")
        self._bounds(low, high, start)
        return low, None if is_endless else high

    def _next_event(self) -> Call[Node]:
        """`next_event(b)(f)` is `!b W (b & f)`, or with U if it is strong. A count repeats that."""
        tokens, start, word = self.tokens, self.tokens.start, self.tokens.take()
        event, at, low, high = (yield self._bracketed()), tokens.start, 1, 1
        if (is_range := word.rstrip("!") != "next_event") or tokens.kind == "[":
            low, high = yield self._counts(is_range)
        if not low or high is None:
            raise tokens.node(word, at).error(f"{word} counts from 1 up to a number")
        self._length += 6 * high
        self._require_room(0, tokens.node(word, at))
        operand = made = yield self._bracketed()

        def node(op: str, *operands: Node) -> Node:
            return tokens.node(op, start, *operands)

        for count in range(high, 0, -1):
            if count < high:
                made = node("X", made)
                made = node("and" if "_a" in word else "or", operand, made) if count >= low else made
            made = node("U" if "!" in word else "W", node("not", event), node("and", event, made))
        return made

    def _replicated(self) -> Call[Node]:
        """The property is read once for each value."""
        tokens, start, word, name = self.tokens, self.tokens.start, self.tokens.take(), self.name()
        if name.value in self._values:
            raise name.error(f"an enclosing forall or forany already has the variable {name.value}")
        _, parts, _ = tokens.expect("in"), (yield self._value_set()), tokens.expect(":")
        self._bound.add(name.value)
        source, first, copies = tokens.source, tokens.position, list[Node]()
        count = sum(part.stop - part.start if isinstance(part, range) else 1 for part in parts)
        for value in chain.from_iterable(parts):
            is_number = isinstance(value, int)
            self._values[name.value] = tokens.node("number", start, value=value) if is_number else value
            text = str(value) if is_number else value.op if value.op in ("TRUE", "FALSE") else text_of(value)
            tokens.source = source._replace(values=(*source.values, (name.value, text)))
            tokens.seek(first)
            before = self._length
            copies.append((yield self._expression(_POWER["?"])))
            self._length += tokens.position - first
            self._require_room((count - len(copies)) * (self._length - before), name)
        del self._values[name.value]
        tokens.source = source
        return reduce(lambda *pair: tokens.node("&" if word == "forall" else "|", start, *pair), copies)

    def _require_room(self, to_come: int, place: Node) -> None:
        if self._length + to_come > limits.PSL_LENGTH:
            raise place.error(limits.PSL_TOO_LONG)

    def _value_set(self) -> Call[list[Sequence[Node] | range]]:
        tokens, start = self.tokens, self.tokens.start
        if tokens.accept("boolean"):
            return [[tokens.node(truth, start)] for truth in ("FALSE", "TRUE")]
        tokens.expect("{")
        parts: list[Sequence[Node] | range] = []
        while not parts or tokens.accept(","):
            first = yield self._expression(0)
            if tokens.accept(":"):
                low, high = self._integer(first), self._integer((yield self._expression(0)))
                if low > high:
                    raise first.error(f"the range {low}:{high} is empty")
                parts.append(range(low, high + 1))
            else:
                parts.append([first])
        tokens.expect("}")
        return parts
