"""How a count of steps is written after an operator, as in `F[2..3]` or `G>=2`, in every grammar."""

from __future__ import annotations

import re
from typing import NamedTuple

from riata import limits
from riata.errors import InputError
from riata.logic.formula import Op
from riata.logic.intervals import FROM_NOW, SINGLE_STEPS
from riata.logic.syntax import SOURCE

COUNT = r"\[(?:[\s\d.,:$!-]|inf|to)++\]|(?:[<>]=?|[=≤≥])\s*+-?\d++(?:\.\d++)?"
"""What looks like a count. `read_count` says whether it is one."""
_COMPARISON = re.compile(r"([<>]=?|[=≤≥])\s*(\d+)")
_INTERVAL = re.compile(r"\[\s*+(\d*+)\s*+(?:(\.\.|[,:]|to)\s*+(\d++|\$|inf|))?\s*+!?\s*+\]")


class Count(NamedTuple):
    low: int
    high: int | None
    position: int


def read_count(written: str, text: str, position: int) -> Count:
    """`written` stands at `position` in the formula's `text`."""

    def fault(message: str, offset: int = 0) -> InputError:
        return InputError.at(message, text, position + offset, SOURCE)

    def number(digits: str) -> int:
        if len(digits) > 20 or int(digits) > limits.OPERATOR_BOUND:
            message = f"a bound is a whole number from 0 to {limits.OPERATOR_BOUND:,}"
            raise fault(message, written.index(digits))
        return int(digits)

    low, high = 0, None
    if found := _COMPARISON.fullmatch(written):
        sign, bound = found[1], number(found[2])
        low = 0 if sign[0] in "<≤" else bound + (sign == ">")
        high = None if sign[0] in ">≥" else bound - (sign == "<")
    elif "".join(written.split()) == "[!]" and text[:position].rstrip().endswith("X"):
        low = high = 1  # Spot's `X[!]` is `X`
    elif not (found := _INTERVAL.fullmatch(written)) or not (found[1] or found[2]):
        raise fault("a count is made of whole numbers from 0, as in X[3], F[2..5], F[2..] or F>=2")
    elif not found[2]:
        low = high = number(found[1])
    else:
        low, high = number(found[1] or "0"), number(found[3]) if found[3].isdigit() else None
    if high is not None and high < low:
        raise fault(f"there is no step in {written}")
    return Count(low, high, position)


def require_fit(op: Op, count: Count, sign: str, text: str) -> None:
    """`sign` is the operator as written."""
    if op in SINGLE_STEPS and count.low != count.high:
        some, every = "FG" if op is Op.NEXT else "OH"
        message = f"{sign} takes one number, as in {sign}[3]; {some}[2..3] is some step, {every}[2..3] each"
    elif op in FROM_NOW and count.low:
        message = f"{sign} takes an upper bound only, as in a {sign}<=3 b"
    else:
        return
    raise InputError.at(message, text, count.position, SOURCE)
