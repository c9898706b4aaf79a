"""The arrays that the stages share."""

from __future__ import annotations

from typing import NamedTuple

from riata.kernels.compilation import Array, subroutine


class LabelledGraph(NamedTuple):
    """A Kripke structure with no dead ends. Atom `a` is true in state `s` if `labels[s * atoms + a]`."""

    indptr: Array
    indices: Array
    initial: Array
    labels: Array
    atoms: int


class Circuit(NamedTuple):
    """A formula's gates, and what is known of them.

    Row `literal` of `known`, of `words` words, is a set of states from which every path makes that
    literal true. The row of its negation is therefore a set from which every path makes it false.
    """

    gates: Array
    root: int
    known: Array
    words: int


@subroutine
def bounds_of(circuit: Circuit, literal: int) -> tuple[Array, Array]:
    """The states known to make the literal true, and those known to make it false."""
    true, false = literal * circuit.words, (literal ^ 1) * circuit.words
    return circuit.known[true : true + circuit.words], circuit.known[false : false + circuit.words]
