"""Witness circuits as AIGER files: the literals that they share with the model, and their property."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from riata.circuits.aig import TRUE, Aig, literals
from riata.circuits.evidence import Proof
from riata.circuits.symbols import Symbols
from riata.errors import InputError
from riata.evidence.witness_circuits import WitnessCircuit
from riata.frontends import aiger
from riata.models.model import Property
from riata.witnesses.construction import witness_circuit

_CLAIM = "PROPERTY "
_COUNT = re.compile(r"MAPPING\s+([0-9]{1,18})")
_PAIR = re.compile(r"\s*([0-9]{1,18})\s+([0-9]{1,18})")
_SIMULATES = re.compile(r"[^=]*=\s*([0-9]{1,18})")


class Mismatch(Exception):
    """The file is in order, but cannot be about this model."""


def serialise(proof: Proof, model: Aig, prop: Property, binary: bool) -> bytes:
    """Certifaiger wants a counterpart for each fairness constraint, though safety needs none."""
    witness = replace(witness_circuit(proof), fairness=literals([TRUE] * len(model.fairness)))
    return aiger.serialise(witness, None, binary, [_claim(prop)])


class Certificate(NamedTuple):
    aig: Aig
    symbols: Symbols

    @classmethod
    def parse(cls, data: bytes) -> Certificate:
        aig, symbols = aiger.parse(data)
        if aig.justice:
            raise InputError("this is a certificate of liveness, and Riata checks only those of safety")
        return cls(aig, symbols)

    @property
    def claim(self) -> str | None:
        """The property that Riata wrote it for. That only chooses what is checked."""
        claims = (line.strip() for line in self.symbols.comments if line.startswith(_CLAIM))
        return next((line.removeprefix(_CLAIM) for line in claims), None)

    def is_for(self, prop: Property) -> bool:
        return f"{_CLAIM}{self.claim}" == _claim(prop)

    def beside(self, model: Aig, symbols: Symbols) -> WitnessCircuit:
        """As in Certifaiger, a mapping in the comments goes before one in the symbols, or the order."""
        pairs = self._commented_pairs()
        if pairs is None and not (pairs := self._named_pairs()):
            inputs = range(2, 2 * min(self.aig.first_latch, model.first_latch), 2)
            latches = zip(self.aig.latch_literals.tolist(), model.latch_literals.tolist(), strict=False)
            return WitnessCircuit(self.aig, {literal: literal for literal in inputs} | dict(latches))
        own_nodes, model_nodes = _nodes(self.aig, self.symbols), _nodes(model, symbols)
        shared: dict[int, int] = {}
        for own, simulated in pairs:
            if own >> 1 not in own_nodes or simulated >> 1 not in model_nodes:
                raise Mismatch(
                    f"it maps its literal {own} to the model's {simulated}, and one of them does not exist"
                )
            node, target = own_nodes[own >> 1], 2 * model_nodes[simulated >> 1] + ((own ^ simulated) & 1)
            # A gate has the value that its operands give it, whatever the mapping says.
            if 0 < node < self.aig.first_gate and shared.setdefault(2 * node, target) != target:
                raise Mismatch(f"it maps its literal {own} to two of the model's")
        return WitnessCircuit(self.aig, shared)

    def _commented_pairs(self) -> list[tuple[int, int]] | None:
        comments = self.symbols.comments
        for place, line in enumerate(comments, 1):
            if count := _COUNT.match(line):
                rows = map(_PAIR.match, comments[place : place + int(count[1])])
                if len(pairs := [(int(row[1]), int(row[2])) for row in rows if row]) < int(count[1]):
                    raise InputError(f"the comment {count[0]} needs as many lines of two literals after it")
                return pairs
        return None

    def _named_pairs(self) -> list[tuple[int, int]]:
        written = _file_literals(self.aig, self.symbols)
        return [
            (written[first + position], int(found[1]))
            for first, names in ((1, self.symbols.inputs), (self.aig.first_latch, self.symbols.latches))
            for position, name in names.items()
            if (found := _SIMULATES.match(name))
        ]


def _claim(prop: Property) -> str:
    return _CLAIM + json.dumps([prop.name, prop.logic, " ".join(prop.text.split())])


def _file_literals(aig: Aig, symbols: Symbols) -> Sequence[int]:
    return range(0, 2 * aig.nodes, 2) if symbols.file_literals is None else symbols.file_literals.tolist()


def _nodes(aig: Aig, symbols: Symbols) -> dict[int, int]:
    """By their numbers in the file."""
    return {literal >> 1: node for node, literal in enumerate(_file_literals(aig, symbols))}
