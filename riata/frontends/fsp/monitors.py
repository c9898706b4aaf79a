"""The process of a `constraint` or an `ltl_property`: a deterministic monitor of a safety formula.

A state is the values of the fluents and what progression has left of the formula. An action after which
that is false is refused by a constraint, and leads an `ltl_property` into ERROR. So both notice the
informative bad prefixes (Kupferman and Vardi 2001), as LTSA's automata do.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from riata.errors import LimitReached
from riata.frontends.fsp import limits, syntax
from riata.frontends.fsp.evaluation import Evaluator
from riata.kernels.graphs.steps import Graph
from riata.kernels.graphs.tarjan import tarjan
from riata.kernels.spaces.successors import ERROR
from riata.logic.formula import Formula
from riata.logic.monotone import ENTRIES_BETWEEN_REPORTS, FALSE
from riata.logic.polarity import is_safety
from riata.logic.progression import Letter, Progression
from riata.logic.translation import translate
from riata.models.networks.fluents import Fluent
from riata.models.networks.lts import TAU_NAME, Lts
from riata.models.networks.properties import Assertion, Meaning
from riata.runtime.deadline import in_force

Rows = list[list[tuple[Letter, int]]]
"""For each state and action, the truth of the atoms after it, and the next state or `ERROR`."""
Spend = Callable[[int], None]


def monitor_process(
    monitor: syntax.Monitor, assertion: Assertion, alphabet: Sequence[str], evaluator: Evaluator
) -> Lts:
    """It is not yet minimal."""
    spend, subject = partial(evaluator.spend, place=monitor.name), f"the {monitor.keyword} {assertion.name}"
    try:
        # Without a foreign action, `<>a` would pass for safety: its alphabet has only the run a, a, ...
        is_safe = is_safety(assertion.formula) or _notices_every_violation(
            _explore(assertion, [TAU_NAME, *alphabet], spend), assertion.formula, spend
        )
    except LimitReached as limit:
        in_force().check()  # the user's own limit is no fault of the model
        raise monitor.name.error(f"{subject} is too large: {limit}") from None
    if not is_safe:
        raise monitor.name.error(
            f"{subject} must be a safety formula to be a process, but a run can violate it with no action"
            " at which that shows; write W for U, or check it as an assert"
        )
    rows = _explore(assertion, alphabet, spend)
    edges = [
        (state, action, target)
        for state, row in enumerate(rows)
        for action, (_, target) in enumerate(row, 1)
        if target != ERROR or monitor.keyword == "ltl_property"
    ]
    return Lts.from_edges([TAU_NAME, *alphabet], len(rows), edges)


def _explore(assertion: Assertion, actions: Sequence[str], spend: Spend) -> Rows:
    formula = assertion.formula
    meanings = [assertion.meanings[atom] for atom in formula.atoms]
    spend(len(actions) * len(meanings))
    # Letters are handled as integers with a byte for each atom.
    fluents = _bytes_where(meanings, lambda meaning: isinstance(meaning, Fluent))
    initially = _bytes_where(meanings, lambda meaning: isinstance(meaning, Fluent) and meaning.initially)
    effects = [_effect(action, meanings) for action in actions]
    progression, letters = Progression(formula, lambda _: spend(ENTRIES_BETWEEN_REPORTS)), dict[int, Letter]()
    states = [(progression.start, initially)]
    numbers = {states[0]: 0}
    rows: Rows = []
    for residual, before in states:
        spend(limits.MONITOR_STEP_COST * len(actions))
        rows.append([])
        for made_true, made_false in effects:
            if (after := before & ~made_false | made_true) not in letters:
                spend(formula.length)
                letters[after] = after.to_bytes(len(meanings), "little")
            target = progression.step(residual, letters[after]), after & fluents
            if target[0] != FALSE and numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
            rows[-1].append((letters[after], ERROR if target[0] == FALSE else numbers[target]))
    return rows


def _effect(action: str, meanings: Sequence[Meaning]) -> tuple[int, int]:
    """The atoms that the action makes true, and the fluents that it makes false."""
    return (
        _bytes_where(meanings, lambda m: action in (m.initiating if isinstance(m, Fluent) else m)),
        _bytes_where(meanings, lambda m: isinstance(m, Fluent) and action in m.terminating),
    )


def _bytes_where(meanings: Sequence[Meaning], test: Callable[[Meaning], bool]) -> int:
    return int.from_bytes(bytes(map(test, meanings)), "little")


def _notices_every_violation(rows: Rows, formula: Formula, spend: Spend) -> bool:
    """Whether no run that avoids ERROR is accepted by the Büchi automaton of the negation.

    That admits safety formulas in another form, such as `<>r -> (!p U r)`.
    """
    letters = {letter: number for number, letter in enumerate({letter for row in rows for letter, _ in row})}
    table = np.array([list(letter) for letter in letters], np.bool_)
    deadline = in_force().within(limits.MONITOR_SECONDS)
    automaton = translate(formula.negated(), table, deadline, limits.MONITOR_BYTES)
    if not automaton.core_states:
        return True
    pairs = [(0, automaton.initial)]
    numbers, edges = {pairs[0]: 0}, list[list[tuple[int, set[int] | None]]]()
    for state, own in pairs:
        spend(len(rows[state]) * len(automaton.transitions[own]))
        edges.append([])
        for letter, target in rows[state]:
            bit = 1 << letters[letter]
            for to, guard, missing in automaton.transitions[own]:
                if target != ERROR and guard & bit:
                    if numbers.setdefault((target, to), len(pairs)) == len(pairs):
                        pairs.append((target, to))
                    lacked = None if missing is None else {mark for mark in missing if missing[mark] & bit}
                    edges[-1].append((numbers[target, to], lacked))
    indptr = np.array([0, *accumulate(map(len, edges))], np.int64)
    graph = Graph(indptr, np.array([target for row in edges for target, _ in row], np.int32))
    components = tarjan(graph, deadline).tolist()
    always_lacked: dict[int, set[int]] = {}
    for component, row in zip(components, edges, strict=True):
        for target, lacked in row:
            if lacked is not None and components[target] == component:
                always_lacked[component] = always_lacked.get(component, lacked) & lacked
    return all(always_lacked.values())
