"""Drawing a small process and stepping through any. Both see the actions that the target itself hides."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from riata.errors import InputError, LimitReached
from riata.kernels.spaces.successors import ERROR
from riata.models.networks.fluents import initially_true, steps_of
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Move, Network, Vector
from riata.options import Options
from riata.results import Step
from riata.runtime.deadline import Deadline

MOST_CHOICES = 10_000
_NUMBERING_SECONDS = 1.0
Status = Literal["running", "deadlock", "end", "error"]


@dataclass(frozen=True)
class ProcessGraph:
    """State 0 is initial."""

    states: int
    transitions: list[tuple[int, str, int]]
    """Source, action and target, which is -1 for ERROR."""
    ends: list[int]
    """The states that are END."""
    numbers: dict[Vector, int]
    """Of all states but ERROR."""


@dataclass(frozen=True)
class Position:
    """Where a sequence of choices has led."""

    steps: list[Step]
    enabled: list[str]
    """The next choice is an index into this list. An action stands once for each state that it leads to."""
    fluents: list[str]
    status: Status
    state: int | None
    """The state's number in `process_graph`, if there is one."""


def process_graph(
    model: NetworkModel, options: Options, deadline: Deadline, most_states: int = 50
) -> ProcessGraph | None:
    """The target's states and transitions, or None if it has more than `most_states` states."""
    return _explore(model.network(options, deadline), most_states, deadline)


def walk(
    model: NetworkModel, choices: Sequence[int], options: Options, deadline: Deadline, most_states: int = 50
) -> Position:
    """Make each choice in turn, from the initial state."""
    network = model.network(options, deadline)
    vector, moves, actions = network.start, _choices(network, network.start), []
    for number, choice in enumerate(choices, 1):
        deadline.check()
        if not 0 <= choice < len(moves):
            raise InputError(
                f"choice number {number} is {choice}, but {len(moves)} actions are enabled there"
            )
        action, vector = moves[choice]
        actions.append(network.alphabet[action])
        moves = [] if ERROR in vector else _choices(network, vector)
    steps, state = steps_of(actions, model.fluents), None
    with suppress(LimitReached):  # the number is only for a picture
        if graph := _explore(network, most_states, deadline.within(_NUMBERING_SECONDS)):
            state = graph.numbers.get(vector, ERROR)
    return Position(
        steps,
        [network.alphabet[move.action] for move in moves],
        list(steps[-1].fluents or ()) if steps else initially_true(model.fluents),
        status(network, vector),
        state,
    )


def status(network: Network, vector: Vector) -> Status:
    if ERROR in vector:
        return "error"
    return "running" if network.offers(vector) else "end" if network.is_end(vector) else "deadlock"


def _choices(network: Network, vector: Vector) -> list[Move]:
    moves = list(islice(network.moves(vector), MOST_CHOICES + 1))
    if len(moves) > MOST_CHOICES:
        raise LimitReached(f"a state has more than {MOST_CHOICES:,} transitions, too many to step through")
    return list(dict.fromkeys(Move(move.action, (ERROR,)) if move.fails else move for move in moves))


def _explore(network: Network, most_states: int, deadline: Deadline) -> ProcessGraph | None:
    vectors, numbers, transitions, ends = [network.start], {network.start: 0}, [], []
    for source, vector in enumerate(vectors):
        deadline.check()
        moves = _choices(network, vector)
        if not moves and network.is_end(vector):
            ends.append(source)
        for move in moves:
            if not move.fails and numbers.setdefault(move.target, len(vectors)) == len(vectors):
                vectors.append(move.target)
            transitions.append((source, network.alphabet[move.action], numbers.get(move.target, ERROR)))
        if len(vectors) > most_states:
            return None
    return ProcessGraph(len(vectors), transitions, ends, numbers)
