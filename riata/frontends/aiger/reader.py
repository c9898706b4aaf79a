"""From the bytes of an AIGER file to a model."""

from __future__ import annotations

from riata.frontends.aiger.parser import parse
from riata.models.circuits import CircuitModel
from riata.models.model import Reading


def read(data: bytes, reading: Reading) -> CircuitModel:
    return CircuitModel(*parse(data))
