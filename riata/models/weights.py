"""From a probability as it is given to a double. Rounding never makes it 0, which would drop a transition."""

from __future__ import annotations

import decimal
import math
import re
import sys
from numbers import Rational
from typing import Any

TOO_SMALL = "is not 0, but too close to it for double precision, which ends at 5e-324"
NO_NUMBER = "must be a number from 0 to 1, such as 0.25 or 1/4"
_LEAST_NORMAL = sys.float_info.min
_WIDE = decimal.Context(40, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[decimal.InvalidOperation])
_LONG_EXPONENT = re.compile(r"-(?<=[eE]-)[0-9]{3}")  # it leads with a literal, which is far quicker to find


class BadWeight(Exception):
    """Its text goes on from "a probability of state s"."""


def may_underflow(text: str) -> bool:
    """A quick test that is false only if no decimal number in the text wrongly rounds to 0."""
    return bool(_LONG_EXPONENT.search(text)) or "0" * 200 in text


def weight_of(value: Any) -> float:
    """A number of any type, or text such as `0.25` or `1/4`. Its range is for the caller to judge."""
    if type(value) is float:
        return value
    try:
        if isinstance(value, (str, bool)) or not isinstance(value, Rational):
            weight, is_zero = _quotient(str(value))
        else:
            weight, is_zero = float(value), not value
    except (ValueError, ArithmeticError, RecursionError):
        raise BadWeight(NO_NUMBER) from None
    if not weight and not is_zero:
        raise BadWeight(TOO_SMALL)
    return weight


def _quotient(text: str) -> tuple[float, bool]:
    """The rounded value, and whether the true one is 0."""
    above, slash, below = text.partition("/")
    numerator, denominator = float(above), float(below) if slash else 1.0
    if _LEAST_NORMAL <= numerator < math.inf and _LEAST_NORMAL <= denominator < math.inf:
        return numerator / denominator, False
    # The two parts may be beyond a double although their quotient is not.
    exact, divisor = (decimal.Decimal(part, _WIDE) for part in (above, below if slash else 1))
    if not divisor:
        raise ZeroDivisionError
    return float(_WIDE.divide(exact, divisor)), not exact
