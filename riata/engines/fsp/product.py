"""Fluent LTL by exploring the network in product with an automaton, so that nothing leaves the device.

It lists the automaton's moves for every combination of the fluents, and so suits formulas with few atoms.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from riata.engines.fsp.bad_prefixes import bad_prefix_monitor, ways_to_refute
from riata.engines.fsp.positions import action_classes
from riata.engines.protocol import Outcome
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.networks.composition import Composition
from riata.kernels.networks.monitored import Monitor, Monitored, expand_monitored
from riata.kernels.spaces.cycles import MOST_MARKS
from riata.kernels.spaces.emptiness import Path, accepted_path, path_to_error
from riata.kernels.spaces.paths import moves_along
from riata.kernels.spaces.search import Search
from riata.kernels.spaces.successors import Successors
from riata.logic.buchi import Buchi
from riata.logic.formula import Formula
from riata.logic.translation import translate
from riata.models.networks.fluents import Fluent
from riata.models.networks.lts import Lts
from riata.models.networks.network import Move, Run
from riata.models.networks.properties import Meaning
from riata.options import Options
from riata.runtime.deadline import Deadline, polling

_MOST_LETTER_BITS = 12
_MOST_ROWS = 2**22
_TOO_LARGE = "the formula is too large for a product with the network"


class _Letters(NamedTuple):
    """The fluents are the low bits. Above them is the class of the last action, or 0 at the start."""

    valuation: Array
    """The truth of each atom (columns) at each letter."""
    kept_bits: Array
    set_bits: Array
    start: int

    @property
    def bits(self) -> int:
        return len(self.valuation).bit_length() - 1


class Product:
    """`network` has been searched, and does not reach ERROR. `system` is any of its members."""

    def __init__(
        self,
        network: Composition,
        system: Lts,
        formula: Formula,
        meanings: Mapping[str, Meaning],
        options: Options,
    ) -> None:
        self._network, self._formula, self._options = network, formula, options
        self._letters = _letters_of(system, [meanings[atom] for atom in formula.atoms])

    def lasso(self, deadline: Deadline) -> Outcome:
        """Whether the formula holds on every run."""
        valuation, options = self._letters.valuation, self._options
        automaton = translate(self._formula.negated(), valuation, deadline, options.memory_bytes)
        stage = f"{automaton.strength} automaton"
        if not automaton.core_states:
            return Outcome(True, None, "explicit", self._network.device, stage)
        search = self._search(_moves_of(automaton), len(automaton.transitions), automaton.initial, True)
        path = accepted_path(search, automaton.marks + 1, options, deadline)
        return Outcome(path is None, path and self._run(search, path), "explicit", search.device, stage)

    def shortest_bad_prefix(self, deadline: Deadline) -> Run | None:
        if (ways := ways_to_refute(self._formula)) is None:
            return None
        monitor = bad_prefix_monitor(self._formula, ways, self._letters.valuation, deadline)
        moves = np.column_stack(
            [monitor.sources(), monitor.actions - 1, monitor.targets, 0 * monitor.targets]
        )
        search = self._search(moves, monitor.states, 0, False)
        path = path_to_error(search, self._options, deadline)
        return path and self._run(search, path)

    def _search(self, moves: Array, states: int, initial: int, keep_transitions: bool) -> Search:
        """`moves` has rows of source, letter, target and marks. One more state waits for the first action."""
        letters = self._letters
        _require_rows(states << letters.bits)
        moves = np.vstack([moves, [states, letters.start, initial, 0]]).astype(np.int64)
        places = moves[:, 0] << letters.bits | moves[:, 1]
        order = np.argsort(places, kind="stable")
        rows = np.searchsorted(places[order], np.arange(((states + 1) << letters.bits) + 1)).astype(np.int64)
        targets, marks = (moves[order, column].astype(np.int32) for column in (2, 3))
        monitor = Monitor(rows, targets, marks, letters.kept_bits, letters.set_bits, letters.bits)
        successors = Successors(expand_monitored, Monitored(self._network.successors.tables, monitor, 0))
        start = np.array([[0] * self._network.store.words + [places[-1]]], np.int64)
        return Search(successors, start, keep_transitions=keep_transitions)

    def _run(self, search: Search, path: Path) -> Run:
        """The monitor's marks do not depend on the action, so any action between two states will do."""
        keys, successors = search.keys_of(path.states), search.successors
        by_action = successors._replace(tables=successors.tables._replace(shows_actions=1))
        actions, _ = moves_along(by_action, keys, self._options.memory_bytes)
        vectors = self._network.unpacked(keys[1:]).tolist()
        moves = [
            Move(action, tuple(vector))
            for action, vector in polling(zip(actions.tolist(), vectors, strict=True))
        ]
        return Run(moves) if path.loop is None else Run(moves[: path.loop], moves[path.loop :])


def _require_rows(rows: int) -> None:
    if rows > _MOST_ROWS:
        raise LimitReached(_TOO_LARGE)


def _letters_of(system: Lts, meanings: list[Meaning]) -> _Letters:
    fluents = list(dict.fromkeys(meaning for meaning in meanings if isinstance(meaning, Fluent)))
    classes = action_classes(system, [meaning for meaning in meanings if not isinstance(meaning, Fluent)])
    if (bits := len(fluents) + int(classes.max()).bit_length()) > _MOST_LETTER_BITS:
        raise LimitReached(_TOO_LARGE)
    kept_bits, set_bits = np.zeros(len(classes), np.int64), classes.astype(np.int64) << len(fluents)
    for place, fluent in enumerate(fluents):
        kept_bits[~system.among(fluent.initiating | fluent.terminating)] |= 1 << place
        set_bits[system.among(fluent.initiating)] |= 1 << place
    letters = np.arange(1 << bits)
    valuation = np.zeros((len(letters), len(meanings)), np.bool_)
    for column, meaning in enumerate(meanings):
        if isinstance(meaning, Fluent):
            valuation[:, column] = letters >> fluents.index(meaning) & 1
        else:
            valuation[:, column] = np.isin(letters >> len(fluents), classes[system.among(meaning)])
    start = sum(fluent.initially << place for place, fluent in enumerate(fluents))
    return _Letters(valuation, kept_bits, set_bits, start)


def _moves_of(automaton: Buchi) -> Array:
    """A move inside an accepting component has one mark more than the automaton gives it."""
    _require_rows(sum(map(len, automaton.transitions)) * automaton.letters)
    if automaton.marks >= MOST_MARKS:
        raise LimitReached(_TOO_LARGE)

    def members(letters: int) -> Array:
        packed = np.frombuffer(letters.to_bytes(automaton.letters // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little"))

    moves, every_mark = [], (2 << automaton.marks) - 1
    for source, row in enumerate(automaton.transitions):
        for target, letters, missing in row:
            marks = np.full(automaton.letters, 0 if missing is None else every_mark)
            for mark, lacking in (missing or {}).items():
                marks[members(lacking)] &= ~(1 << mark)
            enabling = members(letters)
            moves.append(np.column_stack(np.broadcast_arrays(source, enabling, target, marks[enabling])))
    return np.concatenate(moves)
