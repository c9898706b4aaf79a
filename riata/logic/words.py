"""The words of a formula's text, each with the count of steps that follows it and its place in the grammar.

Whether `S` or `Y` is an operator or an atom shows in what follows it: an operator has an operand next, and
an atom never has. One pass from the end of the text settles that for every word.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from riata.kernels.operators import FIRST_BINARY, Op
from riata.logic.counts import COUNT
from riata.logic.syntax import BLANK, CLOSE, OPEN, PAST_SPELLINGS, QUOTE, SPELLINGS


def _spelled(kinds: Iterable[int]) -> list[str]:
    return [spelling for kind in kinds for spelling in SPELLINGS.get(kind, ())]


_SIGNS = "".join(spelling for spelling in _spelled(SPELLINGS) if not spelling.isascii())
_BLANKS = f"[{''.join(SPELLINGS[BLANK])}]*+"
QUOTED = r'["“”](?:\\.|[^"“”\\])*+["“”]?'
WORD = rf"(?:[A-Za-z0-9_.]|[^\x00-\x7f{_SIGNS}])++"
PAST_PREFIX = re.compile(r"[XFG]{0,20}[YZOH][XFGYZOH]{0,20}")
_TAKES_COUNT = r"(?=[A-Z])[UWRVMST]?[XFGYZOHAE]*+(?<=[XFGYZOHUWRVMST])|[○◯◇◊⋄♢□◻⬜]|<>|\[\]"
_WORDS = re.compile(rf"{QUOTED}|(?:({_TAKES_COUNT}){_BLANKS}({COUNT})|({WORD})){_BLANKS}", re.DOTALL)
_GROUP = re.compile(rf"\[{_BLANKS}(?:!{_BLANKS})*+{WORD}{_BLANKS}\]")
_OPERAND = re.compile("|".join(map(re.escape, _spelled([*range(FIRST_BINARY), OPEN, QUOTE]))))
_JOINS = {*_spelled(range(FIRST_BINARY, CLOSE - 1)), PAST_SPELLINGS[Op.SINCE], PAST_SPELLINGS[Op.TRIGGERED]}


class Word(NamedTuple):
    text: str
    start: int
    operand_follows: bool
    steps: str
    """The count, such as `[2..3]` or `>=2`, if there is one."""
    steps_start: int


def words_of(text: str) -> list[Word]:
    """In the order of the text, without quoted atoms. An operator's sign is among them if it has a count."""
    words: list[Word] = []
    next_start, next_is_operand = -1, False
    for found in reversed([found for found in _WORDS.finditer(text) if found.lastindex]):
        end, count = found.end(), found[2] or ""
        follows = next_is_operand if end == next_start else bool(_OPERAND.match(text, end))
        if count and not follows and _GROUP.fullmatch(count):  # `X[1] U p` is `(X true) U p`
            count, follows = "", True
        word = Word(found[1] or found[3], found.start(), follows or bool(count), count, found.start(2))
        words.append(word)
        next_start, next_is_operand = word.start, not (word.operand_follows and word.text in _JOINS)
    return words[::-1]
