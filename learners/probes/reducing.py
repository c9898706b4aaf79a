"""The engines' reductions with a small budget. They carry literals forwards, and lift no evidence."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, TRUE, Aig, Literals, literals
from riata.engines.circuits.reduction.structure import cone, own_literals, rewritten
from riata.kernels.aigs.correspondence import Correspondence
from riata.kernels.aigs.layout import Circuit
from riata.kernels.aigs.speculation import Copies
from riata.kernels.aigs.ternary import constant_latches
from riata.learners.probes import budget
from riata.learners.probes.measures import ReductionMeasures, share
from riata.learners.probes.structure import reached, reading, targets_of
from riata.runtime.deadline import Deadline

DROPPED = -2


class Reduced(NamedTuple):
    aig: Aig
    carried: Literals
    """Some literals of the first circuit, each as one of this, or negative if it was dropped."""

    def merging(self, representatives: Literals) -> Reduced:
        """The cone of influence, once each node is replaced by its representative and gates are hashed."""
        aig = self.aig
        copies = Copies(aig.first_gate, len(aig.gates))
        images = copies.add(aig.gates, own_literals(aig)[: aig.first_gate], representatives)
        hashed = replace(rewritten(replace(aig, gates=aig.gates[:0]), images), gates=copies.gates)
        # A latch that was merged is read by nothing, so the cone drops it with its reset.
        hashed = replace(hashed, reset=aig.reset)
        is_kept = reached(reading(hashed, np.concatenate([[FALSE], targets_of(hashed), hashed.constraints])))
        latches, inputs = is_kept[aig.first_latch : aig.first_gate], int(is_kept[1 : aig.first_latch].sum())
        kept = replace(
            hashed,
            inputs=inputs,
            next=hashed.next[latches],
            reset=hashed.reset[latches],
            gates=hashed.gates[is_kept[aig.first_gate :]],
        )
        table = np.where(is_kept, 2 * np.cumsum(is_kept) - 2, DROPPED).astype(np.int32)
        return Reduced(rewritten(kept, table), _through(table, _through(images, self.carried)))


def as_circuit(aig: Aig, bad: int = FALSE) -> Circuit:
    return Circuit.of(aig.inputs, aig.next, aig.reset, aig.gates, aig.constraints, bad)


def reduced(aig: Aig, carried: Literals, deadline: Deadline) -> tuple[Reduced, ReductionMeasures]:
    plain = _plain(aig, carried)
    first = now = plain.merging(own_literals(plain.aig))
    deadline.check()
    aig, constants = first.aig, own_literals(first.aig)
    is_constant = constant_latches(as_circuit(aig), budget.TERNARY // aig.nodes)
    if is_constant.any():
        constants[aig.first_latch : aig.first_gate][is_constant] = aig.reset[is_constant]
        now = first.merging(constants)
    measures = ReductionMeasures(skipped=now.aig.nodes > budget.MOST_NODES)
    if now.aig.latches and not measures.skipped:
        deadline.check()
        now, measures = _with_equal_latches(now)
    return now, measures._replace(
        gates_removed=share(len(aig.gates) - len(now.aig.gates), len(aig.gates)),
        latches_merged=share(aig.latches - now.aig.latches, aig.latches),
    )


def _plain(aig: Aig, carried: Literals) -> Reduced:
    """With no reset functions, and no fairness apart from the justice property."""
    aig = aig.with_justice(aig.justice[0]) if aig.justice else aig.with_bad(aig.bad[0])
    if not aig.has_reset_functions:
        return Reduced(replace(aig, gates=np.array(aig.gates, np.int32, order="C").reshape(-1, 2)), carried)
    plain, own = cone(replace(aig, bad=np.concatenate([aig.bad, carried]))).aig, len(aig.bad)
    return Reduced(replace(plain, bad=plain.bad[:own]), plain.bad[own:])


def _with_equal_latches(now: Reduced) -> tuple[Reduced, ReductionMeasures]:
    aig, own, never = now.aig, own_literals(now.aig), literals([0])
    search = Correspondence(as_circuit(aig), aig.first_gate, budget.MERGING, never, budget.CONJECTURING)
    conjectured = (search.conjectures() != own).sum()
    proved = search.representatives(1) if conjectured else own
    measures = ReductionMeasures(
        unfinished=proved is None,
        conjectures_refuted=share(conjectured - (search.conjectures() != own).sum(), conjectured),
    )
    return now if proved is None or (proved == own).all() else now.merging(proved), measures


def _through(table: Literals, carried: Literals) -> Literals:
    return np.where(carried < 0, DROPPED, table[carried.clip(0) >> 1] ^ (carried & TRUE)).astype(np.int32)
