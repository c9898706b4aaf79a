"""The stages that merge nodes, cheapest first. One that runs out of work changes nothing.

Work is counted, not timed, so a circuit is reduced in the same way on every machine.
"""

from __future__ import annotations

from contextlib import suppress

from riata.circuits.aig import FALSE, Aig, Literals
from riata.engines.circuits.reduction.lifting import Reduction
from riata.engines.circuits.reduction.structure import merged, own_literals
from riata.errors import LimitReached
from riata.kernels.aigs.correspondence import Correspondence
from riata.kernels.aigs.layout import Circuit
from riata.kernels.aigs.ternary import constant_latches
from riata.kernels.compilation import Array
from riata.runtime.deadline import Deadline

_TERNARY_WORK, _LATCH_WORK, _SIGNAL_WORK = 30_000_000, 120_000_000, 400_000_000
_DEEPER, _DEEPER_WORK = (2, 3), 100_000_000
"""The deeper inductions share this work. After a stage with a fair gain, the next has half as much again."""
_FAIR_GAIN, _LARGE_GAIN = 0.05, 0.25
"""Shares of the latches. Depth makes a certificate far harder to check, so it needs a large gain."""


def with_nodes_merged(reduction: Reduction, deadline: Deadline, certify: bool) -> Reduction:
    def stage(depth: int, most_work: int, of_gates: bool = True) -> tuple[Reduction, int]:
        aig = reduction.aig
        if not (aig.latches or len(aig.gates)):
            return reduction, 0
        candidates = aig.nodes if of_gates else aig.first_gate
        representatives, work = deadline.supervise(_equal_nodes, aig, candidates, depth, most_work)
        return _followed_by(reduction, representatives, depth), work

    with suppress(LimitReached):
        deadline.check()
        deadline.report("merging equal signals")
        reduction = _followed_by(reduction, _constants(reduction.aig))
        reduction, _ = stage(1, _LATCH_WORK, of_gates=False)
        (deeper, work), left = stage(1, _SIGNAL_WORK), _DEEPER_WORK
        gain, reduction = _gain(reduction, deeper), deeper
        for depth in _DEEPER[:1] if certify else _DEEPER:  # deep proofs are slow for other checkers
            left = 3 * _DEEPER_WORK // 2 if gain >= _FAIR_GAIN else left
            if work > left or not reduction.aig.latches:
                break
            deeper, work = stage(depth, left)
            gain, left = _gain(reduction, deeper), left - work
            reduction = deeper if gain >= _LARGE_GAIN else reduction
    return reduction


def _gain(before: Reduction, after: Reduction) -> float:
    return 1 - after.aig.latches / max(1, before.aig.latches)


def _followed_by(reduction: Reduction, representatives: Literals | None, depth: int = 1) -> Reduction:
    if representatives is None or (representatives == own_literals(reduction.aig)).all():
        return reduction
    return reduction.then(merged(reduction.aig, representatives, depth))


def _constants(aig: Aig) -> Literals:
    is_constant, representatives = (
        constant_latches(_circuit(aig), _TERNARY_WORK // aig.nodes),
        own_literals(aig),
    )
    representatives[aig.first_latch : aig.first_gate][is_constant] = aig.reset[is_constant]
    return representatives


def _equal_nodes(
    aig: Aig, candidates: int, depth: int, work: int, stop: Array
) -> tuple[Literals | None, int]:
    """The representatives, if they were found, and the work done."""
    search = Correspondence(_circuit(aig), candidates, work, stop)
    return search.representatives(depth), search.work


def _circuit(aig: Aig) -> Circuit:
    return Circuit.of(aig.inputs, aig.next, aig.reset, aig.gates, aig.constraints, FALSE)
