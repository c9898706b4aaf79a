"""Vacuous truth (Beer, Ben-David, Eisner and Rodeh 2001; Kupferman and Vardi 2003).

A part of a formula does not affect a model's satisfying it if the formula still holds with that part at
its worst: false where the part counts for the formula, true where it counts against. Each such claim is
proved by an exact engine. The condition of an implication is not tried, since a promise that is kept even
unasked is no sign of a mistake.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import TRUE
from riata.errors import LimitReached
from riata.explanation.phrases import Phrases
from riata.logic.formula import Counted, Formula, FormulaBuilder, Node, Op
from riata.logic.intervals import add_counted
from riata.logic.polarity import polarities
from riata.logic.projection import projected
from riata.models.circuits import CircuitModel, CircuitProperty
from riata.models.kripke import Kripke
from riata.models.model import Model, Property
from riata.models.networks.properties import Assertion
from riata.models.systems import SystemProperty
from riata.options import Options
from riata.portfolio import checking
from riata.runtime.deadline import Deadline

MAX_CHECKS = 200
MAX_WARNINGS = 3
_FREE_ATOMS = 6
"""Up to this many atoms, the formula is also tried on the structure that allows every run."""
_ATOMS_TRIED = 20
"""Of a formula on a transition system."""
Holds = Callable[[Formula], bool]


class _Occurrence(NamedTuple):
    """The operand on this `side` of node `parent`, which itself occurs at `above` or is the root."""

    above: _Occurrence | None
    parent: int
    side: int


def vacuity_warnings(model: Model, prop: Property, options: Options, deadline: Deadline) -> list[str]:
    """Warnings about a property that was proved. At a limit, the last one says that the search stopped."""
    exact = replace(options, engine="exact", explain=False)
    found: list[str] = []
    try:
        if isinstance(model, CircuitModel) and isinstance(prop, CircuitProperty):
            return _without_paths(model, prop, exact, deadline)
        if prop.formula is None:
            return []
        if isinstance(prop, SystemProperty):
            found.extend(
                _idle_atoms(prop.formula, partial(_holds, model, replace(prop, triggers=()), exact, deadline))
            )
            return found
        holds = partial(_holds, model, prop, exact, deadline)
        written = prop.projection[0] if isinstance(prop, Assertion) and prop.projection else prop.formula
        for warning in _idle_parts(written, holds, Phrases(written, model.kind), deadline):
            found.append(warning)
            if len(found) == MAX_WARNINGS:
                break
        if not found and prop.logic != "CTL" and _is_valid(written, exact, deadline):
            found.append("vacuous truth: the formula holds on every model, so it says nothing about this one")
    except (LimitReached, MemoryError) as limit:
        if not found:
            found.append(f"the search for parts that never matter stopped early: {str(limit) or 'no memory'}")
    return found


def _holds(model: Model, prop: Property, options: Options, deadline: Deadline, formula: Formula) -> bool:
    if isinstance(prop, Assertion) and prop.projection:
        formula = projected(formula, prop.projection[1])
    return checking.holds(model, replace(prop, formula=formula), options, deadline)


def _without_paths(
    model: CircuitModel, prop: CircuitProperty, options: Options, deadline: Deadline
) -> list[str]:
    """At its worst, every step is bad, or meets the justice conditions."""
    if not len(model.aig.constraints) + prop.is_justice * len(model.aig.fairness):
        return []
    if not checking.holds(model, replace(prop, literals=(TRUE,)), options, deadline):
        return []
    if prop.is_justice:
        return [
            "vacuous: no infinite path meets the constraints and fairness, so every justice property holds"
        ]
    return ["vacuous: no first step meets the constraints, so every property holds"]


def _idle_atoms(formula: Formula, holds: Holds) -> Iterator[str]:
    """Try each atom that has one polarity, in all its places at once."""
    signs = set(polarities(formula))
    atoms = [number for number, node in enumerate(formula.nodes) if node.op is Op.ATOM]
    for atom in atoms[:_ATOMS_TRIED]:
        if (worst := (atom, False) in signs) != ((atom, True) in signs):
            array = formula.array.copy()
            array[atom] = Node(Op.TRUE if worst else Op.FALSE)
            if holds(Formula(array, formula.atoms).subformula(formula.root)):
                text = formula.atoms[formula.nodes[atom].left][:200]
                yield f"vacuous: it still holds with {str(worst).upper()} in place of {text}"


def _idle_parts(formula: Formula, holds: Holds, phrases: Phrases, deadline: Deadline) -> Iterator[str]:
    """Try the operands of binary operators, largest first. An idle part's own parts are not tried."""
    pending: deque[tuple[_Occurrence | None, int, bool]] = deque([(None, formula.root, True)])
    checks = 0
    while pending:
        deadline.check()
        above, number, positive = pending.popleft()
        node = formula.as_written(number)
        if node.op in (Op.XOR, Op.IFF):
            continue  # Their operands count both for and against, so neither value is the worst.
        for side, operand in enumerate(node.operands):
            if positive and side == condition_side(formula, number):
                continue
            occurrence = _Occurrence(above, number, side)
            counts_for = positive != (node.op is Op.NOT or (node.op is Op.IMPLIES and side == 0))
            if _is_worth_trying(formula, number, side, positive):
                if (checks := checks + 1) > MAX_CHECKS:
                    raise LimitReached(f"it tries the {MAX_CHECKS} largest")
                if holds(_with_constant(formula, occurrence, not counts_for)):
                    yield _warning(formula, number, side, counts_for, phrases)
                    continue
            pending.append((occurrence, operand, counts_for))


def _is_worth_trying(formula: Formula, number: int, side: int, positive: bool) -> bool:
    node = formula.as_written(number)
    if len(node.operands) < 2 or formula.as_written(node.operands[side]).op in (Op.TRUE, Op.FALSE):
        return False
    # There an operand at its worst puts the whole operator at its worst, which is tried further up.
    return node.op not in ((Op.AND,) if positive else (Op.OR, Op.IMPLIES))


def condition_side(formula: Formula, number: int) -> int | None:
    """Which operand is the condition of `a -> b`, or of the same thing written `!a | b`."""
    node = formula.as_written(number)
    if node.op is Op.IMPLIES:
        return 0
    negated = [formula.as_written(operand).op is Op.NOT for operand in node.operands]
    return negated.index(True) if node.op is Op.OR and sum(negated) == 1 else None


def _with_constant(formula: Formula, occurrence: _Occurrence | None, value: bool) -> Formula:
    """The formula with a constant in place of one occurrence of a part, which may have others."""
    builder = FormulaBuilder()
    copies = builder.copies(formula)
    changed = builder.constant(value)
    while occurrence is not None:
        occurrence, number, side = occurrence
        node = formula.as_written(number)
        operands = [changed if place == side else copies[each] for place, each in enumerate(node.operands)]
        if isinstance(node, Counted):
            changed = add_counted(builder, node.op, operands, node.low, node.high, node.quantifier)
        else:
            changed = builder.add(node.op, operands[0], operands[1] if operands[1:] else -1, node.bound)
    return builder.build(changed)


def _warning(formula: Formula, number: int, side: int, counts_for: bool, phrases: Phrases) -> str:
    node = formula.as_written(number)
    part = phrases[node.operands[side]]
    asking = condition_side(formula, number)
    if asking is None or not counts_for:
        worst = "false" if counts_for else "true"
        return f"vacuous truth: {part!r} never matters; the formula also holds with {worst} in its place"
    condition = node.operands[asking]
    trigger = phrases[condition if node.op is Op.IMPLIES else formula.nodes[condition].left]
    return f"vacuous truth: {trigger!r} never occurs where it would matter, so {part!r} is never tested"


def _is_valid(formula: Formula, options: Options, deadline: Deadline) -> bool:
    atoms = len(formula.atoms)
    if not 0 < atoms <= _FREE_ATOMS:
        return False
    states = np.arange(2**atoms)
    labels = (states[:, None] >> np.arange(atoms)) & 1 == 1
    indptr = np.arange(len(states) + 1) * len(states)
    every_run = Kripke(indptr, np.tile(states, len(states)), states, labels, formula.atoms)
    return checking.ltl_holds(every_run, formula, options, deadline)
