"""The truth of a CTL formula's parts in some reachable states, for explaining a counterexample."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from riata.encodings.bdd.space import Space
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.labelling import Labelling, with_until_alone
from riata.engines.bdd.machine import machine_for
from riata.engines.protocol import SystemProblem
from riata.errors import InternalError
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.runtime.deadline import Deadline


def truths_in_states(
    problem: SystemProblem,
    options: Options,
    deadline: Deadline,
    nodes: Sequence[int],
    states: Sequence[Sequence[Any]],
) -> list[list[bool]]:
    """By node and state. Each node has a quantifier in it, and each state begins a fair path."""
    builder = FormulaBuilder()
    parts = [builder.include(with_until_alone(unroll_bounds(problem.formula.subformula(n)))) for n in nodes]
    joined = builder.join(Op.AND, parts)
    builder.add(Op.AND, joined, joined)  # a new node, and so the root
    formula = Formula(np.array(builder.nodes, np.int32), tuple(builder.atoms))
    with machine_for(problem, options, deadline) as machine:
        fair = machine.fair()
        labelling = Labelling(Fixpoints(machine.relation, machine.justice), fair, formula)
        sets, columns = [labelling.where(part, True) for part in parts], []
        for state in states:
            deadline.check()
            bits = _assignment(machine.space, state)
            if not fair.eval(bits):
                raise InternalError("a counterexample passed through a state that begins no fair path")
            columns.append([each.eval(bits) for each in sets])
    return [list(row) for row in zip(*columns, strict=True)]


def _assignment(space: Space, state: Sequence[Any]) -> list[tuple[int, bool]]:
    return [
        (space.indices[Bit(number, place)], bit)
        for number, value in enumerate(state)
        if not space.system.variables[number].is_input
        for place, bit in enumerate(space.blaster.code(number).encode(value))
    ]
