"""From an LTL formula to a generalised Büchi automaton: rewrite, unfold the tableau, and reduce it.

The reduction (Somenzi and Bloem 2000) finds the accepting components, drops states that lead to none,
drops the marks that a component does not need, and merges states whose moves are the same.
"""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs.steps import Graph
from riata.kernels.graphs.tarjan import tarjan
from riata.logic.buchi import Buchi, Transition
from riata.logic.budget import Budget
from riata.logic.formula import Formula
from riata.logic.rewriting import NormalForms, rewrite
from riata.logic.tableau import Move, State, Tableau, merged
from riata.runtime.deadline import Deadline

Rows = list[dict[int, Move]]
"""For each state, its move to each target. State 0 is initial."""

_STATES_PER_REPORT = 256


def translate(formula: Formula, alphabet: Array, deadline: Deadline, memory: int) -> Buchi:
    """An automaton for the words that satisfy the formula, which has no bounds.

    `alphabet[letter, i]` is the truth of `formula.atoms[i]`. Raises `LimitReached` when the time is up, or
    rather than take more than about `memory` bytes.
    """
    budget = Budget(deadline, memory, len(alphabet))
    forms = NormalForms((1 << len(alphabet)) - 1, budget)
    columns = np.packbits(alphabet, axis=0, bitorder="little").T
    root = rewrite(formula, [int.from_bytes(column.tobytes(), "little") for column in columns], forms)
    tableau = Tableau(forms, budget)
    rows = _merge_twins(_unfold(tableau, tableau.state_for(root), deadline), budget)
    return _reduce(rows, len(alphabet), budget)


def _unfold(tableau: Tableau, initial: State, deadline: Deadline) -> Rows:
    states, numbers = [initial], {initial: 0}
    rows: Rows = []
    for state in states:
        moves = tableau.moves_from(state)
        for target in moves:
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
        rows.append({numbers[target]: move for target, move in moves.items()})
        if len(rows) % _STATES_PER_REPORT == 0:
            deadline.report(f"translating the formula: {len(states):,} automaton states")
    return rows


def _merge_twins(rows: Rows, budget: Budget) -> Rows:
    """Send every move to the first of the states that have the same moves. The others keep none."""
    firsts: dict[object, int] = {}
    twins = []
    for state, row in enumerate(rows):
        budget.work(1 + len(row))
        moves = frozenset(
            (target, move.letters, frozenset(move.broken.items())) for target, move in row.items()
        )
        twins.append(firsts.setdefault(moves, state))
    if len(firsts) == len(rows):
        return rows
    redirected: Rows = [{} for _ in rows]
    for state in firsts.values():
        budget.work(1 + len(rows[state]))
        row = redirected[state]
        for target, move in rows[state].items():
            row[twins[target]] = merged(row[twins[target]], move) if twins[target] in row else move
    return redirected


def _reduce(rows: Rows, letters: int, budget: Budget) -> Buchi:
    indptr = np.array([0, *accumulate(map(len, rows))], np.int64)
    graph = Graph(indptr, np.array([target for row in rows for target in row], np.int32))
    components: list[int] = tarjan(graph, budget.deadline).tolist()
    marks = _marks_by_accepting_component(rows, components, budget)
    core = [state for state, component in enumerate(components) if component in marks]
    numbers = _number_ancestors(rows, core, budget)
    transitions, sink = [], None
    for state, number in numbers.items():
        budget.work(1 + len(rows[state]))
        row, own_marks = [], marks.get(components[state])
        for target, move in rows[state].items():
            if own_marks is not None and components[target] == components[state]:
                missing = {own_marks[promise]: where for promise, where in move.broken.items()}
                row.append(Transition(numbers[target], move.letters, missing))
            elif target in numbers:
                row.append(Transition(numbers[target], move.letters, None))
        transitions.append(sorted(row, key=lambda move: move.missing is None))
        if row == [Transition(number, (1 << letters) - 1, {})]:
            sink = number
    return Buchi(transitions, numbers.get(0, 0), len(core), sink, letters)


def _marks_by_accepting_component(
    rows: Rows, components: list[int], budget: Budget
) -> dict[int, dict[int, int]]:
    """A mark for each promise that a move inside the component breaks, if some move keeps each of them."""
    promises: dict[int, dict[int, int]] = {}
    never_kept: dict[int, set[int]] = {}
    for state, row in enumerate(rows):
        budget.work(1 + len(row))
        component = components[state]
        for target, (letters, broken) in row.items():
            if components[target] == component:
                marks = promises.setdefault(component, {})
                for promise in broken:
                    marks.setdefault(promise, len(marks))
                always_broken = {promise for promise, where in broken.items() if where == letters}
                never_kept[component] = never_kept.get(component, always_broken) & always_broken
    return {component: marks for component, marks in promises.items() if not never_kept[component]}


def _number_ancestors(rows: Rows, core: list[int], budget: Budget) -> dict[int, int]:
    """New numbers for the states of the core, and after them for the others that lead there."""
    predecessors: list[list[int]] = [[] for _ in rows]
    for state, row in enumerate(rows):
        budget.work(1 + len(row))
        for target in row:
            predecessors[target].append(state)
    useful = list(core)
    numbers = {state: number for number, state in enumerate(useful)}
    for state in useful:
        for predecessor in predecessors[state]:
            if numbers.setdefault(predecessor, len(useful)) == len(useful):
                useful.append(predecessor)
    return numbers
