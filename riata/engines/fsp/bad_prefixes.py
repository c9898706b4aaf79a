"""Shortest bad prefixes: finite runs that refute a formula whatever follows them.

These are the informative prefixes of Kupferman and Vardi (2001). A monitor keeps the goals that a
refutation has yet to meet, and goes to ERROR when none is left. The composition kernel runs it beside
the positions of the model, breadth first.
"""

from __future__ import annotations

from functools import reduce
from itertools import product

import numpy as np

from riata.engines.ctl.labelling import CONNECTIVES
from riata.engines.fsp.positions import Positions
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.networks.composition import Composition
from riata.kernels.networks.tables import Process
from riata.kernels.spaces.successors import ERROR
from riata.logic.formula import Formula, Op, temporal_nodes
from riata.logic.polarity import Signed as Goal
from riata.logic.polarity import polarities
from riata.models.networks.lts import Lts
from riata.options import Options
from riata.runtime.deadline import Deadline

_MOST_WAYS = 20_000
_MOST_TRANSITIONS = 5_000_000
_TOO_LARGE = "the formula is too large for the search for a shortest trace"

Way = tuple[frozenset[Goal], frozenset[Goal]]
"""One way to meet a goal: by propositions at this position, and by goals from the next one on."""
_NOTHING: frozenset[Goal] = frozenset()


def shortest_bad_prefix(
    positions: Positions, formula: Formula, options: Options, deadline: Deadline
) -> list[int] | None:
    """The positions of a shortest bad prefix that avoids ERROR, if there is one."""
    if (ways := ways_to_refute(formula)) is None:
        return None
    letters, valuation = _letters(positions, formula)
    monitor = bad_prefix_monitor(formula, ways, valuation, deadline)
    alphabet, processes = np.arange(1, len(valuation) + 1), [_spelling(positions, letters), monitor]
    search = Composition(
        [Process(lts.indptr, lts.actions, lts.targets, alphabet) for lts in processes],
        np.zeros(len(alphabet) + 1, np.bool_),
        options,
        keep_transitions=False,
    )
    search.run(options, deadline, until=lambda: search.failing is not None)
    if search.failing is None:
        return None
    states = search.local_states(0, np.array(search.path_to(search.failing))).tolist()
    (last_letter,) = search.actions_along([search.failing, ERROR])
    states.append(next(target for letter, target in processes[0].row(states[-1]) if letter == last_letter))
    return [state - 1 for state in states[1:]]


def ways_to_refute(formula: Formula) -> dict[Goal, list[Way]] | None:
    """None if no prefix can be bad."""
    ways = _ways_of_goals(formula)
    return ways if ways[formula.root, False] else None


def bad_prefix_monitor(
    formula: Formula, ways: dict[Goal, list[Way]], valuation: Array, deadline: Deadline
) -> Lts:
    """Its action `n + 1` is the letter whose atoms are `valuation[n]`."""
    truth = np.zeros((formula.length, len(valuation)), np.bool_)
    for number, node in enumerate(formula.nodes):
        if node.op in CONNECTIVES:
            truth[number] = CONNECTIVES[node.op](*truth[list(node.operands)])
        else:
            truth[number] = valuation[:, node.left] if node.op is Op.ATOM else node.op is Op.TRUE
    return _monitor((formula.root, False), ways, truth, np.arange(1, len(valuation) + 1), deadline)


def _both(first: list[Way], second: list[Way]) -> list[Way]:
    if len(first) * len(second) > _MOST_WAYS:
        raise LimitReached(_TOO_LARGE)
    return list(dict.fromkeys((a[0] | b[0], a[1] | b[1]) for a, b in product(first, second)))


def _either(first: list[Way], second: list[Way]) -> list[Way]:
    return list(dict.fromkeys([*first, *second]))


def _ways_of_goals(formula: Formula) -> dict[Goal, list[Way]]:
    """The expansion laws. A goal that only an endless run can meet has no way."""
    temporal, ways = temporal_nodes(formula), dict[Goal, list[Way]]()
    for goal in polarities(formula, positive=False):
        (number, wanted), again = goal, [(_NOTHING, frozenset([goal]))]
        op, left, right, _ = formula.nodes[number]
        if not temporal[number]:
            ways[goal] = [(frozenset([goal]), _NOTHING)]
        elif op is Op.NOT:
            ways[goal] = ways[left, not wanted]
        elif op is Op.NEXT:
            ways[goal] = [(_NOTHING, frozenset([(left, wanted)]))] if ways[left, wanted] else []
        elif op in (Op.EVENTUALLY, Op.ALWAYS):
            can_finish = wanted == (op is Op.EVENTUALLY) and ways[left, wanted]
            ways[goal] = _either(ways[left, wanted], again) if can_finish else []
        elif op in (Op.UNTIL, Op.WEAK_UNTIL):
            outer, inner = (_either, _both) if wanted else (_both, _either)
            ways[goal] = outer(ways[right, wanted], inner(ways[left, wanted], again))
        elif op is Op.IFF:
            ways[goal] = _either(
                *(_both(ways[left, side], ways[right, side == wanted]) for side in (True, False))
            )
        else:
            join = _both if wanted == (op is Op.AND) else _either
            ways[goal] = join(ways[left, wanted != (op is Op.IMPLIES)], ways[right, wanted])
    return ways


def _letters(positions: Positions, formula: Formula) -> tuple[Array, Array]:
    """A letter from 1 for each position, and the atoms of each letter."""
    word = positions.kripke.valuation(formula.atoms)
    letters = np.zeros(len(word), np.int64)
    for column in word.T:
        finer = 2 * letters + column
        letters = (np.cumsum(np.bincount(finer) > 0) - 1)[finer]
    samples = np.zeros(letters.max() + 1, np.int64)
    samples[letters] = np.arange(len(letters))
    return letters + 1, word[samples]


def _spelling(positions: Positions, letters: Array) -> Lts:
    """The positions, after a start state, as a process whose action is the letter that it moves to."""
    kripke = positions.kripke
    indptr = np.concatenate([[0], kripke.indptr + len(kripke.initial)])
    targets = np.concatenate([kripke.initial, kripke.indices])
    if positions.error_atom:
        avoids = ~kripke.valuation([positions.error_atom])[targets, 0]
        indptr, targets = np.concatenate([[0], avoids.cumsum()])[indptr], targets[avoids]
    return Lts.from_rows((), indptr, letters[targets].astype(np.int32), targets + np.int32(1))


def _monitor(
    root: Goal, ways: dict[Goal, list[Way]], truth: Array, alphabet: Array, deadline: Deadline
) -> Lts:
    states, numbers = [frozenset([root])], {frozenset([root]): 0, _NOTHING: ERROR}
    edges, size = [np.empty((0, 3), np.int64)], 0
    for source, goals in enumerate(states):
        deadline.check()
        for now, later in reduce(_both, (ways[goal] for goal in sorted(goals))):
            enabling = alphabet[
                np.all([alphabet > 0, *(truth[node] == wanted for node, wanted in now)], axis=0)
            ]
            if len(enabling) and later not in numbers:
                numbers[later] = len(states)
                states.append(later)
            edges.append(np.column_stack(np.broadcast_arrays(source, enabling, numbers.get(later, ERROR))))
            size += len(enabling)
            if size > _MOST_TRANSITIONS or len(edges) > 10 * _MOST_WAYS:
                raise LimitReached(_TOO_LARGE)
    return Lts.from_edges((), len(states), np.concatenate(edges))
