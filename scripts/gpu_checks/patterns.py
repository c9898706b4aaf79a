"""Many formulas on one structure, beside the CPU's cores. Finding their shapes counts on both sides."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from riata.engines.patterns import Checker
from riata.kernels.patterns.layout import UNDECIDED
from riata.logic.shapes import Parsed, parse_all
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts import shapes
from scripts.gpu_checks import Check, Scale

PATTERNS = (
    "G !({} & {} & {})",
    "G ({} -> F {})",
    "G ({} & !{} -> {} W {})",
    "F {} -> !{} U ({} & X {})",
    "G F {} & G F {} -> G F {}",
    "F G {} | G F ({} <-> {})",
)


def problems(shape: str, states: int, count: int) -> tuple[Kripke, list[str]]:
    """A structure with atoms from very rare to almost certain, and patterns over them."""
    rng = np.random.default_rng(0)
    graph = shapes.SHAPES[shape](states, rng)
    shares = np.array([0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999])
    atoms = [f"p{number}" for number in range(len(shares))]
    model = Kripke(*graph, [0], rng.random((len(graph.indptr) - 1, len(shares))) < shares, atoms)
    return model, [PATTERNS[row % len(PATTERNS)].format(*rng.choice(atoms, 4)) for row in range(count)]


def decide(checker: Checker, parsed: Parsed, device: str) -> tuple[str, list[Any]]:
    """The device that answered, and each outcome with its lasso."""
    verdicts = checker.decide(parsed, np.arange(len(parsed.ends) - 1), Options(device=device), Deadline())
    assert verdicts is not None
    fields, lassos, _ = verdicts.answers
    rows = fields.tolist()
    return verdicts.device, [(outcome, loop, *lassos[at : at + size]) for outcome, at, size, loop in rows]


def _agree(on_cpu: Any, on_gpu: Any) -> bool:
    """Ties are broken by the vertices' numbers, so even the lassos are equal."""
    is_complete = all(outcome != UNDECIDED for outcome, *_ in on_cpu[1])
    return is_complete and on_gpu == ("cuda", on_cpu[1])


def run(scale: Scale) -> Iterator[Check]:
    for shape, states, count in scale.pick(
        [("random", 12, 6)],
        [("random", 500, 60), ("deep chain", 50, 12)],
        [("random", 5000, 30_000), ("random", 10**5, 1000), ("deep chain", 50, 1000)],
    ):
        model, texts = problems(shape, states, count)
        described = f"{count:,} on {shape}, {states:,} states"
        yield Check(
            "formulas on one model",
            described,
            partial(decide, Checker(model), parse_all(texts, model.atoms)),
            _agree,
        )
