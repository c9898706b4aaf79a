"""AIGER 1.9, binary and ASCII (Biere, Heljanko and Wieringa 2011), with reset functions."""

from riata.circuits.symbols import Symbols
from riata.frontends.aiger.parser import parse
from riata.frontends.aiger.writer import serialise

__all__ = ["Symbols", "parse", "serialise"]
