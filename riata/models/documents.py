"""A Kripke structure as the mapping of `states`, `initial` and `transitions` that JSON and YAML hold."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from riata import limits
from riata.errors import InputError
from riata.models.notices import nearest
from riata.models.validation import text_of
from riata.models.weights import BadWeight, weight_of

Place = tuple[str | int, ...]
_LISTS = (list, tuple, set, frozenset)


class DocumentError(InputError):
    """A fault at a place in the document, which a reader that has the text turns into a line and column."""

    def __init__(self, message: str, place: Place = ()) -> None:
        where = "".join(f"[{key!r}]" if depth else str(key) for depth, key in enumerate(place))
        super().__init__(f"{where}: {message}" if where else message)
        self.place = place


def arguments_of(document: Any) -> dict[str, Any]:
    """The keywords of `Kripke.from_edges` that make this structure."""
    if not isinstance(document, Mapping):
        raise DocumentError("a model is a mapping with the keys states, initial and transitions")
    for key in ("states", "initial", "transitions"):
        if key not in document:
            similar = nearest(key, [other for other in document if isinstance(other, str)], 0.6)
            hint = f"; is {similar!r} meant?" if similar else ""
            cause = "no initial state: " if key == "initial" else ""
            raise DocumentError(f"the model has {cause}no key {key!r}{hint}")
    numbers, labels, atoms = _states(document["states"])
    initial = document["initial"]
    initial = [initial] if isinstance(initial, str | int) else _items(initial, ("initial",))
    if not initial:
        raise DocumentError("the model has no initial state", ("initial",))
    starts = [_state(name, numbers, ("initial", index)) for index, name in enumerate(initial)]
    edges, weights = _transitions(_items(document["transitions"], ("transitions",)), numbers)
    structure = {"states": len(numbers), "edges": edges, "initial": starts, "probabilities": weights}
    return structure | {"labels": labels, "atoms": atoms, "names": numbers}


def _items(value: Any, place: Place) -> list[Any]:
    if value is not None and not isinstance(value, _LISTS):
        raise DocumentError("this must be a list, in square brackets", place)
    return sorted(value, key=text_of) if isinstance(value, set | frozenset) else list(value or ())


def _name(value: Any, place: Place) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise DocumentError("a name must be text", place)
    try:
        name = text_of(value)
    except InputError as error:
        raise DocumentError(error.message, place) from None
    if not name.isascii() and any("\ud800" <= character <= "\udfff" for character in name):
        raise DocumentError("a name must not contain half of a surrogate pair", place)
    return name


def _state(value: Any, numbers: dict[str, int], place: Place) -> int:
    name = _name(value, place)
    if name not in numbers:
        similar = nearest(name, list(numbers), 0.6)
        raise DocumentError(
            f"unknown state {name!r}" + (f"; is {similar!r} meant?" if similar else ""), place
        )
    return numbers[name]


def _states(states: Any) -> tuple[dict[str, int], Any, list[str]]:
    if not isinstance(states, Mapping) or not states:
        raise DocumentError('map each state to its labels, as in {"s0": [], "s1": ["p"]}', ("states",))
    numbers: dict[str, int] = {}
    atoms: dict[str, int] = {}
    rows, columns = [], []
    for number, (state, labels) in enumerate(states.items()):
        place = ("states", state if isinstance(state, str) else _name(state, ("states",)))
        if numbers.setdefault(_name(state, place), number) != number:
            raise DocumentError("this state is named twice", place)
        for label in _items(labels, place):
            rows.append(number)
            columns.append(atoms.setdefault(_name(label, place), len(atoms)))
        limits.require_at_most(len(states) * len(atoms), limits.LABEL_CELLS, "states × atoms")
    table = np.zeros((len(numbers), len(atoms)), np.bool_)
    table[rows, columns] = True
    return numbers, table[:, [atoms[atom] for atom in sorted(atoms)]], sorted(atoms)


def _transitions(transitions: list[Any], numbers: dict[str, int]) -> tuple[Any, list[float] | None]:
    ends: list[int] = []
    weights = []
    for index, transition in enumerate(transitions):
        place = ("transitions", index)
        if not isinstance(transition, (list, tuple)) or len(transition) not in (2, 3):
            raise DocumentError("a transition is [source, target] or [source, target, probability]", place)
        try:
            ends += numbers[transition[0]], numbers[transition[1]]
        except (KeyError, TypeError):  # a name written as a number, or a fault
            ends += [_state(transition[end], numbers, (*place, end)) for end in (0, 1)]
        if len(transition) != len(transitions[0]):
            has = "has a probability, but the first has none" if transition[2:] else "lacks a probability"
            raise DocumentError(f"this transition of state {transition[0]!r} {has}; give all or none", place)
        if len(transition) == 3:
            weights.append(_probability(transition, (*place, 2)))
    return np.array(ends, np.int64).reshape(-1, 2), weights or None


def _probability(transition: Any, place: Place) -> float:
    try:
        return weight_of(transition[2])
    except BadWeight as fault:
        raise DocumentError(f"a probability of state {transition[0]!r} {fault}", place) from None
