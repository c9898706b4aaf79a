"""Many LTL formulas on one graph whose atoms are not labels, but are evaluated when they are needed.

They are laid out as the parser would, for `riata.engines.patterns`. That engine translates a formula's shape
once, and needs to see which atoms are the same, so an atom that is a combination of others is opened.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from riata.engines import patterns
from riata.engines.lassos import lasso
from riata.engines.protocol import Outcome
from riata.kernels.compilation import Array
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, FUTURE_OPS, LEFT, OPERATOR, RIGHT, Op
from riata.kernels.patterns.layout import HOLDS, VIOLATED
from riata.logic.formula import Formula
from riata.logic.shapes import Parsed
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline

_MOST_NODES = 256
"""Of a formula as a tree. A larger one is left undecided, and a larger atom is not opened."""
_MOST_DEPTH = 12
_MOST_CELLS = 2**26
"""States times atoms, for the formulas that are decided in one go."""
_ATOM, _LAST_OPERATOR = Op.ATOM.value, FUTURE_OPS[-1].value
Postfix = list[int]
"""Rows of four, as in a formula's array, but an operand is given by its distance from the operator."""


class Atoms(NamedTuple):
    truth: Callable[[Any], Array]
    opened: Callable[[Any], tuple[Op, Sequence[Any]] | None] = lambda _: None
    """The connective and the operands of an atom that is made of others."""
    justice: Sequence[Hashable] = ()
    """Those that recur on every path that counts, as `patterns.Checker` takes them."""


def decide_many(
    graph: Kripke,
    formulas: Sequence[tuple[Formula, Sequence[Hashable]]],
    atoms: Atoms,
    options: Options,
    deadline: Deadline,
) -> list[Outcome]:
    """Each formula comes with what its atoms stand for. One that needs much effort stays undecided."""
    outcomes: list[Outcome] = []
    while len(outcomes) < len(formulas):
        layout, trees = _Layout(atoms), []
        for formula, meanings in formulas[len(outcomes) :]:
            trees.append(layout.of_formula(formula, meanings))
            if len(layout.columns) * graph.states > _MOST_CELLS:
                break
        with deadline.enforced():
            labels = {str(number): atoms.truth(atom) for number, atom in enumerate(layout.columns)}
        model = Kripke(graph.indptr, graph.indices, graph.initial, labels, copy=False)
        outcomes += _decide(patterns.Checker(model, len(atoms.justice)), trees, options, deadline)
    return outcomes


class _Layout:
    def __init__(self, atoms: Atoms) -> None:
        self._opened, self._known = atoms.opened, dict[Hashable, Postfix]()
        self.columns = list(atoms.justice)

    def of_formula(self, formula: Formula, meanings: Sequence[Hashable]) -> Postfix:
        """Empty if it is too large, or has an operator that the engine does not take."""
        trees: list[Postfix] = []
        for op, left, right, bound in formula.array.tolist():
            if op == _ATOM:
                trees.append(self._of_atom(meanings[left], 0))
            else:
                trees.append(_applied(op, [trees[each] for each in (left, right) if each >= 0], bound))
            if op > _LAST_OPERATOR or len(trees[-1]) > 4 * _MOST_NODES:
                return []
        return trees[-1]

    def _of_atom(self, atom: Hashable, depth: int) -> Postfix:
        if not (tree := self._known.get(atom)):
            if parts := depth < _MOST_DEPTH and self._opened(atom):
                tree = _applied(parts[0].value, [self._of_atom(part, depth + 1) for part in parts[1]], 0)
            if not tree or len(tree) > _MOST_NODES:
                tree = [_ATOM, len(self.columns), -1, 0]
                self.columns.append(atom)
            self._known[atom] = tree
        return tree


def _applied(op: int, operands: list[Postfix], bound: int) -> Postfix:
    if len(operands) == 2:
        return [*operands[0], *operands[1], op, 1 + len(operands[1]) // 4, 1, bound]
    return [*operands[0], op, 1, -1, bound] if operands else [op, -1, -1, bound]


def _decide(
    checker: patterns.Checker, trees: list[Postfix], options: Options, deadline: Deadline
) -> list[Outcome]:
    nodes = np.fromiter(chain.from_iterable(trees), np.int32).reshape(-1, 4)
    ends = np.fromiter(accumulate((len(tree) // 4 for tree in trees), initial=0), np.int64)
    numbers = np.arange(len(nodes)) - np.repeat(ends[:-1], np.diff(ends))
    for column, first in ((LEFT, FIRST_UNARY), (RIGHT, FIRST_BINARY)):
        nodes[:, column] = np.where(nodes[:, OPERATOR] >= first, numbers - nodes[:, column], nodes[:, column])
    parsed, outcomes = Parsed(nodes, ends, np.zeros(len(trees), np.bool_)), [Outcome(None)] * len(trees)
    if verdicts := checker.decide(parsed, np.flatnonzero(np.diff(ends)), options, deadline):
        decided, answers, stages, device = verdicts
        for number, fields, stage in zip(decided.tolist(), answers.fields.tolist(), stages, strict=True):
            outcome, start, size, loop = fields
            if outcome in (HOLDS, VIOLATED):
                path = lasso(answers.lassos[start : start + size], loop) if outcome == VIOLATED else None
                outcomes[number] = Outcome(path is None, path, patterns.NAME, device, stage)
    return outcomes
