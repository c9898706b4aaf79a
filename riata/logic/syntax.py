"""The spellings and precedence of operators, which are Spot's, as tables for the lexer and the printer.

It imports no Numba, since SMV and circuits use it and start sooner without.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from riata.kernels.operators import Op

OPEN, CLOSE, BLANK, QUOTE, STRAY = range(len(Op), len(Op) + 5)
"""Kinds of token besides the operators."""

SPELLINGS: dict[int, list[str]] = {
    Op.FALSE: ["false", "FALSE", "False", "0", "⊥"],
    Op.TRUE: ["true", "TRUE", "True", "1", "⊤"],
    Op.NOT: ["!", "~", "¬"],
    Op.NEXT: ["X", "○", "◯"],
    Op.EVENTUALLY: ["F", "<>", "◇", "◊", "⋄", "♢"],
    Op.ALWAYS: ["G", "[]", "□", "◻", "⬜"],
    Op.ALL_PATHS: ["A", "∀"],
    Op.SOME_PATH: ["E", "∃"],
    Op.AND: ["&", "&&", "/\\", "∧"],
    Op.OR: ["|", "||", "\\/", "∨"],
    Op.XOR: ["xor", "XOR", "^", "⊕"],
    Op.IMPLIES: ["->", "-->", "=>", "→", "⇒", "⟶", "⟹"],
    Op.IFF: ["<->", "<-->", "<=>", "↔", "⇔", "⟷", "⟺"],
    Op.UNTIL: ["U"],
    Op.RELEASE: ["R", "V"],
    Op.WEAK_UNTIL: ["W"],
    Op.STRONG_RELEASE: ["M"],
    OPEN: ["(", "["],
    CLOSE: [")", "]"],
    BLANK: [*" \t\r\n\f\v\u00a0\u2009\u200b\u202f\u3000\ufeff"],
    QUOTE: [*'"“”'],
    STRAY: [*"‘’–—−≤≥≠"],
}
"""The first spelling of each operator is the one that is printed."""
KEYWORDS = frozenset(spelling for spellings in SPELLINGS.values() for spelling in spellings)
PAST_SPELLINGS = {Op.YESTERDAY: "Y", Op.WEAK_YESTERDAY: "Z", Op.ONCE: "O", Op.HISTORICALLY: "H"}
PAST_SPELLINGS |= {Op.SINCE: "S", Op.TRIGGERED: "T"}
"""These are no keywords: each is an atom wherever an atom can stand."""
SOURCE = "formula"
"""What errors call the text."""

_LOOSEST_FIRST = [
    [Op.IMPLIES, Op.IFF],
    [Op.OR],
    [Op.XOR],
    [Op.AND],
    [
        Op.UNTIL,
        Op.RELEASE,
        Op.WEAK_UNTIL,
        Op.STRONG_RELEASE,
        Op.BOUNDED_UNTIL,
        Op.SINCE,
        Op.TRIGGERED,
        Op.BOUNDED_SINCE,
    ],
]
TIGHTEST = len(_LOOSEST_FIRST) + 1
PRECEDENCE = np.array(
    [next((level + 1 for level, ops in enumerate(_LOOSEST_FIRST) if op in ops), TIGHTEST) for op in Op]
)
GROUPS_LEFT = np.array([op in (Op.AND, Op.OR, Op.XOR) for op in Op])


class Fault(IntEnum):
    """What the compiled parser can find wrong."""

    NONE = 0
    BLANK_FORMULA = 1
    STRAY_CHARACTER = 2
    OPEN_QUOTE = 3
    BAD_BOUND = 4
    MISSING_OPERAND = 5
    MISSING_OPERATOR = 6
    UNOPENED_BRACKET = 7
    UNCLOSED_BRACKET = 8


def code_points(text: str) -> NDArray[np.int32]:
    """The text as a read-only array, so that a compiled position is a position in the string."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
