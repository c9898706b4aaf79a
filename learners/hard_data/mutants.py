"""Mutants: small edits of a problem (DeMillo, Lipton and Sayward 1978). An edit only aims at a verdict.

A model is edited as the circuit of its property (`circuit_faults.py`), and requirements as formulas.
"""

from __future__ import annotations

from random import Random

from riata.errors import LimitReached
from riata.frontends.aiger.writer import serialise
from riata.learners.hard_data.circuit_faults import faulty
from riata.learners.hard_data.programs.catalogue import Program
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.printer import format_formula
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.problem_as_circuit import view_of
from riata.runtime.deadline import Deadline

_IMPLICATIONS = (
    (Op.AND, Op.OR),
    (Op.IFF, Op.IMPLIES),
    (Op.XOR, Op.OR),
    (Op.ALWAYS, Op.NEXT),
    (Op.NEXT, Op.EVENTUALLY),
    (Op.ALWAYS, Op.EVENTUALLY),
    (Op.BOUNDED_ALWAYS, Op.BOUNDED_EVENTUALLY),
    (Op.UNTIL, Op.WEAK_UNTIL),
    (Op.AND, Op.UNTIL),
    (Op.UNTIL, Op.OR),
    (Op.AND, Op.RELEASE),
    (Op.YESTERDAY, Op.ONCE),
    (Op.HISTORICALLY, Op.ONCE),
    (Op.SINCE, Op.OR),
)
"""On the same operands, the first operator implies the second."""


def mutant(model: Model, prop: Property, holds: bool, level: int, rng: Random, deadline: Deadline) -> Program:
    """A circuit's fault is later and rarer at a higher level. `LimitReached` if there is no circuit."""
    if model.form == "unconstrained" and prop.formula is not None:
        return Program(".pltl", _requirements(prop.formula.negated(), holds, rng).encode())
    view = view_of(model, prop, Options(), deadline)
    if not view.is_faithful or view.is_inverted:
        raise LimitReached("no circuit has the same verdict")
    return Program(".aig", serialise(faulty(view.aig, holds, level, rng)))


def _requirements(formula: Formula, unsatisfiable: bool, rng: Random) -> str:
    parts = _conjuncts(formula)
    if rng.random() < 0.4:
        # As when one asks whether the requirements imply something like one of them
        chosen = rng.choices(parts, [part.length for part in parts])[0]
        parts.append(_edited(chosen, not unsatisfiable, rng).negated())
    elif not unsatisfiable and len(parts) > 1 and rng.random() < 0.5:
        del parts[rng.randrange(len(parts))]
    else:
        for place in rng.choices(range(len(parts)), [part.length for part in parts], k=rng.randint(1, 4)):
            parts[place] = _edited(parts[place], unsatisfiable, rng)
    return " &\n".join(f"({format_formula(part)})" for part in parts)


def _conjuncts(formula: Formula) -> list[Formula]:
    found, pending = [], [(formula.root, True)]
    while pending:
        number, is_positive = pending.pop()
        node = formula.nodes[number]
        if node.op is Op.NOT:
            pending.append((node.left, not is_positive))
        elif node.op is (Op.AND if is_positive else Op.OR):
            pending += [(node.right, is_positive), (node.left, is_positive)]
        else:
            part = formula.subformula(number)
            found.append(part if is_positive else part.negated())
    return found


def _edited(formula: Formula, stronger: bool, rng: Random) -> Formula:
    """With an operator swapped in that direction; or at times, and if none fits, with another literal."""
    strengthen = {formula.root: stronger}
    swaps = []
    for number in reversed(range(formula.length)):
        node, direction = formula.nodes[number], strengthen.get(number, stronger)
        for operand in node.operands:
            turns = node.op is Op.NOT or (node.op is Op.IMPLIES and operand == node.left)
            strengthen[operand] = direction != turns
        swaps += [(number, pair[not direction]) for pair in _IMPLICATIONS if pair[direction] is node.op]
    atoms = [number for number, node in enumerate(formula.nodes) if node.op is Op.ATOM]
    if swaps and rng.random() < 0.8:
        site, op = rng.choice(swaps)
    else:
        site, op = rng.choice(atoms or [-1]), Op.ATOM
    builder, copies = FormulaBuilder(), list[int]()
    for number, node in enumerate(formula.nodes):
        if number == site and op is Op.ATOM:
            atom = builder.atom(name := rng.choice(formula.atoms))
            copies.append(builder.add(Op.NOT, atom) if name == formula.atoms[node.left] else atom)
        else:
            copies.append(
                builder.copy_node(formula, node._replace(op=op) if number == site else node, copies)
            )
    return builder.build(copies[-1])
