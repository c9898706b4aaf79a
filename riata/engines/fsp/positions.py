"""The Kripke structure on which fluent LTL is plain LTL.

Its states are the positions of runs. A position lies just after an action, and is made of the process's
state, the values of the fluents, and what the atoms can tell of that action. The composition kernel builds
it: each fluent is a two-state process, and one more process remembers the last action. A run that has
ended, or failed, goes on with taus.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.networks.composition import Composition
from riata.kernels.networks.tables import TAU, Process
from riata.kernels.spaces.successors import ERROR
from riata.models.kripke import Kripke
from riata.models.networks.fluents import Fluent
from riata.models.networks.lts import Lts
from riata.models.networks.properties import Meaning
from riata.options import Options, require_memory
from riata.runtime.deadline import Deadline

_SHIFT = 1  # added to each action's number, so that the observers can take part in a tau
_SYSTEM, _LAST_ACTION, _FIRST_FLUENT = range(3)
_BYTES_PER_TRANSITION = 40


class Positions(NamedTuple):
    kripke: Kripke
    search: Composition
    """Its state 0 lies before the first action, and its state `n + 1` is position `n`."""
    error_atom: str | None
    """True once the run has failed, if it can."""

    def actions_along(self, path: Sequence[int]) -> list[int]:
        """Actions that lead from the start through these positions."""
        states = [0, *(position + 1 for position in path)]
        return [action - _SHIFT for action in self.search.actions_along(states)]

    def process_states(self, positions: Array) -> Array:
        return self.search.local_states(_SYSTEM, positions + 1)


def positions_of(
    system: Lts, meanings: Mapping[str, Meaning], options: Options, deadline: Deadline
) -> Positions:
    fluents = {atom: meaning for atom, meaning in meanings.items() if isinstance(meaning, Fluent)}
    sets = {atom: meaning for atom, meaning in meanings.items() if not isinstance(meaning, Fluent)}
    classes = action_classes(system, list(sets.values()))
    require_memory(
        _BYTES_PER_TRANSITION * (int(classes.max()) + 1) * len(classes),
        options,
        f"the labels of {system.states:,} states",
    )
    processes = [_endless(system), _last_action(classes), *(_fluent(system, f) for f in fluents.values())]
    yields = np.zeros(len(system.alphabet) + _SHIFT, np.bool_)
    search = Composition(processes, yields, options, keep_transitions=True).run(options, deadline)
    require_memory(
        search.store.other_bytes + 2 * search.states * len(meanings),
        options,
        f"the labels of {search.states:,} states",
    )
    keys = search.all_keys()[1:]
    truth = {
        atom: search.field_of(number, keys) != fluent.initially
        for number, (atom, fluent) in enumerate(fluents.items(), _FIRST_FLUENT)
    }
    last_class = search.field_of(_LAST_ACTION, keys)
    for atom, actions in sets.items():
        truth[atom] = np.isin(np.arange(classes.max() + 1), classes[system.among(actions)])[last_class]
    error_atom = None
    if system.can_fail:
        error_atom = next(name for name in ("ERROR", "(ERROR)") if name not in meanings)
        truth[error_atom] = search.field_of(_SYSTEM, keys) == system.states
    indptr, _, targets = search.host_transitions()
    targets -= 1
    kripke = Kripke(indptr[1:] - indptr[1], targets[indptr[1] :], targets[: indptr[1]], truth, copy=False)
    return Positions(kripke, search, error_atom)


def action_classes(system: Lts, sets: Sequence[frozenset[str]]) -> Array:
    """A number from 1 for each action, the same for actions that lie in the same sets."""
    memberships: list[list[int]] = [[] for _ in system.alphabet]
    for number, actions in enumerate(sets):
        for action in actions & system.numbers.keys():
            memberships[system.numbers[action]].append(number)
    numbers: dict[tuple[int, ...], int] = {}
    return np.array([numbers.setdefault(tuple(found), len(numbers) + 1) for found in memberships], np.int32)


def _endless(system: Lts) -> Process:
    """The system with ERROR as its last state, and a tau from each dead end to itself."""
    indptr = np.append(system.indptr, system.indptr[-1])
    dead_ends = np.flatnonzero(indptr[1:] == indptr[:-1])
    places = indptr[dead_ends]
    actions = np.insert(system.actions, places, TAU) + _SHIFT
    targets = np.insert(np.where(system.targets == ERROR, system.states, system.targets), places, dead_ends)
    indptr += np.searchsorted(dead_ends, np.arange(len(indptr)))
    return Process(indptr, actions, targets, np.arange(len(system.alphabet)) + _SHIFT)


def _observer(actions: Array, targets: Array, states: int) -> Process:
    """A process that never refuses its actions, each of which has one target wherever it is taken."""
    indptr = np.arange(states + 1) * len(actions)
    return Process(indptr, np.tile(actions + _SHIFT, states), np.tile(targets, states), actions + _SHIFT)


def _last_action(classes: Array) -> Process:
    return _observer(np.arange(len(classes)), classes, int(classes.max()) + 1)


def _fluent(system: Lts, fluent: Fluent) -> Process:
    """In state 0 the fluent has its initial value."""
    actions = np.flatnonzero(system.among(fluent.initiating | fluent.terminating))
    return _observer(
        actions, (system.among(fluent.initiating)[actions] != fluent.initially).astype(np.int32), 2
    )
