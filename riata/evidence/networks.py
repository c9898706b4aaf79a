"""Replaying a run of a network on its processes, by the definition of composition and without the kernel."""

from __future__ import annotations

from collections.abc import Mapping

from riata.errors import InternalError
from riata.evidence.kleene import require_false
from riata.kernels.networks.tables import TAU
from riata.models.model import Property
from riata.models.networks.fluents import Fluent, steps_of
from riata.models.networks.model import NetworkModel
from riata.models.networks.network import Move, Network, Run
from riata.models.networks.properties import Assertion, Progress
from riata.options import Options
from riata.results import Counterexample
from riata.runtime.deadline import Deadline, polling


def replay(
    model: NetworkModel, prop: Property, run: Run, options: Options, deadline: Deadline
) -> Counterexample:
    network = model.network(options, deadline)
    trace, last = (
        _steps(network, model.fluents, run, deadline),
        run.prefix[-1].target if run.prefix else network.start,
    )
    if isinstance(prop, Assertion):
        require_false(prop.formula, "LTL", prop.word(trace.steps), trace.loop, deadline)
    elif isinstance(prop, Progress):
        if not (
            _starves(prop, network, run) if run.cycle else prop.condition is None and not network.offers(last)
        ):
            raise InternalError("a trace did not refute the progress property")
    elif prop.logic == "deadlock":
        if network.offers(last) or network.is_end(last):
            raise InternalError("a trace did not end in a deadlock")
    elif not (run.prefix and run.prefix[-1].fails):
        raise InternalError("a trace did not end in ERROR")
    return trace


def _steps(network: Network, fluents: Mapping[str, Fluent], run: Run, deadline: Deadline) -> Counterexample:
    prefix, cycle = run
    vectors = [network.start, *(move.target for move in [*prefix, *cycle])]
    for vector, move in zip(vectors, [*prefix, *cycle], strict=False):
        deadline.check()
        after_the_end = move == Move(TAU, vector) and not network.offers(vector)
        if not after_the_end and not network.allows(vector, move):
            raise InternalError("a trace was not a run of the processes")
    if vectors[-1] != vectors[len(prefix)]:
        raise InternalError("a trace's cycle did not return to its start")
    # The fluents repeat only from the cycle's second round. The loop then moves back as far as it can.
    moves, loop = [*prefix, *cycle, *cycle], len(prefix) + len(cycle)
    steps = steps_of((network.alphabet[move.action] for move in polling(moves)), fluents)
    while cycle and loop and (moves[loop - 1], steps[loop - 1]) == (moves[len(steps) - 1], steps[-1]):
        steps.pop()
        loop -= 1
    return Counterexample(steps, loop if cycle else None)


def _starves(prop: Progress, network: Network, run: Run) -> bool:
    """Whether the cycle lacks the actions. One run cannot show that no fair choice leaves the cycle."""
    taken = {network.alphabet[move.action] for move in run.cycle}
    if prop.actions is None:
        return not taken.issuperset(network.alphabet[1:])
    return taken.isdisjoint(prop.actions) and (prop.condition is None or not taken.isdisjoint(prop.condition))
