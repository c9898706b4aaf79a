"""Writes AIGER."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from riata.circuits.aig import Aig, Literals, literals
from riata.circuits.symbols import KINDS, Symbols

if TYPE_CHECKING:
    from riata.models.circuits import CircuitModel


def write(model: CircuitModel, path: Path) -> None:
    is_binary = path.suffix.lower() == ".aig"
    path.write_bytes(serialise(model.aig, model.symbols, is_binary, model.symbols.comments))


def serialise(
    aig: Aig, symbols: Symbols | None = None, binary: bool = True, comments: Iterable[str] = ()
) -> bytes:
    """The nodes keep the numbers that they have in `aig`. The comments are these, not those of `symbols`."""
    symbols = symbols or Symbols()
    counts = [aig.nodes - 1, aig.inputs, aig.latches, len(symbols.output_literals), len(aig.gates)]
    counts += np.trim_zeros([len(aig.bad), len(aig.constraints), len(aig.justice), len(aig.fairness)], "b")
    parts = [f"{'aig' if binary else 'aag'} {' '.join(map(str, counts))}\n".encode()]
    if not binary:
        parts.append(_lines(2 * np.arange(1, aig.first_latch, dtype=np.int32)))
    latches = _lines(*[aig.latch_literals] * (not binary), aig.next, aig.reset)
    parts.append(latches.replace(b" 0\n", b"\n"))
    sizes = literals(map(len, aig.justice))
    parts += map(
        _lines, [symbols.output_literals, aig.bad, aig.constraints, sizes, *aig.justice, aig.fairness]
    )
    gates = 2 * np.arange(aig.first_gate, aig.nodes, dtype=np.int32)
    high, low = np.maximum(*aig.gates.T), np.minimum(*aig.gates.T)
    parts.append(_differences(gates - high, high - low) if binary else _lines(gates, high, low))
    text = [
        f"{letter}{position} {' '.join(name.splitlines())}\n"
        for letter, kind in KINDS.items()
        for position, name in sorted(getattr(symbols, kind).items())
        if name.strip()
    ]
    if remarks := [f"{comment}\n" for comment in comments]:
        text += ["c\n", *remarks]
    return b"".join(parts) + "".join(text).encode(errors="replace")


def _lines(*columns: Literals) -> bytes:
    pattern = b" ".join([b"%d"] * len(columns)) + b"\n"
    return pattern * len(columns[0]) % tuple(np.stack(columns, axis=1).ravel().tolist())


def _differences(first: Literals, second: Literals) -> bytes:
    """Seven bits a byte, lowest first. The top bit says that more follow."""
    rests = np.stack([first, second], axis=1).reshape(-1, 1) >> np.arange(0, 35, 7, dtype=np.int32)
    codes = rests.astype(np.uint8) & 0x7F | (rests > 0x7F).astype(np.uint8) << 7
    is_written = rests > 0
    is_written[:, 0] = True
    return codes[is_written].tobytes()
