"""The portfolio for the unconstrained model: is the negation of the property satisfiable?"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from riata.encodings.monitors import monitor
from riata.engines.protocol import CircuitProblem, Outcome, WordProblem
from riata.logic.budget import Budget
from riata.logic.rewriting import TRUE
from riata.logic.simplification import simplified
from riata.models.unconstrained import Word
from riata.options import Options
from riata.portfolio import circuits
from riata.runtime.deadline import Deadline


def solve(problem: WordProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    formula = problem.formula.negated()
    terms, fixed = simplified(formula, Budget(deadline, options.memory_bytes, 0))
    if len(terms) == 1 and terms[0].letters <= TRUE:
        outcome = Outcome(terms[0].letters != TRUE, engine="rewriting")
        letters, loop = np.zeros((1, len(formula.atoms)), np.bool_), 0
    else:
        circuit = monitor(terms)
        outcome = circuits.solve(CircuitProblem(circuit.aig), name, options, deadline)
        if outcome.holds is False:
            letters, loop = circuit.letters(outcome.evidence, len(formula.atoms)), outcome.evidence.loop
    if outcome.holds is not False:
        return replace(outcome, proof=None)
    letters[:, list(fixed)] = list(fixed.values())
    return replace(outcome, evidence=Word(letters, loop))
