"""Formulas that are given for a model: SMV's grammar, with W, R, M and counted operators besides.

Each addition stands where SMV allows nothing of the kind, so it changes the meaning of no other text.
"""

from __future__ import annotations

import re
from collections.abc import Set

from riata.frontends.smv.expression_parser import ExpressionParser
from riata.frontends.smv.formulas import OPS
from riata.frontends.smv.lexer import END, Tokens
from riata.frontends.smv.syntax import LTL_INFIXES, Node, Source
from riata.logic.counts import COUNT, read_count, require_fit

IN_OTHER_WORDS = {"W": "b V (a | b)", "R": "a V b", "M": "b U (a & b)"}
_OPERAND_ENDS = frozenset(
    ["name", "number", "wordconst", "fraction", "ratio", "TRUE", "FALSE", "self", "esac"]
)
_OPERAND_ENDS |= {")", "]", "}"}
_COUNT = re.compile(COUNT, re.ASCII)


def parse_formula(source: Source, taken: Set[str]) -> tuple[Node, Node | None]:
    """A whole text as one expression, and the instance after any `IN`.

    `taken` has those of W, R and M that the model uses as names.
    """
    tokens = _Tokens(source, taken)
    parser = _Parser(tokens)
    formula, context = parser.parse(), parser.reference() if tokens.accept("IN") else None
    tokens.accept(";")
    if tokens.kind != END:
        raise tokens.unexpected("an operator")
    return formula, context


class _Tokens(Tokens):
    def __init__(self, source: Source, taken: Set[str]) -> None:
        super().__init__(source)
        self._taken, free = taken, IN_OTHER_WORDS.keys() - taken
        for place, (_, word, start) in enumerate(self._tokens):
            if word in free and self._tokens[place - 1][0] in _OPERAND_ENDS:
                self._tokens[place] = word, word, start

    def _advice(self, wanted: str) -> str:
        if (word := self.word) in self._taken:
            return f"; {word} is a name in this model, so write a {word} b as {IN_OTHER_WORDS[word]}"
        return "" if word in IN_OTHER_WORDS else super()._advice(wanted)


class _Parser(ExpressionParser):
    quantified_infixes = LTL_INFIXES - {"S", "T"} | IN_OTHER_WORDS.keys()

    def _steps(self, op: str) -> tuple[int, int | None] | None:
        tokens, text = self.tokens, self.tokens.source.text
        if not (found := _COUNT.match(text, tokens.start)):
            return super()._steps(op)
        count = read_count(found[0], text, tokens.start)
        require_fit(OPS[op[-1]], count, op if op[-1] == "X" else op[-1], text)
        while tokens.start < found.end() and tokens.kind != END:
            if tokens.start + len(tokens.word) > found.end():
                raise tokens.error("put a space between the count and the operand")
            tokens.take()
        return count.low, count.high
