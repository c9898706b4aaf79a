"""Progress, as Magee and Kramer define it.

Under fair choice a run ends up in a terminal set of states, a strongly connected set that no transition
leaves, and takes all of its transitions for ever. So progress fails just if such a set lacks the actions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from riata.engines.fsp.exploration import explored, moves_through, shortest_moves_to
from riata.engines.notices import ERROR_IS_REACHABLE
from riata.engines.protocol import NetworkProblem, Outcome
from riata.errors import InternalError
from riata.kernels.compilation import Array
from riata.kernels.networks.composition import Composition
from riata.kernels.spaces.cycles import VERTEX_BYTES
from riata.kernels.spaces.terminal import TRANSITION_BYTES, TerminalSets, future_of, terminal_sets
from riata.models.networks.lts import Lts
from riata.models.networks.network import Run
from riata.models.networks.properties import Progress
from riata.options import Options, require_memory
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline

_ALWAYS_FAIR = "progress is defined by fair choice, so it is checked with it"
_DEAD_ENDS = "some runs reach a dead end, which is a terminal set with no actions"


def decide(problem: NetworkProblem, options: Options, deadline: Deadline) -> Outcome:
    model, prop = problem.model, problem.prop
    assert isinstance(prop, Progress)
    search, member = explored(model, options, deadline), model.network(options, deadline).members[0].system
    with holding(model.lock, deadline):
        if (key := (TerminalSets, options.device)) not in model.kept:
            needed = search.store.bytes + VERTEX_BYTES * search.states + TRANSITION_BYTES * search.transitions
            require_memory(needed, options, f"the terminal sets of {search.states:,} states")
            find = partial(terminal_sets, width=len(member.alphabet))
            model.kept[key] = search.examine(find, deadline)
        terminal: TerminalSets = model.kept[key]
        starving = terminal.first_states[_starves(prop, member, terminal.how_many)]
        if len(starving):
            outcome = _refutation(search, member, prop, int(starving[0]), deadline)
        else:
            outcome = Outcome(True) if search.failing is None else Outcome(None, reason=ERROR_IS_REACHABLE)
    warnings = [_ALWAYS_FAIR] * (not options.fair_choice) + [_DEAD_ENDS] * bool(search.dead_ends)
    return replace(outcome, device=search.device, warnings=warnings)


def _refutation(
    search: Composition, member: Lts, prop: Progress, entrance: int, deadline: Deadline
) -> Outcome:
    """A shortest trace to a terminal set, which a plain search confirms, and a cycle through its entrance."""
    marks_of = member.among(member.alphabet if prop.condition is None else prop.condition).astype(np.int32)
    present, can_fail, cycle = search.examine(
        partial(future_of, entrance=entrance, marks_of=marks_of), deadline
    )
    if can_fail or not _starves(prop, member, lambda chosen: (chosen & present).sum()):
        raise InternalError("a terminal set did not refute the progress property")
    moves = []
    if cycle is not None:
        states = [*cycle.states, entrance]
        actions = search.actions_along(states, np.array(cycle.marks), marks_of)
        moves = moves_through(search, actions, states[1:])
    details = {"terminal_actions": list(compress(member.alphabet, present))}
    if prop.actions is None:
        details["starved_actions"] = list(compress(member.alphabet[1:], ~present[1:]))
    return Outcome(False, Run(shortest_moves_to(search, entrance), moves), details=details)


def _starves(prop: Progress, system: Lts, count: Callable[[Array], Array]) -> Array:
    """Whether terminal sets violate the property, given how many of some chosen actions each of them has."""
    if prop.actions is None:
        return count(system.among(system.alphabet[1:])) < len(system.alphabet) - 1
    lacks = count(system.among(prop.actions)) == 0
    return lacks if prop.condition is None else lacks & (count(system.among(prop.condition)) > 0)
