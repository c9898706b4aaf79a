"""A formula over free atoms as a circuit whose fair paths are its words (Claessen, Eén and Sterin 2013).

What can be computed is: the past from latches that remember it, and the near future from a window
on each atom. Any other subformula has a signal that requires it to hold, and passes that on to its operands.
An input chooses only where no computed value can, so the usual requirements give a deterministic circuit.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, TRUE, Aig
from riata.circuits.builder import Builder
from riata.circuits.evidence import Stimulus
from riata.logic.formula import PAST, Op
from riata.logic.rewriting import Term
from riata.logic.simplification import atom_of
from riata.runtime.deadline import polling

_WIDEST_WINDOW = 1024
"""A term is computed once for each step ahead at which it is read, which can square its size."""
_JUNCTIONS = (Op.AND, Op.OR)


class Monitor(NamedTuple):
    aig: Aig
    windows: dict[int, list[int]]
    """By atom: the nodes of the latches with its values from now on, and of the input that follows them."""

    def letters(self, path: Stimulus, atoms: int) -> np.ndarray:
        """By step and atom. One that the circuit does not read is false."""
        letters = np.zeros((len(path.inputs), atoms), np.bool_)
        for atom, (*latches, entering) in self.windows.items():
            first = path.initial[np.array(latches, int) - self.aig.first_latch]
            letters[:, atom] = np.concatenate([first, path.inputs[:, entering - 1]])[: len(letters)]
        return letters


def monitor(terms: list[Term]) -> Monitor:
    """For the terms of `simplified`."""
    return _Encoder(terms).finish()


class _Encoder:
    def __init__(self, terms: list[Term]) -> None:
        self._terms, self._gates = terms, Builder()
        self._is_first = self._gates.latch(TRUE)
        self._gates.next[self._is_first] = FALSE
        self._required: dict[int, list[int]] = defaultdict(list, {len(terms) - 1: [self._is_first]})
        self._constraints: list[int] = []
        self._justice: list[int] = []
        self._windows: dict[int, list[int]] = defaultdict(list)
        self._values: dict[tuple[int, int], int] = {}
        """By computed term, and by the number of steps ahead."""
        self._is_computed: list[bool] = []
        self._compute()

    def finish(self) -> Monitor:
        gates = self._gates
        for number in polling(reversed(range(len(self._terms)))):
            if signals := self._required.pop(number, None):
                self._require(number, signals)
        constraints = dict.fromkeys(each for each in self._constraints if each != TRUE)
        justice = dict.fromkeys(each for each in self._justice if each != TRUE) or [TRUE]
        nodes = iter((gates.renumbered(chain(*self._windows.values())) >> 1).tolist())
        windows = {atom: [next(nodes) for _ in window] for atom, window in self._windows.items()}
        return Monitor(gates.finish(constraints=constraints, justice=[justice]), windows)

    def _compute(self) -> None:
        terms, is_computed, reach = self._terms, self._is_computed, list[float]()
        for op, operands, *_ in polling(terms):
            furthest = max((reach[operand] for operand in operands), default=0) + (op is Op.NEXT)
            reach.append(furthest if op in (Op.ATOM, Op.NEXT, *_JUNCTIONS) else np.inf)
            is_joined = op in _JUNCTIONS and all(is_computed[operand] for operand in operands)
            is_computed.append(reach[-1] <= _WIDEST_WINDOW or is_joined or op in PAST)
        offsets: list[set[int]] = [set() for _ in terms]
        offsets[-1].add(0)
        for number in polling(reversed(range(len(terms)))):
            op, operands, *_ = terms[number]
            later = {offset + (op is Op.NEXT) for offset in offsets[number]} if is_computed[number] else {0}
            for operand in operands:
                offsets[operand] |= later
        self._open_windows(offsets)
        for number, term in polling(enumerate(terms)):
            for offset in polling(offsets[number] if is_computed[number] else ()):
                self._values[number, offset] = self._value(term, offset)

    def _open_windows(self, offsets: list[set[int]]) -> None:
        widths: dict[int, int] = defaultdict(int)
        for term, own in zip(self._terms, offsets, strict=True):
            if term.letters > TRUE:
                widths[atom_of(term.letters)] = max(widths[atom_of(term.letters)], *own)
        for atom, width in widths.items():
            window = self._windows[atom] = [self._gates.latch(None) for _ in range(width)]
            window.append(self._gates.input())
            self._gates.next.update(pairwise(window))

    def _value(self, term: Term, offset: int) -> int:
        op, operands, letters, *_ = term
        gates = self._gates
        if op is Op.ATOM:
            return letters if letters <= TRUE else self._windows[atom_of(letters)][offset] ^ letters & 1
        if op is Op.NEXT:
            return self._values[operands[0], offset + 1]
        if op in _JUNCTIONS:
            return (gates.all if op is Op.AND else gates.any)(self._values[each, offset] for each in operands)
        is_weak = op in (Op.WEAK_YESTERDAY, Op.HISTORICALLY, Op.TRIGGERED)
        before, (*left, right) = gates.latch(int(is_weak)), [self._met(each, TRUE) for each in operands]
        if op in (Op.YESTERDAY, Op.WEAK_YESTERDAY):
            value, remembered = before, right
        elif is_weak:
            value = remembered = gates.both(right, gates.any([*left, before]))
        else:
            value = remembered = gates.either(right, gates.all([*left, before]))
        gates.next[before] = remembered
        return value

    def _met(self, number: int, wanted: int) -> int:
        """A signal that, while `wanted` is true, is true only if the term holds, and can be if it does."""
        if self._is_computed[number]:
            return self._values[number, 0]
        self._required[number].append(self._gates.both(wanted, chosen := self._gates.input()))
        return chosen

    def _require(self, number: int, signals: list[int]) -> None:
        gates, required, (op, operands, *_) = self._gates, self._required, self._terms[number]
        signal = TRUE if op is Op.ALWAYS and self._is_first in signals else gates.any(dict.fromkeys(signals))
        if op is Op.AND:
            for operand in operands:
                required[operand] += [signal, *{self._is_first}.intersection(signals)]
        elif self._is_computed[number]:
            self._constraints.append(gates.either(signal ^ 1, self._values[number, 0]))
        elif op is Op.OR:
            *others, last = sorted(operands, key=lambda operand: not self._is_computed[operand])
            for operand in others:
                signal = gates.both(signal, self._met(operand, signal) ^ 1)
            required[last].append(signal)
        elif op is Op.NEXT:
            required[operands[0]].append(pending := gates.latch())
            gates.next[pending] = signal
        elif op is Op.ALWAYS:
            if signal != TRUE:
                pending = gates.latch()
                signal = gates.next[pending] = gates.either(signal, pending)
            self._always(operands[0], signal)
        else:
            self._until(op, operands, signal)

    def _always(self, number: int, lasting: int) -> None:
        """`G F a` needs no latch for its F."""
        term = self._terms[number]
        for part in term.operands if term.op is Op.AND else (number,):
            if self._terms[part].op is Op.EVENTUALLY:
                met = self._met(self._terms[part].operands[0], lasting)
                self._justice.append(self._gates.either(lasting ^ 1, met))
            else:
                self._required[part].append(lasting)

    def _until(self, op: Op, operands: tuple[int, ...], signal: int) -> None:
        """F, U, W, R and M: one operand ends the obligation, and the other holds while it lasts."""
        gates, is_release = self._gates, op in (Op.RELEASE, Op.STRONG_RELEASE)
        *held, ending = operands[::-1] if is_release else operands
        signal = gates.either(signal, pending := gates.latch())
        goes_on = gates.both(signal, self._met(ending, signal) ^ 1)
        gates.next[pending] = goes_on
        for operand in held:
            self._required[operand].append(signal if is_release else goes_on)
        if op not in (Op.RELEASE, Op.WEAK_UNTIL):
            self._justice.append(goes_on ^ 1)
