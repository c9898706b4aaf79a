"""Deadlock and safety. Both read one breadth-first search, so their traces are shortest ones."""

from __future__ import annotations

from riata.engines.fsp.exploration import shared_search, shortest_moves_to
from riata.engines.protocol import NetworkProblem, Outcome
from riata.kernels.networks.composition import Composition
from riata.kernels.networks.tables import TAU
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Move, Network, Run, Vector
from riata.models.notices import listing
from riata.options import Options
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline


class _DeadlockWatch:
    """Sifts a search's dead ends as they come, since those at END are no deadlocks."""

    def __init__(self, network: Network, search: Composition) -> None:
        self._network, self._search, self._sifted = network, search, 0
        self.first: int | None = None

    def found(self) -> bool:
        while self.first is None and self._sifted < len(self._search.dead_ends):
            dead_ends = self._search.dead_ends[self._sifted]
            deadlocks = dead_ends[~self._network.at_end(self._search, dead_ends)]
            self.first, self._sifted = int(deadlocks[0]) if len(deadlocks) else None, self._sifted + 1
        return self.first is not None


def decide(problem: NetworkProblem, options: Options, deadline: Deadline) -> Outcome:
    with holding(problem.model.lock, deadline):
        return (_deadlock if problem.logic == "deadlock" else _safety)(problem.model, options, deadline)


def _deadlock(model: NetworkModel, options: Options, deadline: Deadline) -> Outcome:
    search = shared_search(model, options, deadline)
    watch = _DeadlockWatch(model.network(options, deadline), search)
    search.run(options, deadline, until=watch.found)
    if watch.first is None:
        return Outcome(True, device=search.device, details={"states": search.states})
    return Outcome(False, Run(shortest_moves_to(search, watch.first)), device=search.device)


def _safety(model: NetworkModel, options: Options, deadline: Deadline) -> Outcome:
    network, search = model.network(options, deadline), shared_search(model, options, deadline)
    # Where no process has an ERROR, a search that has met a deadlock has nothing more to find.
    settled = (
        (lambda: search.failing is not None) if network.can_fail else _DeadlockWatch(network, search).found
    )
    search.run(options, deadline, until=settled)
    if search.failing is None:
        return Outcome(True, device=search.device)
    moves = shortest_moves_to(search, search.failing)
    (action,) = search.actions_along([search.failing, ERROR])
    moves.append(_failing_move(network, moves[-1].target if moves else network.start, action))
    failed = [
        member.name for member, state in zip(network.members, moves[-1].target, strict=True) if state == ERROR
    ]
    undefined = listing(model.undefined, len(model.undefined))
    warnings = [f"not defined, and so ERROR: {undefined}"] if undefined else []
    return Outcome(False, Run(moves), device=search.device, warnings=warnings, details={"error_in": failed})


def _failing_move(network: Network, vector: Vector, action: int) -> Move:
    after = list(vector)
    for number, targets in network.offers(vector).get(action, {}).items():
        if action != TAU or (ERROR in targets and ERROR not in after):
            after[number] = min(targets)
    return Move(action, tuple(after))
