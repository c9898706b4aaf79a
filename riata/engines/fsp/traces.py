"""The check that every FSP trace passes: it is replayed on the component processes, without the kernel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from riata.errors import InternalError
from riata.frontends.fsp.fluents import Fluent, steps_of
from riata.kernels.compilation import Array
from riata.kernels.networks.search import Search
from riata.kernels.networks.tables import TAU
from riata.models.networks.network import Move, Network
from riata.results import Counterexample

ENGINE = "explicit"
ERROR_IS_REACHABLE = "ERROR is reachable, and no violation that avoids it was found; see the safety check"


def moves_through(search: Search, actions: Sequence[int], states: Sequence[int] | Array) -> list[Move]:
    """The moves that reach these states of a search by these actions."""
    vectors = search.vectors(np.array(states, np.int64)).tolist()
    return [Move(action, tuple(vector)) for action, vector in zip(actions, vectors, strict=True)]


def shortest_moves_to(search: Search, state: int) -> list[Move]:
    path = search.path_to(state)
    return moves_through(search, [search.action_between(*pair) for pair in pairwise(path)], path[1:])


def replayed(
    network: Network, fluents: Mapping[str, Fluent], prefix: Sequence[Move], cycle: Sequence[Move] = ()
) -> Counterexample:
    """The run that makes the moves of `prefix`, and then those of `cycle` for ever if there are any."""
    vectors = [network.start, *(move.target for move in [*prefix, *cycle])]
    for vector, move in zip(vectors, [*prefix, *cycle], strict=False):
        after_the_end = move == Move(TAU, vector) and not network.offers(vector)
        if not after_the_end and not network.allows(vector, move):
            raise InternalError("a trace was not a run of the processes")
    if vectors[-1] != vectors[len(prefix)]:
        raise InternalError("a trace's cycle did not return to its start")
    # The fluents repeat only from the cycle's second round. The loop then moves back as far as it can.
    moves = [*prefix, *cycle, *cycle]
    steps, loop = (
        steps_of((network.alphabet[move.action] for move in moves), fluents),
        len(prefix) + len(cycle),
    )
    while cycle and loop and (moves[loop - 1], steps[loop - 1]) == (moves[len(steps) - 1], steps[-1]):
        steps.pop()
        loop -= 1
    return Counterexample(steps, loop if cycle else None)
