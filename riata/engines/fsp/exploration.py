"""The searches of a network that its properties share, and the moves along them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.networks.search import Search
from riata.models.networks.lts import Lts
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Move
from riata.options import Options
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline, polling

ERROR_IS_REACHABLE = "ERROR is reachable, and no violation that avoids it was found; see the safety check"


class StateSpace(NamedTuple):
    """All of a network's states, with the actions that the model hides still in view."""

    system: Lts
    search: Search


def shared_search(model: NetworkModel, options: Options, deadline: Deadline) -> Search:
    """The search as far as it has come, which may keep no transitions. The caller holds the model's lock."""
    if (key := (Search, options.device)) not in model.kept:
        model.kept[key] = model.network(options, deadline).search(options, keep_transitions=False)
    search: Search = model.kept[key]
    return search


def state_space(model: NetworkModel, options: Options, deadline: Deadline) -> StateSpace:
    with holding(model.lock, deadline):
        if (key := (StateSpace, options.device)) not in model.kept:
            forget_search(model, options)
            network = model.network(options, deadline)
            search = network.search(options, keep_transitions=True).run(options, deadline)
            model.kept[Search, options.device] = search
            model.kept[key] = StateSpace(Lts.from_rows(network.alphabet, *search.take_transitions()), search)
        space: StateSpace = model.kept[key]
    return space


def forget_search(model: NetworkModel, options: Options) -> None:
    """Free its memory for a larger one."""
    model.kept.pop((Search, options.device), None)


def moves_through(search: Search, actions: Sequence[int], states: Sequence[int] | Array) -> list[Move]:
    """The moves that reach these states of a search by these actions."""
    pairs = zip(actions, search.vectors(np.array(states, np.int64)), strict=True)
    return [Move(action, tuple(vector.tolist())) for action, vector in polling(pairs)]


def shortest_moves_to(search: Search, state: int) -> list[Move]:
    path = search.path_to(state)
    return moves_through(search, [search.action_between(*pair) for pair in pairwise(path)], path[1:])
