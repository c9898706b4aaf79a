"""A Markov chain from Python mappings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from riata.errors import InputError
from riata.models.documents import DocumentError
from riata.models.kripke import Kripke, from_document
from riata.models.notices import nearest
from riata.models.validation import distinct_names, text_of


def markov_chain(
    successors: Mapping[Any, Mapping[Any, Any] | Iterable[Any]],
    initial: Any = None,
    labels: Mapping[Any, str | Iterable[str]] | None = None,
) -> Kripke:
    """The chain in which `successors[state][successor]` is a transition's probability.

    States are any hashable values, and are named by `str`. With lists in the place of all the inner
    mappings, choices are uniform. `initial` is a state or a list of states, by default the first. `labels`
    maps states to their labels; without it each state's only label is its name.
    """
    if not isinstance(successors, Mapping) or not successors:
        raise InputError("map each state to its successors' probabilities, as in {'a': {'a': 0.5, 'b': 0.5}}")
    transitions = [transition for state, row in successors.items() for transition in _transitions(state, row)]
    states = list(dict.fromkeys([*successors, *(transition[1] for transition in transitions)]))
    names = distinct_names(map(text_of, states), "the states' names", len(states))
    if initial is None:
        initial = states[0]
    several = isinstance(initial, list | set) or (
        isinstance(initial, tuple | range) and initial not in states
    )
    document = {
        "states": {name: [name] for name in names} if labels is None else _labelled(names, labels),
        "initial": [text_of(state) for state in (initial if several else [initial])],
        "transitions": [[str(source), str(target), *weight] for source, target, *weight in transitions],
    }
    try:
        return from_document(document)
    except DocumentError as error:
        # The caller never saw the list of transitions, so a place in it would mislead.
        in_list = error.place[:1] == ("transitions",)
        raise InputError(error.message.partition(": ")[2] if in_list else error.message) from None


def _transitions(state: Any, row: Any) -> list[tuple[Any, ...]]:
    if isinstance(row, Mapping):
        return [(state, target, weight) for target, weight in row.items()]
    if not isinstance(row, list | tuple | set | frozenset | range):
        raise InputError(
            f"the successors of state {text_of(state)!r} must be a mapping to probabilities, or a list"
        )
    targets = sorted(row, key=text_of) if isinstance(row, set | frozenset) else row
    return [(state, target) for target in targets]


def _labelled(names: tuple[str, ...], labels: Any) -> dict[str, Any]:
    if not isinstance(labels, Mapping):
        raise InputError("labels must map states to their labels, as in {'a': ['p', 'q']}")
    states: dict[str, Any] = {name: [] for name in names}
    for state, own in labels.items():
        if text_of(state) not in states:
            similar = nearest(str(state), names, 0.6)
            hint = (
                f"; is {similar!r} meant?"
                if similar
                else "; its keys are states, and its values their labels"
            )
            raise InputError(f"labels has the unknown state {str(state)!r}{hint}")
        states[str(state)] = [own] if isinstance(own, str) else own
    return states
