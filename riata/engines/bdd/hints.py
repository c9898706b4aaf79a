"""Hints derived from a model: its wide registers are narrowed, and then freed bit by bit.

A register is a number whose next value depends on its own. Free inputs are left alone, because a state
outside a hint can never be removed from a greatest fixpoint, and they would put every successor there.
"""

from __future__ import annotations

from riata.encodings.circuit.codes import code_of
from riata.system.terms import subterms
from riata.system.transition_system import System
from riata.system.types import interval

_WIDE = 4
_MOST_HINTS = 32


def derive_hints(system: System) -> list[int]:
    widths = {number: code_of(system.variables[number]).width for number in _registers(system)}
    widths = {number: width for number, width in widths.items() if width >= _WIDE}
    widest = max(widths.values(), default=0)
    return [
        system.terms.join(
            "&", (_narrowed(system, number, bits) for number in widths if widths[number] > bits)
        )
        for bits in range(1, widest, 1 + widest // (_MOST_HINTS + 1))
    ]


def _registers(system: System) -> list[int]:
    terms, found = system.terms, set()
    for constraint in system.transition:
        below = [terms[number] for number in subterms(terms, [constraint])]
        written = {
            term.value for term in below if term.op == "next" and term.type.kind in ("integer", "word")
        }
        found |= written & {term.value for term in below if term.op == "var"}
    return sorted(found)


def _narrowed(system: System, number: int, bits: int) -> int:
    """The register is within `bits` bits of zero, or of the end of its range that is nearest zero."""
    terms = system.terms
    type, register = system.variables[number].type, system.read(number)
    centre = min(max(0, type.low), type.high)
    low, high = max(type.low, centre - (1 << bits)), min(type.high, centre + (1 << bits) - 1)
    least, most = (
        terms.add("const", (), type if type.width else interval(end, end), end) for end in (low, high)
    )
    return terms.logic("&", terms.add("<=", [least, register]), terms.add("<=", [register, most]))
