"""How a formula is laid out in an array.

A formula is an int32 array with one row per subformula, operands before their operator and the whole
formula last. A row is (operator, left, right, bound). `left` and `right` are row numbers, or -1 where
there is no such operand; an atom keeps its number in `left`.
"""

from enum import IntEnum

OPERATOR, LEFT, RIGHT, BOUND = range(4)


class Op(IntEnum):
    """The future operators, ordered by their number of operands, and then the past ones."""

    FALSE = 0
    TRUE = 1
    ATOM = 2
    NOT = 3
    NEXT = 4
    EVENTUALLY = 5
    ALWAYS = 6
    BOUNDED_EVENTUALLY = 7
    BOUNDED_ALWAYS = 8
    ALL_PATHS = 9
    SOME_PATH = 10
    AND = 11
    OR = 12
    XOR = 13
    IMPLIES = 14
    IFF = 15
    UNTIL = 16
    RELEASE = 17
    WEAK_UNTIL = 18
    STRONG_RELEASE = 19
    BOUNDED_UNTIL = 20
    YESTERDAY = 21
    WEAK_YESTERDAY = 22
    ONCE = 23
    HISTORICALLY = 24
    BOUNDED_ONCE = 25
    BOUNDED_HISTORICALLY = 26
    SINCE = 27
    TRIGGERED = 28
    BOUNDED_SINCE = 29


FIRST_UNARY = int(Op.NOT)
FIRST_BINARY = int(Op.AND)
FUTURE_OPS = tuple(op for op in Op if op < Op.YESTERDAY)
"""All that kernels and learners take. Stored weights depend on their numbers."""
