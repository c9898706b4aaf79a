"""The generated families. One that is the same design as a public family has its name, and so its split."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from riata.frontends import formats
from riata.frontends.aiger.writer import serialise
from riata.learners.hard_data.programs import (
    exclusion,
    hardware,
    processes,
    protocols,
    puzzles,
    specifications,
)
from riata.learners.hard_data.programs.writing import Variant
from riata.options import Options
from riata.portfolio.problem_as_circuit import view_of
from riata.runtime.deadline import Deadline


class Program(NamedTuple):
    suffix: str
    content: bytes
    asked: int | str = 1
    """Which of a model's own properties."""


class Design(NamedTuple):
    write: Callable[[Variant], str]
    suffix: str
    """A circuit is written in SMV, and then encoded."""
    smallest: int
    size: int
    """Where the search for hard problems starts, like `delay`."""
    delay: int = 0
    """Zero if the design has none, since its faults lie deeper as it grows."""
    asked: int | str = 1

    def program(self, variant: Variant) -> Program:
        text = self.write(variant)
        if self.suffix != ".aig":
            return Program(self.suffix, text.encode(), self.asked)
        model = formats.from_value({"format": "smv", "text": text})
        view = view_of(model, model.properties(Options())[0], Options(), Deadline())
        return Program(self.suffix, serialise(view.aig))


DESIGNS = {
    "peterson": Design(exclusion.filter_lock, ".smv", 3, 4),
    "fischer": Design(exclusion.fischer, ".smv", 2, 3, 8),
    "token ring": Design(exclusion.token_ring, ".smv", 3, 18),
    "round robin": Design(exclusion.round_robin, ".smv", 3, 7, 20),
    "directory": Design(protocols.directory, ".smv", 2, 3, 16),
    "alternating bit": Design(protocols.go_back_n, ".smv", 2, 7),
    "election": Design(protocols.election, ".smv", 3, 4, 20),
    "puzzle": Design(puzzles.sliding_tiles, ".smv", 4, 8, 30),
    "jugs": Design(puzzles.jugs, ".smv", 3, 200),
    "stabilising ring": Design(protocols.stabilising_ring, ".smv", 4, 5),
    "data integrity": Design(hardware.fifo, ".aig", 3, 3, 30),
    "mul": Design(hardware.multiplier, ".aig", 2, 4, 40),
    "sorter": Design(hardware.sorter, ".aig", 4, 10, 100),
    "lfsr": Design(hardware.shift_register, ".aig", 4, 9, 80),
    "counter": Design(hardware.counters, ".aig", 8, 80),
    "pipeline": Design(hardware.pipeline, ".aig", 1, 6, 40),
    "philosophers": Design(processes.philosophers, ".lts", 2, 8),
    "book": Design(processes.readers_and_writers, ".lts", 3, 15, asked="safety"),
    "credits": Design(processes.credits, ".lts", 2, 13, asked="safety"),
    "pinwheel": Design(specifications.pinwheel, ".ltl", 2, 7, 30),
    "responses": Design(specifications.responses, ".ltl", 4, 13, 30),
    "alaska": Design(specifications.lift, ".ltl", 3, 8),
    "lamps": Design(specifications.lamps, ".ltl", 3, 10, 30),
}
