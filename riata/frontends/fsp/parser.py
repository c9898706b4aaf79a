"""From FSP text to a syntax tree, or to a message that points at the fault.

Whether `S` in `(a -> S ...` is a set or a process depends on the declarations above it, and `X`, `U` and
`W` are operators only in a formula. So tokens are fed to the parser one by one, each under the kind that
it has where it stands.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.exceptions import VisitError
from lark.parsers.lalr_interactive_parser import InteractiveParser

from riata.errors import InputError
from riata.frontends.fsp import limits
from riata.frontends.fsp.complaints import END, describe_character, describe_token
from riata.frontends.fsp.syntax import Source
from riata.frontends.fsp.tree_builder import TreeBuilder
from riata.limits import require_at_most
from riata.runtime.deadline import clock

_TEMPORAL_LETTERS = {"X": "NEXT", "U": "UNTIL", "W": "WEAK_UNTIL"}
_UNRESERVED = ("ACTIONS", "CONTROLS", "TARGET", "LTL_PROPERTY")
"""Keywords that may also name actions."""
_STACKS_KEPT = 2**12
_accepted: dict[tuple[int, ...], set[str]] = {}
"""The kinds of token that the parser takes next, by its stack."""
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


@functools.cache
def _grammar() -> Lark:
    with clock.paused():
        starts = ["specification", "formula", "call"]
        options: dict[str, Any] = {"parser": "lalr", "lexer": "basic", "propagate_positions": True}
        return Lark.open("fsp.lark", rel_to=__file__, start=starts, **options)


def parse(source: Source, start: str, sets: Iterable[str] = (), ranges: Iterable[str] = ()) -> Any:
    """Parse from one of the grammar's start rules, given the sets and ranges declared elsewhere."""
    require_at_most(len(source.text), limits.CHARACTERS, "characters", source.name)
    tokens = _tokens(source)
    parser, depth = _grammar().parse_interactive(start=start), 0
    context = _Context(parser, sets, ranges)
    for number, (token, following) in enumerate(pairwise([*tokens, tokens[-1]])):
        token.type = context.kind(token, following)
        depth += _NESTING.get(token.value, 0)
        if depth > limits.NESTING:
            raise _error(f"brackets are nested more than {limits.NESTING} deep", source, token)
        try:
            tree = parser.feed_token(token)
        except UnexpectedToken:
            culprit, message = describe_token(tokens, number, parser.accepts(), _spellings(), start)
            raise _error(message, source, culprit) from None
    try:
        return TreeBuilder(source).transform(tree)
    except VisitError as error:
        raise error.orig_exc from None


class _Context:
    """Tells the kind of each token from the declarations so far, and from what the parser can take next."""

    def __init__(self, parser: InteractiveParser, sets: Iterable[str], ranges: Iterable[str]) -> None:
        self._parser = parser
        self._declared = {"SET": set(sets), "RANGE": set(ranges)}

    def kind(self, token: Token, following: Token) -> str:
        if token.type in self._declared:
            self._declared[token.type].add(following.value)
        if token.type in _UNRESERVED and not self._takes(token.type):
            return "LOWER"
        if token.type != "UPPER":
            return token.type
        if token.value in _TEMPORAL_LETTERS and self._takes(_TEMPORAL_LETTERS[token.value]):
            return _TEMPORAL_LETTERS[token.value]
        # Where a formula starts, a fluent or an assert goes before a set of the same name.
        if token.value in self._declared["SET"] and self._takes("SET_NAME") and not self._takes("NEXT"):
            return "SET_NAME"
        if token.value in self._declared["RANGE"] and following.value == "]" and self._takes("RANGE_NAME"):
            return "RANGE_NAME"
        return "UPPER"

    def _takes(self, kind: str) -> bool:
        """`choices` is quick, but pools the contexts that share a state; `accepts` is slow and exact."""
        if kind not in self._parser.choices():
            return False
        stack = tuple(self._parser.parser_state.state_stack)
        if (accepted := _accepted.get(stack)) is None:
            if len(_accepted) > _STACKS_KEPT:
                _accepted.clear()
            accepted = _accepted[stack] = self._parser.accepts()
        return kind in accepted


def has_open_comment(text: str) -> bool:
    """Whether a `/*` comment runs to the end of the text."""
    if text.rfind("/*") <= text.rfind("*/") - 2 or "/*" not in text:
        return False
    *_, last = _grammar().lex(text, dont_ignore=True)
    return last.startswith("/*") and not last[2:].endswith("*/")


def _tokens(source: Source) -> list[Token]:
    try:
        tokens = list(_grammar().parse_interactive(source.text, "formula").lexer_thread.lex(None))
    except UnexpectedCharacters as stray:
        message = describe_character(stray.char)
        raise InputError.at(message, source.text, stray.pos_in_stream or 0, source.name) from None
    return [*tokens, Token(END, "", tokens[-1].end_pos if tokens else 0)]


def _spellings() -> dict[str, str]:
    return {found.name: found.pattern.value for found in _grammar().terminals if found.pattern.type == "str"}


def _error(message: str, source: Source, token: Token) -> InputError:
    return InputError.at(message, source.text, token.start_pos or 0, source.name)
