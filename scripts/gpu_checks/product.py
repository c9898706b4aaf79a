"""The product from construction to verdict and lasso. Times include copying the model to the device."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from riata.kernels.graphs.cpu import Cpu
from riata.kernels.graphs.frontier import TAIL
from riata.kernels.graphs.selection import select_machine
from riata.kernels.product.emptiness import Run, find_accepting_run
from riata.kernels.product.exploration import EXPLORATION, Exploration, start_exploring
from riata.kernels.product.layout import Product
from riata.kernels.product.letters import find_letters
from riata.kernels.product.visited import whole_bitmap
from riata.logic.parser import parse
from riata.logic.translation import translate
from riata.runtime.deadline import Deadline
from scripts import shapes
from scripts.gpu_checks import Check, Scale

_MEMORY = 8 * 2**30
_INITIAL = np.zeros(1, np.int32)
_TARGET_STATES = 18 * 10**6
"""Enough for 10^8 product edges under the response and fairness properties."""
_VIOLATED = {
    "violated safety": "G !(p & s)",
    "violated fairness": "G F r & G F p -> G F s & G F q & F G q",
}


def _products(shape: str, states: int, formulas: dict[str, str]) -> Iterator[tuple[str, Product]]:
    rng = np.random.default_rng(0)
    graph = shapes.SHAPES[shape](states, rng)
    labels = shapes.labels(graph, rng)
    for name, text in formulas.items():
        formula = parse(text).negated()
        truth = np.column_stack([labels[atom] for atom in formula.atoms])
        letters, examples = find_letters(truth, list(range(len(formula.atoms))), Deadline())
        yield (
            name,
            Product(graph, letters, translate(formula, truth[examples], Deadline(), _MEMORY).to_arrays()),
        )


def _count_edges(product: Product) -> int:
    """The edges of the reachable product, for a model whose states all have one degree."""
    machine, automaton, states = Cpu(Deadline()), product.automaton._replace(sink=-1), len(product.letters)
    rows = len(automaton.first_leaving)
    exploration = Exploration(product.graph, product.letters, automaton, whole_bitmap(machine, rows, states))
    frontier = machine.frontier(rows * states)
    machine.run(start_exploring, 1, _INITIAL, frontier, exploration)
    keys = frontier.queue[: machine.traverse(EXPLORATION, frontier, exploration)[TAIL]]
    letters = np.arange(product.letters.max() + 1)
    enabled = automaton.letter_sets[automaton.guards[:, None] + letters // 32] >> letters % 32 & 1
    by_state = np.add.reduceat(enabled, automaton.first_transitions[:-1])
    return int(by_state[keys >> 32, product.letters[keys.astype(np.int32)]].sum() * product.graph.indptr[1])


def _search(product: Product, memory: int, device: str) -> Run | None:
    return find_accepting_run(select_machine(device, 0, Deadline()), product, _INITIAL, memory)


def _hashed(states: int) -> Check:
    """A chain under a run of X has a sparse product, and this little memory has no room for its bitmap."""
    steps, memory = 3 * states, 2 * states * states
    ((_, product),) = _products("deep chain", states, {"": "X " * steps + "F G q"})
    return Check("product, hashed", f"deep chain, {steps} X", partial(_search, product, memory))


def run(scale: Scale) -> Iterator[Check]:
    for shape in scale.pick(["random"], shapes.SHAPES, shapes.SHAPES):
        states = scale.pick(16, 100, 5 * 10**4) if shape == "deep chain" else scale.pick(16, 2000, 10**6)
        for name, product in _products(shape, states, shapes.PROPERTIES | _VIOLATED):
            yield Check(f"product, {name}", f"{shape}, {states:,} states", partial(_search, product, _MEMORY))
    if scale is not Scale.SIMULATED:
        yield _hashed(1000)
    if scale is Scale.REAL:
        for name, product in _products("random", _TARGET_STATES, shapes.PROPERTIES):
            edges, work = _count_edges(product), partial(_search, product, _MEMORY)
            target = "10" if edges >= 10**8 else ""
            yield Check(f"product, {name}", f"random, {edges:,} product edges", work, target=target)
