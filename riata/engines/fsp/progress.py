"""Progress, as Magee and Kramer define it.

Under fair choice a run ends up in a terminal set of states, a strongly connected set that no transition
leaves, and takes all of its transitions for ever. So progress fails just if such a set lacks the actions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from riata.engines.fsp.exploration import (
    ERROR_IS_REACHABLE,
    StateSpace,
    moves_through,
    shortest_moves_to,
    state_space,
)
from riata.engines.protocol import NetworkProblem, Outcome
from riata.errors import InternalError
from riata.kernels.compilation import Array
from riata.kernels.graphs import bfs_distances, strong_components
from riata.kernels.networks.tables import ERROR
from riata.models.networks.lts import Lts
from riata.models.networks.network import Move, Run
from riata.models.networks.properties import Progress
from riata.options import Options, require_memory
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline

_ALWAYS_FAIR = "progress is defined by fair choice, so it is checked with it"
_DEAD_ENDS = "some runs reach a dead end, which is a terminal set with no actions"
_BYTES_PER_TRANSITION = 48


class _TerminalSets:
    """A system's terminal sets, each known by its first state, and the actions that each one has."""

    def __init__(self, system: Lts, device: str, deadline: Deadline) -> None:
        sources = system.sources()
        self.targets = np.where(system.targets == ERROR, sources, system.targets)
        """With each transition into ERROR turned into a loop, as the graph kernels need."""
        component = strong_components(system.indptr, self.targets, device=device, deadline=deadline)
        of_source = component[sources]
        is_terminal = np.ones(component.max() + 1, np.bool_)
        is_terminal[of_source[(of_source != component[self.targets]) | (system.targets == ERROR)]] = False
        first_states = np.flatnonzero(np.diff(np.maximum.accumulate(component), prepend=-1))
        self.first_states = first_states[is_terminal]
        inside = is_terminal[of_source]
        numbers = (is_terminal.cumsum() - 1)[of_source[inside]]
        width = len(system.alphabet)
        pairs = numbers * width + system.actions[inside]
        is_dense = len(self.first_states) * width <= len(pairs)
        self.sets, self.actions = np.divmod(
            np.flatnonzero(np.bincount(pairs)) if is_dense else np.unique(pairs), width
        )

    def count(self, chosen: Array) -> Array:
        """How many of the chosen actions each set has."""
        return np.bincount(self.sets[chosen[self.actions]], minlength=len(self.first_states))


_TERMINAL_SETS: WeakKeyDictionary[Lts, _TerminalSets] = WeakKeyDictionary()


def decide(problem: NetworkProblem, options: Options, deadline: Deadline) -> Outcome:
    prop, graph = problem.prop, state_space(problem.model, options, deadline)
    assert isinstance(prop, Progress)
    system, device = graph.system, graph.search.device
    with holding(problem.model.lock, deadline):
        if system not in _TERMINAL_SETS:
            needed = _BYTES_PER_TRANSITION * len(system.actions)
            require_memory(needed, options, f"the terminal sets of {system.states:,} states")
            _TERMINAL_SETS[system] = _TerminalSets(system, options.device, deadline)
    terminal = _TERMINAL_SETS[system]
    starving = terminal.first_states[_starves(prop, system, terminal.count)]
    if len(starving):
        outcome = _refutation(graph, prop, int(starving[0]), options, deadline)
    elif system.can_fail:
        outcome = Outcome(None, reason=ERROR_IS_REACHABLE)
    else:
        outcome = Outcome(True)
    warnings = [_ALWAYS_FAIR] * (not options.fair_choice) + [_DEAD_ENDS] * bool(graph.search.dead_ends)
    return replace(outcome, device=device, warnings=warnings)


def _refutation(
    graph: StateSpace, prop: Progress, entrance: int, options: Options, deadline: Deadline
) -> Outcome:
    """A shortest trace to a terminal set, which a plain search from its entrance confirms."""
    system, targets = graph.system, _TERMINAL_SETS[graph.system].targets
    distances = bfs_distances(system.indptr, targets, [entrance], device=options.device, deadline=deadline)
    ahead = distances[system.sources()] >= 0
    present = np.bincount(system.actions[ahead], minlength=len(system.alphabet)) > 0
    starves = _starves(prop, system, lambda chosen: (chosen & present).sum())
    if not starves or (system.targets[ahead] == ERROR).any():
        raise InternalError("a terminal set did not refute the progress property")
    prefix, cycle = shortest_moves_to(graph.search, entrance), _cycle(graph, distances, ahead, prop)
    details = {"terminal_actions": list(compress(system.alphabet, present))}
    if prop.actions is None:
        details["starved_actions"] = list(compress(system.alphabet[1:], ~present[1:]))
    return Outcome(False, Run(prefix, cycle), details=details)


def _starves(prop: Progress, system: Lts, count: Callable[[Array], Array]) -> Array:
    """Whether terminal sets violate the property, given how many of some chosen actions each of them has."""
    if prop.actions is None:
        return count(system.among(system.alphabet[1:])) < len(system.alphabet) - 1
    lacks = count(system.among(prop.actions)) == 0
    return lacks if prop.condition is None else lacks & (count(system.among(prop.condition)) > 0)


def _cycle(graph: StateSpace, distances: Array, inside: Array, prop: Progress) -> list[Move]:
    """A cycle from a terminal set's entrance, which takes an action of the condition if there is one."""
    system = graph.system
    if not inside.any():
        return []
    sources, actions, targets = system.sources()[inside], system.actions[inside], system.targets[inside]
    entrance = int(np.flatnonzero(distances == 0)[0])
    wanted = targets == entrance if prop.condition is None else system.among(prop.condition)[actions]
    turn = np.flatnonzero(wanted)[distances[sources[wanted]].argmin()]
    edges = [*_path(sources, targets, distances, int(sources[turn])), turn]
    if targets[turn] != entrance:
        onward = bfs_distances(
            np.searchsorted(sources, np.arange(system.states + 1)), targets, [targets[turn]]
        )
        edges += _path(sources, targets, onward, entrance)
    return moves_through(graph.search, actions[edges].tolist(), targets[edges])


def _path(sources: Array, targets: Array, distances: Array, goal: int) -> list[int]:
    """The edges of a shortest path to `goal` from the state at distance 0."""
    forward = np.flatnonzero(distances[targets] == distances[sources] + 1)
    arrival = np.zeros(len(distances), np.int64)
    arrival[targets[forward]] = forward
    edges = []
    while distances[goal]:
        edges.append(int(arrival[goal]))
        goal = sources[edges[-1]]
    return edges[::-1]
