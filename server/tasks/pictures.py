"""What a picture of a state graph shows: which states, which edges, and their text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, NamedTuple

from riata.errors import InternalError, LimitReached
from riata.runtime.deadline import Deadline, own_limit
from riata.server.tasks.placement import Edge, place

MAX_STATES = 40
MAX_EDGES = 100
"""The time that `dot` takes grows steeply beyond these."""
_CLEAR_EDGES = 50
"""Among more, a run is hard to follow."""
MAX_STEPS = 100_000
MAX_EXPLORED_STATES = 1_000
_SECONDS = 1.0
LINE_CHARACTERS = 32
_NEIGHBOURS, _RUN_NEIGHBOURS = 3, 2
_CHARACTER_WIDTH, _LINE_HEIGHT = 7.9, 16


@dataclass(frozen=True)
class Diagram:
    """A graph of any size, which is asked only about the states that are drawn."""

    states: range
    initial: Sequence[int]
    lines: Callable[[int], Sequence[str]]
    """A state's name, and then what is true there."""
    arrows: Callable[[int], Iterable[tuple[int, str]]]
    """The targets of a state's transitions, each with its label."""
    name: Callable[[int], str] | None = None
    """All of a state, if its lines may leave something out."""


class _Move(NamedTuple):
    source: int
    target: int
    action: str | None
    """None stands for all the transitions between these states that a run does not take by name."""


def picture(
    diagram: Diagram, run: Sequence[int] = (), loop: int | None = None, actions: Sequence[str] = ()
) -> dict[str, Any]:
    """The whole graph if it is small, and otherwise the run and its neighbours, or else the start.

    `actions` are the labels of the run's moves, where two states may be joined in several ways.
    """
    moves = _moves(run, loop, actions)
    taken, looping = set(moves), set(() if loop is None else moves[loop:])
    if len(set(run)) > MAX_STATES or len(taken) > MAX_EDGES:
        return run_alone(lambda place: diagram.lines(run[place]), len(run), loop, actions)
    states, labels, cut = _part(diagram, run, taken)
    if not taken <= labels.keys():
        raise InternalError("a run that was to be drawn is not a path of its picture")
    keys: dict[_Move, Edge] = {move: (move.source, move.target, number) for number, move in enumerate(labels)}
    texts = {state: _texts(diagram, state) for state in _breadth_first(states, labels)}
    sizes = {state: _size(text["lines"]) for state, text in texts.items()}
    placed = place(sizes, {keys[move]: _width(labels[move]) for move in labels}, {keys[m] for m in taken})
    nodes = [
        {"id": state, **texts[state], "at": placed.centres[state], "size": sizes[state]}
        | {"initial": state in diagram.initial, "cut": state in cut}
        for state in states
    ]
    edges = [
        _edge(move, label, move in taken, move in looping) | placed.routes[keys[move]]
        for move, label in labels.items()
    ]
    drawn = {"size": placed.size, "nodes": nodes, "edges": edges}
    return drawn | {"states": len(diagram.states), "run": list(run), "loop": loop}


def run_alone(
    lines: Callable[[int], Sequence[str]], length: int, loop: int | None, actions: Sequence[str] = ()
) -> dict[str, Any]:
    """A box for each place in a run. The page lays them out in rows, and draws only those in view."""
    require_drawable(length)
    run = list(range(length))
    nodes: list[dict[str, Any]] = [{"id": place, "lines": [*map(clipped, lines(place))]} for place in run]
    edges = [
        _edge(move, move.action or "", True, loop is not None and move.source >= loop)
        for move in _moves(run, loop, actions)
    ]
    box = [max(sides) for sides in zip(*(_size(node["lines"]) for node in nodes), strict=True)]
    sizes = {"box": box, "label_width": max(map(_width, set(actions)), default=0)}
    return sizes | {"nodes": nodes, "edges": edges, "states": None, "run": run, "loop": loop}


def exploring() -> AbstractContextManager[Deadline]:
    """The time to find a model's states."""
    return own_limit(_SECONDS, "the model's states take too long to find")


def require_drawable(steps: int) -> None:
    if steps > MAX_STEPS:
        raise LimitReached(f"the run has more than {MAX_STEPS:,} steps")


def clipped(text: str, room: int = LINE_CHARACTERS) -> str:
    """The middle goes, as names that share a start mostly differ at their ends."""
    return text if len(text) <= room else f"{text[: room // 3]}…{text[room // 3 - room + 1 :]}"


def _moves(run: Sequence[int], loop: int | None, actions: Sequence[str]) -> list[_Move]:
    ends = pairwise([*run, *([] if loop is None else [run[loop]])])
    return [_Move(*pair, actions[number] if actions else None) for number, pair in enumerate(ends)]


def _part(
    diagram: Diagram, run: Sequence[int], taken: set[_Move]
) -> tuple[list[int], dict[_Move, str], set[int]]:
    """The states to draw, with their `_edges`. Of a large or dense graph, only a run's states keep theirs."""
    if len(diagram.states) <= MAX_STATES:
        states = list(dict.fromkeys([*map(int, diagram.initial), *diagram.states]))
        labels, cut = _edges(diagram, states, set(states), taken)
        if not run or len(labels) <= _CLEAR_EDGES:
            return states, labels, cut
    states = _around(diagram, run)
    return states, *_edges(diagram, states, set(run or states), taken)


def _around(diagram: Diagram, run: Sequence[int]) -> list[int]:
    chosen = dict.fromkeys(run or map(int, diagram.initial[: MAX_STATES // 4]))
    frontier, room = list(chosen), MAX_STATES if run else MAX_STATES // 2
    for state in frontier:
        fresh = (target for target, _ in diagram.arrows(state) if target not in chosen)
        for target in islice(fresh, min(_RUN_NEIGHBOURS if run else _NEIGHBOURS, room - len(chosen))):
            chosen[target] = None
            frontier += [] if run else [target]
    return list(chosen)


def _edges(
    diagram: Diagram, states: list[int], sources: set[int], taken: set[_Move]
) -> tuple[dict[_Move, str], set[int]]:
    """The label of each edge to draw, and the states that have more edges than are drawn."""
    shown, cut = set(states), set()
    found: dict[_Move, dict[str, None]] = {}
    for state in states:
        for target, label in diagram.arrows(state):
            if target in shown and state in sources:
                move = _Move(state, target, label)
                found.setdefault(move if move in taken else move._replace(action=None), {})[label] = None
            else:
                cut.add(state)
    kept = sorted(found, key=lambda move: move not in taken)
    cut.update(move.source for move in kept[MAX_EDGES:])
    drawn = set(kept[:MAX_EDGES])
    return {move: ", ".join(filter(None, found[move])) for move in found if move in drawn}, cut


def _edge(move: _Move, label: str, is_taken: bool, is_looping: bool) -> dict[str, Any]:
    edge = move._asdict() | {"label": clipped(label), "taken": is_taken, "looping": is_looping}
    return edge if edge["label"] == label else edge | {"name": label}


def _texts(diagram: Diagram, state: int) -> dict[str, Any]:
    lines = diagram.lines(state)
    return {"lines": [*map(clipped, lines)], "name": diagram.name(state) if diagram.name else " ".join(lines)}


def _breadth_first(states: list[int], moves: Collection[_Move]) -> list[int]:
    ordered: dict[int, None] = {}
    for start in states:
        queue = [start]
        for state in queue:
            if state not in ordered:
                ordered[state] = None
                queue += [move.target for move in moves if move.source == state]
    return list(ordered)


def _width(text: str) -> int:
    return round(len(clipped(text)) * _CHARACTER_WIDTH)


def _size(lines: list[str]) -> list[float]:
    return [max(max(map(_width, lines), default=0) + 22, 44), max(len(lines), 1) * _LINE_HEIGHT + 16]
