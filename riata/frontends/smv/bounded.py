"""Bounded temporal operators, written out with one-step ones as NuSMV defines them."""

from __future__ import annotations

from riata.system.terms import Terms

_UNARY = {
    **{"F": ("X", "|"), "G": ("X", "&"), "O": ("Y", "|"), "H": ("Z", "&")},
    **{"EBF": ("EX", "|"), "EBG": ("EX", "&"), "ABF": ("AX", "|"), "ABG": ("AX", "&")},
}
_BINARY = {
    **{"U": ("X", "|", "&"), "V": ("X", "&", "|"), "S": ("Y", "|", "&"), "T": ("Z", "&", "|")},
    **{"EU": ("EX", "|", "&"), "AU": ("AX", "|", "&")},
}


def unroll(terms: Terms, op: str, args: list[int], low: int, high: int | None) -> int:
    """`a U [1,2] b` becomes `a & X (b | a & X b)`: the left operand holds from the first step."""
    step, settles, *keeps = _BINARY[op] if op in _BINARY else _UNARY[op]
    unrolled = terms.logic(op, *args) if high is None else args[-1]
    for time in reversed(range(low if high is None else high)):
        unrolled = terms.logic(step, unrolled)
        if keeps:
            unrolled = terms.logic(keeps[0], args[0], unrolled)
        if time >= low:
            unrolled = terms.logic(settles, args[-1], unrolled)
    return unrolled
