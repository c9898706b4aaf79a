"""Many formulas on one network: the positions of its runs are listed once, with all actions and fluents."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from riata.engines.fsp.exploration import explored, moves_through, state_space
from riata.engines.fsp.positions import positions_of
from riata.engines.protocol import Outcome
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.logic.polarity import is_safety
from riata.models.networks.fluents import Fluent
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Move, Run
from riata.models.networks.properties import Assertion, Meaning
from riata.options import Options
from riata.portfolio.assertions import ENDED_RUNS
from riata.portfolio.many_formulas import Atoms, decide_many
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline

_MOST_TRANSITIONS = 100_000
"""Of the network. Past that, it pays to list only the positions that one formula can tell apart."""
_MOST_CELLS = 2**26


class ListedNetwork:
    def __init__(self, model: NetworkModel, options: Options, deadline: Deadline) -> None:
        search = explored(model, options, deadline)
        atoms = len(model.network(options, deadline).alphabet) + len(model.fluents)
        if search.failing is not None or search.transitions > min(_MOST_TRANSITIONS, _MOST_CELLS // atoms):
            raise LimitReached("the positions are not listed for all formulas")
        self._space = system, _ = state_space(model, options, deadline)
        meanings: dict[str, Meaning] = {action: frozenset([action]) for action in system.alphabet[1:]}
        # Fluents that are independent of the process would multiply its states.
        modest = replace(options, memory=min(options.memory, 4 * _MOST_CELLS / 2**30))
        self._positions = positions_of(system, {**meanings, **model.fluents}, modest, deadline)
        self._names = {fluent: name for name, fluent in model.fluents.items()}
        self._moves: dict[tuple[int, ...], Move] = {}

    def solve_many(self, asserts: Sequence[Assertion], options: Options, deadline: Deadline) -> list[Outcome]:
        """What only fair choice can tell stays undecided."""
        formulas = [(each.formula, [each.meanings[atom] for atom in each.formula.atoms]) for each in asserts]
        outcomes = decide_many(self._positions.kripke, formulas, Atoms(self._truth), options, deadline)
        warnings = [ENDED_RUNS] * bool(self._space.search.dead_ends)
        for number, (asked, outcome) in enumerate(zip(asserts, outcomes, strict=True)):
            if outcome.holds is False and options.fair_choice and not is_safety(asked.formula):
                outcomes[number] = Outcome(None)
            elif outcome.holds is not None:
                path = outcome.evidence
                run = path and self._run_along(path.states.tolist(), path.loop)
                outcomes[number] = replace(outcome, evidence=run, warnings=warnings)
        return outcomes

    def _truth(self, meaning: Meaning) -> Array:
        names = [self._names[meaning]] if isinstance(meaning, Fluent) else list(meaning)
        return np.logical_or.reduce(self._positions.kripke.valuation(names), axis=1)

    def _run_along(self, path: list[int], loop: int) -> Run:
        closed = [*path, path[loop]]
        edges = list(zip([-1, *closed], closed, strict=False))
        if not all(map(self._moves.__contains__, edges)):
            actions, states = self._positions.actions_along(closed), np.array(closed)
            moves = moves_through(self._space.search, actions, self._positions.process_states(states))
            self._moves.update(zip(edges, moves, strict=True))
        moves = [self._moves[edge] for edge in edges]
        return Run(moves[: loop + 1], moves[loop + 1 :])


def keep(model: NetworkModel, options: Options, deadline: Deadline) -> ListedNetwork | None:
    """List the positions, unless that has been done or tried. None if they are too many."""
    with suppress(LimitReached), holding(model.lock, deadline):
        if "listed" not in model.kept:
            model.kept["listed"] = None
            model.kept["listed"] = ListedNetwork(model, options, deadline)
    listed: ListedNetwork | None = model.kept.get("listed")
    return listed
