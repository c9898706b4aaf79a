"""Reads AIGER. The header, and not the file's extension, says whether it is binary."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from riata import limits
from riata.circuits.aig import TRUE, Aig, Literals
from riata.circuits.symbols import KINDS, Symbols
from riata.errors import InputError
from riata.frontends.aiger.header import Header, read_header
from riata.frontends.aiger.numbering import Numbering, topological_order
from riata.frontends.aiger.sections import Lines, Numbers, Section, binary_gates

_SYMBOL = re.compile(rb"\s*([ilobcjf])([0-9]{1,18})[ \t]([^\n]*)(\n?)")
_COMMENTS = re.compile(rb"\s*(?:\Z|c(?![0-9])[ \t]*\n?)")
"""ABC puts data of its own straight after the `c`."""


def parse(data: bytes) -> tuple[Aig, Symbols]:
    """If the file has neither bad states nor justice properties, its outputs become the bad states."""
    header, data, header_end = read_header(data)
    lines, largest, is_text = Lines(data, header_end), 2 * header.variables + 1, not header.binary
    inputs = lines.take(header.inputs * is_text, "input", largest)
    latches = lines.take(header.latches, "latch", largest, 2 + is_text, optional=True)
    outputs = lines.take(header.outputs, "output", largest)
    bad = lines.take(header.bad, "bad state", largest)
    constraints = lines.take(header.constraints, "constraint", largest)
    sizes = lines.take(header.justice, "justice size", limits.CIRCUIT_NODES).rows[:, 0]
    justice = lines.take(int(sizes.sum()), "justice literal", largest)
    fairness = lines.take(header.fairness, "fairness constraint", largest)
    renumbered: Callable[[Section], Numbers] = _as_written
    extras: dict[str, Any] = {}
    if header.binary:
        gates, end = binary_gates(data, lines.offset, 1 + header.inputs + header.latches, header.gates)
    else:
        section = lines.take(header.gates, "gate", largest, 3)
        numbering = Numbering(lines, header.variables, inputs, latches, section)
        renumbered, end = numbering.renumbered, lines.offset
        gates = renumbered(section)[numbering.gate_order, 1:]
        if not np.array_equal(numbering.file_literals, 2 * np.arange(len(numbering.file_literals))):
            extras["file_literals"] = numbering.file_literals.astype(np.int32)

    def column(section: Section, place: int = 0) -> Literals:
        return renumbered(section)[:, place].astype(np.int32)

    names, comments = _read_symbols(lines, end, header)
    if header.bad or header.justice:
        extras["output_literals"] = column(outputs)
    else:
        bad, names["bad"] = outputs, names.pop("outputs")
    recurring = column(justice)
    aig = Aig(
        header.inputs,
        column(latches, -2),
        column(latches, -1),
        gates.astype(np.int32),
        column(bad),
        column(constraints),
        tuple(recurring[start:stop] for start, stop in pairwise([0, *np.cumsum(sizes)])),
        column(fairness),
    )
    if aig.has_reset_functions:
        lines.forbid(
            latches, _has_cyclic_reset(aig), "this latch's reset function depends on the latch itself"
        )
    return aig, Symbols(**names, **extras, comments=comments)


def _as_written(section: Section) -> Numbers:
    return section.rows


def _has_cyclic_reset(aig: Aig) -> np.ndarray:
    """By latch. Such a circuit might have no reset state, and then everything would hold."""
    reset = np.where((aig.reset > TRUE) & (aig.reset != aig.latch_literals), aig.reset, 0)
    operands = np.concatenate([np.stack([reset, reset], axis=1), aig.gates]).astype(np.int64)
    return topological_order((operands >> 1) - aig.first_latch)[1][: aig.latches]


def _read_symbols(lines: Lines, offset: int, header: Header) -> tuple[dict[str, Any], list[str]]:
    data, tables = lines.data, {kind: dict[int, str]() for kind in KINDS.values()}

    def error(message: str) -> InputError:
        start = len(data) - len(data[offset:].lstrip())
        return (
            InputError(f"at byte {start:,}: {message}") if header.binary else lines.error_at(message, start)
        )

    while symbol := _SYMBOL.match(data, offset):
        letter, position = symbol[1].decode(), int(symbol[2])
        table, count = tables[KINDS[letter]], getattr(header, KINDS[letter])
        if position >= count:
            raise error(
                f"there is no {letter}{position} to name: the header counts {count:,}, numbered from 0"
            )
        if position in table:
            raise error(f"{letter}{position} is named twice")
        if header.binary and not symbol[4]:
            raise error("the file is cut off in a symbol")
        if name := symbol[3].decode(errors="replace").strip():
            table[position] = name
        offset = symbol.end()
    if not (comments := _COMMENTS.match(data, offset)):
        raise error(
            "expected a symbol such as 'i0 name', or 'c' before comments; "
            "the file may be cut off, or longer than its header says"
        )
    text = data[comments.end() :].decode(errors="replace")
    return tables, text.removesuffix("\n").split("\n") if text else []
