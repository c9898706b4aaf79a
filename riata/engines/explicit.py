"""`--engine explicit`: the automata-theoretic method (Vardi and Wolper 1986), for large models.

The formula holds just when no run of the model is accepted by an automaton for its negation.
"""

from __future__ import annotations

import numpy as np

from riata.engines.protocol import Decision, Lasso
from riata.kernels.graphs.selection import select_machine
from riata.kernels.graphs.steps import Graph
from riata.kernels.product.emptiness import find_accepting_run
from riata.kernels.product.layout import Product
from riata.kernels.product.letters import find_letters
from riata.logic.formula import Formula
from riata.logic.translation import translate
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline

ENGINE = "explicit"


def decide(model: Kripke, formula: Formula, options: Options, deadline: Deadline) -> Decision:
    atoms = set(formula.atoms)
    columns = [column for column, atom in enumerate(model.atoms) if atom in atoms]
    letters, examples = find_letters(model.labels, columns, deadline)
    automaton = translate(
        formula.negated(), model.valuation(formula.atoms, examples), deadline, options.memory_bytes
    )
    machine = select_machine(options.device, len(model.indices) * len(automaton.transitions), deadline)
    product = Product(Graph(model.indptr, model.indices), letters, automaton.to_arrays())
    run = find_accepting_run(machine, product, model.initial, options.memory_bytes)
    lasso = None if run is None else Lasso(np.concatenate(run).astype(np.int32), len(run.prefix))
    return Decision(lasso, ENGINE, machine.device, f"{automaton.strength} automaton")
