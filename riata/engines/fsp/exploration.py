"""The searches of a network that its properties share, and the moves along them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.networks.composition import Composition
from riata.models.networks.lts import Lts
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Move
from riata.options import Options
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline, polling


class StateSpace(NamedTuple):
    """All of a network's states, with the actions that the model hides still in view."""

    system: Lts
    search: Composition


def shared_search(model: NetworkModel, options: Options, deadline: Deadline) -> Composition:
    """The search as far as it has come, which may keep no transitions. The caller holds the model's lock."""
    if (key := (Composition, options.device)) not in model.kept:
        model.kept[key] = model.network(options, deadline).search(options, keep_transitions=False)
    search: Composition = model.kept[key]
    return search


def explored(model: NetworkModel, options: Options, deadline: Deadline) -> Composition:
    """A complete search, which keeps its transitions on its device."""
    with holding(model.lock, deadline):
        if (key := (explored, options.device)) not in model.kept:
            forget_search(model, options)
            search = model.network(options, deadline).search(options, keep_transitions=True)
            model.kept[key] = model.kept[Composition, options.device] = search.run(options, deadline)
        found: Composition = model.kept[key]
    return found


def state_space(model: NetworkModel, options: Options, deadline: Deadline) -> StateSpace:
    with holding(model.lock, deadline):
        if (key := (StateSpace, options.device)) not in model.kept:
            search, alphabet = explored(model, options, deadline), model.network(options, deadline).alphabet
            model.kept[key] = StateSpace(Lts.from_rows(alphabet, *search.host_transitions()), search)
        space: StateSpace = model.kept[key]
    return space


def forget_search(model: NetworkModel, options: Options) -> None:
    """Free its memory for a larger one."""
    model.kept.pop((Composition, options.device), None)


def moves_through(search: Composition, actions: Sequence[int], states: Sequence[int] | Array) -> list[Move]:
    """The moves that reach these states of a search by these actions."""
    pairs = zip(actions, search.vectors(np.array(states, np.int64)), strict=True)
    return [Move(action, tuple(vector.tolist())) for action, vector in polling(pairs)]


def shortest_moves_to(search: Composition, state: int) -> list[Move]:
    path = search.path_to(state)
    return moves_through(search, search.actions_along(path), path[1:])
