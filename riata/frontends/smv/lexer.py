"""SMV's tokens. As in NuSMV, `-`, `$` and `#` continue a name, so `x-1` and `a--b` are names."""

from __future__ import annotations

import re

from riata.errors import NOT_UTF8, InputError
from riata.frontends.smv.syntax import CTL_PREFIXES, LOGICS, LTL_INFIXES, LTL_PREFIXES, Node, Source

FUNCTION_ARITIES = (
    dict.fromkeys(["next", "abs", "bool", "toint", "word1", "signed", "unsigned", "sizeof", "floor"], 1)
    | dict.fromkeys(["min", "max", "extend", "resize", "uwconst", "swconst", "READ", "CONSTARRAY"], 2)
    | {"typeof": 1, "WRITE": 3, "count": None}
)
SECTIONS = frozenset(
    [
        *LOGICS,
        *("MODULE", "VAR", "IVAR", "FROZENVAR", "DEFINE", "CONSTANTS", "ASSIGN", "INIT", "TRANS", "INVAR"),
        *("FAIRNESS", "JUSTICE", "COMPASSION", "PSLSPEC", "COMPUTE", "ISA", "MDEFINE"),
    ]
)
UNRESERVED_FUNCTIONS = frozenset(["floor", "typeof", "CONSTARRAY"])
"""nuXmv's own, which a model may also use as names."""
RESERVED = frozenset(
    [
        *(SECTIONS | LTL_PREFIXES | LTL_INFIXES | CTL_PREFIXES),
        *(FUNCTION_ARITIES.keys() - UNRESERVED_FUNCTIONS),
        *("A", "E", "BU", "NAME", "IN", "MIN", "MAX", "TRUE", "FALSE", "process", "array", "of", "boolean"),
        *("word", "Word", "case", "esac", "mod", "init", "union", "in", "xor", "xnor", "self"),
    ]
)
END = "the end"

_COMMENT = r"/--.*?--/|(?:--|\#[ ]\d)[^\n\r]*"
"""Also the line markers that the C preprocessor leaves."""
_TOKEN = rf"""(?:\s|{_COMMENT})*+(?:
      (?P<ratio>[fF]'\d+/\d+)%s
    | (?P<name>[A-Za-z_][\w$\#\\-]*|"[^"\n]*")
    | (?P<wordconst>0[us]?[bBoOdDhH]\d*_\w*)
    | (?P<fraction>\d+\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)
    | (?P<number>\d+)
    | (?P<sign><->|->|:=|::|\.\.|<<|>>|<=|>=|!=|/--|.)
    | \Z)"""
_BLANKS = re.compile(rf"(?:\s|(?<![\w$#-])(?:{_COMMENT}))+", re.DOTALL)


def token_pattern(operators: str = "") -> re.Pattern[str]:
    """`operators` matches further ones, which go before SMV's own names and signs."""
    return re.compile(
        _TOKEN % (operators and f"|(?P<operator>{operators})"), re.VERBOSE | re.ASCII | re.DOTALL
    )


def text_of(node: Node) -> str:
    """The node's text on one line, without comments, and with the values of PSL's variables filled in."""
    text = _BLANKS.sub(" ", node.source.text[node.start : node.end])
    if values := dict(node.source.values):
        return re.sub(r"[\w.][\w$#.-]*", lambda name: values.get(name[0], name[0]), text)
    return text


class Tokens:
    """A cursor. A keyword or sign is its own `kind`; other kinds are those of the pattern above."""

    pattern, reserved = token_pattern(), RESERVED

    def __init__(self, source: Source, start: int = 0, end: int | None = None) -> None:
        self.source = source
        self._tokens: list[tuple[str, str, int]] = []
        reserved, end = self.reserved - source.unreserved, end or len(source.text.rstrip())
        for match in self.pattern.finditer(source.text, start, end):
            if (kind := match.lastgroup) is None:
                break
            word = match[kind]
            self._tokens.append(
                (word if kind in ("sign", "operator") or word in reserved else kind, word, match.start(kind))
            )
            if word == "/--":
                raise InputError.at(
                    "this comment is never closed", source.text, match.start(kind), source.name
                )
        self._tokens.append((END, "", end))
        self.seek(0)
        self.previous_end = start

    def seek(self, position: int) -> None:
        self.position = position
        self.kind, self.word, self.start = self._tokens[position]

    def take(self) -> str:
        word = self.word
        self.previous_end = self.start + len(word)
        self.position += self.kind != END
        self.kind, self.word, self.start = self._tokens[self.position]
        return word

    def peek(self, distance: int = 1) -> str:
        return self._tokens[min(self.position + distance, len(self._tokens) - 1)][0]

    def accept(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self.take()
        return True

    def expect(self, kind: str) -> str:
        if self.kind != kind:
            raise self.unexpected(f"a {kind}" if kind in ("name", "number") else repr(kind))
        return self.take()

    def node(self, op: str, start: int, *args: Node, at: int | None = None, value: object = None) -> Node:
        """A node that runs from `start` to the token last taken."""
        return Node(op, args, self.source, start, self.previous_end, start if at is None else at, value)

    def error(self, message: str) -> InputError:
        return InputError.at(message, self.source.text, self.start, self.source.name)

    def unexpected(self, wanted: str) -> InputError:
        # UTF-16 puts a zero byte beside each ASCII character.
        if self.kind == "\ufffd" or "\0" in (self.kind, self.peek()):
            return self.error(NOT_UTF8)
        found = END if self.kind == END else repr(self.word[:40])
        return self.error(f"expected {wanted}, but found {found}{self._advice(wanted)}")

    def _advice(self, wanted: str) -> str:
        before = self._tokens[self.position - 1][1] if self.position else ""
        if self.kind == "#":
            return "; run the C preprocessor over the file first"
        if not self.word.isascii():
            return "; outside comments SMV is ASCII"
        if self.kind == before and before in ("&", "|", "="):
            return f"; write a single {before}"
        if before == "eventually":
            return "; PSL's operator is eventually!"
        if self.word in ("W", "R"):
            return "; an SMV file has no W or R: release is V, and a W b is b V (a | b)"
        if re.fullmatch("[XFG]{2,}", before):
            return f"; write {' '.join(before)}, with spaces"
        if self.kind in LTL_PREFIXES and before.isidentifier() and "name" not in wanted:
            return f"; {self.kind} is a temporal operator that takes one operand"
        if self.kind in RESERVED - SECTIONS and "name" in wanted:
            return ", which is a reserved word"
        return ""
