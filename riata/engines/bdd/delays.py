"""The least and the greatest number of steps between two sets of states, as NuSMV's COMPUTE has them.

The algorithms are those of Campos, Clarke, Marrero, Minea and Hiraishi (1994). Both stay among the reachable
states that begin a fair path, but a cycle among those need not be fair to make the greatest delay infinite.
"""

from __future__ import annotations

from typing import NamedTuple

from riata.encodings.bdd.relation import Relation
from riata.encodings.bdd.space import Bdd
from riata.engines import notices
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.labelling import Labelling
from riata.engines.bdd.machine import machine_for
from riata.engines.protocol import SystemProblem
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.runtime.deadline import Deadline

INFINITY, UNDEFINED = "infinity", "undefined"


class Delay(NamedTuple):
    value: int | str
    warnings: list[str]


def compute(problem: SystemProblem, options: Options, deadline: Deadline, is_maximum: bool) -> Delay:
    """The two operands of the formula's root are CTL formulas for the start and the end."""
    with machine_for(problem, options, deadline) as machine:
        formula, space, relation = unroll_bounds(problem.formula), machine.space, machine.relation
        fair = machine.fair(space.each(problem.hints))
        fixpoints, ends = Fixpoints(relation, machine.justice), formula.nodes[formula.root].operands
        start, final = (
            Labelling(fixpoints, fair, end).where(end.root, True) for end in map(formula.subformula, ends)
        )
        missing = [name for name, states in (("first", start), ("second", final)) if not states.satisfiable()]
        warnings = [f"the {name} condition is never true on a fair infinite path" for name in missing]
        if (stuck := machine.dead_ends).satisfiable():
            number = space.count(stuck, relation.states)
            warnings.append(notices.dead_end(problem.system.variables, space.values(stuck), number, True))
        if missing:
            return Delay(UNDEFINED if is_maximum else INFINITY, warnings)
        if is_maximum:
            return Delay(_greatest(relation, start, fair & ~final), warnings)
        return Delay(_least(relation, start, final, fair), warnings)


def _least(relation: Relation, start: Bdd, final: Bdd, fair: Bdd) -> int | str:
    steps, reached, frontier = 0, start, start
    while not (frontier & final).satisfiable():
        if not (frontier := reached.imp_strict(fair & relation.image(frontier))).satisfiable():
            return INFINITY
        steps, reached = steps + 1, reached | frontier
    return steps


def _greatest(relation: Relation, start: Bdd, waiting: Bdd) -> int | str:
    """After n rounds, `waiting` has the states from which some path takes n steps and meets no final one."""
    steps = 0
    while (waiting & start).satisfiable():
        if (longer := waiting & relation.preimage(waiting)) == waiting:
            return INFINITY
        steps, waiting = steps + 1, longer
    return steps
